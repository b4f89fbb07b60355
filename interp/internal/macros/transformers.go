package macros

import (
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/expand"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func transformerDecls() []library.Decl {
	return []library.Decl{
		macro("(define-for-syntax id expr) or (define-for-syntax (id param ...) body ...+)", 2, many,
			"Like define, for the code of macros.",
			"(define-for-syntax (twice n) (* 2 n)) (define-syntax (m stx) #`#,(twice 4)) (m) => 8",
			rewriting("(begin-for-syntax (define $0))")),
		macro("(define-values-for-syntax (id ...) expr)", 2, 2, "Like define-values, for the code of macros.",
			"(define-values-for-syntax (a b) (values 1 2)) (define-syntax (m stx) #`#,(+ a b)) (m) => 3",
			rewriting("(begin-for-syntax (define-values $0))")),
		{
			Sig:     "(make-rename-transformer id:identifier) -> rename-transformer",
			Doc:     "Makes a macro that is another name for id.",
			Example: "(define-syntax plus (make-rename-transformer #'+)) (plus 1 2) => 3",
			Fn: pure(func(args []value.Value) value.Value {
				return value.Object(&expand.Rename{Target: syntax.Object(args[0])})
			}),
		},
		{
			Sig: "(rename-transformer? v) -> boolean", Doc: "Whether make-rename-transformer made v.",
			Example: "(rename-transformer? car) => #f", Fn: library.Predicate(value.Holds[*expand.Rename]),
		},
		{
			Sig:     "(rename-transformer-target t:rename-transformer) -> identifier",
			Doc:     "The identifier that t stands for.",
			Example: "(syntax-e (rename-transformer-target (make-rename-transformer #'car))) => 'car",
			Fn: pure(func(args []value.Value) value.Value {
				return value.Object(value.PointerTo[expand.Rename](args[0]).Target)
			}),
		},
		{
			Sig:     "(make-set!-transformer f:procedure) -> set!-transformer",
			Doc:     "Makes a macro of f, which is also given the forms that assign to the macro's name.",
			Example: "(define-syntax x (make-set!-transformer (λ (stx) #`'#,stx))) (set! x 1) => '(set! x 1)",
			Fn: pure(func(args []value.Value) value.Value {
				return value.Object(&expand.SetTransformer{Procedure: args[0]})
			}),
		},
		{
			Sig: "(set!-transformer? v) -> boolean", Doc: "Whether make-set!-transformer made v.",
			Example: "(set!-transformer? car) => #f", Fn: library.Predicate(value.Holds[*expand.SetTransformer]),
		},
		{
			Sig:     "(syntax-local-value id:identifier [failure:procedure|false]) -> any",
			Doc:     "The value that define-syntax gave id. If there is none, calls failure.",
			Example: "(define-syntax size 8) (define-syntax (m stx) #`#,(syntax-local-value #'size)) (m) => 8",
			Fn:      whileTransforming(localValue),
		},
		{
			Sig:     "(syntax-local-introduce stx:syntax) -> syntax",
			Doc:     "Makes what the macro introduces count as its user's, and the other way round.",
			Example: "(define-syntax (def stx) #`(define #,(syntax-local-introduce #'it) 5)) (def) it => 5",
			Fn:      whileTransforming(localIntroduce),
		},
		{
			Sig: "(syntax-transforming?) -> boolean", Doc: "Whether the code of a macro is running.",
			Example: "(syntax-transforming?) => #f",
			Fn: func(m *vm.Machine, _ []value.Value) (value.Value, error) {
				return value.Bool(expand.Current(m) != nil), nil
			},
		},
	}
}

func parameterDecls() []library.Decl {
	return []library.Decl{
		macro("(define-syntax-parameter id expr)", 2, 2, "Defines a macro that syntax-parameterize can change.",
			"(define-syntax-parameter lanes (λ (stx) #'4)) lanes => 4",
			func(x expansion, _ *node, args []*node) (*node, error) {
				return x.Build("(define-syntaxes ($0) (%syntax-parameter $1))", args[0], args[1]), nil
			}),
		{Sig: "(%syntax-parameter v)", Fn: pure(func(args []value.Value) value.Value {
			return value.Object(&expand.Parameter{Current: args[0]})
		})},
	}
}

func parameterValueDecls() []library.Decl {
	return []library.Decl{
		{
			Sig: "(syntax-parameter-value id:identifier) -> any", Doc: "The present value of a syntax parameter.",
			Example: "(define-syntax-parameter depth 0) (define-syntax (m stx) #`#,(syntax-parameter-value #'depth)) " +
				"(syntax-parameterize ([depth 3]) (m)) => 3",
			Fn: whileTransforming(parameterValue),
		},
	}
}

// whileTransforming makes a builtin that only the code of a macro can call.
func whileTransforming(f func(*vm.Machine, *expand.Transformation, []value.Value) (value.Value, error)) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		t := expand.Current(m)
		if t == nil {
			return value.Void, exn.New(exn.Contract, "not currently expanding")
		}
		return f(m, t, args)
	}
}

func localIntroduce(m *vm.Machine, t *expand.Transformation, args []value.Value) (value.Value, error) {
	flipped, err := syntax.Object(args[0]).MapContexts(m.Spend, t.Use.Flip)
	return value.Object(flipped), err
}

func localValue(m *vm.Machine, t *expand.Transformation, args []value.Value) (value.Value, error) {
	v, found, err := t.Value(syntax.Object(args[0]))
	switch {
	case found || err != nil:
		return v, err
	case args[1].IsSet():
		return m.TailCall(args[1], nil, nil)
	}
	return value.Void, exn.New(exn.Contract,
		"identifier is not bound to syntax\n  identifier: %s", vm.Describe(args[0]))
}

func parameterValue(_ *vm.Machine, t *expand.Transformation, args []value.Value) (value.Value, error) {
	v, _, err := t.Value(syntax.Object(args[0]))
	if err != nil {
		return value.Void, err
	}
	parameter, ok := value.As[*expand.Parameter](v)
	if !ok {
		return value.Void, vm.WrongType("syntax-parameter?", args[0])
	}
	return parameter.Current, nil
}
