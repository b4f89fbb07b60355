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

// A target is a statement that break, or continue too, can name.
type target struct {
	label     types.Object // or nil
	end, next *label       // next is nil except in a loop
}

func (f *function) statements(list []ast.Stmt) {
	for _, s := range list {
		for labeled, ok := s.(*ast.LabeledStmt); ok; labeled, ok = labeled.Stmt.(*ast.LabeledStmt) {
			f.labels[f.Info.Defs[labeled.Label]] = f.newLabel()
		}
	}
	for _, s := range list {
		f.statement(s, nil)
	}
}

// statement writes s, if it is not nil. name is its label, if it has one.
func (f *function) statement(s ast.Stmt, name types.Object) {
	if s != nil {
		f.step(s.Pos(), func() { f.dispatch(s, name) })
	}
}

func (f *function) dispatch(s ast.Stmt, name types.Object) {
	switch s := s.(type) {
	case *ast.BlockStmt:
		f.statements(s.List)
	case *ast.LabeledStmt:
		name = f.Info.Defs[s.Label]
		if s.Label.Name != "_" {
			f.place(f.labels[name])
		}
		f.statement(s.Stmt, name)
	case *ast.ExprStmt:
		f.operands([]ast.Expr{s.X})
	case *ast.DeclStmt:
		f.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			f.assignment(s.Lhs, s.Rhs)
		} else {
			operator := s.Tok - token.ADD_ASSIGN + token.ADD // Package token lists both kinds in the same order.
			f.evaluateEffects(s.Lhs[0], s.Rhs[0])
			f.update(s.Lhs[0], operator, f.value(s.Rhs[0]))
		}
	case *ast.IncDecStmt:
		operator := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok]
		f.evaluateEffects(s.X)
		f.update(s.X, operator, f.constant(constant.MakeInt64(1), f.typeOf(s.X)))
	case *ast.SendStmt:
		both := f.operands([]ast.Expr{s.Chan, s.Value})
		both[1] = f.convert(both[1], elem(both[0].typ))
		f.perform(f.action(both, func(args []reflect.Value) { args[0].Send(args[1]) }))
	case *ast.GoStmt:
		f.perform(f.native(f.host.Spawn, nil, f.variable(f.since), f.postponed(s.Call)))
	case *ast.DeferStmt:
		push := func(defers any, call func()) { defers.(*dynamic.Defers).Push(call) }
		f.perform(f.native(push, nil, f.variable(f.defers), f.postponed(s.Call)))
	case *ast.ReturnStmt:
		f.returnStatement(s)
	case *ast.BranchStmt:
		f.branchStatement(s)
	case *ast.IfStmt:
		f.ifStatement(s)
	case *ast.ForStmt:
		f.forStatement(s, name)
	case *ast.RangeStmt:
		f.rangeStatement(s, name)
	case *ast.SwitchStmt:
		f.switchStatement(s, name)
	case *ast.TypeSwitchStmt:
		f.typeSwitch(s, name)
	case *ast.SelectStmt:
		f.selectStatement(s, name)
	}
}

func (f *function) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		var names []ast.Expr
		for _, name := range spec.Names {
			names = append(names, name)
			if spec.Values == nil && name.Name != "_" {
				f.declare(f.Info.Defs[name].(*types.Var))
			}
		}
		if spec.Values != nil {
			f.assignment(names, spec.Values)
		}
	}
}

func (f *function) assignment(places, values []ast.Expr) {
	f.evaluateEffects(places...)
	f.storeAll(places, f.operands(values))
}

// storeAll assigns in parallel: what the places and the values are made of is read before anything is stored.
func (f *function) storeAll(places []ast.Expr, values []operand) {
	if len(places) > 1 {
		for i, place := range places {
			f.pin(place)
			values[i] = f.copied(values[i])
		}
	}
	for i, place := range places {
		f.store(place, values[i])
	}
}

// pin evaluates the pointers, slices, maps and indices that lead to a place, and checks none of them yet.
func (f *function) pin(place ast.Expr) {
	keep := func(e ast.Expr) { f.evaluated[e] = []operand{f.copied(f.value(e))} }
	base := func(e ast.Expr) {
		if t := f.typeOf(e); isRecord(t) {
			f.pin(e)
		} else {
			keep(e)
		}
	}
	switch place := ast.Unparen(place).(type) {
	case *ast.StarExpr:
		keep(place.X)
	case *ast.IndexExpr:
		base(place.X)
		keep(place.Index)
	case *ast.SelectorExpr:
		if f.Info.Selections[place] != nil {
			base(place.X)
		}
	}
}

// mapEntry gives the map and the key, if place is an entry of a map.
func (f *function) mapEntry(place ast.Expr) (m, key operand, ok bool) {
	index, isIndex := ast.Unparen(place).(*ast.IndexExpr)
	if !isIndex || !is[*types.Map](f.typeOf(index.X)) {
		return m, key, false
	}
	m = f.unfolded(f.named(f.value(index.X)))
	key = f.key(m, f.value(index.Index))
	f.record()
	return m, key, true
}

