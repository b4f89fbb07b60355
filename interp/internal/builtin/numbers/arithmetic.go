package numbers

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

var roundings = [...]struct {
	number.Rounding
	name, direction string
	ofExample       int // for -2.5
}{
	{number.Floor, "floor", "down", -3},
	{number.Ceiling, "ceiling", "up", -2},
	{number.Truncate, "truncate", "toward zero", -2},
	{number.Nearest, "round", "to the nearest integer, and a half to the even one", -2},
}

func arithmeticDecls() []library.Decl {
	decls := []library.Decl{
		operatorDecl("(+ z:number ...)", "Adds numbers.", "(+ 1 2 1/2) => 7/2", zero, number.Add),
		operatorDecl("(- z:number w:number ...)", "Subtracts each w from z, or negates z alone.", "(- 10 1 2) => 7",
			zero, number.Subtract),
		operatorDecl("(* z:number ...)", "Multiplies numbers.", "(* 2 3 1.5) => 9.0", one, number.Multiply),
		operatorDecl("(/ z:number w:number ...)", "Divides z by each w, or 1 by z alone. Exact numbers give an exact fraction.",
			"(/ 6 4) => 3/2", one, number.Divide),
		decl("(add1 z:number)", "Adds 1 to z.", "(add1 41) => 42", step(number.Add)),
		decl("(sub1 z:number)", "Subtracts 1 from z.", "(sub1 43) => 42", step(number.Subtract)),
		decl("(quotient n:integer m:integer)", "Divides n by m, rounding toward zero.", "(quotient -7 2) => -3", binary(number.Quotient)),
		decl("(remainder n:integer m:integer)", "What is left of n after dividing by m, with the sign of n.", "(remainder -7 2) => -1", binary(number.Remainder)),
		decl("(modulo n:integer m:integer)", "What is left of n after dividing by m, with the sign of m.", "(modulo -7 2) => 1", binary(number.Modulo)),
		decl("(quotient/remainder n:integer m:integer)", "The quotient and the remainder, as two values.",
			"(call-with-values (λ () (quotient/remainder 7 2)) list) => '(3 1)", binary(quotientAndRemainder)),
		decl("(abs x:real)", "The magnitude of x.", "(abs -3) => 3", total(number.Abs)),
		extremeDecl("(max x:real y:real ...)", "The largest argument, as a float if any is one.", "(max 1 3 2.0) => 3.0", 1),
		extremeDecl("(min x:real y:real ...)", "The smallest argument, as a float if any is one.", "(min 1 3 2) => 1", -1),
		decl("(gcd n:rational ...)", "The greatest common divisor.", "(gcd 12 18) => 6", fold(zero, number.GCD)),
		decl("(lcm n:rational ...)", "The least common multiple.", "(lcm 4 6) => 12", lcm()),
		decl("(numerator q:rational)", "The numerator of q in lowest terms.", "(numerator 6/4) => 3", total(numerator)),
		decl("(denominator q:rational)", "The denominator of q in lowest terms.", "(denominator 6/4) => 2", keepingExactness(func(q value.Value) value.Value {
			_, den := number.Parts(q)
			return value.BigInt(den)
		})),
		decl("(rationalize x:real tolerance:real)", "The simplest fraction within tolerance of x.", "(rationalize 314/100 1/100) => 22/7", rationalize),
		decl("(exact->inexact z:number)", "The float nearest to z.", "(exact->inexact 1/4) => 0.25", total(number.Inexact)),
		decl("(real->double-flonum x:real)", "The float nearest to x.", "(real->double-flonum 1) => 1.0", total(number.Inexact)),
		decl("(inexact->exact z:number)", "The exact number that equals z.", "(inexact->exact 0.25) => 1/4", unary(exact)),
	}
	for _, r := range roundings {
		decls = append(decls, decl("("+r.name+" x:real)", "Rounds x "+r.direction+". A float stays a float.",
			fmt.Sprintf("(%s -2.5) => %d.0", r.name, r.ofExample), total(r.Round)))
	}
	return append(decls, comparisonDecls("", "real")...)
}

