// Package forms declares the derived forms: for, struct, case, quasiquote, match and contracts.
// Each rewrites itself into core forms and calls of the private builtins that are declared beside it.
package forms

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
)

// Libraries are what this package adds to the language.
var Libraries = []*library.Library{
	{Name: "racket/base", Decls: func() []library.Decl {
		return slices.Concat(forDecls(), sequenceDecls(), structDecls(), instanceDecls(), exceptionDecls(), controlDecls(), quasiquoteDecls())
	}},
	{Name: "racket/match", Doc: "Pattern matching.", Decls: matchDecls},
	{Name: "racket/contract", Doc: "Contracts, which check values and calls and say who is to blame.", Decls: contractDecls},
	{Name: "racket/set", Decls: forSetDecls},
	{Name: "racket/flonum", Decls: forFlvectorDecls},
	{Name: "racket/fixnum", Decls: forFxvectorDecls},
	{Name: "racket/stream", Decls: forStreamDecls},
}

type (
	node      = syntax.Node
	expansion = library.Expansion
)

// keywordName is the text of the keyword n, and "" for any other form.
func keywordName(n *node) string {
	if n.IsKeyword() {
		return n.Datum.Name()
	}
	return ""
}

// head is the builtin that the list n starts with, or "".
func head(x expansion, n *node) string {
	if !n.IsList() || len(n.Items) == 0 {
		return ""
	}
	return x.Builtin(n.Items[0])
}

// hasLength reports whether n is a list of exactly count items.
func hasLength(n *node, count int) bool { return n.IsList() && len(n.Items) == count }

// operands are the items of form after its name, of which there must be at least least.
func operands(x expansion, form *node, least int, usage string) ([]*node, error) {
	if !form.IsList() || len(form.Items) <= least {
		return nil, x.Errorf(form, "bad syntax; expected %s", usage)
	}
	return form.Items[1:], nil
}

// identifiers are the items of list, which must all be identifiers.
func identifiers(x expansion, list *node) ([]*node, error) {
	if !list.IsList() {
		return nil, x.Errorf(list, "expected a list of identifiers")
	}
	for _, item := range list.Items {
		if !item.IsIdentifier() {
			return nil, x.Errorf(item, "expected an identifier")
		}
	}
	return list.Items, nil
}

// temporaries makes count fresh identifiers.
func temporaries(x expansion, hint string, count int) []*node {
	ids := make([]*node, count)
	for i := range ids {
		ids[i] = x.Fresh(hint)
	}
	return ids
}

// bindings pairs each identifier with its expression, as let wants them.
func bindings(x expansion, ids, exprs []*node) []*node {
	pairs := make([]*node, len(ids))
	for i, id := range ids {
		pairs[i] = x.Build("[$0 $1]", id, exprs[i])
	}
	return pairs
}

// located is the built form n at the position of the user's form origin, so that errors point there.
func located(n, origin *node) *node {
	moved := *n
	moved.Pos = origin.Pos
	return &moved
}
