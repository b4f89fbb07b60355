package forms

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A matcher makes the code that tries patterns.
//
// The code for success is made once for each pattern, and that for failure is a short jump, so
// the whole grows in proportion to the source. It makes no closures.
type matcher struct {
	x expansion
	// bound has the pattern variables that are in scope in the code being made.
	bound map[syntax.Name]bool
}

// A success makes the code that follows a match. It is called at most once. If that code fails after all, it
// goes to retry, which tries any other way to divide a list among the patterns before it gives up.
type success func(retry *node) *node

// label makes code that may jump, in tail position, to target with values for parameters. A named
// let that is only jumped to costs no closure, so the label is one whose first turn runs the code.
func label(x expansion, parameters []*node, code func(jump proceed) *node, target func() *node) *node {
	name, jumped := x.Fresh("label"), x.Fresh("jumped?")
	first := code(func(args ...*node) *node { return x.Build("($0 #t $1)", name, args) })
	unset := bindings(x, parameters, slices.Repeat([]*node{x.Build("#f")}, len(parameters)))
	return x.Build("(let $0 ([$1 #f] $2) (if $1 $3 $4))", name, jumped, unset, target(), first)
}

// attempt makes code that runs otherwise, out of the scope of its variables, if it fails.
func attempt(x expansion, code func(fail *node) *node, otherwise func() *node) *node {
	return label(x, nil, func(jump proceed) *node { return code(jump()) }, otherwise)
}

// match makes the code that tries p on the variable v.
func (m *matcher) match(p *pattern, v, fail *node, then success) *node {
	x := m.x
	switch p.kind {
	case allOf:
		return m.matchEach(p.parts, slices.Repeat([]*node{v}, len(p.parts)), fail, then)
	case anyOf:
		return m.matchAny(p, v, fail, then)
	case negation:
		return attempt(x, func(unmatched *node) *node {
			return m.match(p.parts[0], v, unmatched, func(*node) *node { return fail })
		}, func() *node { return then(fail) })
	case variable:
		return m.bind([]*node{p.id}, []*node{v}, fail, then)
	case viewing:
		views := temporaries(x, "part", len(p.parts))
		return x.Build("(let-values ([($0) $1]) $2)", views, p.code(v), m.matchEach(p.parts, views, fail, then))
	case repeating:
		return m.matchRepeated(p, v, fail, then)
	case picking:
		return m.matchPicked(p, v, fail, then)
	}
	if p == emptyList {
		return x.Build("(if (null? $0) $1 $2)", v, then(fail), fail)
	}
	return x.Build("(if $0 $1 $2)", p.code(v), then(fail), fail)
}

func (m *matcher) matchEach(patterns []*pattern, variables []*node, fail *node, then success) *node {
	if len(patterns) == 0 {
		return then(fail)
	}
	return m.match(patterns[0], variables[0], fail, func(retry *node) *node {
		return m.matchEach(patterns[1:], variables[1:], retry, then)
	})
}

// bind binds ids to exprs. One that is bound already must be equal? instead.
func (m *matcher) bind(ids, exprs []*node, fail *node, then success) *node {
	var fresh, tests []*node
	for i, id := range ids {
		if m.bound[id.Name()] {
			tests = append(tests, m.x.Build("(equal? $0 $1)", id, exprs[i]))
			continue
		}
		fresh = append(fresh, m.x.Build("[$0 $1]", id, exprs[i]))
		m.bound[id.Name()] = true
		defer delete(m.bound, id.Name())
	}
	code := m.x.Build("(let ($0) $1)", fresh, then(fail))
	if len(tests) > 0 {
		return m.x.Build("(if (and $0) $1 $2)", tests, code, fail)
	}
	return code
}

func (m *matcher) matchAny(p *pattern, v, fail *node, then success) *node {
	if len(p.parts) == 0 {
		return m.x.Build("(if #f $0 $1)", then(fail), fail)
	}
	ids := slices.DeleteFunc(variablesOf(p), func(id *node) bool { return m.bound[id.Name()] })
	found := temporaries(m.x, "found", len(ids))
	return label(m.x, found, func(jump proceed) *node {
		matched := func(*node) *node { return jump(ids...) }
		code := m.match(p.parts[len(p.parts)-1], v, fail, matched)
		for _, part := range slices.Backward(p.parts[:len(p.parts)-1]) {
			code = attempt(m.x, func(next *node) *node { return m.match(part, v, next, matched) }, func() *node { return code })
		}
		return code
	}, func() *node { return m.bind(ids, found, fail, then) })
}

// matchRepeated takes as many elements as match, and gives them back one by one until the tail
// matches. Each variable of the element has a list of what it matched, the latest first.
func (m *matcher) matchRepeated(p *pattern, v, fail *node, then success) *node {
	x, element, tail := m.x, p.parts[0], p.parts[1]
	ids := variablesOf(element)
	name, rest, count := x.Fresh("repeat"), x.Fresh("rest"), x.Fresh("count")
	lists, added := temporaries(x, "matched", len(ids)), ids
	var reversed []*node
	for _, list := range lists {
		reversed = append(reversed, x.Build("(reverse $0)", list))
	}
	matchTail := func(unmatched *node) *node {
		return x.Build("(if (< $0 $1) $2 $3)", count, value.Int(p.least), fail,
			m.match(tail, rest, unmatched, func(retry *node) *node { return m.bind(ids, reversed, retry, then) }))
	}
	finish := func() *node { return matchTail(fail) }
	if tail != emptyList {
		passed := x.Fresh("passed")
		lists, added = append(lists, passed), append(slices.Clone(ids), rest)
		finish = func() *node {
			back := x.Fresh("give-back")
			var shorter []*node
			for _, list := range lists {
				shorter = append(shorter, x.Build("(cdr $0)", list))
			}
			return x.Build("(let $0 ([$1 $1] [$2 $2] $3) $4)", back, rest, count, bindings(x, lists, lists), attempt(x, matchTail, func() *node {
				return x.Build("(if (null? $0) $1 ($2 (car $0) (- $3 1) $4))", passed, fail, back, count, shorter)
			}))
		}
	}
	var empty, longer []*node
	for i, list := range lists {
		empty, longer = append(empty, x.Build("[$0 '()]", list)), append(longer, x.Build("(cons $0 $1)", added[i], list))
	}
	takeOne := func(stop *node) *node {
		inner, first := matcher{x, map[syntax.Name]bool{}}, x.Fresh("element")
		return x.Build("(if (pair? $0) (let ([$1 (car $0)]) $2) $3)", rest, first, inner.match(element, first, stop, func(*node) *node {
			return x.Build("($0 (cdr $1) (+ $2 1) $3)", name, rest, count, longer)
		}), stop)
	}
	return x.Build("(let $0 ([$1 $2] [$3 0] $4) $5)", name, rest, v, count, empty, attempt(x, takeOne, finish))
}

func (m *matcher) matchPicked(p *pattern, v, fail *node, then success) *node {
	x := m.x
	name, before, rest, picked, others := x.Fresh("pick"), x.Fresh("before"), x.Fresh("rest"), x.Fresh("picked"), x.Fresh("others")
	next := x.Build("($0 (cons $1 $2) (cdr $3))", name, picked, before, rest)
	code := m.match(p.parts[0], picked, next, func(retry *node) *node {
		return x.Build("(let ([$0 (append (reverse $1) (cdr $2))]) $3)", others, before, rest, m.match(p.parts[1], others, retry, then))
	})
	return x.Build("(let $0 ([$1 '()] [$2 $3]) (if (pair? $2) (let ([$4 (car $2)]) $5) $6))", name, before, rest, v, picked, code, fail)
}
