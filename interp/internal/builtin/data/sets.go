package data

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func isMutableSet(v value.Value) bool {
	s, ok := value.As[*table.Set](v)
	return ok && s.Members.Mutable()
}

func isImmutableSet(v value.Value) bool {
	s, ok := value.As[*table.Set](v)
	return ok && !s.Members.Mutable()
}

// isGenericSet allows lists, which Racket takes for sets of their elements.
func isGenericSet(v value.Value) bool { return value.Holds[*table.Set](v) || v.IsList() }

func setOf(members *table.Table) value.Value { return (&table.Set{Members: members}).Value() }

// membersOf is the table of a set. For a list it is a new one, in the list's order.
func membersOf(set value.Value) *table.Table {
	if s, ok := value.As[*table.Set](set); ok {
		return s.Members
	}
	members := table.NewMutable(table.ByEqual)
	for item := range set.Elements {
		members.Put(item, value.True)
	}
	return members
}

// setLike is the set of members: a list if model is one.
func setLike(m *vm.Machine, model value.Value, members *table.Table) (value.Value, error) {
	if value.Holds[*table.Set](model) {
		return setOf(members), nil
	}
	return listMembers(m, setOf(members))
}

func listMembers(m *vm.Machine, set value.Value) (value.Value, error) {
	return collect(m, &value.ListBuilder{Expected: membersOf(set).Len()}, iterate(set))
}

func setDecls() []library.Decl {
	decls := []library.Decl{
		predicate("set?", "an immutable set", "(set)", isImmutableSet),
		predicate("set-mutable?", "a mutable set", "(mutable-set)", isMutableSet),
		predicate("generic-set?", "a set, or a list, which the procedures on sets take for one", "'(1)", isGenericSet),
		directByKey(value.Holds[*table.Set], "(set-member? set:set v) -> boolean", "Tells whether v is in set.", "(set-member? (set 1) 1) => #t",
			func(args []value.Value) value.Value {
				_, found := membersOf(args[0]).Get(args[1])
				return value.Bool(found)
			}),
		simple("(set-count set:set) -> integer", "Counts the members.", "(set-count (set 1 2 1)) => 2",
			func(args []value.Value) value.Value { return value.Int(membersOf(args[0]).Len()) }),
		simple("(set-empty? set:set) -> boolean", "Tells whether there are no members.", "(set-empty? (set)) => #t",
			func(args []value.Value) value.Value { return value.Bool(membersOf(args[0]).Len() == 0) }),
		fn("(set-first set:set)", "The member that a pass over set gives first.", "(set-first (set 1)) => 1", firstMember),
		fn("(set-rest set:immutable-set) -> set", "The set without what set-first gives.", "(set-rest (set 1)) => (set)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				first, err := firstMember(m, args)
				if err != nil {
					return value.Void, err
				}
				return withoutMember(m, []value.Value{args[0], first})
			}),
		fn("(set-add set:immutable-set v) -> set", "A set with v too.", "(set-add (set) 1) => (set 1)", withMember),
		fn("(set-remove set:immutable-set v) -> set", "A set without v.", "(set-remove (set 1 2) 2) => (set 1)", withoutMember),
		directByKey(isMutableSet, "(set-add! set:mutable-set v) -> void", "Puts v into set.", "(let ([s (mutable-set)]) (set-add! s 1) s) => (mutable-set 1)",
			func(args []value.Value) value.Value { membersOf(args[0]).Put(args[1], value.True); return value.Void }),
		simple("(set-remove! set:mutable-set v) -> void", "Takes v out of set.", "(let ([s (mutable-set 1)]) (set-remove! s 1) s) => (mutable-set)",
			func(args []value.Value) value.Value { membersOf(args[0]).Delete(args[1]); return value.Void }),
		simple("(set-clear! set:mutable-set) -> void", "Takes every member out.", "(let ([s (mutable-set 1)]) (set-clear! s) s) => (mutable-set)",
			func(args []value.Value) value.Value { membersOf(args[0]).Clear(); return value.Void }),
		fn("(set-clear set:immutable-set) -> set", "An empty set that compares as set does.", "(set-clear (set 1)) => (set)", emptySetLike),
		fn("(set-copy-clear set:set) -> set", "An empty set of the same kind.", "(set-copy-clear (mutable-set 1)) => (mutable-set)", emptySetLike),
		fn("(set-copy set:set) -> set", "A set of the same kind with the same members.", "(set-copy (mutable-set 1)) => (mutable-set 1)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) { return changedCopy(m, args, nil) }),
		fn("(set->list set:set) -> list", "Lists the members.", "(set->list (set 1)) => '(1)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) { return listMembers(m, args[0]) }),
		fn("(set->stream set:set) -> stream", "A stream of the members.", "(stream-first (set->stream (set 1))) => 1", sequenceToStream),
		fn("(set-map set:set proc:unary) -> list", "Lists what proc gives for each member.", "(set-map (set 1) add1) => '(2)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return collect(m, new(value.ListBuilder), mapped(m, args[1], iterate(args[0])))
			}),
		fn("(set-for-each set:set proc:unary) -> void", "Calls proc on each member.", "(let ([n 0]) (set-for-each (set 5) (λ (x) (set! n x))) n) => 5",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return visitAll(m, []value.Value{args[1], args[0]})
			}),
		simple("(in-set set:set) -> sequence", "The members of a set.", listed("(in-set (set 1))", "(1)"), asSequence),
		simple("(in-immutable-set set:immutable-set) -> sequence", "The members of an immutable set.", listed("(in-immutable-set (set 1))", "(1)"), asSequence),
		simple("(in-mutable-set set:mutable-set) -> sequence", "The members of a mutable set.", listed("(in-mutable-set (mutable-set 1))", "(1)"), asSequence),
	}
	for _, c := range comparisons {
		name, comparing := "set"+c.by.Suffix(), " set that compares with "+c.name+"?"
		decls = append(decls, predicate("set-"+c.name+"?", "a"+comparing, "("+name+")", func(v value.Value) bool {
			s, ok := value.As[*table.Set](v)
			return ok && s.Members.Comparison() == c.by
		}))
		decls = append(decls, setConstructors(name, "an immutable"+comparing, c.by, false)...)
		decls = append(decls, setConstructors("mutable-"+name, "a mutable"+comparing, c.by, true)...)
	}
	return decls
}

