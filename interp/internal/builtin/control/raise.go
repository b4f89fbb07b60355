package control

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func raiseDecls() []library.Decl {
	message := func(call, printed string) string {
		return "(with-handlers ([exn:fail? exn-message]) " + call + ") => " + printed
	}
	return []library.Decl{
		fn("(raise v [barrier?]) -> none", "Raises any value, for with-handlers to catch.", "(with-handlers ([symbol? list]) (raise 'oops)) => '(oops)", raise),
		fn("(error what:symbol|string v ...) -> none", "Raises an exn:fail. Takes a message and values to print after it, or a name, a format string and its values.",
			message(`(error 'f "bad ~a" 1)`, `"f: bad 1"`), errorOf(exn.Fail)),
		fn("(raise-user-error what:symbol|string v ...) -> none", "Like error, for a message that is shown without a source line or trace.",
			message(`(raise-user-error 'tool "no input")`, `"tool: no input"`), errorOf(exn.User)),
		fn("(raise-argument-error who:symbol expected:string v more ...) -> none",
			"Raises the error of a wrong argument v. With more values, v is the position of the wrong one among them.",
			message(`(raise-argument-error 'f "list?" 1)`, `"f: contract violation\n  expected: list?\n  given: 1"`), violation("given", "argument")),
		fn("(raise-result-error who:symbol expected:string v more ...) -> none", "Like raise-argument-error, for a result.",
			message(`(raise-result-error 'f "list?" 1)`, `"f: contract violation\n  expected: list?\n  result: 1"`), violation("result", "result")),
		fn("(raise-type-error who:symbol expected:string v more ...) -> none", "The older form of raise-argument-error.",
			message(`(raise-type-error 'f "list" 1)`, `"f: expected argument of type <list>; given: 1"`), typeError),
		fn("(raise-arguments-error who:symbol message:string field-and-value ...) -> none", "Raises an exn:fail:contract with a line for each field name and value.",
			message(`(raise-arguments-error 'f "too big" "n" 9)`, `"f: too big\n  n: 9"`), argumentsError),
		fn("(raise-mismatch-error who:symbol message:string v more ...) -> none", "Raises an exn:fail:contract whose message alternates text and printed values.",
			message(`(raise-mismatch-error 'f "not odd: " 2)`, `"f: not odd: 2"`), mismatchError),
		fn("(raise-range-error who:symbol what:string prefix:string index:exact-integer in low:exact-integer high:exact-integer [other-low]) -> none",
			"Raises the error of an index outside low to high.",
			message(`(raise-range-error 'f "list" "" 5 '(1) 0 0)`, `"f: index is out of range\n  index: 5\n  valid range: [0, 0]\n  list: '(1)"`), rangeError),
	}
}

// shown is v for a message, through its struct's own printer unless that fails.
func shown(m *vm.Machine, v value.Value) string {
	if text, err := port.Format(m, "~e", []value.Value{v}); err == nil {
		return text
	}
	return vm.Describe(v)
}

func raise(_ *vm.Machine, args []value.Value) (value.Value, error) {
	return value.Void, exn.Raise(args[0], "uncaught exception: "+vm.Describe(args[0]))
}

func failure(t *value.StructType, who value.Value, format string, args ...any) (value.Value, error) {
	return value.Void, exn.New(t, format, args...).From(who.Name())
}

func errorOf(t *value.StructType) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		switch {
		case args[0].Is(value.KindString):
			words := []string{args[0].Text()}
			for _, v := range args[1:] {
				words = append(words, shown(m, v))
			}
			return value.Void, exn.Plain(t, "%s", strings.Join(words, " "))
		case len(args) == 1:
			return value.Void, exn.Plain(t, "error: %s", args[0].Name())
		case !args[1].Is(value.KindString):
			return value.Void, vm.WrongType("string?", args[1])
		}
		text, err := port.Format(m, args[1].Text(), args[2:])
		if err != nil {
			return value.Void, err
		}
		return failure(t, args[0], "%s", text)
	}
}

// culprit finds the wrong value in either "v" or "position v ...". The position is -1 for the first.
func culprit(args []value.Value) (wrong value.Value, position int, err error) {
	if len(args) == 1 {
		return args[0], -1, nil
	}
	if !args[0].IsFixnum() || args[0].Int() < 0 || args[0].Int() >= len(args)-1 {
		return value.Void, 0, vm.WrongType(fmt.Sprintf("(integer-in 0 %d)", len(args)-2), args[0])
	}
	return args[1+args[0].Int()], args[0].Int(), nil
}

func violation(label, noun string) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		wrong, position, err := culprit(args[2:])
		if err != nil {
			return value.Void, err
		}
		var others strings.Builder
		if all := args[3:]; len(all) > 1 {
			fmt.Fprintf(&others, "\n  %s position: %s\n  other %[1]ss...:", noun, wording.Ordinal(position+1))
			for i, v := range all {
				if i != position {
					others.WriteString("\n   " + shown(m, v))
				}
			}
		}
		return failure(exn.Contract, args[0], "contract violation\n  expected: %s\n  %s: %s%s", args[1].Text(), label, shown(m, wrong), &others)
	}
}

func typeError(m *vm.Machine, args []value.Value) (value.Value, error) {
	wrong, _, err := culprit(args[2:])
	if err != nil {
		return value.Void, err
	}
	return failure(exn.Contract, args[0], "expected argument of type <%s>; given: %s", args[1].Text(), shown(m, wrong))
}

// labelled joins pairs of a string and a value, each by format.
func labelled(m *vm.Machine, pairs []value.Value, format string) (string, error) {
	var text strings.Builder
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if !pairs[0].Is(value.KindString) {
			return "", vm.WrongType("string?", pairs[0])
		} else if len(pairs) == 1 {
			return "", exn.New(exn.Contract, "missing value after field string\n  field string: %s", shown(m, pairs[0]))
		}
		fmt.Fprintf(&text, format, pairs[0].Text(), shown(m, pairs[1]))
	}
	return text.String(), nil
}

func argumentsError(m *vm.Machine, args []value.Value) (value.Value, error) {
	fields, err := labelled(m, args[2:], "\n  %s: %s")
	if err != nil {
		return value.Void, err
	}
	return failure(exn.Contract, args[0], "%s%s", args[1].Text(), fields)
}

func mismatchError(m *vm.Machine, args []value.Value) (value.Value, error) {
	text, err := labelled(m, args[1:], "%s%s")
	if err != nil {
		return value.Void, err
	}
	return failure(exn.Contract, args[0], "%s", text)
}

func rangeError(m *vm.Machine, args []value.Value) (value.Value, error) {
	what, prefix, index, low, high := args[1].Text(), args[2].Text(), shown(m, args[3]), args[5], args[6]
	if low.IsFixnum() && high.IsFixnum() && high.Int64() < low.Int64() {
		return failure(exn.Contract, args[0], "%sindex is out of range for empty %s\n  index: %s", prefix, what, index)
	}
	return failure(exn.Contract, args[0], "%sindex is out of range\n  %[1]sindex: %s\n  valid range: [%s, %s]\n  %s: %s",
		prefix, index, shown(m, low), shown(m, high), what, shown(m, args[4]))
}
