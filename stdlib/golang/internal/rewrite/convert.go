package rewrite

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"unsafe"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
)

// convert writes out the conversion that Go makes silently when x is assigned to a variable of type t.
func (f *function) convert(x operand, t types.Type) operand {
	switch {
	case x.isNil():
		return f.zero(t)
	case types.Identical(x.typ, t):
		return x
	case types.IsInterface(t):
		return f.toInterface(x, t)
	case f.stored(x.typ) == f.stored(t):
		return x.as(t)
	}
	return f.compute(t, "%s", x)
}

func (f *function) toInterface(x operand, t types.Type) operand {
	f.noteIdentity(x.typ)
	from, to := f.stored(x.typ), f.stored(t)
	isInterface := types.IsInterface(x.typ)
	if isInterface && from.NumMethod() == 0 && to.NumMethod() == 0 || !isInterface && !f.isOwn(x.typ) {
		return f.compute(t, "%s", x)
	}
	target := f.describe(t)
	if isInterface {
		return f.apply(t, func(args []reflect.Value) reflect.Value { return target.Hold(args[0].Interface()) }, x)
	}
	own := f.describe(x.typ)
	if target.NeedsWrapper() && target.Wrappers == nil {
		f.refuse(
			"the script's type %s cannot be a %s, as only compiled types can implement that",
			own.Name,
			target.Name,
		)
	}
	f.warnOfUnwrapped(own, target)
	return f.apply(t, func(args []reflect.Value) reflect.Value {
		return target.Hold(dynamic.Box{Type: own, Value: args[0].Interface()})
	}, x)
}

// conversion evaluates t(e).
func (f *function) conversion(e ast.Expr, t types.Type) operand {
	// The conversion of a constant is not itself a constant if t was a type parameter.
	known := f.Info.Types[e]
	if known.Value != nil && isBasic(t, types.IsNumeric) && isBasic(known.Type, types.IsNumeric) {
		return f.constant(known.Value, t)
	}
	return f.explicit(f.value(e), t)
}

// explicit converts x to t.
func (f *function) explicit(x operand, t types.Type) operand {
	if x.isNil() || types.IsInterface(t) {
		return f.convert(x, t)
	}
	from, to := f.stored(x.typ), f.stored(t)
	const ordinary = types.IsInteger | types.IsFloat
	switch {
	case from == to:
		return x.as(t)
	case isBasic(x.typ, ordinary) && isBasic(t, ordinary):
		return f.compute(t, "%s(%s)", f.spell(t), f.unfolded(x))
	case from.Kind() == reflect.UnsafePointer || to.Kind() == reflect.UnsafePointer || !from.ConvertibleTo(to):
		// Where reflect sees no conversion, Go's is between two types of the same layout.
		return f.apply(t, func(args []reflect.Value) reflect.Value { return reinterpret(args[0], to) }, x)
	}
	return f.apply(t, func(args []reflect.Value) reflect.Value {
		if !args[0].CanConvert(to) {
			needed := to
			if to.Kind() == reflect.Pointer {
				needed = to.Elem()
			}
			panic(dynamic.Error(fmt.Sprintf("runtime error: cannot convert slice with length %d to array or pointer "+
				"to array with length %d", args[0].Len(), needed.Len())))
		}
		return args[0].Convert(to)
	}, x)
}

// reinterpret gives the bits of v as a value of type t, which has its size.
func reinterpret(v reflect.Value, t reflect.Type) reflect.Value {
	holder := reflect.New(v.Type())
	holder.Elem().Set(v)
	return reflect.NewAt(t, holder.UnsafePointer()).Elem()
}

// pointerTo gives p as a value of the pointer type t.
func pointerTo(p unsafe.Pointer, t reflect.Type) reflect.Value {
	return reinterpret(reflect.ValueOf(p), t)
}
