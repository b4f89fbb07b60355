// Package libffi makes the calls of package cabi in this process.
//
// The system's libffi knows how each platform passes arguments. It is loaded at the first call, so that a program
// builds without its headers and starts where it is missing. Libraries stay loaded for good.
package libffi

// #cgo linux LDFLAGS: -ldl
// #include <stdlib.h>
// #include "libffi.h"
import "C"

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/clrepl/clrepl/internal/cabi"
)

// Find loads a library, and gives the address of a symbol in it. An empty library stands for the symbols that the
// process has already, and an empty symbol gives 0. With global, libraries that are loaded later see its symbols.
func Find(library, symbol string, global bool) (uint64, error) {
	runtime.LockOSThread() // The text of a failure belongs to the thread.
	defer runtime.UnlockOSThread()
	libraryName, symbolName := C.CString(library), C.CString(symbol)
	defer C.free(unsafe.Pointer(libraryName))
	defer C.free(unsafe.Pointer(symbolName))
	var scope C.int
	if global {
		scope = 1
	}
	loaded := C.clrepl_ffi_open(libraryName, scope)
	if loaded == 0 {
		return 0, errors.New(C.GoString(C.clrepl_ffi_problem()))
	}
	if symbol == "" {
		return 0, nil
	}
	address := C.clrepl_ffi_symbol(loaded, symbolName)
	if address == 0 {
		return 0, errors.New(C.GoString(C.clrepl_ffi_problem()))
	}
	return uint64(address), nil
}

// Memory is the bytes from an address onward. It is nil for the small and negative numbers that C uses as marks, which
// Go must not hold as pointers.
func Memory(address uint64) []byte {
	const firstPage, lastAddress = 4096, 1 << 57
	if address < firstPage || address > lastAddress {
		return nil
	}
	return unsafe.Slice((*byte)(C.clrepl_ffi_pointer(C.uintptr_t(address))), math.MaxInt32)
}

var load = sync.OnceValues(func() (libffi C.struct_clrepl_libffi, err error) {
	name := "libffi.so.8"
	switch runtime.GOOS {
	case "darwin":
		name = "libffi.dylib"
	case "windows":
		name = "libffi-8.dll"
	}
	for symbol, entry := range map[string]*C.uintptr_t{
		"ffi_prep_cif": &libffi.prep_cif, "ffi_prep_cif_var": &libffi.prep_cif_var, "ffi_call": &libffi.call,
	} {
		address, err := Find(name, symbol, false)
		if err != nil {
			return libffi, fmt.Errorf("calls into C need libffi (apt install libffi8): %w", err)
		}
		*entry = C.uintptr_t(address)
	}
	return libffi, nil
})

// addresses has the symbols that calls have used, by their cabi.Function.
var addresses sync.Map

func addressOf(f cabi.Function) (uint64, error) {
	if f.Symbol == "" {
		return f.Address, nil
	}
	if known, ok := addresses.Load(f); ok {
		return known.(uint64), nil
	}
	address, err := Find(f.Library, f.Symbol, false)
	if err == nil {
		addresses.Store(f, address)
	}
	return address, err
}

// Call makes a call, whose handles must have been filled in.
func Call(call *cabi.Call) cabi.Reply {
	libffi, loadErr := load()
	function, findErr := addressOf(call.Function)
	if err := errors.Join(loadErr, findErr); err != nil {
		return cabi.Reply{Refusal: err.Error()}
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	reply := cabi.Reply{Addresses: make([]uint64, len(call.Blocks))}
	for i, block := range call.Blocks {
		start := unsafe.SliceData(block.Data)
		if cap(block.Data) == 0 {
			start = new(byte) // An empty block is no null pointer.
		}
		pins.Pin(start)
		reply.Addresses[i] = uint64(uintptr(unsafe.Pointer(start)))
	}
	for _, link := range call.Links {
		defer call.Fill(link.At, reply.Addresses[link.To.Block]+uint64(link.To.Offset))()
	}

	// libffi stores a whole register for a small result, and may replace the addresses of arguments.
	result := make([]uint64, call.Result.Size/8+2)
	arguments := append(slices.Clone(reply.Addresses[:len(call.Params)]), 0)
	fixed := -1
	if call.Variadic {
		fixed = call.Fixed
	}
	outcome := C.clrepl_ffi_call(libffi, C.uintptr_t(function),
		describe(&pins, call.Result), describeAll(&pins, call.Params), C.int(len(call.Params)), C.int(fixed),
		unsafe.Pointer(&result[0]), (*C.uintptr_t)(unsafe.Pointer(&arguments[0])))
	if outcome.status != 0 {
		refusal := fmt.Sprintf("libffi cannot call a function of this type here (status %d)", outcome.status)
		return cabi.Reply{Refusal: refusal}
	}
	reply.Result = unsafe.Slice((*byte)(unsafe.Pointer(&result[0])), call.Result.Size)
	reply.Errno = int(outcome.error_number)
	return reply
}

// typeCodes are libffi's FFI_TYPE_ constants.
var typeCodes = [...]C.ushort{
	cabi.Void: 0, cabi.Float: 2, cabi.Double: 3, cabi.Uint8: 5, cabi.Int8: 6, cabi.Uint16: 7, cabi.Int16: 8,
	cabi.Uint32: 9, cabi.Int32: 10, cabi.Uint64: 11, cabi.Int64: 12, cabi.Struct: 13, cabi.Pointer: 14,
}

func describe(pins *runtime.Pinner, t cabi.Type) *C.struct_clrepl_type {
	described := &C.struct_clrepl_type{code: typeCodes[t.Kind]}
	pins.Pin(described)
	if t.Kind == cabi.Struct {
		described.fields = describeAll(pins, t.Fields) // libffi works out the size and alignment.
	} else {
		described.size, described.alignment = C.size_t(max(t.Size, 1)), C.ushort(max(t.Size, 1))
	}
	return described
}

// describeAll makes an array that ends with a null pointer.
func describeAll(pins *runtime.Pinner, types []cabi.Type) **C.struct_clrepl_type {
	all := make([]*C.struct_clrepl_type, len(types)+1)
	for i, t := range types {
		all[i] = describe(pins, t)
	}
	pins.Pin(&all[0])
	return &all[0]
}
