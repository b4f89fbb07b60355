// Package numbers declares the builtins that work on numbers.
package numbers

import (
	"errors"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Libraries are what this package adds to the language.
var Libraries = []*library.Library{
	{Name: "racket/base", Types: types, Decls: func() []library.Decl {
		return slices.Concat(arithmeticDecls(), predicateDecls(), functionDecls(), complexDecls(),
			bitDecls(), textDecls(), binaryDecls(), randomDecls())
	}},
	{Name: "racket/math", Doc: "Pi, hyperbolic functions, and rounding to exact integers.", Types: types, Decls: mathDecls},
	{Name: "racket/flonum", Doc: "Arithmetic on floats alone, and vectors of them.", Types: types, Decls: flonumDecls},
	{Name: "racket/fixnum", Doc: "Arithmetic on 64-bit integers alone, and vectors of them.", Types: types, Decls: fixnumDecls},
	{Name: "racket/unsafe/ops", Doc: "Racket's unchecked operations, which are all checked here.", Types: types, Decls: unsafeDecls},
}

var types = []vm.Type{
	{Name: "rational", Contract: "rational?", Test: isRational},
	vm.ObjectType[*generator]("pseudo-random-generator"),
	vm.ObjectType[*fxvector]("fxvector"),
}

var zero, one = value.Int(0), value.Int(1)

type (
	unaryOp  = func(v value.Value) (value.Value, error)
	binaryOp = func(a, b value.Value) (value.Value, error)
)

func decl(sig, doc, example string, fn vm.Func) library.Decl {
	return library.Decl{Sig: sig, Doc: doc, Example: example, Fn: fn}
}

func isSmall(v value.Value) bool { return v.IsFixnum() || v.IsFlonum() || v.IsSmallFraction() }

// compute does op, and lets a run be stopped while it works on large numbers.
func compute(m *vm.Machine, op binaryOp, a, b value.Value) (result value.Value, err error) {
	if isSmall(a) && isSmall(b) {
		if result, err = op(a, b); err != nil {
			err = raise(err)
		}
		return result, err
	}
	return await(m, number.Bits(a)+number.Bits(b), func() (value.Value, error) { return op(a, b) })
}

func await(m *vm.Machine, size int, work func() (value.Value, error)) (value.Value, error) {
	result, err := number.Await(m.Spend, size, work)
	if err != nil {
		return result, raise(err)
	}
	return result, nil
}

// raise gives an error of package number its exn type.
func raise(err error) error {
	switch {
	case errors.Is(err, number.ErrZeroDivisor), errors.Is(err, number.ErrInexactZeroDivisor):
		return exn.New(exn.DivideByZero, "%w", err)
	case errors.Is(err, number.ErrTooLarge), errors.Is(err, number.ErrLongFraction):
		return exn.New(exn.OutOfMemory, "%w", err)
	}
	return err
}

func binary(op binaryOp) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) { return compute(m, op, args[0], args[1]) }
}

func unary(op unaryOp) vm.Func {
	asBinary := func(v, _ value.Value) (value.Value, error) { return op(v) }
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		return compute(m, asBinary, args[0], zero)
	}
}

// total is unary for what cannot fail.
func total(op func(value.Value) value.Value) vm.Func {
	return unary(func(v value.Value) (value.Value, error) { return op(v), nil })
}

// fold combines the arguments from the left. A lone argument is combined with identity, unless
// that is Absent.
func fold(identity value.Value, op binaryOp) vm.Func {
	return func(m *vm.Machine, args []value.Value) (result value.Value, err error) {
		result = identity
		if len(args) > 1 || identity == value.Absent {
			result, args = args[0], args[1:]
		}
		for _, arg := range args {
			if result, err = compute(m, op, result, arg); err != nil {
				break
			}
		}
		return result, err
	}
}

// keepingExactness does op on the exact value of v, and gives a float if v is one.
func keepingExactness(op func(value.Value) value.Value) vm.Func {
	return total(func(v value.Value) value.Value {
		if v.IsFlonum() {
			return number.Inexact(op(number.Exact(v)))
		}
		return op(v)
	})
}
