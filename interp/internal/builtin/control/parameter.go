package control

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func isParameter(v value.Value) bool { return vm.AsParameter(v) != nil }

func parameterDecls() []library.Decl {
	return []library.Decl{
		fn("(make-parameter v [guard:procedure|false] [name:symbol]) -> parameter", "Makes a dynamically scoped variable. guard checks or converts each later value.",
			"(define depth (make-parameter 1)) (depth) => 1", makeParameter),
		predicate("(parameter? v) -> boolean", "Whether v is a parameter.", "(parameter? current-output-port) => #t", isParameter),
		{Sig: "(parameterize ([parameter expr] ...) body ...+)", Doc: "Gives parameters new values while the body runs.",
			Example: "(define p (make-parameter 1)) (list (parameterize ([p 2]) (p)) (p)) => '(2 1)", Macro: expandParameterize},
		{Sig: "(parameterize* ([parameter expr] ...) body ...+)", Doc: "Like parameterize, but each clause sees those before it.",
			Example: "(define p (make-parameter 1)) (parameterize* ([p 2] [p (* (p) 3)]) (p)) => 6", Macro: expandParameterizeEach},
		{Sig: "(%parameterize body clause ...)", Fn: parameterize},
	}
}

func makeParameter(_ *vm.Machine, args []value.Value) (value.Value, error) {
	p := &vm.Parameter{Current: args[0]}
	if guard := args[1].Or(value.False); guard.Truthy() {
		p.Guard = func(m *vm.Machine, v value.Value) (value.Value, error) { return m.Apply(guard, v) }
	}
	return p.Procedure(args[2].Or(value.Symbol("parameter-procedure")).Name()), nil
}

func expandParameterize(x library.Expansion, form *syntax.Node) (*syntax.Node, error) {
	clauses, body, err := clausesAndBody(x, form, "[parameter expr]")
	if err != nil {
		return nil, err
	}
	return x.Build("(%parameterize (lambda () $0) $1)", body, clauses), nil
}

func expandParameterizeEach(x library.Expansion, form *syntax.Node) (*syntax.Node, error) {
	clauses, body, err := clausesAndBody(x, form, "[parameter expr]")
	if err != nil {
		return nil, err
	}
	inner := x.Build("(let () $0)", body)
	for i := len(clauses); i > 0; i -= 2 {
		inner = x.Build("(%parameterize (lambda () $0) $1)", inner, clauses[i-2:i])
	}
	return inner, nil
}

func parameterize(m *vm.Machine, args []value.Value) (value.Value, error) {
	settings := make([]vm.Setting, len(args)/2)
	for i := range settings {
		p := vm.AsParameter(args[1+2*i])
		if p == nil {
			return value.Void, vm.WrongType("parameter?", args[1+2*i]).From("parameterize")
		}
		v, err := p.Admit(m, args[2+2*i])
		if err != nil {
			return value.Void, m.Blame(vm.NameOf(args[1+2*i]), err)
		}
		settings[i] = vm.Setting{Parameter: p, Value: v}
	}
	return m.Parameterize(args[0], settings...)
}
