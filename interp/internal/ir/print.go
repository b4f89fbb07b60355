package ir

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Print writes e as Lisp, for people, in lines of about this width. Variables that share a name are numbered.
func Print(e Expr, width int) string {
	var text strings.Builder
	newUnparser().expr(e).write(&text, 0, width)
	return text.String()
}

// Usage is the call pattern of l, as its definition had it: (name a [b default] #:key k rest ...).
func Usage(name string, l *Lambda) string {
	u := newUnparser()
	params, _ := u.parameters(l)
	if l.Params.Rest {
		params = append(params, u.variable(l.Vars[len(l.Vars)-1]), atom("..."))
	}
	var text strings.Builder
	call := form(name, 0, params...)
	call.write(&text, 0, call.width)
	return text.String()
}

// A tree is an atom, or a list in these brackets.
type tree struct {
	text     string
	items    []tree
	width    int // on one line
	heading  int // how many items stay on the first line when the rest form a body; 0 in a call
	brackets string
}

func atom(text string) tree { return tree{text: text, width: utf8.RuneCountInString(text)} }

func list(brackets string, items ...tree) tree {
	t := tree{items: items, brackets: brackets, width: max(len(items)+1, 2)}
	for _, item := range items {
		t.width += item.width
	}
	return t
}

func form(name string, heading int, items ...tree) tree {
	t := list("()", slices.Concat([]tree{atom(name)}, items)...)
	t.heading = heading
	return t
}

func (t tree) write(text *strings.Builder, column, width int) {
	if t.brackets == "" {
		text.WriteString(t.text)
		return
	}
	const longestOperator = 10
	together, indent := 1, column+1
	switch {
	case column+t.width <= width || column > 2*width: // far to the right, more lines would not help
		together = len(t.items)
	case t.heading > 0:
		together, indent = t.heading, column+2
	case len(t.items) > 1 && t.items[0].brackets == "" && t.items[0].width <= longestOperator:
		together, indent = 2, column+t.items[0].width+2
	}
	text.WriteByte(t.brackets[0])
	column++
	for i, item := range t.items {
		if i >= together {
			text.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		} else if i > 0 {
			text.WriteByte(' ')
			column++
		}
		item.write(text, column, width)
		column += item.width
	}
	text.WriteByte(t.brackets[1])
}

type unparser struct {
	names map[*Var]string
	taken map[string]int
}

func newUnparser() *unparser { return &unparser{map[*Var]string{}, map[string]int{}} }

func (u *unparser) variable(v *Var) tree {
	if u.names[v] == "" {
		u.names[v] = v.Name
		if u.taken[v.Name]++; u.taken[v.Name] > 1 {
			u.names[v] = fmt.Sprintf("%s_%d", v.Name, u.taken[v.Name])
		}
	}
	return atom(u.names[v])
}

func each[T any](items []T, convert func(T) tree) []tree {
	trees := make([]tree, len(items))
	for i, item := range items {
		trees[i] = convert(item)
	}
	return trees
}

func (u *unparser) expr(e Expr) tree {
	switch e := e.(type) {
	case *Const:
		if n := vm.AsNative(e.Value); n != nil {
			return atom(n.Name)
		}
		return atom(strings.Replace(vm.Describe(e.Value), "#<void>", "(void)", 1))
	case *Local:
		return u.variable(e.Var)
	case *SetLocal:
		return form("set!", 2, u.variable(e.Var), u.expr(e.Value))
	case *Global:
		return atom(e.Cell.Name)
	case *SetGlobal:
		if e.Define {
			return form("define", 2, atom(e.Cell.Name), u.expr(e.Value))
		}
		return form("set!", 2, atom(e.Cell.Name), u.expr(e.Value))
	case *If:
		return form("if", 0, u.expr(e.Test), u.expr(e.Then), u.expr(e.Else))
	case *Block:
		body := u.steps(e.Steps, e.Body)
		if len(body) == 1 {
			return body[0]
		}
		return form("begin", 1, body...)
	case *Loop:
		return form("let", 3, slices.Concat([]tree{atom(e.Name), u.bindings(e.Vars, e.Inits)}, u.steps(nil, e.Body))...)
	case *Continue:
		return form(e.Loop.Name, 0, each(e.Args, u.expr)...)
	case *Call:
		return u.call(e)
	default:
		return u.lambda(e.(*Lambda))
	}
}

