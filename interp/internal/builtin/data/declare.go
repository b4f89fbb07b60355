package data

import (
	"strings"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func fn(sig, doc, example string, f vm.Func) library.Decl {
	return library.Decl{Sig: sig, Doc: doc, Example: example, Fn: f}
}

// simple declares a procedure that cannot fail, and takes time in proportion to its count of arguments at most.
func simple(sig, doc, example string, f func(args []value.Value) value.Value) library.Decl {
	return fn(sig, doc, example, func(_ *vm.Machine, args []value.Value) (value.Value, error) { return f(args), nil })
}

// hastened gives d a short way for its common case.
func hastened(d library.Decl, quick vm.Quick) library.Decl {
	d.Quick = quick
	return d
}

// direct is simple for a procedure that takes any values, and so needs no frame.
func direct(sig, doc, example string, f func(args []value.Value) value.Value) library.Decl {
	return hastened(simple(sig, doc, example, f), func(args []value.Value) (value.Value, bool) { return f(args), true })
}

// directOn is direct where the first argument must pass test.
func directOn(test func(value.Value) bool, sig, doc, example string, f func(args []value.Value) value.Value) library.Decl {
	return hastened(simple(sig, doc, example, f), func(args []value.Value) (value.Value, bool) {
		if test(args[0]) {
			return f(args), true
		}
		return value.Void, false
	})
}

// checked declares a procedure of one argument, where refuse says why access declined it.
func checked(sig, doc, example string, access vm.Quick, refuse func(value.Value) error) library.Decl {
	return hastened(fn(sig, doc, example, func(_ *vm.Machine, args []value.Value) (value.Value, error) {
		if v, ok := access(args); ok {
			return v, nil
		}
		return value.Void, refuse(args[0])
	}), access)
}

// predicate declares the test for what, which holds of sample.
func predicate(name, what, sample string, test func(value.Value) bool) library.Decl {
	return direct("("+name+" v) -> boolean", "Tells whether v is "+what+".", "("+name+" "+sample+") => #t",
		func(args []value.Value) value.Value { return value.Bool(test(args[0])) })
}

func constant(name, doc, example string, v value.Value) library.Decl {
	return library.Decl{Sig: name, Doc: doc, Example: example, Make: library.Constant(v)}
}

// rewrite declares a form that becomes template, with its first count operands as $0 and so on, and
// any others as the next. Only a form whose sig ends in "...+)" takes others, and it needs one.
func rewrite(sig, doc, example string, count int, template string) library.Decl {
	hasBody := strings.HasSuffix(sig, "...+)")
	return library.Decl{Sig: sig, Doc: doc, Example: example, Macro: func(x library.Expansion, form *syntax.Node) (*syntax.Node, error) {
		if extra := len(form.Items) - 1 - count; !form.IsList() || extra < 0 || hasBody != (extra > 0) {
			return nil, x.Errorf(form, "bad syntax; expected %s", sig)
		}
		var operands []any
		for _, operand := range form.Items[1 : 1+count] {
			operands = append(operands, operand)
		}
		return x.Build(template, append(operands, form.Items[1+count:])...), nil
	}}
}

// variadic declares a form with least operands or more.
func variadic(sig, doc, example string, least int, expand func(x library.Expansion, operands []*syntax.Node) *syntax.Node) library.Decl {
	return library.Decl{Sig: sig, Doc: doc, Example: example, Macro: func(x library.Expansion, form *syntax.Node) (*syntax.Node, error) {
		if !form.IsList() || len(form.Items) <= least {
			return nil, x.Errorf(form, "bad syntax; expected %s", sig)
		}
		return expand(x, form.Items[1:]), nil
	}}
}

// alias declares d again under another name.
func alias(name string, d library.Decl) library.Decl {
	d.Doc = "The same as " + d.Name() + "."
	return d.Renamed(name)
}
