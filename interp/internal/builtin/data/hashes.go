package data

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// entrySize is about what a key and its value take in a table.
const entrySize = 3 * valueSize

var comparisons = []struct {
	by   table.Comparison
	name string
}{{table.ByEqual, "equal"}, {table.ByEqv, "eqv"}, {table.ByEq, "eq"}}

func tableOf(v value.Value) *table.Table { return v.Object().(*table.Table) }

func isHash(v value.Value) bool {
	_, ok := v.Object().(*table.Table)
	return ok
}

func isMutableHash(v value.Value) bool {
	t, ok := v.Object().(*table.Table)
	return ok && t.Mutable()
}

func isImmutableHash(v value.Value) bool {
	t, ok := v.Object().(*table.Table)
	return ok && !t.Mutable()
}

func hashDecls() []library.Decl {
	set := hashChange("set", "key v", "Maps key to v", "'a 2", "((a . 2))",
		func(_ *vm.Machine, t *table.Table, args []value.Value) error { t.Put(args[0], args[1]); return nil })
	set[0].Quick = quickSet
	return slices.Concat(hashConstructorDecls(), hashReadingDecls(), set,
		hashChange("set*", "key-and-value ...", "Maps each key to the value after it", "'a 2 'a 3", "((a . 3))", putAll),
		hashChange("remove", "key", "Removes key", "'a", "()",
			func(_ *vm.Machine, t *table.Table, args []value.Value) error { t.Delete(args[0]); return nil }),
		hashChange("update", "key update:unary [default]", "Maps key to what update makes of its value, found as by hash-ref", "'a add1", "((a . 2))", updateKey),
		[]library.Decl{
			simple("(hash-clear! table:mutable-hash) -> void", "Removes every key.", "(let ([h (make-hash '((a . 1)))]) (hash-clear! h) h) => '#hash()",
				func(args []value.Value) value.Value { tableOf(args[0]).Clear(); return value.Void }),
			simple("(hash-clear table:immutable-hash) -> hash", "An empty table that compares keys as table does.", "(hash-clear (hash 'a 1)) => '#hash()", emptyLike),
			simple("(hash-copy-clear table:hash) -> hash", "An empty table of the same kind.", "(hash-copy-clear (hasheq 'a 1)) => '#hasheq()", emptyLike),
			fn("(hash-copy table:hash) -> hash", "A mutable table with the same keys and values.", "(immutable? (hash-copy (hash 'a 1))) => #f",
				func(m *vm.Machine, args []value.Value) (value.Value, error) {
					t, err := copyTable(m, tableOf(args[0]), true)
					return t.Value(), err
				}),
			fn("(hash-ref! table:mutable-hash key default)", "Like hash-ref, but a default that is used is also stored.", "(hash-ref! (make-hash) 'a 1) => 1",
				func(m *vm.Machine, args []value.Value) (value.Value, error) {
					t := tableOf(args[0])
					if v, found := t.Get(args[1]); found {
						return v, nil
					}
					v, err := defaultFor(m, args[1], args[2])
					if err == nil {
						t.Put(args[1], v)
					}
					return v, err
				}),
		})
}

func emptyLike(args []value.Value) value.Value { return tableOf(args[0]).Fresh().Value() }

func newTable(by table.Comparison, mutable bool) *table.Table {
	if mutable {
		return table.NewMutable(by)
	}
	return table.NewPersistent(by)
}

func copyTable(m *vm.Machine, t *table.Table, mutable bool) (*table.Table, error) {
	if !t.Mutable() && !mutable {
		return t.Copy(), nil
	}
	if err := m.Reserve(t.Len(), entrySize); err != nil {
		return nil, err
	}
	if t.Mutable() == mutable {
		return t.Copy(), nil
	}
	c := newTable(t.Comparison(), mutable)
	return c, eachEntry(m, t, func(key, v value.Value) error { c.Fill(key, v); return nil })
}

// eachEntry visits the keys and values of t, and counts the work.
func eachEntry(m *vm.Machine, t *table.Table, visit func(key, v value.Value) error) error {
	for key, v := range t.All {
		if err := m.Spend(1); err != nil {
			return err
		}
		if err := visit(key, v); err != nil {
			return err
		}
	}
	return nil
}

