package kernelc

import (
	"slices"
	"strconv"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/internal/lispstruct"
	"github.com/clrepl/clrepl/interp"
)

// A capture is a value from outside the code: the procedure itself, which comes first, or a free variable or a part of
// an earlier capture.
type capture struct {
	source
	index int
	// What the code assumes of the value: that it is the procedure of the earlier capture sameAs,
	// and of this class, and by its detail, of these traits or this very constant.
	sameAs   *capture
	class    class
	detail   detail
	traits   traits
	constant interp.Value
}

// traits are what code may need to know of a number beyond its type.
type traits struct{ isNegative, isStep, isExact bool }

func traitsOf(v interp.Value) traits {
	isInteger := v.Kind() == interp.KindInteger
	x := v.Float()
	return traits{
		isNegative: isInteger && x < 0, isStep: isInteger && 0 <= x && x <= ir.MaxStep,
		isExact: v.Kind() != interp.KindFloat,
	}
}

// A source says where a capture comes from.
type source struct {
	owner    int // 0 for a global
	variable interp.Variable
	// isPart says that it is item part of the owner, which variable holds.
	isPart bool
	part   int
}

func sourceOf(owner int, x interp.Variable) source {
	if x.IsGlobal() {
		owner = 0
	}
	return source{owner: owner, variable: x}
}

// A class is all that code depends on, of a value that it is given at each launch.
type class struct {
	kind   classKind
	typ    *dtype.Type // of a number, or of an array's elements
	code   *interp.Code
	record lispstruct.Type
	length int // of a list or a struct, or of an array's shape
	wide   bool
}

type classKind uint8

const (
	constantClass classKind = iota
	numberClass
	booleanClass
	procedureClass
	arrayClass
	listClass
	recordClass
)

// A detail says how much of a captured value the code depends on.
type detail uint8

const (
	byType detail = iota
	asStep        // its traits may make the code faster, but choose no types
	byTraits
	byValue
)

// A guard is a struct among the constants, with the fields that it had. Those may be mutable.
type guard struct {
	instance interp.Value
	fields   []interp.Value
}

// capturing is the part of a pass that deals with captures.
type capturing struct {
	captures []*capture
	seen     []interp.Value // the value of each capture
	captured map[source]value
	closures map[interp.Value]capturedClosure
	guards   []guard
	params   map[*ir.Var]Param
}

func newCapturing() capturing {
	return capturing{captured: map[source]value{}, closures: map[interp.Value]capturedClosure{},
		params: map[*ir.Var]Param{}}
}

// ScalarFor is the first of int, long, ulong and float that holds the real number v.
func ScalarFor(v interp.Value) dtype.Scalar {
	n, isLong := v.Int64()
	_, isULong := v.Uint64()
	switch {
	case isLong && n == int64(int32(n)):
		return dtype.Int
	case isLong:
		return dtype.Long
	case isULong:
		return dtype.ULong
	}
	return dtype.Float
}

// IsWide reports whether an int is too small to index an array of this shape.
func IsWide(shape dtype.Shape) bool {
	n := 1
	for _, length := range shape {
		n *= max(length, 1)
	}
	return n > ir.MaxIntSize
}

func (c *Compiler) classOf(v interp.Value) class {
	switch v.Kind() {
	case interp.KindInteger:
		if s := ScalarFor(v); !s.IsFloat() { // a larger one is a constant, which integer arithmetic refuses
			return class{kind: numberClass, typ: s.Type()}
		}
	case interp.KindRational, interp.KindFloat:
		return class{kind: numberClass, typ: dtype.Float.Type()}
	case interp.KindComplex:
		return class{kind: numberClass, typ: dtype.Complex64}
	case interp.KindBool:
		return class{kind: booleanClass}
	case interp.KindProcedure:
		if code := v.Code(); code != nil {
			return class{kind: procedureClass, code: code}
		}
	case interp.KindObject:
		if elem, shape, ok := c.host.Array(v); ok {
			return class{kind: arrayClass, typ: elem, length: len(shape), wide: IsWide(shape)}
		}
	default:
		return tupleClassOf(v)
	}
	return class{}
}

// maxPassedParts bounds the parts of a captured list or struct that is passed at each launch. A camera or a few
// colours may change with every frame. A larger one is a table in the code.
const maxPassedParts = 40

