package expand

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

const onlyRules = "clrepl has only syntax-rules and define-syntax-rule, not macros that run code (syntax-case, syntax-parse)"

// rules is a macro made by syntax-rules.
type rules struct {
	scope   *Scope
	clauses []rule
	// alone is what the name stands for outside a call. Only a library can say so, in a clause [_ id].
	alone *syntax.Node
}

type rule struct {
	pattern, template *part
	variables         int
}

// A part is a piece of a pattern or template.
type part struct {
	role role
	node *syntax.Node
	// index is which variable it is.
	index int
	// items and tail are of a list or vector.
	items []*part
	tail  *part
	// repeats counts the ellipses after the part, and variables lists those within it.
	repeats   int
	variables []variable
}

type role uint8

const (
	datum role = iota
	wildcard
	literal // in a template, an identifier that the macro introduces
	patternVariable
	sequence
	container // in a template, an atom with Content, which is its one item
)

// A variable of a pattern stands under depth ellipses.
type variable struct{ index, depth int }

// A match is what a variable stands for: a node, or under an ellipsis one match for each repetition.
type match struct {
	node     *syntax.Node
	repeated []match
}

func (x *expander) transformer(form, spec *syntax.Node, scope *Scope) *binding {
	spec, head := x.expandHead(spec, scope)
	if head.builtinName() != "syntax-rules" {
		fail(form, spec, "%s", onlyRules)
	}
	args := x.operands(spec, scope, 1, -1)
	literals := items(spec, args[0], "a list of literals")
	for _, id := range literals {
		identifier(spec, id)
	}
	macro := &rules{scope: scope}
	for _, clause := range args[1:] {
		if !clause.IsList() || len(clause.Items) != 2 {
			fail(spec, clause, "bad syntax (not a pattern and a template)")
		}
		if clause.Items[0].Spelled("_") && scope.nearestTop().top.trusted {
			macro.alone = clause.Items[1]
			continue
		}
		macro.clauses = append(macro.clauses, x.parseRule(spec, literals, clause.Items[0], clause.Items[1]))
	}
	return &binding{meaning: meaning{rules: macro}}
}

func (x *expander) singleRule(form *syntax.Node, scope *Scope) (*syntax.Node, *binding) {
	args := x.operands(form, scope, 2, 2)
	macro := &rules{scope: scope, clauses: []rule{x.parseRule(form, nil, args[0], args[1])}}
	return identifier(form, args[0].Items[0]), &binding{meaning: meaning{rules: macro}}
}

type ruleParser struct {
	form      *syntax.Node
	literals  []*syntax.Node
	variables map[syntax.Name]variable
}

func (x *expander) parseRule(form *syntax.Node, literals []*syntax.Node, pattern, template *syntax.Node) rule {
	if pattern.Shape != syntax.List || len(pattern.Items) == 0 {
		fail(form, pattern, "bad syntax (a pattern is a list that starts with the macro's name)")
	}
	x.measure(form, pattern)
	x.measure(form, template)
	p := &ruleParser{form: form, literals: literals, variables: map[syntax.Name]variable{}}
	r := rule{pattern: p.pattern(pattern.Rest(1), 0)}
	r.template, r.variables = p.template(template, 0, false), len(p.variables)
	return r
}

func (p *ruleParser) isLiteral(id *syntax.Node) bool {
	return slices.ContainsFunc(p.literals, func(l *syntax.Node) bool { return l.Name() == id.Name() })
}

func (p *ruleParser) isEllipsis(n *syntax.Node) bool { return n.Spelled("...") && !p.isLiteral(n) }

// sequence parses a list or vector. each is told how many ellipses follow the item.
func (p *ruleParser) sequence(n *syntax.Node, escaped bool, each func(item *syntax.Node, repeats int) *part) *part {
	whole := &part{role: sequence, node: n}
	for rest := n.Items; len(rest) > 0; {
		repeats := 0
		for !escaped && repeats+1 < len(rest) && p.isEllipsis(rest[repeats+1]) {
			repeats++
		}
		item := each(rest[0], repeats)
		item.repeats = repeats
		whole.items, whole.variables = append(whole.items, item), append(whole.variables, item.variables...)
		rest = rest[repeats+1:]
	}
	if n.Tail != nil {
		whole.tail = each(n.Tail, 0)
		whole.variables = append(whole.variables, whole.tail.variables...)
	}
	return whole
}

