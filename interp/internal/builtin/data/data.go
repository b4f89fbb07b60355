// Package data declares the builtins for pairs, lists, vectors, boxes, hash tables, sets, sequences,
// promises and streams, and for making procedures out of procedures.
package data

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Libraries are what this package adds to the language.
var Libraries = []*library.Library{
	declare("racket/base", "", pairDecls, listDecls, mapDecls, searchDecls, sortDecls, vectorDecls, boxDecls, equalityDecls, hashDecls,
		sequenceDecls, hashSequenceDecls, combinedSequenceDecls, composeDecls),
	declare("racket/list", "More procedures on lists.", elementDecls, splitDecls, selectionDecls, combinationDecls),
	declare("racket/vector", "More procedures on vectors.", vectorLibraryDecls),
	declare("racket/hash", "Merging hash tables.", hashLibraryDecls),
	declare("racket/dict", "One set of procedures for hash tables, lists of pairs and vectors.", dictDecls),
	declare("racket/set", "Sets, mutable and immutable.", setDecls, setAlgebraDecls),
	declare("racket/sequence", "Procedures on whatever a for clause can run over.", sequenceLibraryDecls),
	declare("racket/promise", "Values that are computed when first needed.", promiseDecls),
	declare("racket/stream", "Lists whose elements are computed when first needed.", streamDecls, streamLibraryDecls),
	declare("racket/function", "Procedures that make procedures.", functionDecls),
	declare("racket/bool", "More names and connectives for booleans.", boolDecls),
	declare("racket/flonum", "", flvectorSequenceDecls),
	declare("racket/unsafe/ops", "", unsafeDecls),
}

func declare(name, doc string, groups ...func() []library.Decl) *library.Library {
	return &library.Library{Name: name, Doc: doc, Types: types, Decls: func() []library.Decl {
		all := make([][]library.Decl, len(groups))
		for i, group := range groups {
			all[i] = group()
		}
		return slices.Concat(all...)
	}}
}

var types = []vm.Type{
	{Name: "thunk", Contract: "(-> any)", Test: func(v value.Value) bool { return vm.Accepts(v, 0) }},
	{Name: "unary", Contract: "(any/c . -> . any/c)", Test: func(v value.Value) bool { return vm.Accepts(v, 1) }},
	{Name: "binary", Contract: "(any/c any/c . -> . any/c)", Test: func(v value.Value) bool { return vm.Accepts(v, 2) }},
	{Name: "positive", Contract: "exact-positive-integer?", Test: func(v value.Value) bool { return v.IsFixnum() && v.Int() > 0 }},
	{Name: "non-empty-list", Contract: "(and/c list? (not/c empty?))", Test: func(v value.Value) bool { return v.IsPair() && v.IsList() }},
	{Name: "mpair", Contract: "mpair?", Test: isMutablePair},
	{Name: "mutable-vector", Contract: "(and/c vector? (not/c immutable?))", Test: func(v value.Value) bool {
		return v.Is(value.KindVector) && !v.Vector().Immutable
	}},
	{Name: "mutable-box", Contract: "(and/c box? (not/c immutable?))", Test: isMutableBox},
	{Name: "hash", Contract: "hash?", Test: isHash},
	{Name: "mutable-hash", Contract: "(and/c hash? (not/c immutable?))", Test: isMutableHash},
	{Name: "immutable-hash", Contract: "(and/c hash? immutable?)", Test: isImmutableHash},
	{Name: "sequence", Contract: "sequence?", Test: isSequence},
	{Name: "stream", Contract: "stream?", Test: startsAsStream},
	vm.ObjectType[*promise]("promise"),
	{Name: "set", Contract: "generic-set?", Test: isGenericSet},
	{Name: "mutable-set", Contract: "set-mutable?", Test: isMutableSet},
	{Name: "immutable-set", Contract: "(or/c set? list?)", Test: func(v value.Value) bool { return isImmutableSet(v) || v.IsList() }},
	{Name: "dict", Contract: "dict?", Test: isDict},
}

const (
	valueSize = int(unsafe.Sizeof(value.Value{}))
	pairSize  = int(unsafe.Sizeof(value.Pair{}))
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
	old := d.Name()
	d.Sig = strings.Replace(d.Sig, old, name, 1)
	d.Example = strings.Replace(d.Example, "("+old+" ", "("+name+" ", 1)
	d.Doc = "The same as " + old + "."
	return d
}

// unsafeDecls are the safe procedures under other names, since no script may corrupt memory.
func unsafeDecls() []library.Decl {
	names := strings.Fields("car cdr mcar mcdr set-mcar! set-mcdr! list-ref list-tail vector-length vector-ref vector-set! " +
		"vector*-length vector*-ref vector*-set! unbox set-box!")
	var decls []library.Decl
	for _, d := range slices.Concat(pairDecls(), listDecls(), vectorDecls(), boxDecls()) {
		if slices.Contains(names, d.Name()) {
			decls = append(decls, alias("unsafe-"+d.Name(), d))
		}
	}
	return decls
}

// isSet reports whether an optional argument was given, and is true.
func isSet(v value.Value) bool { return v != value.Absent && v.Truthy() }

func intOr(v value.Value, fallback int) int { return v.Or(value.Int(fallback)).Int() }

// holds calls the predicate f.
func holds(m *vm.Machine, f value.Value, args ...value.Value) (bool, error) {
	result, err := m.Apply(f, args...)
	return err == nil && result.Truthy(), err
}

// keyOf calls the optional procedure key on v, or gives v.
func keyOf(m *vm.Machine, key, v value.Value) (value.Value, error) {
	if !isSet(key) {
		return v, nil
	}
	return m.Apply(key, v)
}

// builtinName is the declared name of f if it is one of the language's own procedures, and otherwise "".
func builtinName(f value.Value) string {
	if n := vm.AsNative(f); n != nil && n.Builtin {
		return n.Name
	}
	return ""
}

// mismatch is a contract error with labelled values under it.
func mismatch(problem string, details ...detail) error {
	for _, d := range details {
		problem += "\n  " + d.label + ": " + vm.Describe(d.value)
	}
	return exn.New(exn.Contract, "%s", problem)
}

// A detail is one line under an error's first.
type detail struct {
	label string
	value value.Value
}

// grown accounts for one more item of size bytes in something that now has count, where the end is not known.
func grown(m *vm.Machine, count, size int) error {
	if count&(count-1) == 0 {
		return m.Reserve(2*count, size)
	}
	return m.Spend(1)
}

// extend adds v to a list whose end is not known.
func extend(m *vm.Machine, b *value.ListBuilder, v value.Value) error {
	b.Add(v)
	return grown(m, b.Len(), pairSize)
}

// listOf makes a list of items, and accounts for it.
func listOf(m *vm.Machine, items []value.Value) (value.Value, error) {
	if err := m.Reserve(len(items), pairSize); err != nil {
		return value.Void, err
	}
	return value.List(items...), nil
}

// buildList makes the list of item(0), item(1) and so on.
func buildList(m *vm.Machine, length int, item func(i int) (value.Value, error)) (value.Value, error) {
	if err := m.Reserve(length, pairSize); err != nil {
		return value.Void, err
	}
	b := value.ListBuilder{Expected: length}
	for i := range length {
		v, err := item(i)
		if err == nil {
			err = m.Spend(1)
		}
		if err != nil {
			return value.Void, err
		}
		b.Add(v)
	}
	return b.Finish(value.Null), nil
}
