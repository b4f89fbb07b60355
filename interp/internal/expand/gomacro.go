package expand

import (
	"fmt"
	"strconv"
	"sync"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// An expansion is a library.Expansion: one use of a macro written in Go.
type expansion struct {
	x    *expander
	form *syntax.Node
	here *Scope
	// The contexts of what the templates introduce, and of what Fresh makes.
	introduced, fresh *scope.Context
}

func (x *expander) newExpansion(form *syntax.Node, here *Scope) *expansion {
	e := &expansion{x: x, form: form, here: here}
	e.introduced, e.fresh = scope.Sealed(x.core)
	return e
}

func (x *expander) applyGoMacro(macro library.Macro, form *syntax.Node, here *Scope) *syntax.Node {
	if !form.IsList() {
		x.badSyntax(form, here)
	}
	result, err := macro(x.newExpansion(form, here), form)
	check(err, form)
	return result
}

// templates holds each template as read. They are constants of the program, and never change.
var templates sync.Map

func (e *expansion) Build(template string, args ...any) *syntax.Node {
	parsed, known := templates.Load(template)
	if !known {
		n, err := syntax.NewReader(&source.File{Name: "template", Text: template, Library: true}).Next()
		check(err, e.form)
		parsed, _ = templates.LoadOrStore(template, n)
	}
	built := e.fill(nil, parsed.(*syntax.Node), args)
	if len(built) != 1 {
		panic(fmt.Sprintf("template %s makes %d forms", template, len(built)))
	}
	return built[0]
}

// fill appends what the template n stands for to out.
func (e *expansion) fill(out []*syntax.Node, n *syntax.Node, args []any) []*syntax.Node {
	pos := e.form.Pos
	if n.Shape != syntax.Atom {
		filled := make([]*syntax.Node, 0, len(n.Items))
		for _, item := range n.Items {
			filled = e.fill(filled, item, args)
		}
		e.x.spend(len(filled), e.form)
		if n.Tail == nil {
			return append(out, &syntax.Node{Shape: n.Shape, Items: filled, Pos: pos, Context: e.introduced})
		}
		return append(out, syntax.NewList(filled, e.fill(nil, n.Tail, args)[0], pos))
	}
	if !n.IsIdentifier() || len(n.Datum.Name()) < 2 || n.Datum.Name()[0] != '$' {
		return append(out, &syntax.Node{Datum: n.Datum, Pos: pos, Context: e.introduced})
	}
	index, _ := strconv.Atoi(n.Datum.Name()[1:])
	switch arg := args[index].(type) {
	case *syntax.Node:
		return append(out, arg)
	case []*syntax.Node:
		return append(out, arg...)
	default:
		return append(out, syntax.NewAtom(arg.(value.Value), pos))
	}
}

func (e *expansion) Fresh(hint string) *syntax.Node {
	return &syntax.Node{Datum: value.Uninterned(hint), Pos: e.form.Pos, Context: e.fresh}
}

func (e *expansion) Builtin(n *syntax.Node) string { return e.x.lookup(n, e.here).builtinName() }

func (e *expansion) Static(n *syntax.Node) any {
	if b := e.x.resolve(n, e.here); b != nil && b.static != nil {
		return b.static.object
	}
	return nil
}

func (e *expansion) Means(n *syntax.Node, name string) bool { return e.x.means(n, name, e.here) }

func (e *expansion) Close(c *scope.Context) *scope.Context { return c.Close(e.x.boundary) }

func (e *expansion) Errorf(n *syntax.Node, format string, args ...any) error {
	return syntaxError(e.form, n, format, args...)
}