func setConstructors(name, what string, by table.Comparison, mutable bool) []library.Decl {
	build := func(m *vm.Machine, items []value.Value) (value.Value, error) {
		members := newTable(by, mutable)
		for _, item := range items {
			members.Fill(item, value.True)
			if err := m.Spend(1); err != nil {
				return value.Void, err
			}
		}
		return setOf(members), nil
	}
	return []library.Decl{
		fn("("+name+" v ...) -> set", "Makes "+what+".", "("+name+" 1 1) => ("+name+" 1)", build),
		fn("(list->"+name+" lst:list) -> set", "Like "+name+", from the elements of a list.", "(list->"+name+" '(1 1)) => ("+name+" 1)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) { return build(m, args[0].Slice()) }),
	}
}

func emptySetLike(m *vm.Machine, args []value.Value) (value.Value, error) {
	return setLike(m, args[0], membersOf(args[0]).Fresh())
}

func firstMember(_ *vm.Machine, args []value.Value) (value.Value, error) {
	first, err := iterate(args[0])()
	if first == value.Absent {
		return value.Void, vm.WrongType("(and/c generic-set? (not/c set-empty?))", args[0])
	}
	return first, err
}

func withMember(m *vm.Machine, args []value.Value) (value.Value, error) {
	if s, ok := value.As[*table.Set](args[0]); ok {
		members := s.Members.Copy()
		members.Put(args[1], value.True)
		return setOf(members), nil
	}
	if tail, _, err := find(m, args[0], sameAs(args[1], table.ByEqual)); tail.IsPair() || err != nil {
		return args[0], err
	}
	return value.Cons(args[1], args[0]), nil
}

func withoutMember(m *vm.Machine, args []value.Value) (value.Value, error) {
	members := membersOf(args[0]).Copy()
	members.Delete(args[1])
	return setLike(m, args[0], members)
}

// A merge changes members in place, by another set's.
type merge func(m *vm.Machine, members, other *table.Table) error

func setAlgebraDecls() []library.Decl {
	comparison := func(name, doc, operands string, sizes func(a, b int) bool) library.Decl {
		return fn("("+name+" a:set b:set) -> boolean", doc, "("+name+" "+operands+") => #t",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				a, b := membersOf(args[0]), membersOf(args[1])
				if err := checkCompatible(args[0], args[1]); err != nil || !sizes(a.Len(), b.Len()) {
					return value.False, err
				}
				subset, err := hasKeysOf(m, b, a)
				return value.Bool(subset), err
			})
	}
	decls := []library.Decl{
		comparison("set=?", "Tells whether a and b have the same members.", "(set 1) (mutable-set 1)", func(a, b int) bool { return a == b }),
		comparison("subset?", "Tells whether every member of a is in b.", "(set 1) (set 1)", func(a, b int) bool { return a <= b }),
		comparison("proper-subset?", "Tells whether every member of a is in b, which has more.", "(set 1) (set 1 2)", func(a, b int) bool { return a < b }),
	}
	for _, op := range []struct {
		name, members, result string
		merge                 merge
	}{
		{"set-union", "are in any of the sets", "3", addMembers},
		{"set-intersect", "are in all of the sets", "1", keepCommon},
		{"set-subtract", "are in set and none of the others", "1", removeMembers},
		{"set-symmetric-difference", "are in an odd number of the sets", "2", toggleMembers},
	} {
		decls = append(decls,
			fn("("+op.name+" set:immutable-set more:set ...) -> set", "The set of the values that "+op.members+".",
				"(set-count ("+op.name+" (set 1 2) (set 2 3))) => "+op.result,
				func(m *vm.Machine, args []value.Value) (value.Value, error) { return changedCopy(m, args, op.merge) }),
			fn("("+op.name+"! set:mutable-set more:set ...) -> void", "Like "+op.name+", but changes set.",
				"(let ([s (mutable-set 1 2)]) ("+op.name+"! s (set 2 3)) (set-count s)) => "+op.result,
				func(m *vm.Machine, args []value.Value) (value.Value, error) {
					return value.Void, mergeAll(m, membersOf(args[0]), args, op.merge)
				}))
	}
	return decls
}

