// Package signature reads the call pattern that declares and documents a builtin, such as
//
//	(name a b:string [c:index=0] #:key k:symbol [#:other o] rest:number ...) -> result
//
// Brackets mark what is optional. A type follows a colon, and a bar, as in "string|false", separates types of which
// any will do. The default after "=" and the result are for the reader alone.
//
// The patterns of forms and of users' procedures hold nested lists too. Parse takes any text, and counts such a list
// as one parameter, so that the prompt can point at it. The interpreter checks what else a builtin's pattern must obey.
package signature

import "strings"

// Repeat is the word after a parameter that takes any number of arguments.
const Repeat = "..."

// A Signature is a call pattern, taken apart.
type Signature struct {
	Name   string
	Params []Param
	// Complete reports whether the text is a list with a name in it, and with at most a result after it.
	Complete bool
}

// A Param is one parameter of a Signature.
type Param struct {
	Name     string   // It is empty if a keyword has nothing after it.
	Keyword  string   // It includes the "#:", and is empty for a positional parameter.
	Types    []string // It is nil if any value will do.
	Optional bool
	Repeats  bool
	// Start and End are the parameter's place in the text, with its keyword and brackets.
	Start, End int
}

// Parse takes a call pattern apart.
func Parse(text string) Signature {
	if !strings.HasPrefix(text, "(") {
		return Signature{}
	}
	inside, _, closed := strings.Cut(text, ") ->")
	if !closed {
		inside, closed = strings.CutSuffix(text, ")")
	}
	items := split(item{inside[1:], 1})
	if len(items) == 0 {
		return Signature{}
	}
	return Signature{Name: items[0].text, Params: params(items[1:]), Complete: closed}
}

func params(items []item) []Param {
	var all []Param
	for len(items) > 0 {
		first := items[0]
		items = items[1:]
		switch {
		case first.text == Repeat && len(all) > 0 && !all[len(all)-1].Repeats:
			all[len(all)-1].Repeats = true
		case strings.HasPrefix(first.text, "["):
			all = append(all, optionalParams(first)...)
		case !strings.HasPrefix(first.text, "#:"):
			all = append(all, namedParam(first))
		case len(items) == 0:
			all = append(all, Param{Keyword: first.text, Start: first.start, End: first.end()})
		default:
			p := params(items[:1])[0]
			p.Keyword = first.text
			p.Start = first.start
			all = append(all, p)
			items = items[1:]
		}
	}
	return all
}

// optionalParams reads what is in brackets: a parameter, perhaps with its default after it as Racket writes one, and
// perhaps with further optional parameters, as in "[a [b]]".
func optionalParams(brackets item) []Param {
	inside := item{strings.TrimSuffix(brackets.text[1:], "]"), brackets.start + 1}
	all := []Param{{}}
	for i, p := range params(split(inside)) {
		if i == 0 {
			all[0] = p
		} else if p.Optional {
			all = append(all, p)
		}
	}
	all[0].Optional = true
	all[0].Start = brackets.start
	all[0].End = brackets.end()
	return all
}

func namedParam(word item) Param {
	declared, _, _ := strings.Cut(word.text, "=")
	name, types, typed := strings.Cut(declared, ":")
	p := Param{Name: name, Start: word.start, End: word.end()}
	if typed {
		p.Types = strings.Split(types, "|")
	}
	return p
}

// An item is a word or a bracketed group, and its offset in the whole pattern.
type item struct {
	text  string
	start int
}

func (it item) end() int { return it.start + len(it.text) }

const spaces = " \t\r\n"

// split cuts a list's text into its items. It stops at a parenthesis that closes the list.
func split(list item) []item {
	var items []item
	rest := list.text
	for {
		rest = strings.TrimLeft(rest, spaces)
		n := itemLength(rest)
		if n == 0 {
			return items
		}
		items = append(items, item{rest[:n], list.end() - len(rest)})
		rest = rest[n:]
	}
}

// itemLength is the length of the item at the start of text. In an item that starts with a square bracket only square
// brackets count, so that a default such as [open=(] is no trouble.
func itemLength(text string) int {
	open, closing := '(', ')'
	if strings.HasPrefix(text, "[") {
		open, closing = '[', ']'
	}
	depth := 0
	for i, c := range text {
		switch {
		case c == open:
			depth++
		case c == closing && depth > 0:
			depth--
		case depth == 0 && (c == ')' || strings.ContainsRune(spaces, c)):
			return i
		}
	}
	return len(text)
}
