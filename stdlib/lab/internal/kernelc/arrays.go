package kernelc

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/internal/wording"
)

// An array is a device array as the code sees it.
type array struct {
	variable *ir.Var
	dims     []*number
	length   *number // if something has the product of dims already
	// isGuessed says that it is this argument of a kernel, whose number of dimensions is not known yet.
	isGuessed bool
	argument  int
}

func (t builtins) addArrays() {
	t["array-ref"] = impure(1, variadic, func(u *unit, args []value) value {
		a := u.array(args[0])
		offset, inRange := u.locate(a, args[1:], "read of")
		return asElement(u.unpack(u.guarded(inRange, ir.Load(a.variable, offset)), a.variable.Type))
	})
	t["array-set!"] = impure(2, variadic, func(u *unit, args []value) value {
		a, last := u.array(args[0]), len(args)-1
		offset, inRange := u.locate(a, args[1:last], "write to")
		if elem := a.variable.Type; elem.Kind == dtype.KindScalar && elem.Scalar != dtype.Bool {
			u.number(args[last])
		}
		store := ir.Store(a.variable, offset, u.pack(args[last], a.variable.Type))
		u.b.If(u.mayWrite(inRange), func() { u.b.Do(store) }, nil)
		return void
	})
	t["array-shape"] = impure(1, 1, func(u *unit, args []value) value {
		u.measured = u.array(args[0])
		shape := listOf()
		for _, dim := range u.measured.dims {
			shape.items = append(shape.items, dim)
		}
		return shape
	})
	t["array-size"] = impure(1, 1, func(u *unit, args []value) value { return u.size(u.array(args[0])) })
	t["array-type"] = impure(1, 1, func(u *unit, args []value) value {
		return datum{u.host.TypeValue(u.array(args[0]).variable.Type)}
	})
	t["local-array"] = impure(2, 2, func(u *unit, args []value) value {
		u.needWorkItem()
		u.needInline() // so that each call has an array of its own
		return u.allocate(ir.Local, maxLocal, args)
	})
	t["private-array"] = impure(2, 2, func(u *unit, args []value) value {
		a := u.allocate(ir.Private, maxPrivate, args)
		u.b.Do(ir.Clear(a.variable))
		return a
	})
	for name, op := range map[string]ir.AtomicOp{
		"add": ir.AtomicAdd, "sub": ir.AtomicSub, "exchange": ir.AtomicExchange,
		"min": ir.AtomicMin, "max": ir.AtomicMax, "and": ir.AtomicAnd, "ior": ir.AtomicOr, "xor": ir.AtomicXor,
	} {
		t["atomic-"+name+"!"] = atomic(op, 1)
	}
	t["atomic-compare-exchange!"] = atomic(ir.AtomicCompareExchange, 2)
}

func (u *unit) array(v value) *array {
	a, ok := v.(*array)
	if !ok && isNumeric(v) {
		u.failIn("on a device this needs an array, but gets %s%s", v.describe(), u.inFuse(hintToIndexVariable))
	}
	if !ok {
		u.mismatch(v, "an array")
	}
	return a
}

func (u *unit) size(a *array) *number {
	switch {
	case len(a.dims) == 0:
		return u.integer(1)
	case len(a.dims) > 1 && a.length != nil:
		return a.length
	}
	n := a.dims[0]
	for _, dim := range a.dims[1:] {
		n = u.newNumber(n.numberType, ir.Binary(ir.OpMul, n.expr, dim.expr).AsSafe())
	}
	return n
}

// checksIndices reports whether accesses are guarded. A work-item that goes on after an error may have any index.
func (u *unit) checksIndices() bool { return u.request.Checked || u.persists }

// locate gives the offset of an element, and in checked code the test that it exists.
func (u *unit) locate(a *array, indices []value, verb string) (offset, inRange *ir.Expr) {
	if u.raiseRank(a, len(indices)) {
		u.startOver()
	}
	name, rank := a.variable.Name, len(a.dims)
	if len(indices) != rank {
		u.failIn("%s has %s, but is given %s", name, wording.Count(rank, "dimension"),
			wording.Count(len(indices), "index"))
	}
	offset, inRange = ir.Int(dtype.Int, 0), ir.Bool(true)
	for k, index := range indices {
		i, dim := u.exactInteger(index), a.dims[k]
		if i.isKnown && i.constant.Float() < 0 {
			u.warn("the index %v lies before the start of %s; it does not count from the end", i.constant, name)
		}
		if u.checksIndices() {
			inRange = ir.Both(inRange, u.checkIndex(i, dim, func(index, length int) string {
				if rank == 1 {
					return fmt.Sprintf("%s %s[%d], which has %s", verb, name, index, wording.Count(length, "element"))
				}
				return fmt.Sprintf("%s %s at index %d of dimension %d, which has length %d", verb, name, index, k,
					length)
			}).expr)
		}
		if k == 0 {
			offset = i.expr
			continue
		}
		s := max(offset.Scalar(), i.held(), dim.held())
		rowStart := ir.Binary(ir.OpMul, ir.Convert(s, offset), u.convert(dim, s))
		offset = ir.Binary(ir.OpAdd, rowStart.AsSafe(), u.convert(i, s)).AsSafe()
	}
	return offset, inRange
}

