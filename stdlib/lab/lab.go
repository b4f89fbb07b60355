// Package lab gives scripts the module opencl/lab: devices that need no set-up, arrays that live on them, kernels as
// checked procedures, and the means to judge, time and tune those.
//
// It uses the same runtime and objects as package cl. A kernel can read and write the process's memory, so granting
// this module means trusting the script.
package lab

import (
	"errors"
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/hidden"
	"github.com/clrepl/clrepl/internal/typehook"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
)

// Modules returns the library for [interp.Config].
func Modules() []*interp.Module { return modules }

const moduleName = "opencl/lab"

// Each part with macros is a module of its own, so that its Lisp is compiled only if a script uses it.
var modules = []*interp.Module{
	part("", arrayBuiltins, memoryBuiltins, fileBuiltins, kernelBuiltins, infoBuiltins, showBuiltins),
	part(devicesSource, deviceBuiltins),
	part(typesSource, typeBuiltins),
	part(judgeSource, judgeBuiltins),
	part(benchSource+tuneSource, benchBuiltins, tuneBuiltins),
	part(lispKernelSource, lispKernelBuiltins),
	part("", wholeBuiltins, sortBuiltins),
	fallback(part("", algorithmBuiltins, archiveBuiltins, assemblyBuiltins, groupBuiltins)),
	fallback(part("", indexBuiltins)),
	fallback(withArrayOverloads(part(fuseSource, fuseBuiltins, buildArrayBuiltins, sequenceBuiltins))),
	fallback(part("", reductionBuiltins)),
	fallback(part(profileSource+searchSource, profileBuiltins, searchBuiltins)),
	fallback(part(recordSource, recordBuiltins)),
	fallback(part(vectorSource, functionBuiltins, vectorBuiltins)),
}

// fallback marks a part whose names the first release lacked, so that a script or a host may have them too.
func fallback(m *interp.Module) *interp.Module {
	m.Fallback = true
	return m
}

func part(source string, groups ...func() []interp.Builtin) *interp.Module {
	return &interp.Module{
		Name: moduleName, Doc: "Arrays on devices, kernels as procedures, timing and tuning.", Source: source,
		Types: []interp.Type{
			withHooks(arrayType, typeHooks{Adopt: adoptArray}),
			interp.ObjectType[kernelValue]("kernel"),
			interp.ObjectType[*opencl.Buffer]("buffer"),
			{Name: "type", Contract: "a device type, such as 'float", Test: isType, Symbols: builtinTypeNames},
			{Name: "path", Contract: "path-string?", Test: isPath},
			{Name: "memory", Contract: "host memory, such as bytes, an f32vector or a cvector", Test: interp.Value.IsMemory},
		},
		Builtins: func() (all []interp.Builtin) {
			for _, group := range groups {
				all = slices.Concat(all, group())
			}
			return all
		},
	}
}

var arrayType = interp.Type{Name: "array", Test: func(v interp.Value) bool { return arrayOf(v) != nil }}

type typeHooks = typehook.Hooks[*interp.Interp, interp.Value]

func withHooks(t interp.Type, hooks typeHooks) interp.Type {
	hidden.Set(&t, hooks)
	return t
}

// A lab is what the library keeps for one interpreter.
type lab struct {
	in     *interp.Interp
	bridge *clbridge.Bridge
	host   *device.Host

	chosen   *opencl.Device // by use-device!, or at the first use
	override interp.Value   // the parameter that with-device sets

	structs      map[string]*dtype.Type
	structValues map[*dtype.Type]interp.Value
}

func labOf(in *interp.Interp) *lab { return interp.Local(in, newLab) }

func newLab(in *interp.Interp) *lab {
	bridge := clbridge.Of(in)
	host := device.HostOf(bridge.Runtime())
	host.Follow(in.Context)
	return &lab{
		in: in, bridge: bridge, host: host,
		override: interp.Parameter("device", interp.False, nil),
		structs:  map[string]*dtype.Type{}, structValues: map[*dtype.Type]interp.Value{},
	}
}

// scriptError words an error of package device for a script.
func scriptError(err error) error {
	if err == nil {
		return nil
	} else if errors.As(err, new(device.Misuse)) {
		return interp.ContractErrorf("%w", inLisp(err))
	}
	return clbridge.Error(inLisp(err))
}
