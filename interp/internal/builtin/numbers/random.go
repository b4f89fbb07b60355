package numbers

import (
	"fmt"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func randomDecls() []library.Decl {
	return []library.Decl{
		decl("(random [from] [to] [generator])",
			"A random float between 0 and 1; with one integer, an integer from 0 up to it; with two, from the first up to the second. A generator may come last.",
			"(begin (random-seed 7) (< (random 10) 10)) => #t", random),
		decl("(random-seed seed)", "Restarts the current generator, which then gives the numbers that Racket's does.",
			"(begin (random-seed 42) (random 1 2)) => 1", randomSeed),
		{
			Sig: "current-pseudo-random-generator", Doc: "The parameter that holds the generator which random uses.",
			Example: "(pseudo-random-generator? (current-pseudo-random-generator)) => #t",
			Make: func(m *vm.Machine) value.Value {
				return vm.Local(m, newRandomState).Procedure("current-pseudo-random-generator")
			},
		},
		decl("(make-pseudo-random-generator)", "Makes a generator with an unpredictable seed.", "(random 1 (make-pseudo-random-generator)) => 0",
			func(*vm.Machine, []value.Value) (value.Value, error) { return value.Object(newGenerator()), nil }),
		decl("(pseudo-random-generator? v)", "Whether v is a generator.", "(pseudo-random-generator? 1) => #f", library.Predicate(value.Holds[*generator])),
		decl("(pseudo-random-generator-vector? v)", "Whether v is a vector that can be a generator's state.", "(pseudo-random-generator-vector? #(1 2 3 4 5 6)) => #t",
			library.Predicate(func(v value.Value) bool { return generatorFrom(v) != nil })),
		decl("(pseudo-random-generator->vector generator:pseudo-random-generator)", "The state of generator, as six integers.",
			"(vector-length (pseudo-random-generator->vector (current-pseudo-random-generator))) => 6", generatorState),
		decl("(vector->pseudo-random-generator state)", "Makes a generator with this state.",
			"(pseudo-random-generator->vector (vector->pseudo-random-generator #(1 2 3 4 5 6))) => '#(1 2 3 4 5 6)",
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				g := new(generator)
				return value.Object(g), g.restore(args[0])
			}),
		decl("(vector->pseudo-random-generator! generator:pseudo-random-generator state)", "Gives generator this state.",
			"(void? (vector->pseudo-random-generator! (make-pseudo-random-generator) #(1 2 3 4 5 6))) => #t",
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Void, asGenerator(args[0]).restore(args[1])
			}),
	}
}

type randomState struct{ vm.Parameter }

func newRandomState(*vm.Machine) *randomState {
	return &randomState{vm.Parameter{Current: value.Object(newGenerator()), Guard: func(_ *vm.Machine, v value.Value) (value.Value, error) {
		if asGenerator(v) == nil {
			return v, vm.WrongType("pseudo-random-generator?", v)
		}
		return v, nil
	}}}
}

func asGenerator(v value.Value) *generator {
	g, _ := value.As[*generator](v)
	return g
}

func currentGenerator(m *vm.Machine) *generator {
	return asGenerator(vm.Local(m, newRandomState).Current)
}

// RandomBelow draws as (random n) does.
func RandomBelow(m *vm.Machine, n int) int { return int(currentGenerator(m).below(int64(n))) }

// Random is what (random) gives.
func Random(m *vm.Machine) float64 { return currentGenerator(m).float() }

func random(m *vm.Machine, args []value.Value) (value.Value, error) {
	for len(args) > 0 && args[len(args)-1] == value.Absent {
		args = args[:len(args)-1]
	}
	var g *generator
	if last := len(args) - 1; last >= 0 && asGenerator(args[last]) != nil {
		g, args = asGenerator(args[last]), args[:last]
	} else {
		g = currentGenerator(m)
	}
	switch len(args) {
	case 0:
		return value.Float(g.float()), nil
	case 1:
		if !isSpan(args[0]) {
			return zero, vm.WrongType(fmt.Sprintf("(or/c (integer-in 1 %d) pseudo-random-generator?)", int64(modulus1)), args[0])
		}
		return value.Int(g.below(args[0].Int64())), nil
	case 2:
		return randomBetween(g, args[0], args[1])
	}
	return zero, vm.WrongType("pseudo-random-generator?", args[2])
}

func isSpan(v value.Value) bool { return v.IsFixnum() && 1 <= v.Int64() && v.Int64() <= modulus1 }

func randomBetween(g *generator, from, to value.Value) (value.Value, error) {
	for _, bound := range [...]value.Value{from, to} {
		if !number.IsExactInteger(bound) {
			return zero, vm.WrongType("exact-integer?", bound)
		}
	}
	span, err := number.Subtract(to, from)
	if err != nil || !isSpan(span) {
		return zero, vm.WrongType(fmt.Sprintf("an integer above %s, by at most %d", vm.Describe(from), int64(modulus1)), to)
	}
	return number.Add(from, value.Int(g.below(span.Int64())))
}

func randomSeed(m *vm.Machine, args []value.Value) (value.Value, error) {
	if seed := args[0]; !seed.IsFixnum() || seed.Int64()>>31 != 0 {
		return zero, vm.WrongType("(integer-in 0 (sub1 (expt 2 31)))", seed)
	}
	currentGenerator(m).seed(uint32(args[0].Int64()))
	return value.Void, nil
}

func generatorState(_ *vm.Machine, args []value.Value) (value.Value, error) {
	var state []value.Value
	for _, term := range asGenerator(args[0]) {
		state = append(state, value.Int(term))
	}
	return value.NewVector(state), nil
}

// generatorFrom is nil unless state is valid.
func generatorFrom(state value.Value) *generator {
	g := new(generator)
	if !state.Is(value.KindVector) || len(state.Vector().Items) != len(g) {
		return nil
	}
	for i, term := range state.Vector().Items {
		if g[i] = term.Int64(); !term.IsFixnum() || g[i] < 0 || g[i] >= modulusOf(i) {
			return nil
		}
	}
	if g[0]|g[1]|g[2] == 0 || g[3]|g[4]|g[5] == 0 {
		return nil
	}
	return g
}

func (g *generator) restore(state value.Value) error {
	saved := generatorFrom(state)
	if saved == nil {
		return vm.WrongType("pseudo-random-generator-vector?", state)
	}
	*g = *saved
	return nil
}
