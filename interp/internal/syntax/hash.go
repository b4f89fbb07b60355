package syntax

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/regex"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// hashForm reads what follows a # that starts no comment.
func (r *Reader) hashForm(start int) (*Node, error) {
	switch c := r.next(); c {
	case '(', '[', '{':
		return r.vector(start, c)
	case '\'', '`', ',':
		return r.quoted(start, c, "syntax")
	case '"':
		return r.bytesLiteral(start)
	case '\\':
		return r.character(start)
	case '&':
		content, err := r.operand(start, "an element for `#&` box")
		if err != nil {
			return nil, err
		}
		return r.holding(new(value.Box).Value(), NewList([]*Node{content}, nil, content.Pos), start), nil
	case ':':
		name, _, err := r.word(start, c)
		if err != nil {
			return nil, err
		}
		return r.atom(value.Keyword(name[len("#:"):]), start), nil
	case '%':
		return r.symbolOrNumber(start, c)
	case '<':
		if r.accept('<') {
			return r.hereString(start)
		}
	case endOfText:
		return nil, r.unfinishedf(start, "bad syntax `#`")
	default:
		if !isDelimiter(c) {
			return r.hashWord(start)
		}
	}
	return nil, r.errorf(start, "bad syntax `%s`", strings.TrimSpace(r.since(start)))
}

func (r *Reader) hashWord(start int) (*Node, error) {
	r.restOfWord()
	word, following := r.since(start), r.peek()
	opens := following == '(' || following == '[' || following == '{'
	switch word {
	case "#t", "#T", "#true":
		return r.atom(value.True, start), nil
	case "#f", "#F", "#false":
		return r.atom(value.False, start), nil
	case "#hash", "#hasheq", "#hasheqv":
		if opens {
			return r.hashTable(start, word)
		}
	case "#rx", "#px", "#rx#", "#px#":
		if r.accept('"') {
			return r.regexp(start, word)
		}
	case "#lang":
		return nil, r.misplacedLang(start)
	case "#reader":
		return nil, r.errorf(start, "`#reader` is not supported\n  possible cause: DrRacket saved this file in a teaching language or with pictures in it")
	case "#s":
		if opens {
			return r.prefab(start)
		}
	case "#fl", "#fx", "#ci", "#cs", "#hashalw":
		return nil, r.errorf(start, "`%s` is not supported", word)
	case "#include", "#define", "#pragma", "#if", "#ifdef", "#ifndef":
		return nil, r.errorf(start, "bad syntax `%s`\n  possible cause: this is C, which belongs in a string or a kernel file", word)
	}
	if unicode.IsDigit(rune(word[1])) {
		if length, err := strconv.Atoi(word[1:]); err == nil && opens {
			return r.sizedVector(start, length)
		}
		if strings.ContainsAny(word[1:], "=#") {
			return nil, r.errorf(start, "`%s`: graph notation is not supported", excerpt(word))
		}
	}
	if strings.ContainsRune("bodxeiBODXEI", rune(word[1])) {
		n, err := number.Read(word, 10)
		if err != nil {
			return nil, r.errorf(start, "%v in `%s`", err, excerpt(word))
		}
		return r.atom(n, start), nil
	}
	return nil, r.errorf(start, "bad syntax `%s`", excerpt(word))
}

func (r *Reader) vector(start int, opener rune) (*Node, error) {
	n, err := r.list(start, opener, false)
	if err != nil {
		return nil, err
	}
	n.Shape = Vector
	return n, nil
}

// sizedVector reads #3(a b), whose last item repeats.
func (r *Reader) sizedVector(start, length int) (*Node, error) {
	n, err := r.vector(start, r.next())
	if err != nil {
		return nil, err
	}
	if len(n.Items) > length {
		return nil, r.errorf(start, "vector length %d is too small, %d values provided", length, len(n.Items))
	}
	if length-len(n.Items) > maxRepeats-r.repeats {
		return nil, r.errorf(start, "vector literals may repeat at most %d items in all; use make-vector", maxRepeats)
	}
	r.repeats += length - len(n.Items)
	// As an atom it shares the repeated item, which would otherwise multiply with each level.
	v, filler := n.Value().Vector(), value.Int(0)
	if len(v.Items) > 0 {
		filler = v.Items[len(v.Items)-1]
	}
	for len(v.Items) < length {
		v.Items = append(v.Items, filler)
	}
	return r.atom(v.Value(), start), nil
}

const maxRepeats = 1 << 20

func (r *Reader) hashTable(start int, word string) (*Node, error) {
	entries, err := r.list(start, r.next(), false)
	if err != nil {
		return nil, err
	}
	by := table.ByEqual
	for "#hash"+by.Suffix() != word {
		by++
	}
	for _, entry := range entries.Items {
		if entry.Shape != List || len(entry.Items) == 0 {
			return nil, r.errorf(entry.Pos.Offset, "expected `(key . value)` in `%s`", word)
		}
	}
	return r.holding(table.NewPersistent(by).Value(), entries, start), nil
}

func (r *Reader) prefab(start int) (*Node, error) {
	n, err := r.list(start, r.next(), false)
	if err != nil {
		return nil, err
	}
	if len(n.Items) == 0 || !n.Items[0].IsIdentifier() {
		return nil, r.errorf(start, "expected a name after `#s(`; prefab structs with parents or mutable fields are not supported")
	}
	return r.holding(value.NewPrefab(n.Items[0].Datum.Name(), nil), n.Rest(1), start), nil
}

// holding makes the atom of a container like empty, with this content.
func (r *Reader) holding(empty value.Value, content *Node, start int) *Node {
	n := r.atom(empty, start)
	return n.WithContent(content, n.Pos)
}

func (r *Reader) regexp(start int, word string) (*Node, error) {
	pattern := regex.Pattern{Perl: word[1] == 'p', Bytes: strings.HasSuffix(word, "#")}
	var err error
	if pattern.Source, err = r.quotedText(start, pattern.Bytes); err != nil {
		return nil, err
	}
	compiled, err := regex.Compile(pattern)
	if err != nil {
		return nil, r.errorf(start, "%v", err)
	}
	return r.atom(value.Object(compiled), start), nil
}
