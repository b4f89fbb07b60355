package stdlib

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/clrepl/clrepl/internal/atomicfile"
	"github.com/clrepl/clrepl/interp"
)

// A fileError is a failed operation on a file, worded as Racket words it.
type fileError struct {
	what  string
	cause *fs.PathError
}

func (e *fileError) Unwrap() error { return e.cause }

func (e *fileError) Error() string {
	text := fmt.Sprintf("%s\n  path: %s\n  system error: %v", e.what, e.cause.Path, e.cause.Err)
	if errno, ok := errors.AsType[syscall.Errno](e.cause); ok {
		text += fmt.Sprintf("; errno=%d", errno)
	}
	return text
}

// failure words err, if it is the system's. A nil err, and one that stops the script, stay as they are.
func failure(in *interp.Interp, what, name string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	} else if !errors.As(err, new(syscall.Errno)) {
		return err
	}
	if errors.Is(err, syscall.ENOTEMPTY) {
		err = errors.New(err.Error()) // Go counts it as fs.ErrExist, and Racket does not
	}
	return &fileError{what, &fs.PathError{Op: what, Path: complete(in, name), Err: err}}
}

// located is the name by which the os package reaches the file that v names.
func located(in *interp.Interp, v interp.Value) string { return in.Resolve(nameOf(v)) }

// stat describes a file that the Config lets scripts read.
func stat(in *interp.Interp, name string, followLinks bool) (fs.FileInfo, error) {
	if hasSystem(in) && followLinks {
		return os.Stat(in.Resolve(name))
	} else if hasSystem(in) {
		return os.Lstat(in.Resolve(name))
	}
	file, err := in.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Stat()
}

// inspect answers a question about a file, with #f if there is none.
func inspect(followLinks bool, answer func(fs.FileMode) interp.Value) interp.Func {
	return func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		info, err := stat(in, nameOf(args[0]), followLinks)
		switch {
		case err == nil:
			return answer(info.Mode()), nil
		case len(args) > 1 && isSet(args[1]), errors.Is(err, fs.ErrPermission) && !hasSystem(in):
			return interp.Void, failure(in, "access failed", nameOf(args[0]), err)
		}
		return interp.False, nil
	}
}

// change is a procedure that alters the file in its first argument.
func change(what string, act func(name string, args []interp.Value) error) interp.Func {
	return func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		return interp.Void, failure(in, what, nameOf(args[0]), act(located(in, args[0]), args[1:]))
	}
}

// withFile starts an example in a new folder that holds the file a.txt.
const withFile = `(current-directory (make-temporary-directory #:base-dir ".")) (display-to-file "1 2\n" "a.txt") `

