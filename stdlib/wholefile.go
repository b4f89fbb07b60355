package stdlib

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/atomicfile"
	"github.com/clrepl/clrepl/interp"
)

//go:embed lisp/file.rkt
var fileLibrarySource string

func fileLibraryBuiltins() []interp.Builtin {
	const options = " [#:mode mode] [#:exists exists]"
	return []interp.Builtin{
		fn("(file->bytes p:path-string"+readOptions+") -> bytes", "Reads a whole file.", withFile+`(file->bytes "a.txt") => #"1 2\n"`, readWhole(interp.Bytes)),
		fn("(file->string p:path-string"+readOptions+") -> string", "Reads a whole file, as UTF-8.", withFile+`(file->string "a.txt") => "1 2\n"`,
			readWhole(func(data []byte) interp.Value { return interp.String(string(data)) })),
		lisp("(file->lines p [#:mode mode] [#:line-mode line-mode]) -> list", "Reads the lines of a file.", withFile+`(file->lines "a.txt") => '("1 2")`),
		lisp("(file->bytes-lines p [#:mode mode] [#:line-mode line-mode]) -> list", "Reads the lines of a file as byte strings.", withFile+`(file->bytes-lines "a.txt") => '(#"1 2")`),
		lisp("(file->value p [#:mode mode]) -> any", "Reads the first datum in a file.", withFile+`(file->value "a.txt") => 1`),
		lisp("(file->list p [read] [#:mode mode]) -> list", "Reads all the data in a file.", withFile+`(file->list "a.txt") => '(1 2)`),
		lisp("(display-to-file v p"+options+") -> void", "Displays v into a file.", withFile+`(display-to-file 3 "a.txt" #:exists 'replace) (file->string "a.txt") => "3"`),
		lisp("(write-to-file v p"+options+") -> void", "Writes v into a file.", withFile+`(write-to-file '("x") "b.txt") (file->value "b.txt") => '("x")`),
		lisp("(display-lines-to-file items p [#:separator separator]"+options+") -> void", "Displays each item on a line of a file.",
			withFile+`(display-lines-to-file '(1 2) "b.txt") (file->string "b.txt") => "1\n2\n"`),
		trusted("(call-with-atomic-output-file p:path-string proc:procedure) -> any",
			"Calls proc with a port on a temporary file and its path, and then moves that to p. If anything fails, p stays as it was.",
			withFile+`(call-with-atomic-output-file "a.txt" (λ (out temporary) (write 3 out))) (file->value "a.txt") => 3`, writeAtomically),
		trusted("(make-directory* p:path-string) -> void", "Makes a folder and those above it, where they are missing.",
			withFile+`(make-directory* "d/e") (directory-exists? "d/e") => #t`,
			change("cannot make directory", func(name string, _ []interp.Value) error { return os.MkdirAll(name, 0o777) })),
		trusted("(make-parent-directory* p:path-string) -> void", "Makes the folders above p, where they are missing.",
			withFile+`(make-parent-directory* "d/e") (directory-list "d") => '()`,
			change("cannot make directory", func(name string, _ []interp.Value) error {
				base, _, _ := split(name)
				return os.MkdirAll(base+".", 0o777)
			})),
		trusted("(delete-directory/files p:path-string [#:must-exist? must-exist?=#t]) -> void", "Deletes a file, or a folder with all that is in it.",
			withFile+`(make-directory* "d/e") (delete-directory/files "d") (directory-exists? "d") => #f`,
			change("cannot delete", func(name string, args []interp.Value) error {
				if _, err := os.Lstat(name); err != nil && args[0].Truthy() {
					return err
				}
				return os.RemoveAll(name)
			})),
		lisp("(copy-directory/files from to) -> void", "Copies a file, or a folder with all that is in it.",
			withFile+`(make-directory* "d/e") (copy-directory/files "d" "f") (directory-list "f") => '(#<path:e>)`),
		lisp("(fold-files visit initial [start] [follow-links?]) -> any", "Calls visit with each path under start, its kind ('file, 'dir or 'link) and the result so far.",
			withFile+`(fold-files (λ (p kind total) (+ total (file-size p))) 0) => 4`),
		lisp("(find-files wanted? [start] [#:follow-links? follow-links?]) -> list", "The paths under start that pass the test.", withFile+`(find-files file-exists?) => '(#<path:a.txt>)`),
		trusted("(make-temporary-file [template:string=rkttmp~a] [from:path-string|symbol|false] [folder:path-string|false] [#:copy-from from:path-string|symbol|false] [#:base-dir folder:path-string|false]) -> path",
			"Makes a new file, with digits for the ~a in its name. It is empty, or a copy, or with 'directory a folder.",
			`(file-size (make-temporary-file "scratch-~a.txt" #:base-dir ".")) => 0`,
			func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				return makeTemporary(in, args[0], args[3].Or(args[1]), args[4].Or(args[2]))
			}),
		trusted("(make-temporary-directory [template:string=rkttmp~a] [#:base-dir folder:path-string|false]) -> path", "Makes a new folder, with digits for the ~a in its name.",
			`(directory-list (make-temporary-directory #:base-dir ".")) => '()`,
			func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				return makeTemporary(in, args[0], interp.Symbol("directory"), args[1])
			}),
	}
}

