package pattern

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/syntax"
)

// This file matches syntax-parse's head patterns, each of which may take any number of terms from a list.
// They try each way to do so in turn, until the continuation matches the rest.

// splice matches p, which need not splice, once.
func (m *Matcher) splice(p *part, n *node, next int, then continuation) bool {
	switch {
	case !m.ok(m.Spend(1)):
		return false
	case !p.splices:
		return m.one(p, n, next) && then(next+1)
	case p.kind == run:
		return m.terms(p.parts, n, next, then)
	case p.kind == optional:
		return m.splice(p.parts[0], n, next, then) || m.leaveOut(p) && then(next)
	case p.kind == choice:
		return slices.ContainsFunc(p.parts, func(branch *part) bool {
			m.clear(p)
			return m.splice(branch, n, next, then)
		})
	}
	// In ~and the first pattern takes the terms, and the others see a list of them.
	return m.splice(p.parts[0], n, next, func(end int) bool {
		taken := *n
		taken.Shape, taken.Items, taken.Tail = syntax.List, n.Items[next:end], nil
		fails := func(other *part) bool {
			if other.splices {
				other = &part{kind: list, parts: []*part{other}}
			}
			return !m.term(other, &taken)
		}
		return !slices.ContainsFunc(p.parts[1:], fails) && then(end)
	})
}

// leaveOut gives the variables of an ~optional their defaults.
func (m *Matcher) leaveOut(p *part) bool {
	m.clear(p)
	for _, d := range p.defaults {
		v, err := m.Default(d.procedure)
		if !m.ok(err) {
			return false
		}
		m.matches[d.variable] = MatchOf(v, m.pattern.Variables[d.variable].Depth-d.depth)
	}
	return m.err == nil
}

// A repetition is one match of a repeated head pattern, or of one branch of an ~alt.
type repetition struct {
	branch  *part
	matches []Match // of the variables within branch
}

// repeatSplice matches p as often as it can, after the repetitions in done.
func (m *Matcher) repeatSplice(p *part, n *node, next int, done []repetition, then continuation) bool {
	m.depth++
	defer func() { m.depth-- }()
	if m.depth > syntax.MaxNesting {
		return m.ok(exn.New(exn.Syntax, "a head pattern is repeated more than %d times", syntax.MaxNesting))
	}
	branches := []*part{p}
	if p.kind == gathering {
		branches = p.parts
	}
	for _, branch := range branches {
		body := branch
		if p.kind == gathering {
			body = branch.parts[0]
		}
		again := func(end int) bool {
			if end == next {
				return false // A repetition that takes nothing would go on for ever.
			}
			if p.kind == gathering && branch.kind != all && len(repetitionsOf(branch, done)) > 0 {
				return m.failAt(end, n, "too many occurrences of "+m.describe(branch))
			}
			latest := repetition{branch: branch}
			for _, v := range branch.variables {
				latest.matches = append(latest.matches, m.matches[v])
			}
			return m.repeatSplice(p, n, end, append(done, latest), then)
		}
		if m.splice(body, n, next, again) {
			return true
		}
	}
	if len(done) < p.least || !m.ok(m.Spend(len(done))) {
		return false
	}
	for _, branch := range branches {
		if !m.gather(branch, p.kind == gathering && branch.kind != all, repetitionsOf(branch, done)) {
			return m.failAt(next, n, "missing required occurrence of "+m.describe(branch))
		}
	}
	return then(next)
}

func repetitionsOf(branch *part, all []repetition) []repetition {
	return slices.DeleteFunc(slices.Clone(all), func(r repetition) bool { return r.branch != branch })
}

// gather sets the variables of branch from its repetitions. It fails if a ~once has none.
func (m *Matcher) gather(branch *part, atMostOnce bool, repetitions []repetition) bool {
	switch {
	case !atMostOnce:
		for i, v := range branch.variables {
			column := make([]Match, len(repetitions))
			for j, r := range repetitions {
				column[j] = r.matches[i]
			}
			m.matches[v] = Match{Repeated: column}
		}
		return true
	case len(repetitions) > 0:
		for i, v := range branch.variables {
			m.matches[v] = repetitions[0].matches[i]
		}
		return true
	}
	return branch.kind == optional && m.leaveOut(branch)
}
