package compile

import (
	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

type variable struct {
	owner    *ir.Lambda
	captured bool
	// Closures copy what they capture, so a variable that they share and that changes lives in a box.
	boxed    bool
	register register
	constant *ir.Const // when set, the variable needs no register
}

type variables map[*ir.Var]*variable

// analyse finds the owner of each variable in e, which is within the lambda owner, and which are captured.
func (all variables) analyse(e ir.Expr, owner *ir.Lambda) {
	declare := func(vars []*ir.Var, boxed bool) {
		for _, v := range vars {
			all[v] = &variable{owner: owner, boxed: boxed}
		}
	}
	mention := func(v *ir.Var) {
		if known := all[v]; known.owner != owner {
			known.captured = true
			known.boxed = known.boxed || v.Assigned
		}
	}
	switch e := e.(type) {
	case *ir.Local:
		mention(e.Var)
	case *ir.SetLocal:
		mention(e.Var)
	case *ir.Lambda:
		owner = e
		declare(e.Vars, false)
	case *ir.Loop:
		declare(e.Vars, false)
	case *ir.Block:
		for _, step := range e.Steps {
			declare(step.Vars, step.Kind == ir.Declare)
		}
	}
	ir.Children(e, func(child ir.Expr) { all.analyse(child, owner) })
}

// place gives vars the next registers.
func (f *function) place(vars []*ir.Var) register {
	first := f.top
	for _, v := range vars {
		f.variables[v].register = f.allocate(1)
	}
	return first
}

func (f *function) boxShared(vars []*ir.Var, pos source.Pos) {
	for _, v := range vars {
		if known := f.variables[v]; known.boxed {
			f.emit(vm.Instr{Op: vm.OpNewBox, A: known.register, B: known.register}, pos)
		}
	}
}

func (f *function) owns(v *ir.Var) bool { return f.variables[v].owner == f.source.Lambda }

// capture is the place of v among the function's captured variables, in bytes.
func (f *function) capture(v *ir.Var) int32 {
	index, known := f.free[v]
	if !known {
		if f.free == nil {
			f.free = map[*ir.Var]int32{}
		}
		index = int32(len(f.free)) * vm.RegisterSize
		f.free[v] = index
		f.source.Captured = append(f.source.Captured, Captured{v, f.variables[v].boxed})
	}
	return index
}

// constant is the value of e where that is known now.
func (f *function) constant(e ir.Expr) (value.Value, bool) {
	switch e := e.(type) {
	case *ir.Const:
		return e.Value, true
	case *ir.Local:
		if c := f.variables[e.Var].constant; c != nil {
			return c.Value, true
		}
	}
	return value.Void, false
}

// home is the register that holds the value of e already, if there is one.
func (f *function) home(e ir.Expr) (register, bool) {
	local, ok := e.(*ir.Local)
	if !ok {
		return 0, false
	}
	known := f.variables[local.Var]
	return known.register, f.owns(local.Var) && !known.boxed && known.constant == nil
}

// boxOf is a register with the box of v.
func (f *function) boxOf(v *ir.Var, pos source.Pos) register {
	if f.owns(v) {
		return f.variables[v].register
	}
	box := f.allocate(1)
	f.emit(vm.Instr{Op: vm.OpFree, A: box, B: f.capture(v)}, pos)
	return box
}

func (f *function) load(e *ir.Local, to register) {
	switch known := f.variables[e.Var]; {
	case known.boxed:
		f.emitNoted(vm.Instr{Op: vm.OpUnbox, A: to, B: f.boxOf(e.Var, e.Pos)}, vm.Note{Pos: e.Pos, Variable: e.Var.Name})
	case f.owns(e.Var):
		f.move(to, known.register, e.Pos)
	default:
		f.emit(vm.Instr{Op: vm.OpFree, A: to, B: f.capture(e.Var)}, e.Pos)
	}
}

func (f *function) store(e *ir.SetLocal) {
	if known := f.variables[e.Var]; !known.boxed {
		f.compile(e.Value, into(known.register))
		return
	}
	from := f.operand(e.Value)
	f.emit(vm.Instr{Op: vm.OpSetBox, B: f.boxOf(e.Var, e.Pos), C: from}, e.Pos)
}

func (f *function) closure(e *ir.Lambda, to register) {
	inner := compileLambda(f.proto.Machine, e, f.variables)
	for _, c := range inner.source.Captured {
		capture := vm.Capture{Index: f.variables[c.Var].register}
		if !f.owns(c.Var) {
			capture = vm.Capture{Index: f.capture(c.Var), FromFree: true}
		}
		inner.proto.Captures = append(inner.proto.Captures, capture)
	}
	if len(inner.proto.Captures) == 0 {
		f.emit(vm.Instr{Op: vm.OpConst, A: to, K: (&vm.Closure{Proto: inner.proto}).Value()}, e.Pos)
		return
	}
	f.emit(vm.Instr{Op: vm.OpClosure, A: to, K: vm.Operand(inner.proto)}, e.Pos)
}

func (f *function) step(s ir.Step, pos source.Pos) {
	switch s.Kind {
	case ir.Do:
		f.compile(s.Exprs[0], target{use: dropped})
	case ir.Bind:
		if len(s.Vars) == 1 && f.alias(s.Vars[0], s.Exprs[0]) {
			return
		}
		t := target{use: several, register: f.place(s.Vars), count: len(s.Vars)}
		if t.count == 1 {
			t = into(t.register)
		}
		f.compile(s.Exprs[0], t)
		f.boxShared(s.Vars, pos)
	case ir.BindAll:
		f.compile(s.Exprs[0], target{use: packed, register: f.place(s.Vars)})
	case ir.Fix:
		f.place(s.Vars)
		var unfinished []register
		for i, v := range s.Vars {
			f.closure(s.Exprs[i].(*ir.Lambda), f.variables[v].register)
			if f.proto.Code[len(f.proto.Code)-1].Op == vm.OpClosure {
				unfinished = append(unfinished, f.variables[v].register)
			}
		}
		for _, closure := range unfinished {
			f.emit(vm.Instr{Op: vm.OpRecapture, B: closure}, pos)
		}
	case ir.Declare:
		f.place(s.Vars)
		for _, v := range s.Vars {
			f.emit(vm.Instr{Op: vm.OpConst, A: f.variables[v].register, K: value.Absent}, pos)
		}
		f.boxShared(s.Vars, pos)
	}
}

// alias makes v another name for init, where that is a constant or a variable and neither changes.
func (f *function) alias(v *ir.Var, init ir.Expr) bool {
	known := f.variables[v]
	if v.Assigned {
		return false
	}
	if c, ok := f.constant(init); ok && !known.captured {
		known.constant = &ir.Const{Value: c}
		return true
	}
	if home, ok := f.home(init); ok && !init.(*ir.Local).Var.Assigned {
		known.register = home
		return true
	}
	return false
}
