package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
)

// A flow tells, before a text runs, which of the script's types are in the interfaces of an expression.
//
// It is a points-to analysis that ignores the order of statements. A value is known by its [origin], and each [place]
// has the origins of all that is ever put there. In
//
//	c := make(chan any)
//	go func(out chan any) { out <- job{} }(c)
//	json.Marshal(<-c)
//
// the variables c and out both get the origin make(chan any), whose elements get job{}, which is thus what is encoded.
// A pointer has the origins of what it points to. The rules are applied to the whole text until nothing is added.
//
// What may be gone by the time of its use is not followed, and any warning is then left to the call: see [doubts].
type flow struct {
	*Program
	doubts
	contents map[place][]origin
	hasGrown bool
}

// A value is one of the results of an expression, of which most have only one.
type value struct {
	expr  ast.Expr
	index int
}

// An origin is where a value is made, or else where it enters an interface.
type origin struct {
	value
	isBoxed bool
}

// A place is a variable, or a field of what was made at an origin. With no variable it is all the elements of that, or
// the value in an interface, or the receiver of a method value.
type place struct {
	within   origin
	variable *types.Var
}

func (p *Program) flowOf(file *ast.File) *flow {
	w := &flow{Program: p, doubts: doubtsOf(p.Info, file), contents: map[place][]origin{}, hasGrown: true}
	for w.hasGrown {
		w.hasGrown = false
		ast.PreorderStack(file, nil, func(node ast.Node, around []ast.Node) bool {
			w.apply(node, around)
			return true
		})
	}
	return w
}

// apply adds what node puts in places.
func (w *flow) apply(node ast.Node, around []ast.Node) {
	switch node := node.(type) {
	case *ast.ValueSpec:
		for i, v := range w.valuesOf(node.Values) {
			w.assign(node.Names[i], v)
		}
	case *ast.AssignStmt:
		for i, v := range w.valuesOf(node.Rhs) {
			w.assign(node.Lhs[i], v)
		}
	case *ast.SendStmt:
		w.putElement(node.Chan, node.Value)
	case *ast.RangeStmt:
		element := node.Value
		if is[*types.Chan](w.typeOf(value{expr: node.X})) {
			element = node.Key
		}
		w.add(w.placesOf(element), w.read(w.partsOf(node.X, nil)))
	case *ast.ReturnStmt:
		results := w.enclosingSignature(around).Results()
		for i, v := range w.valuesOf(node.Results) {
			w.putIn(results.At(i), v)
		}
	case *ast.SelectorExpr:
		if _, isMethod := w.Info.Uses[node.Sel].(*types.Func); isMethod {
			w.add(w.partsOf(node, nil), w.originsOf(value{expr: node.X}))
		}
	case *ast.CompositeLit:
		w.applyLiteral(node)
	case *ast.CallExpr:
		w.applyCall(node)
	}
}

func (w *flow) enclosingSignature(around []ast.Node) *types.Signature {
	var function ast.Expr
	for _, node := range around {
		switch node := node.(type) {
		case *ast.FuncDecl:
			function = node.Name
		case *ast.FuncLit:
			function = node
		}
	}
	return w.Info.TypeOf(function).(*types.Signature)
}

func (w *flow) applyLiteral(literal *ast.CompositeLit) {
	made := origin{value: value{expr: literal}}
	for i, element := range literal.Elts {
		pair, isPair := element.(*ast.KeyValueExpr)
		if isPair {
			element = pair.Value
		}
		switch t := pointee(w.typeOf(made.value)).Underlying().(type) {
		case *types.Struct:
			field := t.Field(i)
			if isPair {
				field = w.Info.Uses[pair.Key.(*ast.Ident)].(*types.Var)
			}
			w.put([]place{{made, field.Origin()}}, field.Type(), value{expr: element})
		case interface{ Elem() types.Type }:
			w.put([]place{{within: made}}, t.Elem(), value{expr: element})
		}
	}
}

func (w *flow) applyCall(call *ast.CallExpr) {
	if isAppend(w.Info, call) {
		for _, arg := range call.Args[1:] {
			if call.Ellipsis.IsValid() {
				w.add(w.partsOf(call, nil), w.read(w.partsOf(arg, nil)))
			} else {
				w.putElement(call, arg)
			}
		}
		return
	}
	for _, callee := range w.calleesOf(call.Fun) {
		params := slices.Collect(callee.Params().Variables())
		args := w.valuesOf(call.Args)
		last := len(params) - 1
		if callee.Recv() != nil {
			w.add([]place{{variable: callee.Recv()}}, callee.receivers)
		}
		for i, arg := range args {
			if callee.Variadic() && i >= last && !call.Ellipsis.IsValid() {
				packed := origin{value: value{expr: call, index: packedArguments}}
				w.add([]place{{variable: params[last]}}, []origin{packed})
				w.put([]place{{within: packed}}, elem(params[last].Type()), arg)
			} else if i <= last {
				w.putIn(params[i], arg)
			}
		}
	}
}

