package pattern

import (
	"math"
	"slices"
)

// A Failure says why a term did not match. Of several, syntax-parse reports the one that got furthest.
type Failure struct {
	// Term is nil until something has failed.
	Term *node
	// Reasons has one phrase for each thing that was expected there. It is empty if the term just has the wrong shape.
	Reasons []string
	path    []int
}

// unexpectedTerm is the reason for a list that goes on too long. Any other reason for the same term says more.
const unexpectedTerm = "unexpected term"

// Note records a failure of the term at path, unless an earlier one got further.
func (f *Failure) Note(path []int, term *node, reasons ...string) {
	order := slices.Compare(path, f.path)
	if f.Term == nil || order > 0 {
		*f = Failure{Term: term, path: slices.Clone(path)}
	} else if order < 0 {
		return
	}
	for _, reason := range reasons {
		if reason != "" && !slices.Contains(f.Reasons, reason) {
			f.Reasons = append(f.Reasons, reason)
		}
	}
	if len(f.Reasons) > 1 {
		f.Reasons = slices.DeleteFunc(f.Reasons, func(reason string) bool { return reason == unexpectedTerm })
	}
}

// NoteAfter records a failure in the condition that is so many steps after a pattern, which did match.
// inner says where in the condition's own pattern that was.
func (f *Failure) NoteAfter(steps int, inner *Failure) {
	f.Note(slices.Concat([]int{math.MaxInt, steps}, inner.path), inner.Term, inner.Reasons...)
}

// fail notes a failure of the present term, and gives false.
func (m *Matcher) fail(n *node, reason string) bool {
	if m.Furthest != nil {
		m.Furthest.Note(m.path, n, reason)
	}
	return false
}

// failAt is fail for the place at index within the present term.
func (m *Matcher) failAt(index int, n *node, reason string) bool {
	if m.Furthest != nil {
		m.Furthest.Note(append(m.path, index), n, reason)
	}
	return false
}

func (m *Matcher) failAsLiteral(p *part, n *node) bool {
	return m.Furthest != nil && m.fail(n, "expected "+m.describe(p))
}

// failAtEnd notes that the list n has ended where p was wanted.
func (m *Matcher) failAtEnd(p *part, n *node) bool {
	if m.Furthest == nil {
		return false
	}
	reason := "expected more terms"
	if description := m.describe(p); description != "" {
		reason += " starting with " + description
	}
	return m.failAt(len(n.Items), n, reason)
}

// failWithin notes that the parser of class refused n. A failure of n as a whole is put in the class's words.
func (m *Matcher) failWithin(n *node, class *Class, inner *Failure) {
	if len(inner.path) == 0 || len(inner.Reasons) == 0 {
		m.fail(n, "expected "+class.Description)
	} else if m.Furthest != nil {
		m.Furthest.Note(slices.Concat(m.path, inner.path), inner.Term, inner.Reasons...)
	}
}

// describe names what p starts with, or is "".
func (m *Matcher) describe(p *part) string {
	switch {
	case p.class != nil:
		return p.class.Description
	case p.kind == wildcard || p.kind == variable:
		return "any term"
	case p.kind == literal:
		return "the identifier `" + p.node.Text() + "'"
	case p.kind == datum && p.node.IsIdentifier():
		return "the literal symbol `" + p.node.Text() + "'"
	case p.kind == datum:
		return "the literal " + p.node.Text()
	case p.kind != list && p.kind != vector && p.kind != negation && len(p.parts) > 0:
		return m.describe(p.parts[0])
	}
	return ""
}