// operatorDecl declares a fold of op, with a short way for two small numbers.
func operatorDecl(sig, doc, example string, identity value.Value, op binaryOp) library.Decl {
	d := decl(sig, doc, example, fold(identity, op))
	d.Quick = func(args []value.Value) (value.Value, bool) {
		if len(args) != 2 || !isSmall(args[0]) || !isSmall(args[1]) {
			return zero, false
		}
		result, err := op(args[0], args[1])
		return result, err == nil
	}
	return d
}

func numerator(q value.Value) value.Value {
	if isInteger(q) {
		return q // A float zero keeps its sign.
	}
	num, _ := number.Parts(q)
	if q.IsFlonum() {
		return number.Inexact(value.BigInt(num))
	}
	return value.BigInt(num)
}

func step(op binaryOp) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) { return compute(m, op, args[0], one) }
}

func quotientAndRemainder(a, b value.Value) (value.Value, error) {
	quotient, err := number.Quotient(a, b)
	if err != nil {
		return zero, err
	}
	rest, err := number.Remainder(a, b)
	return value.Values(quotient, rest), err
}

func lcm() vm.Func {
	several, alone := fold(one, number.LCM), total(number.Abs)
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		if len(args) == 1 {
			return alone(m, args)
		}
		return several(m, args)
	}
}

// extreme is max for direction 1 and min for -1.
func extreme(direction int) binaryOp {
	return func(a, b value.Value) (value.Value, error) {
		if a.IsFlonum() != b.IsFlonum() {
			a, b = number.Inexact(a), number.Inexact(b)
		}
		switch order, ordered := number.Compare(a, b); {
		case !ordered:
			return value.Float(math.NaN()), nil
		case order == direction:
			return a, nil
		}
		return b, nil
	}
}

func exact(v value.Value) (value.Value, error) {
	if !number.IsFinite(v) {
		return zero, exn.New(exn.Contract, "no exact representation for %s", vm.Describe(v)).From("exact")
	}
	return number.Exact(v), nil
}

// comparisonDecls declares = and the orderings for one type, with a prefix on their names.
func comparisonDecls(prefix, typeName string) []library.Decl {
	var decls []library.Decl
	for _, c := range []struct {
		name, relation string
		low, high      int // the orders that pass
	}{
		{"=", "equal to", 0, 0}, {"<", "below", -1, -1}, {"<=", "at most", -1, 0}, {">", "above", 1, 1}, {">=", "at least", 0, 1},
	} {
		name, argType, operands := prefix+c.name, typeName, "1 2"
		if name == "=" {
			argType = "number"
		} else if typeName == "flonum" {
			operands = "1.0 2.0"
		}
		holds := func(a, b value.Value) (value.Value, error) {
			if name == "=" {
				return value.Bool(number.Equal(a, b)), nil
			}
			order, ordered := number.Compare(a, b)
			return value.Bool(ordered && c.low <= order && order <= c.high), nil
		}
		decls = append(decls, decl(fmt.Sprintf("(%s x:%s y:%[2]s ...)", name, argType), "Whether each number is "+c.relation+" the next.",
			fmt.Sprintf("(%s %s) => %s", name, operands, map[bool]string{true: "#t", false: "#f"}[c.low < 0]),
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				for i := 1; i < len(args); i++ {
					if result, err := compute(m, holds, args[i-1], args[i]); err != nil || result == value.False {
						return value.False, err
					}
				}
				return value.True, nil
			}))
	}
	return decls
}

func extremeDecl(sig, doc, example string, direction int) library.Decl {
	d := decl(sig, doc, example, fold(value.Absent, extreme(direction)))
	d.Quick = func(args []value.Value) (value.Value, bool) {
		if len(args) != 2 {
			return zero, false
		}
		var less, greater bool
		a, b := args[0], args[1]
		if a.IsFixnum() && b.IsFixnum() {
			less, greater = a.Int64() < b.Int64(), a.Int64() >= b.Int64()
		} else if a.IsFlonum() && b.IsFlonum() {
			less, greater = a.Float() < b.Float(), a.Float() > b.Float()
		}
		if less == (direction > 0) {
			a = b
		}
		return a, less || greater
	}
	return d
}
