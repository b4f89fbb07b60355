package compile

import (
	"strings"

	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func (f *function) call(e *ir.Call, t target) {
	if t.use == returned {
		f.allocate(max(len(e.Args)-int(f.top/vm.RegisterSize), 0)) // The frame lies above a tail call's arguments.
	}
	frame := f.allocate(vm.FrameHeader)
	instr := vm.Instr{Op: vm.OpCall, A: frame, B: frame, C: int32(len(e.Args))}
	callee, _ := f.constant(e.Fn)
	native := vm.AsNative(callee)
	global, isGlobal := e.Fn.(*ir.Global)
	padding := 0
	switch {
	case len(e.Keywords) > 0:
		instr.Op, instr.K = vm.OpCallKeywords, value.NewVector(e.Keywords)
	case native != nil && native.Pads(len(e.Args)):
		instr.Op, instr.K = vm.OpCallNative, callee
		padding = max(native.Required+native.Optional+len(native.Keywords)-len(e.Args), 0)
	case isGlobal && !global.Cell.Assigned && global.Cell.Hint == nil:
		// An unknown name has a hint, and takes the other way, to be reported before its arguments.
		instr.Op, instr.K = vm.OpCallGlobal, vm.Operand(global.Cell)
	}
	if instr.Op == vm.OpCall || instr.Op == vm.OpCallKeywords {
		f.compile(e.Fn, into(frame+vm.RegisterSize))
	}
	switch {
	case t.use == returned && instr.Op == vm.OpCall:
		instr.Op = vm.OpTailCall
		f.tailArguments(e)
	case t.use == returned && instr.Op == vm.OpCallGlobal:
		instr.Op = vm.OpTailCallGlobal
		f.tailArguments(e)
	case instr.Op == vm.OpCallGlobal && len(e.Args) == 1:
		f.onlyArgument(e.Args[0])
	default:
		for _, arg := range e.Args {
			f.compile(arg, into(f.allocate(1)))
		}
	}
	for range padding {
		f.give(value.Absent, into(f.allocate(1)), e.Pos)
		instr.C++
	}
	if instr.Op == vm.OpCallNative && vm.BuiltinName(callee) == "map" && len(e.Args) == 2 {
		f.mapLoop(frame, e.Pos)
	}
	switch t.use {
	case single:
		instr.A = t.register
	case packed:
		instr.A, instr.Flags = t.register, vm.AnyResults
	case returned:
		instr.Flags = vm.Tail
	default:
		instr.Flags = vm.AnyResults
	}
	f.emit(instr, e.Pos)
	f.finish(instr.A, t, e.Pos)
}

// mapLoop emits the shortcut for a call of map over one list, whose arguments are in frame.
func (f *function) mapLoop(frame register, pos source.Pos) {
	inner := f.allocate(vm.FrameHeader + 1)
	f.emit(vm.Instr{Op: vm.OpMapStart, B: frame}, pos)
	f.emit(vm.Instr{Op: vm.OpCall, A: inner, B: inner, C: 1}, pos)
	f.emit(vm.Instr{Op: vm.OpMapNext, B: frame}, pos)
}

// tailArguments puts the arguments of e in the first registers, where the procedure that replaces this one finds them.
func (f *function) tailArguments(e *ir.Call) {
	f.allocate(len(e.Args)) // A builtin finds them in the frame.
	f.assignAtOnce(e.Args, e.Pos, func(i int) (register, bool) { return register(i) * vm.RegisterSize, true })
}

// onlyArgument evaluates the one argument of a global procedure, which may turn out to be a struct's accessor.
func (f *function) onlyArgument(arg ir.Expr) {
	to := f.allocate(1)
	if home, ok := f.home(arg); ok {
		f.emit(vm.Instr{Op: vm.OpArgument, A: to, B: home}, arg.Position())
	} else {
		f.compile(arg, into(to))
	}
}

// fetch compiles a call of a builtin that has a vm.Fetcher for it, and reports whether e is one.
func (f *function) fetch(e *ir.Call, t target) bool {
	callee, _ := f.constant(e.Fn)
	native, count := vm.AsNative(callee), len(e.Args)
	isIndexing := len(e.Keywords) == 0 && (count == 2 || count == 3)
	if !isIndexing || native == nil || native.Fetching == nil || !native.Exactly(count) {
		return false
	}
	var between []value.Value
	if count == 3 {
		middle, ok := f.constant(e.Args[1])
		if !ok {
			return false
		}
		between = []value.Value{middle}
	}
	fetcher := native.Fetching(between)
	if fetcher == nil {
		return false
	}
	fetcher.Between = between
	instr := vm.Instr{Op: vm.OpFetch, A: f.resultRegister(t), K: vm.Operand(fetcher)}
	if fetcher.Fetch == nil {
		instr.Op = vm.OpLoad
	} else if strings.TrimPrefix(vm.BuiltinName(callee), "unsafe-") == "string-ref" {
		instr.Op = vm.OpStringRef
	}
	instr.B = f.operand(e.Args[0], e.Args[count-1])
	instr.C = f.operand(e.Args[count-1])
	f.emitNoted(instr, vm.Note{Pos: e.Pos, Builtin: native, Operands: count})
	f.finish(instr.A, t, e.Pos)
	return true
}
