package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"unsafe"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
)

func builtinName(e *ast.CallExpr) string {
	if qualified, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr); ok {
		return qualified.Sel.Name
	}
	return ast.Unparen(e.Fun).(*ast.Ident).Name
}

// inlineBuiltin evaluates a call of a builtin that takes a type or needs no helper. None of these can be deferred.
func (f *function) inlineBuiltin(e *ast.CallExpr) (result operand, ok bool) {
	t := f.typeOf(e)
	switch name := builtinName(e); name {
	case "len", "cap":
		x := f.operands(e.Args)[0]
		if name == "len" || is[*types.Array](pointee(x.typ)) {
			return f.length(x), true
		}
		return f.compute(intType, "cap(%s)", x), true
	case "new":
		variable := f.fresh(elem(t))
		if !f.Info.Types[e.Args[0]].IsType() {
			f.assign(variable, f.operands(e.Args)[0])
		}
		return f.addressOf(variable), true
	case "make":
		f.evaluateEffects(e.Args...)
		var sizes []operand
		for _, size := range e.Args[1:] {
			sizes = append(sizes, f.indexValue(size))
		}
		return f.makeValue(t, sizes...), true
	case "append":
		return f.appendTo(f.operands(e.Args), e.Ellipsis, t), true
	case "Sizeof":
		return f.uintptr(f.stored(f.typeOf(e.Args[0])).Size()), true
	case "Alignof":
		return f.uintptr(uintptr(f.stored(f.typeOf(e.Args[0])).Align())), true
	case "Offsetof":
		selector := ast.Unparen(e.Args[0]).(*ast.SelectorExpr)
		holder, offset := f.stored(pointee(f.typeOf(selector.X))), uintptr(0)
		for _, i := range f.Info.Selections[selector].Index() {
			holder, offset = holder.Field(i).Type, offset+holder.Field(i).Offset
		}
		return f.uintptr(offset), true
	}
	return operand{}, false
}

func (f *function) uintptr(n uintptr) operand {
	return f.compiledValue(reflect.ValueOf(n), types.Typ[types.Uintptr])
}

func (f *function) makeValue(t types.Type, sizes ...operand) operand {
	stored := f.stored(t)
	return f.apply(t, func(args []reflect.Value) reflect.Value {
		first, last := 0, 0
		if len(args) > 0 {
			first, last = int(args[0].Int()), int(args[len(args)-1].Int())
		}
		switch stored.Kind() {
		case reflect.Map:
			return reflect.MakeMapWithSize(stored, first)
		case reflect.Chan:
			if first < 0 {
				panic(dynamic.Error("makechan: size out of range"))
			}
			return reflect.MakeChan(reflect.ChanOf(reflect.BothDir, stored.Elem()), first)
		}
		_ = make([]struct{}, first, last) // which panics with Go's own words
		return reflect.MakeSlice(stored, first, last)
	}, sizes...)
}

func (f *function) appendTo(args []operand, ellipsis token.Pos, t types.Type) operand {
	slice, added := f.convert(args[0], t), args[1:]
	var tail operand
	switch {
	case ellipsis.IsValid():
		tail = f.explicit(added[0], types.NewSlice(elem(t))) // which may have been a string
	case len(added) == 1 && !is[*types.Slice](elem(t)) && !is[*types.Array](elem(t)):
		// yaegi guesses from the types whether there was an ellipsis, and can be wrong only about a list of lists.
		return f.compute(t, "append(%s, %s)", slice, f.convert(added[0], elem(t)))
	default:
		tail = f.pack(added, t)
	}
	return f.apply(
		t,
		func(args []reflect.Value) reflect.Value { return reflect.AppendSlice(args[0], args[1]) },
		slice,
		tail,
	)
}

