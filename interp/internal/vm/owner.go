package vm

import (
	"reflect"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// severalMachines stands for the owner of a Native that a host has given to more than one.
var severalMachines Machine

// Adopt notes that v, if it is a Native, runs on m.
func (m *Machine) Adopt(v value.Value) {
	if n := AsNative(v); n != nil && n.machine.Load() != m && !n.machine.CompareAndSwap(nil, m) {
		n.machine.Store(&severalMachines)
	}
}

// MachineOf is the one machine on which the procedure f runs, or nil.
func MachineOf(f value.Value) *Machine {
	for tries := 0; f.Is(value.KindStruct) && tries < MaxReentries; tries++ {
		f, _ = structProcedure(f)
	}
	if c := AsClosure(f); c != nil {
		return c.Proto.Machine
	} else if n := AsNative(f); n != nil && n.machine.Load() != &severalMachines {
		return n.machine.Load()
	}
	return nil
}

var internalPackages = strings.TrimSuffix(reflect.TypeFor[Host]().PkgPath(), "vm")

// IsInternal reports whether t, or what it points to, is one of the interpreter's own types.
func IsInternal(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return strings.HasPrefix(t.PkgPath(), internalPackages)
}
