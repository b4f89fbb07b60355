package interp

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// maxTextFile bounds a script or a kernel's source.
const maxTextFile = 256 << 20

// These are what a script gets for reaching past its Config.
var (
	errNoFiles  = deniedError("this interpreter has no access to files")
	errNoSystem = deniedError("this interpreter has no access to the system")
	errOutside  = deniedError("outside the files that this interpreter can read")
)

type deniedError string

func (e deniedError) Error() string { return string(e) }
func (deniedError) Unwrap() error   { return fs.ErrPermission }

// files is the one way from a script to the files that it may read. It also remembers where texts
// came from, so that a kernel's mistakes can be shown there.
type files struct {
	fs     fs.FS
	system bool
	// directory is current-directory, once a script has used that, and home is its first value.
	directory *vm.Parameter
	home      string

	origins    map[string]source.Pos
	originSize int

	versions map[string]version // of the source files that have been read, by their resolved names
}

func (f *files) open(name string) (fs.File, error) { return f.openResolved(f.resolve(name)) }

func (f *files) openResolved(name string) (fs.File, error) {
	switch {
	case f.system:
		return os.Open(name)
	case f.fs == nil:
		return nil, &fs.PathError{Op: "open", Path: name, Err: errNoFiles}
	}
	inside := path.Clean(filepath.ToSlash(name))
	if !fs.ValidPath(inside) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errOutside}
	}
	return f.fs.Open(inside)
}

// Locate is part of loader.Files.
func (f *files) Locate(name, from string) (located, key string) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(from), name)
	}
	if key = name; f.system {
		if absolute, err := filepath.Abs(f.resolve(name)); err == nil {
			key = absolute
		}
		if resolved, err := filepath.EvalSymlinks(key); err == nil {
			key = resolved
		}
	}
	return name, key
}

// Read gives the text of a source file.
func (f *files) Read(name string) (*source.File, error) { return f.read(name, false) }

func (f *files) read(name string, isModule bool) (*source.File, error) {
	resolved := f.resolve(name)
	data, isRegular, err := f.readBytes(resolved)
	if err != nil {
		return nil, err
	}
	// A pipe cannot be read again. A module that is kept stays the version that it was, whoever else reads its file.
	if old := f.versions[resolved]; isRegular && (isModule || !old.isModule) {
		if f.versions == nil {
			f.versions = map[string]version{}
		}
		f.versions[resolved] = version{digestOf(data), isModule}
	}
	return syntax.Decode(resolved, data)
}

func (f *files) readBytes(resolved string) (data []byte, isRegular bool, err error) {
	file, err := f.openResolved(resolved)
	if err != nil {
		return nil, false, err
	}
	info, statErr := file.Stat()
	data, err = io.ReadAll(io.LimitReader(file, maxTextFile+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, false, err
	} else if len(data) > maxTextFile {
		return nil, false, fmt.Errorf("%s is larger than the limit of %d MiB for source text", resolved, maxTextFile>>20)
	}
	return data, statErr == nil && info.Mode().IsRegular(), nil
}

// NoteText is part of loader.Files. Only what could be C is kept, and not without bound.
func (f *files) NoteText(text string, pos source.Pos) {
	const mostKept, entrySize = 8 << 20, 2 << 10
	if !strings.ContainsAny(text, "(#;") {
		return
	}
	if f.originSize += len(text) + entrySize; f.origins == nil || f.originSize > mostKept {
		f.origins, f.originSize = map[string]source.Pos{}, 0
	}
	f.origins[text] = pos
}

// Open opens a file or folder for reading, if the Config allows that.
func (in *Interp) Open(name string) (fs.File, error) { return in.files.open(name) }

// ReadText reads a source file as editors save it: in UTF-8, UTF-16 or Latin-1, with any line ending.
func (in *Interp) ReadText(name string) (string, error) {
	file, err := in.files.Read(name)
	if err != nil {
		return "", err
	}
	in.files.NoteText(file.Text, source.Pos{File: file})
	return file.Text, nil
}

// NoteOrigin tells Origin that data is the content of the named file.
func (in *Interp) NoteOrigin(name string, data []byte) {
	const largestKernel = 4 << 20
	if len(data) > largestKernel {
		return
	}
	if file, err := syntax.Decode(in.Resolve(name), data); err == nil {
		in.files.NoteText(file.Text, source.Pos{File: file})
	}
}

// Origin cleans source text as ReadText does, and tells where it starts, if it is a string literal
// of a script or the content of a file that was read. Else the position is in a file called name.
func (in *Interp) Origin(name string, text []byte) (clean string, start Position, err error) {
	file, err := syntax.Decode(name, text)
	if err != nil {
		return "", Position{}, err
	}
	if pos, ok := in.files.origins[file.Text]; ok {
		return file.Text, Position{pos}, nil
	}
	return file.Text, Position{source.Pos{File: file}}, nil
}

// RequireSystem fails unless the Config has System. A builtin calls it before it writes a file,
// reads the environment or starts a program.
func (in *Interp) RequireSystem() error {
	if !in.files.system {
		return errNoSystem
	}
	return nil
}