// checkIndex is the test that i is below length. If it is not, that is a fault, which describe puts into words.
func (u *unit) checkIndex(i, length *number, describe func(index, length int) string) *boolean {
	// As a ulong, a negative index is too large.
	inRange := u.test(ir.Compare(ir.OpLess, u.convert(i, dtype.ULong), u.convert(length, dtype.ULong)))
	u.b.If(ir.Not(inRange.expr), func() {
		u.fault(func(values []int) string { return describe(values[0], values[1]) }, i, length)
	}, nil)
	return inRange
}

// guarded evaluates access here if it is allowed. Otherwise its value is zero.
func (u *unit) guarded(allowed, access *ir.Expr) *ir.Expr {
	if _, isKnown := allowed.Truth(); isKnown {
		return u.b.Copy(access)
	}
	// The access stays a statement of its own, so that a race is found on the line that has its place.
	result := u.b.Copy(zeroOf(access.Type))
	u.b.If(allowed, func() { u.b.Assign(result.Var, access) }, nil)
	return result
}

func zeroOf(t *dtype.Type) *ir.Expr {
	if t.Kind == dtype.KindScalar {
		return ir.Int(t.Scalar, 0)
	}
	var parts []*ir.Expr
	for _, part := range ir.PartTypes(t) {
		parts = append(parts, zeroOf(part))
	}
	return ir.Compose(t, parts...)
}

// mayWrite is the test that an element exists and that the work-item has raised no error.
func (u *unit) mayWrite(inRange *ir.Expr) *ir.Expr {
	if u.failed == nil {
		return inRange
	}
	return ir.Both(inRange, ir.Not(ir.Ref(u.failed)))
}

// Limits on the arrays that code declares, in bytes. Devices have less, but PoCL crashes on too much private memory.
const (
	maxLocal   = 1 << 30
	maxPrivate = 1 << 12
)

func (u *unit) allocate(space ir.Space, limit int, args []value) *array {
	elem, shape := u.deviceType(args[0]), args[1:]
	if _, ok := args[1].(*tuple); ok {
		shape = u.items(args[1])
	}
	a := &array{variable: &ir.Var{Name: u.who, Type: elem, Space: space, Len: 1}}
	for _, dim := range shape {
		length := u.knownInt(dim, "the shape")
		if length < 1 {
			u.mismatch(dim, "a positive length")
		}
		a.variable.Len *= length
		if a.variable.Len > limit/elem.Size {
			u.failIn("the array is larger than the limit of %d bytes", limit)
		}
		a.dims = append(a.dims, u.integer(length))
	}
	a.length = u.integer(a.variable.Len)
	return a
}

func atomic(op ir.AtomicOp, operands int) builtin {
	return impure(1+operands, variadic, func(u *unit, args []value) value {
		a, first := u.array(args[0]), len(args)-operands
		offset, inRange := u.locate(a, args[1:first], "update of")
		u.checkAtomic(op, a.variable)
		s := a.variable.Type.Scalar
		var exprs []*ir.Expr
		for _, operand := range args[first:] {
			if !s.IsFloat() {
				u.exactInteger(operand)
			}
			exprs = append(exprs, u.convert(u.number(operand), s))
		}
		old := u.guarded(u.mayWrite(inRange), ir.Atomic(op, a.variable, offset, exprs...))
		return u.newNumber(numeric(s), old)
	})
}

func (u *unit) checkAtomic(op ir.AtomicOp, array *ir.Var) {
	t := array.Type
	switch {
	case array.Space == ir.Private:
		u.failIn("%s is private to its work-item, and needs no atomic operation", array.Name)
	case t.Kind != dtype.KindScalar || t.Size < 4 || t.Scalar.IsFloat() && op > ir.AtomicMax:
		u.failIn("devices have no such operation on %s, the type of %s; use int", t, array.Name)
	}
	extension := op.Extension(t.Scalar)
	if slices.Contains(u.request.missingExtensions(), extension) {
		u.failIn("this device lacks %s, which this operation on %s needs; give %s a type of 32 bits", extension, t,
			array.Name)
	}
}

func (t Target) missingExtensions() (names []string) {
	if t.NoBaseAtomics64 {
		names = append(names, ir.AtomicAdd.Extension(dtype.Long))
	}
	if t.NoExtendedAtomics64 {
		names = append(names, ir.AtomicMin.Extension(dtype.Long))
	}
	return names
}
