// Package compile turns expanded code into instructions for the VM.
package compile

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Thunk compiles e to a procedure of no arguments. It is no tail call from its frame, so that a
// trace always ends at the top-level form.
func Thunk(m *vm.Machine, e ir.Expr) value.Value {
	at, result := ir.At{Pos: e.Position()}, &ir.Var{Name: "result"}
	lambda := &ir.Lambda{At: at, Name: vm.TopLevel, Body: &ir.Block{
		At:    at,
		Steps: []ir.Step{{Kind: ir.BindAll, Vars: []*ir.Var{result}, Exprs: []ir.Expr{e}}},
		Body:  &ir.Local{At: at, Var: result},
	}}
	all := variables{}
	all.analyse(lambda, nil)
	return (&vm.Closure{Proto: compileLambda(m, lambda, all).proto}).Value()
}

// A Source is a Proto's Source.
type Source struct {
	Lambda *ir.Lambda
	// Captured is in the order of Closure.Free.
	Captured []Captured
	// Public is where package interp keeps its own form of Lambda, once it has made that.
	Public any
}

// Captured is a variable that a closure captures. If Boxed, the closure holds a value.Box of it.
type Captured struct {
	Var   *ir.Var
	Boxed bool
}

// A register is counted in bytes from the frame's base.
type register = int32

// A function is a lambda being compiled.
type function struct {
	variables
	source    *Source
	proto     *vm.Proto
	free      map[*ir.Var]int32
	loops     map[*ir.Loop]int // where each starts
	top       register         // the first free one
	reachable bool
}

func compileLambda(m *vm.Machine, lambda *ir.Lambda, all variables) *function {
	f := &function{variables: all, source: &Source{Lambda: lambda}, reachable: true}
	f.proto = &vm.Proto{Name: lambda.Name, Params: lambda.Params, Exact: -1, Source: f.source, Machine: m}
	if n := len(lambda.Vars); !lambda.Params.Rest && lambda.Params.Exactly(n) {
		f.proto.Exact = int32(n)
	}
	f.place(lambda.Vars)
	f.boxShared(lambda.Vars, lambda.Pos)
	f.compile(lambda.Body, target{use: returned})
	return f
}

// allocate takes the next n registers, and gives the first.
func (f *function) allocate(n int) register {
	first := f.top
	f.top += register(n) * vm.RegisterSize
	f.proto.FrameSize = max(f.proto.FrameSize, f.top)
	return first
}

func (f *function) emit(instr vm.Instr, pos source.Pos) int {
	return f.emitNoted(instr, vm.Note{Pos: pos})
}

func (f *function) emitNoted(instr vm.Instr, note vm.Note) int {
	f.proto.Code = append(f.proto.Code, instr)
	f.proto.Notes = append(f.proto.Notes, note)
	f.reachable = !slices.Contains([]vm.Op{vm.OpJump, vm.OpLoop, vm.OpReturn, vm.OpReturnK}, instr.Op)
	return len(f.proto.Code) - 1
}

func (f *function) move(to, from register, pos source.Pos) {
	if to != from {
		f.emit(vm.Instr{Op: vm.OpMove, A: to, B: from}, pos)
	}
}

// A label collects the jumps to a place that is still to come.
type label []int

func (f *function) jump(to *label, pos source.Pos) {
	if f.reachable {
		*to = append(*to, f.emit(vm.Instr{Op: vm.OpJump}, pos))
	}
}

// land points the jumps of l at the next instruction.
func (f *function) land(l label) {
	for _, jump := range l {
		f.proto.Code[jump].A = int32(len(f.proto.Code)-jump) * vm.InstrSize
		f.reachable = true
	}
}

// distanceTo is the jump from the next instruction back to the one at index.
func (f *function) distanceTo(index int) int32 {
	return int32(index-len(f.proto.Code)) * vm.InstrSize
}
