package lisptext

import (
	"strings"
	"unicode/utf8"
)

// LayOut gives each form of code a line, and breaks those that are wider than width.
func LayOut(code string, width int) string {
	tokens := Scan(code)
	laid, done := "", 0
	for i, t := range tokens {
		gap := code[done:t.Start]
		if strings.Contains(gap, "\n") || gap != "" && startsLine(laid, code[t.Start:formEnd(tokens[i:])], width) {
			gap = "\n" + strings.Repeat(" ", Indent(laid))
		}
		laid += gap + code[t.Start:t.End]
		done = t.End
	}
	return laid
}

// startsLine reports whether form should go on the line after text.
func startsLine(text, form string, width int) bool {
	const shortOperator = 6 // After a name this short, a new line would gain too little room.
	lists := OpenLists(Scan(text))
	if len(lists) == 0 {
		return true
	}
	l, lineStart := lists[len(lists)-1], strings.LastIndexByte(text, '\n')+1
	if len(l.Items) == 0 {
		return false
	}
	previous, operator := l.Items[len(l.Items)-1], l.Operator(text)
	tooWide := utf8.RuneCountInString(text[lineStart:]+" "+form) > width
	switch {
	case previous.Kind == Keyword:
		return false
	case len(l.Items) == 1 && operator != "":
		return tooWide && !hasBody(operator) && len(operator) > shortOperator
	}
	return tooWide || previous.Start < lineStart || hasBody(operator) && l.Open < lineStart
}

// formEnd is the end of the form that the tokens start with, and of the brackets that close after it.
func formEnd(tokens []Token) int {
	depth := 0
	for i, t := range tokens[:len(tokens)-1] {
		switch t.Kind {
		case Open:
			depth++
		case Close:
			depth--
		case Prefix, Keyword:
			continue
		}
		if depth <= 0 && tokens[i+1].Kind != Close {
			return t.End
		}
	}
	return tokens[len(tokens)-1].End
}
