// Package control declares the builtins that call procedures, raise and handle errors, scope
// parameters, make generators, tell the time and end the script.
package control

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Libraries are what this package adds to the language.
var Libraries = []*library.Library{{
	Name:  "racket/base",
	Types: []vm.Type{{Name: "parameter", Contract: "parameter?", Test: isParameter}},
	Decls: library.Groups(callDecls, arityDecls, raiseDecls, jumpDecls, parameterDecls, systemDecls),
}, generatorLibrary}

func fn(sig, doc, example string, f vm.Func) library.Decl {
	return library.Decl{Sig: sig, Doc: doc, Example: example, Fn: f}
}

func predicate(sig, doc, example string, test func(value.Value) bool) library.Decl {
	return fn(sig, doc, example, library.Predicate(test))
}

// clausesAndBody splits (name ([a b] ...) body ...+) into a, b, ... and the body.
func clausesAndBody(x library.Expansion, form *syntax.Node, clause string) (pairs, body []*syntax.Node, err error) {
	if len(form.Items) < 3 || !form.Items[1].IsList() {
		return nil, nil, x.Errorf(form, "bad syntax; expected (%s (%s ...) body ...+)", form.Items[0].Datum.Name(), clause)
	}
	for _, item := range form.Items[1].Items {
		if !item.IsList() || len(item.Items) != 2 {
			return nil, nil, x.Errorf(item, "bad syntax; expected a clause %s", clause)
		}
		pairs = append(pairs, item.Items...)
	}
	return pairs, form.Items[2:], nil
}
