// Package native is the driver that runs in this process. It finds the OpenCL library at run time.
package native

/*
#cgo linux LDFLAGS: -ldl
#cgo windows LDFLAGS: -lpthread
#cgo noescape clrepl_launch
#cgo nocallback clrepl_launch
#cgo noescape clrepl_call
#cgo noescape clrepl_guarded_call
#include <stdio.h>
#include <stdlib.h>
#include "native.h"

static const char *notice_text(struct notice *n) { return n->text; }
static void *pointer(uint64_t address) { return (void *)(uintptr_t)address; }
static void flush_stdout(void) { fflush(stdout); }
#ifdef __GLIBC__
#include <malloc.h>
static void trim(void) { malloc_trim(0); }
#else
static void trim(void) {}
#endif
*/
import "C"

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/cabi"
	"github.com/clrepl/clrepl/internal/cabi/libffi"
)

// Handles and size_t cross the seam as 64-bit words; this fails to compile where they are not.
var _ [unsafe.Sizeof(uintptr(0)) - 8]struct{}

var (
	loadOnce      sync.Once
	loaderName    string
	loadErr       error
	chosenLibrary string
	hintOnce      sync.Once
	owners        atomic.Uint32
	// Drivers set themselves up in their first calls, and not all do so safely in parallel.
	discovery sync.Mutex
	// loans keeps each Pinner reachable, because collecting one that still pins is fatal.
	loans sync.Map
)

// UseLibrary names the OpenCL library of the whole process, before Load.
func UseLibrary(name string) { chosenLibrary = name }

func loaderNames() []string {
	if chosenLibrary != "" {
		return []string{chosenLibrary}
	}
	switch runtime.GOOS {
	case "darwin":
		return []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL", "libOpenCL.dylib"}
	case "windows":
		return []string{"OpenCL.dll"}
	}
	return []string{"libOpenCL.so.1", "libOpenCL.so"}
}

// Preloaded is what Load calls a library that is linked or preloaded. It need not be a loader of drivers.
const Preloaded = "the library that the process started with"

// Load loads the OpenCL library, once for the process, and returns its name.
func Load() (string, error) {
	loadOnce.Do(func() {
		// A library that is linked or preloaded, as by the oclgrind command, comes first.
		if C.clrepl_open(nil); chosenLibrary == "" && C.clrepl_bind() != 0 {
			loaderName = Preloaded
			return
		}
		for _, name := range loaderNames() {
			err := open(name, func(name *C.char) *C.char { return C.clrepl_open(name) })
			if err == nil && C.clrepl_bind() == 0 {
				err = errors.New(name + " has no clGetPlatformIDs")
			}
			if err == nil {
				loaderName, loadErr = name, nil
				return
			}
			if loadErr == nil {
				loadErr = err
			}
		}
	})
	return loaderName, loadErr
}

// TryLibrary reports why a driver's library cannot be loaded.
func TryLibrary(name string) error {
	return open(name, func(name *C.char) *C.char { return C.clrepl_try_library(name) })
}

func open(name string, with func(*C.char) *C.char) error {
	runtime.LockOSThread() // dlerror's text belongs to the thread
	defer runtime.UnlockOSThread()
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	if problem := with(text); problem != nil {
		return errors.New(C.GoString(problem))
	}
	return nil
}

// HintOnFault makes a fault in the driver print a line of advice before it ends the process: inBuild while the driver
// starts or builds, and inKernel at other times. The first call's lines stay.
func HintOnFault(inKernel, inBuild string) {
	hintOnce.Do(func() { C.clrepl_hint_on_fault(C.CString(inKernel), C.CString(inBuild)) })
}

// DieQuietly makes a fault end the process by its signal, with no Go traceback and no core file.
func DieQuietly() { C.clrepl_die_quietly() }

// Pointer returns a handle or address of this driver as C has it.
func Pointer(address uint64) unsafe.Pointer { return C.pointer(C.uint64_t(address)) }

// Driver calls the library directly.
type Driver struct{ owner uint32 }

// Open loads the library and returns a driver with its own notices.
func Open() (*Driver, error) {
	if _, err := Load(); err != nil {
		return nil, err
	}
	return &Driver{owner: owners.Add(1)}, nil
}

func pinned(pins *runtime.Pinner, data []byte) uint64 {
	if len(data) == 0 {
		return 0
	}
	pins.Pin(&data[0])
	return uint64(uintptr(unsafe.Pointer(&data[0])))
}

