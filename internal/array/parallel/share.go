package parallel

import (
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

// A share is one device's stretch of the elements, with all that it needs on that device.
type share struct {
	session    *device.Session
	start, end int
	in         Elements
	op         Closure
	result     *device.Array
}

// liesInOrder reports whether the elements could as well have one dimension: each operand is a value or a contiguous
// array of the whole shape.
func (in Elements) liesInOrder() bool {
	return len(in.Shape) == 0 || !slices.ContainsFunc(in.Operands, func(o Operand) bool {
		return o.Counter != nil || o.Array != nil && (!o.Array.Contiguous() || o.Array.Len() != in.Len())
	})
}

// flattened gives elements that lie in order one dimension, which can be shared out evenly.
func (in Elements) flattened() (_ Elements, err error) {
	in.Shape, in.Operands = dtype.Shape{in.Len()}, slices.Clone(in.Operands)
	for i, o := range in.Operands {
		if o.Array == nil {
			continue
		}
		if in.Operands[i].Array, err = o.Array.Reshape(in.Shape); err != nil {
			return in, err
		}
	}
	return in, nil
}

// slice is the elements from start up to end along an axis. An operand that is repeated along it stays whole.
func (in Elements) slice(axis, start, end int) (_ Elements, err error) {
	fromEnd := len(in.Shape) - axis
	in.Shape, in.Operands = slices.Clone(in.Shape), slices.Clone(in.Operands)
	in.Shape[axis] = end - start
	for i, o := range in.Operands {
		switch {
		case o.Counter != nil:
			in.Operands[i].Counter = &Counter{o.Counter.Start + start*o.step(fromEnd), o.Counter.Steps}
		case o.Array != nil:
			own := len(o.Array.Shape) - fromEnd
			if own < 0 || o.Array.Shape[own] == 1 {
				continue
			}
			if in.Operands[i].Array, err = o.Array.Slice(own, start, end); err != nil {
				return in, err
			}
		}
	}
	return in, nil
}

// share cuts the elements into equal stretches along an axis, in order, leaving out the empty ones. It copies
// everything before any device starts, since a copy would wait for the kernel of the device that it comes from.
func (in Elements) share(temps *cltemplate.Scratch, op Closure, axis int, devices []*device.Session) ([]share, error) {
	var shares []share
	n := in.Shape[axis]
	for i, session := range devices {
		s := share{session: session, start: ints.CeilDiv(n*i, len(devices)), end: ints.CeilDiv(n*(i+1), len(devices))}
		if s.start == s.end {
			continue
		}
		part, err := in.slice(axis, s.start, s.end)
		if err != nil {
			return nil, err
		}
		if err := s.fetch(temps, part, op); err != nil {
			return nil, err
		}
		shares = append(shares, s)
	}
	return shares, nil
}

// fetch brings the share's elements to its device. It takes over their list of operands.
func (s *share) fetch(temps *cltemplate.Scratch, in Elements, op Closure) (err error) {
	s.in = in
	for i, o := range in.Operands {
		if o.Array == nil {
			continue
		}
		if s.in.Operands[i].Array, err = temps.On(s.session, o.Array); err != nil {
			return err
		}
	}
	if s.in.Map, err = s.fetchCaptured(temps, in.Map); err == nil {
		s.op, err = s.fetchCaptured(temps, op)
	}
	return err
}

func (s *share) fetchCaptured(temps *cltemplate.Scratch, c Closure) (_ Closure, err error) {
	c.Args = slices.Clone(c.Args)
	for i, arg := range c.Args {
		if arg.Array == nil || arg.Array.Session() == s.session {
			continue
		} else if p := c.Params[i]; !p.ReadOnly {
			return c, device.Misusef("the procedure writes to %s, which is on %s and cannot be shared with another device", p.Name, arg.Array.Session().Name)
		} else if c.Args[i].Array, err = temps.On(s.session, arg.Array); err != nil {
			return c, err
		}
	}
	return c, nil
}
