package scope

import (
	"iter"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Key is what a binding is recorded under. Its Set is not empty.
type Key struct {
	Symbol value.Value
	Phase  int
	Set    Set
}

type entry struct {
	symbol  value.Value
	set     Set
	binding Binding // nil once it has been removed
	phase   int32
	earlier int32 // the index of the previous entry for symbol, or -1
}

// fewEntries is how many entries a scope searches one by one.
const fewEntries = 8

// lastEntry is the index of the last entry for symbol, or -1.
func (s *Scope) lastEntry(symbol value.Value) int32 {
	if s.latest != nil {
		if i, ok := s.latest[symbol]; ok {
			return i
		}
		return -1
	}
	i := len(s.entries) - 1
	for i >= 0 && s.entries[i].symbol != symbol {
		i--
	}
	return int32(i)
}

// Binder is the key under which an identifier with this context is bound by a form or a definition in here.
//
// Use-site scopes from here's owner are left out, so that what a macro defines with a name from its input can be
// seen outside that use.
func (c *Context) Binder(symbol value.Value, phase int, here *Scope) Key {
	owner := here.Owner()
	set := c.At(owner)
	if c == nil {
		return Key{symbol, phase, set}
	}
	if c.sealed && !slices.Contains(c.bound, symbol) {
		c.bound = append(c.bound, symbol)
	}
	isUseSite := func(s *Scope) bool { return s.owner != nil && s.serial > owner.serial }
	for rest := set; !rest.isEmpty() && rest.newest.serial > owner.serial; rest = rest.rest() {
		if isUseSite(rest.newest) {
			set = set.without(isUseSite)
			break
		}
	}
	if set.isEmpty() || set.newest.serial < owner.serial {
		// A macro has removed its own scope. The binding must still stay inside the form that makes it.
		set = new(set).with(owner)
	}
	return Key{symbol, phase, set}
}

func (k Key) find() *entry {
	s := k.Set.newest
	for i := s.lastEntry(k.Symbol); i >= 0; i = s.entries[i].earlier {
		if e := &s.entries[i]; int(e.phase) == k.Phase && e.set.Equal(k.Set) {
			return e
		}
	}
	return nil
}

// Binding is what is recorded under exactly this key, or nil.
func (k Key) Binding() Binding {
	if e := k.find(); e != nil {
		return e.binding
	}
	return nil
}

// Bind records b in place of any binding with this key. A nil b removes that.
func (k Key) Bind(b Binding) {
	if e := k.find(); e != nil {
		e.binding = b
		return
	}
	s := k.Set.newest
	s.entries = append(s.entries, entry{k.Symbol, k.Set, b, int32(k.Phase), s.lastEntry(k.Symbol)})
	if s.latest != nil {
		s.latest[k.Symbol] = int32(len(s.entries) - 1)
	} else if len(s.entries) > fewEntries {
		s.latest = map[value.Value]int32{}
		for i, e := range s.entries {
			s.latest[e.symbol] = int32(i)
		}
	}
}

// Bindings lists the bindings whose set is exactly s, in the order in which they were made.
func (s Set) Bindings() iter.Seq2[Key, Binding] {
	return func(yield func(Key, Binding) bool) {
		for _, e := range s.newest.entries {
			if e.binding != nil && e.set.Equal(s) && !yield(Key{e.symbol, int(e.phase), s}, e.binding) {
				return
			}
		}
	}
}

// Found is the result of a lookup.
type Found struct {
	Binding  Binding // nil if the identifier is unbound
	Imported bool
	// Enclosing is set if the binding is certainly that of a form around the place of the lookup.
	Enclosing bool
}

// Resolve looks up an identifier with this context that stands in here.
func (c *Context) Resolve(symbol value.Value, phase int, here *Scope) Found {
	set := c.At(here)
	if c != nil && c.sealed && !slices.Contains(c.bound, symbol) {
		set = c.own.rest()
	}
	for !set.isEmpty() {
		s := set.newest
		if s.owner != nil { // A use-site scope holds no bindings, and there may be thousands in a row.
			set = set.from(s.owner)
			continue
		}
		if len(s.entries) > 0 {
			if b := s.largestSubset(symbol, phase, set); b != nil {
				return Found{Binding: b, Enclosing: c == nil || s.serial > c.since}
			}
		}
		if s.Imports != nil && s.Set().subsetOf(set) {
			if b := s.Imports.Find(symbol, phase); b != nil {
				return Found{Binding: b, Imported: true}
			}
		}
		set = set.rest()
	}
	return Found{}
}

// largestSubset is the binding in s for a reference whose scopes, from s on, are set.
func (s *Scope) largestSubset(symbol value.Value, phase int, set Set) Binding {
	var best *entry
	for i := s.lastEntry(symbol); i >= 0; i = s.entries[i].earlier {
		e := &s.entries[i]
		if e.binding == nil || int(e.phase) != phase && e.phase != AnyPhase || !e.set.subsetOf(set) {
			continue
		}
		if best == nil || best.set.subsetOf(e.set) {
			best = e
		}
	}
	if best == nil {
		return nil
	}
	return best.binding
}

// Symbols lists the symbols that an identifier with the set s could have and be bound in this phase, imports aside.
func (s Set) Symbols(phase int) iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		for rest := s; !rest.isEmpty(); rest = rest.rest() {
			for _, e := range rest.newest.entries {
				if e.binding != nil && int(e.phase) == phase && e.set.subsetOf(rest) && !yield(e.symbol) {
					return
				}
			}
		}
	}
}
