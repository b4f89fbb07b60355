package parallel

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/kernelir"
)

// Along says what a reduction does away with, and where it runs. Its zero value is every axis, where the arrays are.
type Along struct {
	// Axes count from the end if they are negative. Nil stands for all of them, and an empty list for none.
	Axes []int
	// Keep leaves the reduced axes in the result, with a length of 1.
	Keep bool
	// Devices share the work, unless it is nil.
	Devices []*device.Session
}

// A Reduction says how elements become a result.
type Reduction struct {
	// Op combines two totals, and is associative.
	Op Closure
	// Total is the type that the elements are converted to, and that Op takes. It is not half.
	Total *dtype.Type
	// Init is a Total that goes to the left of each result's elements. If it is nil, there must be some.
	Init []byte
	// Result is the type of the result, if that is not Total.
	Result *dtype.Type

	// finish makes a result of a total.
	finish Closure
	// ofNothing is the total of no elements, where there is no Init.
	ofNothing []byte
}

// Reduce combines the elements, converted to acc, by the associative op. acc is not half. It gives one total for each
// device that had any elements, in order, and the caller combines those. With no devices it runs where the arrays are.
func (e *Engine) Reduce(op Closure, acc *dtype.Type, in Elements, devices []*device.Session) ([]byte, error) {
	if in.Len() == 0 {
		return nil, nil
	}
	var temps cltemplate.Scratch
	defer temps.Free()
	shares, _, err := e.reduceShares(&temps, Reduction{Op: op, Total: acc}, in, nil, devices)
	if err != nil {
		return nil, err
	}
	totals := make([]byte, len(shares)*acc.Size)
	for i, s := range shares {
		if err := s.result.Read(0, totals[i*acc.Size:][:acc.Size]); err != nil {
			return nil, err
		}
	}
	return totals, nil
}

// ReduceAlong combines the elements along some axes, in the row-major order of those. The result is a new array on
// the device of the first operand. It has no dimensions if all were reduced.
func (e *Engine) ReduceAlong(r Reduction, in Elements, along Along) (*device.Array, error) {
	axes, err := along.axesOf(in.Shape)
	if err != nil {
		return nil, err
	}
	if r.Init != nil {
		r.ofNothing = r.Init
	}
	isEmpty := lengthAlong(in.Shape, axes) == 0
	if isEmpty && r.ofNothing == nil {
		return nil, emptyError(in.Shape, along, axes)
	}
	kept := collapsed(in.Shape, axes)
	var shape dtype.Shape
	for axis, length := range kept {
		if along.Keep || !slices.Contains(axes, axis) {
			shape = append(shape, length)
		}
	}
	return in.First().Session().Make(cmp.Or(r.Result, r.Total), shape, func(out *device.Array) error {
		if isEmpty || out.Len() == 0 {
			nothing := Operand{Type: r.Total, Value: r.ofNothing}
			return e.Map(out, Elements{Shape: shape, Operands: []Operand{nothing}, Map: r.finish}, nil)
		}
		out, err := out.Reshape(kept)
		if err != nil {
			return err
		}
		if along.Devices == nil {
			return e.reduceHere(r, out, in)
		}
		return e.reduceShared(r, out, in, along.Devices)
	})
}

// axesOf checks the axes, and lists them in order.
func (along Along) axesOf(shape dtype.Shape) ([]int, error) {
	if along.Axes == nil {
		axes := make([]int, len(shape))
		for axis := range axes {
			axes[axis] = axis
		}
		return axes, nil
	}
	axes, err := shape.Axes(along.Axes)
	if err != nil {
		return nil, device.Misusef("%w", err)
	}
	slices.Sort(axes)
	return axes, nil
}

func emptyError(shape dtype.Shape, along Along, axes []int) error {
	if along.Axes == nil {
		return device.Misusef("the array is empty, with the shape %v", shape)
	}
	empty := slices.IndexFunc(axes, func(axis int) bool { return shape[axis] == 0 })
	return device.Misusef("axis %d of the shape %v is empty", axes[empty], shape)
}

// lengthAlong is the number of elements that go into each result.
func lengthAlong(shape dtype.Shape, axes []int) int {
	n := 1
	for _, axis := range axes {
		n *= shape[axis]
	}
	return n
}

// collapsed is the shape with a length of 1 along the axes.
func collapsed(shape dtype.Shape, axes []int) dtype.Shape {
	shape = slices.Clone(shape)
	for _, axis := range axes {
		shape[axis] = 1
	}
	return shape
}

// reduceHere reduces, on the device of out, the axes along which out would have to be broadcast.
func (e *Engine) reduceHere(r Reduction, out *device.Array, in Elements) error {
	var temps cltemplate.Scratch
	defer temps.Free()
	in, err := in.indexable(&temps)
	if err != nil {
		return err
	}
	var w walk
	w.visit(out, in)
	f := fold{Engine: e, temps: &temps, task: reducing, Reduction: r, out: out}
	return f.reduce(linesOf(&w, in, func(_ int, d dimension) bool { return d.steps[0] == 0 }))
}

