// Package data declares the builtins for pairs, lists, vectors, boxes, hash tables, sets, sequences,
// promises and streams, and for making procedures out of procedures.
package data

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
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
	return &library.Library{Name: name, Doc: doc, Types: types, Decls: library.Groups(groups...)}
}

var types = []vm.Type{
	{Name: "thunk", Contract: "(-> any)", Test: func(v value.Value) bool { return vm.Accepts(v, 0) }},
	{Name: "unary", Contract: "(any/c . -> . any/c)", Test: func(v value.Value) bool { return vm.Accepts(v, 1) }},
	{Name: "binary", Contract: "(any/c any/c . -> . any/c)", Test: func(v value.Value) bool { return vm.Accepts(v, 2) }},
	{Name: "positive", Contract: "exact-positive-integer?", Test: func(v value.Value) bool { return v.IsFixnum() && v.Int() > 0 }},
	{Name: "non-empty-list", Contract: "(and/c list? (not/c empty?))", Test: isNonEmptyList},
	{Name: "mpair", Contract: "mpair?", Test: isMutablePair},
	{Name: "mutable-vector", Contract: "(and/c vector? (not/c immutable?))", Test: func(v value.Value) bool {
		return v.Is(value.KindVector) && !v.Vector().Immutable
	}},
	{Name: "mutable-box", Contract: "(and/c box? (not/c immutable?))", Test: isMutableBox},
	{Name: "hash", Contract: "hash?", Test: isHash},
	{Name: "mutable-hash", Contract: "(and/c hash? (not/c immutable?))", Test: isMutableHash},
	{Name: "immutable-hash", Contract: "(and/c hash? immutable?)", Test: isImmutableHash},
	{Name: vm.SequenceType, Contract: "sequence?", Test: isSequence},
	{Name: "stream", Contract: "stream?", Test: isStream},
	vm.ObjectType[*promise]("promise"),
	{Name: "set", Contract: "generic-set?", Test: isGenericSet},
	{Name: "mutable-set", Contract: "set-mutable?", Test: isMutableSet},
	{Name: "immutable-set", Contract: "(or/c set? list?)", Test: func(v value.Value) bool { return isImmutableSet(v) || v.IsList() }},
	{Name: "dict", Contract: "dict?", Test: isDict},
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

func intOr(v value.Value, fallback int) int { return v.Or(value.Int(fallback)).Int() }

// holds calls the predicate f.
func holds(m *vm.Machine, f value.Value, args ...value.Value) (bool, error) {
	result, err := m.Apply(f, args...)
	return err == nil && result.Truthy(), err
}

// keyOf calls the optional procedure key on v, or gives v.
func keyOf(m *vm.Machine, key, v value.Value) (value.Value, error) {
	if !key.IsSet() {
		return v, nil
	}
	return m.Apply(key, v)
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
