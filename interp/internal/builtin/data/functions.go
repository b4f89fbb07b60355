package data

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A call is what a procedure that takes any keywords does. The last len(keywords) of args are their values.
type call func(m *vm.Machine, args, keywords []value.Value) (value.Value, error)

// forwarding makes a procedure that takes any arguments. If it has a model, it reports that one's arity.
func forwarding(name string, f call, model ...value.Value) value.Value {
	n := vm.NewNative(name, 0, -1, func(m *vm.Machine, args []value.Value) (value.Value, error) { return f(m, args, nil) })
	if n.Forward = f; len(model) > 0 {
		n.Data = vm.CasesOf(model[0])
	}
	return n.Value()
}

func composeDecls() []library.Decl {
	return []library.Decl{
		simple("(compose proc:procedure ...) -> procedure", "The procedure that calls the last proc, then each one before on all the values of the one after it.",
			"((compose list quotient/remainder) 7 2) => '(3 1)", compose(true)),
		simple("(compose1 proc:procedure ...) -> procedure", "Like compose, where one value passes between them.", "((compose1 add1 *) 2 3) => 7", compose(false)),
	}
}

func compose(several bool) func([]value.Value) value.Value {
	return func(given []value.Value) value.Value {
		switch len(given) {
		case 0:
			return vm.NewNative("values", 0, -1, func(_ *vm.Machine, args []value.Value) (value.Value, error) { return value.Values(args...), nil }).Value()
		case 1:
			return given[0]
		}
		procs := slices.Clone(given)
		last := len(procs) - 1
		return forwarding("composed", func(m *vm.Machine, args, keywords []value.Value) (value.Value, error) {
			result, err := m.ApplyKeywords(procs[last], args, keywords)
			for i := last - 1; ; i-- {
				if err == nil && !several {
					err = single(result)
				}
				if err != nil {
					return value.Void, err
				}
				if i == 0 {
					return m.TailCall(procs[0], result.Results(), nil)
				}
				result, err = m.ApplyAny(procs[i], result.Results()...)
			}
		}, procs[last])
	}
}

func functionDecls() []library.Decl {
	currying := func(name, doc, example string, fromRight bool) library.Decl {
		return library.Decl{Sig: "(" + name + " proc:procedure arg ...)", Doc: doc, Example: example, Make: func(*vm.Machine) value.Value {
			return forwarding(name, func(m *vm.Machine, args, keywords []value.Value) (value.Value, error) {
				return curry(m, args, keywords, fromRight)
			})
		}}
	}
	return []library.Decl{
		simple("(identity v)", "Gives v.", "(identity 1) => 1", func(args []value.Value) value.Value { return args[0] }),
		simple("(const v) -> procedure", "The procedure that gives v, whatever its arguments.", "((const 1) 'a 'b) => 1",
			func(args []value.Value) value.Value {
				v := args[0]
				return forwarding("const", func(*vm.Machine, []value.Value, []value.Value) (value.Value, error) { return v, nil })
			}),
		rewrite("(thunk body ...+)", "Short for (lambda () body ...).", "((thunk 1)) => 1", 0, "(lambda () $0)"),
		rewrite("(thunk* body ...+)", "Like thunk, but the procedure takes any arguments and ignores them.", "((thunk* 1) 'a) => 1", 0, "(lambda ignored $0)"),
		simple("(negate pred:procedure) -> procedure", "The predicate that holds where pred does not.", "((negate odd?) 2) => #t",
			func(args []value.Value) value.Value {
				pred := args[0]
				return forwarding("negated", func(m *vm.Machine, args, keywords []value.Value) (value.Value, error) {
					result, err := applyOnce(m, pred, args, keywords)
					return value.Bool(!result.Truthy()), err
				}, pred)
			}),
		simple("(conjoin pred:procedure ...) -> procedure", "The predicate that calls each pred as and would.", "((conjoin integer? odd?) 'a) => #f", join("conjoined", false)),
		simple("(disjoin pred:procedure ...) -> procedure", "The predicate that calls each pred as or would.", "((disjoin string? symbol?) 'a) => #t", join("disjoined", true)),
		currying("curry", "The procedure that takes the remaining arguments of proc, and calls it once it has enough.", "((curry + 1) 2) => 3", false),
		currying("curryr", "Like curry, but later arguments go before the earlier ones.", "((curryr - 1) 10) => 9", true),
	}
}

// applyOnce calls f for one value.
func applyOnce(m *vm.Machine, f value.Value, args, keywords []value.Value) (value.Value, error) {
	result, err := m.ApplyKeywords(f, args, keywords)
	if err != nil {
		return value.Void, err
	}
	return result, single(result)
}

