package vm

import (
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// Over a short list, the builtin map spends most of its time on going from Lisp to Go and back. So (map f list)
// compiles to a loop, which copies the list and then replaces each element of the copy with what f gives for it:
//
//	OpMapStart    makes the copy, or else jumps to the last line
//	OpCall        calls f on an element
//	OpMapNext     stores the result, and jumps back for the next; at the end it skips the last line
//	OpCallNative  calls the builtin, which knows every other case and every error

// A mapFrame is the registers of that loop, from the B of its first instruction. They start as the builtin's frame.
type mapFrame struct {
	copied  value.Value // in the place of the link
	_       value.Value
	f, rest value.Value

	// The frame of the call of f, whose result takes the place of its link.
	result, callee, argument value.Value
}

func (pc *Instr) mapFrame(r unsafe.Pointer) *mapFrame { return (*mapFrame)(unsafe.Add(r, pc.B)) }

// prepareCall makes ready to call f on the first element of rest.
func (frame *mapFrame) prepareCall() {
	set(&frame.callee, &frame.f)
	set(&frame.argument, &frame.rest.Pair().Car)
}

//go:noinline
func (pc *Instr) startMap(r unsafe.Pointer) (*Instr, unsafe.Pointer) {
	frame := pc.mapFrame(r)
	if f := AsClosure(frame.f); f != nil && f.Proto.Exact == 1 && frame.rest.IsPair() {
		if copied, ok := value.CopyShort(frame.rest, value.Null); ok {
			frame.copied, frame.rest = copied, copied
			frame.prepareCall()
			return pc.next(), r
		}
	}
	const toBuiltin = 3 * InstrSize
	return pc.by(toBuiltin), r
}
