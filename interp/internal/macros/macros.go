// Package macros declares what the code of a macro is written with: syntax objects, syntax-case, syntax-parse and
// templates.
//
// The forms here parse their patterns and templates when they are expanded, and leave the result in the code as a
// constant. For example,
//
//	(syntax-case stx () [(_ a b) #'(b a)])
//
// becomes roughly
//
//	(let ([matches (%match-syntax '<pattern> stx)])
//	  (if matches
//	      (let () (%define-static a <variable 0 of matches>) (%define-static b <variable 1 of matches>)
//	        (%fill-template '<template> matches matches))
//	      (raise-syntax-error #f "bad syntax" stx)))
//
// So a pattern variable is an ordinary binding, which a template finds by the rules of scope.
package macros

import (
	"github.com/clrepl/clrepl/interp/internal/expand"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Libraries are what this package adds to the language.
var Libraries = []*library.Library{
	// syntax-rules is no Fallback, since finding one of those makes every host library declare its names first.
	{Name: "racket/base", Decls: rulesDecls},
	{
		Name: "racket/base", Fallback: true, Types: types,
		Decls: library.Groups(objectDecls, identifierDecls, transformerDecls, caseDecls, templateDecls, runtimeDecls),
	},
	{Name: "racket/syntax", Doc: "Helpers for making identifiers.", Fallback: true, Types: types, Decls: helperDecls},
	{
		Name: "racket/stxparam", Doc: "Macros whose meaning another macro can change for a part of the program.",
		Fallback: true, ForSyntax: []string{"racket/stxparam-exptime"}, Decls: parameterDecls,
	},
	{
		Name: "racket/stxparam-exptime", Doc: "What racket/stxparam gives to the code of macros.",
		Fallback: true, Types: types, Decls: parameterValueDecls,
	},
	{Name: "racket/sequence", Fallback: true, Types: types, Decls: sequenceDecls},
	{Name: "syntax/parse", Doc: "Patterns that check a macro's input and explain it.", Fallback: true,
		Decls: parseDecls},
	{
		Name: "syntax/parse/define", Doc: "Short ways to define a macro with syntax-parse.",
		Fallback: true, ForSyntax: []string{"syntax/parse"}, Decls: parseDefineDecls,
	},
	{Name: "syntax/stx", Doc: "List operations on syntax objects.", Fallback: true, Decls: stxDecls, Source: stxSource},
}

var types = []vm.Type{
	vm.ObjectType[*syntax.Node]("syntax"),
	{Name: "identifier", Contract: "identifier?", Test: isIdentifier},
	vm.ObjectType[*expand.Rename]("rename-transformer"),
	vm.ObjectType[*expand.SetTransformer]("set!-transformer"),
}

type (
	node      = syntax.Node
	expansion = library.Expansion
)

func isIdentifier(v value.Value) bool {
	n := syntax.Object(v)
	return n != nil && n.IsIdentifier()
}

// pure is a builtin that cannot fail.
func pure(f func(args []value.Value) value.Value) vm.Func {
	return func(_ *vm.Machine, args []value.Value) (value.Value, error) { return f(args), nil }
}

// A macroFunc expands a form, given its operands.
type macroFunc func(x expansion, form *node, args []*node) (*node, error)

// many is the most operands of a form that takes any number.
const many = -1

// macro declares a form that takes from least to most operands.
func macro(sig string, least, most int, doc, example string, expand macroFunc) library.Decl {
	return library.Decl{Sig: sig, Doc: doc, Example: example, Macro: func(x expansion, form *node) (*node, error) {
		args := form.Items[1:]
		if len(args) < least || most != many && len(args) > most {
			return nil, x.Errorf(form, "bad syntax\n  usage: %s", sig)
		}
		return expand(x, form, args)
	}}
}

// rewriting is a macroFunc that puts the operands in place of the template's $0.
func rewriting(template string) macroFunc {
	return func(x expansion, _ *node, args []*node) (*node, error) { return x.Build(template, args), nil }
}

// keyword declares a name that has a meaning only inside owner.
func keyword(owner, sig, doc, example string) library.Decl {
	return library.Decl{Sig: sig, Doc: doc, Example: example, Macro: func(x expansion, form *node) (*node, error) {
		return nil, x.Errorf(form, "allowed only in %s", owner)
	}}
}

// keywordName is the text of the keyword n, and "" for any other form.
func keywordName(n *node) string {
	if n.IsKeyword() {
		return n.Datum.Name()
	}
	return ""
}

func hasLength(n *node, count int) bool { return n.IsList() && len(n.Items) == count }
