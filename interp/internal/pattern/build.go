package pattern

import (
	"errors"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Builder fills in templates.
type Builder struct {
	Spend func(steps int) error
	// Use is set when the result goes straight to the expander, as the output of this use at Pos. The matches are
	// then the expander's own nodes. Otherwise they and the result are syntax objects.
	Use *scope.Use
	Pos source.Pos

	matches []Match
	turns   []int // which repetition each enclosing ellipsis is at
}

// An absentError is the error for a variable that holds no syntax, which ~? recovers from.
type absentError struct {
	use
	held value.Value
}

func (e *absentError) Error() string {
	if e.held == value.False {
		return "attribute contains an absent value: " + e.id.Text() + "\n  use ~? in the template, or give it a default"
	}
	return "attribute contains non-syntax value: " + e.id.Text()
}

// Build makes the syntax for t from the matches of its slots.
func (b *Builder) Build(t *Template, matches []Match) (*node, error) {
	b.matches = matches
	var room [1]*node
	built, err := b.add(room[:0], t.root, 0)
	if absent, ok := errors.AsType[*absentError](err); ok {
		return nil, exn.New(exn.Syntax, "%v", absent).At(absent.id.Pos)
	} else if err != nil {
		return nil, err
	}
	return built[0], nil
}

// current follows the repetitions of a variable, as far as the ellipsis at depth.
func (b *Builder) current(u use, depth int) (Match, error) {
	m := b.matches[u.slot]
	for _, turn := range b.turns[u.from:depth] {
		m = m.Repeated[turn] // repeat has checked that there are enough.
	}
	if m.isOtherValue() {
		return m, &absentError{u, m.Node.Datum}
	}
	return m, nil
}

// stamp makes a node like the template's n.
func (b *Builder) stamp(n *node) *node {
	stamped := *n
	if b.Use != nil {
		stamped.Context = b.Use.Leave(n.Context)
		if !n.Pos.InScript() { // The macro is a library's, so errors should point at its use.
			stamped.Pos = b.Pos
		}
	}
	return &stamped
}

// add appends to out what p stands for, under depth ellipses.
func (b *Builder) add(out []*node, p *piece, depth int) ([]*node, error) {
	switch p.kind {
	case atom:
		if b.Use == nil {
			return append(out, p.node), nil
		}
		return append(out, b.stamp(p.node)), nil
	case substitution:
		m, err := b.current(p.uses[0], depth)
		return append(out, m.Node), err
	case compound:
		n, err := b.compound(p, depth)
		return append(out, n), err
	case fallback:
		longer, err := b.add(out, p.pieces[0], depth)
		if absent, ok := errors.AsType[*absentError](err); !ok || absent.held != value.False {
			return longer, err
		}
		if len(p.pieces) == 1 {
			return out, nil
		}
		return b.add(out, p.pieces[1], depth)
	}
	built, err := b.add(nil, p.pieces[0], depth)
	if err != nil {
		return nil, err
	}
	content := built[0]
	if !content.IsList() || p.node.Datum.Is(value.KindBox) && len(content.Items) != 1 {
		return nil, exn.New(exn.Syntax, "bad syntax in template: not a list of the right length").At(p.node.Pos)
	}
	if p.kind == splice {
		items, _ := content.Parts()
		return append(out, items...), b.Spend(len(items) / cheapNodes)
	}
	if err := content.Measure(b.Spend); err != nil {
		return nil, err
	}
	empty := b.stamp(p.node)
	return append(out, empty.WithContent(content, empty.Pos)), nil
}

func (b *Builder) compound(p *piece, depth int) (_ *node, err error) {
	n := b.stamp(p.node)
	n.Items = make([]*node, 0, len(p.pieces))
	for _, item := range p.pieces {
		if n.Items, err = b.repeat(n.Items, item, depth, item.repeats); err != nil {
			return nil, err
		}
	}
	if p.tail != nil {
		tails, err := b.add(nil, p.tail, depth)
		if err != nil {
			return nil, err
		}
		joined := syntax.NewList(n.Items, tails[0], n.Pos)
		if joined.Shape != syntax.List {
			return joined, nil
		}
		n.Items, n.Tail = joined.Items, joined.Tail
	}
	return n, b.Spend(len(p.pieces) + len(n.Items)/cheapNodes)
}

// repeat appends p to out once for each repetition of the ellipses that are left.
func (b *Builder) repeat(out []*node, p *piece, depth, left int) ([]*node, error) {
	if left == 0 {
		return b.add(out, p, depth)
	}
	count := -1
	for _, u := range p.uses {
		if u.from > depth {
			continue
		}
		m, err := b.current(u, depth)
		if err != nil {
			return nil, err
		}
		if count >= 0 && len(m.Repeated) != count {
			return nil, exn.New(exn.Syntax, "incompatible ellipsis match counts for template")
		}
		count = len(m.Repeated)
	}
	if len(out)+count > syntax.MaxNodes {
		if err := b.Spend(len(out) + count); err != nil { // The expander has its own words for this.
			return nil, err
		}
		return nil, exn.New(exn.Syntax, "the template makes a list of more than %d items", syntax.MaxNodes)
	}
	err := b.Spend(count / cheapNodes)
	out = slices.Grow(out, count)
	if p.kind == substitution && left == 1 && err == nil {
		return b.addAll(out, p.uses[0], depth)
	}
	for turn := 0; turn < count && err == nil; turn++ {
		b.turns = append(b.turns[:depth], turn)
		out, err = b.repeat(out, p, depth+1, left-1)
	}
	return out, err
}

// addAll is repeat for a bare variable, which is how a recursive macro passes on the rest of its operands.
func (b *Builder) addAll(out []*node, u use, depth int) ([]*node, error) {
	all, err := b.current(u, depth)
	for _, m := range all.Repeated {
		if m.isOtherValue() {
			return nil, &absentError{u, m.Node.Datum}
		}
		out = append(out, m.Node)
	}
	return out, err
}
