package kernelir

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

// A Place is a builder's own number for a place in its source. Zero is none.
type Place int32

// A Space says where a variable lives. A variable in any space but Register is an array.
type Space uint8

// The spaces.
const (
	Register Space = iota
	Global
	Local
	Private
	Constant
)

// A Var is a variable or an array. Variables are the same only if their pointers are.
type Var struct {
	// Name is any text. The printer makes an identifier of it.
	Name string
	// Type is that of the value, or of the array's elements.
	Type  *dtype.Type
	Space Space
	// Len counts the elements of a local or a private array.
	Len int
	// Values are the elements of a constant array.
	Values []*Expr
	// Keep says that the user named the variable, which should therefore show in the C.
	Keep bool
	// Limit, unless it is zero, promises that an integer parameter lies from 0 to Limit.
	Limit int64
}

const (
	// MaxStep is the longest step that a counter can take past any size without overflow.
	MaxStep = 1 << 24
	// MaxIntSize is the greatest size of an array or a launch that an int may hold. It leaves room for a step, so that
	// a loop over an array is proved not to wrap, and drivers can count its turns.
	MaxIntSize = math.MaxInt32 - MaxStep
)

// MaxSize is the greatest size that the type s, which is int or long, may hold.
func MaxSize(s dtype.Scalar) int64 { return rangeOf(s.Type()).high - MaxStep }

// An Op is what an expression does.
type Op uint8

// The operations.
const (
	OpConst    Op = iota
	OpRef         // the value of Var, or for an array a pointer that is only read through
	OpWritable    // a pointer to the array Var that may be written through

	OpAdd
	OpSub
	OpMul
	OpDiv // of integers, rounds toward zero
	OpRem // of integers; has the sign of the dividend
	OpMod // has the sign of the divisor
	OpMin // passes on a NaN, as OpMax does
	OpMax
	OpAnd
	OpOr
	OpXor
	OpShiftLeft // by a count below the width, like OpShiftRight
	OpShiftRight
	OpShift // to the left by any long count, or to the right if that is negative
	OpPow   // of an integer, to a ulong exponent
	OpNeg
	OpAbs
	OpComplement

	OpLess
	OpLessEqual
	OpGreater
	OpGreaterEqual
	OpEqual
	OpNotEqual
	OpNot
	OpSelect // evaluates only the chosen one of Args[1] and Args[2]

	OpConvert     // an integer wraps; a float loses its fraction and saturates
	OpReinterpret // keeps the bits
	OpMember      // part Index of a vector, a complex number, a struct or a struct's array
	OpCompose     // the reverse: makes one of its parts

	OpLoad     // Args are a pointer and an index
	OpStore    // and then the value
	OpAtomic   // and then the operands; Index is an AtomicOp
	OpClear    // sets a private array to zeros
	OpWorkItem // Index is a Query, and Args[0] the dimension
	OpApply    // calls Routine
	OpCall     // calls Func, whose free variables follow its arguments
)

// Effects says how an expression depends on, or changes, the world beside its variables.
type Effects uint8

// The effects.
const (
	ReadsMemory Effects = 1 << iota
	WritesMemory
	Waits // for other work-items
)

// Acts reports whether code with these effects must run even if nothing uses its value.
func (e Effects) Acts() bool { return e&(WritesMemory|Waits) != 0 }

// An Expr is a node of an expression. Make it with the functions here, and do not change it.
type Expr struct {
	Op Op
	// Effects include those of Args.
	Effects Effects
	// Safe says that the operation neither overflows nor loses digits, or that nobody minds if it does.
	Safe  bool
	Place Place
	// Type is nil where there is no value, or there are several.
	Type *dtype.Type
	Args []*Expr

	Var     *Var
	Index   int
	Routine *Routine
	Func    *Func

	bits uint64 // of a constant: an integer in two's complement, or a float64
	size int    // the nodes in the tree
}