// tupleClassOf has a list or a struct taken apart if it is small and holds something that can be passed. Integers in
// it stay constants, since they are mostly shapes and counts.
func tupleClassOf(v interp.Value) class {
	s := survey{room: maxPassedParts}
	length := s.visit(v)
	if s.room < 0 || !s.hasPassable || length == 0 {
		return class{}
	}
	if record, _, ok := lispStructs.Open(v); ok {
		return class{kind: recordClass, record: record, length: length}
	}
	return class{kind: listClass, length: length}
}

type survey struct {
	room        int
	hasPassable bool
}

// visit gives the number of parts of v, which is 0 if it is no list or struct.
func (s *survey) visit(v interp.Value) (parts int) {
	s.room--
	switch v.Kind() {
	case interp.KindFloat, interp.KindComplex, interp.KindProcedure, interp.KindObject:
		s.hasPassable = true
		return 0
	}
	_, fields, _ := lispStructs.Open(v)
	for ; parts < len(fields) && s.room >= 0; parts++ {
		s.visit(fields[parts])
	}
	for item, rest, ok := v.Pair(); ok && s.room >= 0; item, rest, ok = rest.Pair() {
		s.visit(item)
		parts++
		if k := rest.Kind(); k != interp.KindPair && k != interp.KindNull {
			return 0
		}
	}
	return parts
}

// fetch gives the present value of a source.
func (from source) fetch(owner interp.Value) interp.Value {
	if !from.isPart {
		return owner.Free(from.variable)
	}
	if _, fields, ok := lispStructs.Open(owner); ok {
		return fields[from.part]
	}
	item, rest, _ := owner.Pair()
	for range from.part {
		item, rest, _ = rest.Pair()
	}
	return item
}

// matches reports whether f was compiled for a procedure like proc, and leaves its captures in c.found.
func (c *Compiler) matches(f *Function, proc interp.Value) bool {
	c.found = append(c.found[:0], proc)
	for _, k := range f.captures[1:] {
		v := k.fetch(c.found[k.owner])
		switch {
		case k.detail == byValue && v != k.constant,
			k.detail != byValue && c.classOf(v) != k.class,
			(k.detail == asStep || k.detail == byTraits) && k.traits != traitsOf(v),
			k.sameAs != nil && v != c.found[k.sameAs.index]:
			return false
		}
		c.found = append(c.found, v)
	}
	for _, g := range f.guards {
		if _, fields, _ := lispStructs.Open(g.instance); !slices.Equal(fields, g.fields) {
			return false
		}
	}
	return true
}

// values appends the values of f.Params, after matches.
func (c *Compiler) values(f *Function, args, values []interp.Value) []interp.Value {
	for i := range f.Params {
		values = append(values, c.valueOf(&f.Params[i], args))
	}
	clear(c.found) // or it would keep arrays alive
	return values
}

func (c *Compiler) valueOf(p *Param, args []interp.Value) interp.Value {
	if p.Report {
		return interp.False
	}
	from := c.found
	if p.origin.isArgument {
		from = args
	}
	v := from[p.origin.index]
	switch {
	case p.measure == allDims:
		_, shape, _ := c.host.Array(v)
		return interp.Int(shape.Len())
	case p.measure != itself:
		_, shape, _ := c.host.Array(v)
		return interp.Int(shape[p.measure])
	case p.Array || p.origin.isArgument: // the caller checks it
		return v
	}
	return Rounded(v, p.Type)
}

// Rounded is the number v as one that a float or complex type t holds. One that is too large becomes infinite, as a
// literal does. For any other type it is v.
func Rounded(v interp.Value, t *dtype.Type) interp.Value {
	switch t {
	case dtype.Float.Type():
		return interp.Float(float64(float32(v.Float())))
	case dtype.Double.Type():
		return interp.Float(v.Float())
	case dtype.Complex64:
		return interp.Complex(complex128(complex64(v.Complex())))
	}
	return v
}

// free is the value of a variable from outside the closure that the capture owner holds.
func (u *unit) free(owner int, x interp.Variable) value {
	from := sourceOf(owner, x)
	if u.captured[from] == nil {
		v := from.fetch(u.seen[from.owner])
		if v == interp.Absent {
			u.fail("%s: undefined; %s", x.Name(), undefinedAdvice(x.Name()))
		}
		u.captured[from] = u.capture(from, v)
	}
	return u.captured[from]
}

