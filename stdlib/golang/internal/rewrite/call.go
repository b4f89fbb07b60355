package rewrite

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
)

// An invocation is a call that is ready to be made.
type invocation struct {
	callee  operand
	routine *routine // if the callee is one
	args    []operand
	// params are the types of the arguments that are still to be added, of which the last is a slice if variadic.
	params   []types.Type
	variadic bool
	results  []types.Type
	// compiled is the function or method that is called, if it is a compiled one.
	compiled *types.Func
	// isDynamic is set if the callee is a function value, which may be nil.
	isDynamic bool
}

func invocationOf(callee operand, s *types.Signature) invocation {
	return invocation{
		callee:   callee,
		params:   typesOf(s.Params()),
		variadic: s.Variadic(),
		results:  typesOf(s.Results()),
	}
}

// withReceiver gives call its first argument.
func (call invocation) withReceiver(x operand) invocation {
	call.args, call.params = []operand{x}, call.params[1:]
	return call
}

// perform makes a call, and gives its results.
func (f *function) perform(call invocation) []operand {
	callee, args := call.callee, slices.Clone(call.args)
	switch r := call.routine; {
	case r == nil:
	case r.unit != f.unit:
		callee = f.functionValue(call)
	case r.takesFloats():
		callee.text = r.nameForPointers()
		for i, arg := range args {
			if hasFloat(arg.typ) {
				args[i] = f.addressOf(f.unfolded(f.named(arg)))
			}
		}
	}
	if last := len(args) - 1; call.variadic {
		args[last] = f.spreadable(args[last])
	}
	if call.isDynamic {
		f.checkNotNil(callee)
	}
	f.record()
	text := callee.text + "(" + joined(args)
	if call.variadic {
		text += "..."
	}
	text += ")"
	var results []operand
	for _, t := range call.results {
		results = append(results, f.temporary(t))
	}
	switch {
	case len(results) == 0:
		f.emit("%s", text)
	case len(results) == 1 && is[*types.Signature](results[0].typ):
		// Assigned at once, a function would take the place of the temporary, which could then never be set again.
		name := f.newName("v")
		f.emit("%s := %s\n%s = %s", name, text, results[0], name)
	default:
		f.emit("%s = %s", joined(results), text)
	}
	return results
}

// spreadable gives a slice the very type that yaegi makes for a variadic parameter, as it would take any other for
// one element. They differ only for a type that refers to itself.
func (f *function) spreadable(slice operand) operand {
	if stored := f.stored(slice.typ); stored == reflect.SliceOf(stored.Elem()) {
		return slice
	}
	plain := operand{text: f.newName("v"), typ: slice.typ, form: variable}
	f.emit("var %s []%s\n%s = %s", plain, f.spell(elem(slice.typ)), plain, slice)
	return plain
}

// native calls a function of this program.
func (f *function) native(function any, results []types.Type, args ...operand) invocation {
	return invocation{callee: f.compiledValue(reflect.ValueOf(function), nil), args: args, results: results}
}

// helper calls a function that has the types of args and results, and is written with reflect.
func (f *function) helper(results []types.Type, args []operand, do func([]reflect.Value) []reflect.Value) invocation {
	params := make([]types.Type, len(args))
	for i, arg := range args {
		params[i] = arg.typ
	}
	signature := signatureOf(params, results, false)
	callee := f.compiledValue(reflect.MakeFunc(f.stored(signature), do), signature)
	return invocation{callee: callee, args: args, results: results}
}

// action is helper for a function with no result.
func (f *function) action(args []operand, do func([]reflect.Value)) invocation {
	return f.helper(nil, args, func(args []reflect.Value) []reflect.Value {
		do(args)
		return nil
	})
}

// formula is helper for a function with one result.
func (f *function) formula(result types.Type, do func([]reflect.Value) reflect.Value, args ...operand) invocation {
	return f.helper(
		[]types.Type{result},
		args,
		func(args []reflect.Value) []reflect.Value { return []reflect.Value{do(args)} },
	)
}

// apply performs a formula.
func (f *function) apply(result types.Type, do func([]reflect.Value) reflect.Value, args ...operand) operand {
	return f.perform(f.formula(result, do, args...))[0]
}

func (f *function) direct(r *routine) invocation {
	call := invocationOf(operand{text: r.name, typ: r.signature}, r.signature)
	call.routine = r
	return call
}

// functionValue gives the callee of call as a value.
func (f *function) functionValue(call invocation) operand {
	r := call.routine
	if r == nil {
		return call.callee
	}
	return f.copied(f.target(f.compiledValue(r.variable, types.NewPointer(r.signature))))
}

// staticCallee gives the call of the declared function that e names, with any type arguments.
func (f *function) staticCallee(e ast.Expr) (invocation, bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		return f.staticCallee(e.X)
	case *ast.IndexListExpr:
		return f.staticCallee(e.X)
	case *ast.SelectorExpr:
		if f.Info.Selections[e] == nil {
			return f.staticCallee(e.Sel)
		}
	case *ast.Ident:
		object, isFunction := f.Info.Uses[e].(*types.Func)
		if !isFunction {
			break
		}
		arguments := f.generic.all(slices.Collect(f.Info.Instances[e].TypeArgs.Types()))
		if r := f.declared(object, arguments); r != nil {
			return f.direct(r), true
		}
		return f.compiledCallee(object, f.Values[object], object.Signature()), true
	}
	return invocation{}, false
}

