package printer

import (
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A shape is a way of having parts.
type shape uint8

const (
	atom shape = iota
	list
	vector
	box
	hash
	prefab
	record
	composite
	mutablePair
)

// isConstructed reports whether print shows the shape as a call, which no quote can go around.
func (s shape) isConstructed() bool { return s >= record }

func (p *printer) shapeOf(v value.Value) shape {
	switch v.Kind() {
	case value.KindPair:
		return list
	case value.KindVector:
		return vector
	case value.KindBox:
		return box
	case value.KindStruct:
		if v.Struct().Type.Prefab {
			return prefab
		} else if !p.isCustom(v) && showsFields(v.Struct().Type) {
			return record
		}
	case value.KindObject:
		return objectShape(v)
	}
	return atom
}

func (p *printer) isCustom(v value.Value) bool {
	return p.Custom != nil && v.Struct().Type.CustomWrite != nil
}

func showsFields(t *value.StructType) bool {
	for ; t != nil; t = t.Parent {
		if t.Transparent {
			return true
		}
	}
	return false
}

// A cursor runs over the parts of a value: first items, then the list rest.
type cursor struct {
	items []value.Value
	rest  value.Value
	size  int // how many elements there are in all; not known for a list
	taken int
}

// partsOf starts on the parts of v. Those of a hash table are its keys and values in turn.
func (p *printer) partsOf(v value.Value, s shape) cursor {
	c := cursor{rest: value.Null}
	switch s {
	case list:
		c.rest = v
	case vector:
		c.items = v.Vector().Items
	case box:
		c.items = []value.Value{v.Box().Content}
	case record, prefab:
		c.items = visibleFields(v.Struct())
	case mutablePair:
		pair := v.Object().(*value.MutablePair)
		c.items = []value.Value{pair.Car, pair.Cdr}
	default:
		c.items, c.size = p.objectParts(v)
		return c
	}
	c.size = len(c.items)
	c.items = c.items[:min(c.size, p.elements)]
	return c
}

func (c *cursor) isDone() bool { return len(c.items) == 0 && c.rest == value.Null }

// next takes a part. With asTail, what remains of a list is one part.
func (c *cursor) next(asTail bool) (part value.Value) {
	switch {
	case len(c.items) > 0:
		part, c.items = c.items[0], c.items[1:]
	case c.rest.IsPair() && !asTail:
		part, c.rest = c.rest.Pair().Car, c.rest.Pair().Cdr
	default:
		part, c.rest = c.rest, value.Null
	}
	c.taken++
	return part
}

// hiddenFields stands for the fields that the opaque types in a struct's ancestry declared.
var hiddenFields = value.Object(ellipsis{})

type ellipsis struct{}

func (ellipsis) String() string { return "..." }

func visibleFields(s *value.Struct) []value.Value {
	fields, hiding := s.Fields, false
	for t := s.Type; t != nil; t = t.Parent {
		start, end := 0, len(t.Fields)
		if t.Parent != nil {
			start = len(t.Parent.Fields)
		}
		if !t.Transparent {
			if hiding {
				end++
			}
			fields = append(append(fields[:start:start], hiddenFields), fields[end:]...)
		}
		hiding = !t.Transparent
	}
	return fields
}

func objectShape(v value.Value) shape {
	switch v.Object().(type) {
	case *table.Table:
		return hash
	case *table.Set, Composite:
		return composite
	case *value.MutablePair:
		return mutablePair
	}
	return atom
}

// objectParts collects the parts of a hash table or composite, within the limit on elements.
func (p *printer) objectParts(v value.Value) (parts []value.Value, size int) {
	perElement, isCounted := 1, true
	switch x := v.Object().(type) {
	case *table.Table:
		// Sorting looks at every key, which printing the start of a large table must not.
		if perElement, size = 2, x.Len(); size <= p.elements {
			for _, entry := range x.Sorted() {
				parts = append(parts, entry.Car, entry.Cdr)
			}
			return parts, size
		}
	case *table.Set:
		size = x.Members.Len()
	default:
		isCounted = false
	}
	for part := range v.Object().(value.Container).Parts {
		if len(parts)/perElement < p.elements {
			parts = append(parts, part)
		} else if isCounted || !p.Brief {
			break
		}
		if !isCounted {
			size++
		}
	}
	return parts, size
}

func constructorName(v value.Value) string {
	switch x := v.Object().(type) {
	case *table.Table:
		return "hash" + x.Comparison().Suffix()
	case *table.Set:
		if x.Members.Mutable() {
			return "mutable-set" + x.Members.Comparison().Suffix()
		}
		return "set" + x.Members.Comparison().Suffix()
	}
	return v.Object().(Composite).ConstructorName()
}
