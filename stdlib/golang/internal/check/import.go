package check

import (
	"embed"
	"errors"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"reflect"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/stdlib/golang/internal/symbols"
)

// generic has a file for each package with generic members. Its name is the path, with a dash for each slash.
//
//go:embed generic
var generic embed.FS

// An importer imports packages for one file. It declares only those of their members that the file might mean.
type importer struct {
	*Universe
	words map[string]bool
}

func (u *Universe) importerFor(file *ast.File) importer {
	words := map[string]bool{}
	for n := range ast.Preorder(file) {
		if id, ok := n.(*ast.Ident); ok {
			words[id.Name] = true
		}
	}
	return importer{u, words}
}

func (i importer) Import(path string) (*types.Package, error) {
	if i.IsLoaded(path) {
		return i.scripts[path].Package, nil
	}
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	name, members := i.library(path)
	if name == "" {
		return nil, errors.New("there is no such package")
	}
	pkg := i.packageAt(path, name)
	i.declare(pkg, members)
	return pkg, i.addGenerics(pkg)
}

// ImportsOf gives the paths that file imports, by the names that it knows them by.
func (u *Universe) ImportsOf(file *ast.File) map[string]string {
	paths := map[string]string{}
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		name, _ := u.library(path)
		if spec.Name != nil {
			name = spec.Name.Name
		} else if u.IsLoaded(path) {
			name = path
		}
		paths[name] = path
	}
	return paths
}

func (u *Universe) packageAt(path, name string) *types.Package {
	if u.imported[path] == nil {
		u.imported[path] = types.NewPackage(path, name)
		u.imported[path].MarkComplete()
	}
	return u.imported[path]
}

func (i importer) declare(pkg *types.Package, members map[string]reflect.Value) {
	for name, member := range members {
		if i.words[name] && pkg.Scope().Lookup(name) == nil {
			pkg.Scope().Insert(i.objectOf(pkg, name, member))
		}
	}
}

// addGenerics checks the source of pkg's generic members, once.
func (u *Universe) addGenerics(pkg *types.Package) error {
	if u.generics[pkg.Path()] {
		return nil
	}
	u.generics[pkg.Path()] = true
	name := strings.ReplaceAll(pkg.Path(), "/", "-")
	if pkg.Path() == symbols.BindingPath || pkg.Path() == symbols.ArrayPath {
		name = pkg.Name()
	}
	source, err := generic.ReadFile(path.Join("generic", name+".go.txt"))
	if err != nil {
		return nil //nolint:nilerr // the package has no generic members
	}
	file, err := parser.ParseFile(u.Files, name, source, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	_, members := u.library(pkg.Path())
	u.importerFor(file).declare(pkg, members)
	return u.checkFile(pkg, Text{File: file}, false)
}

func (u *Universe) objectOf(pkg *types.Package, name string, member reflect.Value) types.Object {
	var object types.Object
	value := constantOf(member)
	switch t := u.typeOfMember(member); {
	case member.CanAddr():
		object = types.NewVar(token.NoPos, pkg, name, t)
	case member.Kind() == reflect.Pointer && member.IsNil():
		t = t.(*types.Pointer).Elem()
		if named, ok := t.(*types.Named); ok && named.Obj().Pkg() == pkg && named.Obj().Name() == name {
			return named.Obj()
		}
		return types.NewTypeName(token.NoPos, pkg, name, t)
	case value != nil:
		return types.NewConst(token.NoPos, pkg, name, t, value)
	case member.Kind() == reflect.Func:
		object = types.NewFunc(token.NoPos, pkg, name, u.signatureOf(member.Type(), nil, 0))
	default:
		object = types.NewVar(token.NoPos, pkg, name, t)
	}
	u.Values[object] = member
	return object
}

func (u *Universe) typeOfMember(member reflect.Value) types.Type {
	if member.CanAddr() {
		return u.typeOf(member.Type())
	}
	switch x := member.Interface().(type) {
	case symbols.UntypedRune:
		return types.Typ[types.UntypedRune]
	case constant.Value:
		return map[constant.Kind]types.Type{
			constant.Int:    types.Typ[types.UntypedInt],
			constant.Float:  types.Typ[types.UntypedFloat],
			constant.String: types.Typ[types.UntypedString],
		}[x.Kind()]
	}
	return u.typeOf(member.Type())
}

// constantOf gives nil for a member that no constant could be.
func constantOf(member reflect.Value) constant.Value {
	switch {
	case member.CanAddr():
		return nil
	case member.Type().Implements(reflect.TypeFor[constant.Value]()):
		return member.Interface().(constant.Value)
	case member.CanInt():
		return constant.MakeInt64(member.Int())
	case member.CanUint():
		return constant.MakeUint64(member.Uint())
	case member.CanFloat():
		return constant.MakeFloat64(member.Float())
	case member.Kind() == reflect.String:
		return constant.MakeString(member.String())
	case member.Kind() == reflect.Bool:
		return constant.MakeBool(member.Bool())
	}
	return nil
}
