package vm

import (
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// slow executes an instruction that allocates, calls Go, or met what run has no short way for.
// It gives the next instruction and its registers, which may have moved.
func (m *Machine) slow(pc *Instr, r unsafe.Pointer) (*Instr, unsafe.Pointer, error) {
	base := m.index(r)
	var err error
	switch pc.Op {
	case OpTailCallGlobal:
		*at(r, pc.B+RegisterSize) = pc.cell().Value
		fallthrough
	case OpTailCall:
		for i := int32(0); i < pc.C*RegisterSize; i += RegisterSize {
			set(at(r, pc.B+headerSize+i), at(r, i))
		}
		fallthrough
	case OpCall, OpCallGlobal:
		f := *at(r, pc.B+RegisterSize)
		if n := AsNative(f); n != nil && n.Exactly(int(pc.C)) {
			return m.callKnown(pc, base, n)
		}
		if p := AsParameter(f); p != nil && pc.C == 0 {
			return m.deliver(p.Current, pc, base)
		}
		if f != value.Absent {
			return m.call(pc, base, int(pc.C), nil)
		}
		err = pc.cell().undefined(useBeforeDefinition)
	case OpCallKeywords:
		return m.call(pc, base, int(pc.C), pc.K.Vector().Items)
	case OpNewBox:
		*at(r, pc.A) = value.NewBox(*at(r, pc.B))
	case OpRecapture:
		AsClosure(*at(r, pc.B)).capture(r)
	case OpDefine:
		pc.cell().Value = *at(r, pc.B)
	case OpUnpack:
		if results := at(r, pc.B).Results(); len(results) == int(pc.C) {
			copy(m.stack[base+int(pc.A/RegisterSize):], results)
		} else {
			err = WrongResults(int(pc.C), len(results))
		}
	case OpLoop:
		if _, err = m.scratchFrame(pc, base); err == nil {
			err = m.poll()
		}
		if err == nil {
			return pc.by(pc.A), m.address(base), nil
		}
	case OpGlobal:
		err = pc.cell().undefined(useBeforeDefinition)
	case OpSetGlobal:
		err = pc.cell().undefined("assignment disallowed;\n cannot set variable before its definition")
	case OpUnbox:
		err = exn.New(exn.Variable, "undefined;\n cannot use before initialization").From(m.protoAt(base).note(pc).Variable)
	case OpReturn:
		err = WrongResults(1, len(at(r, pc.B).Results()))
		if call, below := m.caller(base); call != nil {
			pc, base = call, below
		}
	default:
		return m.callBuiltin(pc, base)
	}
	if err != nil {
		return m.fail(err, pc, base)
	}
	return pc.next(), r, nil
}

func (m *Machine) fail(err error, pc *Instr, base int) (*Instr, unsafe.Pointer, error) {
	return nil, nil, m.unwind(err, pc, base)
}

const useBeforeDefinition = "undefined;\n cannot reference an identifier before its definition"

func (c *Cell) undefined(message string) error {
	if c.Hint != nil {
		message += c.Hint()
	}
	return exn.New(exn.Variable, "%s", message).From(c.Name)
}

func (c *Closure) capture(r unsafe.Pointer) {
	for i, from := range c.Proto.Captures {
		if from.FromFree {
			set(&c.Free[i], &AsClosure(*at(r, -RegisterSize)).Free[from.Index/RegisterSize])
		} else {
			set(&c.Free[i], at(r, from.Index))
		}
	}
}

// Exactly reports whether a call with n arguments and no keywords needs no rearranging.
func (p *Params) Exactly(n int) bool {
	return len(p.Keywords) == 0 && (n == p.Required+p.Optional || p.Rest && n > p.Required+p.Optional)
}

// link fills in the link of the frame that the call pc makes, and gives that frame's base.
func (m *Machine) link(pc *Instr, base int) int {
	callee := base + int(pc.B/RegisterSize) + FrameHeader
	set(&m.stack[callee-FrameHeader], &value.Value{P: unsafe.Pointer(pc), N: m.stack[base-FrameHeader].N + 1})
	return callee
}

// callKnown calls a native that takes the arguments as they stand.
func (m *Machine) callKnown(pc *Instr, base int, n *Native) (*Instr, unsafe.Pointer, error) {
	callee := m.link(pc, base)
	m.frame, m.top = callee, callee+int(pc.C)
	result, err := n.invoke(m, m.stack[callee:m.top:m.top])
	if err == nil && result != tailCallMarker && !m.tick() {
		err = m.poll()
	}
	switch {
	case err != nil:
		return m.fail(m.Blame(n.Name, err), pc, base)
	case result == tailCallMarker:
		return m.callPending(pc, base, callee)
	}
	return m.deliver(result, pc, base)
}

// callPending makes the call that the builtin with the frame at callee has asked for in its place.
func (m *Machine) callPending(pc *Instr, base, callee int) (*Instr, unsafe.Pointer, error) {
	argc, keywords, err := m.loadPending(callee)
	if err != nil {
		return m.fail(err, pc, base)
	}
	return m.call(pc, base, argc, keywords)
}

// deliver gives the call pc its result. A tail call is followed by the return of that register.
func (m *Machine) deliver(result value.Value, pc *Instr, base int) (*Instr, unsafe.Pointer, error) {
	if result.Is(value.KindValues) && pc.Flags&(AnyResults|Tail) == 0 {
		return m.fail(WrongResults(1, len(result.Results())), pc, base)
	}
	r := m.address(base)
	set(at(r, pc.A), &result)
	return pc.next(), r, nil
}

func (m *Machine) call(pc *Instr, base, argc int, keywords []value.Value) (*Instr, unsafe.Pointer, error) {
	callee := m.link(pc, base)
	result, closure, err := m.dispatch(callee, argc, keywords)
	switch {
	case err != nil:
		return m.fail(err, pc, base)
	case closure == nil:
		return m.deliver(result, pc, base)
	case pc.Flags&Tail != 0:
		copy(m.stack[base-1:], m.stack[callee-1:callee+closure.Proto.Count()])
		callee = base
	}
	return &closure.Proto.Code[0], m.address(callee), nil
}

// Count is the number of a closure's parameters, the rest being one.
func (p *Params) Count() int {
	if p.Rest {
		return p.fixed() + 1
	}
	return p.fixed()
}

// scratchFrame makes a frame above all the registers of the one at base, as if Go had made it, for
// the instruction pc, which is no call but must run other code. The two registers below its header
// lead Site to pc and base.
func (m *Machine) scratchFrame(pc *Instr, base int) (int, error) {
	const mostOperands = 3
	below := base + int(m.protoAt(base).FrameSize/RegisterSize)
	frame := below + 2 + FrameHeader
	if err := m.ensure(frame + mostOperands); err != nil {
		return 0, err
	}
	depth := m.stack[base-FrameHeader].N
	m.stack[below] = value.Value{P: unsafe.Pointer(pc), N: depth}
	m.stack[below+1] = value.Int(base)
	m.stack[below+2] = value.Value{P: unsafe.Pointer(&returnScratch), N: depth}
	m.frame, m.top = frame, frame
	return frame, nil
}

// callBuiltin does an instruction by calling the builtin that it stands for.
func (m *Machine) callBuiltin(pc *Instr, base int) (*Instr, unsafe.Pointer, error) {
	frame, err := m.scratchFrame(pc, base)
	if err != nil {
		return m.fail(err, pc, base)
	}
	note, r := m.protoAt(base).note(pc), m.address(base)
	args := m.stack[frame : frame+note.Operands]
	pc.loadOperands(args, r)
	result, done := note.Builtin.tryQuick(args)
	if !done {
		m.top = frame + len(args)
		if result, err = m.callNative(note.Builtin, frame, len(args), nil); err != nil {
			return m.fail(err, pc, base)
		}
	}
	r = m.address(base)
	switch {
	case pc.Op >= OpIfLess:
		return pc.branch(result.Truthy()), r, nil
	case pc.Op < OpVectorSet:
		*at(r, pc.A) = result
	}
	return pc.next(), r, nil
}

// loadOperands fills in the arguments of the builtin that pc stands for.
func (pc *Instr) loadOperands(args []value.Value, r unsafe.Pointer) {
	set(&args[0], at(r, pc.B))
	switch {
	case len(args) == 3 && (pc.Op == OpFetch || pc.Op == OpLoad):
		args[1], args[2] = (*Fetcher)(pc.K.P).Between[0], *at(r, pc.C)
	case len(args) == 3:
		args[1], args[2] = *at(r, pc.C), *at(r, pc.A)
	case len(args) == 2 && pc.Flags&ConstOperand != 0:
		args[1] = pc.K
	case len(args) == 2:
		set(&args[1], at(r, pc.C))
	}
	if pc.Flags&Swapped != 0 {
		args[0], args[1] = args[1], args[0]
	}
}
