package lab

import (
	"slices"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

// This file makes (+ a b) mean (array-map + a b). The interpreter comes here when a builtin refuses an array.

// withArrayOverloads gives arrays their part in arithmetic and in for, wherever m is granted.
func withArrayOverloads(m *interp.Module) *interp.Module {
	t := &m.Types[slices.IndexFunc(m.Types, func(t interp.Type) bool { return t.Name == "array" })]
	*t = withHooks(*t, typeHooks{Adopt: adoptArray, Overload: applyToArrays, Iterate: iterateArray})
	m.Types = append(m.Types, allElementsType())
	return m
}

// An arrayRole is what a builtin for numbers does with arrays.
type arrayRole int

const (
	refusesArrays arrayRole = iota
	mapsElements
	foldsElements // it takes any number of arguments, and combines them from the left
	testsElements
)

var arrayRoles = sync.OnceValue(func() map[string]arrayRole {
	roles := map[string]arrayRole{}
	for role, names := range map[arrayRole]string{
		foldsElements: "+ - * / min max gcd lcm bitwise-and bitwise-ior bitwise-xor",
		mapsElements: `add1 sub1 sqr abs sgn clamp quotient remainder modulo bitwise-not arithmetic-shift integer-length
			floor ceiling round truncate exact-floor exact-ceiling exact-round exact-truncate exact->inexact as-type
			sqrt integer-sqrt expt exp log sin cos tan asin acos atan sinh cosh tanh degrees->radians radians->degrees
			erf erfc rsqrt cbrt hypot fma log1p expm1 random-bits random-uniform random-normal
			make-rectangular make-polar real-part imag-part magnitude angle conjugate`,
		testsElements: "= < > <= >= zero? positive? negative? even? odd? nan? infinite? bitwise-bit-set?",
	} {
		for name := range strings.FieldsSeq(names) {
			roles[name] = role
		}
	}
	return roles
})

// applyToArrays applies f, which has refused an array, to each element.
func applyToArrays(in *interp.Interp, f interp.Value, args []interp.Value) (interp.Value, error) {
	module, name := f.Builtin()
	role := arrayRoles()[name]
	if role == refusesArrays || module != moduleName && !strings.HasPrefix(module, "racket") {
		return interp.Absent, nil
	}
	if given := slices.Index(args, interp.Absent); given >= 0 { // as the base of log may be
		args = args[:given]
	}
	switch {
	case role == testsElements:
		return interp.Void, comparisonError(name, args)
	case name == "as-type":
		return convertArray(in, args[0], args[1])
	case role == foldsElements && len(args) > 2:
		return foldInPairs(in, f, args)
	}
	if err := checkArithmetic(name, args); err != nil {
		return interp.Void, err
	}
	c, err := beginWhole(in, interp.Absent, nil, args)
	if err != nil {
		return interp.Void, err
	}
	defer c.recycle()
	var t *dtype.Type
	switch name {
	case "expt":
		c.request = powerRequest(in, f, args[1])
	case "arithmetic-shift":
		t = shiftedType(c.like.Type, args[1])
	}
	return c.mapToNew(name, f, t)
}

// shiftedType is long where a fuse would widen the elements for a literal count, since none of their bits would be
// left in an int. Otherwise it is nil.
func shiftedType(element *dtype.Type, count interp.Value) *dtype.Type {
	const intBits = 32
	if n, isInteger := count.Int64(); isInteger && n >= intBits && element.Scalar < dtype.Long {
		return dtype.Long.Type()
	}
	return nil
}

// powerRequest tells the compiler what it would know of an exponent that stood in a fuse. A power of integers is then
// an integer, and a square is one multiplication, where PoCL's general power takes a hundred times as long.
func powerRequest(in *interp.Interp, expt, exponent interp.Value) kernelc.Request {
	type square struct{ kernelc.Expression }
	newSquare := func(*interp.Interp) *square {
		constant := func(v interp.Value) *interp.Code { return &interp.Code{Op: interp.OpConst, Value: v} }
		base := constant(interp.Void) // The first argument stands for it.
		call := &interp.Code{Op: interp.OpCall, Parts: []*interp.Code{constant(expt), base, constant(exponent)}}
		return &square{kernelc.Expression{Code: call, Operands: []kernelc.Operand{{Code: base, Arg: 0}}}}
	}
	switch n, isInteger := exponent.Int64(); {
	case isInteger && n == 2:
		return kernelc.Request{Expression: interp.Local(in, newSquare).Expression}
	case isInteger && n >= 0:
		return kernelc.Request{Naturals: 1}
	}
	return kernelc.Request{}
}

// comparisonError explains why a test takes no arrays: every array is true, so (if (< a b) ...) would mislead.
func comparisonError(name string, args []interp.Value) error {
	call := name + " a"
	if len(args) > 1 {
		call += " b"
	}
	if !slices.ContainsFunc(args, hasDimensions) {
		return interp.ContractErrorf("an array with no dimensions is not yet a number on the host\n"+
			"  fetch its element with (array-ref a), or write (fuse (%s))", call)
	}
	return interp.ContractErrorf("an array has an answer for each element\n"+
		"  for an array of booleans, write (fuse (%s))\n"+
		"  to choose between elements, write (fuse (if (%[1]s) x y))\n"+
		"  to ask whether it holds for any or for all, give that array to array-max or array-min", call)
}

func hasDimensions(v interp.Value) bool { return isArray(v) && len(arrayOf(v).Shape) > 0 }

// checkArithmetic refuses the operands for which array-map has no clear error, or would give a wrong result.
func checkArithmetic(name string, args []interp.Value) error {
	var widest dtype.Scalar
	for _, v := range args {
		switch a := arrayOf(v); {
		case a == nil && !isNumber(v) && !v.IsMemory() && v.Kind() != interp.KindPair:
			return interp.ArgumentError("(or/c array? number?)", v)
		case a == nil: // beginWhole has advice for a list or memory.
		case a.Type == dtype.Bool.Type() && strings.HasPrefix(name, "bitwise-"):
			return interp.ContractErrorf("the elements of %s are no numbers\n"+
				"  write (fuse (and a b)), (fuse (or a b)) or (fuse (not a))", a.Summary())
		case a.Type == dtype.Bool.Type():
			return interp.ContractErrorf("the elements of %s are no numbers\n"+
				"  write (fuse (if mask x 0)), or make 0 and 1 of them with (as-type 'int mask)", a.Summary())
		case a.Type.Kind != dtype.KindScalar && a.Type.Kind != dtype.KindComplex:
			return interp.ContractErrorf("the elements of %s are lists\n"+
				"  write (fuse (vec+ a b)) or the like, or take one part of each with array-field", a.Summary())
		case a.Type.Kind == dtype.KindComplex && name == "abs":
			return interp.ContractErrorf("the elements of %s are not real; write (magnitude a)", a.Summary())
		default:
			widest = max(widest, a.Type.Scalar)
		}
	}
	divides := name == "quotient" || name == "remainder" || name == "modulo"
	if divides && args[1] == interp.Int(0) {
		return interp.ContractErrorf("undefined for 0")
	}
	for _, v := range args {
		switch {
		case v.Kind() != interp.KindInteger || widest.IsFloat():
		case kernelc.ScalarFor(v).IsFloat():
			return interp.ContractErrorf("%v does not fit the 64 bits that integers have on a device", v)
		case widest == dtype.ULong && v.Float() < 0 && (divides || name == "*"):
			return interp.ContractErrorf(
				"%v would wrap beside an array of ulong; convert that with (as-type 'long a)", v)
		}
	}
	return nil
}

// foldInPairs applies f to two arguments at a time, as a call that is written out does. So (apply + arrays) needs no
// kernel for each length of the list.
func foldInPairs(in *interp.Interp, f interp.Value, args []interp.Value) (interp.Value, error) {
	total, err := in.Apply(f, args[0], args[1])
	for _, arg := range args[2:] {
		if err != nil {
			break
		}
		partial := arrayOf(total)
		total, err = in.Apply(f, total, arg)
		if partial != nil && !partial.Session().Host.IsRecording() { // A replay writes it again.
			partial.Free()
		}
	}
	return total, err
}

// convertArray is as-type for an array.
func convertArray(in *interp.Interp, typeSpec, v interp.Value) (interp.Value, error) {
	a := arrayOf(v)
	if a == nil { // it was given in place of the type
		return interp.Absent, nil
	}
	if a.NeedsHostToCast() {
		return labOf(in).convertOnHost(a, typeSpec)
	}
	t, err := labOf(in).typeOf(typeSpec)
	if err != nil {
		return interp.Void, err
	}
	if a.Type.Kind == dtype.KindComplex && t.Kind == dtype.KindScalar && t.Scalar != dtype.Bool {
		return interp.Void, interp.ContractErrorf(
			"the elements of %s are not real; write (real-part a) or (magnitude a)", a.Summary())
	}
	c, err := beginWhole(in, interp.Absent, nil, []interp.Value{v})
	if err != nil {
		return interp.Void, err
	}
	defer c.recycle()
	return c.mapToNew("as-type", kernelc.Identity, t)
}
