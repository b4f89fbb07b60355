package kernelc

import (
	"math"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

// A kind is a sort of value. Only the first few exist on the device; the others are known while compiling.
type kind uint8

const (
	never kind = iota // no value has come yet
	number
	boolean
	truthOf // a number in one branch and #t in another, good only as a test
	unusable
	nothing // void
	datum   // any other constant
	procedure
	array
	list
	several
	iterator
)

// A typ is what inference knows of a value.
type typ struct {
	kind   kind
	scalar dtype.Scalar
	// natural marks an integer that is not negative, and whole a float with no fraction.
	natural, whole bool
	// orFalse marks a number that may be #f instead, and a boolean that always is.
	orFalse bool
}

func numeric(s dtype.Scalar) typ { return typ{kind: number, scalar: s, natural: s.IsUnsigned()} }
func natural(s dtype.Scalar) typ { return typ{kind: number, scalar: s, natural: true} }

func (t typ) isInteger() bool { return t.kind == number && !t.scalar.IsFloat() }
func (t typ) isWhole() bool   { return t.isInteger() || t.whole }
func (t typ) onDevice() bool  { return t.kind == number || t.kind == boolean || t.kind == truthOf }

// isScalar reports whether one C value holds all of t.
func (t typ) isScalar() bool { return t.kind == boolean || t.kind == number && !t.orFalse }

func (t typ) cName() string {
	switch {
	case t.kind == number:
		return t.scalar.Held().String()
	case t.onDevice():
		return "bool"
	}
	return "void"
}

// unsigned is the integer type s without a sign.
func unsigned(s dtype.Scalar) dtype.Scalar {
	if s.IsUnsigned() {
		return s
	}
	return s + 1
}

func bitsOf(s dtype.Scalar) int { return 8 * s.Size() }

// A val is a value as the compiler has it.
type val struct {
	typ
	expr
	present expr // of a number that is orFalse: whether it is the number
	bits    expr // of a signed result that was computed without a sign: that
	// unread marks an element that a loop has fetched before it knows whether there is one.
	unread bool
	// volatile marks an expr that reads what later statements may change.
	volatile bool
	known    bool
	constant interp.Value
	pos      interp.Position

	items []val // of a list or several values; of a quotient of integers, those two
	proc  *closure
	array *arrayRef
	iter  *counter
	why   string // it is unusable

	param   *Param            // that it is
	fact    *fact             // of the variable that it is
	sources []interp.Variable // captured numbers that it was computed from
}

var void = val{typ: typ{kind: nothing}}

func truthValue(e expr) val { return val{typ: typ{kind: boolean}, expr: e} }

func knownTruth(b bool) val {
	return val{typ: typ{kind: boolean, orFalse: !b}, expr: atom(strconv.FormatBool(b)), known: true, constant: interp.Bool(b)}
}

// ScalarFor is the first of int, long, ulong and float that holds the number v.
func ScalarFor(v interp.Value) dtype.Scalar {
	if n, ok := v.Int64(); ok && n == int64(int32(n)) {
		return dtype.Int
	} else if ok {
		return dtype.Long
	} else if _, ok := v.Uint64(); ok {
		return dtype.ULong
	}
	return dtype.Float
}

// maxListLength bounds the lists that become part of the code.
const maxListLength = 1024

func (u *unit) literal(v interp.Value) val {
	u.spend()
	result := val{typ: typ{kind: datum}, known: true, constant: v, pos: u.pos}
	switch v.Kind() {
	case interp.KindBool:
		return knownTruth(v.Truthy())
	case interp.KindInteger, interp.KindRational, interp.KindFloat:
		if s := ScalarFor(v); s.IsFloat() {
			result.typ = typ{kind: number, scalar: u.real, whole: v.Float() == math.Trunc(v.Float())}
		} else {
			result.typ = typ{kind: number, scalar: s, natural: v.Float() >= 0}
		}
		result.expr = spell(v, result.scalar)
	case interp.KindNull, interp.KindPair:
		if items, ok := v.Items(); ok && len(items) <= maxListLength {
			result.kind = list
			for _, item := range items {
				result.items = append(result.items, u.literal(item))
			}
		}
	default:
		if v == interp.Void {
			result.kind = nothing
		}
	}
	return result
}

func (u *unit) integer(n int) val { return u.literal(interp.Int(n)) }

func rounded(x float64, s dtype.Scalar) float64 {
	if s == dtype.Double {
		return x
	}
	return float64(float32(x))
}

// spell writes the number v, which fits s, as a C literal.
func spell(v interp.Value, s dtype.Scalar) expr {
	var text string
	switch x := rounded(v.Float(), s); {
	case !s.IsFloat():
		n, _ := v.Int64()
		if n == math.MinInt64 {
			return atom("LONG_MIN")
		} else if n == math.MinInt32 && s == dtype.Int {
			return atom("INT_MIN")
		}
		text = v.String() + map[dtype.Scalar]string{dtype.UInt: "u", dtype.Long: "L", dtype.ULong: "UL"}[s]
	case math.IsNaN(x) || math.IsInf(x, 0):
		text = strings.NewReplacer("NaN", "NAN", "+Inf", "INFINITY", "Inf", "INFINITY").Replace(strconv.FormatFloat(x, 'g', -1, 64))
		if s == dtype.Double {
			return cast(s, expr{text, precUnary})
		}
	default:
		if text = strconv.FormatFloat(x, 'g', -1, bitsOf(s.Held())); !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		if s != dtype.Double {
			text += "f"
		}
	}
	if text[0] == '-' {
		return expr{text, precUnary}
	}
	return atom(text)
}

// is reports whether v is the literal n.
func (v val) is(n int) bool { return v.known && v.constant == interp.Int(n) }

// fits reports whether v is a literal that the integer type s holds.
func (v val) fits(s dtype.Scalar) bool {
	least, greatest := s.Range()
	if !v.known || !v.isInteger() {
		return false
	} else if n, ok := v.constant.Uint64(); ok {
		return n <= greatest
	}
	n, _ := v.constant.Int64()
	return n >= least
}

// promoted is the type in which arithmetic on s is done.
func (u *unit) promoted(s dtype.Scalar) dtype.Scalar {
	if s.IsFloat() {
		return u.real
	}
	return max(s, dtype.Int)
}

// common is the type for arithmetic on a and b. Unlike C's, it holds both, save for ulong with a negative.
func (u *unit) common(a, b typ) dtype.Scalar {
	s, t := u.promoted(a.scalar), u.promoted(b.scalar)
	if s == dtype.UInt && !b.natural && t == dtype.Int || t == dtype.UInt && !a.natural && s == dtype.Int {
		return dtype.Long
	}
	return max(s, t)
}

// commonOf is common, where a literal takes the other's type if it fits.
func (u *unit) commonOf(a, b val) dtype.Scalar {
	for _, pair := range [][2]val{{a, b}, {b, a}} {
		literal, other := pair[0], pair[1]
		if !other.isInteger() || other.known {
			continue
		}
		if s := u.promoted(other.scalar); literal.fits(s) {
			return s
		} else if literal.known && literal.constant.Kind() == interp.KindInteger && !literal.isInteger() {
			u.failIn("%s does not fit the 64 bits that integers have on a device", literal.constant)
		}
	}
	return u.common(a.typ, b.typ)
}

// join is the type of a variable that holds now an a and now a b.
func (u *unit) join(a, b typ) typ {
	if a.kind > b.kind {
		a, b = b, a
	}
	switch {
	case a == b || a.kind == never:
		return b
	case !b.onDevice():
		return typ{kind: unusable}
	case b.kind == number:
		t := typ{kind: number, scalar: a.scalar, orFalse: a.orFalse || b.orFalse}
		if a.scalar != b.scalar {
			t.scalar = u.common(a, b)
		}
		t.natural = t.isInteger() && (a.natural && b.natural || t.scalar.IsUnsigned())
		t.whole = !t.isInteger() && a.isWhole() && b.isWhole()
		return t
	case a.kind == number && b.kind == boolean && b.orFalse:
		a.orFalse = true
		return a
	case a.kind == boolean && b.kind == boolean:
		return typ{kind: boolean}
	}
	return typ{kind: truthOf}
}

// convert is the number v as an s. An integer wraps; a float loses its fraction and saturates.
func (u *unit) convert(v val, s dtype.Scalar) expr {
	s = s.Held()
	switch {
	case v.known && (s.IsFloat() || s >= dtype.Int && v.fits(s)):
		return spell(v.constant, s)
	case v.scalar.Held() == s:
		return v.expr
	case v.bits.c != "" && s == unsigned(v.scalar):
		return v.bits
	case v.items != nil && !s.IsFloat():
		return u.convert(u.quotient(v.items[0], v.items[1]), s)
	case v.scalar.IsFloat() && !s.IsFloat():
		return call("convert_"+s.String()+"_sat", v.expr)
	}
	return cast(s, v.expr)
}

// operand is convert for the side of an operator, where C itself widens what is narrower than int.
func (u *unit) operand(v val, s dtype.Scalar) expr {
	if s == dtype.Int && v.scalar < s {
		return v.expr
	}
	return u.convert(v, s)
}

// admit notes that the code handles s. One double makes all its floats doubles.
func (u *unit) admit(s dtype.Scalar) {
	if s != dtype.Double || u.real == dtype.Double {
		return
	}
	if u.request.NoDouble {
		u.fail("this device has no double precision; use float, to which (array-map values a #:type 'float) converts an array")
	}
	u.real = dtype.Double
	u.startOver()
}

// truth is v as a test.
func (u *unit) truth(v val) val {
	switch {
	case v.kind == boolean:
		return v
	case v.kind == truthOf:
		v.kind = boolean
		return v
	case v.kind == number && v.orFalse:
		return val{typ: typ{kind: boolean}, expr: v.present, volatile: v.volatile}
	case v.kind == unusable || v.kind == several:
		u.mismatch(v, "a test")
	}
	return knownTruth(true)
}

// describe names v for an error.
func (v val) describe() string {
	switch {
	case v.known && v.kind != nothing:
		return v.constant.String()
	case v.kind == number && v.orFalse:
		return "a number or #f"
	case v.kind == number && v.isInteger():
		return "an integer"
	case v.kind == several:
		return strconv.Itoa(len(v.items)) + " values"
	case v.kind == unusable:
		return v.why
	}
	return map[kind]string{
		number: "a float", boolean: "a boolean", truthOf: "a number in one branch and a boolean in another",
		nothing: "no value (void)", procedure: "a procedure", array: "an array", list: "a list", iterator: "a sequence",
	}[v.kind]
}

// mismatch fails because v is not what is wanted.
func (u *unit) mismatch(v val, wanted string) {
	hint := ""
	if k := v.constant.Kind(); v.kind == datum && (k == interp.KindVector || k == interp.KindBytes || k == interp.KindPair) {
		hint = "\n  data goes to a device in an array: see (array type data)"
	} else if elem, _, ok := u.arrayOf(v.constant); ok && v.kind == datum {
		u.failIn("Lisp on a device takes arrays of scalars, not of %s", elem)
	} else if v.kind == unusable && v.pos.IsValid() {
		u.pos = v.pos
	}
	u.failIn("on a device this needs %s, but gets %s%s", wanted, v.describe(), hint)
}
