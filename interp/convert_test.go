package interp_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/big"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/clrepl/clrepl/interp"
)

type base struct{ ID uint64 }

type job struct {
	base
	MaxHTTPSize int16
	Title       string `lisp:"name"`
	Weights     []float32
	Tags        map[string][]string
	Corner      [2]int8
	Next        *job `lisp:"-"`
	Limit       *float64
}

type node struct{ Next *node }

func TestGoValuesInLisp(t *testing.T) {
	in := start(t, interp.Config{})
	for want, x := range map[string]any{
		"#t": true, "-3": int8(-3), "18446744073709551615": uint64(math.MaxUint64), "0.5": float32(0.5), `"é"`: "é",
		"#f": (*node)(nil), "'()": []string(nil), `#"ab"`: []byte("ab"), "#<f32vector>": []float32{1}, "#<s64vector>": []int64{},
		`'(1 "a" #f (#t))`: []any{1, "a", nil, []bool{true}}, "'(1 2)": [2]int{1, 2}, `'#hash(("a" . 1))`: map[string]int{"a": 1},
		"'#hash((next . #hash((next . #f))))": &node{&node{}}, "2/3": big.NewRat(2, 3), "1000000000": time.Second,
		"#<go chan int>": make(chan int), "#<procedure:x>": math.Sqrt, "'a": interp.Symbol("a"),
	} {
		must(t, in.Define("x", x))
		expect(t, in, "x", want)
	}
	must(t, in.Define("j", job{base: base{7}}))
	expect(t, in, `(sort (hash-keys j) symbol<?)`, "'(corner id limit max-http-size name tags weights)")
}

func TestDecode(t *testing.T) {
	in := start(t, interp.Config{})
	for code, want := range map[string]any{
		"3.0": 3, "1/4": 0.25, "0.1": float32(0.1), `#\a`: 'a', "'name": "name", `"ab"`: []byte("ab"), "(vector 1 2)": []uint8{1, 2},
		"(f32vector 1 2)": []float64{1, 2}, "(flvector 1.0)": []int{1}, "(values 1 2)": [2]int{1, 2}, "#f": (*node)(nil),
		"(expt 2 70)": new(big.Int).Lsh(big.NewInt(1), 70), "'((1) ())": [][]int{{1}, {}}, "(hasheq 'a 1)": map[string]int{"a": 1},
		`(hash 'name "n" "id" 2 'limit 1)`:    job{base: base{2}, Title: "n", Limit: new(1.0)},
		"(struct n (next)) (n (n #f))":        &node{&node{}},
		`(list 1 2.5 'a (void) (s8vector 1))`: []any{1, 2.5, "a", nil, []int8{1}},
		`(list (hash 'a '(1)) (hash 1 #f))`:   []any{map[string]any{"a": []any{1}}, map[any]any{1: false}},
	} {
		got := reflect.New(reflect.TypeOf(want))
		if err := eval(t, in, code).Decode(got.Interface()); err != nil || !reflect.DeepEqual(got.Elem().Interface(), want) {
			t.Errorf("%s gave %#v, %v; want %#v", code, got.Elem(), err, want)
		}
	}
}

func TestDecodeRefusesToLoseData(t *testing.T) {
	in := start(t, interp.Config{})
	eval(t, in, `(define cycle (make-vector 1000)) (vector-fill! cycle cycle)`)
	for _, c := range []struct {
		code   string
		target any
		want   string
	}{
		{"300", new(uint8), "300 does not fit in uint8"}, {"-1", new(uint), "does not fit"}, {"1.5", new(int), "does not fit"},
		{"1/2", new(int), "does not fit"}, {"+nan.0", new(int), "does not fit"}, {"(expt 2 63)", new(int64), "does not fit"},
		{"(+ (expt 2 53) 1)", new(float64), "does not fit"}, {"16777217", new(float32), "does not fit"},
		{"1e300", new(float32), "does not fit"}, {"1e-300", new(float32), "does not fit"}, {"(expt 10 400)", new(float64), "does not fit"},
		{"0", new(bool), "expected #t or #f"}, {"1", new(string), "expected a string"}, {"'(1 . 2)", new([]int), "expected a list"},
		{"'(1 2 3)", new([2]int), "expected 2 items, given 3"}, {`(hash 'a 1 "a" 2)`, new(map[string]int), "two keys become a"},
		{"(hash '(1) 1)", new(any), "cannot be the key"}, {"(hash 'nam 1)", new(job), "there is no field 'nam"},
		{"(list (hash 'corner '(1 128)))", new([]job), "item 0, field corner, item 1: 128 does not fit in int8"},
		{"(malloc 7)", new([]int32), "no whole number"}, {"(λ (x) x)", new(func()), "does not take the 0 arguments"},
		{"cycle", new(any), "contains itself"}, {"(for/fold ([l '()]) ([i 100000]) (list l))", new(any), "nested more than"},
		{"1", new(time.Time), "expected a Go time.Time"}, {"1", 1, "needs a pointer"}, {"1", nil, "needs a pointer"},
	} {
		mentions(t, eval(t, in, c.code).Decode(c.target), c.want)
	}
	kept := job{Title: "kept", MaxHTTPSize: 5}
	mentions(t, eval(t, in, `(struct j (name id)) (j "new" -1)`).Decode(&kept), "does not fit")
	must(t, eval(t, in, `(hash 'id 1)`).Decode(&kept))
	if kept.Title != "kept" || kept.MaxHTTPSize != 5 || kept.ID != 1 {
		t.Errorf("got %+v", kept)
	}
}

