package lisptext

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A List is one that is still open at the end of some text.
type List struct {
	Open int // where its bracket is
	// Items has the first token of each form within it so far.
	Items []Token
}

// OpenLists are the lists that the tokens leave open, from the outermost in.
func OpenLists(tokens []Token) []List {
	var lists []List
	prefixed := false
	for _, t := range tokens {
		last := len(lists) - 1
		switch {
		case t.Kind == Comment:
			continue
		case t.Kind == Close:
			lists = lists[:max(last, 0)]
		case last >= 0 && !prefixed:
			lists[last].Items = append(lists[last].Items, t)
		}
		if t.Kind == Open {
			lists = append(lists, List{Open: t.Start})
		}
		prefixed = t.Kind == Prefix
	}
	return lists
}

// Operator is the name that l starts with, or "".
func (l List) Operator(text string) string {
	if len(l.Items) == 0 || l.Items[0].Kind != Name {
		return ""
	}
	return text[l.Items[0].Start:l.Items[0].End]
}

// Partner is the place of the bracket that pairs with the one at offset, or -1.
func Partner(tokens []Token, offset int) int {
	var open []int
	for _, t := range tokens {
		if t.Kind == Open {
			open = append(open, t.Start)
		} else if t.Kind == Close && len(open) > 0 {
			last := len(open) - 1
			switch offset {
			case t.Start:
				return open[last]
			case open[last]:
				return t.Start
			}
			open = open[:last]
		}
	}
	return -1
}

var (
	bodyForms = strings.Fields(`lambda λ when unless case case-lambda do struct syntax-rules tune for for* let let*
		begin begin0 match match* module module* module+ parameterize parameterize* syntax-case syntax-parse
		syntax-parser syntax-parameterize begin-for-syntax generator in-generator infinite-generator`)
	bodyPrefixes = []string{"define", "let-", "let*-", "let/", "letrec", "for/", "for*/", "match-", "with-", "test-"}
	alignedForms = []string{"if", "cond", "and", "or", "quote", "quasiquote", "set!", "require", "provide", "else"}
)

// hasBody reports whether the forms after the first line of (name ...) are indented as a body.
func hasBody(name string) bool {
	return slices.Contains(bodyForms, name) ||
		slices.ContainsFunc(bodyPrefixes, func(p string) bool { return strings.HasPrefix(name, p) })
}

// IsForm reports whether name is, by Racket's conventions, a syntactic form.
func IsForm(name string) bool { return hasBody(name) || slices.Contains(alignedForms, name) }

// Indent is the number of spaces that a new line after text starts with, in Racket's style.
func Indent(text string) int {
	lists := OpenLists(Scan(text))
	if len(lists) == 0 {
		return 0
	}
	lineStart := func(offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }
	column := func(offset int) int { return utf8.RuneCountInString(text[lineStart(offset):offset]) }
	const farthestAlignment = 24 // beyond this, lining up with the first argument leaves too little room
	l := lists[len(lists)-1]
	isCall := l.Operator(text) != "" && text[l.Open] == '(' && !strings.HasSuffix(text[:l.Open], "'")
	switch {
	case !isCall:
		return column(l.Open) + 1
	case hasBody(l.Operator(text)), len(l.Items) == 1,
		lineStart(l.Items[1].Start) > l.Open, l.Items[1].Start-l.Open > farthestAlignment:
		return column(l.Open) + 2
	}
	return column(l.Items[1].Start)
}
