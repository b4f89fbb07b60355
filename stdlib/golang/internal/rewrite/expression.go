package rewrite

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
)

// operands evaluates a list of expressions, or one that has several values.
func (f *function) operands(list []ast.Expr) (all []operand) {
	f.evaluateEffects(list...)
	for _, e := range list {
		all = append(all, f.values(e)...)
	}
	return all
}

// evaluateEffects makes the calls and receives within list, from left to right. Variables are read afterwards, when
// the rest is evaluated. The language leaves that order open, and this is the one that Go's compiler takes.
func (f *function) evaluateEffects(list ...ast.Expr) {
	for _, root := range list {
		ast.Inspect(root, func(n ast.Node) bool {
			e, isExpression := n.(ast.Expr)
			if _, isDone := f.evaluated[e]; !isExpression || isDone {
				return false
			}
			if known := f.Info.Types[e]; known.Value != nil || known.IsType() {
				return false
			}
			hasEffect := false
			switch e := e.(type) {
			case *ast.FuncLit:
				return false
			case *ast.CallExpr:
				hasEffect = !f.Info.Types[e.Fun].IsType()
			case *ast.UnaryExpr:
				hasEffect = e.Op == token.ARROW
			case *ast.BinaryExpr:
				hasEffect = isLogical(e)
			}
			if hasEffect {
				f.evaluated[e] = f.values(e)
			}
			return !hasEffect
		})
	}
}

func (f *function) value(e ast.Expr) operand { return f.values(e)[0] }

// values evaluates e, which has several values if it is a call or a comma-ok form.
func (f *function) values(e ast.Expr) []operand {
	if known, ok := f.evaluated[e]; ok {
		delete(f.evaluated, e)
		return known
	}
	known := f.Info.Types[e]
	if known.Value != nil {
		return []operand{f.constant(known.Value, f.typeOf(e))}
	}
	if known.IsNil() {
		return []operand{{text: "nil", typ: types.Typ[types.UntypedNil]}}
	}
	_, withOK := known.Type.(*types.Tuple)
	var values []operand
	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.values(e.X)
	case *ast.CallExpr:
		return f.call(e)
	case *ast.TypeAssertExpr:
		values = f.assert(f.value(e.X), f.typeOf(e.Type), withOK)
	case *ast.IndexExpr:
		values = f.index(e, withOK)
	case *ast.UnaryExpr:
		if e.Op != token.ARROW {
			return []operand{f.unary(e)}
		}
		values = f.receive(f.operands([]ast.Expr{e.X})[0], withOK)
	default:
		return []operand{f.single(e)}
	}
	if withOK {
		values[1] = f.explicit(values[1], f.typeOf(e).(*types.Tuple).At(1).Type())
	}
	return values
}

func (f *function) single(e ast.Expr) operand {
	if callee, ok := f.staticCallee(e); ok {
		return f.functionValue(callee)
	}
	switch e := e.(type) {
	case *ast.Ident:
		return f.variable(f.Info.Uses[e].(*types.Var))
	case *ast.SelectorExpr:
		return f.selector(e)
	case *ast.StarExpr:
		return f.dereference(f.value(e.X))
	case *ast.SliceExpr:
		return f.slice(e)
	case *ast.BinaryExpr:
		return f.binary(e)
	case *ast.FuncLit:
		return f.functionLiteral(e)
	}
	return f.composite(e.(*ast.CompositeLit))
}

func (f *function) selector(e *ast.SelectorExpr) operand {
	selection := f.Info.Selections[e]
	switch {
	case selection == nil:
		return f.variable(f.Info.Uses[e.Sel].(*types.Var))
	case selection.Kind() == types.FieldVal:
		return f.fieldAt(f.value(e.X), selection.Index())
	case selection.Kind() == types.MethodExpr:
		return f.functionValue(f.direct(f.adapter(f.typeOf(e.X), selection.Obj().Pkg(), e.Sel.Name)))
	}
	return f.methodValue(f.method(f.value(e.X), selection.Obj().Pkg(), e.Sel.Name), f.typeOf(e))
}

