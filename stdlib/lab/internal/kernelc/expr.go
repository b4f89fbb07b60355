package kernelc

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
)

// An expr is a C expression with no side effects.
type expr struct {
	c    string
	prec precedence
}

type precedence uint8

const (
	precAtom precedence = iota // a name or a literal
	precPostfix
	precUnary
	precProduct
	precSum
	precShift
	precCompare
	precEqual
	precBits
	precAnd
	precOr
	precChoice
)

var precedences = map[string]precedence{
	"*": precProduct, "/": precProduct, "%": precProduct, "+": precSum, "-": precSum, "<<": precShift, ">>": precShift,
	"<": precCompare, "<=": precCompare, ">": precCompare, ">=": precCompare, "==": precEqual, "!=": precEqual,
	"&": precBits, "|": precBits, "^": precBits, "&&": precAnd, "||": precOr,
}

func atom(text string) expr { return expr{text, precAtom} }

// within is e where nothing looser than limit can stand bare.
func (e expr) within(limit precedence) string {
	if e.prec > limit {
		return "(" + e.c + ")"
	}
	return e.c
}

// binary also brackets what C would read rightly but people might not.
func binary(a expr, op string, b expr) expr {
	prec := precedences[op]
	left, right := prec, prec-1
	switch prec {
	case precShift, precBits:
		left, right = precUnary, precUnary
	case precCompare, precEqual:
		left, right = precSum, precSum
	case precAnd, precOr:
		left, right = precEqual, precEqual
		if a.prec == prec {
			left = prec
		}
		if b.prec == prec {
			right = prec
		}
	}
	return expr{a.within(left) + " " + op + " " + b.within(right), prec}
}

func prefix(op string, e expr) expr { return expr{op + e.within(precPostfix), precUnary} }

func not(e expr) expr {
	if inner, ok := strings.CutPrefix(e.c, "!("); ok && e.prec == precUnary {
		return expr{strings.TrimSuffix(inner, ")"), precChoice}
	} else if e.prec == precUnary && e.c[0] == '!' {
		return expr{e.c[1:], precPostfix}
	}
	return prefix("!", e)
}

func cast(s dtype.Scalar, e expr) expr {
	return expr{"(" + s.String() + ")" + e.within(precUnary), precUnary}
}

func call(name string, args ...expr) expr {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.c
	}
	return expr{name + "(" + strings.Join(texts, ", ") + ")", precPostfix}
}

func index(pointer string, i expr) expr { return expr{pointer + "[" + i.c + "]", precPostfix} }

func choice(test, then, otherwise expr) expr {
	switch {
	case then.c == "true" && otherwise.c == "false":
		return test
	case then.c == "false" && otherwise.c == "true":
		return not(test)
	case otherwise.c == "false":
		return binary(test, "&&", then)
	case then.c == "true":
		return binary(test, "||", otherwise)
	}
	return expr{test.within(precOr) + " ? " + then.within(precOr) + " : " + otherwise.c, precChoice}
}

func (e expr) mentions(name string) bool {
	return slices.Contains(strings.FieldsFunc(e.c, func(r rune) bool { return !isWordRune(r) }), name)
}
