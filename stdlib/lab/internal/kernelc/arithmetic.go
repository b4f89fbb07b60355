package kernelc

import (
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

func (t table) addArithmetic() {
	t["+"], t["*"] = folding(0, (*unit).add), folding(0, (*unit).multiply)
	t["-"] = orAlone(folding(1, (*unit).subtract), (*unit).negate)
	t["/"] = orAlone(folding(1, (*unit).divide), func(u *unit, x val) val { return u.divide(u.integer(1), x) })
	t["add1"] = unary(func(u *unit, x val) val { return u.add(x, u.integer(1)) })
	t["sub1"] = unary(func(u *unit, x val) val { return u.subtract(x, u.integer(1)) })
	t["sqr"] = unary((*unit).square)
	t["quotient"], t["remainder"], t["modulo"] = dyadic((*unit).quotient), dyadic((*unit).remainder), dyadic((*unit).modulo)
	t["quotient/remainder"] = impure(2, 2, func(u *unit, args []val) val {
		a, b := u.settle(u.number(args[0]), "a"), u.settle(u.number(args[1]), "b")
		return gather(several, []val{u.quotient(a, b), u.remainder(a, b)})
	})
	t["min"] = folding(1, func(u *unit, a, b val) val { return u.extreme("min", "<", a, b) })
	t["max"] = folding(1, func(u *unit, a, b val) val { return u.extreme("max", ">", a, b) })
	t["abs"] = unary((*unit).abs)
	t["magnitude"] = t["abs"]
	t["sgn"] = unary(func(u *unit, x val) val {
		s := u.promoted(x.scalar)
		return val{typ: typ{kind: number, scalar: s, natural: x.natural, whole: s.IsFloat()},
			expr: u.helper("sgn", s, "$T $F($T x) { return x > 0 ? 1 : x < 0 ? -1 : x; }", x.expr)}
	})
	t["gcd"] = orAlone(folding(0, (*unit).gcd), (*unit).abs)
	t["lcm"] = orAlone(folding(0, func(u *unit, a, b val) val {
		a, b = u.settle(a, "a"), u.settle(b, "b")
		return u.abs(u.multiply(u.quotient(a, u.extreme("max", ">", u.gcd(a, b), u.integer(1))), b))
	}), (*unit).abs)
}

// orAlone gives b another meaning for one argument.
func orAlone(b builtin, alone func(u *unit, x val) val) builtin {
	return pure(b.least, b.most, func(u *unit, args []val) val {
		if len(args) == 1 {
			return alone(u, u.number(args[0]))
		}
		return b.write(u, args)
	})
}

// needWrapping notes that the code relies on the low bits of results that may overflow, which
// C leaves undefined for signed types.
func (u *unit) needWrapping() {
	if !u.wraps {
		u.wraps = true
		u.startOver()
	}
}

// mayOverflow reports whether v might come from signed arithmetic.
func (v val) mayOverflow() bool { return !v.known && (v.scalar == dtype.Int || v.scalar == dtype.Long) }

// ring is +, - or * in the type s.
func (u *unit) ring(a val, op string, b val, s dtype.Scalar) val {
	t := typ{kind: number, scalar: s, natural: s.IsUnsigned(), whole: s.IsFloat() && a.isWhole() && b.isWhole()}
	isCounting := a.fact != nil && b.is(1)
	if s.IsFloat() || s.IsUnsigned() || !u.wraps || isCounting {
		t.natural = t.natural || !s.IsFloat() && op != "-" && a.natural && b.natural
		return val{typ: t, expr: binary(u.operand(a, s), op, u.operand(b, s))}
	}
	bits := binary(u.convert(a, unsigned(s)), op, u.convert(b, unsigned(s)))
	return val{typ: t, expr: cast(s, bits), bits: bits}
}

func (u *unit) add(a, b val) val { return u.ring(a, "+", b, u.commonOf(a, b)) }

func (u *unit) multiply(a, b val) val {
	if a.is(-1) && b.isInteger() {
		return u.negate(b)
	} else if b.is(-1) && a.isInteger() {
		return u.negate(a)
	}
	s := u.commonOf(a, b)
	if a.scalar == dtype.UShort && b.scalar == dtype.UShort {
		s = dtype.UInt // an int would overflow
	}
	isLarge := func(v val) bool { return v.known && math.Abs(v.constant.Float()) > math.MaxUint16 }
	if !s.IsFloat() && !s.IsUnsigned() && (isLarge(a) || isLarge(b)) {
		u.needWrapping() // the mark of a hash
	}
	return u.ring(a, "*", b, s)
}

func (u *unit) square(x val) val {
	x = u.settle(x, "base")
	return u.multiply(x, x)
}

// signed is s, or a type that also holds its negatives if there is one.
func signed(s dtype.Scalar) dtype.Scalar {
	if s == dtype.UInt {
		return dtype.Long
	}
	return s
}

func (u *unit) subtract(a, b val) val {
	if a.is(0) && b.isInteger() {
		return u.negate(b)
	}
	return u.ring(a, "-", b, signed(u.commonOf(a, b)))
}

// negateInteger hides a negation from the assembler of NVIDIA's driver 580. For Hopper that drops the sign
// in min(a, min(b, -c)), and takes -abs(x) > -32 to be false.
const negateInteger = `$T $F($T x)
{
#ifdef __NV_CL_C_VERSION
	$U flipped; // the driver can lose a plain minus sign
	asm("not.b$B %0, %1;" : "=$R"(flipped) : "$R"(x));
	return flipped + 1;
#else
	return -($U)x;
#endif
}`

func (u *unit) negate(x val) val {
	s := signed(u.promoted(x.scalar))
	if s.IsFloat() {
		return val{typ: typ{kind: number, scalar: s, whole: x.whole}, expr: prefix("-", u.convert(x, s))}
	}
	register := map[int]string{32: "r", 64: "l"}[bitsOf(s)]
	return integerOf(s, false, u.helper("negate", s, strings.ReplaceAll(negateInteger, "$R", register), x.expr))
}

func (u *unit) divide(a, b val) val {
	if a.isInteger() && b.isInteger() {
		return u.ratio(a, b)
	}
	return val{typ: numeric(u.real), expr: binary(u.convert(a, u.real), "/", u.convert(b, u.real))}
}

// ratio divides integers. It keeps them, so that rounding the result is exact, as on the host.
func (u *unit) ratio(a, b val) val {
	return val{typ: numeric(u.real), items: []val{a, b}, expr: u.helper("ratio", u.real, `$T $F($T a, $T b)
{
	$T q = a / b; // may be a little off, even where b divides a
	return b == 0 ? q : q + fma(-q, b, a) / b;
}`, u.convert(a, u.real), u.convert(b, u.real))}
}

func (u *unit) quotient(a, b val) val {
	s := u.commonOf(a, b)
	if s.IsFloat() {
		return wholeFloat(s, u.helper("quotient", s, "$T $F($T a, $T b) { return rint((a - fmod(a, b)) / b); }", u.convert(a, s), u.convert(b, s)))
	}
	return integerOf(s, a.natural && b.natural, binary(u.operand(a, s), "/", u.operand(b, s)))
}

func (u *unit) remainder(a, b val) val {
	s := u.commonOf(a, b)
	if s.IsFloat() {
		return wholeFloat(s, call("fmod", u.convert(a, s), u.convert(b, s)))
	}
	return integerOf(s, a.natural, binary(u.operand(a, s), "%", u.operand(b, s)))
}

func (u *unit) modulo(a, b val) val {
	s := u.commonOf(a, b)
	if a.natural && b.natural || s.IsUnsigned() {
		return u.remainder(a, b)
	}
	rest := "a % b"
	if s.IsFloat() {
		rest = "fmod(a, b)"
	}
	e := u.helper("modulo", s, "$T $F($T a, $T b)\n{\n\t$T r = "+rest+";\n\treturn r != 0 && (r < 0) != (b < 0) ? r + b : r;\n}",
		u.operand(a, s), u.operand(b, s))
	if s.IsFloat() {
		return wholeFloat(s, e)
	}
	return integerOf(s, b.natural, e)
}

func wholeFloat(s dtype.Scalar, e expr) val {
	return val{typ: typ{kind: number, scalar: s, whole: true}, expr: e}
}

func integerOf(s dtype.Scalar, isNatural bool, e expr) val {
	return val{typ: typ{kind: number, scalar: s, natural: isNatural || s.IsUnsigned()}, expr: e}
}

func (u *unit) extreme(name, op string, a, b val) val {
	s := u.commonOf(a, b)
	if a.scalar == b.scalar && !a.known && !b.known {
		s = a.scalar
	}
	if s.IsFloat() { // C's would drop a NaN
		return val{typ: typ{kind: number, scalar: s, whole: a.isWhole() && b.isWhole()},
			expr: u.helper(name, s.Held(), "$T $F($T a, $T b) { return a "+op+" b || isnan(a) ? a : b; }", u.convert(a, s), u.convert(b, s))}
	}
	if s == dtype.ULong && (!a.natural || !b.natural) {
		if a, b = u.settle(a, "a"), u.settle(b, "b"); name == "min" {
			s = dtype.Long
		}
		return integerOf(s, false, choice(u.compare(a, op, b).expr, u.convert(a, s), u.convert(b, s)))
	}
	// The casts settle which of the overloads is meant, where C has widened a narrow type on its own.
	if s < dtype.Int {
		return integerOf(s, false, call(name, cast(s, a.expr), cast(s, b.expr)))
	}
	isNatural := a.natural && b.natural || name == "max" && (a.natural || b.natural)
	return integerOf(s, isNatural, call(name, u.convert(a, s), u.convert(b, s)))
}

func (u *unit) abs(x val) val {
	s := u.promoted(x.scalar)
	switch {
	case x.natural:
		return x
	case s.IsFloat():
		return val{typ: typ{kind: number, scalar: s, whole: x.whole}, expr: call("fabs", u.convert(x, s))}
	}
	return integerOf(s, !u.wraps, cast(s, call("abs", x.expr)))
}

func (u *unit) gcd(a, b val) val {
	s := u.commonOf(u.exactInteger(a), u.exactInteger(b))
	return integerOf(s, true, u.helper("gcd", s, `$T $F($T a, $T b)
{
	$U x = abs(a), y = abs(b);
	while (y != 0) {
		$U r = x % y;
		x = y;
		y = r;
	}
	return x;
}`, a.expr, b.expr))
}

func (t table) addComparisons() {
	for name, op := range map[string]string{"=": "==", "<": "<", ">": ">", "<=": "<=", ">=": ">="} {
		t[name] = pure(1, -1, func(u *unit, args []val) val { return u.chain(op, args) })
	}
	for name, op := range map[string]string{"zero?": "==", "positive?": ">", "negative?": "<"} {
		t[name] = unary(func(u *unit, x val) val { return u.compare(x, op, u.integer(0)) })
	}
	for name, op := range map[string]string{"even?": "==", "odd?": "!="} {
		t[name] = unary(func(u *unit, x val) val { return u.compare(u.remainder(x, u.integer(2)), op, u.integer(0)) })
	}
	t["not"] = pure(1, 1, func(u *unit, args []val) val { return negation(u.truth(args[0])) })
	t["false?"] = t["not"]
	t["xor"] = pure(2, 2, func(u *unit, args []val) val {
		for _, arg := range args {
			if arg.kind != boolean {
				u.mismatch(arg, "a boolean")
			}
		}
		return negation(u.same(args[0], args[1]))
	})
	for _, name := range strings.Fields("eq? eqv? equal?") {
		t[name] = pure(2, 2, func(u *unit, args []val) val { return u.same(args[0], args[1]) })
	}
	for name, function := range map[string]string{"nan?": "isnan", "infinite?": "isinf"} {
		t[name] = unary(func(_ *unit, x val) val {
			if x.isInteger() {
				return knownTruth(false)
			}
			return truthValue(call(function, x.expr))
		})
	}
	t.addKindTests()
}

func (t table) addKindTests() {
	test := func(names string, ofNumber func(u *unit, x val) val) {
		for name := range strings.FieldsSeq(names) {
			t[name] = pure(1, 1, func(u *unit, args []val) val {
				if x := args[0]; x.kind == number {
					return both(u.truth(x), ofNumber(u, u.number(x)))
				} else if x.kind == unusable || x.kind == truthOf {
					u.mismatch(x, "one kind of value")
				}
				return knownTruth(false)
			})
		}
	}
	test("number? real?", func(*unit, val) val { return knownTruth(true) })
	test("exact? exact-integer? fixnum?", func(_ *unit, x val) val { return knownTruth(x.isInteger()) })
	test("inexact? flonum?", func(_ *unit, x val) val { return knownTruth(!x.isInteger()) })
	for names, op := range map[string]string{"natural? exact-nonnegative-integer?": ">=", "exact-positive-integer?": ">"} {
		test(names, func(u *unit, x val) val { return both(knownTruth(x.isInteger()), u.compare(x, op, u.integer(0))) })
	}
	test("integer?", func(u *unit, x val) val {
		if x.isInteger() {
			return knownTruth(true)
		} else if x.items != nil {
			return u.compare(u.remainder(x.items[0], x.items[1]), "==", u.integer(0))
		}
		return truthValue(u.helper("is-integer", x.scalar.Held(), "bool $F($T x) { return x - trunc(x) == 0; }", x.expr))
	})
}

func negation(test val) val {
	if test.known {
		return knownTruth(!test.constant.Truthy())
	}
	return truthValue(not(test.expr))
}

func both(a, b val) val {
	switch {
	case a.known && a.constant.Truthy(), b.known && !b.constant.Truthy():
		return b
	case a.known || b.known:
		return a
	}
	return truthValue(binary(a.expr, "&&", b.expr))
}

func (u *unit) chain(op string, args []val) val {
	result, left := knownTruth(true), u.number(args[0])
	for i, right := range args[1:] {
		if right = u.number(right); i+2 < len(args) {
			right = u.settle(right, "middle")
		}
		result, left = both(result, u.compare(left, op, right)), right
	}
	return result
}

func (u *unit) compare(a val, op string, b val) val {
	s := u.real
	if a.isInteger() && b.isInteger() {
		s = u.commonOf(a, b)
	}
	if s != dtype.ULong || a.natural && b.natural {
		return truthValue(binary(u.operand(a, s), op, u.operand(b, s)))
	}
	// No type holds both a ulong and a negative number.
	const order = "int $F(long a, $T b) { return a < 0 || ($T)a < b ? -1 : ($T)a > b; }"
	if b.natural {
		return truthValue(binary(u.helper("order", s, order, a.expr, b.expr), op, atom("0")))
	}
	return truthValue(binary(atom("0"), op, u.helper("order", s, order, b.expr, a.expr)))
}

// same is eqv?.
func (u *unit) same(a, b val) val {
	if a.kind > b.kind {
		a, b = b, a
	}
	for _, v := range []val{a, b} {
		if slices.Contains([]kind{truthOf, unusable, list, several}, v.kind) && b.constant != interp.Absent {
			u.mismatch(v, "a number, a boolean or a symbol")
		}
	}
	switch {
	case a.kind == number && b.kind == number:
		equal := knownTruth(false)
		if isExact := func(v val) bool { return v.isInteger() || v.items != nil || v.constant.Kind() == interp.KindRational }; isExact(a) == isExact(b) {
			equal = u.compare(u.number(a), "==", u.number(b))
		}
		if a.orFalse && b.orFalse {
			return truthValue(choice(binary(a.present, "&&", b.present), equal.expr, binary(a.present, "==", b.present)))
		}
		return both(both(u.truth(a), u.truth(b)), equal)
	case a.kind == number && b.kind == boolean:
		return both(negation(u.truth(a)), negation(b))
	case a.kind == boolean && b.kind == boolean:
		return truthValue(binary(not(a.expr), "==", not(b.expr)))
	}
	return knownTruth(!a.onDevice() && sameStatic(a, b))
}
