package compile

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A target says what becomes of an expression's results. Its register is written last of all, so
// the expression may read the variable that lives there.
type target struct {
	use      use
	register register
	count    int
}

type use uint8

const (
	single   use = iota // one value, into register
	several             // count values, into the registers from register
	packed              // any number of values, as one, into register
	dropped             // any number of values, for nothing
	returned            // in tail position
)

func into(r register) target { return target{use: single, register: r} }

func (f *function) compile(e ir.Expr, t target) {
	top := f.top
	f.compileInPlace(e, t)
	f.top = top
}

func (f *function) compileInPlace(e ir.Expr, t target) {
	pos := e.Position()
	if c, ok := f.constant(e); ok {
		f.give(c, t, pos)
		return
	}
	if home, ok := f.home(e); ok {
		f.finish(home, t, pos)
		return
	}
	switch e := e.(type) {
	case *ir.Local:
		to := f.resultRegister(t)
		f.load(e, to)
		f.finish(to, t, pos)
	case *ir.Global:
		to := f.resultRegister(t)
		f.emit(vm.Instr{Op: vm.OpGlobal, A: to, K: vm.Operand(e.Cell)}, pos)
		f.finish(to, t, pos)
	case *ir.Lambda:
		to := f.resultRegister(t)
		f.closure(e, to)
		f.finish(to, t, pos)
	case *ir.SetLocal:
		f.store(e)
		f.give(value.Void, t, pos)
	case *ir.SetGlobal:
		op := vm.OpSetGlobal
		if e.Define {
			op = vm.OpDefine
		}
		f.emit(vm.Instr{Op: op, B: f.operand(e.Value), K: vm.Operand(e.Cell)}, pos)
		f.give(value.Void, t, pos)
	case *ir.If:
		f.conditional(e, t)
	case *ir.Block:
		if or := asConditional(e); or != nil && f.isInlineTest(or.Test) {
			f.conditional(or, t) // A test that holds gives #t, so its value need not be kept.
			return
		}
		for _, s := range e.Steps {
			f.step(s, pos)
		}
		f.compile(e.Body, t)
	case *ir.Loop:
		f.loop(e, t)
	case *ir.Continue:
		f.continueLoop(e)
	case *ir.Call:
		if !f.inline(e, t) && !f.fetch(e, t) {
			f.call(e, t)
		}
	}
}

// resultRegister is where to compute the result for t, before finish.
func (f *function) resultRegister(t target) register {
	if t.use == single || t.use == packed {
		return t.register
	}
	return f.allocate(1)
}

// finish hands what is in the register from to t.
func (f *function) finish(from register, t target, pos source.Pos) {
	switch t.use {
	case single, packed:
		f.move(t.register, from, pos)
	case several:
		f.emit(vm.Instr{Op: vm.OpUnpack, A: t.register, B: from, C: int32(t.count)}, pos)
	case returned:
		f.emit(vm.Instr{Op: vm.OpReturn, B: from}, pos)
	}
}

func (f *function) give(v value.Value, t target, pos source.Pos) {
	if t.use == returned && !v.Is(value.KindValues) {
		f.emit(vm.Instr{Op: vm.OpReturnK, K: v}, pos)
	} else if t.use != dropped {
		to := f.resultRegister(t)
		f.emit(vm.Instr{Op: vm.OpConst, A: to, K: v}, pos)
		f.finish(to, t, pos)
	}
}

// operand is a register with the value of e that stays so while later are evaluated.
func (f *function) operand(e ir.Expr, later ...ir.Expr) register {
	if home, ok := f.home(e); ok && (!e.(*ir.Local).Var.Assigned || !slices.ContainsFunc(later, mayAssign)) {
		return home
	}
	to := f.allocate(1)
	f.compile(e, into(to))
	return to
}

// search reports whether e or a part of it may pass test. It gives up, saying yes, on a large e,
// so that compiling stays linear.
func search(e ir.Expr, test func(ir.Expr) bool) bool {
	budget, found := 200, false
	var visit func(ir.Expr)
	visit = func(e ir.Expr) {
		if budget--; !found {
			if found = budget < 0 || test(e); !found {
				ir.Children(e, visit)
			}
		}
	}
	visit(e)
	return found
}

func mayAssign(e ir.Expr) bool {
	return search(e, func(e ir.Expr) bool { _, ok := e.(*ir.SetLocal); return ok })
}

func (f *function) conditional(e *ir.If, t target) {
	var otherwise, end label
	f.branch(e.Test, false, &otherwise)
	f.compile(e.Then, t)
	if _, nothingElse := e.Else.(*ir.Const); !nothingElse || t.use != dropped {
		f.jump(&end, e.Pos)
	}
	f.land(otherwise)
	f.compile(e.Else, t)
	f.land(end)
}

// branch jumps to l if the truth of e is when, and otherwise goes on.
func (f *function) branch(e ir.Expr, when bool, l *label) {
	top := f.top
	defer func() { f.top = top }()
	if c, ok := f.constant(e); ok {
		if c.Truthy() == when {
			f.jump(l, e.Position())
		}
		return
	}
	if or := asConditional(e); or != nil {
		e = or
	}
	switch e := e.(type) {
	case *ir.If:
		f.branchOnConditional(e, when, l)
		return
	case *ir.Block:
		for _, s := range e.Steps {
			f.step(s, e.Pos)
		}
		f.branch(e.Body, when, l)
		return
	case *ir.Call:
		if f.inlineTest(e, when, l) {
			return
		}
	}
	*l = append(*l, f.emit(vm.Instr{Op: vm.OpIfTrue, B: f.operand(e), When: when}, e.Position()))
}

// asConditional turns (or a b) into (if a #t b), which needs no variable for a. It is nil for any other expression.
func asConditional(e ir.Expr) *ir.If {
	block, ok := e.(*ir.Block)
	if !ok || len(block.Steps) != 1 || block.Steps[0].Kind != ir.Bind || len(block.Steps[0].Vars) != 1 {
		return nil
	}
	// Only the variables that the expander makes for itself have no counted uses.
	kept := block.Steps[0].Vars[0]
	if or, ok := block.Body.(*ir.If); ok && kept.Uses == 0 && or.Test == or.Then {
		return &ir.If{At: or.At, Test: block.Steps[0].Exprs[0], Then: &ir.Const{At: or.At, Value: value.True}, Else: or.Else}
	}
	return nil
}

func (f *function) branchOnConditional(e *ir.If, when bool, l *label) {
	var end label
	// An arm that is a constant settles the matter, so the test jumps straight to the outcome.
	outcome := func(c value.Value) *label {
		if c.Truthy() == when {
			return l
		}
		return &end
	}
	if c, ok := f.constant(e.Else); ok {
		f.branch(e.Test, false, outcome(c))
		f.branch(e.Then, when, l)
	} else if c, ok := f.constant(e.Then); ok {
		f.branch(e.Test, true, outcome(c))
		f.branch(e.Else, when, l)
	} else {
		var otherwise label
		f.branch(e.Test, false, &otherwise)
		f.branch(e.Then, when, l)
		f.jump(&end, e.Pos)
		f.land(otherwise)
		f.branch(e.Else, when, l)
	}
	f.land(end)
}