// fieldAt follows a path of field indices, through pointers where there are any.
func (f *function) fieldAt(x operand, path []int) operand {
	for _, i := range path {
		if is[*types.Pointer](x.typ) {
			x = f.dereference(x)
		}
		base := x
		if x.pointer != nil {
			base = *x.pointer
		}
		field := x.typ.Underlying().(*types.Struct).Field(i)
		x = operand{text: base.text + "." + f.stored(x.typ).Field(i).Name, typ: field.Type()}
	}
	return x
}

func (f *function) checkNotNil(x operand) {
	if x.form != symbol {
		f.unless(func() { f.perform(f.native(dynamic.NilDereference, nil)) }, "%s != nil", x)
	}
}

func (f *function) dereference(pointer operand) operand {
	pointer = f.named(pointer)
	f.checkNotNil(pointer)
	return f.target(pointer)
}

func (f *function) index(e *ast.IndexExpr, withOK bool) []operand {
	if callee, ok := f.staticCallee(e); ok {
		return []operand{f.functionValue(callee)}
	}
	if m, key, ok := f.mapEntry(e); ok {
		if !withOK {
			return []operand{f.compute(elem(m.typ), "%s[%s]", m, key)}
		}
		return f.perform(f.helper([]types.Type{elem(m.typ), boolType}, []operand{m, key}, lookUp))
	}
	x := f.indexable(f.value(e.X))
	index := f.named(f.indexValue(e.Index))
	if index.form != symbol || !is[*types.Array](x.typ) { // go/types has checked a constant against an array
		f.checkIndex(f.unfolded(index), f.length(x))
	}
	return []operand{f.element(x, index)}
}

func lookUp(args []reflect.Value) []reflect.Value {
	found := args[0].MapIndex(args[1])
	if !found.IsValid() {
		return []reflect.Value{reflect.Zero(args[0].Type().Elem()), reflect.ValueOf(false)}
	}
	return []reflect.Value{found, reflect.ValueOf(true)}
}

// indexValue evaluates an index, a bound or a size as an int.
func (f *function) indexValue(e ast.Expr) operand {
	if known := f.Info.Types[e].Value; known != nil {
		delete(f.evaluated, e)
		return f.constant(known, intType)
	}
	return f.explicit(f.value(e), intType)
}

// indexable gives the array that x points to, or else x in a form that an index can follow.
func (f *function) indexable(x operand) operand {
	switch {
	case is[*types.Pointer](x.typ):
		return f.dereference(x)
	case is[*types.Array](x.typ):
		return x
	}
	return f.unfolded(f.named(x))
}

func (f *function) length(x operand) operand {
	if array, ok := under[*types.Array](pointee(x.typ)); ok {
		return f.integer(int(array.Len()))
	}
	return f.compute(intType, "len(%s)", f.unfolded(x))
}

func (f *function) checkIndex(index, length operand) {
	bad := f.newLabel()
	f.jumpIf(bad, "%s < %s", index, f.integer(0))
	f.unless(func() {
		f.place(bad)
		f.perform(f.native(func(index, length int) { _ = make([]struct{}, length)[index] }, nil, index, length))
	}, "%s < %s", index, length)
}

// element gives x[index], for an index that is known to be in range.
func (f *function) element(x, index operand) operand {
	if isBasic(x.typ, types.IsString) {
		return f.compute(types.Typ[types.Byte], "%s[%s]", x, index)
	}
	result := operand{text: x.text + "[" + index.text + "]", typ: elem(x.typ)}
	if x.pointer == nil {
		return result
	}
	// For (*p)[i] yaegi would make room for a whole array. It indexes through a pointer only if that has a type of
	// its own making, and then takes no address of the element.
	pointer := f.newName("a")
	f.declarations.WriteString("var " + pointer + " *" + f.spell(x.typ) + "\n")
	f.emit("%s = %s", pointer, x.pointer)
	result.text = pointer + "[" + index.text + "]"
	result.address = func() operand {
		address := func(args []reflect.Value) reflect.Value { return args[0].Elem().Index(int(args[1].Int())).Addr() }
		return f.apply(types.NewPointer(result.typ), address, *x.pointer, index)
	}
	return result
}

