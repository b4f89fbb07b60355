package kernelc

import (
	"fmt"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
)

// An arrayRef is an array as the code sees it.
type arrayRef struct {
	label   string // in Lisp
	space   string // "global", "local", or "" for a private one
	elem    dtype.Scalar
	pointer *Param // only a global one is passed between functions
	dims    []val
	length  val  // if something has the product of dims already
	guessed bool // the number of dims
}

func (t table) addArrays() {
	t["array-ref"] = impure(1, -1, func(u *unit, args []val) val {
		a, i, inRange := u.element(args[0], args[1:], "read of")
		v := val{typ: numeric(a.elem), expr: index(a.pointer.Name, i), volatile: true}
		if u.fn.reads = true; a.elem == dtype.Half {
			v.expr = call("vload_half", i, a.halves())
		}
		return guarded(inRange, v)
	})
	t["array-set!"] = impure(2, -1, func(u *unit, args []val) val {
		last := len(args) - 1
		a, i, inRange := u.element(args[0], args[1:last], "write to")
		u.written(a)
		store := index(a.pointer.Name, i).c + " = " + u.convert(u.number(args[last]), a.elem).c
		if a.elem == dtype.Half {
			store = call("vstore_half", u.convert(args[last], u.real), i, a.halves()).c
		}
		if inRange.known {
			u.line("%s;", store)
		} else {
			u.emitBranch(inRange.expr, block{{text: store + ";"}}, nil)
		}
		return void
	})
	t["array-shape"] = impure(1, 1, func(u *unit, args []val) val {
		u.measured = u.array(args[0])
		return gather(list, u.dims(u.measured))
	})
	t["array-size"] = impure(1, 1, func(u *unit, args []val) val { return u.length(u.array(args[0])) })
	t["array-type"] = impure(1, 1, func(u *unit, args []val) val { return u.literal(interp.Symbol(u.array(args[0]).elem.String())) })
	t["local-array"] = impure(2, 2, func(u *unit, args []val) val {
		u.needKernel()
		return u.allocate("local", args)
	})
	t["private-array"] = impure(2, 2, func(u *unit, args []val) val { return u.allocate("", args) })
}

func (u *unit) array(v val) *arrayRef {
	if v.kind != array {
		u.mismatch(v, "an array")
	}
	return v.array
}

func (u *unit) written(a *arrayRef) {
	u.fn.effects = true
	if a.pointer.Written = true; a.space == "global" && !u.writtenNames[a.pointer.Name] {
		u.writtenNames[a.pointer.Name], u.stale = true, true // a function may have declared it const
	}
}

// halves is the pointer for vload_half: C can declare no array of half without an extension.
func (a *arrayRef) halves() expr {
	if a.space == "global" {
		return atom(a.pointer.Name)
	}
	return expr{"(" + a.space + " half *)" + a.pointer.Name, precUnary}
}

func (u *unit) dim(a *arrayRef, i int) val {
	if p := a.dims[i].param; p != nil {
		u.use(p)
	}
	return a.dims[i]
}

func (u *unit) dims(a *arrayRef) []val {
	for i := range a.dims {
		u.dim(a, i)
	}
	return a.dims
}

func (u *unit) length(a *arrayRef) val {
	if len(a.dims) == 0 {
		return u.integer(1)
	} else if len(a.dims) == 1 {
		return u.dim(a, 0)
	} else if a.length.kind == number {
		if a.length.param != nil {
			u.use(a.length.param)
		}
		return a.length
	}
	n := u.dim(a, 0)
	for i := range a.dims[1:] {
		n = integerOf(n.scalar, true, binary(n.expr, "*", u.dim(a, i+1).expr))
	}
	return n
}

// element gives the offset of an element, and in checked code the test that it exists.
func (u *unit) element(v val, indices []val, verb string) (a *arrayRef, offset expr, inRange val) {
	if a = u.array(v); u.raiseRank(a, len(indices)) {
		u.retry()
	}
	if len(indices) != len(a.dims) {
		u.failIn("%s has %s, but is given %s", a.label, wording.Count(len(a.dims), "dimension"), wording.Count(len(indices), "index"))
	}
	if a.space == "global" {
		u.use(a.pointer)
	}
	offset, inRange = atom("0"), knownTruth(true)
	for k, i := range indices {
		if i = u.exactInteger(i); u.request.Checked {
			i = u.settle(i, "index")
			inRange = both(inRange, u.check(access{pos: u.pos, verb: verb, label: a.label, dim: k, rank: len(indices)}, i, u.dim(a, k)))
		}
		if k == 0 {
			offset = i.expr
		} else {
			offset = binary(binary(offset, "*", u.dim(a, k).expr), "+", i.expr)
		}
	}
	return a, offset, inRange
}

// guarded is v, or zero without evaluating it if its element does not exist.
func guarded(inRange, v val) val {
	if !inRange.known {
		v.expr = choice(inRange.expr, v.expr, atom("0"))
	}
	return v
}

// Limits on the arrays that code declares, in bytes. Devices have less, but PoCL crashes on too much private memory.
const (
	maxLocal   = 1 << 30
	maxPrivate = 1 << 12
)

func (u *unit) allocate(space string, args []val) val {
	a := &arrayRef{label: u.who, space: space, elem: u.scalarType(args[0]), dims: args[1:]}
	if args[1].kind == list {
		a.dims = args[1].items
	}
	n, limit := 1, maxPrivate
	if space == "local" {
		limit = maxLocal
	}
	for _, dim := range a.dims {
		u.needConstant(u.exactInteger(dim), "the shape")
		if !dim.fits(dtype.Int) || dim.constant.Int() < 1 {
			u.mismatch(dim, "a positive length")
		}
		if n *= dim.constant.Int(); n > limit/a.elem.Size() {
			u.failIn("the array is larger than the limit of %d bytes", limit)
		}
	}
	if u.naming != "" {
		a.label = u.naming
	}
	a.length, a.pointer = u.integer(n), &Param{Name: u.localName(a.label)}
	stored := a.elem
	if stored == dtype.Half {
		stored = dtype.UShort
	}
	declaration := fmt.Sprintf("%s %s[%d]", stored, a.pointer.Name, n)
	if space == "local" {
		u.locals = append(u.locals, statement{text: "local " + declaration + ";"})
	} else {
		u.line("%s = {0};", declaration)
	}
	return val{typ: typ{kind: array}, array: a}
}
