package kernelir

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/internal/cname"
	"github.com/clrepl/clrepl/internal/dtype"
)

const (
	indentation = "    "
	// maxIndentation keeps the text of deeply nested code in proportion to its statements.
	maxIndentation = 24
)

// A bodyPrinter prints the body of one function.
type bodyPrinter struct {
	*printer
	f *Func

	out      []line
	depth    int
	place    Place
	locals   namer
	vars     map[*Var]string
	results  []string         // the pointers through which several are given
	declares map[*Stmt][]*Var // the variables that are declared just before each statement
	loop     *Stmt            // the innermost
	labels   map[label]string
}

// A label is where a jump leads.
type label struct {
	kind   StmtKind
	target *Stmt
}

// printBody gives the declarations of the parameters of f, and its body with the braces.
func (w *printer) printBody(f *Func, isKernel bool) (params []string, body []line) {
	p := &bodyPrinter{printer: w, f: f, locals: namer{}, vars: map[*Var]string{}, labels: map[label]string{}}
	p.reserveForeignNames()
	p.line("{")
	p.depth++
	for _, v := range f.Params {
		params = append(params, p.parameter(v, isKernel))
	}
	for _, v := range f.Free {
		if isKernel && v.Space == Local {
			p.line("local %s %s[%d];", p.storedType(v.Type), p.name(v), v.Len)
		} else {
			params = append(params, p.parameter(v, isKernel))
		}
	}
	if len(f.Results) > 1 {
		for _, t := range f.Results {
			name := p.localName("out")
			p.results = append(p.results, name)
			params = append(params, p.valueType(t)+" *"+name)
		}
	}
	p.placeDeclarations()
	p.statements(f.Body)
	p.depth--
	p.place = 0
	p.line("}")
	return params, p.out
}

// reserveForeignNames keeps variables from hiding the user's own C functions.
func (p *bodyPrinter) reserveForeignNames() {
	walk(p.f.Body, func(s *Stmt) {
		s.walkExprs(func(e *Expr) {
			if e.Op == OpApply && e.Routine.Source != "" {
				p.locals[e.Routine.Name] = 1
			}
		})
	})
}

func (p *bodyPrinter) parameter(v *Var, isKernel bool) string {
	t := p.valueType(v.Type)
	if v.Space == Register && !isKernel { // a kernel cannot take a bool
		return t + " " + p.name(v)
	}
	return Declaration(v, p.name(v), p.f.Writes(v))
}

func (p *bodyPrinter) localName(name string) string {
	id := cname.Fresh(name)
	if id == p.Prefix || strings.HasPrefix(id, p.Prefix+"_") || strings.HasPrefix(id, "struct_") {
		id = "my_" + id
	}
	return p.locals.take(id)
}

func (p *bodyPrinter) name(v *Var) string {
	if v.Space == Constant {
		return p.table(v)
	}
	if p.vars[v] == "" {
		p.vars[v] = p.localName(cmp.Or(v.Name, "t"))
	}
	return p.vars[v]
}

func (p *bodyPrinter) line(format string, args ...any) {
	text := strings.Repeat(indentation, min(p.depth, maxIndentation)) + fmt.Sprintf(format, args...)
	p.out = append(p.out, line{text, p.place})
}

// A spot is a statement in a list of statements.
type spot struct {
	stmt *Stmt
	list *openList
}

// An openList is a list of statements, which is open while placeDeclarations is within it.
type openList struct {
	isOpen bool
	parent spot
}

// placeDeclarations finds for each variable the innermost list that holds all its uses, and there the first
// statement that has one.
func (p *bodyPrinter) placeDeclarations() {
	var order []*Var
	first := map[*Var]spot{}
	note := func(v *Var, here spot) {
		at, seen := first[v]
		if !seen {
			at = here
			order = append(order, v)
		}
		for !at.list.isOpen {
			at = at.list.parent
		}
		first[v] = at
	}
	var visit func(stmts []*Stmt, parent spot)
	visit = func(stmts []*Stmt, parent spot) {
		list := &openList{isOpen: true, parent: parent}
		for _, s := range stmts {
			here := spot{s, list}
			for _, v := range s.Vars {
				note(v, here)
			}
			s.walkExprs(func(e *Expr) {
				if e.Var != nil {
					note(e.Var, here)
				}
			})
			visit(s.Body, here)
			visit(s.Else, here)
		}
		list.isOpen = false
	}
	visit(p.f.Body, spot{})

	p.declares = map[*Stmt][]*Var{}
	for _, v := range order {
		if p.vars[v] == "" && v.Space != Constant { // the parameters have their names already
			p.declares[first[v].stmt] = append(p.declares[first[v].stmt], v)
		}
	}
}

func (p *bodyPrinter) statements(stmts []*Stmt) {
	for _, s := range stmts {
		p.place = s.Place
		isDone := false
		for _, v := range p.declares[s] {
			isDone = p.declare(v, s) || isDone
		}
		if !isDone {
			p.statement(s)
		}
	}
}

