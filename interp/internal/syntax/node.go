// Package syntax reads source text into trees that know their positions.
package syntax

import (
	"errors"
	"fmt"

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
	// Alias is set on an identifier that a macro introduced.
	Alias *Alias
}

// An Alias is a name as one expansion of a macro introduced it. Unless that expansion binds it,
// it means what Original means in Scope, where the macro was defined.
type Alias struct {
	Original *Node
	Scope    Scope
	// Bound is set once some scope binds the alias itself; until then none need be searched.
	Bound bool
	// siblings are all the aliases of the same expansion.
	siblings Aliases
}

// Aliases are those of one expansion of a macro, by the names that they stand for.
type Aliases map[Name]*Alias

// Rename gives id as this expansion, of a macro that was defined in scope, introduces it at pos.
func (all Aliases) Rename(id *Node, scope Scope, pos source.Pos) *Node {
	alias := all[id.Name()]
	if alias == nil {
		alias = &Alias{Original: id, Scope: scope, siblings: all}
		all[id.Name()] = alias
	}
	return &Node{Datum: id.Datum, Pos: pos, Alias: alias}
}

// Derive makes the identifier that name would be if it were written beside the identifier n, also
// where that is in a macro's template. This is how struct names its accessors.
func (n *Node) Derive(name string) *Node {
	if n.Alias == nil || n.Alias.siblings == nil {
		return NewAtom(value.Symbol(name), n.Pos)
	}
	return n.Alias.siblings.Rename(n.Alias.Original.Derive(name), n.Alias.Scope, n.Pos)
}

// A Scope is the expander's record of bindings.
type Scope interface{ IsScope() }

// A Name is an identifier's identity: binding one identifier captures those with the same Name.
type Name struct {
	Symbol value.Value
	Alias  *Alias
}

// Name is the identity of the identifier n.
func (n *Node) Name() Name { return Name{n.Datum, n.Alias} }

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
		items, tail = append(items[:len(items):len(items)], tail.Items...), tail.Tail
	case tail != nil && len(items) == 0:
		return tail
	}
	return &Node{Shape: List, Items: items, Tail: tail, Pos: pos}
}

// Rest is the list n without its first skip items.
func (n *Node) Rest(skip int) *Node { return NewList(n.Items[skip:], n.Tail, n.Pos) }

// WithContent is the box, hash table or prefab struct n, holding content instead.
func (n *Node) WithContent(content *Node, pos source.Pos) *Node {
	return &Node{Datum: n.holding(content.Value().Slice()), Content: content, Pos: pos}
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

// Value strips positions and aliases, as quote does.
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
	switch {
	case n.Shape == Vector:
		return (&value.Vector{Items: items, Immutable: true}).Value()
	case n.Tail != nil:
		return value.ListWithTail(items, n.Tail.ValueWith(convert))
	}
	return value.List(items...)
}

// FromValue makes a form of data, as eval needs. It fails on lists nested deeper than MaxNesting, or
// with more than most elements in all. Mutable vectors stay atoms, and so keep their identity.
func FromValue(v value.Value, pos source.Pos, most int) (*Node, error) {
	return fromValue(v, pos, 0, &most)
}

func fromValue(v value.Value, pos source.Pos, depth int, left *int) (*Node, error) {
	list := &Node{Shape: List, Pos: pos}
	if v.Is(value.KindVector) && v.Vector().Immutable && len(v.Vector().Items) < MaxNesting { // small enough for a pattern or template
		list.Shape, v = Vector, value.List(v.Vector().Items...)
	} else if !v.IsPair() && v != value.Null {
		return NewAtom(v, pos), nil
	}
	if depth > MaxNesting {
		return nil, fmt.Errorf("the form is nested more than %d deep", MaxNesting)
	}
	for ; v.IsPair(); v = v.Pair().Cdr {
		if *left--; *left < 0 {
			return nil, errors.New("the form is too large")
		}
		item, err := fromValue(v.Pair().Car, pos, depth+1, left)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, item)
	}
	if v != value.Null {
		list.Tail = NewAtom(v, pos)
	}
	return list, nil
}