func fileBuiltins() []interp.Builtin {
	return []interp.Builtin{
		fn("(file-exists? p:path-string) -> boolean", "Tells whether p is a file, not a folder.", `(file-exists? ".") => #f`,
			inspect(true, func(mode fs.FileMode) interp.Value { return interp.Bool(!mode.IsDir()) })),
		fn("(directory-exists? p:path-string) -> boolean", "Tells whether p is a folder.", `(directory-exists? ".") => #t`,
			inspect(true, func(mode fs.FileMode) interp.Value { return interp.Bool(mode.IsDir()) })),
		fn("(link-exists? p:path-string) -> boolean", "Tells whether p is a symbolic link.", `(link-exists? ".") => #f`,
			inspect(false, func(mode fs.FileMode) interp.Value { return interp.Bool(mode&fs.ModeSymlink != 0) })),
		fn("(file-or-directory-type p:path-string [must-exist?=#f]) -> symbol or #f", "Tells whether p is a 'file, a 'directory or a 'link.",
			`(file-or-directory-type ".") => 'directory`, inspect(false, fileType)),
		fn("(file-size p:path-string) -> integer", "The size of a file in bytes.", withFile+`(file-size "a.txt") => 4`, fileSize),
		fn("(file-or-directory-modify-seconds p:path-string [seconds:fixnum|false] [fail:procedure]) -> integer or void", "Gives or sets the time of the last change.",
			withFile+`(file-or-directory-modify-seconds "a.txt" 100) (file-or-directory-modify-seconds "a.txt") => 100`, modifySeconds),
		fn("(file-or-directory-permissions p:path-string [mode:index|symbol|false]) -> list, integer or void",
			"Lists what the owner may do. With 'bits it gives the mode as a number, and with a number it sets that.",
			withFile+`(file-or-directory-permissions "a.txt" #o600) (file-or-directory-permissions "a.txt") => '(write read)`, permissions),
		fn("(directory-list [p:path-string] [#:build? build?=#f]) -> list", "The names in a folder, in order; with build?, each after p.",
			withFile+`(directory-list) => '(#<path:a.txt>)`, directoryList),
		trusted("(make-directory p:path-string [permissions:index=#o777]) -> void", "Makes a folder.", withFile+`(make-directory "d") (directory-exists? "d") => #t`,
			change("cannot make directory", func(name string, args []interp.Value) error {
				return os.Mkdir(name, fs.FileMode(args[0].Or(interp.Int(0o777)).Int())&fs.ModePerm)
			})),
		trusted("(delete-file p:path-string) -> void", "Deletes a file or a link.", withFile+`(delete-file "a.txt") (directory-list) => '()`,
			change("cannot delete file", func(name string, _ []interp.Value) error { return syscall.Unlink(name) })),
		trusted("(delete-directory p:path-string) -> void", "Deletes an empty folder.", withFile+`(make-directory "d") (delete-directory "d") (directory-exists? "d") => #f`,
			change("cannot delete directory", func(name string, _ []interp.Value) error { return syscall.Rmdir(name) })),
		trusted("(rename-file-or-directory old:path-string new:path-string [exists-ok?=#f]) -> void", "Moves a file or folder.",
			withFile+`(rename-file-or-directory "a.txt" "b.txt") (directory-list) => '(#<path:b.txt>)`, rename),
		trusted("(copy-file from:path-string to:path-string [exists-ok?=#f]) -> void", "Copies a file, with its permissions.",
			withFile+`(copy-file "a.txt" "b.txt") (file-size "b.txt") => 4`, copyFile),
		trusted("(make-file-or-directory-link to:path-string p:path-string) -> void", "Makes p a symbolic link.",
			withFile+`(make-file-or-directory-link "a.txt" "b") (resolve-path "b") => #<path:a.txt>`,
			func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				return interp.Void, failure(in, "cannot make link", nameOf(args[1]), os.Symlink(nameOf(args[0]), located(in, args[1])))
			}),
		trusted("(resolve-path p:path-string) -> path", "What the link p points to, or p if it is no link.", `(resolve-path "a") => #<path:a>`,
			func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				if target, err := os.Readlink(located(in, args[0])); err == nil {
					return interp.Path(target), nil
				}
				return interp.Path(nameOf(args[0])), nil
			}),
	}
}

func fileType(mode fs.FileMode) interp.Value {
	if mode.IsDir() {
		return interp.Symbol("directory")
	} else if mode&fs.ModeSymlink != 0 {
		return interp.Symbol("link")
	}
	return interp.Symbol("file")
}

func fileSize(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	info, err := stat(in, nameOf(args[0]), true)
	if err == nil && info.IsDir() {
		err = syscall.EISDIR
	}
	if err != nil {
		return interp.Void, failure(in, "cannot get size", nameOf(args[0]), err)
	}
	return interp.Int(info.Size()), nil
}