func (p *ruleParser) pattern(n *syntax.Node, depth int) *part {
	switch {
	case n.Shape != syntax.Atom:
		ellipses := 0
		return p.sequence(n, false, func(item *syntax.Node, repeats int) *part {
			if ellipses += repeats; ellipses > 1 {
				fail(p.form, item, "misplaced ellipsis in pattern (follows other ellipsis)")
			}
			return p.pattern(item, depth+repeats)
		})
	case !n.IsIdentifier():
		return &part{role: datum, node: n}
	case p.isLiteral(n):
		return &part{role: literal, node: n}
	case n.Spelled("_"):
		return &part{role: wildcard}
	case p.isEllipsis(n):
		fail(p.form, n, "misplaced ellipsis in pattern")
	}
	if _, twice := p.variables[n.Name()]; twice {
		fail(p.form, n, "variable used twice in pattern")
	}
	v := variable{len(p.variables), depth}
	p.variables[n.Name()] = v
	return &part{role: patternVariable, index: v.index, variables: []variable{v}}
}

// In a template, a variable's depth in part.variables is the number of the first ellipsis, counted
// from the outside, that repeats it: as in Racket, the innermost ellipses take a shallower variable.
func (p *ruleParser) template(n *syntax.Node, depth int, escaped bool) *part {
	switch {
	case !escaped && n.IsList() && len(n.Items) == 2 && p.isEllipsis(n.Items[0]):
		return p.template(n.Items[1], depth, true)
	case n.Shape != syntax.Atom:
		return p.sequence(n, escaped, func(item *syntax.Node, repeats int) *part {
			parsed := p.template(item, depth+repeats, escaped)
			if repeats > 0 && !slices.ContainsFunc(parsed.variables, func(v variable) bool { return v.depth <= depth }) {
				fail(p.form, item, "no pattern variables before ellipsis in template")
			}
			return parsed
		})
	case n.Content != nil:
		if n.Datum.Is(value.KindObject) { // as in Racket, pattern variables do not reach into a hash table
			p = &ruleParser{form: p.form, literals: p.literals}
		}
		content := p.template(n.Content, depth, escaped)
		return &part{role: container, node: n, items: []*part{content}, variables: content.variables}
	case !n.IsIdentifier():
		return &part{role: datum, node: n}
	case !escaped && p.isEllipsis(n):
		fail(p.form, n, "misplaced ellipsis in template")
	}
	v, isVariable := p.variables[n.Name()]
	if !isVariable {
		return &part{role: literal, node: n}
	} else if v.depth > depth {
		fail(p.form, n, "missing ellipsis with pattern variable in template")
	}
	return &part{role: patternVariable, index: v.index, variables: []variable{{v.index, depth - v.depth}}}
}

// A use is one application of a macro's rules.
type use struct {
	renamer
	x        *expander
	form     *syntax.Node
	useScope *Scope
}

func (r *rules) apply(x *expander, form *syntax.Node, scope *Scope) *syntax.Node {
	u := &use{renamer: renamer{scope: r.scope}, x: x, form: form, useScope: scope}
	for _, clause := range r.clauses {
		if matches := make([]match, clause.variables); u.match(clause.pattern, form.Rest(1), matches) {
			return u.instantiate(clause.template, &environment{matches: matches}, 0)
		}
	}
	if b := x.resolve(form.Items[0], scope); b.decl == nil && len(r.clauses) == 1 {
		fail(form, form, "use does not match pattern\n  usage: %s", r.clauses[0].usage(form.Items[0]))
	}
	x.badSyntax(form, scope)
	return nil
}

// usage is the pattern as a use of the macro name.
func (r rule) usage(name *syntax.Node) string {
	return strings.TrimPrefix(vm.Describe(value.Cons(name.Datum, r.pattern.node.Value())), "'")
}

func (u *use) match(p *part, n *syntax.Node, matches []match) bool {
	switch p.role {
	case wildcard:
		return true
	case patternVariable:
		matches[p.index] = match{node: n}
		return true
	case literal:
		if !n.IsIdentifier() {
			return false
		}
		wanted, _ := u.x.lookup(p.node, u.scope)
		given, _ := u.x.lookup(n, u.useScope)
		return wanted == given && (given != nil || n.Datum == p.node.Datum)
	case datum:
		same, err := table.Equal(p.node.Datum, n.Datum, u.x.machine.Spend)
		check(err, n)
		return n.Shape == syntax.Atom && same
	}
	return n.Shape == p.node.Shape && u.matchItems(p, n, matches)
}