func hashConstructorDecls() []library.Decl {
	decls := []library.Decl{predicate("hash?", "a hash table", "(hash)", isHash)}
	for _, c := range comparisons {
		name, comparing := "hash"+c.by.Suffix(), " that compares keys with "+c.name+"?"
		fromPairs := func(prefix, kind string, mutable bool) library.Decl {
			return fn("("+prefix+name+" [pairs:list]) -> hash", "Makes "+kind+" table"+comparing+", from a list of pairs.",
				"("+prefix+name+" '((a . 1))) => '#"+name+"((a . 1))",
				func(m *vm.Machine, args []value.Value) (value.Value, error) {
					t := newTable(c.by, mutable)
					for entry := range args[0].Elements {
						if !entry.IsPair() {
							return value.Void, vm.WrongType("(listof pair?)", args[0])
						}
						t.Fill(entry.Pair().Car, entry.Pair().Cdr)
						if err := m.Spend(1); err != nil {
							return value.Void, err
						}
					}
					return t.Value(), nil
				})
		}
		mutable := fromPairs("make-", "a mutable", true)
		decls = append(decls, mutable, alias("make-weak-"+name, mutable), fromPairs("make-immutable-", "an immutable", false),
			fn("("+name+" key-and-value ...) -> hash", "Makes an immutable table"+comparing+".", "("+name+" 'a 1) => '#"+name+"((a . 1))",
				func(m *vm.Machine, args []value.Value) (value.Value, error) {
					t := table.NewPersistent(c.by)
					return t.Value(), putAll(m, t, args)
				}),
			simple("(hash-"+c.name+"? table:hash) -> boolean", "Tells whether this is a table"+comparing+".", "(hash-"+c.name+"? ("+name+")) => #t",
				func(args []value.Value) value.Value { return value.Bool(tableOf(args[0]).Comparison() == c.by) }))
	}
	return decls
}

// A change alters t in place, given the arguments after the table.
type change func(m *vm.Machine, t *table.Table, args []value.Value) error

// hashChange declares hash-verb! and hash-verb. The example starts from a table that maps a to 1.
func hashChange(verb, params, doc, operands, result string, apply change) []library.Decl {
	name := "hash-" + verb
	return []library.Decl{
		fn("("+name+"! table:mutable-hash "+params+") -> void", doc+".",
			"(let ([h (make-hash '((a . 1)))]) ("+name+"! h "+operands+") h) => '#hash"+result,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Void, apply(m, tableOf(args[0]), args[1:])
			}),
		fn("("+name+" table:immutable-hash "+params+") -> hash", doc+", in a new table that shares most of the old one.",
			"("+name+" (hash 'a 1) "+operands+") => '#hash"+result,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				t := tableOf(args[0]).Copy()
				return t.Value(), apply(m, t, args[1:])
			}),
	}
}

func putAll(m *vm.Machine, t *table.Table, args []value.Value) error {
	if len(args)%2 != 0 {
		return mismatch("key does not have a value (i.e., an odd number of arguments were provided)", detail{"key", args[len(args)-1]})
	}
	for ; len(args) > 0; args = args[2:] {
		t.Put(args[0], args[1])
		if err := m.Spend(1); err != nil {
			return err
		}
	}
	return nil
}

func updateKey(m *vm.Machine, t *table.Table, args []value.Value) (err error) {
	v, found := t.Get(args[0])
	if !found {
		if v, err = defaultFor(m, args[0], args[2]); err != nil {
			return err
		}
	}
	if v, err = m.Apply(args[1], v); err == nil {
		t.Put(args[0], v)
	}
	return err
}

// defaultFor is what stands for a missing key: the optional fallback, called if it is a procedure.
func defaultFor(m *vm.Machine, key, fallback value.Value) (value.Value, error) {
	switch {
	case fallback == value.Absent:
		return value.Void, mismatch("no value found for key", detail{"key", key})
	case fallback.IsProcedure():
		return m.Apply(fallback)
	}
	return fallback, nil
}

// orDefault is defaultFor in tail position.
func orDefault(m *vm.Machine, key, fallback value.Value) (value.Value, error) {
	if fallback.IsProcedure() {
		return m.TailCall(fallback, nil, nil)
	}
	return defaultFor(m, key, fallback)
}

func theKey(key, _ value.Value) value.Value { return key }
func theValue(_, v value.Value) value.Value { return v }

