// Package syntax reads source text into trees that know their positions and scopes.
// The same trees are the syntax objects that macros take apart and build.
package syntax

import (
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// MaxNesting is how deep forms and literal data may nest.
const MaxNesting = 10_000

// A Shape says which fields of a Node hold it.
type Shape uint8

// The shapes. Boxes, hash tables and prefab structs in source are atoms.
const (
	Atom   Shape = iota // Datum
	List                // Items, and Tail after a dot
	Vector              // Items
)

// A Node is a form. Nodes are never changed once made.
type Node struct {
	Shape Shape
	Datum value.Value
	Items []*Node
	Tail  *Node // never a List: (a . (b)) is stored as (a b)
	// Content lists what was written inside a box, hash table or prefab struct, where quasiquote and
	// templates can put things.
	Content *Node
	Pos     source.Pos
	// Context gives the node its scopes. It is nil in source text.
	Context *scope.Context
	// Use is set only in a syntax object. It marks a whole part of that macro use's input, as the expander had it.
	Use *scope.Use
}

// Derive makes the identifier that name would be if it were written in place of n, also
// where that is in a macro's template. This is how struct names its accessors.
func (n *Node) Derive(name string) *Node {
	return &Node{Datum: value.Symbol(name), Pos: n.Pos, Context: n.Context}
}

// A Name tells apart the identifiers of one form: binding one of them captures those with the same Name.
type Name struct {
	Symbol  value.Value
	Context *scope.Context
}

// Name is the identity of the identifier n.
func (n *Node) Name() Name { return Name{n.Datum, n.Context} }

// IsIdentifier reports whether n is a symbol.
func (n *Node) IsIdentifier() bool { return n.Shape == Atom && n.Datum.Is(value.KindSymbol) }

// IsKeyword reports whether n is a keyword.
func (n *Node) IsKeyword() bool { return n.Shape == Atom && n.Datum.Is(value.KindKeyword) }

// IsString reports whether n is a string literal.
func (n *Node) IsString() bool { return n.Shape == Atom && n.Datum.Is(value.KindString) }

// IsList reports whether n is a proper list.
func (n *Node) IsList() bool { return n.Shape == List && n.Tail == nil }

// Spelled reports whether n is an identifier with this text, whatever it is bound to.
func (n *Node) Spelled(text string) bool { return n.IsIdentifier() && n.Datum.Name() == text }

// NewAtom makes an atom.
func NewAtom(datum value.Value, pos source.Pos) *Node { return &Node{Datum: datum, Pos: pos} }

// NewList makes a list of items, followed by tail unless that is nil.
func NewList(items []*Node, tail *Node, pos source.Pos) *Node {
	switch {
	case tail != nil && tail.Shape == List:
		more, end := tail.Parts()
		items, tail = append(items[:len(items):len(items)], more...), end
	case tail != nil && len(items) == 0:
		return tail
	}
	return &Node{Shape: List, Items: items, Tail: tail, Pos: pos}
}

// Rest is the list n without its first skip items.
func (n *Node) Rest(skip int) *Node {
	if skip == len(n.Items) && n.Tail != nil {
		return n.Part(n.Tail)
	}
	rest := *n
	rest.Items = n.Items[skip:]
	return &rest
}

// WithContent is the box, hash table or prefab struct n, holding content instead.
func (n *Node) WithContent(content *Node, pos source.Pos) *Node {
	return &Node{Datum: n.holding(content.Value().Slice()), Content: content, Pos: pos, Context: n.Context}
}

// holding makes a container like the one in n, of these parts.
func (n *Node) holding(parts []value.Value) value.Value {
	datum := n.Datum
	switch datum.Kind() {
	case value.KindBox:
		datum = (&value.Box{Content: parts[0], Immutable: true}).Value()
	case value.KindStruct:
		datum = value.NewPrefab(datum.Struct().Type.Name, parts)
	default:
		t := datum.Object().(*table.Table).Fresh()
		for _, entry := range parts {
			if entry.IsPair() {
				t.Put(entry.Pair().Car, entry.Pair().Cdr)
			}
		}
		datum = t.Value()
	}
	return datum
}

// Value strips positions and scopes, as quote does.
func (n *Node) Value() value.Value { return n.ValueWith(nil) }

// ValueWith is Value, with each atom replaced by what convert gives for it, unless that is nil.
func (n *Node) ValueWith(convert func(atom value.Value) value.Value) value.Value {
	switch {
	case n.Content != nil && convert != nil:
		return n.holding(n.Content.ValueWith(convert).Slice())
	case n.Shape == Atom && convert == nil:
		return n.Datum
	case n.Shape == Atom:
		return convert(n.Datum)
	}
	items := make([]value.Value, len(n.Items))
	for i, item := range n.Items {
		items[i] = item.ValueWith(convert)
	}
	return n.assemble(items, func() value.Value { return n.Tail.ValueWith(convert) })
}

// assemble makes a list or vector like n of items. tail is called if n has one.
func (n *Node) assemble(items []value.Value, tail func() value.Value) value.Value {
	switch {
	case n.Shape == Vector:
		return (&value.Vector{Items: items, Immutable: true}).Value()
	case n.Tail != nil:
		return value.ListWithTail(items, tail())
	}
	return value.List(items...)
}
