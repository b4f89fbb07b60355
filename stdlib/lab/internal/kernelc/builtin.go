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
	write       func(u *unit, c invocation) value
	// isPure has the host compute the result where it knows all the arguments.
	isPure bool
}

// An invocation is one call of a builtin.
type invocation struct {
	proc interp.Value
	args []value
	at   callSite
	// tail is where the result will go. A builtin may hand it there itself, and then gives nil.
	tail *exit
}

const variadic = -1

func impure(least, most int, write func(u *unit, args []value) value) builtin {
	return builtin{least: least, most: most, write: func(u *unit, c invocation) value { return write(u, c.args) }}
}

func pure(least, most int, write func(u *unit, args []value) value) builtin {
	b := impure(least, most, write)
	b.isPure = true
	return b
}

func unary[V value](write func(u *unit, x *number) V) builtin {
	return pure(1, 1, func(u *unit, args []value) value { return write(u, u.number(args[0])) })
}

func dyadic[V value](write func(u *unit, a, b *number) V) builtin {
	return pure(2, 2, func(u *unit, args []value) value { return write(u, u.number(args[0]), u.number(args[1])) })
}

// folding applies op from the left. With no arguments the host gives the identity.
func folding(least int, op func(u *unit, a, b *number) *number) builtin {
	return pure(least, variadic, func(u *unit, args []value) value {
		result := u.number(args[0])
		for _, arg := range args[1:] {
			result = op(u, result, u.number(arg))
		}
		return result
	})
}

type builtins map[string]builtin

// add enters b under each of some names, which spaces separate.
func (t builtins) add(names string, b builtin) {
	for name := range strings.FieldsSeq(names) {
		t[name] = b
	}
}

// allBuiltins is set by init, since the builtins refer to it through apply.
var allBuiltins func() builtins

func init() { allBuiltins = sync.OnceValue(makeBuiltins) }

func makeBuiltins() builtins {
	t := builtins{}
	t.addArithmetic()
	t.addComparisons()
	t.addMath()
	t.addBits()
	t.addComplex()
	t.addLists()
	t.addListLoops()
	t.addVectors()
	t.addArrays()
	t.addWorkItems()
	t.addReports()
	t.addFuse()
	const ofBoth = "+ - * = < > <= >= min max abs "
	const ofFloats = "/ sqrt exp log expt sin cos tan asin acos atan floor ceiling round truncate"
	for name := range strings.FieldsSeq(ofBoth + ofFloats) {
		t["fl"+name] = t[name]
	}
	for name := range strings.FieldsSeq(ofBoth + "quotient remainder modulo") {
		t["fx"+name] = t[name]
	}
	for name := range strings.FieldsSeq("and ior xor not") {
		t["fx"+name] = t["bitwise-"+name]
	}
	return t
}

// builtinFor finds how the device does f, and fails if it cannot.
func (u *unit) builtinFor(f interp.Value) builtin {
	module, name := f.Builtin()
	if !strings.HasPrefix(module, "racket") && module != "opencl/lab" {
		return u.madeProcedure(f)
	}
	if module == "opencl/lab" {
		name = strings.TrimPrefix(name, "%")
	}
	u.who = name
	b, ok := allBuiltins()[strings.TrimPrefix(name, "unsafe-")]
	if !ok && strings.HasPrefix(name, "%") {
		u.fail("this form cannot run on a device: %s", reasonAgainst(name))
	}
	if !ok {
		u.failIn("cannot run on a device: %s%s", reasonAgainst(name), u.inFuse(NameItFirst))
	}
	return b
}

// madeProcedure is builtinFor a procedure that struct, define-device-struct or c-function made.
func (u *unit) madeProcedure(f interp.Value) builtin {
	u.who = "application"
	if f.Kind() != interp.KindProcedure {
		u.mismatch(datum{f}, "a procedure")
	}
	if b, ok := u.structProcedure(f); ok {
		return b
	}
	if t, ok := u.host.Type(f); ok {
		u.who = t.Name
		return impure(len(t.Fields), len(t.Fields), func(u *unit, args []value) value {
			return u.asType(u.deviceType(datum{f}), listOf(args...))
		})
	}
	if c, ok := f.Object().(*CFunction); ok {
		u.who = c.routine.Name
		return impure(len(c.params), len(c.params), c.write)
	}
	u.fail("%s cannot run on a device, which takes only arithmetic, "+
		"and procedures that lambda or define makes directly", f)
	return builtin{}
}

// reasons say why a builtin is missing, by a part of its name.
var reasons = []struct{ parts, reason string }{
	{"random", "it has no generator with a state; use random-uniform, or pass an array from array-random"},
	{"display print write read newline port file", "it has no input or output, but for printf"},
	{"raise exn handler exit continuation call/ dynamic-wind", "it has no exceptions or jumps, but for error"},
	{"string symbol char format regexp", "it has no text"},
	{"array", "there an array has only array-ref, array-set!, array-shape, array-size and the atomic operations"},
	{"struct", "define the struct outside the procedure"},
	{"list vector hash box set bytes filter stream sort", "it cannot allocate, or reach the host's data; " +
		"use an array, or a list whose length is known beforehand"},
}

func reasonAgainst(name string) string {
	isInName := func(part string) bool { return strings.Contains(name, part) }
	for _, r := range reasons {
		if slices.ContainsFunc(strings.Fields(r.parts), isInName) {
			return r.reason
		}
	}
	return "it has only numbers, booleans, lists, structs and arrays, and this is not among their operations"
}

func (u *unit) applyBuiltin(f interp.Value, args []value, at callSite, tail *exit) value {
	u.spend()
	b := u.builtinFor(f)
	if len(at.keywords) > 0 {
		u.failIn("takes no keywords on a device")
	}
	if n := len(args); n < b.least || b.most != variadic && n > b.most {
		u.failIn("arity mismatch; on a device it cannot take %s", wording.Count(n, "argument"))
	}
	if !b.isPure {
		result := b.write(u, invocation{f, args, at, tail})
		if result == nil {
			return nil
		}
		return u.give(tail, result)
	}
	if constants, areKnown := constantsOf(args); areKnown {
		return u.give(tail, u.fold(f, constants, args))
	}
	return u.give(tail, withSources(b.write(u, invocation{args: args}), sourcesOf(listOf(args...))))
}

// withSources is v as something that was computed from those sources.
func withSources(v value, from sources) value {
	if len(from) == 0 {
		return v
	}
	switch v := v.(type) {
	case *number:
		copied := *v
		copied.sources = from
		return &copied
	case *boolean:
		copied := *v
		copied.sources = from
		return &copied
	}
	return v
}

// fold has the host apply f to the constants that args stand for.
func (u *unit) fold(f interp.Value, constants []interp.Value, args []value) value {
	result, err := u.in.Apply(f, constants...)
	if err == nil {
		return u.literal(result)
	}
	if errors.Is(err, interp.ErrStepLimit) || u.in.Context().Err() != nil {
		u.abort(err)
	}
	u.specialise(sourcesOf(listOf(args...)), byValue) // a captured test may make this path dead
	u.fail("%s", MessageOf(err))
	return nil
}

// MessageOf is the text of an error of the host, without its place.
func MessageOf(err error) string {
	if e, ok := errors.AsType[*interp.Error](err); ok {
		return e.Message
	}
	return err.Error()
}
