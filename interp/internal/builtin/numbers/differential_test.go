package numbers

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// oracle makes each call that it reads, and writes the results or the kind of failure on a line.
const oracle = `
(define ns (make-base-namespace))
(eval '(require racket/math racket/flonum racket/fixnum) ns)
(define procedures (make-hasheq))
(for ([call (in-port read)])
  (displayln
   (with-handlers ([exn:fail:contract:divide-by-zero? (λ (e) "divide-by-zero")] [exn:fail? (λ (e) "error")])
     (define f (hash-ref! procedures (car call) (λ () (eval (car call) ns))))
     (define results (call-with-values (λ () (apply f (cdr call))) list))
     (format "~s" results))))`

type call struct {
	name string
	args []value.Value
}

func written(items ...value.Value) string {
	text, _ := printer.String(value.List(items...), printer.Options{Mode: printer.Write})
	return text
}

func (c call) String() string { return "(" + c.name + " " + written(c.args...)[1:] }

func (c call) apply(t testing.TB, m *vm.Machine) (value.Value, error) {
	for _, l := range Libraries {
		if d := l.Find(c.name); d != nil {
			signature, err := vm.ParseSignature(d.Sig, l.Types)
			if err != nil {
				t.Fatal(err)
			}
			return m.ApplyAny((&vm.Native{Signature: *signature, Fn: d.Fn}).Value(), c.args...)
		}
	}
	t.Fatalf("%s is not declared", c.name)
	return zero, nil
}

// compare makes the calls here and in Racket, and reports each to differ where they disagree.
func compare(t *testing.T, calls []call, differ func(c call, ours, theirs string)) {
	var input strings.Builder
	for _, c := range calls {
		fmt.Fprintln(&input, c)
	}
	racket := exec.CommandContext(t.Context(), "racket", "-I", "racket/base", "-e", oracle)
	racket.Stdin = strings.NewReader(input.String())
	output, err := racket.CombinedOutput()
	answers := strings.Split(strings.TrimSpace(string(output)), "\n")
	if err != nil || len(answers) != len(calls) {
		t.Fatalf("racket gave %d answers to %d calls, the last being %q: %v", len(answers), len(calls), answers[len(answers)-1], err)
	}
	m := vm.New(vm.Host{})
	defer m.End(m.Begin(t.Context()))
	for i, c := range calls {
		result, err := c.apply(t, m)
		ours := "error"
		switch {
		case err == nil:
			ours = written(result.Results()...)
		case exn.Wrap(err).Type == exn.DivideByZero:
			ours = "divide-by-zero"
		}
		if ours != answers[i] {
			differ(c, ours, answers[i])
		}
	}
}

func mustAgree(t *testing.T, calls []call) {
	reported := map[string]int{}
	compare(t, calls, func(c call, ours, theirs string) {
		if reported[c.name]++; reported[c.name] <= 4 {
			t.Errorf("%.300s gives %.200s, and in Racket %.200s", c, ours, theirs)
		}
	})
}

// A source draws operands, many of them at the edges of the representations.
type source struct{ *rand.Rand }

func newSource() source { return source{rand.New(rand.NewPCG(1, 2))} }

func (s source) small() value.Value { return value.Int(s.IntN(21) - 10) }

func (s source) count() value.Value { return value.Int(s.IntN(140)) }

func (s source) integer() value.Value {
	n := new(big.Int)
	switch s.IntN(4) {
	case 0:
		return s.small()
	case 1:
		n.Lsh(big.NewInt(1), []uint{31, 32, 53, 62, 63, 64}[s.IntN(6)]).Add(n, big.NewInt(s.Int64N(3)-1))
	case 2:
		n.SetUint64(s.Uint64() >> s.IntN(64))
	default:
		for range 1 + s.IntN(6) {
			n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(s.Uint64()))
		}
	}
	if s.IntN(2) == 0 {
		n.Neg(n)
	}
	return value.BigInt(n)
}