func (u *unit) capture(from source, v interp.Value) value {
	k := &capture{source: from, index: len(u.captures), class: u.classOf(v)}
	u.captures, u.seen = append(u.captures, k), append(u.seen, v)
	isScalar := k.class.kind == numberClass || k.class.kind == booleanClass
	if isScalar {
		k.detail = u.details[from.variable]
	}
	if k.class.kind == constantClass || k.class.kind == listClass && u.constantLists ||
		from.isPart && v.Kind() == interp.KindInteger {
		k.detail = byValue
	}
	if k.detail == byValue {
		k.constant = v
		return u.literal(v)
	}
	k.traits = traitsOf(v)

	switch k.class.kind {
	case procedureClass:
		return u.captureClosure(k, v)
	case listClass, recordClass:
		t, parts := partsOf(v)
		for i, part := range parts {
			t.items = append(t.items, u.capture(source{k.index, from.variable, true, i}, part))
		}
		return t
	case arrayClass:
		u.admit(k.class.typ)
		a := u.globalArray(from.variable.Name(), k.class.typ, k.class.length, k.class.wide, origin{index: k.index})
		a.length = u.dimension(from.variable.Name()+"-size", k.class.wide, origin{index: k.index}, allDims)
		return a
	}
	return u.captureScalar(k)
}

// A capturedClosure is a procedure with the capture that first held it.
type capturedClosure struct {
	*closure
	first *capture
}

func (u *unit) captureClosure(k *capture, v interp.Value) value {
	known, ok := u.closures[v]
	if ok {
		k.sameAs = known.first
	} else {
		known = capturedClosure{&closure{lambda: k.class.code, env: &env{owner: k.index}, outside: v}, k}
		u.closures[v] = known
	}
	return known.closure
}

func (u *unit) captureScalar(k *capture) value {
	from := sources{k.variable}
	param := func(t *dtype.Type) *ir.Expr {
		return ir.Ref(u.newParam(k.variable.Name(), t, origin{index: k.index}, itself))
	}
	switch t := k.class.typ; {
	case k.class.kind == booleanClass:
		return &boolean{expr: param(dtype.Bool.Type()), sources: from}
	case t.Kind == dtype.KindComplex:
		t, _ = u.real.Complex()
		return u.unpack(param(t), t)
	case t.Scalar.IsFloat():
		n := &number{numberType: numeric(u.real), expr: param(u.real.Type()), sources: from}
		if k.detail == byType {
			n.exactness = eitherExactness
		} else if k.traits.isExact {
			n.exactness = exact
		}
		return n
	default:
		n := &number{numberType: numeric(t.Scalar), expr: param(t), sources: from}
		n.isNatural = n.isNatural || k.detail == byTraits && !k.traits.isNegative
		if k.detail != byType && k.traits.isStep {
			n.expr.Var.Limit = ir.MaxStep
		}
		return n
	}
}

func (u *unit) globalArray(name string, elem *dtype.Type, rank int, wide bool, from origin) *array {
	a := &array{variable: u.newParam(name, elem, from, itself)}
	a.variable.Space = ir.Global
	for i := range rank {
		suffix := "-length"
		if rank > 1 {
			suffix = "-dim" + strconv.Itoa(i)
		}
		a.dims = append(a.dims, u.dimension(name+suffix, wide, from, i))
	}
	return a
}

func (u *unit) dimension(name string, wide bool, from origin, measure int) *number {
	v := u.newParam(name, indexType(wide).Type(), from, measure)
	v.Limit = ir.MaxSize(v.Type.Scalar)
	return &number{numberType: natural(v.Type.Scalar), expr: ir.Ref(v)}
}

func indexType(wide bool) dtype.Scalar {
	if wide {
		return dtype.Long
	}
	return dtype.Int
}

// newParam makes an input of the code. It is passed only if it is used.
func (u *unit) newParam(name string, t *dtype.Type, from origin, measure int) *ir.Var {
	v := &ir.Var{Name: name, Type: t, Keep: true}
	u.params[v] = Param{origin: from, measure: measure}
	return v
}

// specialise starts over if the code can know more of some captured variables.
func (u *unit) specialise(variables sources, d detail) {
	more := false
	for _, x := range variables {
		if u.details[x] < d {
			u.details[x], more = d, true
		}
	}
	if more {
		u.startOver()
	}
}

// knownInt is the integer v, which must be known while compiling.
func (u *unit) knownInt(v value, what string) int {
	n := u.exactInteger(v)
	if !n.isKnown {
		u.needInline()
		u.specialise(n.sources, byValue)
		u.failIn("%s must be known before the kernel runs: a literal, or a variable from outside it", what)
	}
	if !n.fits(dtype.Int) {
		u.mismatch(n, "a smaller integer")
	}
	return n.constant.Int()
}