func node(op Op, t *dtype.Type, effects Effects, args ...*Expr) *Expr {
	e := &Expr{Op: op, Type: t, Effects: effects}
	e.setArgs(args)
	return e
}

func (e *Expr) setArgs(args []*Expr) {
	e.Args, e.size = args, 1
	for _, arg := range args {
		e.Effects |= arg.Effects
		e.size += arg.size
	}
}

// mapArgs is e with each argument replaced by what f gives for it. It is e itself if nothing changes.
func (e *Expr) mapArgs(f func(*Expr) *Expr) *Expr {
	var args []*Expr
	for i, arg := range e.Args {
		if mapped := f(arg); mapped != arg {
			if args == nil {
				args = slices.Clone(e.Args)
			}
			args[i] = mapped
		}
	}
	if args == nil {
		return e
	}
	copied := *e
	copied.setArgs(args)
	return &copied
}

// Walk calls visit for e and every node below it.
func (e *Expr) Walk(visit func(*Expr)) {
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}

// AsSafe is e, marked as Safe.
func (e *Expr) AsSafe() *Expr {
	if e.Safe || len(e.Args) == 0 {
		return e
	}
	copied := *e
	copied.Safe = true
	return &copied
}

// Scalar is the type of an expression that gives a scalar.
func (e *Expr) Scalar() dtype.Scalar { return e.Type.Scalar }

// Truth gives the value of a boolean that is a constant.
func (e *Expr) Truth() (value, isConstant bool) { return e.bits != 0, e.Op == OpConst }

func (e *Expr) isInt(n int64) bool { return e.Op == OpConst && isInteger(e.Type) && int64(e.bits) == n }

func isInteger(t *dtype.Type) bool {
	return t != nil && t.Kind == dtype.KindScalar && t.Scalar <= dtype.ULong
}

func isSigned(t *dtype.Type) bool { return isInteger(t) && !t.Scalar.IsUnsigned() }

func isFloat(t *dtype.Type) bool { return t != nil && t.Kind == dtype.KindScalar && t.Scalar.IsFloat() }

// Unsigned is the integer type s without a sign.
func Unsigned(s dtype.Scalar) dtype.Scalar {
	if s.IsUnsigned() {
		return s
	}
	return s + 1
}

// Held is the type of a value that was read from a t.
func Held(t *dtype.Type) *dtype.Type {
	if t == dtype.Half.Type() {
		return dtype.Float.Type()
	}
	return t
}

// Same reports whether a and b compute the same from the same variables.
func Same(a, b *Expr) bool {
	return a == b || a.Op == b.Op && a.Type == b.Type && a.bits == b.bits && a.Var == b.Var && a.Index == b.Index &&
		a.Routine == b.Routine && a.Func == b.Func && a.Safe == b.Safe && slices.EqualFunc(a.Args, b.Args, Same)
}

func constant(s dtype.Scalar, bits uint64) *Expr {
	return &Expr{Op: OpConst, Type: s.Held().Type(), bits: bits, size: 1}
}

// Int is n as a constant of any scalar type. An integer type takes its low bits.
func Int(s dtype.Scalar, n int64) *Expr {
	unused := 64 - 8*s.Size()
	switch {
	case s.IsFloat():
		return Float(s, float64(n))
	case s.IsUnsigned():
		return constant(s, uint64(n)<<unused>>unused)
	}
	return constant(s, uint64(n<<unused>>unused))
}

// Float is x, rounded, as a constant of a float type.
func Float(s dtype.Scalar, x float64) *Expr {
	if s != dtype.Double {
		x = float64(float32(x))
	}
	return constant(s, math.Float64bits(x))
}

// Bool is a boolean constant.
func Bool(b bool) *Expr {
	if b {
		return constant(dtype.Bool, 1)
	}
	return constant(dtype.Bool, 0)
}