func checkCompatible(a, b value.Value) error {
	x, _ := value.As[*table.Set](a)
	y, _ := value.As[*table.Set](b)
	if (x == nil) != (y == nil) || x != nil && x.Members.Comparison() != y.Members.Comparison() {
		return mismatch("set arguments have incompatible equivalence predicates", detail{"first set", a}, detail{"incompatible set", b})
	}
	return nil
}

// changedCopy is a copy of sets[0], merged with each of the others.
func changedCopy(m *vm.Machine, sets []value.Value, change merge) (value.Value, error) {
	original := membersOf(sets[0])
	members, err := copyTable(m, original, original.Mutable())
	if err == nil {
		err = mergeAll(m, members, sets, change)
	}
	if err != nil {
		return value.Void, err
	}
	return setLike(m, sets[0], members)
}

// mergeAll merges members, which start as those of sets[0], with each of the others.
func mergeAll(m *vm.Machine, members *table.Table, sets []value.Value, change merge) error {
	for _, other := range sets[1:] {
		if err := checkCompatible(sets[0], other); err != nil {
			return err
		}
		if err := change(m, members, membersOf(other)); err != nil {
			return err
		}
	}
	return nil
}

func addMembers(m *vm.Machine, members, other *table.Table) error {
	if !members.Mutable() && !other.Mutable() && members.Len() < other.Len() {
		smaller := members.Copy()
		*members, other = *other, smaller
	}
	return eachEntry(m, other, func(member, v value.Value) error { members.Put(member, v); return nil })
}

func removeMembers(m *vm.Machine, members, other *table.Table) error {
	if members.Len() < other.Len() {
		return removeWhere(m, members, other, true)
	}
	return eachEntry(m, other, func(member, _ value.Value) error { members.Delete(member); return nil })
}

func keepCommon(m *vm.Machine, members, other *table.Table) error {
	if !members.Mutable() && !other.Mutable() && other.Len() < members.Len() {
		larger := members.Copy()
		*members, other = *other, larger
	}
	return removeWhere(m, members, other, false)
}

// removeWhere removes the members that are in other, or else those that are not.
func removeWhere(m *vm.Machine, members, other *table.Table, inOther bool) error {
	return eachEntry(m, members, func(member, _ value.Value) error {
		if _, found := other.Get(member); found == inOther {
			members.Delete(member)
		}
		return nil
	})
}

func toggleMembers(m *vm.Machine, members, other *table.Table) error {
	return eachEntry(m, other, func(member, v value.Value) error {
		if _, found := members.Get(member); found {
			members.Delete(member)
		} else {
			members.Put(member, v)
		}
		return nil
	})
}