// Call implements driver.Driver.
func (d *Driver) Call(fn driver.Func, args []driver.Arg) (driver.Result, error) {
	var pins runtime.Pinner
	defer pins.Unpin()
	var words [driver.MaxArgs]C.uint64_t
	for i, arg := range args {
		word := arg.Word
		switch arg.Kind {
		case driver.KindIn, driver.KindOut, driver.KindObjects:
			word = pinned(&pins, arg.Data)
		case driver.KindInList, driver.KindOutList:
			addresses := make([]uint64, len(arg.Parts))
			for j, part := range arg.Parts {
				addresses[j] = pinned(&pins, part)
			}
			word = pinned(&pins, driver.Bytes(addresses))
		case driver.KindOnError:
			word = uint64(C.clrepl_on_error())
		case driver.KindOnDestruct:
			word = uint64(C.clrepl_on_destruct())
		case driver.KindToken:
			word |= uint64(d.owner) << 32
		}
		words[i] = C.uint64_t(word)
	}
	switch fn {
	case driver.GetPlatformIDs, driver.GetDeviceIDs, driver.CreateContext:
		discovery.Lock()
		defer discovery.Unlock()
		fallthrough
	case driver.BuildProgram, driver.CompileProgram, driver.LinkProgram:
		return result(C.clrepl_guarded_call(C.int(fn), &words[0])), nil
	case driver.Finish, driver.WaitForEvents:
		defer C.flush_stdout() // some drivers leave a kernel's printf in C's buffer
	}
	return result(C.clrepl_call(C.int(fn), &words[0])), nil
}

func result(r C.struct_result) driver.Result {
	return driver.Result{Value: uint64(r.value), Status: int32(r.status)}
}

// Launch implements driver.Driver.
func (d *Driver) Launch(l *driver.Launch) (driver.Result, error) {
	header, tail := (*C.struct_launch)(unsafe.Pointer(&l.Header)), (*C.uint64_t)(unsafe.SliceData(l.Tail))
	return result(C.clrepl_launch(header, tail)), nil
}

// Repeat implements driver.Repeater.
func (d *Driver) Repeat(launches []driver.Header, times int, gateIn driver.Handle) driver.Result {
	first := (*C.struct_launch)(unsafe.Pointer(unsafe.SliceData(launches)))
	return result(C.clrepl_repeat(first, C.size_t(len(launches)), C.size_t(times), C.uint64_t(gateIn)))
}

// CallC implements driver.Driver.
func (d *Driver) CallC(call *cabi.Call) (cabi.Reply, error) {
	if call.Function.Library == cabi.OpenCLLibrary {
		call.Function.Library = loaderName
		if loaderName == Preloaded {
			call.Function.Library = ""
		}
	}
	return libffi.Call(call), nil
}

type loan struct {
	pins    runtime.Pinner
	address uint64
}

// Lend implements driver.Driver: the driver uses the memory where it is.
func (d *Driver) Lend(lending driver.Lending) (driver.Loan, error) {
	l := new(loan)
	l.address = pinned(&l.pins, lending.Host)
	loans.Store(l, nil)
	return l, nil
}

func (l *loan) Address() uint64 { return l.address }

func (l *loan) End(bool) error {
	l.pins.Unpin()
	loans.Delete(l)
	return nil
}

// Resend implements driver.Driver.
func (d *Driver) Resend() error { return nil }

// Memory returns size bytes at an address of this driver.
func Memory(address uint64, size int) []byte { return unsafe.Slice((*byte)(Pointer(address)), size) }

// window is the driver's memory itself.
type window []byte

// Map implements driver.Driver. Host memory is asked for only where it is what the driver has mapped.
func (d *Driver) Map(mapped driver.Mapped) driver.Window {
	if mapped.Host != nil {
		return window(mapped.Host)
	}
	return window(Memory(mapped.Address, mapped.Rows.End()))
}

func (w window) Bytes() []byte   { return w }
func (window) Arrive(bool) error { return nil }
func (window) Leave() error      { return nil }

// Notices implements driver.Driver.
func (d *Driver) Notices() []driver.Notice {
	var all []driver.Notice
	for n := C.clrepl_take_notices(C.uint32_t(d.owner)); n != nil; {
		all = append(all, driver.Notice{Token: uint64(uint32(n.token)), Text: C.GoString(C.notice_text(n))})
		next := n.next
		C.free(unsafe.Pointer(n))
		n = next
	}
	return all
}

// Trim implements driver.Driver. Glibc before 2.38 cannot reuse the holes that large aligned blocks leave.
func (d *Driver) Trim() { C.trim() }

// Close implements driver.Driver. The library stays loaded.
func (d *Driver) Close() { d.Notices() }
