package vm

import (
	"math"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// An Op is an operation. Below, A, B and C stand for the registers that an Instr's fields name.
type Op uint8

// The operations.
const (
	OpMove      Op = iota // A = B
	OpConst               // A = K
	OpFree                // A = captured variable number B
	OpGlobal              // A = the Cell in K
	OpSetGlobal           // the Cell in K = B
	OpDefine              // likewise, whether or not it is defined yet
	OpNewBox              // A = a box of B
	OpUnbox               // A = what the variable's box B holds
	OpSetBox              // the variable's box B holds C
	OpClosure             // A = a closure of the Proto in K
	OpRecapture           // closure B captures again, now that its siblings exist
	OpUnpack              // the C registers from A = the results in B

	OpJump // by A bytes
	OpLoop // the same, backwards, counting a step
	// OpStep is a shortcut to the top of a counting loop: if B+1 < C it increments B and jumps by
	// A. Otherwise the instructions after it do the same in general.
	OpStep
	OpStepK

	// A call's frame starts at B: a link, the procedure, then C arguments. The result goes to A.
	OpCall
	OpCallGlobal   // the procedure is in the Cell in K
	OpCallNative   // the procedure is K, and takes exactly these arguments
	OpCallKeywords // K is a vector of the keywords of the last arguments
	// A tail call has put its arguments in the first registers. It uses its frame only if it calls no closure.
	OpTailCall
	OpTailCallGlobal
	OpReturn  // B
	OpReturnK // K
	// OpArgument is the OpMove of the only argument of the OpCallGlobal after it. If that would read a field of a
	// struct, this does so in its place.
	OpArgument
	// These two, with an OpCall between them, are a shortcut for the call of map after them. See map.go.
	OpMapStart
	OpMapNext

	// The rest stand for builtins. They handle the common cases, and call the builtin for the others.
	// A = B op C, or with the suffix K, which must come next, B op K.
	OpAdd
	OpAddK
	OpSub
	OpSubK
	OpMul
	OpMulK
	OpDiv
	OpDivK
	OpQuotient
	OpQuotientK
	OpRemainder
	OpRemainderK
	OpModulo
	OpModuloK
	OpBitAnd
	OpBitAndK
	OpBitOr
	OpBitOrK
	OpBitXor
	OpBitXorK
	OpShift
	OpShiftK
	OpCons
	OpConsK
	OpVectorRef
	OpVectorRefK
	OpFlVectorRef
	OpFlVectorRefK
	OpBytesRef
	OpBytesRefK

	// A = what the Fetcher in K reads from B at index C: by its Fetch, or straight from memory.
	OpFetch
	OpLoad
	OpStringRef // an OpFetch that reads ASCII text by itself

	// A = op B.
	OpCar
	OpCdr
	OpToFloat
	OpSqrt
	OpAbs
	OpVectorLength

	// B[C] = A.
	OpVectorSet
	OpFlVectorSet
	OpBytesSet

	// Jump by A bytes if the test of B, and C or K, comes out as When.
	OpIfLess
	OpIfLessK
	OpIfGreater
	OpIfGreaterK
	OpIfAtMost
	OpIfAtMostK
	OpIfAtLeast
	OpIfAtLeastK
	OpIfNumEqual
	OpIfNumEqualK
	OpIfEq
	OpIfEqK
	OpIfCharEqual
	OpIfCharEqualK
	OpIfEven
	OpIfOdd
	OpIfKind // B's kind is in the KindSet C
	OpIfTrue

	// OpHalt is never run: a frame that is linked to one returns to Go. With the last number it makes the table
	// of operations cover every byte, so that an Op needs no check of its range.
	OpHalt Op = math.MaxUint8
)

// Flags qualify an Instr.
type Flags uint8

// The flags.
const (
	Tail         Flags = 1 << iota // the call replaces the running procedure
	AnyResults                     // the call may give any number of values
	FixnumOnly                     // the builtin refuses floats
	FlonumOnly                     // the builtin refuses integers
	Swapped                        // the builtin's first argument is the operand C or K
	ConstOperand                   // K is the operand, not C
)

// Registers and jumps are counted in bytes, which saves a multiplication for each.
const (
	RegisterSize = int32(unsafe.Sizeof(value.Value{}))
	InstrSize    = int32(unsafe.Sizeof(Instr{}))
	// FrameHeader counts the registers below a procedure's own: the link, and the procedure. The
	// link's P is the calling Instr and its N the depth, so there is no separate stack of frames.
	FrameHeader = 2
)

// An Instr is one instruction.
type Instr struct {
	K       value.Value
	Op      Op
	Flags   Flags
	When    bool
	A, B, C int32
}

// A Note is what only slow paths and errors need to know about an Instr.
type Note struct {
	Pos      source.Pos
	Builtin  *Native // that the instruction stands for
	Operands int     // how many arguments that is given
	Variable string  // that the instruction reads or sets
}

// TopLevel is the Name of the Proto of a form that is in no procedure.
const TopLevel = "top level"

// A Proto is the compiled code of a lambda.
type Proto struct {
	Code []Instr
	// Exact is the number of arguments with which a call needs no rearranging, or -1.
	Exact     int32
	FrameSize int32 // in bytes
	Params
	Name     string
	Notes    []Note
	Captures []Capture
	// Source is a *compile.Source, for compilers to other targets.
	Source  any
	Machine *Machine
}

// A Capture says where a new closure finds one of its variables.
type Capture struct {
	Index    int32 // a register, or with FromFree a captured variable of the running closure
	FromFree bool
}

// A Cell is a variable at the top of a module or of the prompt. Its Value is Absent until defined.
type Cell struct {
	Value value.Value
	Name  string
	// Assigned is set if some set! names the cell.
	Assigned bool
	// Hint, if set, gives a line to add to the error for using the cell undefined.
	Hint func() string
}

// Operand makes the K that refers to a Cell, Proto or Fetcher.
func Operand[T Cell | Proto | Fetcher](p *T) value.Value {
	return value.Tagged(value.KindMarker, unsafe.Pointer(p))
}

func (p *Proto) note(pc *Instr) *Note {
	return &p.Notes[(uintptr(unsafe.Pointer(pc))-uintptr(unsafe.Pointer(&p.Code[0])))/uintptr(InstrSize)]
}