// Ref is the value of v, or a pointer through which the array v is only read.
func Ref(v *Var) *Expr { return &Expr{Op: OpRef, Type: v.Type, Var: v, size: 1} }

// Writable is a pointer through which the array v may be written.
func Writable(v *Var) *Expr { return &Expr{Op: OpWritable, Type: v.Type, Var: v, size: 1} }

// Binary applies an operation from OpAdd to OpPow. The result has the type of a.
func Binary(op Op, a, b *Expr) *Expr {
	if isSigned(a.Type) { // every negation must be known as one, since a driver gets them wrong
		switch {
		case op == OpSub && a.isInt(0), op == OpMul && a.isInt(-1):
			return Unary(OpNeg, b)
		case op == OpMul && b.isInt(-1):
			return Unary(OpNeg, a)
		}
	}
	return node(op, a.Type, 0, a, b)
}

// Unary applies OpNeg, OpAbs or OpComplement.
func Unary(op Op, x *Expr) *Expr { return node(op, x.Type, 0, x) }

// Compare applies an operation from OpLess to OpNotEqual.
func Compare(op Op, a, b *Expr) *Expr { return node(op, dtype.Bool.Type(), 0, a, b) }

// opposites holds for integers. A NaN fails both of a pair, unless they test for equality.
var opposites = map[Op]Op{
	OpLess: OpGreaterEqual, OpGreaterEqual: OpLess, OpGreater: OpLessEqual, OpLessEqual: OpGreater,
	OpEqual: OpNotEqual, OpNotEqual: OpEqual,
}

// Not negates a boolean.
func Not(test *Expr) *Expr {
	opposite, isComparison := opposites[test.Op]
	switch {
	case test.Op == OpConst:
		return Bool(test.bits == 0)
	case test.Op == OpNot:
		return test.Args[0]
	case isComparison && (!isFloat(test.Args[0].Type) || test.Op == OpEqual || test.Op == OpNotEqual):
		return Compare(opposite, test.Args[0], test.Args[1])
	}
	return node(OpNot, test.Type, 0, test)
}

func (e *Expr) isBool(b bool) bool {
	return e.Op == OpConst && e.Type == dtype.Bool.Type() && (e.bits != 0) == b
}

// Select is then if test holds, and else otherwise. Only that one is evaluated.
func Select(test, then, otherwise *Expr) *Expr {
	switch {
	case test.isBool(true):
		return then
	case test.isBool(false):
		return otherwise
	case then.isBool(true) && otherwise.isBool(false):
		return test
	case then.isBool(false) && otherwise.isBool(true):
		return Not(test)
	case then.Op == OpConst && Same(then, otherwise) && !test.Effects.Acts():
		return then
	}
	return node(OpSelect, then.Type, 0, test, then, otherwise)
}

// Both is a && b.
func Both(a, b *Expr) *Expr { return Select(a, b, Bool(false)) }

// Either is a || b.
func Either(a, b *Expr) *Expr { return Select(a, Bool(true), b) }

// Convert gives the scalar x the type s. An integer wraps, and a float that becomes one loses its fraction and
// saturates. A boolean is 0 or 1.
func Convert(s dtype.Scalar, x *Expr) *Expr {
	s = s.Held()
	switch {
	case x.Scalar() == s:
		return x
	case s == dtype.Bool:
		return Compare(OpNotEqual, x, Int(x.Scalar(), 0))
	case x.Op == OpConst && !s.IsFloat() && !isFloat(x.Type):
		return Int(s, int64(x.bits))
	}
	return node(OpConvert, s.Type(), 0, x)
}

// Reinterpret takes the bits of x as those of an s, which has the same size.
func Reinterpret(s dtype.Scalar, x *Expr) *Expr { return node(OpReinterpret, s.Type(), 0, x) }

