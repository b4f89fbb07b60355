package parallel

import (
	"slices"

	"github.com/clrepl/clrepl/internal/array/device"
)

// Map sets out, which has their shape, to the elements, as if all were computed before any is stored.
// With no devices it runs where out is, and only queues the work. Otherwise it shares the work among them.
func (e *Engine) Map(out *device.Array, in Elements, devices []*device.Session) (err error) {
	if out.Len() == 0 {
		return nil
	}
	var temps scratch
	defer temps.free()
	target := out
	if _, dense := out.Offset(); !dense || in.disturbedBy(out) {
		if target, err = temps.array(out.Session(), out.Type, out.Shape...); err != nil {
			return err
		}
	}
	if in, err = temps.denseElements(in); err != nil {
		return err
	} else if devices == nil {
		err = e.mapDense(target, in)
	} else {
		err = e.mapShared(target, in, devices)
	}
	if err != nil || target == out {
		return err
	}
	return out.CopyFrom(target)
}

// disturbedBy reports whether storing one element in out may change another.
func (in Elements) disturbedBy(out *device.Array) bool {
	return slices.ContainsFunc(in.Operands, func(o Operand) bool { return o.Array != nil && out.Overlaps(o.Array) && !out.Same(o.Array) }) ||
		slices.ContainsFunc(in.Map.Args, func(arg device.Arg) bool { return arg.Array != nil && out.Overlaps(arg.Array) })
}

func mapJob(s *device.Session, out *device.Array) job {
	return job{session: s, task: mapping, acc: out.Type, out: out.Type}
}

func (e *Engine) mapDense(out *device.Array, in Elements) error {
	p, err := e.planFor(mapJob(out.Session(), out), in)
	if err != nil {
		return err
	}
	return e.run(p, 0, out, nil, in, Closure{})
}

func (e *Engine) mapShared(out *device.Array, in Elements, devices []*device.Session) error {
	var temps scratch
	defer temps.free()
	shares, err := e.share(&temps, mapJob(nil, out), in, Closure{}, devices)
	if err != nil {
		return err
	}
	places := make([]*device.Array, len(shares))
	for i := range shares {
		s := &shares[i]
		if places[i], err = s.of(out); err != nil {
			return err
		} else if s.result = places[i]; s.session != out.Session() {
			if s.result, err = temps.array(s.session, out.Type, s.in.Len); err != nil {
				return err
			}
		}
		if err := e.mapDense(s.result, s.in); err != nil {
			return err
		} else if err := s.session.Flush(); err != nil {
			return err
		}
	}
	for i, s := range shares {
		if err := places[i].CopyFrom(s.result); err != nil {
			return err
		}
	}
	return nil
}
