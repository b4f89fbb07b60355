package golang

import (
	"cmp"
	"go/ast"
	"go/doc"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/golang/internal/check"
	"github.com/clrepl/clrepl/stdlib/golang/internal/symbols"
)

// checkFile type-checks a file, which must import all that it uses.
func (s *session) checkFile(file *ast.File) (*check.Unit, error) {
	if err := s.checkImports(file); err != nil {
		return nil, err
	}
	unit, err := s.program.Check(check.Text{File: file})
	if err != nil {
		s.noteDefinitions(file, err)
	}
	return unit, s.placed(err)
}

// checkEntry type-checks a piece of what was typed, whose statements, if any, are the body of entry.
func (s *session) checkEntry(file *ast.File, entry *ast.FuncDecl) (*check.Unit, error) {
	if err := s.checkImports(file); err != nil {
		return nil, err
	}
	text := check.Text{File: file, Entry: entry, Imports: map[string]string{}, Values: map[string]reflect.Value{}}
	untyped := map[string]reflect.Value{}
	for _, id := range s.freeNames(file) {
		if s.failed[id.Name] {
			return nil, s.errorAt(id.Pos(), id.Name+" cannot be used, as its last definition failed")
		}
		if err := s.supply(text, untyped, id.Name); err != nil {
			return nil, s.errorAt(id.Pos(), id.Name+": "+err.Error())
		}
	}
	unit, err := s.program.Check(text)
	if err != nil && len(untyped) > 0 {
		// Any procedure can also be used as a func(...any) any, as in twice(2).(int).
		maps.Copy(text.Values, untyped)
		if unit, again := s.program.Check(text); again == nil {
			return unit, nil
		}
	}
	if err != nil {
		s.noteDefinitions(file, err)
	}
	return unit, s.placed(err)
}

// noteDefinitions remembers what file imports, and whether what it declares can be used.
func (s *session) noteDefinitions(file *ast.File, failure error) {
	if file.Name.Name != "main" {
		delete(s.imports, file.Name.Name)
		return
	}
	for name := range check.TopLevelNames(file) {
		s.failed[name] = failure != nil && !s.program.IsDeclared("main", name)
	}
	if failure == nil {
		maps.Copy(s.imports, s.program.ImportsOf(file))
	}
}

// freeNames gives the uses of names that neither file nor an earlier text declares.
func (s *session) freeNames(file *ast.File) []*ast.Ident {
	names := slices.Clone(file.Unresolved)
	for n := range ast.Preorder(file) {
		// The parser cannot tell a field's name from a variable here, and lists neither.
		if pair, ok := n.(*ast.KeyValueExpr); ok {
			if key, ok := pair.Key.(*ast.Ident); ok && !s.failed[key.Name] {
				names = append(names, key)
			}
		}
	}
	own, imports := check.TopLevelNames(file), s.program.ImportsOf(file)
	return slices.DeleteFunc(names, func(id *ast.Ident) bool {
		return own[id.Name] || imports[id.Name] != "" || s.program.IsDeclared("main", id.Name) ||
			doc.IsPredeclared(id.Name)
	})
}

// supply has name mean a loaded package, an earlier import, a variable of Lisp's or a package, in that order.
// A procedure that has a Go signature also goes to untyped, without it.
func (s *session) supply(text check.Text, untyped map[string]reflect.Value, name string) error {
	if s.program.IsLoaded(name) && name != "main" {
		text.Imports[name] = name
		return nil
	}
	v, isVariable := s.lispVariable(name)
	if !isVariable || s.imports[name] != "" {
		if path := cmp.Or(s.imports[name], s.defaultImport(name)); path != "" {
			text.Imports[name] = path
		}
		return nil
	}
	x, err := s.fromLisp(v)
	if err != nil {
		return err
	}
	text.Values[name] = reflect.ValueOf(x)
	if typed, ok := s.withSignature(v); ok {
		text.Values[name], untyped[name] = typed, reflect.ValueOf(x)
	}
	return nil
}

// importable lists the paths that scripts can import. The host's come first.
func (s *session) importable() []string {
	return slices.Concat(slices.Sorted(maps.Keys(providedTo(s.in).packages)), symbols.Paths(), unlisted)
}

// defaultImport gives the package that a name means with no import: where several have it, the one that scripts are
// likeliest to want.
func (s *session) defaultImport(name string) string {
	paths := slices.Insert(s.importable(), len(providedTo(s.in).packages), "math/rand/v2", "text/template")
	for _, candidate := range paths {
		if path.Base(strings.TrimSuffix(candidate, "/v2")) == name {
			return candidate
		}
	}
	return ""
}

func (s *session) checkImports(file *ast.File) error {
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		if !slices.Contains(s.importable(), path) && !s.program.IsLoaded(path) {
			hint := "scripts have most of the standard library, and " + symbols.BindingPath
			if near := interp.Suggest(path, s.importable()); near != "" {
				hint = "did you mean " + strconv.Quote(near) + "?"
			}
			return s.errorAt(spec.Path.Pos(), "cannot import "+spec.Path.Value+"; "+hint)
		}
	}
	return nil
}

var capital = regexp.MustCompile(`\p{Lu}`)

// lispVariable finds a script's own definition of name, or of tile-size for tileSize.
func (s *session) lispVariable(name string) (interp.Value, bool) {
	for _, name := range []string{name, strings.ToLower(capital.ReplaceAllString(name, "-$0"))} {
		if help, _ := s.in.Help(name); help.Module == "" {
			if v, ok := s.in.Lookup(name); ok && v != interp.Void {
				return v, true
			}
		}
	}
	return interp.Void, false
}
