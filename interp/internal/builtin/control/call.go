package control

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/regex"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func callDecls() []library.Decl {
	return []library.Decl{
		predicate("(not v) -> boolean", "Whether v is #f.", "(not 0) => #f", func(v value.Value) bool { return !v.Truthy() }),
		predicate("(void? v) -> boolean", "Whether v is the value that void gives.", "(void? (void)) => #t", func(v value.Value) bool { return v == value.Void }),
		predicate("(procedure? v) -> boolean", "Whether v can be called.", "(procedure? +) => #t", value.Value.IsProcedure),
		{Sig: "(void v ...) -> void", Doc: "Ignores its arguments, and gives a value that the prompt does not print.",
			Example: "(list (void 1)) => '(#<void>)",
			Fn:      func(*vm.Machine, []value.Value) (value.Value, error) { return value.Void, nil },
			Quick:   func([]value.Value) (value.Value, bool) { return value.Void, true }},
		fn("(values v ...) -> any", "Gives each of its arguments as a result.", "(call-with-values (λ () (values 1 2)) list) => '(1 2)",
			func(_ *vm.Machine, args []value.Value) (value.Value, error) { return value.Values(args...), nil }),
		fn("(call-with-values producer:procedure receiver:procedure) -> any", "Calls receiver with the results of producer.",
			"(call-with-values (λ () (values 1 2)) +) => 3", callWithValues),
		{Sig: "(apply f v ... list) -> any", Doc: "Calls f with the vs and then the elements of list. Keyword arguments are passed on.",
			Example: "(apply + 1 '(2 3)) => 6", Make: forwarding("apply", 2, apply)},
		{Sig: "(keyword-apply f keywords keyword-values v ... list) -> any", Doc: "Like apply, with a list of keywords and a list of their values.",
			Example: "(keyword-apply (λ (x #:by k) (* x k)) '(#:by) '(3) '(2)) => 6", Make: forwarding("keyword-apply", 4, keywordApply)},
		fn("(make-keyword-procedure f:procedure [plain:procedure]) -> procedure",
			"Makes a procedure that takes any keywords. f gets them in order, then their values, then the other arguments.",
			"((make-keyword-procedure list) 1 #:a 2) => '((#:a) (2) 1)", makeKeywordProcedure),
		fn("(procedure-rename f:procedure name:symbol) -> procedure", "Makes a procedure like f with another name.",
			"(procedure-rename + 'plus) => #<procedure:plus>", rename),
		fn("(object-name v) -> any", "The name of a procedure or struct, the source of a regexp, or #f.", "(object-name +) => '+", objectName),
		{Sig: "(%case-lambda clause ...)", Fn: caseLambda},
	}
}

type forwarder = func(m *vm.Machine, args, keywords []value.Value) (value.Value, error)

// anyKeywords makes a procedure of at least least positional arguments that takes any keywords.
func anyKeywords(name string, least int, f forwarder) *vm.Native {
	n := vm.NewNative(name, least, -1, func(m *vm.Machine, args []value.Value) (value.Value, error) { return f(m, args, nil) })
	n.Forward = func(m *vm.Machine, args, keywords []value.Value) (value.Value, error) {
		if positional := len(args) - len(keywords); positional < least {
			return value.Void, vm.WrongCount(n.Value(), positional)
		}
		return f(m, args, keywords)
	}
	return n
}

func forwarding(name string, least int, f forwarder) func(*vm.Machine) value.Value {
	return func(*vm.Machine) value.Value {
		n := anyKeywords(name, least, f)
		n.Builtin = true
		return n.Value()
	}
}

func callWithValues(m *vm.Machine, args []value.Value) (value.Value, error) {
	results, err := m.ApplyAny(args[0])
	if err != nil {
		return value.Void, err
	}
	return m.TailCall(args[1], results.Results(), nil)
}

func apply(m *vm.Machine, args, keywords []value.Value) (value.Value, error) {
	last := len(args) - len(keywords) - 1
	length, proper := value.ListLength(args[last])
	if !args[0].IsProcedure() {
		return value.Void, vm.WrongType("procedure?", args[0])
	} else if !proper {
		return value.Void, vm.WrongType("list?", args[last])
	}
	spread := append(make([]value.Value, 0, len(args)+length), args[1:last]...)
	spread = slices.AppendSeq(spread, args[last].Elements)
	if err := m.Spend(length); err != nil {
		return value.Void, err
	}
	return m.TailCall(args[0], append(spread, args[last+1:]...), keywords)
}

func keywordApply(m *vm.Machine, args, keywords []value.Value) (value.Value, error) {
	listed, values := args[1].Slice(), args[2].Slice()
	if !args[1].IsList() || slices.ContainsFunc(listed, func(k value.Value) bool { return !k.Is(value.KindKeyword) }) {
		return value.Void, vm.WrongType("(listof keyword?)", args[1])
	} else if !args[2].IsList() || len(values) != len(listed) {
		return value.Void, exn.New(exn.Contract, "keyword list length does not match value list length\n  keywords: %s\n  values: %s",
			vm.Describe(args[1]), vm.Describe(args[2]))
	}
	return apply(m, slices.Concat(args[:1], args[3:], values), slices.Concat(keywords, listed))
}

func byName(a, b value.Value) int { return strings.Compare(a.Name(), b.Name()) }

func makeKeywordProcedure(_ *vm.Machine, given []value.Value) (value.Value, error) {
	f, plain := given[0], given[1]
	return anyKeywords(vm.NameOf(f), 0, func(m *vm.Machine, args, keywords []value.Value) (value.Value, error) {
		if len(keywords) == 0 && plain != value.Absent {
			return m.TailCall(plain, args, nil)
		}
		positional := len(args) - len(keywords)
		sorted := slices.SortedFunc(slices.Values(keywords), byName)
		values := make([]value.Value, len(sorted))
		for i, keyword := range sorted {
			values[i] = args[positional+slices.Index(keywords, keyword)]
		}
		return m.TailCall(f, append([]value.Value{value.List(sorted...), value.List(values...)}, args[:positional]...), nil)
	}).Value(), nil
}

func rename(_ *vm.Machine, args []value.Value) (value.Value, error) {
	f := args[0]
	n := anyKeywords(args[1].Name(), 0, func(m *vm.Machine, args, keywords []value.Value) (value.Value, error) {
		return m.TailCall(f, args, keywords)
	})
	n.Data = vm.CasesOf(f)
	return n.Value(), nil
}

func objectName(_ *vm.Machine, args []value.Value) (value.Value, error) {
	if name := vm.NameOf(args[0]); name != "" {
		return value.Symbol(name), nil
	} else if re, ok := value.As[*regex.Regexp](args[0]); ok {
		return re.SourceValue(), nil
	}
	return value.False, nil
}

func caseLambda(_ *vm.Machine, clauses []value.Value) (value.Value, error) {
	return vm.Cases(slices.Clone(clauses)).Procedure(), nil
}