func (f *function) slice(e *ast.SliceExpr) operand {
	x := f.indexable(f.value(e.X))
	args := []operand{x, f.integer(0), f.integer(0), f.integer(0)}
	if is[*types.Array](x.typ) {
		args[0] = f.addressOf(x)
	}
	for i, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if bound != nil {
			args[i+1] = f.indexValue(bound)
		}
	}
	hasHigh, hasMax := e.High != nil, e.Slice3
	return f.apply(types.Default(f.typeOf(e)), func(args []reflect.Value) reflect.Value {
		x, low, high, limit := reflect.Indirect(args[0]), int(args[1].Int()), int(args[2].Int()), int(args[3].Int())
		if !hasHigh {
			high = x.Len()
		}
		// The same operation on a string, or on elements of no size, panics with Go's own words.
		switch {
		case x.Kind() == reflect.String:
			_ = x.String()[low:high]
		case hasMax:
			_ = make([]struct{}, x.Cap())[low:high:limit]
			return x.Slice3(low, high, limit)
		default:
			_ = make([]struct{}, x.Cap())[low:high]
		}
		return x.Slice(low, high)
	}, args...)
}

func (f *function) receive(channel operand, withOK bool) []operand {
	results := []types.Type{elem(channel.typ), boolType}
	if !withOK {
		results = results[:1]
	}
	return f.perform(f.helper(results, []operand{channel}, func(args []reflect.Value) []reflect.Value {
		received, ok := args[0].Recv()
		return []reflect.Value{received, reflect.ValueOf(ok)}[:len(results)]
	}))
}

func (f *function) assert(x operand, t types.Type, withOK bool) []operand {
	from, to := f.describe(x.typ), f.describe(t)
	if !withOK {
		assert := func(args []reflect.Value) reflect.Value { return to.MustAssert(args[0].Interface(), from) }
		return []operand{f.apply(t, assert, x)}
	}
	return f.perform(f.helper([]types.Type{t, boolType}, []operand{x}, func(args []reflect.Value) []reflect.Value {
		asserted, ok := to.Assert(args[0].Interface())
		return []reflect.Value{asserted, reflect.ValueOf(ok)}
	}))
}

func (f *function) unary(e *ast.UnaryExpr) operand {
	x := f.value(e.X)
	switch e.Op {
	case token.AND:
		if literal, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok && !isRecord(f.typeOf(literal)) {
			value := x
			x = f.fresh(x.typ)
			f.assign(x, value)
		}
		return f.addressOf(x)
	case token.ADD:
		return x
	}
	return f.explicit(f.compute(x.typ, "%s%s", e.Op, f.unfolded(f.named(x))), types.Default(f.typeOf(e)))
}

func isRecord(t types.Type) bool { return is[*types.Struct](t) || is[*types.Array](t) }

func (f *function) binary(e *ast.BinaryExpr) operand {
	t := types.Default(f.typeOf(e))
	if isLogical(e) {
		yes, end := f.newLabel(), f.newLabel()
		result := f.compute(t, "%s", f.zero(t))
		f.branch(e, yes, end)
		f.place(yes)
		f.assign(result, f.constant(constant.MakeBool(true), t))
		f.place(end)
		return result
	}
	x := f.value(e.X)
	switch e.Op {
	case token.EQL:
		return f.explicit(f.equal(x, f.value(e.Y)), t)
	case token.NEQ:
		return f.explicit(f.compute(boolType, "!%s", f.equal(x, f.value(e.Y))), t)
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		return f.explicit(f.compute(boolType, "%s %s %s", f.unfolded(x), e.Op, f.value(e.Y)), t)
	}
	if count := f.Info.Types[e.Y].Value; count != nil && (e.Op == token.SHL || e.Op == token.SHR) {
		return f.arithmetic(e.Op, x, f.constant(count, types.Typ[types.Uint64]))
	}
	return f.arithmetic(e.Op, x, f.value(e.Y))
}

