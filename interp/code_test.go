package interp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/interp"
)

func procedureOf(t *testing.T, src string) interp.Value {
	t.Helper()
	in, err := interp.New(interp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { in.Close() })
	v, err := in.Eval(t.Context(), "t", src)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func spellCode(c *interp.Code) string {
	if _, name := c.Value.Builtin(); name != "" {
		return name
	} else if c.Op == interp.OpConst {
		return c.Value.String()
	} else if c.Op == interp.OpRef {
		return c.Vars[0].Name()
	}
	words := []string{map[interp.Op]string{interp.OpSet: "set", interp.OpIf: "if", interp.OpBegin: "begin", interp.OpLet: "let",
		interp.OpLetrec: "letrec", interp.OpLambda: "lambda", interp.OpCall: "call"}[c.Op]}
	for _, x := range c.Vars {
		words = append(words, x.Name())
	}
	for _, part := range c.Parts {
		words = append(words, spellCode(part))
	}
	return "(" + strings.Join(append(words, c.Keywords...), " ") + ")"
}

func TestCodeIsExpanded(t *testing.T) {
	code := procedureOf(t, `(λ (n)
  (let loop ([i n]) (when (> i 0) (set! n (g i #:by 2)) (loop 0))))`).Code()
	const want = "(lambda n (letrec loop (lambda i (if (call > i 0) (begin (set n (call g i 2 by)) (call loop 0)) #<void>)) (call loop n)))"
	if got := spellCode(code); got != want {
		t.Errorf("got %s", got)
	}
	if got := code.Parts[0].Parts[0].Parts[0].Parts[0].Pos.String(); got != "t:2:27" {
		t.Errorf("the test is at %s", got)
	}
	params := procedureOf(t, "(λ (a [b 1] #:k k . rest) a)").Code().Params
	if got := fmt.Sprint(params); got != "[{ false false} { true false} {k false false} { false true}]" {
		t.Errorf("got %s", got)
	}
}

func TestFreeGivesPresentValues(t *testing.T) {
	closures, _ := procedureOf(t, `(define global 1)
		(define (make fixed) (define changed 0) (begin0 (λ () (list fixed changed global unknown)) (set! changed (- fixed))))
		(begin0 (list (make 2) (make 3) car) (set! global 4))`).Items()
	if closures[0].Code() != closures[1].Code() || closures[2].Code() != nil {
		t.Fatal("each lambda must have one Code, and a builtin none")
	}
	for i, n := range []int{2, 3} {
		for j, want := range []interp.Value{interp.Int(n), interp.Int(-n), interp.Int(4), interp.Absent} {
			x := closures[i].Code().Parts[0].Parts[j+1].Vars[0]
			if got := closures[i].Free(x); got != want || x.IsGlobal() != (j >= 2) {
				t.Errorf("%s is %v", x.Name(), got)
			}
		}
	}
}
