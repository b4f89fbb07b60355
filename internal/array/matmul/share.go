package matmul

import (
	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/ints"
)

// A part is one device's share of a product, with its arrays on that device.
type part struct {
	a, b, c *device.Array
	place   *device.Array // of c in the whole result
}

// share cuts the longest dimension of c into equal stretches, one for each device. It copies everything before any
// device starts, since a copy would wait for the kernel of the device that it comes from.
func share(e *cltemplate.Engine, c, a, b *device.Array, devices []*device.Session) error {
	var scratch cltemplate.Scratch
	defer scratch.Free()
	cut := cutFor(c, a, b)
	var parts []part
	for i, s := range devices {
		start := ints.CeilDiv(cut.length*i, len(devices))
		end := ints.CeilDiv(cut.length*(i+1), len(devices))
		if start == end {
			continue
		}
		p, err := cut.fetch(&scratch, s, part{a: a, b: b, c: c}, start, end)
		if err != nil {
			return err
		}
		parts = append(parts, p)
	}
	for _, p := range parts {
		if err := multiply(e, p.c, p.a, p.b); err != nil {
			return err
		}
		if err := p.c.Session().Flush(); err != nil {
			return err
		}
	}
	for _, p := range parts {
		if err := p.place.CopyFrom(p.c); err != nil {
			return err
		}
	}
	return nil
}

// A cut is a dimension of the result, with the dimension of each array that runs along it. That is negative for an
// array that every device needs whole.
type cut struct {
	length  int
	a, b, c int
}

func cutFor(c, a, b *device.Array) cut {
	longest := cut{length: 1, a: -1, b: -1, c: -1}
	for axis, length := range c.Shape {
		if length > longest.length {
			longest.length, longest.c = length, axis
		}
	}
	aBatch, bBatch := batchOf(a.Shape), batchOf(b.Shape)
	batchRank := max(len(aBatch), len(bBatch))
	switch fromEnd := batchRank - longest.c; {
	case longest.c < 0:
	case fromEnd > 0:
		if aBatch.LengthFromEnd(fromEnd) > 1 {
			longest.a = len(aBatch) - fromEnd
		}
		if bBatch.LengthFromEnd(fromEnd) > 1 {
			longest.b = len(bBatch) - fromEnd
		}
	case fromEnd == 0 && len(a.Shape) > 1:
		longest.a = len(a.Shape) - 2
	default:
		longest.b = len(b.Shape) - 1
	}
	return longest
}

// fetch gives s the stretch from start to end of the whole product.
func (cut cut) fetch(scratch *cltemplate.Scratch, s *device.Session, whole part, start, end int) (part, error) {
	stretch := func(a *device.Array, axis int) (*device.Array, error) {
		if axis < 0 {
			return a, nil
		}
		return a.Slice(axis, start, end)
	}
	operand := func(a *device.Array, axis int) (*device.Array, error) {
		a, err := stretch(a, axis)
		if err != nil || a.Session() == s {
			return a, err
		}
		return scratch.Copy(s, a)
	}
	a, err := operand(whole.a, cut.a)
	if err != nil {
		return part{}, err
	}
	b, err := operand(whole.b, cut.b)
	if err != nil {
		return part{}, err
	}
	place, err := stretch(whole.c, cut.c)
	if err != nil {
		return part{}, err
	}
	c, err := scratch.Array(s, place.Type, place.Shape...)
	return part{a: a, b: b, c: c, place: place}, err
}
