package rewrite

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
)

// loop writes head, body and tail over and over. head jumps to end to leave the loop.
func (f *function) loop(body *ast.BlockStmt, name types.Object, head func(end *label), tail func()) {
	top, next, end := f.newLabel(), f.newLabel(), f.newLabel()
	f.place(top)
	f.checkEpoch()
	f.step(f.pos, func() { head(end) })
	f.within(target{name, end, next}, func() { f.statements(body.List) })
	f.place(next)
	f.step(f.pos, tail)
	f.jump(top)
	f.place(end)
}

func (f *function) forStatement(s *ast.ForStmt, name types.Object) {
	f.statement(s.Init, nil)
	test := func(end *label) {
		if s.Cond != nil {
			body := f.newLabel()
			f.branch(s.Cond, body, end)
			f.place(body)
		}
	}
	variables := f.perIteration(s)
	if variables == nil {
		f.loop(s.Body, name, test, func() { f.statement(s.Post, nil) })
		return
	}
	// Each turn declares its variables anew, with the values that the turn before left, and then runs s.Post on them.
	carried := make([]operand, len(variables))
	for i, v := range variables {
		carried[i] = f.copied(f.variable(v))
	}
	isFirst := f.compute(boolType, "%s", f.boolean(true))
	f.loop(s.Body, name, func(end *label) {
		for i, v := range variables {
			f.assign(f.declare(v), carried[i])
		}
		f.unless(func() { f.statement(s.Post, nil) }, "%s", isFirst)
		test(end)
	}, func() {
		f.assign(isFirst, f.boolean(false))
		for i, v := range variables {
			f.assign(carried[i], f.variable(v))
		}
	})
}

// perIteration gives the variables that s declares, if something in s could keep a reference to one of them.
func (f *function) perIteration(s *ast.ForStmt) (variables []*types.Var) {
	init, ok := s.Init.(*ast.AssignStmt)
	if !ok || init.Tok != token.DEFINE {
		return nil
	}
	mayEscape := false
	for _, name := range init.Lhs {
		if v, ok := f.Info.Defs[name.(*ast.Ident)].(*types.Var); ok && v.Name() != "_" {
			variables = append(variables, v)
			// A method or a slice expression can take the address of anything but a plain number, string or pointer.
			_, isBasic := v.Type().(*types.Basic)
			_, isPointer := v.Type().(*types.Pointer)
			mayEscape = mayEscape || !isBasic && !isPointer
		}
	}
	for n := range ast.Preorder(s) {
		_, isLiteral := n.(*ast.FuncLit)
		unary, isUnary := n.(*ast.UnaryExpr)
		mayEscape = mayEscape || isLiteral || isUnary && unary.Op == token.AND
	}
	if !mayEscape {
		return nil
	}
	return variables
}

func (f *function) rangeStatement(s *ast.RangeStmt, name types.Object) {
	t := f.typeOf(s.X)
	switch {
	case is[*types.Signature](t):
		f.rangeOverFunction(s, name)
	case is[*types.Map](t):
		f.rangeOverMap(s, name)
	case is[*types.Chan](t):
		channel := f.copied(f.operands([]ast.Expr{s.X})[0])
		f.loop(s.Body, name, func(end *label) {
			received := f.receive(channel, true)
			f.jumpIf(end, "!%s", received[1])
			f.storeIteration(s, received[0])
		}, func() {})
	case isBasic(t, types.IsString):
		f.rangeOverString(s, name)
	default:
		f.rangeOverIndices(s, name)
	}
}

// storeIteration assigns as many of values as s has places for.
func (f *function) storeIteration(s *ast.RangeStmt, values ...operand) {
	places := slices.DeleteFunc([]ast.Expr{s.Key, s.Value}, func(e ast.Expr) bool { return e == nil })
	f.evaluateEffects(places...)
	f.storeAll(places, values)
}

// rangeOverIndices ranges over an integer, a slice, an array or a pointer to one.
func (f *function) rangeOverIndices(s *ast.RangeStmt, name types.Object) {
	id, _ := s.Value.(*ast.Ident)
	needsElements := s.Value != nil && (id == nil || id.Name != "_")
	array, isArray := under[*types.Array](pointee(f.typeOf(s.X)))
	var x, limit operand
	if isArray && !needsElements {
		f.evaluateEffects(s.X) // the rest of the expression is not evaluated, so a nil pointer is no fault
	} else {
		x = f.copied(f.operands([]ast.Expr{s.X})[0])
	}
	switch {
	case isArray:
		limit = f.integer(int(array.Len()))
	case is[*types.Slice](x.typ):
		limit = f.length(x)
	default:
		limit = x
	}
	index := f.compute(limit.typ, "%s", f.zero(limit.typ))
	f.loop(s.Body, name, func(end *label) {
		f.jumpIf(end, "%s >= %s", index, limit)
		element := index
		if needsElements {
			element = f.element(f.indexable(x), index)
		}
		f.storeIteration(s, index, element)
	}, func() { f.emit("%s = %s + %s", index, index, f.constant(constant.MakeInt64(1), index.typ)) })
}

