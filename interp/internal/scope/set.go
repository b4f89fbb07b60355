package scope

import (
	"cmp"
	"iter"
	"slices"
)

// A Set is a set of scopes, ordered from the newest to the oldest. The zero Set is empty.
//
// It is stored in runs, so that all the scopes around a place cost one word: a run is a scope and its
// ancestors, as far as they are newer than after.
type Set struct {
	newest *Scope
	after  uint64
	older  *Set // the next run, or nil
}

func (s Set) isEmpty() bool { return s.newest == nil }

// rest is s without its newest scope.
func (s Set) rest() Set { return s.from(s.newest.parent) }

// from is s without the scopes that are newer than ancestor, which is nil or an ancestor of the newest.
func (s Set) from(ancestor *Scope) Set {
	switch {
	case ancestor != nil && ancestor.serial > s.after:
		return Set{ancestor, s.after, s.older}
	case s.older != nil:
		return *s.older
	}
	return Set{}
}

// All lists the scopes, the newest first.
func (s Set) All() iter.Seq[*Scope] {
	return func(yield func(*Scope) bool) {
		for rest := s; !rest.isEmpty() && yield(rest.newest); {
			rest = rest.rest()
		}
	}
}

// Top is the newest scope in s that belongs to a module or a namespace, or nil.
func (s Set) Top() *Scope {
	for member := range s.All() {
		if member.Imports != nil {
			return member
		}
	}
	return nil
}

func (s Set) contains(wanted *Scope) bool {
	for !s.isEmpty() && s.newest.serial > wanted.serial {
		s = s.rest()
	}
	return s.newest == wanted
}

// subsetOf reports whether other has every scope of s.
func (s Set) subsetOf(other Set) bool {
	for !s.isEmpty() && s != other {
		switch {
		case other.isEmpty() || other.newest.serial < s.newest.serial:
			return false
		case other.newest == s.newest:
			s = s.rest()
		}
		other = other.rest()
	}
	return true
}

// Equal reports whether s and other have the same scopes.
func (s Set) Equal(other Set) bool {
	for s != other {
		if s.newest != other.newest {
			return false
		}
		s, other = s.rest(), other.rest()
	}
	return true
}

// setOf makes the set of scopes, which may come in any order and more than once.
func setOf(scopes []*Scope) Set {
	slices.SortFunc(scopes, func(a, b *Scope) int { return cmp.Compare(a.serial, b.serial) })
	var set Set
	for _, member := range slices.Compact(scopes) {
		if set.newest != nil && set.newest == member.parent {
			set.newest = member
		} else {
			set = Set{member, member.serial - 1, new(set)}
		}
	}
	return set
}

// with is s and added.
func (s *Set) with(added *Scope) Set {
	if s.isEmpty() || s.newest.serial < added.serial {
		return Set{added, added.serial - 1, s}
	}
	return setOf(append(slices.Collect(s.All()), added))
}

// without is s less the scopes that unwanted picks.
func (s Set) without(unwanted func(*Scope) bool) Set {
	return setOf(slices.DeleteFunc(slices.Collect(s.All()), unwanted))
}

// flipped is s with toggled added, or removed if it was there.
func (s *Set) flipped(toggled *Scope) Set {
	if s.contains(toggled) {
		return s.without(func(member *Scope) bool { return member == toggled })
	}
	return s.with(toggled)
}