// packedArguments is the index by which a call stands for the slice of its variadic arguments.
const packedArguments = -1

// A callee is one of the script's functions, and the origins of its receiver.
type callee struct {
	*types.Signature
	receivers []origin
}

// calleesOf gives the functions that a call of e may enter.
func (w *flow) calleesOf(e ast.Expr) []callee {
	var all []callee
	for _, made := range w.originsOf(value{expr: e}) {
		switch e := made.expr.(type) {
		case *ast.FuncLit:
			all = append(all, callee{Signature: w.Info.TypeOf(e).(*types.Signature)})
		case *ast.Ident:
			all = append(all, w.declaredAs(w.Info.Uses[e], nil)...)
		case *ast.SelectorExpr:
			if selection := w.Info.Selections[e]; selection != nil && selection.Kind() == types.MethodVal {
				all = append(all, w.methodCallees(w.contents[place{within: made}], selection.Obj())...)
			}
		}
	}
	return all
}

func (w *flow) methodCallees(receivers []origin, method types.Object) []callee {
	all := w.declaredAs(method, receivers)
	for _, held := range receivers {
		if held.isBoxed {
			dynamicMethod, _, _ := types.LookupFieldOrMethod(w.typeOf(held.value), true, method.Pkg(), method.Name())
			all = append(all, w.declaredAs(dynamicMethod, w.contents[place{within: held}])...)
		}
	}
	return all
}

// declaredAs gives object as a callee, if it is a function that has source.
func (w *flow) declaredAs(object types.Object, receivers []origin) []callee {
	function, isFunction := object.(*types.Func)
	if !isFunction || w.Declarations[function.Origin()] == nil {
		return nil
	}
	return []callee{{function.Origin().Signature(), receivers}}
}

// valuesOf gives a value for each expression, or for each result of a single one that has several.
func (w *flow) valuesOf(list []ast.Expr) []value {
	var all []value
	for _, e := range list {
		count := 1
		if results, isTuple := w.Info.TypeOf(e).(*types.Tuple); isTuple {
			count = results.Len()
		}
		for i := range count {
			all = append(all, value{e, i})
		}
	}
	return all
}

func (w *flow) typeOf(v value) types.Type {
	t := w.Info.TypeOf(v.expr)
	results, isTuple := t.(*types.Tuple)
	switch {
	case v.index == packedArguments:
		return types.NewSlice(anyType)
	case isTuple && v.index < results.Len():
		return results.At(v.index).Type()
	case isTuple || t == nil:
		return types.Typ[types.Invalid]
	}
	return t
}

func (w *flow) assign(target ast.Expr, v value) {
	if !w.replaced[target] {
		w.put(w.placesOf(target), w.typeOf(value{expr: target}), v)
	}
}

func (w *flow) putIn(variable *types.Var, v value) {
	w.put([]place{{variable: variable}}, variable.Type(), v)
}

func (w *flow) putElement(collection, element ast.Expr) {
	if t, ok := w.typeOf(value{expr: collection}).Underlying().(interface{ Elem() types.Type }); ok {
		w.put(w.partsOf(collection, nil), t.Elem(), value{expr: element})
	}
}

// put adds v to places of the type slot.
func (w *flow) put(places []place, slot types.Type, v value) { w.add(places, w.converted(v, slot)) }

// converted gives the origins of v once it has the type t.
func (w *flow) converted(v value, t types.Type) []origin {
	_, isGeneric := t.(*types.TypeParam)
	if from := w.typeOf(v); types.IsInterface(t) && !isGeneric && !types.IsInterface(from) {
		if _, isBasic := from.(*types.Basic); !isBasic {
			box := origin{v, true}
			w.add([]place{{within: box}}, w.originsOf(v))
			return []origin{box}
		}
	}
	return w.originsOf(v)
}

func (w *flow) add(places []place, origins []origin) {
	for _, p := range places {
		before := len(w.contents[p])
		w.contents[p] = union(w.contents[p], origins)
		w.hasGrown = w.hasGrown || len(w.contents[p]) > before
	}
}

func union(all, more []origin) []origin {
	for _, o := range more {
		if !slices.Contains(all, o) {
			all = append(all, o)
		}
	}
	return all
}

func (w *flow) read(places []place) []origin {
	var all []origin
	for _, p := range places {
		all = union(all, w.contents[p])
	}
	return all
}

// partsOf gives the places of a field of e, or of its elements if field is nil.
func (w *flow) partsOf(e ast.Expr, field *types.Var) []place {
	return partsWithin(w.originsOf(value{expr: e}), field)
}

