package parallel

import (
	"slices"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// A share is one device's stretch of the elements, with all that it needs on that device.
type share struct {
	session    *device.Session
	start, end int
	in         Elements
	op         Closure
	result     *device.Array
}

// of is the share's part of a dense array.
func (s *share) of(a *device.Array) (*device.Array, error) {
	flat, err := a.Reshape(dtype.Shape{a.Len()})
	if err != nil {
		return nil, err
	}
	return flat.Slice(0, s.start, s.end)
}

// share cuts dense elements into equal stretches in order, leaving out the empty ones. It builds and copies
// everything before any device starts, since a copy would wait for the kernel of the device that it comes from.
func (e *Engine) share(temps *scratch, j job, in Elements, op Closure, devices []*device.Session) ([]share, error) {
	var shares []share
	n := in.Len
	for i, session := range devices {
		s := share{session: session, start: ceilDiv(n*i, len(devices)), end: ceilDiv(n*(i+1), len(devices))}
		if s.start == s.end {
			continue
		}
		j.session = session
		if _, err := e.planFor(j, in); err != nil {
			return nil, err
		} else if err := s.fetch(temps, in, op); err != nil {
			return nil, err
		}
		shares = append(shares, s)
	}
	return shares, nil
}

func (s *share) fetch(temps *scratch, in Elements, op Closure) (err error) {
	s.in = Elements{Len: s.end - s.start, Operands: slices.Clone(in.Operands)}
	for i, o := range in.Operands {
		if o.Array == nil {
			continue
		}
		part, err := s.of(o.Array)
		if err != nil {
			return err
		} else if s.in.Operands[i].Array, err = temps.dense(s.session, part); err != nil {
			return err
		}
	}
	if s.in.Map, err = s.fetchCaptured(temps, in.Map); err == nil {
		s.op, err = s.fetchCaptured(temps, op)
	}
	return err
}

func (s *share) fetchCaptured(temps *scratch, c Closure) (_ Closure, err error) {
	c.Args = slices.Clone(c.Args)
	for i, arg := range c.Args {
		if arg.Array == nil || arg.Array.Session() == s.session {
			continue
		} else if p := c.Params[i]; !p.ReadOnly {
			return c, device.Misusef("the procedure writes to %s, which is on %s and cannot be shared with another device", p.Name, arg.Array.Session().Name)
		} else if c.Args[i].Array, err = temps.dense(s.session, arg.Array); err != nil {
			return c, err
		}
	}
	return c, nil
}