func hashReadingDecls() []library.Decl {
	const inOrder = " With ordered?, the keys are sorted where they can be."
	listing := func(name, what, result string, element func(key, v value.Value) value.Value) library.Decl {
		return fn("("+name+" table:hash [ordered?]) -> list", "Lists "+what+"."+inOrder, "("+name+" (hash 'a 1)) => '"+result,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return listEntries(m, args[0], args[1], func(key, v value.Value) (value.Value, error) { return element(key, v), nil })
			})
	}
	return []library.Decl{
		hastened(fn("(hash-ref table:hash key [default])", "The value of key. If there is none, default is called if it is a procedure, and otherwise is the result.",
			"(hash-ref (hash 'a 1) 'b 0) => 0",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				if v, found := tableOf(args[0]).Get(args[1]); found {
					return v, nil
				}
				return orDefault(m, args[1], args[2])
			}), quickRef),
		fn("(hash-ref-key table:hash key [default])", "Like hash-ref, but gives the key as the table holds it.", `(hash-ref-key (hash "a" 1) "a") => "a"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				if held, _, found := tableOf(args[0]).Entry(args[1]); found {
					return held, nil
				}
				return orDefault(m, args[1], args[2])
			}),
		directByKey(isHash, "(hash-has-key? table:hash key) -> boolean", "Tells whether key has a value.", "(hash-has-key? (hash 'a 1) 'a) => #t",
			func(args []value.Value) value.Value {
				_, found := tableOf(args[0]).Get(args[1])
				return value.Bool(found)
			}),
		directOn(isHash, "(hash-count table:hash) -> integer", "Counts the keys.", "(hash-count (hash 'a 1)) => 1",
			func(args []value.Value) value.Value { return value.Int(tableOf(args[0]).Len()) }),
		simple("(hash-empty? table:hash) -> boolean", "Tells whether there are no keys.", "(hash-empty? (hash)) => #t",
			func(args []value.Value) value.Value { return value.Bool(tableOf(args[0]).Len() == 0) }),
		listing("hash-keys", "the keys", "(a)", theKey),
		listing("hash-values", "the values", "(1)", theValue),
		listing("hash->list", "a pair of each key and its value", "((a . 1))", value.Cons),
		fn("(hash-map table:hash proc:binary [ordered?]) -> list", "Lists what (proc key value) gives."+inOrder, "(hash-map (hash 1 2) +) => '(3)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return listEntries(m, args[0], args[2], func(key, v value.Value) (value.Value, error) { return m.Apply(args[1], key, v) })
			}),
		fn("(hash-for-each table:hash proc:binary [ordered?]) -> void", "Calls (proc key value) for each key."+inOrder,
			"(let ([n 0]) (hash-for-each (hash 'a 1) (λ (k v) (set! n v))) n) => 1",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Void, eachEntryOf(m, args[0], args[2], func(key, v value.Value) error {
					_, err := m.ApplyAny(args[1], key, v)
					return err
				})
			}),
		fn("(hash-map/copy table:hash proc:binary) -> hash", "Makes a table of the same kind, of the key and value that (proc key value) gives.",
			"(hash-map/copy (hash 'a 1) (λ (k v) (values v k))) => '#hash((1 . a))", mapTable),
		fn("(hash-keys-subset? a:hash b:hash) -> boolean", "Tells whether b has every key of a.", "(hash-keys-subset? (hash 'a 1) (hash 'a 2 'b 3)) => #t",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				subset, err := hasKeysOf(m, tableOf(args[1]), tableOf(args[0]))
				return value.Bool(subset), err
			}),
	}
}

// isPlainKey reports whether looking key up is sure to call no Lisp, as a struct's own equality would.
func isPlainKey(key value.Value) bool {
	switch key.Kind() {
	case value.KindPair, value.KindVector, value.KindBox, value.KindStruct, value.KindObject:
		return false
	}
	return true
}

// directByKey is directOn for a procedure that looks up its second argument.
func directByKey(test func(value.Value) bool, sig, doc, example string, f func(args []value.Value) value.Value) library.Decl {
	return hastened(simple(sig, doc, example, f), func(args []value.Value) (value.Value, bool) {
		if test(args[0]) && isPlainKey(args[1]) {
			return f(args), true
		}
		return value.Void, false
	})
}

func quickRef(args []value.Value) (value.Value, bool) {
	t, ok := args[0].Object().(*table.Table)
	if !ok || !isPlainKey(args[1]) {
		return value.Void, false
	}
	if v, found := t.Get(args[1]); found {
		return v, true
	}
	return args[2], args[2] != value.Absent && !args[2].IsProcedure()
}

func quickSet(args []value.Value) (value.Value, bool) {
	t, ok := args[0].Object().(*table.Table)
	if ok = ok && t.Mutable() && isPlainKey(args[1]); ok {
		t.Put(args[1], args[2])
	}
	return value.Void, ok
}

func hasKeysOf(m *vm.Machine, whole, part *table.Table) (bool, error) {
	for key := range part.All {
		if _, found := whole.Get(key); !found {
			return false, nil
		}
		if err := m.Spend(1); err != nil {
			return false, err
		}
	}
	return true, nil
}

func mapTable(m *vm.Machine, args []value.Value) (value.Value, error) {
	mapped := tableOf(args[0]).Fresh()
	return mapped.Value(), eachEntry(m, tableOf(args[0]), func(key, v value.Value) error {
		packed, err := m.ApplyAny(args[1], key, v)
		if err != nil {
			return err
		}
		results := packed.Results()
		if len(results) != 2 {
			return vm.WrongResults(2, len(results))
		}
		mapped.Fill(results[0], results[1])
		return nil
	})
}

func listEntries(m *vm.Machine, hash, ordered value.Value, element func(key, v value.Value) (value.Value, error)) (value.Value, error) {
	b := value.ListBuilder{Expected: tableOf(hash).Len()}
	err := eachEntryOf(m, hash, ordered, func(key, v value.Value) error {
		item, err := element(key, v)
		b.Add(item)
		return err
	})
	return b.Finish(value.Null), err
}

// eachEntryOf is eachEntry, in the order of the keys if the optional argument ordered is set.
func eachEntryOf(m *vm.Machine, hash, ordered value.Value, visit func(key, v value.Value) error) error {
	t := tableOf(hash)
	if !ordered.IsSet() {
		return eachEntry(m, t, visit)
	}
	for _, e := range t.Sorted() {
		if err := cmp.Or(m.Spend(1), visit(e.Car, e.Cdr)); err != nil {
			return err
		}
	}
	return nil
}
