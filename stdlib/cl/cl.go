// Package cl gives scripts OpenCL, as the modules opencl/c, opencl/racket and opencl/utils.
//
// Each interpreter has an [opencl.Runtime] of its own, and closing the interpreter releases all that
// its scripts made. The binding's objects are Lisp values as they are: [interp.Object] wraps one and
// [interp.Value.Object] gives it back. A host may hand a script objects of another Runtime. They stay
// the host's, whatever the script releases.
//
// A kernel can read and write the process's memory, so granting these modules means trusting the script.
package cl

import (
	"slices"
	"sync"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
)

// Modules returns the libraries for [interp.Config].
func Modules() []*interp.Module { return slices.Clone(modules()) }

var modules = sync.OnceValue(func() []*interp.Module {
	types := append(enumTypes(), interp.Type{Name: "build-option", Test: anything, Symbols: clbridge.Switches})
	return []*interp.Module{
		{Name: "opencl/c", File: "c.rkt", Doc: "OpenCL 1.0 to 3.0 under its C names.", Builtins: cBuiltins, Types: types},
		{Name: "opencl/racket", File: "racket.rkt", Doc: "The core of opencl/c under names in Racket's style.", Builtins: racketBuiltins, Types: types},
		{Name: "opencl/utils", Doc: "Helpers for setting up, filling, printing and comparing.", Builtins: utilsBuiltins, Types: types},
	}
})

var cBuiltins = sync.OnceValue(declareC)

func declareC() []builtin {
	const room = 2400
	all := make([]builtin, 0, room)
	for _, add := range []func([]builtin) []builtin{
		deviceBuiltins, contextBuiltins, queueBuiltins, bufferBuiltins, imageBuiltins, svmBuiltins, programBuiltins, kernelBuiltins,
		eventBuiltins, infoBuiltins, handleBuiltins, errorBuiltins, enumBuiltins, limitBuiltins, scalarBuiltins, vectorBuiltins,
	} {
		all = add(all)
	}
	return all
}

// Configure chooses the device, logging, tracing, isolation and checking for an interpreter's scripts.
// It fails once they, or [Runtime], have used OpenCL.
func Configure(in *interp.Interp, options opencl.Options) error {
	return clbridge.Of(in).Configure(options)
}

// Runtime returns the interpreter's runtime, which closes with it. This does not load the driver.
// The runtime's callbacks run on the interpreter's goroutine, while a script runs.
func Runtime(in *interp.Interp) *opencl.Runtime { return clbridge.Of(in).Runtime() }