func modifySeconds(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	result := interp.Void
	info, err := stat(in, nameOf(args[0]), true)
	if err == nil && !isSet(args[1]) {
		result = interp.Int(info.ModTime().Unix())
	} else if err == nil {
		if err := in.RequireSystem(); err != nil {
			return interp.Void, err
		}
		err = os.Chtimes(located(in, args[0]), time.Time{}, time.Unix(int64(args[1].Int()), 0))
	}
	if err != nil && args[2] != interp.Absent {
		return in.Apply(args[2])
	}
	return result, failure(in, "cannot get or set the time of the file", nameOf(args[0]), err)
}

func permissions(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	name, mode := nameOf(args[0]), args[1]
	if mode.Kind() == interp.KindInteger {
		if err := in.RequireSystem(); err != nil {
			return interp.Void, err
		}
		return interp.Void, failure(in, "update failed", name, syscall.Chmod(in.Resolve(name), uint32(mode.Int())))
	}
	switch info, err := stat(in, name, true); {
	case err != nil:
		return interp.Void, failure(in, "access failed", name, err)
	case mode == interp.Symbol("bits"):
		return interp.Int(info.Mode().Perm()), nil
	case isSet(mode):
		return interp.Void, interp.ArgumentError("(or/c #f 'bits (integer-in 0 65535))", mode)
	default:
		var allowed []string
		for i, right := range []string{"execute", "write", "read"} {
			if info.Mode()&(0o100<<i) != 0 {
				allowed = append(allowed, right)
			}
		}
		return listOf(allowed, interp.Symbol), nil
	}
}

func directoryList(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	folder, prefix := nameOf(args[0].Or(same)), ""
	if isSet(args[1]) && args[0] == interp.Absent {
		prefix = asDirectory(simplify(complete(in, folder)))
	} else if isSet(args[1]) {
		prefix = asDirectory(folder)
	}
	entries, err := readDirectory(in, folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = prefix + entry.Name()
	}
	slices.Sort(names)
	return listOf(names, interp.Path), failure(in, "could not open directory", folder, err)
}

func readDirectory(in *interp.Interp, name string) ([]fs.DirEntry, error) {
	file, err := in.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if directory, ok := file.(fs.ReadDirFile); ok {
		return directory.ReadDir(-1)
	}
	return nil, syscall.ENOTDIR
}

func rename(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	from, to := nameOf(args[0]), nameOf(args[1])
	if _, err := os.Lstat(in.Resolve(to)); err == nil && !isSet(args[2]) {
		return interp.Void, failure(in, "cannot rename file or directory;\n the destination path already exists", to, syscall.EEXIST)
	}
	return interp.Void, failure(in, "cannot rename file or directory to "+to, from, os.Rename(in.Resolve(from), in.Resolve(to)))
}

func copyFile(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	from, to := nameOf(args[0]), nameOf(args[1])
	source, info, err := openForReading(in, from)
	if err != nil {
		return interp.Void, err
	}
	defer source.Close()
	existing, err := os.Stat(in.Resolve(to))
	switch {
	case err != nil:
	case os.SameFile(info, existing):
		return interp.Void, failure(in, "cannot copy a file onto itself", to, syscall.EEXIST)
	case !isSet(args[2]):
		return interp.Void, failure(in, "cannot write destination file", to, syscall.EEXIST)
	case existing.IsDir():
		return interp.Void, failure(in, "cannot write destination file", to, syscall.EISDIR)
	case existing.Mode()&0o200 == 0:
		return interp.Void, failure(in, "cannot write destination file", to, syscall.EACCES)
	}
	err = atomicfile.Write(in.Resolve(to), info.Mode().Perm(), func(target io.Writer) error {
		_, err := io.Copy(target, in.Reader(interp.InputPort(from, source)))
		return err
	})
	if copied, statErr := os.Stat(in.Resolve(to)); err == nil && statErr == nil && copied.Mode().IsRegular() {
		err = os.Chmod(in.Resolve(to), info.Mode().Perm())
	}
	return interp.Void, failure(in, "cannot write destination file", to, err)
}

// firstError keeps an error that stops the script as it is, where errors.Join would wrap it.
func firstError(errs ...error) error {
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	return nil
}
