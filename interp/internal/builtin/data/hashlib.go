package data

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func hashLibraryDecls() []library.Decl {
	const options = " more:hash ... [#:combine combine:binary] [#:combine/key combine/key:procedure])"
	const doc = " Where several have a key, (combine old new) or (combine/key key old new) gives its value."
	return []library.Decl{
		fn("(hash-union table:immutable-hash"+options+" -> hash", "A table with the keys of all."+doc, "(hash-union (hash 'a 1) (hash 'a 2) #:combine +) => '#hash((a . 3))",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				t := tableOf(args[0]).Copy()
				return t.Value(), unite(m, t, args)
			}),
		fn("(hash-union! table:mutable-hash"+options+" -> void", "Like hash-union, but adds to table.", "(let ([h (make-hash)]) (hash-union! h (hash 'a 1)) h) => '#hash((a . 1))",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Void, unite(m, tableOf(args[0]), args)
			}),
		fn("(hash-intersect table:immutable-hash"+options+" -> hash", "A table with the keys that all have."+doc,
			"(hash-intersect (hash 'a 1 'b 2) (hash 'a 2) #:combine +) => '#hash((a . 3))", intersectTables),
	}
}

// combined takes the arguments of hash-union, and merges two values of key.
func combined(m *vm.Machine, args []value.Value, key, old, v value.Value) (value.Value, error) {
	switch combine, withKey := args[1], args[2]; {
	case withKey != value.Absent:
		return m.Apply(withKey, key, old, v)
	case combine != value.Absent:
		return m.Apply(combine, old, v)
	}
	return value.Void, mismatch("duplicate values for key, and no #:combine", detail{"key", key}, detail{"first value", old}, detail{"second value", v})
}

func unite(m *vm.Machine, t *table.Table, args []value.Value) error {
	for _, other := range args[3:] {
		err := eachEntry(m, tableOf(other), func(key, v value.Value) (err error) {
			if old, found := t.Get(key); found {
				if v, err = combined(m, args, key, old, v); err != nil {
					return err
				}
			}
			t.Put(key, v)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func intersectTables(m *vm.Machine, args []value.Value) (value.Value, error) {
	common, others := tableOf(args[0]).Fresh(), args[3:]
	theirs := make([]value.Value, len(others))
	return common.Value(), eachEntry(m, tableOf(args[0]), func(key, v value.Value) (err error) {
		for i, other := range others {
			if theirs[i], _ = tableOf(other).Get(key); theirs[i] == value.Absent {
				return nil
			}
		}
		for _, their := range theirs {
			if v, err = combined(m, args, key, v, their); err != nil {
				return err
			}
		}
		common.Fill(key, v)
		return nil
	})
}
