package forms

import (
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func caseDecls() []library.Decl {
	return []library.Decl{combinator("(case-> arrow ...)", "The contract of a case-lambda: a call is checked by the first -> that takes so many arguments.",
		"(let () (define/contract f (case-> (-> string?) (-> real? real?)) (case-lambda [() \"none\"] [(x) x])) (f 1)) => 1", false, combination.cases)}
}

func (c combination) cases(m *vm.Machine, f value.Value, b *blame) (_ value.Value, err error) {
	wrappers := make([]value.Value, len(c.parts))
	for i, part := range c.parts {
		if part.arrow == nil || len(part.arrow.Keywords) > 0 {
			return f, exn.New(exn.Contract, "expected a -> without keywords\n  given: %s", part.name).From("case->")
		}
		if wrappers[i], err = part.apply(m, f, b.within("the "+wording.Ordinal(i+1)+" case of")); err != nil {
			return f, err
		}
	}
	if b == nil {
		return f, nil
	}
	return vm.Cases(wrappers).Procedure(), nil
}

func recursiveDecls() []library.Decl {
	return []library.Decl{
		{
			Sig: "(struct/c name contract ...)", Doc: "Accepts an instance of the struct whose fields satisfy these flat contracts.",
			Example: "(let () (struct point (x y)) ((struct/c point real? real?) (point 1 'a))) => #f", Macro: expandStructContract,
		},
		{Sig: "(%struct-contract type contract ...)", Fn: structContract},
		{
			Sig: "(flat-rec-contract name contract ...+)", Doc: "Like or/c of flat contracts, in which name stands for the whole.",
			Example: "((flat-rec-contract tree number? (cons/c tree tree)) '(1 2 . 3)) => #t",
			Macro: func(x expansion, form *node) (*node, error) {
				args, err := operands(x, form, 2, "(flat-rec-contract name contract ...+)")
				if err != nil {
					return nil, err
				}
				return x.Build("(letrec ([$0 (flat-named-contract '$0 (lambda (v) (whole v)))] [whole (or/c $1)]) $0)", args[0], args[1:]), nil
			},
		},
	}
}

func expandStructContract(x expansion, form *node) (*node, error) {
	args, err := operands(x, form, 1, "(struct/c name contract ...)")
	if err != nil {
		return nil, err
	}
	info, typeExpr, err := requireStruct(x, args[0])
	if err != nil {
		return nil, err
	}
	if len(args[1:]) != len(info.fields) {
		return nil, x.Errorf(form, "expected a contract for each of %v", info.fields)
	}
	return x.Build("(%struct-contract $0 $1)", typeExpr, args[1:]), nil
}

func structContract(m *vm.Machine, args []value.Value) (value.Value, error) {
	t := typeOf(args[0])
	v, err := combine(m, []string{"struct/c", t.Name}, args[1:], true, func(c combination, m *vm.Machine, v value.Value, b *blame) (_ value.Value, err error) {
		s := t.Instance(v)
		if s == nil {
			return v, b.reject(m, t.Name+"?", v)
		}
		for i := 0; i < min(len(c.parts), len(t.Fields)) && err == nil; i++ {
			_, err = c.parts[i].apply(m, s.Fields[i], b.within("the (#:selector "+accessorName(t.Name, t.Fields[i])+") field of"))
		}
		return v, err
	})
	if err != nil {
		return v, exn.Wrap(err).From("struct/c")
	}
	return v, nil
}
