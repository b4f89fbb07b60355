package golang

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/doc"
	"go/token"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/golang/internal/rewrite"
	"github.com/clrepl/clrepl/stdlib/golang/internal/symbols"
)

// names is what earlier texts have declared at the top level.
type names struct {
	declared map[string]map[string]declaration // by package
	imports  map[string]string                 // the paths that package main has imported, by name
}

type declaration uint8

const (
	undeclared declaration = iota
	aConstant
	anyOther
	// yaegi keeps the name of what it could not compile, and would run that.
	failed
)

func newNames() names { return names{map[string]map[string]declaration{}, map[string]string{}} }

func (n *names) isLoaded(name string) bool { return n.declared[name] != nil }

// packageNames has the name of each package that can be imported, by its path.
var packageNames = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	for key := range symbols.All() {
		all[path.Dir(key)] = path.Base(key)
	}
	for _, name := range []string{"cmp", "maps", "slices", "syscall", "unsafe", "lisp"} {
		all[name] = name
	}
	return all
})

// defaultImports has the package that a name means with no import: where several have it, the one that scripts are
// likeliest to want.
var defaultImports = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	for path, name := range packageNames() {
		all[name] = path
	}
	maps.Copy(all, map[string]string{"rand": "math/rand/v2", "template": "text/template"})
	return all
})

func importOf(spec *ast.ImportSpec) (name, path string) {
	path, _ = strconv.Unquote(spec.Path.Value) // the parser has checked it
	if spec.Name != nil {
		return spec.Name.Name, path
	}
	return packageNames()[path], path
}

func importsOf(file *ast.File) map[string]string {
	all := map[string]string{}
	for _, spec := range file.Imports {
		name, path := importOf(spec)
		all[name] = path
	}
	return all
}

func (s *session) checkImports(file *ast.File) error {
	for _, spec := range file.Imports {
		if _, path := importOf(spec); packageNames()[path] == "" && !s.names.isLoaded(path) {
			hint := "scripts have most of the standard library, and " + bindingPath
			if near := interp.Suggest(path, slices.Sorted(maps.Keys(packageNames()))); near != "" {
				hint = "did you mean " + strconv.Quote(near) + "?"
			}
			return s.errorAt(spec.Path.Pos(), "cannot import "+spec.Path.Value+"; "+hint)
		}
	}
	return nil
}

func (n *names) note(pkg string, declared map[string]declaration, compiled bool) {
	if n.declared[pkg] == nil {
		n.declared[pkg] = map[string]declaration{}
		delete(n.imports, pkg)
	}
	for name, kind := range declared {
		if n.declared[pkg][name] = kind; !compiled {
			n.declared[pkg][name] = failed
		}
	}
}

func (n *names) noteFile(file *ast.File, compiled bool) {
	declared := map[string]declaration{}
	for name, object := range file.Scope.Objects {
		if declared[name] = anyOther; object.Kind == ast.Con {
			declared[name] = aConstant
		}
	}
	if n.note(file.Name.Name, declared, compiled); file.Name.Name == "main" {
		maps.Copy(n.imports, importsOf(file))
	}
}

// declaredBy lists the variables that the statements of body declare.
func declaredBy(body *ast.BlockStmt) map[string]declaration {
	declared := map[string]declaration{}
	for _, statement := range body.List {
		switch s := statement.(type) {
		case *ast.AssignStmt:
			for _, left := range s.Lhs {
				if id, ok := left.(*ast.Ident); ok && s.Tok == token.DEFINE {
					declared[id.Name] = anyOther
				}
			}
		case *ast.DeclStmt:
			for _, spec := range s.Decl.(*ast.GenDecl).Specs {
				if values, ok := spec.(*ast.ValueSpec); ok {
					for _, id := range values.Names {
						declared[id.Name] = anyOther
					}
				}
			}
		}
	}
	return declared
}

// isConstant takes a plain name, or package.Name.
func (n *names) isConstant(file *ast.File, name string) bool {
	if local, member, ok := strings.Cut(name, "."); ok {
		imported := importsOf(file)[local]
		symbol := symbols.All()[path.Join(imported, packageNames()[imported])][member]
		return n.declared[local][member] == aConstant || symbol.IsValid() && symbol.Type().Implements(reflect.TypeFor[constant.Value]())
	}
	return n.declared[file.Name.Name][name] == aConstant
}

// check finds what is undefined in file before yaegi, which would keep half of it and say less. supply, if not
// nil, may give a name a meaning.
func (s *session) check(file *ast.File, supply func(*ast.File, string) (bool, error)) error {
	if err := cmp.Or(s.checkImports(file), s.checkNew(file)); err != nil {
		return err
	}
	declared, known := s.names.declared[file.Name.Name], map[string]bool{}
	for name := range importsOf(file) {
		known[name] = true
	}
	seesMore := known["."]
	for _, id := range file.Unresolved {
		name := id.Name
		if declared[name] == failed {
			return s.errorAt(id.Pos(), name+" cannot be used, as its last definition failed")
		} else if known[name] || declared[name] != undeclared || s.names.isLoaded(name) || doc.IsPredeclared(name) {
			continue
		}
		if supply != nil {
			var err error
			if known[name], err = supply(file, name); err != nil {
				return s.errorAt(id.Pos(), name+": "+err.Error())
			}
		}
		if !known[name] && !seesMore {
			return s.errorAt(id.Pos(), "undefined: "+name)
		}
	}
	return nil
}

// checkNew refuses new(value), for which yaegi silently gives a zero.
func (s *session) checkNew(file *ast.File) error {
	for n := range ast.Preorder(file) {
		call, ok := n.(*ast.CallExpr)
		if !ok || !rewrite.IsPredeclared(call.Fun, "new") || len(call.Args) != 1 {
			continue
		}
		isValue := false
		switch arg := call.Args[0].(type) {
		case *ast.BasicLit, *ast.CallExpr, *ast.BinaryExpr, *ast.UnaryExpr, *ast.CompositeLit:
			isValue = true
		case *ast.Ident:
			isValue = arg.Name == "true" || arg.Name == "false" || arg.Obj != nil && (arg.Obj.Kind == ast.Var || arg.Obj.Kind == ast.Con)
		}
		if isValue {
			return s.errorAt(call.Pos(), "interpreted Go has new of a type, but not of a value")
		}
	}
	return nil
}

// supply has name mean an earlier import, a variable of Lisp's or a package, in that order.
func (s *session) supply(file *ast.File, name string) (found bool, err error) {
	if v, ok := s.lispVariable(name); ok && s.names.imports[name] == "" {
		x, err := s.fromLisp(v)
		if err == nil {
			s.provide(file, map[string]reflect.Value{name: reflect.ValueOf(x)})
		}
		if _, isInt := x.(int); isInt {
			rewrite.AsInt(file, name)
		}
		return true, err
	}
	path := cmp.Or(s.names.imports[name], defaultImports()[name])
	if path != "" {
		addImport(file, name, path)
	}
	return path != "", nil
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
