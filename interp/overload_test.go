package interp_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/clrepl/clrepl/internal/hidden"
	"github.com/clrepl/clrepl/internal/typehook"
	"github.com/clrepl/clrepl/interp"
)

// A countdown is a sequence. Arithmetic on it gives the call as text.
type countdown struct{ from int }

func (c *countdown) String() string { return fmt.Sprint("down", c.from) }

func startWithCountdowns(t *testing.T) *interp.Interp {
	var hooks typehook.Hooks[*interp.Interp, interp.Value]
	hooks.Overload = func(in *interp.Interp, f interp.Value, args []interp.Value) (interp.Value, error) {
		switch _, name := f.Builtin(); name {
		case "+", "-", "*", "add1", "sqrt", "max":
			return interp.String(fmt.Sprint(name, args)), nil
		case "/":
			return interp.String(in.Site().String()), nil
		case "<":
			return interp.Void, interp.ContractErrorf("no order")
		case "abs":
			panic("by mistake")
		}
		return interp.Absent, nil
	}
	hooks.Iterate = func(_ *interp.Interp, v interp.Value) func() (interp.Value, error) {
		n := v.Object().(*countdown).from + 1
		return func() (interp.Value, error) {
			n--
			switch {
			case n < 0:
				return interp.Void, errors.New("below zero")
			case n == 0:
				return interp.Absent, nil
			}
			return interp.Int(n), nil
		}
	}
	kind := interp.ObjectType[*countdown]("countdown")
	hidden.Set(&kind, hooks)
	in := start(t, interp.Config{Modules: []*interp.Module{{Name: "countdown", Types: []interp.Type{kind}}}})
	must(t, in.Define("c", interp.Object(&countdown{3})))
	must(t, in.Define("broken", interp.Object(&countdown{-1})))
	return in
}

func TestOverloadTakesRefusedCalls(t *testing.T) {
	in := startWithCountdowns(t)
	for code, want := range map[string]string{
		"(+ c 1)": "+[down3 1]", "(* 2 c)": "*[2 down3]", "(- c)": "-[down3]", "(add1 c)": "add1[down3]",
		"(sqrt c)": "sqrt[down3]", "(max 1 c)": "max[1 down3]", "(+ 1 2 c)": "+[3 down3]",
		"(apply + (list 1 c 2))": "+[1 down3 2]", "(car (map + (list c) '(1)))": "+[down3 1]",
		"(foldl + 0 (list c))": "+[down3 0]", "(for/sum ([x (list c)]) x)": "+[0 down3]",
	} {
		expect(t, in, code, `"`+want+`"`)
	}
	expect(t, in, "(define (half x)\n (list (/ x 2))) (half c)", `'("test:2:8")`)
	refuse(t, in, "(if (< c 1) 1 2)", "test:1:5: <: no order")
	refuse(t, in, "(abs c)", "abs: panic: by mistake")
	refuse(t, in, "(exp c)", "exp: contract violation\n  expected: number?\n  given: down3")
	refuse(t, in, "(+ 'a c)", "given: 'a")
}

func TestIterateMakesASequence(t *testing.T) {
	in := startWithCountdowns(t)
	expect(t, in, "(for/list ([n c] [i 9]) (list n i))", "'((3 0) (2 1) (1 2))")
	expect(t, in, "(list (sequence? c) (sequence->list (in-sequences c c)) (sequence-length c))",
		"'(#t (3 2 1 3 2 1) 3)")
	refuse(t, in, "(for ([n broken]) n)", "below zero")
}
