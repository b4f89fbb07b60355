package kernelc

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
)

// A builtin is how the device does what one of the language's procedures does.
type builtin struct {
	least, most int // arguments; a negative most is no limit
	write       func(u *unit, args []val) val
	// pure has the host compute the result where it knows all the arguments.
	pure bool
	// effect marks one whose result has a side effect.
	effect bool
}

func pure(least, most int, write func(u *unit, args []val) val) builtin {
	return builtin{least: least, most: most, write: write, pure: true}
}

func impure(least, most int, write func(u *unit, args []val) val) builtin {
	return builtin{least: least, most: most, write: write}
}

func unary(write func(u *unit, x val) val) builtin {
	return pure(1, 1, func(u *unit, args []val) val { return write(u, u.number(args[0])) })
}

func dyadic(write func(u *unit, a, b val) val) builtin {
	return pure(2, 2, func(u *unit, args []val) val { return write(u, u.number(args[0]), u.number(args[1])) })
}

// folding applies op from the left. With no arguments it is pure, so the host gives the identity.
func folding(least int, op func(u *unit, a, b val) val) builtin {
	return pure(least, -1, func(u *unit, args []val) val {
		result := u.number(args[0])
		for _, arg := range args[1:] {
			result = op(u, result, u.number(arg))
		}
		return result
	})
}

type table map[string]builtin

var builtins = sync.OnceValue(func() table {
	t := table{}
	t.addArithmetic()
	t.addComparisons()
	t.addMath()
	t.addBits()
	t.addLists()
	t.addArrays()
	t.addWorkItems()
	t.addAtomics()
	for _, name := range strings.Fields("+ - * / = < > <= >= min max abs sqrt exp log expt sin cos tan asin acos atan floor ceiling round truncate") {
		t["fl"+name] = t[name]
	}
	for _, name := range strings.Fields("+ - * = < > <= >= min max abs quotient remainder modulo") {
		t["fx"+name] = t[name]
	}
	for _, name := range strings.Fields("and ior xor not") {
		t["fx"+name] = t["bitwise-"+name]
	}
	return t
})

// lookUp finds how the device does f, and fails if it cannot.
func (u *unit) lookUp(f interp.Value) builtin {
	module, name := f.Builtin()
	if !strings.HasPrefix(module, "racket") && module != "opencl/lab" {
		u.who = "application"
		if f.Kind() != interp.KindProcedure {
			u.mismatch(u.literal(f), "a procedure")
		}
		u.fail("%s cannot run on a device, which takes only arithmetic, and procedures that lambda or define makes directly", f)
	}
	u.who = name
	b, ok := builtins()[strings.TrimPrefix(name, "unsafe-")]
	if !ok && name != "apply" && name != "call-with-values" {
		if strings.HasPrefix(name, "%") {
			u.fail("this form cannot run on a device: %s", reasonAgainst(name))
		}
		u.failIn("cannot run on a device: %s", reasonAgainst(name))
	}
	return b
}

// reasons say why a builtin is missing, by a part of its name.
var reasons = []struct{ parts, reason string }{
	{"random", "it has no generator; pass an array from array-random, or hash an index"},
	{"match", "it has no exceptions, so a match needs a last clause that takes anything"},
	{"range", "it makes no lists; write in-range directly in a clause of for"},
	{"display print write read newline port file", "it has no input or output"},
	{"error raise exn handler exit continuation call/ dynamic-wind", "it has no exceptions or jumps; give a value such as +nan.0 instead"},
	{"string symbol char format regexp", "it has no text"},
	{"array", "there an array has only array-ref, array-set!, array-shape, array-size and the atomic operations"},
	{"cons list vector hash box set struct bytes append reverse map filter fold stream", "it cannot allocate, or reach the host's data; use an array, or a loop over numbers"},
}

func reasonAgainst(name string) string {
	for _, r := range reasons {
		if slices.ContainsFunc(strings.Fields(r.parts), func(part string) bool { return strings.Contains(name, part) }) {
			return r.reason
		}
	}
	return "it has only numbers, booleans and arrays, and this is not among their operations"
}

func (u *unit) applyBuiltin(f interp.Value, args []val, keywords []string, s *site, at *interp.Code, d *dest) val {
	b := u.lookUp(f)
	switch n := len(args); {
	case len(keywords) > 0:
		u.failIn("takes no keywords on a device")
	case u.who == "apply" && n >= 2:
		return u.apply(args[0], slices.Concat(args[1:n-1], u.items(args[n-1])), nil, s, at, d)
	case u.who == "call-with-values" && n == 2:
		results := []val{u.apply(args[0], nil, nil, s, at, nil)}
		if results[0].kind == several {
			results = results[0].items
		}
		return u.apply(args[1], results, nil, s, at, d)
	case u.who == "%iterate":
		return u.give(d, u.iterate(args, s.fact(at)))
	case b.write == nil || n < b.least || b.most >= 0 && n > b.most:
		u.failIn("arity mismatch; on a device it cannot take %s", wording.Count(n, "argument"))
	}
	if b.pure && !slices.ContainsFunc(args, func(v val) bool { return !v.known }) {
		return u.give(d, u.fold(f, args))
	}
	v := b.write(u, args)
	if !v.known {
		for _, arg := range args {
			v.volatile = v.volatile || arg.volatile
			for _, x := range arg.sources {
				if !slices.Contains(v.sources, x) {
					v.sources = append(slices.Clip(v.sources), x)
				}
			}
		}
	}
	if b.effect {
		v = u.perform(v, d)
	}
	return u.give(d, v)
}

// fold has the host apply f.
func (u *unit) fold(f interp.Value, args []val) val {
	constants := make([]interp.Value, len(args))
	for i, arg := range args {
		constants[i] = arg.constant
	}
	result, err := u.in.Apply(f, constants...)
	if errors.Is(err, interp.ErrStepLimit) || err != nil && u.in.Context().Err() != nil {
		panic(bailout{err: err, final: true})
	} else if e, ok := errors.AsType[*interp.Error](err); ok {
		u.fail("%s", e.Message)
	} else if err != nil {
		u.fail("%v", err)
	}
	return u.literal(result)
}

// number is v, which must be one. Where it is #f instead, the host would have raised an error.
func (u *unit) number(v val) val {
	if v.kind != number {
		u.mismatch(v, "a number")
	}
	v.orFalse, v.present = false, expr{}
	return v
}

// exactInteger is v, which must be one.
func (u *unit) exactInteger(v val) val {
	if v = u.number(v); v.items != nil {
		u.failIn("needs an integer, but / gives a float on a device; use quotient")
	} else if v.known && !v.isInteger() {
		u.mismatch(v, "an integer of at most 64 bits")
	} else if !v.isInteger() {
		u.failIn("needs an integer, but gets a float; use exact-floor or exact-round, and quotient in place of /")
	}
	return v
}
