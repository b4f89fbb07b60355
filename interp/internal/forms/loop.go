package forms

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/syntax"
)

// A loop is what one member of the for family does with its clauses.
//
// It becomes nested named lets that only jump: an inner loop ends by calling the outer one, and
// #:break is simply the result. So a loop makes no closure and translates to a kernel.
type loop struct {
	x expansion
	// accumulators are carried from turn to turn, starting from initial. A clause's variable of the same
	// name hides one, and so becomes its value, as in Racket.
	accumulators, initial []*node
	// done is the result. It is small, as it stands at every exit.
	done *node
	// turn evaluates body, and goes on through next with the new accumulators.
	turn func(body *node, next proceed) *node
}

// A proceed makes the code that goes on with these values of the accumulators.
type proceed func(accumulators ...*node) *node

// A step is sequences that run in parallel, or else a keyword with its operand.
type step struct {
	sequences []sequence
	keyword   string
	operand   *node
}

// bodyForms is the keyword of a step that holds the part of a body before a #:break or #:final.
const bodyForms = "do"

// expand makes the loop for rest, which is a list of clauses and then the body.
func (l *loop) expand(form *node, rest []*node, nested bool) (*node, error) {
	x := l.x
	if len(rest) == 0 || !rest[0].IsList() {
		return nil, x.Errorf(form, "bad syntax; expected a list of clauses such as ([i (in-range 10)])")
	}
	steps, err := l.parseClauses(rest[0].Items, nested)
	if err != nil {
		return nil, err
	}
	body := rest[1:]
	for i := 0; i < len(body); i++ {
		if keyword := keywordName(body[i]); keyword == "break" || keyword == "final" {
			if i+1 == len(body) {
				return nil, x.Errorf(body[i], "missing expression after #:%s", keyword)
			}
			steps = append(steps, step{keyword: bodyForms, operand: x.Build("($0)", body[:i])}, step{keyword: keyword, operand: body[i+1]})
			body, i = body[i+2:], -1
		}
	}
	if len(body) == 0 {
		return nil, x.Errorf(form, "missing body expression after sequence bindings")
	}
	if len(steps) > syntax.MaxNesting {
		return nil, x.Errorf(form, "more than %d clauses", syntax.MaxNesting)
	}
	block := x.Build("(let () $0)", body)
	if len(steps) > 0 && steps[0].sequences != nil {
		return l.iterate(steps, block, l.initial, l.finish, nil), nil
	}
	return x.Build("(let ($0) $1)", bindings(x, l.accumulators, l.initial), l.run(steps, block, l.finish, nil)), nil
}

func (l *loop) parseClauses(clauses []*node, nested bool) ([]step, error) {
	var steps []step
	for ; len(clauses) > 0; clauses = clauses[1:] {
		clause := clauses[0]
		switch keyword := keywordName(clause); keyword {
		case "":
			s, err := parseSequence(l.x, clause)
			if err != nil {
				return nil, err
			}
			if nested || len(steps) == 0 || steps[len(steps)-1].sequences == nil {
				steps = append(steps, step{})
			}
			last := &steps[len(steps)-1]
			last.sequences = append(last.sequences, s)
		case "when", "unless", "break", "final", "do":
			if clauses = clauses[1:]; len(clauses) == 0 {
				return nil, l.x.Errorf(clause, "missing expression after #:%s", keyword)
			}
			if keyword == "do" && !clauses[0].IsList() {
				return nil, l.x.Errorf(clauses[0], "expected a list of definitions and expressions after #:do")
			}
			steps = append(steps, step{keyword: keyword, operand: clauses[0]})
		default:
			return nil, l.x.Errorf(clause, "#:%s is not supported here; expected #:when, #:unless, #:break, #:final or #:do", keyword)
		}
	}
	return steps, nil
}

// finish is the proceed that leaves the loop.
func (l *loop) finish(accumulators ...*node) *node { return l.rebind(accumulators, l.done) }

// rebind evaluates then with the accumulators set to exprs.
func (l *loop) rebind(exprs []*node, then *node) *node {
	if slices.Equal(exprs, l.accumulators) {
		return then
	}
	return l.x.Build("(let ($0) $1)", bindings(l.x, l.accumulators, exprs), then)
}

// run makes the code for steps and body. final, if not nil, is a variable that is true once a
// #:final test has been.
func (l *loop) run(steps []step, body *node, next proceed, final *node) *node {
	x := l.x
	if len(steps) == 0 && final == nil {
		return l.turn(body, next)
	}
	if len(steps) == 0 {
		return l.turn(body, func(accumulators ...*node) *node {
			return l.rebind(accumulators, x.Build("(if $0 $1 $2)", final, l.done, next(l.accumulators...)))
		})
	}
	if steps[0].sequences != nil {
		return l.iterate(steps, body, l.accumulators, next, final)
	}
	operand := steps[0].operand
	if steps[0].keyword == "final" {
		if final != nil {
			operand = x.Build("(or $0 $1)", operand, final)
		}
		final = x.Fresh("final?")
	}
	rest := l.run(steps[1:], body, next, final)
	switch steps[0].keyword {
	case "when":
		return x.Build("(if $0 $1 $2)", operand, rest, next(l.accumulators...))
	case "unless":
		skip := next(l.accumulators...)
		if final != nil { // In Racket a turn that #:unless skips can be the final one. One that #:when skips cannot.
			skip = x.Build("(if $0 $1 $2)", final, l.done, skip)
		}
		return x.Build("(if $0 $1 $2)", operand, skip, rest)
	case "break":
		return x.Build("(if $0 $1 $2)", operand, l.done, rest)
	case "final":
		return x.Build("(let ([$0 $1]) $2)", final, operand, rest)
	default:
		return x.Build("(let () $0 $1)", operand.Items, rest)
	}
}

// iterate makes one named let, for the sequences of the first step.
func (l *loop) iterate(steps []step, body *node, initial []*node, outer proceed, final *node) *node {
	x, sequences := l.x, steps[0].sequences
	name, variables := x.Fresh("for-loop"), bindings(x, l.accumulators, initial)
	var setup, advances, tests, elements []*node
	for _, s := range sequences {
		setup = append(setup, s.setup...)
		elements = append(elements, bindings(x, s.ids, s.elements)...)
		if s.position != nil {
			variables = append(variables, x.Build("[$0 $1]", s.position, s.start))
			advances = append(advances, s.advance)
		}
		if s.test != nil {
			tests = append(tests, s.test)
		}
	}
	next := func(accumulators ...*node) *node { return x.Build("($0 $1 $2)", name, accumulators, advances) }
	exit := outer(l.accumulators...)

	code := x.Build("(let ($0) $1)", elements, l.run(steps[1:], body, next, final))
	for _, s := range slices.Backward(sequences) {
		if s.fetch == nil {
			continue
		}
		code = x.Build("(let-values ([($0) $1]) (if (%done? $2) $3 $4))", s.elements, s.fetch, s.elements[0], exit, code)
	}
	switch len(tests) {
	case 0:
	case 1:
		code = x.Build("(if $0 $1 $2)", tests[0], code, exit)
	default:
		code = x.Build("(if (and $0) $1 $2)", tests, code, exit)
	}
	return x.Build("(let* ($0) (let $1 ($2) $3))", setup, name, variables, code)
}