// join combines predicates, of which the first to give this truth decides.
func join(name string, truth bool) func([]value.Value) value.Value {
	return func(given []value.Value) value.Value {
		preds := slices.Clone(given)
		return forwarding(name, func(m *vm.Machine, args, keywords []value.Value) (result value.Value, err error) {
			result = value.Bool(!truth)
			for i := 0; i < len(preds) && err == nil && result.Truthy() != truth; i++ {
				result, err = applyOnce(m, preds[i], args, keywords)
			}
			return result, err
		})
	}
}

// A curried is a procedure with the arguments that it was given so far.
type curried struct {
	proc                        value.Value
	fromRight                   bool
	positional, keywords, named []value.Value
}

func curry(m *vm.Machine, args, keywords []value.Value, fromRight bool) (value.Value, error) {
	if len(args) == len(keywords) {
		return value.Void, exn.New(exn.Arity, "arity mismatch;\n expected a procedure, and then any arguments for it")
	}
	if !args[0].IsProcedure() {
		return value.Void, vm.WrongType("procedure?", args[0])
	}
	c := curried{proc: args[0], fromRight: fromRight}
	if len(args) == 1 {
		return c.procedure(true), nil
	}
	return c.take(m, args[1:], keywords, true)
}

func (c curried) procedure(first bool) value.Value {
	name := "curried"
	if own := vm.NameOf(c.proc); own != "" {
		name += ":" + strings.TrimPrefix(own, "curried:")
	}
	return forwarding(name, func(m *vm.Machine, args, keywords []value.Value) (value.Value, error) {
		return c.take(m, args, keywords, first)
	})
}

// take adds arguments. The first lot calls the procedure only if it could take no more.
func (c curried) take(m *vm.Machine, args, keywords []value.Value, first bool) (value.Value, error) {
	positional := args[:len(args)-len(keywords)]
	if c.fromRight {
		c.positional = slices.Concat(positional, c.positional)
	} else {
		c.positional = slices.Concat(c.positional, positional)
	}
	c.keywords, c.named = slices.Concat(c.keywords, keywords), slices.Concat(c.named, args[len(positional):])
	enough, room := false, false
	for _, p := range vm.ParamsOf(c.proc) {
		missing := func(required bool) bool {
			return slices.ContainsFunc(p.Keywords, func(k vm.KeywordParam) bool { return k.Required == required && !slices.Contains(c.keywords, k.Keyword) })
		}
		enough = enough || p.Accepts(len(c.positional)) && !missing(true)
		room = room || p.Rest || len(c.positional) < p.Required+p.Optional || p.Accepts(len(c.positional)) && (missing(true) || missing(false))
	}
	if room && (first || !enough) {
		return c.procedure(false), nil
	}
	return m.TailCall(c.proc, slices.Concat(c.positional, c.named), c.keywords)
}

func boolDecls() []library.Decl {
	negated := func(template string) func(library.Expansion, []*syntax.Node) *syntax.Node {
		return func(x library.Expansion, operands []*syntax.Node) *syntax.Node { return x.Build(template, operands) }
	}
	same := func(args []value.Value) value.Value { return value.Bool(args[0] == args[1]) }
	return []library.Decl{
		constant("true", "Another name for #t.", "true => #t", value.True),
		constant("false", "Another name for #f.", "false => #f", value.False),
		predicate("false?", "#f", "#f", func(v value.Value) bool { return !v.Truthy() }),
		simple("(boolean=? a:boolean b:boolean) -> boolean", "Tells whether two booleans are the same.", "(boolean=? #f #f) => #t", same),
		simple("(symbol=? a:symbol b:symbol) -> boolean", "Tells whether two symbols are the same.", "(symbol=? 'a 'a) => #t", same),
		simple("(xor a b)", "The one of a and b that is true, or #f if both or neither are.", "(xor 1 #f) => 1",
			func(args []value.Value) value.Value {
				switch {
				case !args[0].Truthy():
					return args[1]
				case !args[1].Truthy():
					return args[0]
				}
				return value.False
			}),
		variadic("(nand expr ...)", "Short for (not (and expr ...)).", "(nand #t #f) => #t", 0, negated("(not (and $0))")),
		variadic("(nor expr ...)", "Short for (not (or expr ...)).", "(nor #f #f) => #t", 0, negated("(not (or $0))")),
		rewrite("(implies test then)", "Evaluates then unless test gives #f, in which case the result is #t.", "(implies #f 1) => #t", 2, "(if $0 $1 #t)"),
	}
}
