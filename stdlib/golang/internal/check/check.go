// Package check type-checks Go scripts with go/types, and needs no Go toolchain to do so.
//
// The types of a compiled package are rebuilt from the reflect values of its members, and only for the names that
// a script mentions. Generic code cannot be reached by reflection, so this package has its own source for the generic
// parts of the standard library, under generic/, which joins the compiled members of the same package.
//
// A script's package can grow, as it does at a prompt: each file that is added sees what earlier ones declared, and
// may declare those names anew.
package check

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
)

// A Universe is every package that the scripts of one session have imported or declared.
type Universe struct {
	Files *token.FileSet
	Info  *types.Info
	// Declarations has the source of each function and method that is not compiled.
	Declarations map[*types.Func]*ast.FuncDecl
	// Values has the compiled functions and variables, and those of [Text.Values].
	Values map[types.Object]reflect.Value

	library  Library
	imported map[string]*types.Package // by path
	generics map[string]bool           // the paths whose file under generic/ has been looked for
	scripts  map[string]*script        // by name
	checked  map[reflect.Type]types.Type
	compiled map[types.Type]reflect.Type
}

// A Library gives the name and the members of the compiled package at a path, in the form of package symbols.
// The name is empty if there is no such package.
type Library func(path string) (name string, members map[string]reflect.Value)

// A script is a package that scripts declare.
type script struct {
	*types.Package
	objects map[string]types.Object
}

// New makes a universe in which scripts can import the packages of library.
func New(library Library) *Universe {
	return &Universe{
		Files: token.NewFileSet(),
		Info: &types.Info{
			Types:      map[ast.Expr]types.TypeAndValue{},
			Instances:  map[*ast.Ident]types.Instance{},
			Defs:       map[*ast.Ident]types.Object{},
			Uses:       map[*ast.Ident]types.Object{},
			Implicits:  map[ast.Node]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{},
			Scopes:     map[ast.Node]*types.Scope{},
		},
		Declarations: map[*types.Func]*ast.FuncDecl{},
		Values:       map[types.Object]reflect.Value{},
		library:      library,
		imported:     map[string]*types.Package{},
		generics:     map[string]bool{},
		scripts:      map[string]*script{},
		checked:      map[reflect.Type]types.Type{},
		compiled:     map[types.Type]reflect.Type{},
	}
}

// A Unit is a file that has been checked.
type Unit struct {
	File      *ast.File
	InitOrder []*types.Initializer
	// Entry is the function whose body is a prompt's statements, or nil. Its variables belong to the package.
	Entry *ast.FuncDecl

	script   *script
	declared []types.Object
}

// A Text is a file to check.
type Text struct {
	File  *ast.File
	Entry *ast.FuncDecl // as in Unit
	// Imports has the paths of packages that the file may use without importing them, by name.
	Imports map[string]string
	// Values has variables that the file may read, by name.
	Values map[string]reflect.Value
}

func (u *Universe) script(name string) *script {
	if u.scripts[name] == nil {
		// The path keeps a script's package main apart from the host's.
		u.scripts[name] = &script{types.NewPackage("script/"+name, name), map[string]types.Object{}}
	}
	return u.scripts[name]
}

// IsLoaded reports whether scripts have declared a package of this name.
func (u *Universe) IsLoaded(name string) bool {
	return u.scripts[name] != nil && len(u.scripts[name].objects) > 0
}

// IsDeclared reports whether an earlier file has declared name in a script's package.
func (u *Universe) IsDeclared(pkg, name string) bool { return u.script(pkg).objects[name] != nil }

// Check type-checks text. An error is a [types.Error]. What text declares is seen by later texts after [Unit.Keep].
func (u *Universe) Check(text Text) (*Unit, error) {
	s := u.script(text.File.Name.Name)
	if text.Entry == nil && extendsEarlierType(text.File, s) {
		return u.checkLateMethods(text, s)
	}
	return u.checkIn(s, text, false)
}

// Keep adds what unit declared to its package.
func (unit *Unit) Keep() {
	for _, object := range unit.declared {
		unit.script.objects[object.Name()] = object
	}
	unit.script.renew(nil)
}