func (f *function) arithmetic(operator token.Token, x, y operand) operand {
	switch operator {
	case token.QUO, token.REM:
		f.record()
		if y.form == symbol && f.symbols[y.text].IsZero() {
			y = f.unfolded(y) // which is legal for a float, and in a generic function
		}
	case token.SHL, token.SHR:
		if !isBasic(y.typ, types.IsUnsigned) {
			y = f.unfolded(f.explicit(y, types.Typ[types.Int64]))
			negative := func() { f.perform(f.native(func(count int64) { _ = 1 << count }, nil, y)) }
			f.unless(negative, "%s >= %s", y, f.zero(y.typ))
		}
		y = f.explicit(y, types.Typ[types.Uint64])
	}
	return f.compute(x.typ, "%s %s %s", f.unfolded(x), operator, y)
}

// equal gives x == y as a bool.
func (f *function) equal(x, y operand) operand {
	switch {
	case x.isNil():
		return f.compute(boolType, "%s == nil", f.unfolded(y))
	case y.isNil():
		return f.compute(boolType, "%s == nil", f.unfolded(x))
	case types.IsInterface(x.typ) || types.IsInterface(y.typ):
		f.noteIdentity(x.typ)
		return f.perform(f.native(dynamic.Equal, []types.Type{boolType}, f.inInterface(x), f.inInterface(y)))[0]
	case types.AssignableTo(y.typ, x.typ):
		y = f.convert(y, x.typ)
	default:
		x = f.convert(x, y.typ)
	}
	if isBasic(x.typ, types.IsConstType) {
		return f.compute(boolType, "%s == %s", f.unfolded(x), y)
	}
	return f.perform(f.native(func(x, y any) bool { return x == y }, []types.Type{boolType}, x, y))[0]
}

func (f *function) inInterface(x operand) operand {
	if types.IsInterface(x.typ) {
		return x
	}
	return f.convert(x, anyType)
}

// composite evaluates a composite literal. A struct or an array is a new variable, whose address may be taken.
func (f *function) composite(e *ast.CompositeLit) operand {
	t := f.typeOf(e)
	isPointer := is[*types.Pointer](t) // as for the elements of []*T{{...}}
	if isPointer {
		t = elem(t)
	}
	result := f.fresh(t)
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		f.fillStruct(result, underlying, e.Elts)
	case *types.Map:
		f.assign(result, f.makeValue(t, f.integer(len(e.Elts))))
		for _, entry := range e.Elts {
			entry := entry.(*ast.KeyValueExpr)
			f.step(f.pos, func() {
				f.storeEntry(result, f.key(result, f.value(entry.Key)), f.value(entry.Value))
			})
		}
	default:
		f.fillList(result, e.Elts)
	}
	if isPointer {
		return f.addressOf(result)
	}
	return result
}

func (f *function) fillStruct(result operand, t *types.Struct, elements []ast.Expr) {
	for i, e := range elements {
		if keyed, ok := e.(*ast.KeyValueExpr); ok {
			name := keyed.Key.(*ast.Ident).Name
			i = slices.IndexFunc(
				slices.Collect(t.Fields()),
				func(field *types.Var) bool { return field.Name() == name },
			)
			e = keyed.Value
		}
		f.step(f.pos, func() {
			value := f.value(e)
			if t.Field(i).Name() != "_" {
				f.assign(f.fieldAt(result, []int{i}), value)
			}
		})
	}
}

// fillList sets the elements of an array, or makes a slice and sets its elements.
func (f *function) fillList(result operand, elements []ast.Expr) {
	indices, values := make([]int, len(elements)), slices.Clone(elements)
	next, length := 0, 0
	for i, e := range elements {
		if keyed, ok := e.(*ast.KeyValueExpr); ok {
			key, _ := constant.Int64Val(constant.ToInt(f.Info.Types[keyed.Key].Value))
			next, values[i] = int(key), keyed.Value
		}
		indices[i] = next
		next++
		length = max(length, next)
	}
	if is[*types.Slice](result.typ) {
		f.assign(result, f.makeValue(result.typ, f.integer(length)))
	}
	for i, e := range values {
		f.step(f.pos, func() { f.assign(f.element(result, f.integer(indices[i])), f.value(e)) })
	}
}