// method gives the call of x.name, with its receiver. x is addressable if the method needs that.
func (f *function) method(x operand, pkg *types.Package, name string) invocation {
	object, path, _ := types.LookupFieldOrMethod(x.typ, true, pkg, name)
	if object == nil && is[*types.Pointer](x.typ) { // a pointer to an interface, in a generic function
		return f.method(f.dereference(x), pkg, name)
	}
	method := object.(*types.Func)
	signature := method.Signature()
	x = f.fieldAt(x, path[:len(path)-1])
	if types.IsInterface(x.typ) {
		return f.interfaceMethod(x, method)
	}
	_, wantsPointer := types.Unalias(signature.Recv().Type()).(*types.Pointer)
	switch isPointer := is[*types.Pointer](x.typ); {
	case wantsPointer && !isPointer:
		x = f.addressOf(x)
	case isPointer && !wantsPointer:
		x = f.dereference(x)
	}
	if r := f.declared(method, typeArgumentsOf(x.typ)); r != nil {
		return f.direct(r).withReceiver(x)
	}
	f.noteMethod(x.typ, name)
	compiled, _ := f.stored(x.typ).MethodByName(name)
	return f.compiledCallee(method, compiled.Func, withReceiver(x.typ, signature)).withReceiver(x)
}

func (f *function) interfaceMethod(x operand, method *types.Func) invocation {
	x = f.named(x)
	f.checkNotNil(x)
	f.noteMethod(x.typ, method.Name())
	signature, name := withReceiver(x.typ, method.Signature()), method.Name()
	dispatch := reflect.MakeFunc(f.stored(signature), func(args []reflect.Value) []reflect.Value {
		return dynamic.Call(dynamic.Dispatch(args[0].Interface(), name, args[1:]))
	})
	return invocationOf(f.compiledValue(dispatch, signature), signature).withReceiver(x)
}

// methodValue binds a copy of the receiver of call, and gives a function of type t.
func (f *function) methodValue(call invocation, t types.Type) operand {
	stored := f.stored(t)
	return f.apply(t, func(bound []reflect.Value) reflect.Value {
		method, receiver := bound[0], bound[1]
		return reflect.MakeFunc(stored, func(args []reflect.Value) []reflect.Value {
			return dynamic.Call(method, slices.Concat([]reflect.Value{receiver}, args))
		})
	}, f.functionValue(call), call.args[0])
}

func (f *function) call(e *ast.CallExpr) []operand {
	if f.Info.Types[e.Fun].IsType() {
		return []operand{f.conversion(e.Args[0], f.typeOf(e.Fun))}
	}
	if f.Info.Types[e.Fun].IsBuiltin() {
		if result, ok := f.inlineBuiltin(e); ok {
			return []operand{result}
		}
	}
	if name, ok := f.reflectedName(e); ok {
		return []operand{name}
	}
	return f.perform(f.prepare(e))
}

// prepare evaluates the function and the arguments of a call.
func (f *function) prepare(e *ast.CallExpr) invocation {
	if f.Info.Types[e.Fun].IsBuiltin() {
		return f.builtin(e)
	}
	f.evaluateEffects(e.Fun)
	f.evaluateEffects(e.Args...)
	call := f.callee(e.Fun)
	args := f.operands(e.Args)
	if call.compiled != nil {
		f.noteArguments(call.compiled, e.Args, args)
	}
	if last := len(call.params) - 1; call.variadic && !e.Ellipsis.IsValid() {
		args = append(args[:last:last], f.pack(args[last:], call.params[last]))
	}
	for i, arg := range args {
		call.args = append(call.args, f.convert(arg, call.params[i]))
	}
	return call
}

func (f *function) callee(e ast.Expr) invocation {
	if call, ok := f.staticCallee(e); ok {
		return call
	}
	if e, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		if selection := f.Info.Selections[e]; selection != nil && selection.Kind() == types.MethodVal {
			return f.method(f.value(e.X), selection.Obj().Pkg(), e.Sel.Name)
		}
	}
	callee := f.named(f.value(e))
	call := invocationOf(callee, callee.typ.Underlying().(*types.Signature))
	call.isDynamic = true
	return call
}

// pack makes a slice of type t of values, or nil of none.
func (f *function) pack(values []operand, t types.Type) operand {
	if len(values) == 0 {
		return f.zero(t)
	}
	packed := f.makeValue(t, f.integer(len(values)))
	for i, value := range values {
		f.step(f.pos, func() { f.assign(f.element(packed, f.integer(i)), value) })
	}
	return packed
}

// postponed evaluates the parts of a call, and gives a func() that makes it.
func (f *function) postponed(e *ast.CallExpr) operand {
	call := f.prepare(e)
	return f.apply(thunkType, func(parts []reflect.Value) reflect.Value {
		parts = slices.Clone(parts)
		return reflect.ValueOf(func() {
			if parts[0].IsNil() {
				dynamic.NilDereference()
			}
			dynamic.Call(parts[0], parts[1:])
		})
	}, append([]operand{f.functionValue(call)}, call.args...)...)
}