// renew gives s a scope with its kept objects, except those whose names are hidden. A scope cannot forget a name,
// and go/types knows a package by its address, so the package is replaced in place.
func (s *script) renew(hidden map[string]bool) {
	*s.Package = *types.NewPackage(s.Path(), s.Name())
	for name, object := range s.objects {
		if !hidden[name] {
			s.Scope().Insert(object)
		}
	}
	s.MarkComplete()
}

func (u *Universe) checkIn(s *script, text Text, onlySignatures bool) (*Unit, error) {
	importer := u.importerFor(text.File)
	own := TopLevelNames(text.File)
	hidden := maps.Clone(own)
	for name := range u.ImportsOf(text.File) {
		hidden[name] = true
	}
	s.renew(hidden)
	defer s.renew(nil)
	for name, path := range text.Imports {
		imported, err := importer.Import(path)
		if err != nil {
			return nil, err
		}
		s.Scope().Insert(types.NewPkgName(token.NoPos, s.Package, name, imported))
	}
	for name, value := range text.Values {
		variable := types.NewVar(token.NoPos, s.Package, name, u.typeOf(value.Type()))
		u.Values[variable] = value
		s.Scope().Insert(variable)
	}
	if err := u.checkFile(s.Package, text, onlySignatures); err != nil {
		return nil, err
	}
	unit := &Unit{File: text.File, InitOrder: slices.Clone(u.Info.InitOrder), Entry: text.Entry, script: s}
	scope, names := s.Scope(), s.Scope().Names()
	if text.Entry != nil {
		scope = u.Info.Scopes[text.Entry.Type]
		names = scope.Names()
	}
	for _, name := range names {
		if own[name] || text.Entry != nil {
			unit.declared = append(unit.declared, scope.Lookup(name))
		}
	}
	return unit, nil
}

// checkFile checks the file of text as a part of pkg, and gives the first error that matters.
func (u *Universe) checkFile(pkg *types.Package, text Text, onlySignatures bool) error {
	var problems []types.Error
	config := &types.Config{
		Importer:         u.importerFor(text.File),
		Sizes:            types.SizesFor("gc", runtime.GOARCH),
		IgnoreFuncBodies: onlySignatures,
		Error: func(err error) {
			if problem := err.(types.Error); !text.tolerates(problem) { //nolint:errorlint // as go/types documents
				problems = append(problems, problem)
			}
		},
	}
	// Each error has gone to config.Error.
	_ = types.NewChecker(config, u.Files, pkg, u.Info).Files([]*ast.File{text.File})
	// A line that starts with a tab continues the error before it.
	problems = slices.DeleteFunc(problems, func(e types.Error) bool { return strings.HasPrefix(e.Msg, "\t") })
	if len(problems) > 0 {
		return slices.MinFunc(problems, func(a, b types.Error) int { return cmp.Compare(a.Pos, b.Pos) })
	}
	for _, decl := range text.File.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok {
			u.Declarations[u.Info.Defs[f.Name].(*types.Func)] = f
		}
	}
	return nil
}

// tolerates reports whether a problem leaves the meaning of the text clear. Scripts may have unused names. A prompt
// also shows the value of an expression, declares a variable again, and sees all the names of a loaded package.
func (text Text) tolerates(problem types.Error) bool {
	says := func(words string) bool { return strings.Contains(problem.Msg, words) }
	if problem.Soft && says("and not used") {
		return true
	}
	atPrompt := []string{") is not used", "nil is not used", "no new variables", "not exported by package"}
	return text.Entry != nil && slices.ContainsFunc(atPrompt, says)
}

// TopLevelNames gives the names that file declares in its package.
func TopLevelNames(file *ast.File) map[string]bool {
	names := map[string]bool{}
	for _, decl := range file.Decls {
		general, isGeneral := decl.(*ast.GenDecl)
		if !isGeneral {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.Name != "init" {
				names[f.Name.Name] = true
			}
			continue
		}
		for _, spec := range general.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names[spec.Name.Name] = true
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					names[name.Name] = true
				}
			}
		}
	}
	delete(names, "_")
	return names
}
