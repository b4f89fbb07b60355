package rewrite

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
)

// clauses writes the tests of a switch in their order, then the jump to its default, and then its bodies. test jumps
// to body if one expression of a case matches. begin comes before the statements of each clause.
func (f *function) clauses(
	list []ast.Stmt,
	name types.Object,
	test func(e ast.Expr, body *label),
	begin func(*ast.CaseClause),
) {
	end := f.newLabel()
	otherwise := end
	bodies := make([]*label, len(list))
	for i, clause := range list {
		bodies[i] = f.newLabel()
		cases := clause.(*ast.CaseClause).List
		if cases == nil {
			otherwise = bodies[i]
		}
		for _, e := range cases {
			f.step(e.Pos(), func() { test(e, bodies[i]) })
		}
	}
	f.jump(otherwise)
	for i, clause := range list {
		clause := clause.(*ast.CaseClause)
		f.place(bodies[i])
		f.step(clause.Pos(), func() { begin(clause) })
		f.within(target{label: name, end: end}, func() { f.statements(clause.Body) })
		if !fallsThrough(clause.Body) {
			f.jump(end)
		}
	}
	f.place(end)
}

func fallsThrough(body []ast.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	switch last := body[len(body)-1].(type) {
	case *ast.EmptyStmt:
		return fallsThrough(body[:len(body)-1])
	case *ast.LabeledStmt:
		return fallsThrough([]ast.Stmt{last.Stmt})
	case *ast.BranchStmt:
		return last.Tok == token.FALLTHROUGH
	}
	return false
}

func (f *function) switchStatement(s *ast.SwitchStmt, name types.Object) {
	f.statement(s.Init, nil)
	tag := f.constant(constant.MakeBool(true), boolType)
	if s.Tag != nil {
		tag = f.copied(f.operands([]ast.Expr{s.Tag})[0])
	}
	f.clauses(s.Body.List, name, func(e ast.Expr, body *label) {
		f.jumpIf(body, "%s", f.equal(tag, f.operands([]ast.Expr{e})[0]))
	}, func(*ast.CaseClause) {})
}

func (f *function) typeSwitch(s *ast.TypeSwitchStmt, name types.Object) {
	f.statement(s.Init, nil)
	var guard ast.Expr
	if assign, ok := s.Assign.(*ast.AssignStmt); ok {
		guard = assign.Rhs[0]
	} else {
		guard = s.Assign.(*ast.ExprStmt).X
	}
	subject := f.copied(f.operands([]ast.Expr{ast.Unparen(guard).(*ast.TypeAssertExpr).X})[0])
	f.clauses(s.Body.List, name, func(e ast.Expr, body *label) {
		if f.Info.Types[e].IsNil() {
			f.jumpIf(body, "%s == nil", subject)
			return
		}
		t := f.describe(f.typeOf(e))
		matches := func(x any) bool {
			_, ok := t.Assert(x)
			return ok
		}
		f.jumpIf(body, "%s", f.perform(f.native(matches, []types.Type{boolType}, subject))[0])
	}, func(clause *ast.CaseClause) {
		v, isBound := f.Info.Implicits[clause].(*types.Var)
		if !isBound {
			return
		}
		value := subject
		if t := f.generic.apply(v.Type()); !types.Identical(t, subject.typ) {
			value = f.assert(subject, t, false)[0]
		}
		f.assign(f.declare(v), value)
	})
}

// A communication is a case of a select.
type communication struct {
	direction reflect.SelectDir
	places    []ast.Expr // that a receive assigns to
	element   types.Type
}

func (f *function) selectStatement(s *ast.SelectStmt, name types.Object) {
	var cases []communication
	var operands []operand
	for _, clause := range s.Body.List {
		c, own := f.communication(clause.(*ast.CommClause).Comm)
		cases, operands = append(cases, c), append(operands, own...)
	}
	directions := make([]reflect.SelectDir, len(cases))
	for i, c := range cases {
		directions[i] = c.direction
	}
	// The results are the index of the chosen case, the reflect.Value that it received, and whether that was sent.
	outcome := f.perform(
		f.helper([]types.Type{intType, anyType, boolType}, operands, func(args []reflect.Value) []reflect.Value {
			chosen, received, ok := reflect.Select(selectCases(directions, args))
			return []reflect.Value{reflect.ValueOf(chosen), reflect.ValueOf(received), reflect.ValueOf(ok)}
		}),
	)
	end := f.newLabel()
	for i, c := range cases {
		clause := s.Body.List[i].(*ast.CommClause)
		f.unless(func() {
			f.step(clause.Pos(), func() { f.storeReceived(c, outcome[1], outcome[2]) })
			f.within(target{label: name, end: end}, func() { f.statements(clause.Body) })
			f.jump(end)
		}, "%s != %s", outcome[0], f.integer(i))
	}
	f.place(end)
}

// communication evaluates the channel of a case, and any value to send.
func (f *function) communication(s ast.Stmt) (communication, []operand) {
	c := communication{direction: reflect.SelectRecv}
	var receive ast.Expr
	switch s := s.(type) {
	case *ast.SendStmt:
		channel := f.copied(f.operands([]ast.Expr{s.Chan})[0])
		value := f.copied(f.convert(f.operands([]ast.Expr{s.Value})[0], elem(channel.typ)))
		return communication{direction: reflect.SelectSend}, []operand{channel, value}
	case *ast.AssignStmt:
		receive, c.places = s.Rhs[0], s.Lhs
	case *ast.ExprStmt:
		receive = s.X
	default:
		return communication{direction: reflect.SelectDefault}, nil
	}
	channel := f.copied(f.operands([]ast.Expr{ast.Unparen(receive).(*ast.UnaryExpr).X})[0])
	c.element = elem(channel.typ)
	return c, []operand{channel}
}

func selectCases(directions []reflect.SelectDir, args []reflect.Value) []reflect.SelectCase {
	cases := make([]reflect.SelectCase, len(directions))
	for i, direction := range directions {
		cases[i].Dir = direction
		if direction != reflect.SelectDefault {
			cases[i].Chan, args = args[0], args[1:]
		}
		if direction == reflect.SelectSend {
			cases[i].Send, args = args[0], args[1:]
		}
	}
	return cases
}

func (f *function) storeReceived(c communication, received, ok operand) {
	if c.places == nil {
		return
	}
	value := f.apply(
		c.element,
		func(args []reflect.Value) reflect.Value { return args[0].Interface().(reflect.Value) },
		received,
	)
	f.evaluateEffects(c.places...)
	f.storeAll(c.places, []operand{value, ok})
}
