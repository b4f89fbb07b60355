package indexing

import (
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/array/sorting"
	"github.com/clrepl/clrepl/internal/dtype"
)

// A put uses no atomics, so its result does not depend on timing and any function can combine.
//
// Each index becomes a key, which is the number of its place. A stable sort of the keys gives the entries: all the
// indices of one place in a run, in their own order. The entries are cut into chunks, with a work-item for each chunk
// and column, where the columns are the elements that one index picks. The last run of a chunk may go on in the next,
// so it is only combined into a carry. The carries are sorted entries too, but far fewer, and another round puts them.
// Then each work-item stores the other runs of its chunk. Those end there, so no two work-items have the same place.

// Put stores values in the elements of a that [Take] would give, to whose shape they are broadcast. Where indices
// repeat, the last one wins. With a combine that has a Function, each element becomes what that gives for its old
// contents and for each of its values in turn. That must be associative, and take and give a's type.
func Put(e *cltemplate.Engine, a, indices, values *device.Array, axis int, combine parallel.Closure) error {
	s, err := newSelection(e, a, indices, axis)
	if err != nil {
		return err
	}
	if err := checkValues(a, values); err != nil {
		return err
	}
	if _, err := values.Stretch(s.shape); err != nil {
		return err
	}
	if err := s.check(); err != nil || s.shape.Len() == 0 || a.Len() == 0 {
		return err
	}
	p := putting{selection: s, combine: combine}
	defer p.scratch.Free()
	if values, err = p.separate(values, a); err != nil {
		return err
	}
	if combine.Function == nil {
		return p.scatter(device.Words(a, values, s.innerToMerge()))
	}
	isDisturbed := func(arg device.Arg) bool { return arg.Array != nil && arg.Array.Overlaps(a) }
	if a.Indexable() && !slices.ContainsFunc(combine.Args, isDisturbed) {
		return p.scatter(a, values)
	}
	copied, err := p.scratch.Copy(s.session, a)
	if err != nil {
		return err
	}
	if err := p.scatter(copied, values); err != nil {
		return err
	}
	return a.CopyFrom(copied)
}

func checkValues(a, values *device.Array) error {
	if !convertible(values.Type, a.Type) {
		return device.Misusef("values of %s cannot be stored in an array of %s; convert them first",
			values.Type, a.Type)
	}
	return checkDevice(a, values)
}

// A putting is one put, while its kernels are queued.
type putting struct {
	*selection
	combine parallel.Closure
	scratch cltemplate.Scratch

	to          *device.Array
	layout      putLayout
	keys, order *device.Array // order is nil if one chunk has all the indices
}

// separate gives the values in the shape of the selection, in a's type, and such that no store in a changes them.
func (p *putting) separate(values, a *device.Array) (*device.Array, error) {
	if values.Type.Equal(a.Type) && values.Indexable() && !values.Overlaps(a) {
		return values.Stretch(p.shape)
	}
	copied, err := p.scratch.Array(p.session, a.Type, values.Shape...)
	if err != nil {
		return nil, err
	}
	if err := convert(copied, values); err != nil {
		return nil, err
	}
	return copied.Stretch(p.shape)
}

// scatter does the put for arrays that are indexable. They may be views of words.
func (p *putting) scatter(a, values *device.Array) error {
	target, err := p.engine.Target(p.session)
	if err != nil {
		return err
	}
	p.to = a
	p.layout = putLayout{
		indices: p.indices.Len(), entries: p.indices.Len(), span: 1, width: values.Len() / p.indices.Len(),
		to: sideOf(a, p.first, p.end), from: sideOf(values, p.first, p.first+len(p.indices.Shape)),
		onCPU: target.Serial && p.session.IsCPU,
	}
	if err := p.makeKeys(); err != nil {
		return err
	}
	if p.layout.chunks() > 1 {
		order, err := sorting.Argsort(p.engine, p.keys, sorting.Whole, false)
		if err != nil {
			return err
		}
		p.order, p.scratch = order, append(p.scratch, order)
	}
	return p.round(p.layout, values)
}

// makeKeys uses the narrowest type that has a number for each place, since the sort takes a pass for each byte.
func (p *putting) makeKeys() (err error) {
	key := dtype.ULong
	for _, narrower := range []dtype.Scalar{dtype.UInt, dtype.UShort, dtype.UChar} {
		if _, greatest := narrower.Range(); uint64(p.places()-1) <= greatest {
			key = narrower
		}
	}
	p.keys, err = p.scratch.Array(p.session, key.Type(), p.indices.Shape...)
	if err != nil {
		return err
	}
	in := parallel.Of(p.indices)
	in.Map = closureOf(p.session, keyMaker{}, device.Long(p.places()))
	return mapperOf(p.session).Map(p.keys, in, nil)
}

// round puts the entries of l, whose values lie in from.
func (p *putting) round(l putLayout, from *device.Array) error {
	carries, err := p.scratch.Array(p.session, p.to.Type, l.chunks(), l.width)
	if err != nil {
		return err
	}
	if l.chunks() > 1 {
		if err := p.launch(l, carries, from); err != nil {
			return err
		}
		next := l
		next.entries, next.span, next.from = l.chunks(), l.span*l.chunk(), sideOf(carries, 0, 1)
		if err := p.round(next, carries); err != nil {
			return err
		}
	}
	l.storing = true
	return p.launch(l, carries, from) // A map must have a result, and the carries are not needed any more.
}

func (p *putting) launch(l putLayout, carries, from *device.Array) error {
	items, err := carries.Reshape(dtype.Shape{carries.Len()})
	if err != nil {
		return err
	}
	r := putter{p.to.Type, p.keys.Type, p.combine.Function, p.layout.room(), p.engine.Checked}
	args := []device.Arg{device.Longs(l.numbers(r.room, p.order != nil)...)}
	for _, a := range []*device.Array{p.to, from, p.keys, p.order} {
		args = append(args, device.Arg{Array: a, Whole: true})
	}
	return mapperOf(p.session).Map(items, parallel.Elements{
		Shape:    items.Shape,
		Operands: []parallel.Operand{{Type: dtype.Long.Type(), Counter: &parallel.Counter{Steps: []int{1}}}},
		Map:      closureOf(p.session, r, append(args, p.combine.Args...)...),
	}, nil)
}
