// Package table decides when values are the same, and keeps hash tables and sets of them.
package table

import "github.com/clrepl/clrepl/interp/internal/value"

// A Comparison is how a table tells keys apart.
type Comparison uint8

// The comparisons.
const (
	ByEqual Comparison = iota
	ByEqv
	ByEq
)

// Suffix is what Racket puts after "hash" or "set" for this comparison.
func (c Comparison) Suffix() string { return [...]string{"", "eqv", "eq"}[c] }

// same counts keys that are too tangled to compare as different.
func (c Comparison) same(a, b value.Value) bool {
	switch {
	case a == b:
		return true
	case c == ByEqual:
		equal, _ := Equal(a, b, nil)
		return equal
	}
	return c == ByEqv && Eqv(a, b)
}

// A Table is a hash table. A mutable one keeps its keys in the order in which they were added. A
// persistent one keeps them in an order that depends on the keys alone.
type Table struct {
	by    Comparison
	count int
	store *store // nil in a persistent table
	root  *node
	// origin gives the host's map or pointer that the table is a copy of. As a function it hides that from the census.
	origin func() any
}

// NewMutable makes an empty mutable table.
func NewMutable(by Comparison) *Table { return &Table{by: by, store: new(store)} }

// NewPersistent makes an empty persistent table. Put may fill it until a script can see it.
func NewPersistent(by Comparison) *Table { return &Table{by: by} }

// Value wraps t.
func (t *Table) Value() value.Value { return value.Object(t) }

// SetOrigin notes that the persistent table t is a copy of the host's map, or of what its pointer points to.
func (t *Table) SetOrigin(x any) { t.origin = func() any { return x } }

// Origin is what SetOrigin was given, or nil. A table that is derived from t has none.
func (t *Table) Origin() any {
	if t.origin == nil {
		return nil
	}
	return t.origin()
}

// Comparison is how t tells keys apart.
func (t *Table) Comparison() Comparison { return t.by }

// Mutable reports whether scripts may change t.
func (t *Table) Mutable() bool { return t.store != nil }

// Len counts the keys.
func (t *Table) Len() int { return t.count }

// Get is the value of key.
func (t *Table) Get(key value.Value) (v value.Value, found bool) {
	_, v, found = t.Entry(key)
	return v, found
}

// Entry is Get that also gives the key as t holds it.
func (t *Table) Entry(key value.Value) (held, v value.Value, found bool) {
	if t.store != nil {
		if _, e := t.find(key, quickHash(t.by, key)); e != nil {
			return e.key, e.value, true
		}
	} else if leaf := t.root.find(t.by, key, Hash(t.by, key)); leaf != nil {
		return leaf.key, leaf.value, true
	}
	return value.Absent, value.Absent, false
}

// Put maps key to v, in place.
func (t *Table) Put(key, v value.Value) {
	var added bool
	if t.store != nil {
		if t.store.used > 2*t.count+minSlots {
			t.store = t.store.compacted()
		}
		added = t.put(key, v)
	} else {
		t.root, added = t.root.with(t.by, &node{hash: Hash(t.by, key), entry: entry{key, v}}, 0)
	}
	if added {
		t.count++
	}
}

// Fill is a faster Put for a new table: one that is no copy, and has not been copied or run over.
func (t *Table) Fill(key, v value.Value) {
	if t.store != nil {
		t.Put(key, v)
		return
	}
	var added bool
	if t.root, added = t.root.fill(t.by, &node{hash: Hash(t.by, key), entry: entry{key, v}}, 0); added {
		t.count++
	}
}

// Delete removes key, in place.
func (t *Table) Delete(key value.Value) {
	var removed bool
	if t.store != nil {
		removed = t.remove(key)
	} else {
		t.root, removed = t.root.without(t.by, key, Hash(t.by, key), 0)
	}
	if removed {
		t.count--
	}
}

// Clear empties a mutable table, and ends the passes over it.
func (t *Table) Clear() {
	*t.store = store{}
	t.store, t.count = new(store), 0
}

// Copy makes a table like t that changes separately. For a persistent table it takes constant time.
func (t *Table) Copy() *Table {
	c := *t
	c.origin = nil
	if t.store != nil {
		c.store = t.store.compacted()
	}
	return &c
}

// Fresh makes an empty table of the same kind as t.
func (t *Table) Fresh() *Table {
	if t.Mutable() {
		return NewMutable(t.by)
	}
	return NewPersistent(t.by)
}

// A Cursor is a pass over a table. Whatever happens to the table meanwhile, it visits once each key
// that stays there throughout, and none that is added.
type Cursor struct {
	store     *store
	next, end int
	pending   [][]*node
}

// Cursor starts a pass.
func (t *Table) Cursor() Cursor {
	switch {
	case t.store != nil:
		return Cursor{store: t.store, next: t.store.first, end: t.store.used}
	case t.root != nil:
		return Cursor{pending: [][]*node{{t.root}}}
	}
	return Cursor{}
}

// Next gives the next key and its value, or false at the end.
func (c *Cursor) Next() (key, v value.Value, ok bool) {
	for c.next < c.end && c.next < c.store.used {
		e := c.store.at(c.next)
		if c.next++; e.key != value.Absent {
			return e.key, e.value, true
		}
	}
	for len(c.pending) > 0 {
		last := len(c.pending) - 1
		n := c.pending[last][0]
		if c.pending[last] = c.pending[last][1:]; len(c.pending[last]) == 0 {
			c.pending = c.pending[:last]
		}
		if n.isLeaf() {
			return n.key, n.value, true
		}
		c.pending = append(c.pending, n.children)
	}
	return value.Absent, value.Absent, false
}

// All ranges over keys and values: for key, v := range t.All.
func (t *Table) All(yield func(key, v value.Value) bool) {
	for c := t.Cursor(); ; {
		if key, v, ok := c.Next(); !ok || !yield(key, v) {
			return
		}
	}
}

// Parts yields each key and then its value.
func (t *Table) Parts(yield func(value.Value) bool) {
	t.All(func(key, v value.Value) bool { return yield(key) && yield(v) })
}

// Iterate gives each key and its value, as two values.
func (t *Table) Iterate() func() (value.Value, error) {
	both := value.Values(value.Void, value.Void)
	results := both.Results()
	return t.IterateAs(func(key, v value.Value) value.Value {
		results[0], results[1] = key, v
		return both
	})
}

// IterateAs gives what element makes of each key and its value.
func (t *Table) IterateAs(element func(key, v value.Value) value.Value) func() (value.Value, error) {
	c := t.Cursor()
	return func() (value.Value, error) {
		if key, v, ok := c.Next(); ok {
			return element(key, v), nil
		}
		return value.Absent, nil
	}
}

// A Set is the keys of a table.
type Set struct{ Members *Table }

// Value wraps s.
func (s *Set) Value() value.Value { return value.Object(s) }

// Add puts member into s, in place.
func (s *Set) Add(member value.Value) { s.Members.Put(member, value.True) }

// Parts ranges over the members: for member := range s.Parts.
func (s *Set) Parts(yield func(value.Value) bool) {
	s.Members.All(func(member, _ value.Value) bool { return yield(member) })
}

// Iterate gives each member.
func (s *Set) Iterate() func() (value.Value, error) {
	return s.Members.IterateAs(func(member, _ value.Value) value.Value { return member })
}