// key converts x to a key of the map m. If that may put a script's type in an interface, it checks that the type can
// be a key, as Go's runtime would name only the stored type.
func (f *function) key(m, x operand) operand {
	key := f.named(f.convert(x, m.typ.Underlying().(*types.Map).Key()))
	if types.IsInterface(key.typ) && !x.isNil() && (types.IsInterface(x.typ) || !types.Comparable(x.typ)) {
		f.perform(f.native(dynamic.CheckKey, nil, key))
	}
	return key
}

func (f *function) store(place ast.Expr, value operand) {
	if m, key, ok := f.mapEntry(place); ok {
		f.storeEntry(m, key, value)
		return
	}
	if id, ok := ast.Unparen(place).(*ast.Ident); ok {
		if id.Name == "_" {
			return
		}
		if v, isNew := f.Info.Defs[id].(*types.Var); isNew {
			f.assign(f.declare(v), value)
			return
		}
	}
	f.assign(f.assignable(place), value)
}

func (f *function) storeEntry(m, key, value operand) {
	f.emit("%s[%s] = %s", m, key, f.convert(value, elem(m.typ)))
}

func (f *function) assignable(place ast.Expr) operand {
	if id, ok := ast.Unparen(place).(*ast.Ident); ok {
		if value, isCompiled := f.Values[f.Info.Uses[id]]; isCompiled && !value.CanAddr() {
			f.refuse("cannot assign to %s, which is a copy of Lisp's variable; use lisp.Define", id.Name)
		}
	}
	return f.value(place)
}

// update writes place = place operator value, and evaluates place once.
func (f *function) update(place ast.Expr, operator token.Token, value operand) {
	if m, key, ok := f.mapEntry(place); ok {
		f.storeEntry(m, key, f.arithmetic(operator, f.compute(elem(m.typ), "%s[%s]", m, key), value))
		return
	}
	x := f.assignable(place)
	f.assign(x, f.arithmetic(operator, x, value))
}

func (f *function) returnStatement(s *ast.ReturnStmt) {
	values := f.operands(s.Results)
	if len(values) > 1 {
		for i := range values {
			values[i] = f.copied(values[i]) // It may be one of the results.
		}
	}
	for i, value := range values {
		f.assign(f.variable(f.results[i]), value)
	}
	f.jump(f.end)
}

func (f *function) branchStatement(s *ast.BranchStmt) {
	if s.Tok == token.FALLTHROUGH {
		return // the switch sees to it
	}
	name := f.Info.Uses[s.Label]
	if s.Tok == token.GOTO {
		f.checkEpoch()
		f.jump(f.labels[name])
		return
	}
	for _, t := range slices.Backward(f.targets) {
		switch {
		case name != nil && t.label != name:
		case s.Tok == token.BREAK:
			f.jump(t.end)
			return
		case t.next != nil:
			f.jump(t.next)
			return
		}
	}
}

// checkEpoch is where code that could run for ever is stopped.
func (f *function) checkEpoch() {
	now := f.target(f.compiledValue(reflect.ValueOf(f.host.Epoch), types.NewPointer(intType)))
	f.emit("if %s != %s { %s() }", f.variable(f.since), now, f.symbol(reflect.ValueOf(f.host.Stop)))
}

func (f *function) ifStatement(s *ast.IfStmt) {
	f.statement(s.Init, nil)
	then, otherwise, end := f.newLabel(), f.newLabel(), f.newLabel()
	f.step(s.Pos(), func() { f.branch(s.Cond, then, otherwise) })
	f.place(then)
	f.statements(s.Body.List)
	if s.Else != nil {
		f.jump(end)
	}
	f.place(otherwise)
	if s.Else != nil {
		f.statement(s.Else, nil)
		f.place(end)
	}
}

// branch jumps to yes or to no, as condition says.
func (f *function) branch(condition ast.Expr, yes, no *label) {
	condition = ast.Unparen(condition)
	if e, ok := condition.(*ast.BinaryExpr); ok && isLogical(e) {
		second := f.newLabel()
		if e.Op == token.LAND {
			f.branch(e.X, second, no)
		} else {
			f.branch(e.X, yes, second)
		}
		f.place(second)
		f.branch(e.Y, yes, no)
		return
	}
	f.jumpIf(yes, "%s", f.unfolded(f.named(f.operands([]ast.Expr{condition})[0])))
	f.jump(no)
}

func isLogical(e *ast.BinaryExpr) bool { return e.Op == token.LAND || e.Op == token.LOR }

// within writes the body of a statement that break can leave.
func (f *function) within(t target, write func()) {
	f.targets = append(f.targets, t)
	write()
	f.targets = f.targets[:len(f.targets)-1]
}