func (s source) float() value.Value {
	switch s.IntN(5) {
	case 0:
		edges := []float64{0, math.Copysign(0, -1), 1, -1, 0.5, 2.5, -1.5, math.Inf(1), math.Inf(-1), math.NaN(), math.MaxFloat64, 5e-324, 1 << 63}
		return value.Float(edges[s.IntN(len(edges))])
	case 1:
		return value.Float(math.Float64frombits(s.Uint64()))
	case 2:
		return value.Float(float64(s.Int64()>>s.IntN(64)) * math.Pow10(s.IntN(30)-20))
	}
	return s.ordinary()
}

func (s source) ordinary() value.Value { return value.Float(s.NormFloat64() * math.Pow10(s.IntN(4)-1)) }

func (s source) whole() value.Value {
	if s.IntN(4) == 0 {
		return value.Float(float64(s.IntN(2001) - 1000))
	}
	return s.integer()
}

func (s source) exact() value.Value {
	if fraction, err := number.Divide(s.integer(), s.integer()); err == nil && s.IntN(2) == 0 {
		return fraction
	}
	return s.integer()
}

func (s source) real() value.Value {
	if s.IntN(3) == 0 {
		return s.float()
	}
	return s.exact()
}

func (s source) numeral() value.Value {
	pieces := strings.Fields("0 1 7 12 905 123456789012345678901 . . / e E - + # d #e #x #i #b a inf.0 nan.0 i +i")
	var text string
	for range 1 + s.IntN(5) {
		piece := pieces[s.IntN(len(pieces))]
		if strings.ContainsAny(strings.TrimPrefix(text, "#e"), "eEd") && len(text)-strings.LastIndexAny(text, "eEd")+len(piece) > 4 {
			break // the exponent would be huge
		}
		text += piece
	}
	return value.NewString(text)
}

func choice(choices ...value.Value) func() value.Value {
	s := newSource()
	return func() value.Value { return choices[s.IntN(len(choices))] }
}

func callsOf(times int, names string, operands ...func() value.Value) (calls []call) {
	for name := range strings.FieldsSeq(names) {
		for range times {
			c := call{name: name}
			for _, operand := range operands {
				c.args = append(c.args, operand())
			}
			calls = append(calls, c)
		}
	}
	return calls
}

