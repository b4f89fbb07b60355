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
		{"a generator pauses within map",
			"(require racket/generator)" +
				"(let ([g (generator () (map (λ (x) (yield x)) '(1 2)))]) (list (g) (g 'a) (g 'b)))",
			"'(1 2 (a b))"},
		{"a generator keeps the bindings that it started under",
			`(require racket/generator) (define p (make-parameter 0))
			 (define g (generator () (yield (p)) (p)))
			 (list (parameterize ([p 1]) (parameterize ([p 2]) (g))) (parameterize ([p 3]) (list (g) (p))))`,
			"'(2 (2 3))"},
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
		"0 1 -1 7 -7 0.0 -0.0 2.5 +nan.0 1/2 -2147483648 4294967296 9223372036854775807 -9223372036854775808 " +
			"9007199254740993 'a")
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

// A tail call overwrites its caller's variables with its arguments, which may still read or assign them.
func TestTailCallsAgreeWithOtherCalls(t *testing.T) {
	arguments := []string{
		"a", "b", "c", "d", "0", "(+ a c)", "(list b d)", "((λ () b))", "(let ([e c]) e)",
		"(begin (set! a (+ a 10)) a)", "(let loop ([i 0]) (if (< i b) (loop (+ i 1)) i))", "(or (zero? a) c)",
	}
	in := shallow(t)
	evaluate(t, in, `(define (three x y z) (list x y z)) (define (any . all) all) (define builtin vector)
		(struct triple (x y z) #:transparent)`)
	random := rand.New(rand.NewPCG(3, 4))
	for range 400 {
		callee := []string{"three", "any", "builtin", "triple", "g", "a"}[random.IntN(6)]
		call := callee
		for range []int{0, 1, 3, 3, 3, 7, 20}[random.IntN(7)] {
			call += " " + arguments[random.IntN(len(arguments))]
		}
		run := func(context string) string {
			caller := fmt.Sprintf("(λ (a g b c) (let ([d b]) "+context+"))", call)
			return evaluate(t, in, "(with-handlers ([exn:fail? exn-message]) ("+caller+" 1 three 2 3))")
		}
		if got, want := run("(%s)"), run("(car (list (%s)))"); got != want {
			t.Errorf("(%s)\n got %s\nwant %s", call, got, want)
		}
	}
}

// Some calls have instructions for their usual case. In every case they must agree with a call through apply.
func TestShortcutsAgreeWithTheirProcedures(t *testing.T) {
	in := shallow(t)
	if got := evaluate(t, in, `(require ffi/unsafe ffi/vector racket/flonum racket/fixnum)
		(struct point (x y) #:mutable) (struct spot point (z)) (struct other (x y))
		(define block (malloc 16 'raw)) (define freed (malloc 16 'raw)) (free freed)
		(for ([i 4]) (ptr-set! block _int i (- (* i 400000000) 1100000000)))
		'ready`); got != "'ready" {
		t.Fatal(got)
	}
	indices := "0|1|3|4|-1|1.0|1073741824|4611686018427387904"
	pointers := `block|(ptr-add block 2)|(ptr-add block -4)|freed|#"abcdefgh"|(f32vector 1.0 2.0)|#f|7|2.5`
	for _, c := range []struct{ call, as, bs string }{
		{"ptr-ref a _float b", pointers, indices},
		{"ptr-ref a _int b", pointers, indices},
		{"ptr-ref a _uint16 b", pointers, indices},
		{"f32vector-ref a b", "(f32vector 1.0 2.0)|(s32vector 1 2)|block", indices},
		{"string-ref a b", `"abcd"|"año"|'a`, indices},
		{"point-y a", "(point 1 2)|(spot 1 2 3)|(other 1 2)|5", "0"},
		{"set-point-y! a", "(point 1 2)", "0"},
		{"point? a", "(point 1 2)|5", "0"},
		{"fl* a b", "1.5|2", "2.5|3"},
		{"fx+ a b", "1.5|2", "2.5|3"},
		{"map a b",
			"(λ (x) (* x x))|add1|(λ (x [y 1]) y)|(λ () 0)|(λ (x) (values x x))|(λ (x) (map list (range x)))|5",
			"'()|'(1)|'(1 2 3)|'(1 a)|'(1 2 . 3)|(range 64)|(range 65)|5"},
	} {
		for a := range strings.SplitSeq(c.as, "|") {
			for b := range strings.SplitSeq(c.bs, "|") {
				run := func(call string) string {
					return evaluate(t, in, fmt.Sprintf(
						"(with-handlers ([exn:fail? exn-message]) ((λ (a b) (list %s b)) %s %s))", call, a, b))
				}
				if got, want := run("("+c.call+")"), run("(apply "+c.call+" '())"); got != want {
					t.Errorf("%s with a = %s and b = %s\n got %s\nwant %s", c.call, a, b, got, want)
				}
			}
		}
	}
}
