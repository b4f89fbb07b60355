package lab

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/array/arrayfile"
	"github.com/clrepl/clrepl/internal/atomicfile"
	"github.com/clrepl/clrepl/internal/dtype"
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
	file, size, err := l.openData(name)
	if err != nil {
		return interp.Void, err
	}
	defer file.Close()
	archive, canSeek := file.(io.ReaderAt)
	if !canSeek || size < 0 {
		return interp.Void, fmt.Errorf("%s: a .npz file is read from its end, so it cannot be a pipe", name)
	}
	session, err := l.session()
	if err != nil {
		return interp.Void, err
	}
	var entries []interp.Value
	err = arrayfile.ReadArchive(archive, size, func(key string, stream *dtype.Stream) error {
		if !utf8.ValidString(key) {
			return errors.New("its name is not UTF-8")
		}
		stream.Data = interruptible{in, stream.Data}
		a, err := session.Load(stream)
		if err == nil {
			entries = append(entries, interp.String(key), arrayValue(a))
		}
		return err
	})
	if err != nil {
		return interp.Void, fmt.Errorf("%s: %w", name, err)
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
	streams := map[string]*dtype.Stream{}
	for key, value := range args[0].Entries {
		if key.Kind() != interp.KindString || arrayOf(value) == nil {
			return interp.Void, interp.ContractErrorf("the table must map strings to arrays, and maps %s to %s",
				describe(key), describe(value))
		}
		if streams[key.Text()] != nil {
			return interp.Void, interp.ContractErrorf("the table has the key %s twice", describe(key))
		}
		streams[key.Text()] = arrayOf(value).Stream()
	}
	name, _ := args[1].Path()
	err := atomicfile.Write(in.Resolve(name), 0o666, func(w io.Writer) error {
		return arrayfile.WriteArchive(name, w, streams)
	})
	if err != nil {
		return interp.Void, fmt.Errorf("%s: %w", name, err)
	}
	return interp.Void, nil
}