func readWhole(wrap func([]byte) interp.Value) interp.Func {
	return func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		name := nameOf(args[0])
		file, info, err := openForReading(in, name)
		if err != nil {
			return interp.Void, err
		}
		defer file.Close()
		data, err := readAll(in, in.Reader(interp.InputPort(name, file)), int(info.Size()))
		if err != nil {
			return interp.Void, failure(in, "error reading from file", name, err)
		}
		in.NoteOrigin(name, data)
		return wrap(data), nil
	}
}

// readAll is io.ReadAll within the interpreter's limit on memory.
func readAll(in *interp.Interp, r io.Reader, expected int) (data []byte, err error) {
	const mostUnexpected = 256 << 20 // a device or a pipe may never end
	for err == nil {
		if len(data) > expected+mostUnexpected {
			return nil, fmt.Errorf("the input goes on beyond the limit of %d MiB; read it in parts", mostUnexpected>>20)
		} else if len(data) == cap(data) {
			size := max(expected+1, 2*len(data))
			if err := in.Reserve(size, 1); err != nil {
				return nil, err
			}
			data = slices.Grow(data, size-len(data))
		}
		var n int
		n, err = r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
	}
	if errors.Is(err, io.EOF) {
		return data, nil
	}
	return nil, err
}

func makeTemporary(in *interp.Interp, template, from, folder interp.Value) (interp.Value, error) {
	before, after, found := strings.Cut(template.Or(interp.String("rkttmp~a")).Text(), "~a")
	if !found {
		return interp.Void, interp.ArgumentError("a string that holds ~a", template)
	}
	if isSet(folder) {
		before = asDirectory(complete(in, nameOf(folder))) + before
	} else if !filepath.IsAbs(before) {
		before = asDirectory(os.TempDir()) + before
	}
	name := before + strconv.FormatUint(rand.Uint64(), 10) + after
	var err error
	switch {
	case from == interp.Symbol("directory"):
		err = os.Mkdir(name, 0o777)
	case from.Kind() == interp.KindSymbol:
		err = interp.ArgumentError("(or/c path-string? 'directory #f)", from)
	case isSet(from):
		_, err = copyFile(in, []interp.Value{from, interp.Path(name), interp.False})
		return interp.Path(name), err
	default:
		var file *os.File
		if file, err = os.OpenFile(name, os.O_WRONLY|openFlags["error"], 0o666); err == nil {
			err = file.Close()
		}
	}
	return interp.Path(name), failure(in, "cannot make a temporary file", name, err)
}

func writeAtomically(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	name := complete(in, nameOf(args[0]))
	result := interp.Void
	written := false
	err := atomicfile.Replace(name, func(temporary string) error {
		path := interp.Path(temporary)
		out, err := openOutputFile(in, []interp.Value{path, interp.Absent, interp.Absent, interp.Absent})
		if err != nil {
			return err
		}
		result, err = in.Apply(args[1], out, path)
		err = firstError(err, out.Object().(io.Closer).Close())
		written = err == nil
		return err
	})
	if written {
		return result, failure(in, "cannot replace the file", name, err)
	}
	return result, err
}