// declare declares v before s. It reports whether that has also done the work of s.
func (p *bodyPrinter) declare(v *Var, s *Stmt) bool {
	own := s.declared()
	isFirstValue := len(own) == 1 && own[0] == v
	switch {
	case v.Space == Private:
		p.line("%s %s[%d] = {0};", p.storedType(v.Type), p.name(v), v.Len)
	case isFirstValue:
		p.line("%s %s = %s;", p.valueType(v.Type), p.name(v), p.expr(s.Args[0]).text)
	case p.Zeroed:
		p.line("%s %s = %s;", p.valueType(v.Type), p.name(v), Zero(v.Type))
	default:
		p.line("%s %s;", p.valueType(v.Type), p.name(v))
	}
	return isFirstValue
}

// Zero is the C for a t that is all zeros.
func Zero(t *dtype.Type) string {
	switch t.Kind {
	case dtype.KindScalar:
		return "0"
	case dtype.KindStruct:
		return "(" + TypeName(t) + "){0}"
	}
	return "(" + TypeName(t) + ")(0)"
}

func (p *bodyPrinter) nested(stmts []*Stmt) {
	p.depth++
	p.statements(stmts)
	p.depth--
}

func (p *bodyPrinter) statement(s *Stmt) {
	switch s.Kind {
	case Assign:
		p.assignment(s)
	case If:
		p.branch(s, "if")
	case Block:
		p.statements(s.Body)
		p.placeLabel(Break, s)
	case While:
		p.while(s)
	case Break, Continue:
		p.jump(s)
	case Return:
		p.giveResults(s.Args)
	}
}

func (p *bodyPrinter) assignment(s *Stmt) {
	e := s.Args[0]
	switch {
	case e.Op == OpClear:
		array, i := e.Args[0].Var, p.localName("i")
		p.line("for (int %s = 0; %[1]s < %d; %[1]s++) %[3]s[%[1]s] = %[4]s;", i, array.Len, p.name(array),
			Zero(array.Type))
	case e.Op == OpStore && e.Args[0].Type.Kind == dtype.KindStruct:
		p.storeStruct(e.Args[0].Var, e.Args[1], e.Args[2])
	case len(s.Vars) == 0:
		p.line("%s;", p.expr(e).text)
	case len(s.Vars) > 1:
		args := p.arguments(e.Args)
		for _, v := range s.Vars {
			args = append(args, "&"+p.name(v))
		}
		p.line("%s;", call(p.function(e.Func), args...).text)
	case e.Op == OpAdd && !wraps(e) && e.Args[0].Var == s.Vars[0] && e.Args[1].isInt(1):
		p.line("%s++;", p.name(s.Vars[0]))
	default:
		p.line("%s = %s;", p.name(s.Vars[0]), p.expr(e).text)
	}
}

func (p *bodyPrinter) storeStruct(array *Var, index, value *Expr) {
	at, whole := p.localName("at"), p.localName("whole")
	p.line("%s %s = %s;", p.valueType(index.Type), at, p.expr(index).text)
	p.line("%s %s = %s;", p.valueType(array.Type), whole, p.expr(value).text)
	for _, path := range fieldPaths(array.Type) {
		p.line("%s[%s]%s = %s%[3]s;", p.name(array), at, path, whole)
	}
}

func (p *bodyPrinter) branch(s *Stmt, opening string) {
	test, then, otherwise := s.Args[0], s.Body, s.Else
	if len(then) == 0 {
		test, then, otherwise = Not(test), otherwise, nil
	}
	p.place = s.Place
	p.line("%s (%s) {", opening, p.expr(test).text)
	p.nested(then)
	if len(otherwise) == 1 && otherwise[0].Kind == If && len(p.declares[otherwise[0]]) == 0 {
		p.branch(otherwise[0], "} else if")
		return
	}
	if len(otherwise) > 0 {
		p.line("} else {")
		p.nested(otherwise)
	}
	p.line("}")
}

func (p *bodyPrinter) while(s *Stmt) {
	if len(s.Args) == 0 {
		p.line("for (;;) {")
	} else {
		p.line("while (%s) {", p.expr(s.Args[0]).text)
	}
	outer := p.loop
	p.loop = s
	p.nested(s.Body)
	p.loop = outer
	p.placeLabel(Continue, s)
	p.line("}")
	p.placeLabel(Break, s)
}

func (p *bodyPrinter) jump(s *Stmt) {
	keyword, name := "break", "done"
	if s.Kind == Continue {
		keyword, name = "continue", "next"
	}
	if s.Target == p.loop {
		p.line("%s;", keyword)
		return
	}
	to := label{s.Kind, s.Target}
	if p.labels[to] == "" {
		p.labels[to] = p.localName(name)
	}
	p.line("goto %s;", p.labels[to])
}

func (p *bodyPrinter) placeLabel(kind StmtKind, target *Stmt) {
	if name := p.labels[label{kind, target}]; name != "" {
		p.line("%s:;", name)
	}
}

func (p *bodyPrinter) giveResults(values []*Expr) {
	texts := p.arguments(values)
	if len(values) == 0 {
		for _, t := range p.f.Results {
			texts = append(texts, Zero(t))
		}
	}
	if len(texts) == 1 {
		p.line("return %s;", texts[0])
		return
	}
	for i, text := range texts {
		p.line("*%s = %s;", p.results[i], text)
	}
	p.line("return;")
}
