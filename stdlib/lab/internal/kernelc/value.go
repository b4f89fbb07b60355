package kernelc

import (
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/internal/lispstruct"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
)

// lispStructs takes instances of Racket's structs apart.
var lispStructs = lispstruct.For[interp.Value]()

// A value stands for a Lisp value while compiling. Values do not change. Their expressions have no effects, and read
// only variables that keep their contents while the value is in use.
type value interface {
	// describe names the value for an error.
	describe() string
}

// A number is a real number.
type number struct {
	numberType
	expr *ir.Expr // nil in a hole
	// constant is the value on the host, if isKnown.
	constant interp.Value
	isKnown  bool
	// fraction has the integers of which it is the quotient, if it is one, so that rounding it is exact.
	fraction *fraction
	sources  sources
}

type fraction struct{ numerator, denominator *number }

// sources are the captured variables that a value was computed from. If the value must be known, they can be made so.
type sources []interp.Variable

func (s sources) with(more sources) sources {
	if len(s) == 0 {
		return more
	}
	for _, x := range more {
		if !slices.Contains(s, x) {
			s = append(slices.Clip(s), x)
		}
	}
	return s
}

type boolean struct {
	expr *ir.Expr // nil in a hole
	// onlyTest marks what is a boolean in one branch and something else in another. Only its truth is kept.
	onlyTest bool
	sources  sources
}

// A complexNumber has floats for its parts.
type complexNumber struct{ re, im *number }

// A symbol is one that is chosen as the code runs, by its index in pass.symbols.
type symbol struct {
	expr *ir.Expr // nil in a hole
}

// A tuple has a fixed number of items.
type tuple struct {
	kind  tupleKind
	items []value
	// record is the type of a Racket struct.
	record lispstruct.Type
	// declared is the device type that the items were read from or converted to, if any.
	declared *dtype.Type
}

type tupleKind uint8

const (
	listKind tupleKind = iota
	pairKind           // whose second item is no list
	recordKind
	severalKind // multiple values
)

func listOf(items ...value) *tuple { return &tuple{kind: listKind, items: items} }

// An optional is its content, or #f.
type optional struct {
	present *ir.Expr // nil in a hole
	content value
	sources sources
}

// A datum is any other constant, such as a builtin, a symbol or void.
type datum struct{ interp.Value }

var void = datum{interp.Void}

func isDatum(v value, constant interp.Value) bool { return v == value(datum{constant}) }

// An unusable is the join of two values that no variable can hold. It is an error only if it is used.
type unusable struct {
	first, second value
	pos           interp.Position
	sources       sources
}

func knownTruth(b bool) *boolean { return &boolean{expr: ir.Bool(b)} }

// known gives the value of a boolean that is a constant.
func (b *boolean) known() (truth, isKnown bool) {
	if b.expr == nil || b.onlyTest {
		return false, false
	}
	return b.expr.Truth()
}

func isFalse(v value) bool {
	b, ok := v.(*boolean)
	if !ok {
		return false
	}
	truth, isKnown := b.known()
	return isKnown && !truth
}

func (n *number) describe() string {
	switch {
	case n.isKnown:
		return n.constant.String()
	case n.isInteger():
		return "an integer"
	}
	return "a float"
}

func (b *boolean) describe() string {
	if truth, isKnown := b.known(); isKnown {
		return interp.Bool(truth).String()
	}
	if b.onlyTest {
		return "a boolean in one branch and something else in another"
	}
	return "a boolean"
}

func (t *tuple) describe() string {
	switch t.kind {
	case listKind:
		return "a list of " + wording.Count(len(t.items), "element")
	case pairKind:
		return "a pair"
	case recordKind:
		return "a struct " + t.record.Name()
	}
	return wording.Count(len(t.items), "value")
}

func (o *optional) describe() string {
	if _, ok := o.content.(*number); ok {
		return "a number or #f"
	}
	return o.content.describe() + " or #f"
}

func (d datum) describe() string {
	if d == void {
		return "no value (void)"
	}
	return d.String()
}

func (x *unusable) describe() string {
	switch first, second := x.first.describe(), x.second.describe(); {
	case x.first == value(void) || x.second == value(void):
		return first + " in one case and " + second +
			" in another\n  cond and case need an else, and when gives no value"
	case isProcedure(x.first) && isProcedure(x.second):
		return "a procedure that is chosen as the code runs; only data can be"
	case first == second:
		return first + " that is chosen as the code runs; only data can be"
	default:
		return first + " in one case and " + second + " in another"
	}
}

func (*complexNumber) describe() string { return "a complex number" }
func (*symbol) describe() string        { return "a symbol that is chosen as the code runs" }
func (*closure) describe() string       { return "a procedure" }
func (*array) describe() string         { return "an array" }
func (*sequence) describe() string      { return "a sequence" }
func (*element) describe() string       { return "an element of a sequence" }

func isProcedure(v value) bool {
	d, isDatum := v.(datum)
	_, isClosure := v.(*closure)
	return isClosure || isDatum && d.Kind() == interp.KindProcedure
}