func TestDefineRefusesToLoseData(t *testing.T) {
	in := start(t, interp.Config{})
	ring, self, deep := &node{}, map[string]any{}, &node{}
	ring.Next, self["self"] = ring, self
	for range 100_000 {
		deep = &node{deep}
	}
	mentions(t, in.Define("x", ring), "contains itself")
	mentions(t, in.Define("x", self), "contains itself")
	mentions(t, in.Define("x", deep), "nested more than")
	mentions(t, in.Define("x", []string{"", "\xff"}), `x, item 1: the string "\xff" is not UTF-8`)
	mentions(t, in.Define("x", map[any]int{1: 1, int8(1): 2}), "two keys become 1")
	_, err := in.Call(t.Context(), eval(t, in, "list"), 1, ring)
	mentions(t, err, "list: argument 2, field next")
}

func TestSharedPartsAreConvertedOnce(t *testing.T) {
	in := start(t, interp.Config{})
	var tree any
	must(t, eval(t, in, `(for/fold ([l '()]) ([i 100]) (list l l))`).Decode(&tree))
	must(t, in.Define("tree", tree))
	expect(t, in, `(let depth ([l tree]) (if (null? l) 0 (+ 1 (depth (cadr l)))))`, "100")
}

func TestValuesSurviveTheRoundTrip(t *testing.T) {
	in := start(t, interp.Config{})
	identity := eval(t, in, "values")
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		want := job{base: base{rapid.Uint64().Draw(t, "id")}, MaxHTTPSize: rapid.Int16().Draw(t, "size"), Title: rapid.String().Draw(t, "title"),
			Weights: rapid.SliceOf(rapid.Float32()).Draw(t, "weights"), Corner: rapid.Make[[2]int8]().Draw(t, "corner"),
			Tags: rapid.Make[map[string][]string]().Draw(t, "tags"), Limit: rapid.Ptr(rapid.Float64(), true).Draw(t, "limit")}
		var got job
		v, err := in.Call(t.Context(), identity, want)
		if err = errors.Join(err, v.Decode(&got)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
	})
}

func TestNumericSlicesAreShared(t *testing.T) {
	in := start(t, interp.Config{})
	mine := []float32{1, 2}
	must(t, in.Define("mine", mine))
	must(t, in.Define("double!", func(xs []int32) { xs[0] *= 2 }))
	var back []float32
	must(t, eval(t, in, `(f32vector-set! mine 1 5) mine`).Decode(&back))
	if mine[1] != 5 || &back[0] != &mine[0] {
		t.Errorf("the slice was copied: %v, %v", mine, back)
	}
	expect(t, in, `(define v (cvector _int 21)) (double! v) (cvector-ref v 0)`, "42")

	shorts, octets := []int16{1, 2}, []byte{1, 2}
	must(t, in.Define("shorts", shorts))
	must(t, in.Define("octets", octets))
	eval(t, in, `(s16vector-set! shorts 1 -3) (bytes-set! octets 1 4)`)
	if shorts[1] != -3 || octets[1] != 4 {
		t.Errorf("Define made copies: %v, %v", shorts, octets)
	}

	var constant []byte
	must(t, eval(t, in, `(define text #"abc") text`).Decode(&constant))
	constant[0] = 'x'
	expect(t, in, "text", `#"abc"`)
}

// A large block lies outside Go's heap, where Close would take it from under the slice.
func TestADecodedSliceOutlivesItsInterpreter(t *testing.T) {
	in := start(t, interp.Config{})
	var large []float32
	must(t, eval(t, in, `(define v (make-f32vector 1000000 1)) v`).Decode(&large))
	large[5] = 2
	expect(t, in, `(f32vector-set! v 6 3) (f32vector-ref v 5)`, "2.0")
	must(t, in.Close())
	runtime.GC()
	if large[6] != 3 || large[999_999] != 1 {
		t.Error(large[6], large[999_999])
	}
}