func (u *use) matchItems(p *part, n *syntax.Node, matches []match) bool {
	spare, repeats := len(n.Items)-len(p.items), slices.ContainsFunc(p.items, func(item *part) bool { return item.repeats > 0 })
	if repeats {
		spare++
	}
	if spare < 0 || p.tail == nil && (n.Tail != nil || spare > 0 && !repeats) {
		return false
	}
	u.x.spend(len(p.items), u.form)
	next := 0
	for _, item := range p.items {
		if item.repeats == 0 {
			if next++; !u.match(item, n.Items[next-1], matches) {
				return false
			}
		} else if next += spare; !u.matchEach(item, n.Items[next-spare:next], matches) {
			return false
		}
	}
	return p.tail == nil || u.match(p.tail, n.Rest(next), matches)
}

func (u *use) matchEach(p *part, nodes []*syntax.Node, matches []match) bool {
	u.x.spend(len(nodes)*len(p.variables)/cheapNodes, u.form)
	columns := make([]match, len(p.variables)*len(nodes))
	for i, n := range nodes {
		if !u.match(p, n, matches) {
			return false
		}
		for j, v := range p.variables {
			columns[j*len(nodes)+i] = matches[v.index]
		}
	}
	for j, v := range p.variables {
		matches[v.index] = match{repeated: columns[j*len(nodes) : (j+1)*len(nodes)]}
	}
	return true
}

// Passing on this many of a script's nodes counts as much as making one, so that a macro can
// recur over thousands of operands.
const cheapNodes = 8

// An environment has the matches of a rule, and which repetition each enclosing ellipsis is at.
type environment struct {
	matches []match
	turns   []int
}

// current follows the repetitions from the first ellipsis that takes v, as far as depth.
func (e *environment) current(v variable, depth int) match {
	m := e.matches[v.index]
	for _, turn := range e.turns[v.depth:depth] {
		m = m.repeated[turn]
	}
	return m
}

func (u *use) instantiate(p *part, e *environment, depth int) *syntax.Node {
	switch p.role {
	case patternVariable:
		return e.current(p.variables[0], depth).node
	case literal:
		return u.rename(p.node, u.position(p.node))
	case datum:
		return syntax.NewAtom(p.node.Datum, u.position(p.node))
	case container:
		content := u.instantiate(p.items[0], e, depth)
		if u.x.measure(u.form, content); !content.IsList() || p.node.Datum.Is(value.KindBox) && len(content.Items) != 1 {
			fail(u.form, p.node, "bad syntax in template")
		}
		return p.node.WithContent(content, u.position(p.node))
	}
	var built []*syntax.Node
	for _, item := range p.items {
		built = u.repeat(built, item, e, depth, item.repeats)
	}
	u.x.spend(len(p.items)+len(built)/cheapNodes, u.form)
	if p.tail == nil {
		return &syntax.Node{Shape: p.node.Shape, Items: built, Pos: u.position(p.node)}
	}
	tail := u.instantiate(p.tail, e, depth)
	u.x.spend(len(tail.Items)/cheapNodes, u.form)
	return syntax.NewList(built, tail, u.position(p.node))
}

// repeat appends p to out once for each repetition of the ellipses that are left.
func (u *use) repeat(out []*syntax.Node, p *part, e *environment, depth, left int) []*syntax.Node {
	if left == 0 {
		return append(out, u.instantiate(p, e, depth))
	}
	count := -1
	for _, v := range p.variables {
		if v.depth <= depth {
			n := len(e.current(v, depth).repeated)
			if count >= 0 && n != count {
				fail(u.form, u.form, "incompatible ellipsis match counts for template")
			}
			count = n
		}
	}
	u.x.spend(count/cheapNodes, u.form)
	for turn := range count {
		e.turns = append(e.turns[:depth], turn)
		out = u.repeat(out, p, e, depth+1, left-1)
	}
	return out
}

// position is where a piece of a template stands: at the use, if the macro is a library's.
func (u *use) position(n *syntax.Node) source.Pos {
	if n.Pos.InScript() {
		return n.Pos
	}
	return u.form.Pos
}
