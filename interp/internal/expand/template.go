package expand

import (
	"fmt"
	"strconv"
	"sync"

	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A renamer gives each identifier that one use of a macro introduces its alias.
type renamer struct {
	scope   *Scope
	aliases syntax.Aliases
}

func (r *renamer) rename(id *syntax.Node, pos source.Pos) *syntax.Node {
	if r.aliases == nil {
		r.aliases = syntax.Aliases{}
	}
	return r.aliases.Rename(id, r.scope, pos)
}

// An expansion is a library.Expansion: one use of a macro written in Go.
type expansion struct {
	renamer
	x     *expander
	form  *syntax.Node
	scope *Scope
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
	e.renamer.scope = e.x.core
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
			return append(out, &syntax.Node{Shape: n.Shape, Items: filled, Pos: pos})
		}
		return append(out, syntax.NewList(filled, e.fill(nil, n.Tail, args)[0], pos))
	}
	if !n.IsIdentifier() {
		return append(out, syntax.NewAtom(n.Datum, pos))
	}
	name := n.Datum.Name()
	if len(name) < 2 || name[0] != '$' {
		return append(out, e.rename(n, pos))
	}
	index, _ := strconv.Atoi(name[1:])
	switch arg := args[index].(type) {
	case *syntax.Node:
		return append(out, arg)
	case []*syntax.Node:
		return append(out, arg...)
	default:
		return append(out, syntax.NewAtom(arg.(value.Value), pos))
	}
}

func (e *expansion) Fresh(hint string) *syntax.Node { return e.x.coreName(hint, e.form) }

func (e *expansion) Builtin(n *syntax.Node) string {
	if !n.IsIdentifier() {
		return ""
	}
	b, _ := e.x.lookup(n, e.scope)
	return b.builtinName()
}

func (e *expansion) Static(n *syntax.Node) any {
	if b := e.x.resolve(n, e.scope); b != nil && b.static != nil {
		return b.static.object
	}
	return nil
}

func (e *expansion) Errorf(n *syntax.Node, format string, args ...any) error {
	return syntaxError(e.form, n, format, args...)
}
