package macros

import (
	"cmp"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/expand"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/pattern"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// This file has the private builtins that the forms of this package expand to.

// A matchSet holds what the variables of one pattern matched.
type matchSet struct{ all []pattern.Match }

func matchesIn(v value.Value) []pattern.Match { return value.PointerTo[matchSet](v).all }

// A parse is one run of syntax-parse, or of a class's parser.
type parse struct {
	input    *node
	furthest pattern.Failure
}

func runtimeDecls() []library.Decl {
	return []library.Decl{
		{Sig: "(%match-syntax pattern input compare)", Fn: matchSyntax},
		{Sig: "(%fill-template filling matches ...)", Fn: fillTemplate},
		{Sig: "(%unsyntax stx splicing?)", Fn: unsyntax},
		{Sig: "(%relocate place stx)", Fn: relocate},
		{Sig: "(%start-parse input)", Fn: pure(func(args []value.Value) value.Value {
			return value.Object(&parse{input: syntax.Object(args[0])})
		})},
		{Sig: "(%parse pattern input parse step procedure ...)", Fn: matchInParse},
		{Sig: "(%refuse parse step culprit message)", Fn: refuse},
		{Sig: "(%parse-error parse)", Fn: parseError},
		{Sig: "(%attribute matches index)", Fn: pure(func(args []value.Value) value.Value {
			return matchesIn(args[0])[args[1].Int()].Value()
		})},
		{Sig: "(%attributes value-and-depth ...)", Fn: pure(func(args []value.Value) value.Value {
			var set matchSet
			for ; len(args) > 0; args = args[2:] {
				set.all = append(set.all, pattern.MatchOf(args[0], args[1].Int()))
			}
			return value.Object(&set)
		})},
	}
}

func newMatcher(m *vm.Machine) *pattern.Matcher {
	phase := expand.CurrentPhase(m)
	sameBinding := func(literal, id *node) bool { return expand.SameBinding(literal, id, phase) }
	return &pattern.Matcher{Spend: m.Spend, SameBinding: sameBinding}
}

// match gives a matchSet, or #f.
func match(matcher *pattern.Matcher, p, input value.Value) (value.Value, error) {
	matches, fits, err := matcher.Match(value.PointerTo[pattern.Pattern](p), syntax.Object(input))
	if !fits {
		return value.False, err
	}
	return value.Object(&matchSet{matches}), nil
}

func matchSyntax(m *vm.Machine, args []value.Value) (value.Value, error) {
	matcher := newMatcher(m)
	if compare := args[2]; compare.Truthy() {
		matcher.SameBinding = func(literal, id *node) bool {
			return m.ApplyAside(compare, value.Object(id), value.Object(literal)).Truthy()
		}
	}
	return match(matcher, args[0], args[1])
}

func fillTemplate(m *vm.Machine, args []value.Value) (value.Value, error) {
	f := value.PointerTo[filling](args[0])
	slots := make([]pattern.Match, len(f.indices))
	for i, index := range f.indices {
		slots[i] = matchesIn(args[1+i])[index]
	}
	built, err := (&pattern.Builder{Spend: m.Spend}).Build(f.template, slots)
	if err != nil {
		return value.Void, m.Blame("syntax", err)
	}
	return value.Object(built), nil
}

func unsyntax(_ *vm.Machine, args []value.Value) (value.Value, error) {
	n := syntax.Object(args[0])
	found := pattern.Match{Node: n}
	if args[1].Truthy() {
		if !n.IsList() {
			return value.Void, exn.New(exn.Contract, "expected a list\n  given: %s", n.Text()).From("unsyntax-splicing")
		}
		found = pattern.MatchOf(n.Unwrap(), 1)
	}
	return value.Object(&matchSet{[]pattern.Match{found}}), nil
}

func relocate(_ *vm.Machine, args []value.Value) (value.Value, error) {
	place := syntax.Object(args[0])
	if place == nil {
		return value.Void, vm.WrongType("syntax?", args[0]).From("syntax/loc")
	}
	moved := *syntax.Object(args[1])
	if place.Pos.File != nil {
		moved.Pos = place.Pos
	}
	return value.Object(&moved), nil
}

// matchInParse matches a clause's pattern, which is step 0, or that of a #:with after it.
func matchInParse(m *vm.Machine, args []value.Value) (value.Value, error) {
	p, step, procedures := value.PointerTo[parse](args[2]), args[3].Int(), args[4:]
	matcher := newMatcher(m)
	matcher.Default = func(procedure int) (value.Value, error) { return m.Apply(procedures[procedure]) }
	matcher.Parse = func(procedure int, term *node) ([]pattern.Match, *pattern.Failure, error) {
		result, err := m.Apply(procedures[procedure], value.Object(term))
		if err != nil {
			return nil, nil, err
		} else if failed := value.PointerTo[parse](result); failed != nil {
			return nil, &failed.furthest, nil
		}
		return matchesIn(result), nil, nil
	}
	matcher.Furthest = &p.furthest
	if step > 0 {
		matcher.Furthest = &pattern.Failure{}
	}
	result, err := match(matcher, args[0], args[1])
	if step > 0 && !result.Truthy() {
		p.furthest.NoteAfter(step, matcher.Furthest)
	}
	return result, err
}

// refuse notes that a condition of a clause has failed.
func refuse(_ *vm.Machine, args []value.Value) (value.Value, error) {
	p, message := value.PointerTo[parse](args[0]), args[3]
	failure := pattern.Failure{Term: cmp.Or(syntax.Object(args[2]), p.input)}
	if message.Is(value.KindString) {
		failure.Reasons = []string{message.Text()}
	} else if message.Truthy() {
		return value.Void, vm.WrongType("(or/c string? #f)", message).From("syntax-parse")
	}
	p.furthest.NoteAfter(args[1].Int(), &failure)
	return value.Void, nil
}

func parseError(_ *vm.Machine, args []value.Value) (value.Value, error) {
	p := value.PointerTo[parse](args[0])
	message, term := cmp.Or(strings.Join(p.furthest.Reasons, " or "), "bad syntax"), p.furthest.Term
	if term == p.input {
		term = nil
	}
	return value.Void, syntaxError(p.input.FormName(), message, p.input, term)
}
