package pattern

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Template is a parsed template.
type Template struct{ root *piece }

// IsVariable reports whether the whole template is one pattern variable.
func (t *Template) IsVariable() bool { return t.root.kind == substitution }

// Slots tells a template where its variables are. A slot is an index into the matches that it will be built from.
type Slots struct {
	// Variable gives the slot and the depth of id, if that is a pattern variable.
	Variable func(id *node) (slot, depth int, ok bool)
	// Escape is set for quasisyntax. It gives the slot for the value of expr, which if splicing is a list.
	Escape func(expr *node, splicing bool) (slot int)
}

// A piece is a part of a template.
type piece struct {
	kind pieceKind
	node *node // without its parts, in a closed context
	// pieces and tail are within it.
	pieces []*piece
	tail   *piece
	// repeats counts the ellipses after the piece, and uses lists the variables within it.
	repeats int
	uses    []use
}

type pieceKind uint8

const (
	atom         pieceKind = iota
	substitution           // the variable uses[0]
	compound               // a list or vector
	container              // a box, hash table or prefab struct, with pieces[0] for its content
	splice                 // ~@: the items of the list pieces[0]
	fallback               // ~?: pieces[0], or else any pieces[1] if a variable in the first is absent
)

// A use is a variable in a template. As in Racket, the innermost ellipses around it repeat it: those from the
// one numbered from, counting from the outside.
type use struct {
	slot, from int
	id         *node
}

type templateReader struct {
	reader
	Slots
}

// A place is where in a template a piece stands.
type place struct {
	depth   int  // of ellipses
	level   int  // of quasisyntax forms within the template
	escaped bool // by (... template), within which ellipses are plain identifiers
	literal bool // in a hash table, where Racket substitutes nothing
}

// ParseTemplate reads a template.
func ParseTemplate(n *node, notation Notation, slots Slots) (*Template, error) {
	r := &templateReader{reader{Notation: notation}, slots}
	return &Template{r.single(n, place{})}, r.err
}

// single reads a piece that must give exactly one term.
func (r *templateReader) single(n *node, at place) *piece {
	p := r.piece(n, at)
	if p.splices() {
		r.fail(n, "this is allowed only among the items of a list")
	}
	return p
}

func (p *piece) splices() bool {
	return p.kind == splice || p.repeats > 0 ||
		p.kind == fallback && (len(p.pieces) == 1 || slices.ContainsFunc(p.pieces, (*piece).splices))
}

func (r *templateReader) isForm(n *node, name string, length int) bool {
	return n.IsList() && len(n.Items) == length && r.Means(n.Items[0], name)
}

func (r *templateReader) piece(n *node, at place) *piece {
	isQuasi := r.Escape != nil
	switch {
	case !at.escaped && n.IsList() && len(n.Items) == 2 && r.isEllipsis(n.Items[0]):
		at.escaped = true
		return r.piece(n.Items[1], at)
	case isQuasi && r.isForm(n, "quasisyntax", 2):
		at.level++
	case isQuasi && (r.isForm(n, "unsyntax", 2) || r.isForm(n, "unsyntax-splicing", 2)):
		if at.level == 0 {
			return r.escape(n, at)
		}
		at.level--
	case !at.escaped && n.Shape == syntax.List && len(n.Items) > 0 && r.Means(n.Items[0], "~@"):
		return holding(splice, r.closed(n), r.single(n.Rest(1), at))
	case !at.escaped && r.isForm(n, "~?", 2):
		return holding(fallback, nil, r.piece(n.Items[1], at))
	case !at.escaped && r.isForm(n, "~?", 3):
		return holding(fallback, nil, r.piece(n.Items[1], at), r.piece(n.Items[2], at))
	case n.Content != nil:
		at.literal = at.literal || n.Datum.Is(value.KindObject)
		return holding(container, r.closed(n), r.single(n.Content, at))
	case n.Shape == syntax.Atom:
		return r.atom(n, at)
	}
	return r.compound(n, at)
}

func holding(kind pieceKind, n *node, pieces ...*piece) *piece {
	p := &piece{kind: kind, node: n, pieces: pieces}
	for _, inner := range pieces {
		p.uses = append(p.uses, inner.uses...)
	}
	return p
}

// escape reads #,expr or #,@expr. The second is a variable with an ellipsis of its own.
func (r *templateReader) escape(n *node, at place) *piece {
	splicing := r.Means(n.Items[0], "unsyntax-splicing")
	p := &piece{kind: substitution, uses: []use{{slot: r.Escape(n.Items[1], splicing), from: at.depth, id: n}}}
	if !splicing {
		return p
	}
	p.repeats = 1
	return holding(splice, r.closed(n), holding(compound, r.closed(n), p))
}

func (r *templateReader) atom(n *node, at place) *piece {
	if !at.escaped && r.isEllipsis(n) {
		r.fail(n, "misplaced ellipsis in template")
	}
	if n.IsIdentifier() && !at.literal {
		if slot, depth, isVariable := r.Variable(n); isVariable {
			if depth > at.depth {
				r.fail(n, "missing ellipsis with pattern variable in template")
			}
			return &piece{kind: substitution, uses: []use{{slot: slot, from: at.depth - depth, id: n}}}
		}
	}
	return &piece{kind: atom, node: r.closed(n)}
}

func (r *templateReader) compound(n *node, at place) *piece {
	items, tail := n.Items, n.Tail
	// The reader has made (a . #,b) into (a unsyntax b).
	if last := len(items) - 2; r.Escape != nil && n.IsList() && last > 0 && r.Means(items[last], "unsyntax") {
		items, tail = items[:last], n.Rest(last)
	}
	var pieces []*piece
	for len(items) > 0 {
		repeats := 0
		for !at.escaped && repeats+1 < len(items) && r.isEllipsis(items[repeats+1]) {
			repeats++
		}
		inside := at
		inside.depth += repeats
		item := r.piece(items[0], inside)
		if repeats > 0 && !slices.ContainsFunc(item.uses, func(u use) bool { return u.from <= at.depth }) {
			r.fail(items[0], "no pattern variables before ellipsis in template")
		}
		item.repeats = repeats
		pieces = append(pieces, item)
		items = items[repeats+1:]
	}
	whole := holding(compound, r.closed(n), pieces...)
	if tail != nil {
		whole.tail = r.single(tail, at)
		whole.uses = append(whole.uses, whole.tail.uses...)
	}
	return whole
}