func (f *function) rangeOverString(s *ast.RangeStmt, name types.Object) {
	text := f.unfolded(f.copied(f.explicit(f.operands([]ast.Expr{s.X})[0], stringType)))
	limit, next := f.length(text), f.compute(intType, "%s", f.integer(0))
	decode := func(text string, at int) (r rune, next int) {
		r, size := utf8.DecodeRuneInString(text[at:])
		return r, at + size
	}
	f.loop(s.Body, name, func(end *label) {
		f.jumpIf(end, "%s >= %s", next, limit)
		index := f.compute(intType, "%s", next)
		decoded := f.perform(f.native(decode, []types.Type{types.Typ[types.Rune], intType}, text, index))
		f.assign(next, decoded[1])
		f.storeIteration(s, index, decoded[0])
	}, func() {})
}

func (f *function) rangeOverMap(s *ast.RangeStmt, name types.Object) {
	m := f.operands([]ast.Expr{s.X})[0]
	t, stored := m.typ.Underlying().(*types.Map), f.stored(m.typ)
	iterator := f.apply(
		anyType,
		func(args []reflect.Value) reflect.Value { return reflect.ValueOf(args[0].MapRange()) },
		m,
	)
	advance := func(args []reflect.Value) []reflect.Value {
		iterator := args[0].Interface().(*reflect.MapIter)
		if !iterator.Next() {
			return []reflect.Value{reflect.Zero(stored.Key()), reflect.Zero(stored.Elem()), reflect.ValueOf(false)}
		}
		return []reflect.Value{iterator.Key(), iterator.Value(), reflect.ValueOf(true)}
	}
	f.loop(s.Body, name, func(end *label) {
		entry := f.perform(f.helper([]types.Type{t.Key(), t.Elem(), boolType}, []operand{iterator}, advance))
		f.jumpIf(end, "!%s", entry[2])
		f.storeIteration(s, entry[0], entry[1])
	}, func() {})
}

// The states of a loop over a function. A positive state n means that the body has left for the nth of its exits.
const (
	loopReady    = 0
	loopRunning  = -1 // which it stays in if the body panics
	loopFinished = -2
)

// A loopBody is the function that a loop over a function passes to it.
type loopBody struct {
	state *types.Var
	done  *label   // where the function returns
	exits []*label // the places outside it that it jumps to
}

func (f *function) rangeOverFunction(s *ast.RangeStmt, name types.Object) {
	sequence := f.copied(f.operands([]ast.Expr{s.X})[0])
	yield := sequence.typ.Underlying().(*types.Signature).Params().At(0).Type().Underlying().(*types.Signature)
	end, inner := f.newLabel(), f.nested()
	body := &loopBody{state: hiddenVariable(intType), done: inner.newLabel()}
	inner.loopBody = body
	state := f.declare(body.state)

	params, next := inner.newNames(typesOf(yield.Params())), inner.newLabel()
	goesOn := inner.declareOnce(hiddenVariable(yield.Results().At(0).Type()))
	innerState := inner.variable(body.state)
	inner.checkEpoch()
	inner.unless(func() { inner.perform(inner.native(continuedWrongly, nil, innerState)) },
		"%s == %s", innerState, f.integer(loopReady))
	inner.assign(innerState, f.integer(loopRunning))
	inner.storeIteration(s, slices.Clone(params)...)
	inner.within(target{name, end, next}, func() { inner.statements(s.Body.List) })
	inner.place(next)
	inner.assign(innerState, f.integer(loopReady))
	inner.assign(goesOn, f.constant(constant.MakeBool(true), goesOn.typ))
	inner.place(body.done)

	closure := f.closure(inner, f.newName("B"), params, []operand{goesOn}, yield)
	f.checkNotNil(sequence)
	f.perform(invocation{callee: sequence, args: []operand{closure}})
	for i, exit := range body.exits {
		f.unless(func() { f.jump(exit) }, "%s != %s", state, f.integer(i+1))
	}
	f.unless(func() { f.perform(f.native(swallowedPanic, nil)) }, "%s != %s", state, f.integer(loopRunning))
	f.assign(state, f.integer(loopFinished))
	f.place(end)
}

// leaveLoopBody jumps to a label of a function around f, by way of the loop that f is the body of.
func (f *function) leaveLoopBody(to *label) {
	body := f.loopBody
	if !slices.Contains(body.exits, to) {
		body.exits = append(body.exits, to)
	}
	f.assign(f.variable(body.state), f.integer(slices.Index(body.exits, to)+1))
	f.jump(body.done)
}

func continuedWrongly(state int) {
	after := "function for loop body returned false"
	switch state {
	case loopRunning:
		after = "loop body panic"
	case loopFinished:
		after = "whole loop exit"
	}
	panic(dynamic.Error("runtime error: range function continued iteration after " + after))
}

func swallowedPanic() {
	panic(dynamic.Error("runtime error: range function recovered a loop body panic and did not resume panicking"))
}
