package compile_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/interp"
)

func evaluate(t *testing.T, in *interp.Interp, source string) string {
	t.Helper()
	v, err := in.Eval(t.Context(), "test", source)
	if err != nil {
		return err.Error()
	}
	return v.String()
}

// shallow makes an interpreter in which few calls can wait, so that a missed tail call is an error.
func shallow(t *testing.T) *interp.Interp {
	t.Helper()
	in, err := interp.New(interp.Config{MaxDepth: 50})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = in.Close() })
	return in
}

func TestVariablesAndCalls(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"closures share an assigned variable",
			"(let ([n 0]) (define (up) (set! n (+ n 1))) (define (get) n) (up) (up) (get))", "2"},
		{"each turn of a loop has its own variables",
			"(let loop ([i 0] [fs '()]) (if (< i 3) (loop (+ i 1) (cons (λ () i) fs)) (map (λ (f) (f)) fs)))", "'(2 1 0)"},
		{"a loop's variables change at once",
			"(let loop ([a 1] [b 2] [n 3]) (if (= n 0) (list a b) (loop b a (- n 1))))", "'(2 1)"},
		{"a copy does not follow its original",
			"(let* ([a 1] [b a]) (set! a 2) (list a b))", "'(2 1)"},
		{"an operand is read before a later one assigns it",
			"(let ([a 1]) (+ a (begin (set! a 10) a)))", "11"},
		{"procedures that capture each other",
			"(let ([k 0]) (define (e? n) (or (= n k) (o? (- n 1)))) (define (o? n) (and (> n k) (e? (- n 1)))) (e? 1001))", "#f"},
		{"a variable that is read too early",
			"(let () (define a b) (define b 1) a)", "cannot use before initialization"},
		{"keyword arguments are evaluated where they stand",
			"(let ([n 0]) (define (next) (set! n (+ n 1)) n) ((λ (a #:k k) (list a k)) #:k (next) (next)))", "'(2 1)"},
		{"a default sees the parameters before it",
			"((λ (a [b (* a 2)] . rest) (list a b rest)) 2)", "'(2 4 ())"},
		{"several values pass through begin0",
			"(call-with-values (λ () (begin0 (values 1 2) 3)) list)", "'(1 2)"},
		{"two values are not one", "(+ 1 (values 1 2))", "result arity mismatch"},
	} {
		if got := evaluate(t, shallow(t), c.source); !strings.HasSuffix(got, c.want) && !strings.Contains(got, ": "+c.want) {
			t.Errorf("%s: %s\n got %s\nwant %s", c.name, c.source, got, c.want)
		}
	}
}

func TestTailCallsDoNotWait(t *testing.T) {
	in := shallow(t)
	for _, context := range []string{
		"(and #t %s)", "(or #f %s)", "(when #t 1 %s)", "(let ([x 1]) %s)", "(cond [#f 1] [else %s])",
		"(case 1 [(1) %s])", "(match '(1) [(list a ...) %s])", "(let-values ([(a b) (values 1 2)]) %s)",
	} {
		source := "(define (f n) (if (= n 0) 'done " + fmt.Sprintf(context, "(f (- n 1))") + ")) (f 1000)"
		if got := evaluate(t, in, source); got != "'done" {
			t.Errorf("%s gave %s", source, got)
		}
	}
}

// The compiler makes instructions of common builtins, with variants for constant operands and for tests.
// Each must agree with a call of the builtin through a variable.
func TestInstructionsAgreeWithTheirBuiltins(t *testing.T) {
	operators := strings.Fields(
		"+ - * / quotient remainder modulo bitwise-and bitwise-ior bitwise-xor < > <= >= = eq? min max cons")
	operands := strings.Fields(
		"0 1 -1 7 -7 0.0 -0.0 2.5 +nan.0 1/2 9223372036854775807 -9223372036854775808 9007199254740993 'a")
	in := shallow(t)
	evaluate(t, in, "(define (try thunk) (with-handlers ([exn:fail? exn-message]) (thunk)))")
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for range 1500 {
		operator, a, b := pick(operators), pick(operands), pick(operands)
		context := pick([]string{"%s", "(if %s 'yes 'no)", "(not %s)"})
		run := func(call string) string {
			body := fmt.Sprintf(context, call)
			return evaluate(t, in, fmt.Sprintf("(try (λ () ((λ (f a b) %s) %s %s %s)))", body, operator, a, b))
		}
		call := fmt.Sprintf("(%s %s %s)", operator, pick([]string{"a", a}), pick([]string{"b", b}))
		if got, want := run(call), run("(f a b)"); got != want {
			t.Errorf("%s in %s, with a = %s and b = %s\n got %s\nwant %s", call, context, a, b, got, want)
		}
	}
}
