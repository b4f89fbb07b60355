// Package arraytest is for the tests of the fixed algorithms. It makes seeded random arrays and views on a real
// device, and has NumPy judge the results.
package arraytest

import (
	"bufio"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Exhaustive asks for the sweeps that take too long for every run.
var Exhaustive = flag.Bool("exhaustive", false, "try every type, and arrays past 2^31 elements: minutes, and 12 GiB")

//go:embed oracle.py
var oracle string

// A Rig is a device, an engine for it, a seeded source of randomness and a running NumPy.
type Rig struct {
	*testing.T
	*rand.Rand
	Engine  *cltemplate.Engine
	Session *device.Session

	questions *json.Encoder
	answers   *bufio.Reader
}

// New opens the device that CLREPL_DEVICE names, or else a CPU.
func New(t *testing.T) *Rig { return open(t, opencl.Options{}) }

// Simulated runs every kernel under Oclgrind, so that a race or a stray access is an error. The algorithms take the
// device for a small CPU if serial is set, and else for a small GPU. A CPU's kernels share no memory and take long
// to build, so they wait for -exhaustive.
func Simulated(t *testing.T, serial bool) *Rig {
	if serial && !*Exhaustive {
		t.Skip("needs -exhaustive")
	}
	r := open(t, opencl.Options{Check: true})
	r.Engine.Checked = true
	r.Engine.Retarget = func(target *cltemplate.Target) {
		*target = cltemplate.Target{Serial: serial, Units: 2, VectorBytes: 16, LocalMemory: 32 << 10}
	}
	return r
}

// Portable has the algorithms take the device for a GPU without PTX.
func Portable(t *testing.T) *Rig {
	r := New(t)
	r.Engine.Retarget = func(target *cltemplate.Target) {
		*target = cltemplate.Target{Units: target.Units, LocalMemory: 32 << 10}
	}
	return r
}

// EveryType runs a test for each real and complex type, with the device's own kernels and with a GPU's portable ones.
// That takes minutes, so it needs -exhaustive.
func EveryType(t *testing.T, test func(*Rig, *dtype.Type)) {
	if !*Exhaustive {
		t.Skip("needs -exhaustive")
	}
	for i, kind := range New(t).Types() {
		t.Run(kind.Name, func(t *testing.T) {
			for _, r := range []*Rig{New(t), Portable(t)} {
				r.Rand = rand.New(rand.NewPCG(1, uint64(i)))
				test(r, kind)
			}
		})
	}
}

func open(t *testing.T, options opencl.Options) *Rig {
	options.Device = cmp.Or(os.Getenv("CLREPL_DEVICE"), "cpu")
	runtime := opencl.Open(options)
	t.Cleanup(func() { runtime.Close() })
	r := &Rig{T: t, Rand: rand.New(rand.NewPCG(1, 2)), Engine: new(cltemplate.Engine)}
	d, err := runtime.Device("")
	r.OK(err)
	r.Session, err = device.NewHost(runtime, t.Context).Session(d)
	r.OK(err)
	return r
}

// OK ends the test if there is an error.
func (r *Rig) OK(err error) {
	if err != nil {
		r.Helper()
		r.Fatal(err)
	}
}

// Refused checks that err is a misuse whose message has all the parts.
func (r *Rig) Refused(err error, parts ...string) {
	r.Helper()
	if !errors.As(err, new(device.Misuse)) {
		r.Fatalf("got %v, want an error with %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			r.Errorf("%q is missing from: %v", part, err)
		}
	}
}

// Types lists the real and complex types that the device has.
func (r *Rig) Types() []*dtype.Type {
	var types []*dtype.Type
	for s := dtype.Char; s <= dtype.Float; s++ {
		types = append(types, s.Type())
	}
	types = append(types, dtype.Bool.Type(), dtype.Complex64)
	if r.Session.HasDouble {
		types = append(types, dtype.Double.Type(), dtype.Complex128)
	}
	return types
}

// Dense makes a contiguous array. Integers have random bits, and other numbers lie between -1 and 1.
func (r *Rig) Dense(t *dtype.Type, shape ...int) *device.Array {
	data := make([]byte, dtype.Shape(shape).Len()*t.Size)
	for at := 0; at < len(data); at += t.Scalar.Size() {
		if t.Scalar.IsFloat() {
			r.OK(t.Scalar.PutFloat(data[at:], 2*r.Float64()-1))
			continue
		}
		for i := range t.Scalar.Size() {
			data[at+i] = byte(r.Uint32())
		}
		if t.Scalar == dtype.Bool {
			data[at] = data[at] % 8 / 7 // mostly false, or every product would be true
		}
	}
	a, err := r.Session.Upload(t, shape, data)
	r.OK(err)
	return a
}

// View is like Dense, but gives a random view: its dimensions may lie in any order and go backwards, with margins and
// with gaps.
func (r *Rig) View(t *dtype.Type, shape ...int) *device.Array {
	if r.IntN(4) == 0 {
		return r.Dense(t, shape...)
	}
	order, whole, specs := r.Perm(len(shape)), make([]int, len(shape)), make([]device.Spec, len(shape))
	stepped := r.IntN(2*len(shape) + 1) // the axis with gaps, if there is such an axis
	for axis, length := range shape {
		step, margin := 1, r.IntN(2)*r.IntN(5)
		if axis == stepped {
			step = 2 + r.IntN(2)
		}
		start := r.IntN(margin + 1)
		whole[order[axis]] = length*step + margin
		specs[axis] = device.Span(start, start+length*step, step)
	}
	if r.IntN(4) == 0 {
		whole = append(whole, 2)
		order = append(order, len(shape))
		specs = append(specs, device.Index(1))
	}
	a, err := r.Dense(t, whole...).Transpose(order)
	r.OK(err)
	a, err = a.Section(specs...)
	r.OK(err)
	for axis := range shape {
		specs[axis] = device.Span(device.Open, device.Open, Pick(r, 1, 1, 1, -1))
	}
	a, err = a.Section(specs[:len(shape)]...)
	r.OK(err)
	return a
}

// Pick is one of the choices, at random.
func Pick[T any](r *Rig, choices ...T) T { return choices[r.IntN(len(choices))] }

// Arrays names the arrays for [Rig.NumPy].
type Arrays map[string]*device.Array

// NumPy runs Python statements over the arrays, and fails the test if they raise. oracle.py has what they can call.
func (r *Rig) NumPy(code string, arrays Arrays) {
	r.Helper()
	type sent struct {
		Type  string
		Shape []int
		Data  []byte
	}
	contents := map[string]sent{}
	for name, a := range arrays {
		data := make([]byte, a.Size())
		r.OK(a.Read(0, data))
		contents[name] = sent{a.Type.Name, a.Shape, data}
	}
	if r.questions == nil {
		r.startNumPy()
	}
	r.OK(r.questions.Encode(struct {
		Code   string
		Arrays map[string]sent
	}{code, contents}))
	answer, err := r.answers.ReadString('\n')
	r.OK(err)
	if answer == "\n" {
		return
	}
	for name, a := range arrays {
		offset, strides, _ := a.Layout()
		r.Logf("%s is %s from %d with the strides %v", name, a.Describe(), offset, strides)
	}
	r.Fatalf("%s\n%s", code, answer)
}

// startNumPy uses Debian's Python, which has Debian's NumPy, unless CLREPL_PYTHON names another.
func (r *Rig) startNumPy() {
	python := exec.Command(cmp.Or(os.Getenv("CLREPL_PYTHON"), "/usr/bin/python3"), "-c", oracle)
	python.Stderr = os.Stderr
	python.Env = append(os.Environ(), "OPENBLAS_NUM_THREADS=1") // its idle threads would spin
	in, err := python.StdinPipe()
	r.OK(err)
	out, err := python.StdoutPipe()
	r.OK(err)
	r.OK(python.Start())
	r.Cleanup(func() {
		in.Close()
		r.OK(python.Wait())
	})
	r.questions, r.answers = json.NewEncoder(in), bufio.NewReader(out)
}
