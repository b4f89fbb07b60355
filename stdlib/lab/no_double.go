package lab

import (
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

// A device without double precision can hold an array of doubles, as a file gives it, but no kernel there can read one.

// convertsDoubles reports whether a call of array-map is (array-map values a #:type t), for such an array.
func convertsDoubles(f, typeSpec interp.Value, operands []interp.Value) bool {
	if len(operands) != 1 || typeSpec == interp.Absent {
		return false
	}
	a := arrayOf(operands[0])
	if a == nil || !a.NeedsHostToCast() {
		return false
	}
	_, name := f.Builtin()
	return name == "values" || name == "identity"
}

// convertOnHost makes an array of another type from one of doubles.
func (l *lab) convertOnHost(doubles *device.Array, typeSpec interp.Value) (interp.Value, error) {
	to, err := l.scalarOf(typeSpec)
	if err != nil {
		return interp.Void, err
	}
	return arrayResult(doubles.CastOnHost(to))
}

// sayTotalIsFloat warns, once for each place in a script, that a total which is a double elsewhere is a float here.
func (l *lab) sayTotalIsFloat() {
	l.warnOnce("array-reduce", kernelc.Warning{
		Message: "the device has no double precision, so this total is a float, with about 7 digits; " +
			"start from an exact 0 for an exact total, or give #:type 'float",
	})
}
