package control

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

var atLeast = &value.StructType{Name: "arity-at-least", Fields: []string{"value"}, Transparent: true}

func arityDecls() []library.Decl {
	return []library.Decl{
		fn("(procedure-arity f:procedure) -> arity", "How many arguments f takes: a number, an arity-at-least, or a list of those.",
			"(procedure-arity (λ (a [b 1]) a)) => '(1 2)", arity),
		fn("(procedure-arity-includes? f:procedure n:index [keywords-ok?]) -> boolean", "Whether f can be called with n arguments.",
			"(procedure-arity-includes? add1 2) => #f", arityIncludes),
		fn("(procedure-keywords f:procedure) -> required accepted", "The keywords that f needs, and all that it takes (#f for any).",
			"(call-with-values (λ () (procedure-keywords (λ (#:a a #:b [b 1]) a))) list) => '((#:a) (#:a #:b))", keywordsOf),
		fn("(arity-at-least n:natural) -> arity-at-least", "The arity of n or more arguments.", "(arity-at-least 1) => (arity-at-least 1)",
			func(_ *vm.Machine, args []value.Value) (value.Value, error) { return atLeast.New(args[0]), nil }),
		predicate("(arity-at-least? v) -> boolean", "Whether v is an arity with no upper bound.", "(arity-at-least? (procedure-arity +)) => #t",
			func(v value.Value) bool { return atLeast.Instance(v) != nil }),
		fn("(arity-at-least-value arity) -> natural", "The lower bound of an arity-at-least.", "(arity-at-least-value (procedure-arity max)) => 1",
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				if s := atLeast.Instance(args[0]); s != nil {
					return s.Fields[0], nil
				}
				return value.Void, vm.WrongType("arity-at-least?", args[0])
			}),
	}
}

func arity(_ *vm.Machine, args []value.Value) (value.Value, error) {
	var counts []int
	from := math.MaxInt
	for _, p := range vm.ParamsOf(args[0]) {
		if p.Rest {
			from = min(from, p.Required)
		}
		for n := range p.Optional + 1 {
			counts = append(counts, p.Required+n)
		}
	}
	for slices.Contains(counts, from-1) {
		from--
	}
	slices.Sort(counts)
	var parts []value.Value
	for _, n := range slices.Compact(counts) {
		if n < from {
			parts = append(parts, value.Int(n))
		}
	}
	if from != math.MaxInt {
		parts = append(parts, atLeast.New(value.Int(from)))
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	return value.List(parts...), nil
}

func arityIncludes(_ *vm.Machine, args []value.Value) (value.Value, error) {
	required, _ := keywordLists(args[0])
	return value.Bool(vm.Accepts(args[0], args[1].Int()) && (len(required) == 0 || args[2].Or(value.False).Truthy())), nil
}

func keywordLists(f value.Value) (required, accepted []value.Value) {
	for _, p := range vm.ParamsOf(f) {
		for _, k := range p.Keywords {
			if accepted = append(accepted, k.Keyword); k.Required {
				required = append(required, k.Keyword)
			}
		}
	}
	slices.SortFunc(required, byName)
	slices.SortFunc(accepted, byName)
	return required, accepted
}

func keywordsOf(_ *vm.Machine, args []value.Value) (value.Value, error) {
	if n := vm.AsNative(args[0]); n != nil && n.Forward != nil && n.Data == nil {
		return value.Values(value.Null, value.False), nil
	}
	required, accepted := keywordLists(args[0])
	return value.Values(value.List(required...), value.List(accepted...)), nil
}