func TestArithmeticAgreesWithRacket(t *testing.T) {
	s := newSource()
	var calls []call
	add := func(names string, operands ...func() value.Value) {
		calls = append(calls, callsOf(300, names, operands...)...)
	}
	either := choice(value.True, value.False)
	add("+ + - - * * / / = < <= > >= min max", s.real, s.real)
	// The parts of these fractions lie on both sides of 32 bits, where their representation changes.
	part := func() value.Value {
		return value.Int([]int64{1, -6, 35, 1<<31 - 1, 1 - 1<<31, 1 << 31, -1 << 31, 1<<31 - 2, 46341}[s.IntN(9)])
	}
	fraction := func() value.Value {
		q, _ := number.Divide(part(), part())
		return q
	}
	add("+ - * / < =", fraction, fraction)
	add("exact->inexact - sgn round", fraction)
	add("+ - * / <", s.exact, s.exact, s.exact)
	add("quotient remainder modulo gcd lcm", s.whole, s.whole)
	add("gcd rationalize", s.exact, s.exact)
	positive := func() value.Value { return number.Abs(s.exact()) }
	add("lcm", positive, positive) // Racket's is negative for some fractions, against its reference
	add("+ - / add1 sub1 abs floor ceiling round truncate exact->inexact inexact->exact numerator denominator sqrt sqr sgn", s.real)
	add("zero? positive? negative? integer? rational? exact? even? odd? nan? infinite? natural? positive-integer?", s.real)
	add("exact-round exact-floor exact-ceiling exact-truncate order-of-magnitude degrees->radians radians->degrees", s.real)
	add("integer-sqrt/remainder bitwise-not integer-length", s.integer)
	add("bitwise-and bitwise-ior bitwise-xor", s.integer, s.integer)
	add("expt", s.exact, s.small)
	add("arithmetic-shift", s.integer, func() value.Value { return value.Int(s.IntN(280) - 140) })
	add("bitwise-bit-set?", s.integer, s.count)
	add("bitwise-bit-field", s.integer, s.count, s.count)
	add("fl+ fl- fl* fl/ fl< fl= flmin flmax", s.float, s.float)
	add("flround flsingle flsqrt fl- fl/", s.float)
	add("fx+ fx- fx* fxmax fxxor fx<=", s.small, s.small)
	add("integer->integer-bytes", s.integer, choice(one, value.Int(2), value.Int(4), value.Int(8)), either, either)
	add("real->floating-point-bytes", s.exact, choice(value.Int(4), value.Int(8)), either)
	someBytes := func() value.Value {
		data := make([]byte, s.IntN(10))
		for i := range data {
			data[i] = byte(s.Uint32())
		}
		return value.NewBytes(data)
	}
	add("integer-bytes->integer", someBytes, either, either)
	add("floating-point-bytes->real", someBytes, either)
	for range 50 {
		calls = append(calls, call{"random-seed", []value.Value{value.Int(s.Int32())}}, call{"random", nil},
			call{"random", []value.Value{value.Int(1 + s.Uint32()>>s.IntN(32))}}, call{"random", []value.Value{s.small(), s.small()}})
	}
	mustAgree(t, calls)
}

func TestNumbersAsTextAgreeWithRacket(t *testing.T) {
	s := newSource()
	calls := callsOf(8000, "number->string", s.float)
	calls = append(calls, callsOf(500, "number->string", s.exact, choice(value.Int(2), value.Int(8), value.Int(10), value.Int(16)))...)
	calls = append(calls, callsOf(1000, "real->decimal-string", s.real, func() value.Value { return value.Int(s.IntN(8)) })...)
	mustAgree(t, append(calls, callsOf(12000, "string->number", s.numeral)...))
}

// C's library is not always rounded correctly either, so a rare last digit may differ.
func TestElementaryFunctionsAgreeWithRacket(t *testing.T) {
	const times = 1000
	s := newSource()
	unit := func() value.Value { return value.Float(2*s.Float64() - 1) }
	moderate := func() value.Value {
		for {
			if x := s.float(); math.Abs(x.Float()) < 1e12 || !number.IsFinite(x) {
				return x
			}
		}
	}
	calls := callsOf(times, "sin cos tan", moderate)
	calls = append(calls, callsOf(times, "exp log atan", s.real)...)
	calls = append(calls, callsOf(times, "asin acos cosh", unit)...)
	calls = append(calls, callsOf(1, "sinh tanh", choice(one))...)
	calls = append(calls, callsOf(times, "flexpt atan", s.float, s.float)...)
	calls = append(calls, callsOf(times, "expt", s.ordinary, s.small)...)
	differences := map[string]int{}
	compare(t, calls, func(c call, ours, theirs string) {
		a, aErr := number.Read(strings.Trim(ours, "()"), 10)
		b, bErr := number.Read(strings.Trim(theirs, "()"), 10)
		differences[c.name]++
		if aErr != nil || bErr != nil || !adjacent(realPart(a), realPart(b)) || imagPart(a) != imagPart(b) || differences[c.name] == times/100 {
			t.Errorf("%s gives %s, and in Racket %s (difference %d)", c, ours, theirs, differences[c.name])
		}
	})
	t.Log("last digits that differ:", differences)
}

func adjacent(a, b value.Value) bool {
	return a.IsFlonum() && b.IsFlonum() && math.Nextafter(a.Float(), b.Float()) == b.Float()
}
