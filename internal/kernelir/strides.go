package kernelir

import "fmt"

// A spread says how a value differs between work-items that are neighbours in dimension 0.
type spread uint8

const (
	same spread = iota // or not known, as for what is loaded
	near
	far
)

// farFactor is the least constant by which an index is spread far: 32 floats are a cache line.
const farFactor = 32

// FarAccess gives the place of a load from array, or a store to it, at which neighbouring work-items are far apart.
// It is for a caller who has seen that there is one. If it cannot tell which, it gives that of the first of them all.
func (f *Func) FarAccess(array *Var, isStore bool) Place {
	s := &spreads{array: array, isStore: isStore, vars: map[*Var]spread{}, calls: map[string]spread{}}
	s.function(f)
	if s.firstFar != 0 {
		return s.firstFar
	}
	return s.first
}

type spreads struct {
	array   *Var
	isStore bool
	vars    map[*Var]spread
	calls   map[string]spread // by function and the spreads of its arguments

	first, firstFar Place
}

// function goes through the statements once, in order, and gives the spread of the results.
func (s *spreads) function(f *Func) (result spread) {
	walk(f.Body, func(stmt *Stmt) {
		value := same
		for _, arg := range stmt.Args {
			value = max(value, s.of(arg, stmt.Place))
		}
		for _, v := range stmt.Vars {
			s.vars[v] = max(s.vars[v], value)
		}
		if stmt.Kind == Return {
			result = max(result, value)
		}
	})
	return result
}

func (s *spreads) of(e *Expr, place Place) spread {
	if e.Place != 0 {
		place = e.Place
	}
	args, widest := make([]spread, len(e.Args)), same
	for i, arg := range e.Args {
		args[i] = s.of(arg, place)
		widest = max(widest, args[i])
	}
	switch e.Op {
	case OpRef:
		return s.vars[e.Var]
	case OpWorkItem:
		if q := Query(e.Index); (q == GlobalID || q == LocalID) && e.Args[0].isInt(0) {
			return near
		}
	case OpMul:
		isSmall := func(factor *Expr) bool { return factor.Op == OpConst && factor.bits < farFactor }
		if widest == near && !isSmall(e.Args[0]) && !isSmall(e.Args[1]) {
			return far
		}
	case OpLoad, OpStore, OpAtomic:
		if e.Args[0].Var == s.array && (e.Op != OpLoad) == s.isStore {
			s.note(place, args[1])
		}
		return same
	case OpCall:
		return s.call(e.Func, args)
	}
	return widest
}

func (s *spreads) note(place Place, index spread) {
	if s.first == 0 {
		s.first = place
	}
	if s.firstFar == 0 && index == far {
		s.firstFar = place
	}
}

func (s *spreads) call(f *Func, args []spread) spread {
	key := fmt.Sprintf("%p%v", f, args)
	result, ok := s.calls[key]
	if !ok {
		for i, param := range f.Params {
			s.vars[param] = args[i]
		}
		result = s.function(f)
		s.calls[key] = result
	}
	return result
}
