package pattern

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Match is what a variable stands for: a node, or under an ellipsis one Match for each repetition.
type Match struct {
	Node     *node
	Repeated []Match
}

// notSyntax is the context of a node that only carries some other value.
var notSyntax = new(scope.Context)

// Absent is the match of a variable in an ~optional or an ~or that did not match.
var Absent = MatchOf(value.False, 0)

// MatchOf makes the match for any value, which is a list to the given depth.
func MatchOf(v value.Value, depth int) Match {
	if depth > 0 && v.IsList() {
		var m Match
		for element := range v.Elements {
			m.Repeated = append(m.Repeated, MatchOf(element, depth-1))
		}
		return m
	}
	if n := syntax.Object(v); n != nil && depth == 0 {
		return Match{Node: n}
	}
	return Match{Node: &node{Datum: v, Context: notSyntax}}
}

// Value is the opposite of MatchOf.
func (m Match) Value() value.Value {
	switch {
	case m.isOtherValue():
		return m.Node.Datum
	case m.Node != nil:
		return value.Object(m.Node)
	}
	var elements value.ListBuilder
	for _, inner := range m.Repeated {
		elements.Add(inner.Value())
	}
	return elements.Finish(value.Null)
}

func (m Match) isOtherValue() bool { return m.Node != nil && m.Node.Context == notSyntax }

// A Matcher matches patterns.
type Matcher struct {
	// SameBinding compares a literal of the pattern with an identifier of the input.
	SameBinding func(literal, id *node) bool
	Spend       func(steps int) error
	// Parse calls the parser of a class, which is one of the pattern's Procedures. It gives the attributes of the
	// term, or else why it is not of the class.
	Parse func(procedure int, term *node) ([]Match, *Failure, error)
	// Default evaluates one of the pattern's Procedures.
	Default func(procedure int) (value.Value, error)
	// Furthest, if set, is updated with the failure that got furthest into the input.
	Furthest *Failure

	pattern *Pattern
	matches []Match
	path    []int // the indices of the terms that lead to the present one
	depth   int   // of the repetitions that may yet be tried another way
	err     error
}

// cheapNodes of the input, merely passed on, count as much as one that is made. So a macro can recur over
// thousands of operands.
const cheapNodes = 8

// Match tries p on n. If it fits, there is a Match for each of p's Variables.
func (m *Matcher) Match(p *Pattern, n *node) (matches []Match, fits bool, err error) {
	m.pattern, m.matches, m.path, m.err = p, make([]Match, len(p.Variables)), m.path[:0], nil
	fits = m.term(p.root, n)
	return m.matches, fits && m.err == nil, m.err
}

// ok keeps err, which ends the match, and reports whether all is still well.
func (m *Matcher) ok(err error) bool {
	if m.err == nil {
		m.err = err
	}
	return m.err == nil
}

// term matches a pattern that does not splice.
func (m *Matcher) term(p *part, n *node) bool {
	switch p.kind {
	case wildcard, variable:
		if p.class != nil && !m.classify(p, n) {
			return false
		}
		if p.kind == variable {
			m.matches[p.variables[0]] = Match{Node: n}
		}
		return true
	case datum:
		return m.isEqual(p.node, n) || m.failAsLiteral(p, n)
	case literal:
		return n.IsIdentifier() && m.SameBinding(p.node, n) || m.failAsLiteral(p, n)
	case choice:
		return slices.ContainsFunc(p.parts, func(branch *part) bool {
			m.clear(p)
			return m.term(branch, n)
		})
	case all:
		return !slices.ContainsFunc(p.parts, func(inner *part) bool { return !m.term(inner, n) })
	case negation:
		furthest := m.Furthest
		m.Furthest = nil
		fits := m.term(p.parts[0], n)
		m.Furthest = furthest
		return !fits || m.fail(n, "")
	case vector:
		return (n.Shape == syntax.Vector || m.fail(n, "")) && m.sequence(p, n)
	}
	if n.Shape == syntax.List {
		return m.sequence(p, n)
	}
	// As in Racket, (a ... . rest) matches any other term too, with no repetitions.
	return (p.tail != nil || m.fail(n, "")) && m.sequence(p, &node{Shape: syntax.List, Tail: n, Pos: n.Pos})
}