// reduceShared is reduceHere on several devices.
func (e *Engine) reduceShared(r Reduction, out *device.Array, in Elements, devices []*device.Session) error {
	var temps cltemplate.Scratch
	defer temps.Free()
	result := out.Shape
	if out.Len() == 1 {
		result = nil
	}
	shares, axis, err := e.reduceShares(&temps, r, in, result, devices)
	if err != nil {
		return err
	}
	if result != nil && result[axis] > 1 {
		for _, s := range shares {
			place, err := out.Slice(axis, s.start, s.end)
			if err != nil {
				return err
			}
			if err := place.CopyFrom(s.result); err != nil {
				return err
			}
		}
		return nil
	}
	totals, err := temps.Array(out.Session(), r.Total, slices.Concat([]int{len(shares)}, result)...)
	if err != nil {
		return err
	}
	for i, s := range shares {
		place, err := totals.At([]int{i})
		if err != nil {
			return err
		}
		if err := place.CopyFrom(s.result); err != nil {
			return err
		}
	}
	return e.reduceHere(r, out, Of(totals))
}

// reduceShares cuts the elements along an axis, and starts each device on its share. The result has a length of 1
// along the reduced axes, or no axes if all are reduced. If the cut is along a reduced axis, each share's result is a
// total that awaits the others.
func (e *Engine) reduceShares(
	temps *cltemplate.Scratch, r Reduction, in Elements, result dtype.Shape, devices []*device.Session,
) (shares []share, axis int, err error) {
	shares = []share{{session: in.First().Session(), in: in, op: r.Op}}
	if devices != nil {
		if result == nil && in.liesInOrder() {
			if in, err = in.flattened(); err != nil {
				return nil, 0, err
			}
		}
		axis = axisToCut(in.Shape, result)
		if shares, err = in.share(temps, r.Op, axis, devices); err != nil {
			return nil, 0, err
		}
	}
	isKept := result != nil && result[axis] > 1
	if !isKept {
		r = Reduction{Op: r.Op, Total: r.Total}
	}
	for i := range shares {
		s, shape := &shares[i], slices.Clone(result)
		if isKept {
			shape[axis] = s.end - s.start
		}
		if s.result, err = temps.Array(s.session, cmp.Or(r.Result, r.Total), shape...); err != nil {
			return nil, 0, err
		}
		r.Op = s.op
		if err := e.reduceHere(r, s.result, s.in); err != nil {
			return nil, 0, err
		}
		if len(shares) > 1 {
			if err := s.session.Flush(); err != nil {
				return nil, 0, err
			}
		}
	}
	return shares, axis, nil
}

// axisToCut is the longest axis whose shares can be put together. Of the reduced axes, that is only the first.
func axisToCut(shape, result dtype.Shape) int {
	longest, hasReduced := 0, false
	for axis, length := range shape {
		isReduced := length > 1 && (result == nil || result[axis] == 1)
		if length > shape[longest] && (!isReduced || !hasReduced) {
			longest = axis
		}
		hasReduced = hasReduced || isReduced
	}
	return longest
}

// Scan gives the running totals of the elements, converted to t, in one dimension.
func (e *Engine) Scan(op Closure, t *dtype.Type, in Elements) (*device.Array, error) {
	return e.scan(op, t, in, dtype.Shape{in.Len()}, func(int, dimension) bool { return true })
}

// ScanAlong gives the running totals along one axis, which counts from the end if it is negative. The result has the
// shape of the elements.
func (e *Engine) ScanAlong(op Closure, t *dtype.Type, in Elements, axis int) (*device.Array, error) {
	axis, err := in.Shape.Axis(axis)
	if err != nil {
		return nil, device.Misusef("%w", err)
	}
	return e.scan(op, t, in, in.Shape, func(own int, _ dimension) bool { return own == axis })
}

func (e *Engine) scan(
	op Closure, t *dtype.Type, in Elements, shape dtype.Shape, isFolded func(axis int, d dimension) bool,
) (*device.Array, error) {
	return in.First().Session().Make(t, shape, func(out *device.Array) error {
		var temps cltemplate.Scratch
		defer temps.Free()
		in, err := in.indexable(&temps)
		if err != nil || in.Len() == 0 {
			return err
		}
		if out, err = out.Reshape(in.Shape); err != nil {
			return err
		}
		var w walk
		w.visit(out, in)
		r := Reduction{Op: op, Total: kernelir.Held(t)}
		f := fold{Engine: e, temps: &temps, task: scanning, Reduction: r, out: out}
		return f.scan(linesOf(&w, in, isFolded))
	})
}

// Filter gives the elements of a that keep is true of, in order and in one dimension. keep gives a bool, and is
// asked twice.
func (e *Engine) Filter(keep Closure, a *device.Array) (*device.Array, error) {
	s := a.Session()
	if a.Len() == 0 {
		return s.Alloc(a.Type, dtype.Shape{0})
	}
	var temps cltemplate.Scratch
	defer temps.Free()
	in, err := Elements{Shape: a.Shape, Operands: Of(a).Operands, Map: keep}.indexable(&temps)
	if err != nil {
		return nil, err
	}
	var w walk
	w.visit(nil, in)
	count := dtype.ULong.Type()
	// Until the result can be made, a stands for it: it gives the device and the type, and nothing is stored in it.
	f := fold{Engine: e, temps: &temps, task: filtering, Reduction: Reduction{Op: Sum(count), Total: count}, out: a}
	p, err := f.plan(linesOf(&w, in, func(int, dimension) bool { return true }))
	if err != nil {
		return nil, err
	}
	if err := f.scanParts(p); err != nil {
		return nil, err
	}
	var kept [8]byte
	if err := p.totals.Read(p.parts-1, kept[:]); err != nil {
		return nil, err
	}
	return s.Make(a.Type, dtype.Shape{int(dtype.ULong.Uint(kept[:]))}, func(out *device.Array) error {
		if out.Len() == 0 {
			return nil
		}
		return f.launch(p, scanKernel, out)
	})
}