// builtin evaluates the arguments of a builtin that a helper stands for.
func (f *function) builtin(e *ast.CallExpr) invocation {
	args, t := f.operands(e.Args), f.typeOf(e)
	switch name := builtinName(e); name {
	case "panic":
		return f.action(
			[]operand{f.convert(args[0], anyType)},
			func(args []reflect.Value) { panic(args[0].Interface()) },
		)
	case "recover":
		recovered := f.host.Recovered
		return f.formula(anyType, func(args []reflect.Value) reflect.Value {
			caught := args[0].Interface().(*dynamic.Panic).Recover()
			if caught != nil {
				recovered()
			}
			return reflect.ValueOf(&caught).Elem()
		}, f.variable(f.claimed))
	case "print", "println":
		stderr := f.host.Stderr
		return f.action(args, func(args []reflect.Value) { dynamic.Print(stderr, name == "println", args) })
	case "close":
		return f.action(args, func(args []reflect.Value) { args[0].Close() })
	case "clear":
		return f.action(args, func(args []reflect.Value) { args[0].Clear() })
	case "delete":
		args[1] = f.convert(args[1], args[0].typ.Underlying().(*types.Map).Key())
		return f.action(args, func(args []reflect.Value) { args[0].SetMapIndex(args[1], reflect.Value{}) })
	case "copy":
		return f.formula(intType, func(args []reflect.Value) reflect.Value {
			return reflect.ValueOf(reflect.Copy(args[0], args[1]))
		}, args...)
	default:
		stored, compute := f.stored(t), pureBuiltins[name]
		return f.formula(
			t,
			func(args []reflect.Value) reflect.Value { return compute(args, stored).Convert(stored) },
			args...)
	}
}

// pureBuiltins compute a result that converts to the type t.
var pureBuiltins = map[string]func(args []reflect.Value, t reflect.Type) reflect.Value{
	"min": func(args []reflect.Value, _ reflect.Type) reflect.Value { return extreme(args, true) },
	"max": func(args []reflect.Value, _ reflect.Type) reflect.Value { return extreme(args, false) },
	"complex": func(args []reflect.Value, _ reflect.Type) reflect.Value {
		return reflect.ValueOf(complex(args[0].Float(), args[1].Float()))
	},
	"real": func(args []reflect.Value, _ reflect.Type) reflect.Value {
		return reflect.ValueOf(real(args[0].Complex()))
	},
	"imag": func(args []reflect.Value, _ reflect.Type) reflect.Value {
		return reflect.ValueOf(imag(args[0].Complex()))
	},
	"Add": func(args []reflect.Value, _ reflect.Type) reflect.Value {
		return reflect.ValueOf(unsafe.Add(args[0].UnsafePointer(), intOf(args[1])))
	},
	"Slice": func(args []reflect.Value, t reflect.Type) reflect.Value {
		return reflect.SliceAt(t.Elem(), args[0].UnsafePointer(), intOf(args[1]))
	},
	"String": func(args []reflect.Value, _ reflect.Type) reflect.Value {
		return reflect.ValueOf(unsafe.String((*byte)(args[0].UnsafePointer()), intOf(args[1])))
	},
	"SliceData":  func(args []reflect.Value, t reflect.Type) reflect.Value { return pointerTo(args[0].UnsafePointer(), t) },
	"StringData": func(args []reflect.Value, t reflect.Type) reflect.Value { return pointerTo(args[0].UnsafePointer(), t) },
}

func intOf(v reflect.Value) int { return int(v.Convert(reflect.TypeFor[int]()).Int()) }

// extreme is min, or max if it is not to give the least.
func extreme(args []reflect.Value, least bool) reflect.Value {
	switch first := args[0]; {
	case first.CanInt():
		return extremeOf(args, least, reflect.Value.Int)
	case first.CanUint():
		return extremeOf(args, least, reflect.Value.Uint)
	case first.CanFloat():
		return extremeOf(args, least, reflect.Value.Float)
	}
	return extremeOf(args, least, reflect.Value.String)
}

func extremeOf[T int64 | uint64 | float64 | string](
	args []reflect.Value,
	least bool,
	get func(reflect.Value) T,
) reflect.Value {
	result := get(args[0])
	for _, arg := range args[1:] {
		if least {
			result = min(result, get(arg))
		} else {
			result = max(result, get(arg))
		}
	}
	return reflect.ValueOf(result)
}
