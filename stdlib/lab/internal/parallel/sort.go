package parallel

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/stdlib/lab/internal/device"
)

// The kernels of a plan that sorts.
const countKernel, placeKernel = 0, 1

const digits = 256 // a pass sorts by one byte

// words has the unsigned type of each size.
var words = map[int]dtype.Scalar{1: dtype.UChar, 2: dtype.UShort, 4: dtype.UInt, 8: dtype.ULong}

// Sort gives the elements of a in order, in one dimension. NaNs come last either way, and -0.0 is less than 0.0.
func (e *Engine) Sort(a *device.Array, descending bool) (*device.Array, error) {
	return a.Session().Make(a.Type, dtype.Shape{a.Len()}, func(out *device.Array) error {
		if a.Len() == 0 {
			return nil
		}
		return e.sortInto(out, a, descending)
	})
}

func (e *Engine) sortInto(out, a *device.Array, descending bool) error {
	s, t, n, size := a.Session(), a.Type.Scalar, a.Len(), a.Type.Size
	j := job{session: s, task: sorting, out: t}
	if !t.IsFloat() {
		j.out = words[size] // one program serves with a sign and without
	}
	p, err := e.planFor(j, Elements{})
	if err != nil {
		return err
	}
	span := ceilDiv(n, p.spans*p.tile()) * p.tile()
	groups := ceilDiv(n, span)

	var temps scratch
	defer temps.free()
	from, err := temps.dense(s, a)
	if err != nil {
		return err
	}
	counts, err := temps.array(s, dtype.ULong, digits*groups)
	if err != nil {
		return err
	}
	to, spare := out, out
	if size > 1 { // an even number of passes, of which the last writes out
		if to, err = temps.array(s, t, n); err != nil {
			return err
		}
	}
	flip, last := order(t, descending)
	for shift := 0; shift < 8*size; shift += 8 {
		launch := func(kernel int) error {
			e.args = append(e.args, device.Arg{Array: to}, device.Arg{Array: from, Whole: true}, e.number(offsetOf(from), 8))
			e.args = append(e.args, device.Arg{Array: counts}, e.number(uint64(n), 8), e.number(uint64(span), 8),
				e.number(uint64(shift), 4), e.number(flip, size), e.number(last, size))
			return e.launch(p, kernel, groups)
		}
		if err := launch(countKernel); err != nil {
			return err
		} else if err := e.scanDense(counts, counts, Sum(dtype.ULong)); err != nil {
			return err
		} else if err := launch(placeKernel); err != nil {
			return err
		}
		from, to, spare = to, spare, to
	}
	return nil
}

// order gives the bits that make a key of a word, and a word with the greatest key.
func order(t dtype.Scalar, descending bool) (flip, last uint64) {
	if !t.IsUnsigned() {
		flip = 1 << (8*t.Size() - 1)
	}
	if descending {
		flip = ^flip
	}
	if t.IsFloat() {
		return flip, math.MaxUint64 // a NaN
	}
	return flip, ^flip
}

// writeSort defines what sort.cl asks for.
func (j *job) writeSort(w *writer) {
	fmt.Fprintf(w, "typedef %s word;\n", words[j.out.Size()])
	if infinite := make([]byte, 8); j.out.IsFloat() && j.out.PutFloat(infinite, math.Inf(1)) == nil {
		w.define("INFINITE", fmt.Sprintf("%#x", j.out.Uint(infinite)))
	}
	w.takesArray("the result", false)
	w.takesArray("the sort", true)
	w.takesValues("in_at")
	w.takesArray("counts", false)
	w.takesValues("n", "span", "shift", "flip", "last")
}
