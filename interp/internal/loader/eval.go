package loader

import (
	"github.com/clrepl/clrepl/interp/internal/expand"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Libraries declare eval, load and namespaces.
var Libraries = []*library.Library{{
	Name:  "racket/base",
	Types: []vm.Type{vm.ObjectType[*Scope]("namespace"), vm.ObjectType[*expand.Anchor]("namespace-anchor")},
	Decls: evalDecls,
}}

type currentNamespace struct{ vm.Parameter }

func namespaceParameter(m *vm.Machine) *vm.Parameter {
	return &vm.Local(m, func(m *vm.Machine) *currentNamespace {
		return &currentNamespace{vm.Parameter{
			Current: value.Object(loaderOf(m).Top),
			Guard: func(_ *vm.Machine, v value.Value) (value.Value, error) {
				if !value.Holds[*Scope](v) {
					return v, vm.WrongType("namespace?", v)
				}
				return v, nil
			},
		}}
	}).Parameter
}

func namespace(m *vm.Machine, given value.Value) *Scope {
	return value.PointerTo[Scope](given.Or(namespaceParameter(m).Current))
}

func newNamespace(m *vm.Machine, _ []value.Value) (value.Value, error) {
	return value.Object(loaderOf(m).NewNamespace()), nil
}

func evalDatum(m *vm.Machine, datum value.Value, namespace *Scope) (value.Value, error) {
	site := m.Site()
	conversion := syntax.Conversion{Pos: site, Spend: m.Spend, Adopt: func(n *syntax.Node) (*syntax.Node, error) {
		return n.MapContexts(m.Spend, func(c *scope.Context) *scope.Context { return c.Reopen(namespace) })
	}}
	form, err := conversion.Form(datum)
	if err != nil {
		return value.Void, err
	}
	return loaderOf(m).Eval(fileName(site), namespace, form)
}

func fileName(pos source.Pos) string {
	if pos.File == nil {
		return ""
	}
	return pos.File.Name
}

func load(m *vm.Machine, args []value.Value) (value.Value, error) {
	var name string
	if path, ok := value.As[interface{ DisplayString() string }](args[0]); ok {
		name = path.DisplayString()
	} else if args[0].Is(value.KindString) {
		name = args[0].Text()
	} else {
		return value.Void, vm.WrongType("path-string?", args[0])
	}
	w := loaderOf(m)
	file, err := w.files.Read(name)
	if err != nil {
		return value.Void, err
	}
	_, result, err := w.RunFile(file, namespace(m, value.Absent), false)
	return result, err
}

func evalDecls() []library.Decl {
	return []library.Decl{
		{Sig: "(eval datum [namespace:namespace]) -> any", Doc: "Evaluates data or syntax as code, in the namespace of the prompt unless another is given.",
			Example: "(eval (list '+ 1 2)) => 3",
			Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return evalDatum(m, args[0], namespace(m, args[1]))
			}},
		{Sig: "(load path) -> any", Doc: "Runs a file in the current namespace, and gives the value of its last form.",
			Example: `(with-handlers ([exn:fail? (λ (e) 'missing)]) (load "no-such-file.clscript")) => 'missing`, Fn: load},
		{Sig: "(current-namespace [namespace:namespace]) -> namespace", Doc: "The parameter for where eval and load work.",
			Example: "(namespace? (current-namespace)) => #t",
			Make:    func(m *vm.Machine) value.Value { return namespaceParameter(m).Procedure("current-namespace") }},
		{Sig: "(namespace? v) -> boolean", Doc: "Whether v is a namespace.", Example: "(namespace? 1) => #f",
			Fn: func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Bool(value.Holds[*Scope](args[0])), nil
			}},
		{Sig: "(make-base-namespace) -> namespace", Doc: "A new namespace with the libraries and no definitions.",
			Example: "(eval '(* 6 7) (make-base-namespace)) => 42", Fn: newNamespace},
		{Sig: "(namespace-require spec) -> void", Doc: "Requires a module in the current namespace.",
			Example: "(namespace-require '(prefix-in l: racket/list)) (eval '(l:first '(1 2))) => 1",
			Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return evalDatum(m, value.List(value.Symbol("require"), args[0]), namespace(m, value.Absent))
			}},
		{Sig: "(define-namespace-anchor id)", Doc: "Binds id to an anchor, through which eval can see the names of the module.",
			Example: "(define-namespace-anchor here) (define x 5) (eval 'x (namespace-anchor->namespace here)) => 5",
			Macro: func(x library.Expansion, form *syntax.Node) (*syntax.Node, error) {
				if len(form.Items) != 2 {
					return nil, x.Errorf(form, "bad syntax")
				}
				return x.Build("(define $0 (%anchor))", form.Items[1]), nil
			}},
		{Sig: "(namespace-anchor->namespace anchor:namespace-anchor) -> namespace", Doc: "A namespace that sees the names of the anchor's module.",
			Example: "(define-namespace-anchor here) (namespace? (namespace-anchor->namespace here)) => #t",
			Fn: func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Object(value.PointerTo[expand.Anchor](args[0]).Namespace()), nil
			}},
	}
}