// PartTypes lists the types of the lanes, the fields or the elements of t.
func PartTypes(t *dtype.Type) []*dtype.Type {
	if t.Kind != dtype.KindStruct {
		return slices.Repeat([]*dtype.Type{t.Elem}, t.Len)
	}
	types := make([]*dtype.Type, len(t.Fields))
	for i, field := range t.Fields {
		types[i] = field.Type
	}
	return types
}

// Member is part i of whole.
func Member(whole *Expr, i int) *Expr {
	t := whole.Type.Elem
	if whole.Type.Kind == dtype.KindStruct {
		t = whole.Type.Fields[i].Type
	}
	e := node(OpMember, Held(t), 0, whole)
	e.Index = i
	return e
}

// Compose makes a t of its parts. A part that is a fixed array must itself come from Compose.
func Compose(t *dtype.Type, parts ...*Expr) *Expr { return node(OpCompose, t, 0, parts...) }

// Load reads an element of an array.
func Load(array *Var, index *Expr) *Expr {
	effects := ReadsMemory
	if array.Space == Constant {
		effects = 0
	}
	return node(OpLoad, Held(array.Type), effects, Ref(array), index)
}

// Store writes an element of an array. A half is rounded from any float type.
func Store(array *Var, index, value *Expr) *Expr {
	return node(OpStore, nil, WritesMemory, Writable(array), index, value)
}

// Clear gives a private array its first contents, which are zeros.
func Clear(array *Var) *Expr { return node(OpClear, nil, WritesMemory, Writable(array)) }

// An AtomicOp is an indivisible update.
type AtomicOp int

// The updates. Floats have those up to AtomicMax.
const (
	AtomicAdd AtomicOp = iota
	AtomicSub
	AtomicExchange
	AtomicMin
	AtomicMax
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicCompareExchange
)

// Extension is what a device must have for op on an s. It is empty if every device can do that.
func (op AtomicOp) Extension(s dtype.Scalar) string {
	switch {
	case s.Size() < 8:
		return ""
	case !s.IsFloat() && AtomicMin <= op && op <= AtomicXor:
		return "cl_khr_int64_extended_atomics"
	}
	return "cl_khr_int64_base_atomics"
}

// Atomic updates an element of 32 or 64 bits, and gives its old value.
func Atomic(op AtomicOp, array *Var, index *Expr, operands ...*Expr) *Expr {
	e := node(OpAtomic, array.Type, ReadsMemory|WritesMemory, append([]*Expr{Writable(array), index}, operands...)...)
	e.Index = int(op)
	return e
}

// A Query asks about the work-item or the launch.
type Query int

// The queries.
const (
	GlobalID Query = iota
	LocalID
	GroupID
	GlobalSize
	LocalSize
	GroupCount
	GlobalOffset
)

var queryFunctions = [...]string{
	"get_global_id", "get_local_id", "get_group_id", "get_global_size", "get_local_size", "get_num_groups",
	"get_global_offset",
}

// String is the query's function in OpenCL C.
func (q Query) String() string { return queryFunctions[q] }

// WorkItem answers q for a dimension. The caller promises that the launch is within the MaxSize of s.
func WorkItem(q Query, s dtype.Scalar, dimension *Expr) *Expr {
	e := node(OpWorkItem, s.Type(), 0, dimension)
	e.Index = int(q)
	return e
}

// Apply calls r, which gives a result of the type t, or none if that is nil.
func Apply(r *Routine, t *dtype.Type, args ...*Expr) *Expr {
	e := node(OpApply, t, r.Effects, args...)
	e.Routine = r
	return e
}

// Call calls f. If that has several results, use [Builder.Call].
func Call(f *Func, args ...*Expr) *Expr {
	args = slices.Clip(args)
	for _, v := range f.Free {
		if f.Writes(v) {
			args = append(args, Writable(v))
		} else {
			args = append(args, Ref(v))
		}
	}
	e := node(OpCall, nil, f.Effects, args...)
	e.Func = f
	if len(f.Results) == 1 {
		e.Type = f.Results[0]
	}
	return e
}
