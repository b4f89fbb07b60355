package parallel

import (
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/ints"
)

// Map sets out, which has their shape, to the elements, as if all were computed before any is stored.
// With no devices it runs where out is, and only queues the work. Otherwise it shares the work among them.
func (e *Engine) Map(out *device.Array, in Elements, devices []*device.Session) (err error) {
	if out.Len() == 0 {
		return nil
	}
	var temps cltemplate.Scratch
	defer temps.Free()
	target := out
	if !out.Indexable() || in.disturbedBy(out) {
		if target, err = temps.Array(out.Session(), out.Type, out.Shape...); err != nil {
			return err
		}
	}
	if in, err = in.indexable(&temps); err != nil {
		return err
	} else if devices == nil {
		err = e.mapHere(target, in)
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

func (in Elements) isSlow() bool { return in.Map.Function != nil && in.Map.Slow }

func (j *job) mapTemplate() string {
	if j.slow() {
		return "map_slow"
	}
	return "map"
}

// planMap builds the map for the device of out, and leaves its walk in e.mapWalk.
func (e *Engine) planMap(out *device.Array, in Elements) (*plan, error) {
	w := &e.mapWalk
	w.visit(out, in)
	if !in.isSlow() { // any order will do, so it is that in which the result lies
		slices.SortStableFunc(w.dims, byFirstStep)
	}
	w.dims = merged(w.dims)
	return e.planFor(job{session: out.Session(), task: mapping, acc: out.Type, out: out.Type}, in, w)
}

func (e *Engine) mapHere(out *device.Array, in Elements) error {
	p, err := e.planMap(out, in)
	if err != nil {
		return err
	}
	w := &e.mapWalk
	rows := size(w.dims[1:])
	if in.isSlow() {
		return e.run(p, launch{walk: w, out: out, in: in, groups: ints.CeilDiv(in.Len(), p.group)}, rows, 0, 0, 0, 0)
	}
	t := tileFor(p.shape, w, in, out.Session().ActsAsCPU())
	if e.retile != nil {
		e.retile(&t)
	}
	across, down := ints.CeilDiv(w.dims[0].length, t.columns()), ints.CeilDiv(rows, t.rows())
	turnX, turnY := t.turn()
	l := launch{walk: w, out: out, in: in, groups: across * down, width: t.width}
	return e.run(p, l, rows, across, setting(t.lanesAre == neighbours), turnX, turnY)
}

func (e *Engine) mapShared(out *device.Array, in Elements, devices []*device.Session) (err error) {
	var temps cltemplate.Scratch
	defer temps.Free()
	if out.Contiguous() && in.liesInOrder() {
		if in, err = in.flattened(); err != nil {
			return err
		}
		if out, err = out.Reshape(in.Shape); err != nil {
			return err
		}
	}
	axis := slices.Index(in.Shape, slices.Max(in.Shape))
	shares, err := in.share(&temps, Closure{}, axis, devices)
	if err != nil {
		return err
	}
	places := make([]*device.Array, len(shares))
	for i := range shares {
		s := &shares[i]
		if places[i], err = out.Slice(axis, s.start, s.end); err != nil {
			return err
		}
		s.result = places[i]
		if s.session != out.Session() {
			if s.result, err = temps.Array(s.session, out.Type, s.in.Shape...); err != nil {
				return err
			}
		}
		// Nothing is stored until every device has accepted the work.
		if _, err := e.planMap(s.result, s.in); err != nil {
			return err
		}
	}
	for _, s := range shares {
		if err := e.mapHere(s.result, s.in); err != nil {
			return err
		}
		if err := s.session.Flush(); err != nil {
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
