package vm

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/value"
)

const (
	// DefaultMaxDepth is how many calls may wait for a result at once.
	DefaultMaxDepth = 4_000_000
	// MaxReentries is how many of those may go through a builtin such as foldl, and so use Go's
	// stack, whose overflow cannot be recovered from.
	MaxReentries = 100_000

	firstStack = 64
	keptStack  = 1 << 16 // a larger stack is dropped when its run ends
	maxStack   = 1 << 26

	// firstLink is the depth from which links count, which tells them from values.
	firstLink = 1 << 62
)

// ErrDepthLimit is the cause of the error for recursion that is too deep.
var ErrDepthLimit = errors.New("recursion is too deep")

func (m *Machine) resetStack() {
	m.stack = make([]value.Value, firstStack)
	m.stack[0].N = firstLink
	m.frame, m.top = FrameHeader, FrameHeader
}

// ensure makes the stack longer than size. It may move.
func (m *Machine) ensure(size int) error {
	if size < len(m.stack) {
		return nil
	}
	if size >= maxStack {
		return exn.Plain(exn.OutOfMemory, "%w: the stack outgrew %d MiB", ErrDepthLimit, maxStack*int(RegisterSize)>>20)
	}
	length := min(max(size+1, 2*len(m.stack)), maxStack)
	if m.MaxMemory > 0 && int64(length)*int64(RegisterSize) > m.MaxMemory {
		return exn.Plain(exn.OutOfMemory, "%w", fmt.Errorf("%w: %w: the stack outgrew the limit of %d bytes", ErrMemoryLimit, ErrDepthLimit, m.MaxMemory))
	}
	grown := make([]value.Value, length)
	copy(grown, m.stack)
	m.stack = grown
	return nil
}

func tooDeep(limit int64, what string) error {
	return exn.Plain(exn.OutOfMemory, "%w: more than %d %s; does it ever end?", ErrDepthLimit, limit, what)
}

// DropGarbage forgets what finished calls left on the stack, so that it can be collected.
func (m *Machine) DropGarbage() { clear(m.stack[m.top:]) }

func (m *Machine) address(index int) unsafe.Pointer { return unsafe.Pointer(&m.stack[index]) }

func (m *Machine) index(r unsafe.Pointer) int {
	return int((uintptr(r) - uintptr(unsafe.Pointer(unsafe.SliceData(m.stack)))) / uintptr(RegisterSize))
}

// caller is the instruction that made the frame at base, and the base of the frame that it is in.
// The instruction is nil if Go made the call.
func (m *Machine) caller(base int) (*Instr, int) {
	pc := (*Instr)(m.stack[base-FrameHeader].P)
	if pc == nil || pc.Op == OpHalt {
		return nil, 0
	}
	return pc, base - FrameHeader - int(pc.B/RegisterSize)
}

func (m *Machine) protoAt(base int) *Proto { return AsClosure(m.stack[base-1]).Proto }

// Site is the place in the user's script from which the running builtin was called.
func (m *Machine) Site() source.Pos {
	for base := m.frame; base > FrameHeader; {
		pc, below := m.caller(base)
		if header := base - FrameHeader; m.stack[header].P == unsafe.Pointer(&returnScratch) {
			pc, below = (*Instr)(m.stack[header-2].P), m.stack[header-1].Int()
		}
		if pc == nil {
			base = m.stack[base-FrameHeader-1].Int()
			continue
		}
		if pos := m.protoAt(below).note(pc).Pos; pos.InScript() {
			return pos
		}
		base = below
	}
	return source.Pos{}
}

// unwind adds to err the frames that it leaves: from pc in the frame at base, out to the one that
// Go called.
func (m *Machine) unwind(err error, pc *Instr, base int) error {
	if _, escaping := err.(*Escape); escaping { //nolint:errorlint // never wrapped here
		return err
	}
	e := exn.Wrap(err).From("")
	for pc != nil {
		proto := m.protoAt(base)
		if pos := proto.note(pc).Pos; pos.InScript() {
			e.At(pos).Trace.Add(exn.Frame{Name: proto.Name, Pos: pos})
		}
		pc, base = m.caller(base)
	}
	return e
}

// An Escape is the error on which the results of an escape continuation travel to their receiver.
type Escape struct{ Results value.Value }

func (*Escape) Error() string { return "jump to an escape continuation" }
