package vm

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// errorWidth is Racket's error-print-width.
const errorWidth = 256

// Describe prints v for an error message, cut short if it is long.
func Describe(v value.Value) string {
	text, _ := printer.String(v, printer.Options{Mode: printer.Print, MaxLength: errorWidth, InError: true, Procedure: describeProcedure})
	return text
}

// PrintOptions prints in mode as a script's own display, write or print would.
func (m *Machine) PrintOptions(mode printer.Mode) printer.Options {
	return printer.Options{Mode: mode, Procedure: describeProcedure, Spend: m.Spend}
}

// WrongType is the error of a builtin that was given a value outside contract, such as "pair?".
func WrongType(contract string, given value.Value) *exn.Error {
	return exn.New(exn.Contract, "contract violation\n  expected: %s\n  given: %s", contract, Describe(given))
}

// OutOfRange is the error for an index into sequence, a what (such as "vector") of this length.
func OutOfRange(what string, sequence, index value.Value, length int) *exn.Error {
	if length == 0 {
		return exn.New(exn.Contract, "index is out of range for empty %s\n  index: %s", what, Describe(index))
	}
	return exn.New(exn.Contract, "index is out of range\n  index: %s\n  valid range: [0, %d]\n  %s: %s",
		Describe(index), length-1, what, Describe(sequence))
}

// WrongCount is the error of calling f with a number of arguments that it does not take.
func WrongCount(f value.Value, given int) *exn.Error {
	var counts []string
	for _, p := range ParamsOf(f) {
		switch {
		case p.Rest:
			counts = append(counts, fmt.Sprint("at least ", p.Required))
		case p.Optional > 0:
			counts = append(counts, fmt.Sprint(p.Required, " to ", p.Required+p.Optional))
		default:
			counts = append(counts, fmt.Sprint(p.Required))
		}
	}
	return exn.New(exn.Arity, "arity mismatch;\n the expected number of arguments does not match the given number\n  expected: %s\n  given: %d%s",
		strings.Join(counts, " or "), given, usage(f)).From(whoIs(f))
}

// WrongResults is the error of receiving another number of values than expected.
func WrongResults(expected, received int) *exn.Error {
	return exn.Plain(exn.Arity, "result arity mismatch;\n expected number of values not received\n  expected: %d\n  received: %d", expected, received)
}

func usage(f value.Value) string {
	// A name with % is a library's helper, whose parameters are not those that the user wrote.
	if n := AsNative(f); n != nil && n.Text != "" && !strings.HasPrefix(n.Text, "(%") {
		return "\n  usage: " + n.Text
	}
	return ""
}

func whoIs(f value.Value) string {
	if name := NameOf(f); name != "" {
		return name
	}
	return "#<procedure>"
}

func notAProcedure(v value.Value) *exn.Error {
	return exn.New(exn.Contract, "not a procedure;\n expected a procedure that can be applied to arguments\n  given: %s", Describe(v)).From("application")
}

func keywordError(f value.Value, problem, label string, keyword value.Value, hint string) *exn.Error {
	return exn.New(exn.Contract, "%s\n  procedure: %s\n  %s: #:%s%s%s", problem, whoIs(f), label, keyword.Name(), hint, usage(f)).From("application")
}
