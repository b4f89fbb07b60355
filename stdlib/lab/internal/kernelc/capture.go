package kernelc

import (
	"math"
	"strconv"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

// A capture is a value from outside the code: the procedure itself, which comes first, or a free
// variable of a procedure that an earlier capture holds.
type capture struct {
	source
	index int
	// What the code assumes of the value: that it is the procedure of the earlier capture sameAs,
	// and of this class, and by its detail, negative or not, or this very constant.
	sameAs   *capture
	detail   detail
	negative bool
	constant interp.Value
	class    class
}

// A source says where a capture comes from.
type source struct {
	owner    int // 0 for a global
	variable interp.Variable
}

// A class is all that code depends on, of a value that it is given at each launch.
type class struct {
	kind   kind
	scalar dtype.Scalar
	code   *interp.Code
	rank   int
	wide   bool
}

// Values of Param.dim that name no dimension.
const (
	noDim   = -1
	allDims = -2
)

func (c *Compiler) classOf(v interp.Value) class {
	switch v.Kind() {
	case interp.KindInteger, interp.KindRational, interp.KindFloat:
		return class{kind: number, scalar: ScalarFor(v)}
	case interp.KindBool:
		return class{kind: boolean}
	case interp.KindProcedure:
		if code := v.Code(); code != nil {
			return class{kind: procedure, code: code}
		}
	case interp.KindObject:
		if elem, shape, ok := c.arrayOf(v); ok && elem.Kind == dtype.KindScalar {
			return class{kind: array, scalar: elem.Scalar, rank: len(shape), wide: IsWide(shape)}
		}
	}
	return class{kind: datum}
}

// IsWide reports whether an int is too small to index an array of this shape.
func IsWide(shape dtype.Shape) bool {
	n := 1
	for _, length := range shape {
		n *= max(length, 1)
	}
	return n > math.MaxInt32
}

// matches reports whether f was compiled for a procedure like proc, and leaves its captures in c.found.
func (c *Compiler) matches(f *Function, proc interp.Value) bool {
	c.found = append(c.found[:0], proc)
	for _, k := range f.captures[1:] {
		v := c.found[k.owner].Free(k.variable)
		if k.sameAs != nil && v != c.found[k.sameAs.index] || c.classOf(v) != k.class ||
			k.detail == bySign && k.negative != (v.Float() < 0) || k.detail == byValue && v != k.constant {
			return false
		}
		c.found = append(c.found, v)
	}
	return true
}

// values appends the values of f.Params, after matches.
func (c *Compiler) values(f *Function, args, values []interp.Value) []interp.Value {
	for i := range f.Params {
		p := &f.Params[i]
		var v interp.Value
		if p.capture < 0 {
			v = args[^p.capture]
		} else {
			v = c.found[p.capture]
		}
		switch {
		case p.Report:
			v = interp.False
		case p.dim == allDims:
			_, shape, _ := c.arrayOf(v)
			v = interp.Int(shape.Len())
		case p.dim != noDim:
			_, shape, _ := c.arrayOf(v)
			v = interp.Int(shape[p.dim])
		case p.capture < 0: // the caller checks it
		case v == interp.True:
			v = interp.Int(1)
		case v == interp.False:
			v = interp.Int(0)
		case !p.Array && p.Type.IsFloat():
			v = interp.Float(rounded(v.Float(), p.Type))
		}
		values = append(values, v)
	}
	clear(c.found) // or it would keep arrays alive
	return values
}

// free is the value of a variable from outside the closure that the capture owner holds.
func (u *unit) free(owner int, x interp.Variable) val {
	from := source{owner, x}
	if x.IsGlobal() {
		from.owner = 0
	}
	v, known := u.captured[from]
	if !known {
		value := u.seen[from.owner].Free(x)
		if value == interp.Absent {
			u.fail("%s: undefined; %s", x.Name(), undefinedAdvice(x.Name()))
		}
		v = u.capture(from, value)
		u.captured[from] = v
	}
	if v.param != nil {
		u.use(v.param)
	}
	return v
}

func (u *unit) capture(from source, value interp.Value) val {
	k := &capture{source: from, index: len(u.captures), class: u.classOf(value)}
	u.captures, u.seen = append(u.captures, k), append(u.seen, value)
	if k.class.kind == number {
		k.detail = u.special[from.variable]
	}
	if k.detail == bySign {
		k.negative = value.Float() < 0
	} else if k.detail == byValue || k.class.kind == datum {
		k.detail, k.constant = byValue, value
		return u.literal(value)
	}
	switch k.class.kind {
	case procedure:
		for _, earlier := range u.captures[:k.index] {
			if u.seen[earlier.index] == value {
				k.sameAs = earlier
				return val{typ: typ{kind: procedure}, proc: u.closures[value]}
			}
		}
		u.closures[value] = &closure{lambda: k.class.code, env: &env{owner: k.index}, value: value}
		return val{typ: typ{kind: procedure}, proc: u.closures[value]}
	case array:
		u.admit(k.class.scalar)
		pointer := u.newParam(from.variable.Name(), Param{Type: k.class.scalar, Array: true, capture: k.index, dim: noDim})
		a := &arrayRef{label: from.variable.Name(), space: "global", elem: k.class.scalar, pointer: pointer}
		a.dims = u.dimensions(a.label, k.class.rank, k.class.wide, k.index)
		a.length = u.dimension(a.label+"-size", k.class.wide, k.index, allDims)
		return val{typ: typ{kind: array}, array: a}
	case boolean:
		p := u.newParam(from.variable.Name(), Param{Type: dtype.Int, capture: k.index, dim: noDim})
		return val{typ: typ{kind: boolean}, expr: expr{p.Name + " != 0", precEqual}, param: p}
	}
	scalar := k.class.scalar
	if scalar.IsFloat() {
		scalar = u.real
	}
	p := u.newParam(from.variable.Name(), Param{Type: scalar, capture: k.index, dim: noDim})
	v := val{typ: numeric(scalar), expr: atom(p.Name), param: p, sources: []interp.Variable{from.variable}}
	v.natural = v.natural || v.isInteger() && k.detail == bySign && !k.negative
	return v
}

func (u *unit) dimensions(label string, rank int, wide bool, capture int) []val {
	dims := make([]val, rank)
	for i := range dims {
		name := label + "-length"
		if rank > 1 {
			name = label + "-dim" + strconv.Itoa(i)
		}
		dims[i] = u.dimension(name, wide, capture, i)
	}
	return dims
}

func (u *unit) dimension(name string, wide bool, capture, dim int) val {
	p := u.newParam(name, Param{Type: indexType(wide), capture: capture, dim: dim})
	return val{typ: natural(p.Type), expr: atom(p.Name), param: p}
}

func indexType(wide bool) dtype.Scalar {
	if wide {
		return dtype.Long
	}
	return dtype.Int
}

// newParam adds something that every function can ask to be passed, under one name.
func (u *unit) newParam(name string, p Param) *Param {
	p.Name, p.Label = u.sharedName(name), name
	p.Written = p.Written || p.Array && u.writtenNames[p.Name]
	u.params = append(u.params, &p)
	return &p
}

func (u *unit) use(p *Param) { u.fn.uses[p] = true }

// A detail says how much of a captured number the code depends on.
type detail uint8

const (
	byType detail = iota
	bySign
	byValue
)

// specialise starts over if the code can know more of the captured numbers that v comes from.
func (u *unit) specialise(v val, d detail) {
	more := false
	for _, x := range v.sources {
		if u.special[x] < d {
			u.special[x], more = d, true
		}
	}
	if more {
		u.startOver()
	}
}

// needConstant makes sure that v is known while compiling.
func (u *unit) needConstant(v val, what string) {
	if v.known {
		return
	}
	u.needInline()
	u.specialise(v, byValue)
	u.failIn("%s must be known before the kernel runs: a literal, or a variable from outside it", what)
}
