// Package driver is the one seam between the binding and an OpenCL implementation.
//
// A call is a function number and a list of self-describing arguments, so that one small piece of code
// can make it in this process, send it to another, log it or answer it from a script.
package driver

import (
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/internal/cabi"
)

// Driver is an OpenCL implementation. Its methods may be called from several goroutines.
// An error means that the call never came back; what OpenCL itself reports is in the Result.
type Driver interface {
	// Call makes one OpenCL call. A trailing errcode_ret is left out of args.
	Call(fn Func, args []Arg) (Result, error)
	// Launch releases events, sets a kernel's arguments and enqueues it, in one step. Calls of it do not overlap.
	// After a failure, the Value is 0 or 1 more than the index of the argument that was refused.
	Launch(l *Launch) (Result, error)
	// CallC calls any C function in the driver's process.
	CallC(call *cabi.Call) (cabi.Reply, error)
	// Lend gives the driver an address for host memory.
	Lend(Lending) (Loan, error)
	// Resend comes before a user event is set. Gated commands then read their sources as the host has them now.
	Resend() error
	// Map gives the host its side of memory that the driver has been asked to map.
	Map(Mapped) Window
	// Notices returns the callbacks that the driver has made since it was last asked.
	Notices() []Notice
	// Trim gives memory that the driver has freed back to the system.
	Trim()
	// Close ends the driver's use.
	Close()
}

// Handle names an OpenCL object. Only the Driver that gave it knows what it points to.
type Handle uint64

// Result is what a call returned.
type Result struct {
	Value  uint64 // the object or address, for a call that returns one
	Status int32
}

// Missing is the Status of a call whose function the library lacks.
const Missing = -9001

// Notice is one callback from the driver, by the token that was given with it.
type Notice struct {
	Token uint64
	Text  string
}

// Func numbers an OpenCL function.
type Func uint8

type function struct {
	name   string
	since  int
	params string
}

func (f Func) String() string { return functions[f].name }

// Since returns the version that introduced f: 12 for OpenCL 1.2.
func (f Func) Since() int { return functions[f].since }

// Params returns the names of f's parameters.
func (f Func) Params() []string { return strings.Fields(functions[f].params) }

// MaxArgs is the most arguments that a function takes.
const MaxArgs = 14

// ArgKind says how an argument reaches C.
type ArgKind uint8

// The kinds of argument. Empty Data is a null pointer.
const (
	KindWord       ArgKind = iota // Word: a number, or an address that the driver gave
	KindObject                    // Word: a Handle
	KindObjects                   // Data: an array of handles
	KindIn                        // Data: read during the call
	KindOut                       // Data: written during the call
	KindInList                    // Parts: an array of pointers to data that is read
	KindOutList                   // Parts: an array of pointers to data that is written
	KindOnError                   // a context's error callback, which makes a Notice
	KindOnDestruct                // a destructor callback, which makes a Notice
	KindToken                     // Word: the user data of a callback, below 1<<32
)

// Arg is one argument of a call. The zero Arg is 0 or a null pointer.
type Arg struct {
	Kind  ArgKind
	Word  uint64
	Data  []byte
	Parts [][]byte
}

// Word passes a number.
func Word[T ~int | ~int32 | ~int64 | ~uint32 | ~uint64](v T) Arg { return Arg{Word: uint64(v)} }

// Bool passes a cl_bool.
func Bool(b bool) Arg {
	if b {
		return Arg{Word: 1}
	}
	return Arg{}
}

// Object passes a handle.
func Object(h Handle) Arg { return Arg{Kind: KindObject, Word: uint64(h)} }

// Objects passes an array of handles.
func Objects(hs []Handle) Arg { return Arg{Kind: KindObjects, Data: Bytes(hs)} }

// In passes an array for the driver to read.
func In[T any](values []T) Arg { return Arg{Kind: KindIn, Data: Bytes(values)} }

// Text passes a C string.
func Text(s string) Arg { return In([]byte(s + "\x00")) }

// Out passes an array for the driver to fill.
func Out[T any](values []T) Arg { return Arg{Kind: KindOut, Data: Bytes(values)} }

// Into passes one variable for the driver to set.
func Into[T any](p *T) Arg { return Out(unsafe.Slice(p, 1)) }

// Bytes returns the memory of values, which hold no pointers.
func Bytes[T any](values []T) []byte {
	if len(values) == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*int(unsafe.Sizeof(values[0])))
}

// Values is the reverse of Bytes.
func Values[T any](data []byte) []T {
	var zero T
	n := len(data) / int(unsafe.Sizeof(zero))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), n)
}
