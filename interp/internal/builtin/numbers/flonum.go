package numbers

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/number/elementary"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func flonumDecls() []library.Decl {
	return slices.Concat(flonumOperations(), flvectors().decls(), []library.Decl{
		decl("(->fl n:exact-integer)", "The float nearest to n.", "(->fl 2) => 2.0", total(number.Inexact)),
		decl("(fl->exact-integer x:flonum)", "The exact integer that equals x, which must be whole.", "(fl->exact-integer 2.0) => 2",
			unary(func(x value.Value) (value.Value, error) {
				if !isInteger(x) {
					return zero, vm.WrongType("(and/c flonum? integer?)", x)
				}
				return number.Exact(x), nil
			})),
	})
}

// flonumOperations are those that have an unsafe- twin.
func flonumOperations() []library.Decl {
	decls := []library.Decl{
		decl("(fl+ x:flonum ...)", "Adds floats.", "(fl+ 1.0 2.5) => 3.5", floatFold(0, nil, func(x, y float64) float64 { return x + y })),
		decl("(fl- x:flonum y:flonum ...)", "Subtracts each y from x, or negates x alone.", "(fl- 1.0 2.5) => -1.5",
			floatFold(0, func(x float64) float64 { return -x }, func(x, y float64) float64 { return x - y })),
		decl("(fl* x:flonum ...)", "Multiplies floats.", "(fl* 2.0 2.5) => 5.0", floatFold(1, nil, func(x, y float64) float64 { return x * y })),
		decl("(fl/ x:flonum y:flonum ...)", "Divides x by each y, or 1.0 by x alone.", "(fl/ 1.0 4.0) => 0.25",
			floatFold(1, func(x float64) float64 { return 1 / x }, func(x, y float64) float64 { return x / y })),
		decl("(flmin x:flonum y:flonum ...)", "The smallest of some floats.", "(flmin 1.0 2.0) => 1.0", fold(value.Absent, extreme(-1))),
		decl("(flmax x:flonum y:flonum ...)", "The largest of some floats.", "(flmax 1.0 2.0) => 2.0", fold(value.Absent, extreme(1))),
		decl("(flexpt base:flonum power:flonum)", "Raises base to power, giving +nan.0 where that is not real.", "(flexpt 2.0 10.0) => 1024.0", floatFold(0, nil, elementary.Pow)),
		decl("(flrandom generator:pseudo-random-generator)", "A random float between 0 and 1.", "(< 0 (flrandom (current-pseudo-random-generator)) 1) => #t",
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Float(asGenerator(args[0]).float()), nil
			}),
	}
	add := func(name, doc, example string, f func(float64) float64) {
		decls = append(decls, decl("(fl"+name+" x:flonum)", doc, "(fl"+name+" "+example, func(_ *vm.Machine, args []value.Value) (value.Value, error) {
			return value.Float(f(args[0].Float())), nil
		}))
	}
	add("abs", "The magnitude of x.", "-2.0) => 2.0", math.Abs)
	add("sqrt", "The square root of x, or +nan.0.", "9.0) => 3.0", math.Sqrt)
	add("exp", "Raises e to the power x.", "0.0) => 1.0", elementary.Exp)
	add("log", "The natural logarithm of x, or +nan.0.", "1.0) => 0.0", elementary.Log)
	add("sin", "The sine of x radians.", "0.0) => 0.0", elementary.Sin)
	add("cos", "The cosine of x radians.", "0.0) => 1.0", elementary.Cos)
	add("tan", "The tangent of x radians.", "0.0) => 0.0", elementary.Tan)
	add("asin", "The angle whose sine is x, or +nan.0.", "2.0) => +nan.0", elementary.Asin)
	add("acos", "The angle whose cosine is x, or +nan.0.", "1.0) => 0.0", elementary.Acos)
	add("atan", "The angle whose tangent is x.", "1.0) => 0.7853981633974483", elementary.Atan)
	add("single", "Rounds x to what a 32-bit float can hold.", "0.1) => 0.10000000149011612", func(x float64) float64 { return float64(float32(x)) })
	for _, r := range roundings {
		add(r.name, "Rounds x "+r.direction+".", fmt.Sprintf("-2.5) => %d.0", r.ofExample), r.Float)
	}
	return append(decls, comparisonDecls("fl", "flonum")...)
}

// floatFold gives empty for no arguments, and puts a lone one through alone if that is set.
func floatFold(empty float64, alone func(float64) float64, op func(x, y float64) float64) vm.Func {
	return func(_ *vm.Machine, args []value.Value) (value.Value, error) {
		if len(args) == 0 {
			return value.Float(empty), nil
		}
		result := args[0].Float()
		if len(args) == 1 && alone != nil {
			result = alone(result)
		}
		for _, arg := range args[1:] {
			result = op(result, arg.Float())
		}
		return value.Float(result), nil
	}
}

func unsafeDecls() []library.Decl {
	decls := slices.Concat(flonumOperations(), fixnumOperations(), flvectors().accessors(), fxvectors().accessors())
	for i := range decls {
		d := &decls[i]
		name := d.Name()
		d.Sig = "(unsafe-" + d.Sig[1:]
		d.Doc = "The same as " + name + ", checks included."
		d.Example = strings.Replace(d.Example, "("+name+" ", "(unsafe-"+name+" ", 1)
	}
	return decls
}