func (u *unparser) call(e *Call) tree {
	items := []tree{u.expr(e.Fn)}
	for i, arg := range e.Args {
		if k := i - len(e.Args) + len(e.Keywords); k >= 0 {
			items = append(items, atom("#:"+e.Keywords[k].Name()))
		}
		items = append(items, u.expr(arg))
	}
	return list("()", items...)
}

func (u *unparser) bindings(vars []*Var, inits []Expr) tree {
	clauses := make([]tree, len(vars))
	for i, v := range vars {
		init := atom("undefined")
		if inits != nil {
			init = u.expr(inits[i])
		}
		clauses[i] = list("[]", u.variable(v), init)
	}
	return list("()", clauses...)
}

// steps gives the forms of a body that takes these steps and then evaluates last.
func (u *unparser) steps(steps []Step, last Expr) []tree {
	var body []tree
	for i, step := range steps {
		var bound tree
		name := "let"
		switch {
		case step.Kind == Do:
			body = append(body, u.expr(step.Exprs[0]))
			continue
		case step.Kind == Fix || step.Kind == Declare:
			name, bound = "letrec", u.bindings(step.Vars, step.Exprs)
		case len(step.Vars) == 1:
			bound = u.bindings(step.Vars, step.Exprs)
		default:
			name, bound = "let-values", list("()", list("[]", list("()", each(step.Vars, u.variable)...), u.expr(step.Exprs[0])))
		}
		return append(body, form(name, 2, slices.Concat([]tree{bound}, u.steps(steps[i+1:], last))...))
	}
	if block, ok := last.(*Block); ok {
		return append(body, u.steps(block.Steps, block.Body)...)
	}
	return append(body, u.expr(last))
}

func (u *unparser) lambda(l *Lambda) tree {
	params, steps := u.parameters(l)
	formals := list("()", params...)
	if l.Params.Rest {
		if formals = u.variable(l.Vars[len(l.Vars)-1]); len(params) > 0 {
			formals = list("()", append(params, atom("."), formals)...)
		}
	}
	body := l.Body
	if block, ok := body.(*Block); ok {
		body = block.Body
	}
	return form("lambda", 2, slices.Concat([]tree{formals}, u.steps(steps, body))...)
}

// parameters gives those of l but the rest, and the steps of its body that are not for their defaults.
func (u *unparser) parameters(l *Lambda) (params []tree, steps []Step) {
	if block, ok := l.Body.(*Block); ok {
		steps = slices.Clone(block.Steps)
	}
	positional := l.Params.Required + l.Params.Optional
	for i, v := range l.Vars[:positional+len(l.Params.Keywords)] {
		optional := i >= l.Params.Required
		if i >= positional {
			keyword := l.Params.Keywords[i-positional]
			params, optional = append(params, atom("#:"+keyword.Keyword.Name())), !keyword.Required
		}
		if at := slices.IndexFunc(steps, func(s Step) bool { return defaultOf(v, s) != nil }); optional && at >= 0 {
			params = append(params, list("[]", u.variable(steps[at].Vars[0]), u.expr(defaultOf(v, steps[at]))))
			steps = slices.Delete(steps, at, at+1)
		} else {
			params = append(params, u.variable(v))
		}
	}
	return params, steps
}

// defaultOf is what the step uses in place of an absent argument, if that is the step's job.
func defaultOf(given *Var, s Step) Expr {
	if s.Kind != Bind {
		return nil
	}
	choice, _ := s.Exprs[0].(*If)
	if local, ok := cmp.Or(choice, &If{}).Else.(*Local); ok && local.Var == given {
		return choice.Then
	}
	return nil
}
