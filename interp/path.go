package interp

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

type filePath struct{ name string }

func (p *filePath) String() string        { return "#<path:" + p.name + ">" }
func (p *filePath) DisplayString() string { return p.name }
func (p *filePath) HashText() string      { return p.name }

func (p *filePath) EqualTo(other any) bool {
	q, ok := other.(*filePath)
	return ok && *p == *q
}

// Path makes a path, as string->path does.
func Path(name string) Value { return Object(&filePath{name}) }

var pathString = vm.Type{Name: "path-string", Contract: "path-string?", Test: func(v value.Value) bool {
	name, _ := Value{v}.Path()
	return name != "" && !strings.Contains(name, "\x00")
}}

// Resolve is the name by which the process reaches the file that a script calls name. They differ
// once the script has changed current-directory, which leaves the process's own as it is.
func (in *Interp) Resolve(name string) string { return in.files.resolve(name) }

func (f *files) resolve(name string) string {
	if f.directory == nil {
		return name
	}
	if directory, _ := (Value{f.directory.Current}).Path(); directory != f.home && !filepath.IsAbs(name) {
		return directory + name
	}
	return name
}

var directoryLibraries = []*library.Library{{Name: "racket/base", Decls: func() []library.Decl {
	return []library.Decl{{
		Sig: "(current-directory [path]) -> path", Doc: "Where relative paths start: a parameter.",
		Example: `(parameterize ([current-directory "/tmp"]) (current-directory)) => #<path:/tmp/>`,
		Make:    func(m *vm.Machine) value.Value { return owner(m).files.directoryParameter() },
	}}
}}}

func (f *files) directoryParameter() value.Value {
	f.home = "./"
	if f.system {
		if here, err := os.Getwd(); err == nil {
			f.home = asDirectory(here)
		}
	}
	f.directory = &vm.Parameter{Current: Path(f.home).v, Guard: func(_ *vm.Machine, v value.Value) (value.Value, error) {
		if !pathString.Test(v) {
			return v, vm.WrongType(pathString.Contract, v)
		}
		name, _ := Value{v}.Path()
		if current, _ := (Value{f.directory.Current}).Path(); !filepath.IsAbs(name) {
			name = current + name
		}
		if name = filepath.Clean(name); !f.system && !fs.ValidPath(filepath.ToSlash(name)) {
			return v, &fs.PathError{Op: "enter", Path: name, Err: errOutside}
		}
		return Path(asDirectory(name)).v, nil
	}}
	return f.directory.Procedure("current-directory")
}

func asDirectory(name string) string {
	const separator = string(filepath.Separator)
	return strings.TrimSuffix(name, separator) + separator
}
