package kernelc

import (
	"errors"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

// These tests need no device. Those of package kernelc_test run the generated code.

type fakeArray struct {
	elem  *dtype.Type
	shape dtype.Shape
}

type fixture struct {
	testing.TB
	in *interp.Interp
	*Compiler
}

func setUp(t testing.TB) fixture {
	t.Helper()
	module := &interp.Module{Name: "opencl/lab", Builtins: func() []interp.Builtin {
		all := []interp.Builtin{{Sig: "(fake type length ...)", Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
			a := &fakeArray{}
			a.elem, _ = dtype.Lookup(args[0].Text())
			for _, length := range args[1:] {
				a.shape = append(a.shape, length.Int())
			}
			return interp.Object(a), nil
		}}}
		for name := range strings.FieldsSeq("array-ref array-set! array-shape array-size as-type global-id local-array atomic-add!") {
			all = append(all, interp.Builtin{Sig: "(" + name + " v ...)", Fn: func(*interp.Interp, []interp.Value) (interp.Value, error) {
				return interp.Void, errors.ErrUnsupported
			}})
		}
		return all
	}}
	in, err := interp.New(interp.Config{Modules: []*interp.Module{module}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { in.Close() })
	return fixture{t, in, New(in, fakeHost{})}
}

type fakeHost struct{}

func (fakeHost) Array(v interp.Value) (*dtype.Type, dtype.Shape, bool) {
	if a, ok := v.Object().(*fakeArray); ok {
		return a.elem, a.shape, true
	}
	return nil, nil, false
}

func (fakeHost) Type(v interp.Value) (*dtype.Type, bool) { return dtype.Named(v.Text()) }
func (fakeHost) TypeValue(t *dtype.Type) interp.Value    { return interp.Symbol(t.Name) }

func typesOf(scalars ...dtype.Scalar) (types []*dtype.Type) {
	for _, s := range scalars {
		types = append(types, s.Type())
	}
	return types
}

func (f fixture) eval(src string) interp.Value {
	f.Helper()
	v, err := f.in.Eval(f.Context(), "t", src)
	if err != nil {
		f.Fatal(err)
	}
	return v
}

func (f fixture) compile(src string, args ...dtype.Scalar) (*Function, string) {
	f.Helper()
	fn, values, err := f.Compile(f.eval(src), Request{Name: "f", Args: typesOf(args...)}, nil)
	if err != nil {
		f.Fatalf("%s: %v", src, err)
	}
	return fn, interp.List(values...).String()
}

func TestSourceIsReadable(t *testing.T) {
	fn, _ := setUp(t).compile(`
		(define scale 2.5)
		(define (cube x) (* x x x))
		(lambda (x n) (for/sum ([k n] #:when (odd? k)) (* scale (cube (+ x k)))))`, dtype.Float, dtype.Int)
	const want = `float f_cube(float x)
{
    return x * x * x;
}

float f(float x, int n, float scale)
{
    float result = 0.0f;
    int k = 0;
    while (k < n) {
        if (k % 2 != 0) {
            result = result + scale * f_cube(x + (float)k);
        }
        k++;
    }
    return result;
}
`
	if fn.Source() != want {
		t.Errorf("got\n%s", fn.Source())
	}
}

func TestResultTypes(t *testing.T) {
	f := setUp(t)
	for _, c := range []struct {
		proc string
		args []dtype.Scalar
		want dtype.Scalar
	}{
		{"+", []dtype.Scalar{dtype.UChar, dtype.UChar}, dtype.Int},
		{"max", []dtype.Scalar{dtype.UChar, dtype.UChar}, dtype.UChar},
		{"+", []dtype.Scalar{dtype.UInt, dtype.UInt}, dtype.UInt},
		{"-", []dtype.Scalar{dtype.UInt, dtype.UInt}, dtype.Long},
		{"+", []dtype.Scalar{dtype.UInt, dtype.Int}, dtype.Long},
		{"*", []dtype.Scalar{dtype.Half, dtype.Half}, dtype.Float},
		{"*", []dtype.Scalar{dtype.Float, dtype.Double}, dtype.Double},
		{"/", []dtype.Scalar{dtype.Int, dtype.Int}, dtype.Float},
		{"(λ (a b) (floor (/ a b)))", []dtype.Scalar{dtype.Long, dtype.Int}, dtype.Long},
		{"(λ (x) (* x 0.5))", []dtype.Scalar{dtype.Float}, dtype.Float},
		{"(λ (x) (if (> x 0) x 0))", []dtype.Scalar{dtype.Double}, dtype.Double},
		{"(λ (x) (for/sum ([i 3]) x))", []dtype.Scalar{dtype.UInt}, dtype.UInt},
		{"(λ (x) (* x 5000000000))", []dtype.Scalar{dtype.Int}, dtype.Long},
		{"(λ (x) (inexact->exact (floor x)))", []dtype.Scalar{dtype.Float}, dtype.Int},
		{"(λ (x) (as-type 'short x))", []dtype.Scalar{dtype.Float}, dtype.Short},
	} {
		if fn, _ := f.compile(c.proc, c.args...); fn.Result != c.want.Type() {
			t.Errorf("%s of %v gives %v, want %v", c.proc, c.args, fn.Result, c.want)
		}
	}
}

func TestCapturesAreArguments(t *testing.T) {
	f := setUp(t)
	f.eval(`(define g 1) (define (helper x) (+ x g))
		(define (make k table) (λ (i) (* k (helper (array-ref table i 0)))))`)
	first, values := f.compile("(make 2.0 (fake 'float 3 4))", dtype.Int)
	declarations := ""
	for _, p := range first.Params {
		declarations += ", " + p.Declaration()
	}
	if want := ", float f_arg0_k, global const float *f_arg1_table, int f_arg2_table_dim1, int f_arg3_g"; declarations != want {
		t.Errorf("got %s with %s", declarations, values)
	}
	second, values := f.compile("(set! g -7) (make 1/2 (fake 'float 5 6))", dtype.Int)
	if second != first || !strings.Contains(values, "(0.5 ") || !strings.HasSuffix(values, " 6 -7)") {
		t.Errorf("new values gave the function %p after %p, with %s", second, first, values)
	}
	for _, change := range []string{"(set! g 0.5)", "(set! g (expt 2 40))", "(set! g 1) (define (helper x) (- x g))"} {
		if next, _ := f.compile(change+"(make 2.0 (fake 'float 3 4))", dtype.Int); next.Source() == first.Source() {
			t.Errorf("%s had no effect", change)
		}
	}
}

func TestCapturedExponentsDecideTheType(t *testing.T) {
	f := setUp(t)
	f.eval("(define k 3) (define (power x) (expt x k))")
	first, _ := f.compile("power", dtype.Int)
	second, _ := f.compile("(set! k 4) power", dtype.Int)
	third, _ := f.compile("(set! k -1) power", dtype.Int)
	if first != second || first.Result != dtype.Int.Type() || third.Result != dtype.Float.Type() {
		t.Errorf("got\n%s\n%s\n%s", first.Source(), second.Source(), third.Source())
	}
}

func TestHugeProceduresAreRefused(t *testing.T) {
	f := setUp(t)
	proc := f.eval(`(define (doubled g n) (if (= n 0) g (doubled (λ (h x) (g h (g h x))) (- n 1))))
		(let ([g (doubled (λ (h x) (h x)) 40)]) (λ (x) (g sin x)))`)
	if _, _, err := f.Compile(proc, Request{Name: "f", Args: typesOf(dtype.Float)}, nil); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkRepeat(b *testing.B) {
	f := setUp(b)
	proc := f.eval(`(define (relu x) (max x 0.0)) (let ([k (random)] [a (fake 'float 3)]) (λ (x) (relu (* k x (array-ref a 0)))))`)
	values, request := make([]interp.Value, 0, 8), Request{Name: "f", Args: typesOf(dtype.Float)}
	for b.Loop() {
		if _, _, err := f.Compile(proc, request, values); err != nil {
			b.Fatal(err)
		}
	}
}

func TestClosuresOfOneLambdaAreKeptApart(t *testing.T) {
	f := setUp(t)
	f.eval(`(define (adder n) (λ (x) (+ x n))) (define (chain g h) (λ (x) (g (h x)))) (define one (adder 1))`)
	if _, values := f.compile("(chain one one)", dtype.Int); values != "'(1)" {
		t.Errorf("got %s", values)
	}
	if _, values := f.compile("(chain one (adder 2))", dtype.Int); values != "'(2 1)" {
		t.Errorf("got %s", values)
	}
}

func TestRepeatAllocatesNothing(t *testing.T) {
	f := setUp(t)
	proc := f.eval(`(define (relu x) (max x 0.0)) (let ([k (random)] [a (fake 'float 3)]) (λ (x) (relu (* k x (array-ref a 0)))))`)
	values, request := make([]interp.Value, 0, 8), Request{Name: "f", Args: typesOf(dtype.Float)}
	if n := testing.AllocsPerRun(10, func() {
		if _, _, err := f.Compile(proc, request, values); err != nil {
			t.Fatal(err)
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// In each case, @ stands before the form that the error must point at.
func TestErrors(t *testing.T) {
	for src, want := range map[string]string{
		`(λ (x) @(display x) x)`:                                                      "display: cannot run on a device: it has no input or output",
		`(define (g x) @(string-length "a")) (λ (x) (g x))`:                           "it has no text",
		`(λ (x) (+ x @(random)))`:                                                     "array-random",
		`(define (fact n) (if (= n 0) 1 (* n @(fact (- n 1))))) fact`:                 "fact: a device has no stack",
		`(define n 0) (λ (x) @(set! n x) x)`:                                          "set!: n lives on the host",
		`(λ (x) (+ x @later))`:                                                        "later: undefined",
		`(λ (x) @(when (> x 0) x))`:                                                   "gives no value (void)",
		`(λ (x) (+ 1 @(cond [(> x 0) 1] [(< x 0) 2])))`:                               "need an else",
		`(λ (x) (if (> x 0) 1 @#t))`:                                                  "must have one type",
		`(λ (x) @"text")`:                                                             `this gives "text"`,
		`(define v (vector 1)) (λ (x) @(vector-ref v 0))`:                             "use an array",
		`(λ (x) @(bitwise-and x 1))`:                                                  "needs an integer, but gets a float",
		`(define a (fake 'int 4)) (λ (x) @(array-ref a (/ (sgn (exact-round x)) 2)))`: "use quotient",
		`(define a (fake 'int 4 4)) (λ (x) @(array-ref a 1))`:                         "a has 2 dimensions, but is given 1 index",
		`(define a (fake 'short 4)) (λ (x) @(atomic-add! a 1 1))`:                     "no such operation on short",
		`(λ (x) (+ x @(global-id)))`:                                                  "only within define-kernel",
		`@(λ (x y) x)`:                                                                "arity mismatch",
		`(λ (x) @(match (list x x) [(list a) a]))`:                                    "no matching clause for a list of 2 elements",
		`(λ (x) (for/sum ([i @(range (exact-round x))]) x))`:                          "write in-range",
		`(λ (x) (length @(for/list ([i (exact-round x)]) i)))`:                        "the length of this list depends",
		`(λ (x) (car (if (> x 0) (list x) @(list x x))))`:                             "a list of 1 element in one case and a list of 2",
		`(λ (x) @(eqv? (if (> x 0) 1 0.5) 1))`:                                        "may be exact or a float",
		`(λ (x) (define l '()) @(set! l (list x)) x)`:                                 "must keep one type and shape",
		`(struct p (x) #:mutable) (λ (x) @(set-p-x! (p x) 1))`:                        "struct-copy",
		`(define m (expt 2 64)) (λ (x) @(modulo (exact-round x) m))`:                  "64 bits",
		`(λ (x) @(sin x x))`:                                                          "sin: arity mismatch",
		`(λ (x) (+ x @(/ 1 0)))`:                                                      "division by zero",
		`(λ (x) ((if (> x 0) sin @cos) x))`:                                           "chosen as the code runs",
		`(λ (x) @(modulo (exact-round x) (expt 2 70)))`:                               "64 bits",
		`(λ (x) @(as-type 'double x))`:                                                "no double precision",
		`(define a (fake 'double 4)) (λ (x) (array-ref @a 0))`:                        "no double precision",
		`(define (grow f) @(grow (λ (x) (f x)))) (λ (x) (grow sin))`:                  "no stack",
	} {
		f := setUp(t)
		before, after, _ := strings.Cut(src, "@")
		_, _, err := f.Compile(f.eval(before+after), Request{Name: "f", Args: typesOf(dtype.Float), Target: Target{NoDouble: true}}, nil)
		e, ok := errors.AsType[*interp.Error](err)
		if !ok {
			t.Errorf("%s: got %v", src, err)
		} else if _, column := e.Pos.LineColumn(); column != len([]rune(before))+1 || !strings.Contains(e.Message, want) {
			t.Errorf("%s: got %v", src, err)
		}
	}
}

func TestNoDoubleUnlessAsked(t *testing.T) {
	fn, _ := setUp(t).compile("(define k 0.1) (λ (x n) (+ (* pi k x) (/ n 3) (sqrt n) 1e300))", dtype.Float, dtype.Long)
	if strings.Contains(fn.Source(), "double") || !strings.Contains(fn.Source(), "3.1415927f") {
		t.Error(fn.Source())
	}
}

// This counts steps, so it needs no clock.
func TestCompilingIsLinear(t *testing.T) {
	f := setUp(t)
	steps := func(loops int) int {
		proc := f.eval("(λ (x) " + strings.Repeat("(set! x (for/fold ([s x]) ([i 3]) (+ s i 0.5)))", loops) + " x)")
		u := f.newUnit(Request{Name: "f", Args: typesOf(dtype.Int)})
		if _, err := u.translate(proc); err != nil {
			t.Fatal(err)
		}
		return u.steps
	}
	if few, many := steps(100), steps(1000); many > 11*few {
		t.Errorf("100 loops take %d steps, and 1000 take %d", few, many)
	}
}

func TestMissingAtomicsAreNamed(t *testing.T) {
	f := setUp(t)
	proc := f.eval("(define a (fake 'long 1)) (λ (x) (atomic-add! a 0 x))")
	_, _, err := f.Compile(proc, Request{Name: "f", Args: typesOf(dtype.Int), Target: Target{NoBaseAtomics64: true}}, nil)
	if err == nil || !strings.Contains(err.Error(), "lacks cl_khr_int64_base_atomics") {
		t.Errorf("got %v", err)
	}
}

func FuzzParseCFunction(f *testing.F) {
	f.Add("#define A {\n__attribute__((pure)) static float4 f(global const unsigned char *p, int n[2]) { return '}'; }", "f")
	f.Add("/* int g() { */ void f(void) {} kernel void k() {}", "")
	f.Fuzz(func(t *testing.T, source, name string) {
		if c, err := ParseCFunction(source, name); err == nil && !strings.Contains(source, c.Name()) {
			t.Errorf("found %q", c.Name())
		}
	})
}

func TestLoopsOverCapturedListsFallBackToTables(t *testing.T) {
	fn, values := setUp(t).compile(`(define ws (build-list 39 exact->inexact))
		(λ (x) (for*/sum ([a ws] [b ws] [c ws]) (* x a b c)))`, dtype.Float)
	if !fn.Cost.Loops || values != "'()" {
		t.Errorf("got %s for\n%s", values, fn.Source())
	}
}