func TestOpaqueValuesPassAsTheyAre(t *testing.T) {
	in := start(t, interp.Config{})
	text, now := new(strings.Builder), time.Now()
	must(t, in.Define("text", text))
	must(t, in.Define("now", now))
	must(t, in.Define("write!", io.WriteString))
	var back time.Time
	must(t, eval(t, in, `(write! text "hello") now`).Decode(&back))
	if text.String() != "hello" || !back.Equal(now) {
		t.Error(text, back)
	}
	refuse(t, in, `(write! (current-output-port) "x")`, "argument 1: expected a Go io.Writer")
}

func TestGoFunctions(t *testing.T) {
	in := start(t, interp.Config{})
	type key struct{}
	for name, f := range map[string]any{
		"hypot": math.Hypot, "cut": strings.Cut, "sprint": fmt.Sprint, "inc": func(n int) int { return n + 1 },
		"fail":   func() (int, error) { return 0, fmt.Errorf("no luck: %w", io.ErrNoProgress) },
		"boom":   func(xs []int) int { return xs[5] },
		"divide": func(a, b int64) int64 { return a / b },
		"secret": func(ctx context.Context, _ *interp.Interp, suffix string) string {
			return ctx.Value(key{}).(string) + suffix
		},
		"count":   func(_ *interp.Interp, args []interp.Value) (interp.Value, error) { return interp.Int(len(args)), nil },
		"adder":   func(a int) func(int) int { return func(b int) int { return a + b } },
		"twice":   func(f func(int) int, x int) int { return f(f(x)) },
		"is-eof?": func(err error) bool { return errors.Is(err, io.EOF) }, "the-eof": io.EOF,
	} {
		must(t, in.Define(name, f))
	}
	expect(t, in, `(list (hypot 3 4) (hypot 3/2 2.0) (inc 1.0) (sprint 1 2) (count 1 2 3) ((adder 1) 2) (twice add1 1) (is-eof? the-eof))`,
		`'(5.0 2.5 2 "1 2" 3 3 3 #t)`)
	expect(t, in, `(call-with-values (λ () (cut "a=b" "=")) list)`, `'("a" "b" #t)`)
	expect(t, in, `(with-handlers ([exn:fail? exn-message]) (fail))`, `"fail: no luck: multiple Read calls return no data or error"`)
	expect(t, in, `(let/ec k (twice (λ (x) (k 'jumped)) 1))`, "'jumped")
	expect(t, in, `(with-handlers ([symbol? values]) (twice (λ (x) (raise 'raised)) 1))`, "'raised")
	refuse(t, in, "\n (fail)", "test:2:2: fail: no luck", io.ErrNoProgress)
	refuse(t, in, `(hypot 1 "2")`, `hypot: argument 2: expected a number, given "2"`)
	refuse(t, in, `(inc 1.5)`, "inc: argument 1: 1.5 does not fit in int")
	refuse(t, in, `(hypot 1)`, "arity mismatch")
	refuse(t, in, `(boom '(1))`, "boom: panic: runtime error: index out of range")
	refuse(t, in, `(divide 1 0)`, "divide: panic: runtime error: integer divide by zero")
	refuse(t, in, `(twice number->string 1)`, "number->string: result 1: expected a number")
	refuse(t, in, `(define (again x) (twice again x)) (again 1)`, "too deep")
	if v, err := in.Eval(context.WithValue(t.Context(), key{}, "a"), "test", `(secret "b")`); err != nil || v.Text() != "ab" {
		t.Error(v, err)
	}
}

type (
	account struct{ balance int64 }
	label   string
)

func (a *account) plus(n int64) int64 { return a.balance + n }

var everydayFunctions = []any{strings.Repeat, strconv.Atoi, math.Ldexp, math.FMA, math.IsNaN, math.NaN, func(int) {},
	func(string, int) error { return io.EOF }, func(s string, from, to int) string { return s[from:to] },
	(*account).plus, (&account{1}).plus, time.Duration.Seconds, func(l label, n int64) label { return l[n:] },
	func(ctx context.Context, a *account, n int) (bool, error) { return a.balance > int64(n), ctx.Err() },
	func(ctx context.Context) error { return ctx.Err() }}

// Everyday signatures are called without reflection, and a leading *Interp prevents that.
func TestDirectCallsAgreeWithReflection(t *testing.T) {
	in := start(t, interp.Config{})
	must(t, errors.Join(interp.Expose[account](in), in.Define("mine", &account{5}), in.Define("other", new(strings.Builder))))
	for _, f := range everydayFunctions {
		plain := reflect.ValueOf(f)
		parameters := slices.Insert(slices.Collect(plain.Type().Ins()), 0, reflect.TypeFor[*interp.Interp]())
		reflected := reflect.MakeFunc(reflect.FuncOf(parameters, slices.Collect(plain.Type().Outs()), false),
			func(args []reflect.Value) []reflect.Value { return plain.Call(args[1:]) })
		for _, args := range []string{``, `1`, `"7"`, `"ab" 2`, `'ab 2.0`, `"ab" -1`, `1.5 2`, `1 2 3`, `9007199254740993 1`, `"é" 0 1`, `"é" 0 2`,
			`mine 2`, `other 2`, `#f 2`} {
			outcome := func(f any) string {
				must(t, in.Define("f", f))
				return fmt.Sprint(in.Eval(t.Context(), "test", "(f "+args+")"))
			}
			if got, want := outcome(f), outcome(reflected.Interface()); got != want {
				t.Errorf("%T of %s\n got %s\nwant %s", f, args, got, want)
			}
		}
	}
}