func (m *Matcher) isEqual(wanted, n *node) bool {
	if wanted.Shape != n.Shape || !m.ok(n.Measure(m.Spend)) {
		return false
	}
	same, err := table.Equal(wanted.Value(), n.Value(), m.Spend)
	return m.ok(err) && same
}

func (m *Matcher) classify(p *part, n *node) bool {
	if p.class.test != nil {
		return p.class.test(n) || m.fail(n, "expected "+p.class.Description)
	}
	attributes, failure, err := m.Parse(p.procedure, n)
	if !m.ok(err) {
		return false
	}
	if failure != nil {
		m.failWithin(n, p.class, failure)
		return false
	}
	bound := p.variables
	if p.kind == variable {
		bound = bound[1:]
	}
	for i, v := range bound {
		m.matches[v] = attributes[i]
	}
	return true
}

// clear makes the variables within p absent.
func (m *Matcher) clear(p *part) {
	for _, i := range p.variables {
		m.matches[i] = Absent
	}
}

// A continuation matches the rest of a list from the term at this index.
type continuation func(next int) bool

// sequence matches the terms of the list or vector n.
func (m *Matcher) sequence(p *part, n *node) bool {
	return m.ok(m.Spend(len(p.parts))) && m.terms(p.parts, n, 0, func(next int) bool {
		switch {
		case p.tail != nil:
			return m.at(next, p.tail, n.Rest(next))
		case next < len(n.Items):
			return m.failAt(next, n.Items[next], unexpectedTerm)
		}
		return n.Tail == nil || m.fail(n, "")
	})
}

// at matches p against n, which is at this index in its list.
func (m *Matcher) at(index int, p *part, n *node) bool {
	if m.Furthest == nil {
		return m.term(p, n)
	}
	m.path = append(m.path, index)
	fits := m.term(p, n)
	m.path = m.path[:len(m.path)-1]
	return fits
}

// terms matches parts against the terms of n from next on.
func (m *Matcher) terms(parts []*part, n *node, next int, then continuation) bool {
	for i, p := range parts {
		if !p.repeated && !p.splices {
			if !m.one(p, n, next) {
				return false
			}
			next++
			continue
		}
		rest := func(next int) bool { return m.terms(parts[i+1:], n, next, then) }
		switch {
		case !p.repeated:
			return m.splice(p, n, next, rest)
		case p.splices:
			return m.repeatSplice(p, n, next, nil, rest)
		}
		return m.repeat(p, parts[i+1:], n, next, rest)
	}
	return then(next)
}

func (m *Matcher) one(p *part, n *node, index int) bool {
	if index == len(n.Items) {
		return m.failAtEnd(p, n)
	}
	return m.at(index, p, n.Part(n.Items[index]))
}

// repeat matches as many terms against p as it can, and then gives them back until what follows matches.
func (m *Matcher) repeat(p *part, following []*part, n *node, next int, then continuation) bool {
	most := len(n.Items) - next
	if m.Furthest == nil && !slices.ContainsFunc(following, func(p *part) bool { return p.repeated || p.splices }) {
		most -= len(following)
	}
	width := len(p.variables)
	if most < 0 || !m.ok(m.Spend(most*width/cheapNodes)) {
		return false
	}
	columns, count := make([]Match, width*most), 0
	for ; count < most && m.one(p, n, next+count); count++ {
		for j, v := range p.variables {
			columns[j*most+count] = m.matches[v]
		}
	}
	if count < p.least && next+count == len(n.Items) {
		return m.failAtEnd(p, n)
	}
	fewest := p.least
	if !m.pattern.backtracks {
		fewest = most // The ellipsis must take every term that the patterns after it do not need.
	}
	for ; count >= fewest && m.err == nil; count-- {
		for j, v := range p.variables {
			m.matches[v] = Match{Repeated: columns[j*most : j*most+count]}
		}
		if then(next + count) {
			return true
		}
	}
	return false
}
