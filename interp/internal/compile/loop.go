package compile

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func (f *function) loop(e *ir.Loop, t target) {
	for i, v := range e.Vars {
		f.compile(e.Inits[i], into(f.place([]*ir.Var{v})))
	}
	if f.loops == nil {
		f.loops = map[*ir.Loop]int{}
	}
	f.loops[e] = len(f.proto.Code)
	f.boxShared(e.Vars, e.Pos)
	f.compile(e.Body, t)
}

// continueLoop gives the loop's variables their next values, and jumps back.
func (f *function) continueLoop(e *ir.Continue) {
	start := f.loops[e.Loop]
	counter := f.counter(e)
	f.assignAtOnce(e.Args, e.Pos, func(i int) (register, bool) {
		return f.variables[e.Loop.Vars[i]].register, i != counter
	})
	if counter >= 0 {
		step := f.proto.Code[start]
		step.Op, step.A = vm.OpStep, f.distanceTo(start+1)
		if step.Flags&vm.ConstOperand != 0 {
			step.Op = vm.OpStepK
		}
		f.emit(step, e.Pos)
		f.compile(e.Args[counter], into(step.B))
	}
	f.emit(vm.Instr{Op: vm.OpLoop, A: f.distanceTo(start)}, e.Pos)
}

// assignAtOnce evaluates args into their homes, each in place unless an argument that is still to come reads what is
// there. It passes over those that homeOf does not want.
func (f *function) assignAtOnce(args []ir.Expr, pos source.Pos, homeOf func(i int) (home register, wanted bool)) {
	type move struct{ to, from register }
	var moves []move
	for i, arg := range args {
		home, wanted := homeOf(i)
		if from, ok := f.home(arg); !wanted || ok && from == home && !arg.(*ir.Local).Var.Assigned {
			continue
		}
		to := home
		usesHome := func(later ir.Expr) bool { return f.mayUse(later, home) }
		if len(args)-i > widestLoop || slices.ContainsFunc(args[i+1:], usesHome) {
			to = f.allocate(1)
			moves = append(moves, move{home, to})
		}
		f.compile(arg, into(to))
	}
	for _, m := range moves {
		f.move(m.to, m.from, pos)
	}
}

// widestLoop bounds the search for arguments that can be computed in place.
const widestLoop = 16

// mayUse reports whether e may read or assign the variable in r, under any of its names.
func (f *function) mayUse(e ir.Expr, r register) bool {
	return search(e, func(e ir.Expr) bool {
		var v *ir.Var
		switch e := e.(type) {
		case *ir.Local:
			v = e.Var
		case *ir.SetLocal:
			v = e.Var
		default:
			return false
		}
		return f.owns(v) && f.variables[v].register == r
	})
}

// counter is the index of the argument that adds one to the variable which the loop's first
// instruction compares with a limit, or -1. That instruction must go on when the variable is less.
func (f *function) counter(e *ir.Continue) int {
	start := f.loops[e.Loop]
	if start == len(f.proto.Code) {
		return -1
	}
	test := f.proto.Code[start]
	switch test.Op {
	case vm.OpIfLess, vm.OpIfLessK, vm.OpIfAtMost, vm.OpIfAtMostK:
		if test.When {
			return -1
		}
	case vm.OpIfAtLeast, vm.OpIfAtLeastK, vm.OpIfGreater, vm.OpIfGreaterK, vm.OpIfNumEqual, vm.OpIfNumEqualK:
		if !test.When {
			return -1
		}
	default:
		return -1
	}
	for i, v := range e.Loop.Vars {
		if f.variables[v].register == test.B && !v.Assigned && f.isSuccessor(e.Args[i], test.B) {
			return i
		}
	}
	return -1
}

func (f *function) isSuccessor(e ir.Expr, of register) bool {
	call, ok := e.(*ir.Call)
	if !ok || len(call.Keywords) > 0 {
		return false
	}
	isCounter := func(e ir.Expr) bool { home, ok := f.home(e); return ok && home == of }
	isOne := func(e ir.Expr) bool { c, ok := f.constant(e); return ok && c == value.Int(1) }
	switch args := call.Args; ir.BuiltinName(call.Fn) {
	case "add1":
		return len(args) == 1 && isCounter(args[0])
	case "+", "fx+", "unsafe-fx+":
		return len(args) == 2 && (isCounter(args[0]) && isOne(args[1]) || isOne(args[0]) && isCounter(args[1]))
	}
	return false
}