func TestEverydaySignaturesAvoidReflection(t *testing.T) {
	in, reflected := start(t, interp.Config{}), false
	must(t, interp.Expose[account](in))
	look := func() { reflected = bytes.Contains(debug.Stack(), []byte("reflect.Value.Call")) }
	for _, c := range []struct {
		f         any
		args      []any
		reflected bool
	}{
		{func(time.Duration, int64) string { look(); return "" }, []any{1, 2}, false},
		{func(context.Context, string) (bool, error) { look(); return true, nil }, []any{"a"}, false},
		{func(*account, float64, float64) error { look(); return nil }, []any{&account{}, 1, 2.5}, false},
		{func(label) { look() }, []any{"a"}, true},
		{func([]string) { look() }, []any{[]string{"a"}}, true},
	} {
		f, err := in.ValueOf(c.f)
		must(t, err)
		if _, err := in.Call(t.Context(), f, c.args...); err != nil || reflected != c.reflected {
			t.Errorf("%T: by reflection: %v; %v", c.f, reflected, err)
		}
	}
}

func TestProceduresBecomeFunctions(t *testing.T) {
	in := start(t, interp.Config{})
	var functions map[string]func(int) (int, error)
	must(t, eval(t, in, `(struct by (n) #:property prop:procedure (λ (self x) (+ x (by-n self))))
		(hash 'lambda (λ (x) (+ x 1)) 'builtin add1 'made (compose add1 values) 'cases (case-lambda [(x) (+ x 1)] [() 0]) 'struct (by 1))`).Decode(&functions))
	for name, f := range functions {
		if n, err := f(1); n != 2 || err != nil {
			t.Errorf("%s gave %d, %v", name, n, err)
		}
	}
	var split func(context.Context, ...float64) (float64, string, error)
	must(t, eval(t, in, `(λ xs (if (null? xs) (let loop () (loop)) (values (apply + xs) "sum")))`).Decode(&split))
	if sum, word, err := split(t.Context(), 1, 2); sum != 3 || word != "sum" || err != nil {
		t.Error(sum, word, err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, _, err := split(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}

	var fails func()
	must(t, eval(t, in, `(λ () (car 1))`).Decode(&fails))
	defer func() {
		if err, _ := recover().(error); !errors.As(err, new(*interp.Error)) {
			t.Errorf("the panic was %v", err)
		}
	}()
	fails()
}

func TestPlainFunctionsInAModule(t *testing.T) {
	in := start(t, interp.Config{Modules: []*interp.Module{{Name: "text", Builtins: func() []interp.Builtin {
		return []interp.Builtin{
			{Sig: "(repeat text [#:times n]) -> string", Doc: "Repeats text.", Go: strings.Repeat},
			{Sig: "(wrong a)", Go: strings.Repeat},
		}
	}}}})
	expect(t, in, `(require text) (list (repeat "ab" #:times 2) (repeat "ab"))`, `'("abab" "")`)
	refuse(t, in, `(wrong 1)`, "module text declares (wrong a) with a func(string, int) string")
	if help, _ := in.Help("repeat"); help.Doc != "Repeats text." {
		t.Error(help)
	}
}

func TestComplexNumbersConvert(t *testing.T) {
	in := start(t, interp.Config{})
	must(t, in.Define("twice", func(z complex64) complex128 { return complex128(2 * z) }))
	must(t, in.Define("root", math.Sqrt))
	expect(t, in, "(list (twice 1/2-3i) (twice 4))", "'(1.0-6.0i 8.0+0.0i)")
	refuse(t, in, "(twice 1+1e300i)", "does not fit in complex64")
	refuse(t, in, "(root +i)", "expected a real number, given 0+1i")
	var got any
	z := eval(t, in, "(sqrt -4)")
	must(t, z.Decode(&got))
	if got != 2i || z.Kind() != interp.KindComplex || z.Complex() != 2i || !math.IsNaN(z.Float()) {
		t.Errorf("got %v from %v", got, z)
	}
	if text := interp.Complex(1 - 2i).String(); text != "1.0-2.0i" {
		t.Errorf("got %s", text)
	}
}
