package parallel

import (
	"slices"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/kernelir"
)

// The kernels of a plan that reduces, scans or filters.
const reduceKernel, scanKernel = 0, 1

// Reduce combines the elements, converted to acc, by the associative op. acc is not half. It gives one total for each
// device that had any elements, in order, and the caller combines those. With no devices it runs where the arrays are.
func (e *Engine) Reduce(op Closure, acc *dtype.Type, in Elements, devices []*device.Session) (totals []byte, err error) {
	if in.Len() == 0 {
		return nil, nil
	}
	var temps scratch
	defer temps.free()
	if in, err = temps.flat(in); err != nil {
		return nil, err
	}
	j := job{task: reducing, op: op.Function, acc: acc, out: acc}
	shares := []share{{session: in.First().Session(), in: in, op: op}}
	if devices != nil {
		if shares, err = temps.share(in, op, 0, devices); err != nil {
			return nil, err
		}
	}
	for i := range shares {
		s := &shares[i]
		j.session = s.session
		for in := s.in; s.result == nil || s.result.Len() > 1; in = Of(s.result) {
			if _, s.result, err = e.reduceTiles(&temps, j, in, s.op); err != nil {
				return nil, err
			}
		}
		if len(shares) > 1 {
			if err := s.session.Flush(); err != nil {
				return nil, err
			}
		}
	}
	size := acc.Size
	totals = make([]byte, len(shares)*size)
	for i, s := range shares {
		if err := s.result.Read(0, totals[i*size:][:size]); err != nil {
			return nil, err
		}
	}
	return totals, nil
}

// reduceTiles gives the total of each tile.
func (e *Engine) reduceTiles(temps *scratch, j job, in Elements, op Closure) (*plan, *device.Array, error) {
	p, err := e.planFor(j, in, flatWalk(in))
	if err != nil {
		return nil, nil, err
	}
	totals, err := temps.array(j.session, kernelir.Held(j.acc), ceilDiv(in.Len(), p.tile()))
	if err != nil {
		return nil, nil, err
	}
	return p, totals, e.runFlat(p, reduceKernel, nil, totals, in, op)
}

// scanTiles gives the total of everything up to the end of each tile.
func (e *Engine) scanTiles(temps *scratch, j job, in Elements, op Closure) (*plan, *device.Array, error) {
	p, totals, err := e.reduceTiles(temps, j, in, op)
	if err == nil && totals.Len() > 1 {
		err = e.scanDense(totals, Of(totals), op)
	}
	return p, totals, err
}

// Scan gives the running totals of the elements, converted to t, in one dimension.
func (e *Engine) Scan(op Closure, t *dtype.Type, in Elements) (*device.Array, error) {
	return in.First().Session().Make(t, dtype.Shape{in.Len()}, func(out *device.Array) error {
		var temps scratch
		defer temps.free()
		in, err := temps.flat(in)
		if err != nil || in.Len() == 0 {
			return err
		}
		return e.scanDense(out, in, op)
	})
}

// scanDense scans the elements, which may be those of out, into out, which starts its buffer.
func (e *Engine) scanDense(out *device.Array, in Elements, op Closure) error {
	var temps scratch
	defer temps.free()
	j := job{session: out.Session(), task: scanning, op: op.Function, acc: out.Type, out: out.Type}
	p, err := e.planFor(j, in, flatWalk(in))
	var totals *device.Array
	if err == nil && in.Len() > p.tile() {
		_, totals, err = e.scanTiles(&temps, j, in, op)
	}
	if err != nil {
		return err
	}
	return e.runFlat(p, scanKernel, out, totals, in, op)
}

// Filter gives the elements of a that keep is true of, in order and in one dimension. keep gives a bool, and is
// asked twice.
func (e *Engine) Filter(keep Closure, a *device.Array) (*device.Array, error) {
	s := a.Session()
	if a.Len() == 0 {
		return s.Alloc(a.Type, dtype.Shape{0})
	}
	var temps scratch
	defer temps.free()
	in, err := temps.flat(Elements{Shape: a.Shape, Operands: Of(a).Operands, Map: keep})
	if err != nil {
		return nil, err
	}
	add := Sum(dtype.ULong.Type())
	p, totals, err := e.scanTiles(&temps, job{session: s, task: filtering, op: add.Function, acc: dtype.ULong.Type(), out: a.Type}, in, add)
	if err != nil {
		return nil, err
	}
	var kept [8]byte
	if err := totals.Read(totals.Len()-1, kept[:]); err != nil {
		return nil, err
	}
	return s.Make(a.Type, dtype.Shape{int(dtype.ULong.Uint(kept[:]))}, func(out *device.Array) error {
		if out.Len() == 0 {
			return nil
		}
		return e.runFlat(p, scanKernel, out, totals, in, add)
	})
}

// flat gives the elements one dimension, and copies the arrays that do not lie in order.
func (t *scratch) flat(in Elements) (Elements, error) {
	in.Operands = slices.Clone(in.Operands)
	for i, o := range in.Operands {
		if o.Array == nil {
			continue
		}
		whole, err := o.Array.Broadcast(in.Shape)
		if err != nil {
			return in, err
		}
		if _, dense := whole.Offset(); dense {
			continue
		}
		if in.Operands[i].Array, err = t.array(whole.Session(), whole.Type, in.Shape...); err != nil {
			return in, err
		}
		if err := in.Operands[i].Array.CopyFrom(whole); err != nil {
			return in, err
		}
	}
	return in.flattened()
}

func flatWalk(in Elements) *walk {
	var w walk
	w.visit(nil, in)
	return &w
}

// runFlat launches a kernel of p with a work-group for each tile of in. out starts its buffer.
func (e *Engine) runFlat(p *plan, kernel int, out, totals *device.Array, in Elements, op Closure) error {
	l := launch{kernel: kernel, walk: flatWalk(in), out: out, totals: totals, in: in, op: op}
	l.groups = ceilDiv(in.Len(), p.tile())
	return e.run(p, l, setting(l.walk.isAligned(p.lanes)))
}
