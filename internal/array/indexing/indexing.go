// Package indexing reads and writes the elements of an array at the positions that another array holds, as NumPy's
// take, put and ufunc.at do. It also joins arrays. It knows no Lisp.
//
// The kernels are maps (package parallel) of functions that get the buffers of the arrays whole, so every view is
// read and written in place. The indices are checked first (check.go), so an error leaves everything as it was.
package indexing

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/array/sorting"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Whole is the axis that stands for all the elements, in row-major order.
const Whole = sorting.Whole

//go:embed cl/numbering.cl
var numberingSource string

// A selection is the elements of an array that some indices pick. The indices count through the dimensions from first
// up to end. Its shape is the array's, with that of the indices in place of those.
type selection struct {
	engine     *cltemplate.Engine
	session    *device.Session
	indices    *device.Array
	from       dtype.Shape
	axis       int
	first, end int
	shape      dtype.Shape
}

// newSelection checks everything about the indices but their values. axis is one of a's, or Whole.
func newSelection(e *cltemplate.Engine, a, indices *device.Array, axis int) (*selection, error) {
	switch t := indices.Type; {
	case t == dtype.Bool.Type():
		return nil, device.Misusef("the indices must be integers, and are a mask of %s", indices.Describe())
	case t.Kind != dtype.KindScalar || t.Scalar.IsFloat():
		return nil, device.Misusef("the indices must be integers, and are of %s", indices.Describe())
	}
	s := &selection{engine: e, session: a.Session(), indices: indices, from: a.Shape, axis: axis, end: len(a.Shape)}
	if axis != Whole {
		s.first, s.end = axis, axis+1
	}
	s.shape = slices.Concat(a.Shape[:s.first], indices.Shape, a.Shape[s.end:])
	if err := s.shape.Check(a.Type.Size); err != nil {
		return nil, device.Misusef("%w", err)
	}
	return s, checkDevice(a, indices)
}

// places is how many positions an index can name.
func (s *selection) places() int { return s.from[s.first:s.end].Len() }

// leastMerged is the fewest elements for which wider words are worth another build.
const leastMerged = 1 << 16

// innerToMerge is how many of the last dimensions [device.Words] may merge: those after the indexed ones.
func (s *selection) innerToMerge() int {
	if s.shape.Len() < leastMerged {
		return 0
	}
	return len(s.from) - s.end
}

func checkDevice(a, b *device.Array) error {
	if a.Session() != b.Session() {
		return device.Misusef("the arrays are on %s and on %s; copy one to the device of the other",
			a.Session().Name, b.Session().Name)
	}
	return nil
}

func mapperOf(s *device.Session) *parallel.Engine { return device.Local[parallel.Engine](s.Host) }

// A recipe is a comparable value with all that the source of a function depends on.
type recipe interface{ function() *parallel.Function }

// functions has the one *Function for each recipe, since package parallel finds its builds by that pointer.
type functions struct{ made map[recipe]*parallel.Function }

// maxFunctions bounds what a script that makes procedures without end can make a host hold.
const maxFunctions = 1024

func closureOf(s *device.Session, r recipe, args ...device.Arg) parallel.Closure {
	kept := device.Local[functions](s.Host)
	f := kept.made[r]
	if f == nil {
		if kept.made == nil || len(kept.made) >= maxFunctions {
			kept.made = map[recipe]*parallel.Function{}
		}
		f = r.function()
		kept.made[r] = f
	}
	return parallel.Closure{Function: f, Args: args}
}

func valueParam(cType, name string) parallel.Param {
	return parallel.Param{CName: name, Param: device.Param{Name: name, Declaration: cType + " " + name}}
}

// arrayParam is a parameter for the buffer of an array, which errors call by its title.
func arrayParam(title, cType, name string, readOnly bool) parallel.Param {
	if readOnly {
		cType = "const " + cType
	}
	return parallel.Param{CName: name, Param: device.Param{
		Name: title, Kind: device.ArrayParam, ReadOnly: readOnly, Declaration: "global " + cType + " *" + name,
	}}
}

// A numbering finds the elements of some dimensions by their number in row-major order. It mirrors the struct in
// numbering.cl: the innermost dimension comes first, and those that lie in order are merged.
type numbering []dimension

type dimension struct{ length, step int }

func numberingOf(shape dtype.Shape, strides []int) numbering {
	var n numbering
	for axis, length := range slices.Backward(shape) {
		last := len(n) - 1
		switch {
		case length == 1:
		case last >= 0 && strides[axis] == n[last].length*n[last].step:
			n[last].length *= length
		default:
			n = append(n, dimension{length, strides[axis]})
		}
	}
	return n
}

// numbers lists the fields of a struct that has room for so many dimensions.
func (n numbering) numbers(room int) []int {
	numbers := make([]int, 1+2*room)
	numbers[0] = len(n)
	for i, d := range n {
		numbers[1+2*i], numbers[2+2*i] = d.length, d.step
	}
	return numbers
}

func numberingPreamble(room int) string {
	return fmt.Sprintf("#define NUMBERING_ROOM %d\n%s", room, numberingSource)
}