func sourcesOf(v value) (all sources) {
	switch v := v.(type) {
	case *number:
		return v.sources
	case *boolean:
		return v.sources
	case *optional:
		return v.sources
	case *unusable:
		return v.sources
	case *tuple:
		for _, item := range v.items {
			all = all.with(sourcesOf(item))
		}
	}
	return all
}

// maxListLength bounds the lists that become part of the code.
const maxListLength = 1024

// literal is the constant v.
func (u *unit) literal(v interp.Value) value {
	u.enter()
	defer func() { u.nesting-- }()
	switch v.Kind() {
	case interp.KindBool:
		return knownTruth(v.Truthy())
	case interp.KindInteger, interp.KindRational, interp.KindFloat:
		return u.literalNumber(v)
	case interp.KindComplex:
		z := v.Complex()
		return &complexNumber{u.float(real(z)), u.float(imag(z))}
	}
	t, parts := partsOf(v)
	if t == nil || len(parts) > maxListLength {
		return datum{v}
	}
	if t.kind == recordKind {
		u.guards = append(u.guards, guard{v, slices.Clone(parts)})
	}
	for _, part := range parts {
		t.items = append(t.items, u.literal(part))
	}
	return t
}

// partsOf takes apart a list, a pair or a struct. The tuple has no items yet.
func partsOf(v interp.Value) (*tuple, []interp.Value) {
	if record, fields, ok := lispStructs.Open(v); ok && v.Kind() != interp.KindProcedure {
		return &tuple{kind: recordKind, record: record}, fields
	}
	car, cdr, isPair := v.Pair()
	if !isPair && v != interp.Null {
		return nil, nil
	}
	if items, isList := v.Items(); isList {
		return listOf(), items
	}
	return &tuple{kind: pairKind}, []interp.Value{car, cdr}
}

// constantOf gives v as the host has it, if all of it is known.
func constantOf(v value) (constant interp.Value, isKnown bool) {
	switch v := v.(type) {
	case *number:
		return v.constant, v.isKnown
	case *boolean:
		truth, isKnown := v.known()
		return interp.Bool(truth), isKnown
	case *complexNumber:
		return interp.Complex(complex(v.re.constant.Float(), v.im.constant.Float())), v.re.isKnown && v.im.isKnown
	case datum:
		return v.Value, true
	case *tuple:
		if parts, isKnown := constantsOf(v.items); isKnown && v.kind != severalKind {
			return v.onHost(parts), true
		}
	}
	return interp.Void, false
}

func constantsOf(values []value) (constants []interp.Value, areKnown bool) {
	for _, v := range values {
		constant, isKnown := constantOf(v)
		if !isKnown {
			return nil, false
		}
		constants = append(constants, constant)
	}
	return constants, true
}

// onHost makes a value like t of these parts.
func (t *tuple) onHost(parts []interp.Value) interp.Value {
	switch t.kind {
	case pairKind:
		return interp.Cons(parts[0], parts[1])
	case recordKind:
		return lispStructs.New(t.record, parts...)
	}
	return interp.List(parts...)
}

// test makes a boolean of e.
func (u *unit) test(e *ir.Expr) *boolean { return &boolean{expr: u.b.Let(e)} }

// truth is v as a test.
func (u *unit) truth(v value) *boolean {
	switch v := v.(type) {
	case *boolean:
		return &boolean{expr: v.expr, sources: v.sources}
	case *optional:
		return &boolean{expr: v.present, sources: v.sources}
	case *number:
		if v.isElement {
			u.warn("this tests an element of a numeric array, and every number is true, even 0\n" +
				"  make a mask with #:type 'bool, or test the element with positive?")
		}
	case *array:
		if u.request.Expression.Code != nil {
			u.warn("this tests a whole array, which is always true%s", hintToNameArray)
		}
	case *unusable:
		u.mismatch(v, "a test")
	case *tuple:
		if v.kind == severalKind {
			u.mismatch(v, "a test")
		}
	}
	return knownTruth(true)
}

// content is v where #f will not do. The host would raise an error for that, and checked code does.
func (u *unit) content(v value) value {
	o, ok := v.(*optional)
	if !ok {
		return v
	}
	if u.request.Checked {
		who := u.who
		u.b.If(ir.Not(o.present), func() { u.fault(func([]int) string { return who + " is given #f" }) }, nil)
	}
	return o.content
}

// mismatch fails because v is not what is wanted. If v depends on a captured test, it first tries with that known.
func (u *unit) mismatch(v value, wanted string) {
	hint := ""
	switch v := v.(type) {
	case *array:
		hint = u.inFuse(hintToNameArray)
	case *boolean, *unusable:
		u.specialise(sourcesOf(v), byValue)
	case datum:
		if k := v.Kind(); k == interp.KindVector || k == interp.KindBytes || k == interp.KindPair {
			hint = "\n  data goes to a device in an array: see (array type data)"
		}
	}
	u.failAt(v, "%s: on a device this needs %s, but gets %s%s", u.who, wanted, v.describe(), hint)
}

// failAt fails at the place that made v unusable, or else here.
func (u *unit) failAt(v value, format string, args ...any) {
	if x, ok := v.(*unusable); ok && x.pos.IsValid() {
		u.pos = x.pos
	}
	u.fail(format, args...)
}