func partsWithin(origins []origin, field *types.Var) []place {
	places := make([]place, len(origins))
	for i, o := range origins {
		places[i] = place{o, field}
	}
	return places
}

// placesOf gives the places that e may stand for, if it is a variable, a field or an element.
func (w *flow) placesOf(e ast.Expr) []place {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if variable, ok := w.Info.ObjectOf(e).(*types.Var); ok && !w.unsure[variable] {
			return []place{{variable: variable}}
		}
	case *ast.IndexExpr:
		return w.partsOf(e.X, nil)
	case *ast.SelectorExpr:
		selection := w.Info.Selections[e]
		if selection == nil || selection.Kind() != types.FieldVal {
			break
		}
		var places []place
		origins, t := w.originsOf(value{expr: e.X}), selection.Recv()
		for _, index := range selection.Index() { // through any embedded fields
			field := pointee(t).Underlying().(*types.Struct).Field(index)
			places, t = partsWithin(origins, field.Origin()), field.Type()
			origins = w.contentsOf(places, e, t)
		}
		return places
	}
	return nil
}

// contentsOf reads the places that e, of type t, stands for. A struct or an array is there without being put there,
// so e becomes the origin of one that has none.
func (w *flow) contentsOf(places []place, e ast.Expr, t types.Type) []origin {
	if w.read(places) == nil && isRecord(t) {
		w.add(places, []origin{{value: value{expr: e}}})
	}
	return w.read(places)
}

func (w *flow) originsOf(v value) []origin {
	t := w.typeOf(v)
	if is[*types.Basic](t) {
		return nil
	}
	made := []origin{{value: v}}
	switch e := v.expr.(type) {
	case *ast.CompositeLit, *ast.FuncLit:
		return made
	case *ast.ParenExpr:
		return w.originsOf(value{e.X, v.index})
	case *ast.StarExpr:
		return w.originsOf(value{expr: e.X})
	case *ast.SliceExpr:
		return w.originsOf(value{expr: e.X})
	case *ast.UnaryExpr:
		if e.Op == token.ARROW {
			return w.read(w.partsOf(e.X, nil))
		}
		return w.originsOf(value{expr: e.X})
	case *ast.CallExpr:
		return w.resultsOf(e, v)
	case *ast.Ident:
		if _, isFunction := w.Info.Uses[e].(*types.Func); isFunction {
			return made
		}
	case *ast.SelectorExpr:
		if _, isMethod := w.Info.Uses[e.Sel].(*types.Func); isMethod {
			return made
		}
	}
	return w.contentsOf(w.placesOf(v.expr), v.expr, t)
}

func (w *flow) resultsOf(call *ast.CallExpr, v value) []origin {
	switch function := w.Info.Types[call.Fun]; {
	case function.IsType():
		return w.converted(value{expr: call.Args[0]}, function.Type)
	case isAppend(w.Info, call):
		return union([]origin{{value: v}}, w.originsOf(value{expr: call.Args[0]}))
	case function.IsBuiltin():
		return []origin{{value: v}}
	}
	var results []place
	for _, callee := range w.calleesOf(call.Fun) {
		if v.index < callee.Results().Len() {
			results = append(results, place{variable: callee.Results().At(v.index)})
		}
	}
	return w.read(results)
}

// warnOf warns of the script's types that reach h in the interfaces of an argument.
func (w *flow) warnOf(h handover, argument ast.Expr) {
	pending := w.converted(value{expr: argument}, anyType)
	wholes := len(pending)
	for i := 0; i < len(pending); i++ {
		o := pending[i]
		t := w.typeOf(o.value)
		own, _ := w.described.At(t).(*dynamic.Type)
		isOwn := own != nil && own.IsOwn
		switch {
		case isOwn && h.usesMethodOf(own):
		case o.isBoxed:
			if isOwn {
				h.warnOf(own)
			}
			if isOwn && i >= wholes {
				h.warnIfPrintable(own)
			}
			pending = union(pending, w.contents[place{within: o}])
		default:
			pending = union(pending, w.read(visiblePlaces(h, o, t)))
		}
	}
}

// visiblePlaces gives the places that h looks at within what was made at o, which has the type t.
func visiblePlaces(h handover, o origin, t types.Type) []place {
	fields, isStruct := under[*types.Struct](pointee(t))
	if !isStruct {
		return []place{{within: o}}
	}
	var places []place
	for i := range fields.NumFields() {
		field := fields.Field(i)
		if (field.Exported() || field.Embedded()) && !h.skips(reflect.StructTag(fields.Tag(i))) {
			places = append(places, place{o, field.Origin()})
		}
	}
	return places
}
