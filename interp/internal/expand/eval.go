package expand

import (
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// An anchor stands for the scope of a module.
type anchor struct{ scope *Scope }

func (*anchor) String() string { return "#<namespace-anchor>" }

type currentNamespace struct{ vm.Parameter }

func namespaceParameter(m *vm.Machine) *vm.Parameter {
	return &vm.Local(m, func(m *vm.Machine) *currentNamespace {
		return &currentNamespace{vm.Parameter{
			Current: value.Object(worldOf(m).Top),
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
	scope, _ := value.As[*Scope](given.Or(namespaceParameter(m).Current))
	return scope
}

func newNamespace(m *vm.Machine, _ []value.Value) (value.Value, error) {
	return value.Object(worldOf(m).newNamespace()), nil
}

func evalDatum(m *vm.Machine, datum value.Value, scope *Scope) (value.Value, error) {
	site := m.Site()
	form, err := syntax.FromValue(datum, site, maxWork)
	if err != nil {
		return value.Void, exn.New(exn.Syntax, "%w", err)
	}
	return worldOf(m).Eval(fileName(site), scope, form)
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
	w := worldOf(m)
	file, err := w.files.Read(name)
	if err != nil {
		return value.Void, err
	}
	_, result, err := w.RunFile(file, namespace(m, value.Absent), false)
	return result, err
}

func expandAnchor(_ *expander, form *syntax.Node, scope *Scope) ir.Expr {
	return &ir.Const{At: at(form), Value: value.Object(&anchor{scope.nearestTop()})}
}

func evalDecls() []library.Decl {
	return []library.Decl{
		{Sig: "(eval datum [namespace:namespace]) -> any", Doc: "Evaluates data as code, in the namespace of the prompt unless another is given.",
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
				a, _ := value.As[*anchor](args[0])
				if !a.scope.top.open {
					a.scope = &Scope{parent: a.scope, top: &top{open: true}}
				}
				return value.Object(a.scope), nil
			}},
	}
}
