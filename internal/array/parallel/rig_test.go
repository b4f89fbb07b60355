package parallel

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/arraytest"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

var exhaustive = arraytest.Exhaustive

// A rig runs the operations on a device, and compares their results with those of plain loops.
type rig struct {
	*testing.T
	Engine
	session *device.Session
	random  *rand.Rand
	slow    bool // the functions say that they are
}

func newRig(t *testing.T, options opencl.Options) *rig {
	options.Device = cmp.Or(os.Getenv("CLREPL_DEVICE"), "cpu")
	rt := opencl.Open(options)
	t.Cleanup(func() { rt.Close() })
	r := &rig{T: t, random: rand.New(rand.NewPCG(1, 2))}
	d, err := rt.Device("")
	r.ok(err)
	r.session, err = device.NewHost(rt, t.Context).Session(d)
	r.ok(err)
	return r
}

func (r *rig) ok(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

// view puts data on the device, offset elements into a buffer.
func (r *rig) view(t dtype.Scalar, data []byte, offset int) *device.Array {
	n := len(data) / t.Size()
	whole, err := r.session.Upload(t.Type(), dtype.Shape{offset + n}, append(make([]byte, offset*t.Size()), data...))
	r.ok(err)
	a, err := whole.Slice(0, offset, offset+n)
	r.ok(err)
	return a
}

func (r *rig) expect(what string, a *device.Array, err error, want []byte) {
	r.Helper()
	r.ok(err)
	got, t := make([]byte, a.Size()), a.Type.Scalar
	r.ok(a.Read(0, got))
	a.Free()
	if len(got) != len(want) {
		r.Fatalf("%s: %d elements, want %d", what, a.Len(), len(want)/t.Size())
	}
	for at := 0; at < len(want); at += t.Size() {
		if !bytes.Equal(got[at:][:t.Size()], want[at:][:t.Size()]) {
			r.Fatalf("%s: element %d is %s, want %s", what, at/t.Size(), t.Text(got[at:]), t.Text(want[at:]))
		}
	}
}

func encode(t dtype.Scalar, values ...int) []byte {
	data := make([]byte, len(values)*t.Size())
	for i, v := range values {
		_ = t.PutInt(data[i*t.Size():], int64(v)) // all are below 128
	}
	return data
}

// compose takes 11m + c as the function mx + c modulo 11. That is associative, and does not commute.
func compose(a, b int) int { return a/11*(b/11)%11*11 + (a%11*(b/11)+b%11)%11 }

// functions are the C for the tests, for elements of one type.
type functions struct{ mix, compose, keep Closure }

func functionsFor(t dtype.Scalar) functions {
	function := func(name string, result dtype.Scalar, format string) Closure {
		return Closure{Function: &Function{Name: name, Result: result.Type(), Source: fmt.Sprintf(format, t.Held())}}
	}
	return functions{
		mix: function("mixer", dtype.Int, "int mixer(%s a, int k, %[1]s b) { return ((int)a * k + (int)b) %% 128; }\n"),
		compose: function("compose", t, `%s compose(%[1]s f, %[1]s g)
			{ int a = f, b = g; return a / 11 * (b / 11) %% 11 * 11 + (a %% 11 * (b / 11) + b %% 11) %% 11; }`+"\n"),
		keep: function("keep", dtype.UChar, "bool keep(%s a) { return (int)a %% 3 == 0; }\n"),
	}
}

func (r *rig) elements(n int) []int {
	values := make([]int, n)
	for i := range values {
		values[i] = 11 + r.random.IntN(110)
	}
	return values
}

// A check tries one operation on n elements that start at an offset.
type check func(r *rig, f functions, t dtype.Scalar, n, offset int)

var checks = map[task]check{mapping: checkMap, reducing: checkReduce, scanning: checkScan, filtering: checkFilter}

func describe(n, offset int) string { return fmt.Sprintf("%d elements from %d", n, offset) }

func checkMap(r *rig, f functions, t dtype.Scalar, n, offset int) {
	a, b, want := r.elements(n), r.elements(n), make([]int, n+1)
	for i := range a {
		want[i] = (a[i]*3 + b[i]) % 128
	}
	in := Elements{Shape: dtype.Shape{n}, Map: f.mix, Operands: []Operand{
		{Type: t.Type(), Array: r.view(t, encode(t, a...), 0)}, {Type: dtype.Int.Type(), Value: encode(dtype.Int, 3)}, {Type: t.Type(), Array: r.view(t, encode(t, b...), offset)}}}
	room := r.view(t, encode(t, make([]int, n+1)...), offset) // the last must stay as it is
	out, err := room.Slice(0, 0, n)
	r.ok(err)
	r.expect(describe(n, offset), room, r.Map(out, in, nil), encode(t, want...))
}

func running(values []int) []int {
	totals := slices.Clone(values)
	for i := 1; i < len(totals); i++ {
		totals[i] = compose(totals[i-1], totals[i])
	}
	return totals
}

func checkReduce(r *rig, f functions, t dtype.Scalar, n, offset int) {
	a := r.elements(n)
	got, err := r.Reduce(f.compose, t.Held().Type(), Of(r.view(t, encode(t, a...), offset)), nil)
	if r.ok(err); !bytes.Equal(got, encode(t.Held(), running(a)[max(n-1, 0):]...)) {
		r.Fatalf("%s: got %v, want %v", describe(n, offset), got, running(a)[max(n-1, 0):])
	}
}

func checkScan(r *rig, f functions, t dtype.Scalar, n, offset int) {
	a := r.elements(n)
	got, err := r.Scan(f.compose, t.Type(), Of(r.view(t, encode(t, a...), offset)))
	r.expect(describe(n, offset), got, err, encode(t, running(a)...))
}

func checkFilter(r *rig, f functions, t dtype.Scalar, n, offset int) {
	a := r.elements(n)
	got, err := r.Filter(f.keep, r.view(t, encode(t, a...), offset))
	r.expect(describe(n, offset), got, err, encode(t, slices.DeleteFunc(a, func(v int) bool { return v%3 != 0 })...))
}
