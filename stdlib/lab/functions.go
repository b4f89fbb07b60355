package lab

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/internal/philox"
	"github.com/clrepl/clrepl/interp"
)

// This file has the host's versions of the functions that kernels have beyond Racket's, so that one procedure runs in
// both places. The kernel compiler knows them by name.

func functionBuiltins() []interp.Builtin {
	return []interp.Builtin{
		floatBuiltin("erf", "Gives the error function of x.", "(erf 1) => 0.8427007929497149", math.Erf),
		floatBuiltin("erfc", "Gives 1 - (erf x), with all its digits for a large x.", "(erfc 0) => 1.0", math.Erfc),
		floatBuiltin("rsqrt", "Gives 1 over the square root of x, and +nan.0 for a negative x.", "(rsqrt 4) => 0.5",
			func(x float64) float64 { return 1 / math.Sqrt(x) }),
		floatBuiltin("cbrt", "Gives the real cube root of x.", "(cbrt -8) => -2.0", math.Cbrt),
		floatBuiltin("log1p", "Gives (log (+ 1 x)), with all its digits for a small x.", "(log1p 1e-20) => 1e-20", math.Log1p),
		floatBuiltin("expm1", "Gives (- (exp x) 1), with all its digits for a small x.", "(expm1 1e-20) => 1e-20", math.Expm1),
		{Sig: "(hypot x:real y:real) -> flonum", Doc: "Gives the length of the vector (x y), with no overflow on the way.",
			Example: "(hypot 3 4) => 5.0",
			Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				return interp.Float(math.Hypot(args[0].Float(), args[1].Float())), nil
			}},
		{Sig: "(fma x:real y:real z:real) -> flonum", Doc: "Gives (+ (* x y) z) as a float, rounded once.",
			Example: "(fma 2 3 1) => 7.0",
			Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				return interp.Float(math.FMA(args[0].Float(), args[1].Float(), args[2].Float())), nil
			}},

		randomBuiltin("random-bits", "natural", "an integer of 32 random bits", "(random-bits 0 0 0) => 1713891541",
			func(b philox.Block) interp.Value { return interp.Int(b.Bits()) }),
		randomBuiltin("random-uniform", "flonum", "a random float from 0 up to 1",
			"(random-uniform 0 0 0) => 0.3990464210510254",
			func(b philox.Block) interp.Value { return interp.Float(float64(b.Uniform())) }),
		randomBuiltin("random-normal", "flonum", "a normally distributed float, with mean 0 and deviation 1",
			"(random-normal 0 0 0) => -0.4969290792942047",
			func(b philox.Block) interp.Value { return interp.Float(float64(b.Normal())) }),
	}
}

func floatBuiltin(name, doc, example string, f func(float64) float64) interp.Builtin {
	return interp.Builtin{Sig: "(" + name + " x:real) -> flonum", Doc: doc, Example: example,
		Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
			return interp.Float(f(args[0].Float())), nil
		}}
}

func randomBuiltin(name, result, what, example string, convert func(philox.Block) interp.Value) interp.Builtin {
	return interp.Builtin{
		Sig:     fmt.Sprintf("(%s seed:exact-integer n:exact-integer ...) -> %s", name, result),
		Doc:     "Gives " + what + ". The same integers give the same number, on the host and on every device.",
		Example: example,
		Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
			words := make([]uint64, 0, 8)
			for _, arg := range args {
				word, ok := wordOf(arg)
				if !ok {
					return interp.Void, interp.ArgumentError("an integer of at most 64 bits", arg)
				}
				words = append(words, word)
			}
			return convert(philox.Draw(words[0], words[1:]...)), nil
		}}
}

// wordOf gives the bits of an integer that a long or a ulong can hold.
func wordOf(v interp.Value) (uint64, bool) {
	if n, ok := v.Int64(); ok {
		return uint64(n), true
	}
	return v.Uint64()
}
