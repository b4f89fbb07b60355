package lab

import (
	"github.com/clrepl/clrepl/internal/array/arrayfile"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/interp"
)

func archiveBuiltins() []interp.Builtin {
	const example = `(save-arrays (hash "x" (array 'int '(1 2))) "a.npz") (hash-ref (load-arrays "a.npz") "x") => [1 2]`
	return []interp.Builtin{
		{Sig: "(load-arrays path:path) -> hash",
			Doc:     "Reads a .npz file into a hash table from strings to arrays on the current device.",
			Example: example, Fn: loadArrays},
		{Sig: "(save-arrays table path:path) -> void",
			Doc: "Writes a hash table from strings to arrays as a .npz file. " +
				"If it fails, the old file is left whole.",
			Example: example, Fn: saveArrays},
	}
}

func loadArrays(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	l := labOf(in)
	name, _ := args[0].Path()
	file, session, err := l.openData(name)
	if err != nil {
		return interp.Void, err
	}
	defer file.Close()
	var entries []interp.Value
	err = arrayfile.LoadArchive(in.Context(), session, name, file, func(key string, a *device.Array) {
		entries = append(entries, interp.String(key), arrayValue(a))
	})
	if err != nil {
		return interp.Void, inLisp(err)
	}
	return interp.Hash(entries...), nil
}

func saveArrays(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	if err := in.RequireSystem(); err != nil {
		return interp.Void, err
	}
	if args[0].Kind() != interp.KindHash {
		return interp.Void, interp.ArgumentError("hash?", args[0])
	}
	arrays := map[string]*device.Array{}
	for key, value := range args[0].Entries {
		if key.Kind() != interp.KindString || arrayOf(value) == nil {
			return interp.Void, interp.ContractErrorf("the table must map strings to arrays, and maps %s to %s",
				describe(key), describe(value))
		}
		if arrays[key.Text()] != nil {
			return interp.Void, interp.ContractErrorf("the table has the key %s twice", describe(key))
		}
		arrays[key.Text()] = arrayOf(value)
	}
	name, _ := args[1].Path()
	return interp.Void, inLisp(arrayfile.SaveArchive(name, in.Resolve(name), arrays))
}
