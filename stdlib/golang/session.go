package golang

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	yaegi "github.com/traefik/yaegi/interp"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/golang/internal/rewrite"
)

// A session is one yaegi interpreter beside a Lisp one. Unless a field says otherwise, only the Lisp
// interpreter's goroutine uses it.
type session struct {
	in        *interp.Interp
	yaegi     *yaegi.Interpreter
	isProgram bool
	broken    error // why yaegi could not start

	supervisor
	tracer
	names     names
	units     int
	hasSource map[string]bool // the files of interpreted that are compiled
	// origins has the start of each compiled text, by the name that yaegi knows it by.
	origins sync.Map
}

func sessionOf(in *interp.Interp) *session {
	return interp.Local(in, func(in *interp.Interp) *session { return newSession(in, []string{"clrepl"}, false) })
}

func newSession(in *interp.Interp, args []string, isProgram bool) *session {
	s := &session{in: in, isProgram: isProgram, names: newNames(), hasSource: map[string]bool{}}
	s.init()
	s.yaegi = yaegi.New(yaegi.Options{Stdin: os.Stdin, Stdout: s.stream(in.Stdout), Stderr: &s.tracer, Args: args, Unrestricted: true})
	s.broken = s.usePackages(args)
	in.OnClose(func() error {
		s.close()
		return nil
	})
	return s
}

// parse reads source, which stands for the text at start, as a file with a name of its own: yaegi keeps imports by
// file name, and refuses one that it has seen.
func (s *session) parse(source string, start interp.Position) (*ast.File, error) {
	s.settle()
	s.units++
	name := unitPrefix + strconv.Itoa(s.units) + ".go"
	s.origins.Store(name, start)
	file, err := parser.ParseFile(s.yaegi.FileSet(), name, source, parser.DeclarationErrors)
	return file, cmp.Or(s.broken, s.placed(err, start))
}

// load compiles and initialises the Go file at path.
func (s *session) load(path string, runMain bool) error {
	text, err := s.in.ReadText(path)
	if err != nil {
		return err
	}
	_, start, err := s.in.Origin(path, []byte(text))
	if err != nil {
		return err
	}
	file, err := s.parse(text, start)
	if err != nil {
		return err
	} else if runMain && (file.Name.Name != "main" || file.Scope.Lookup("main") == nil) {
		return s.errorAt(file.Name.Pos(), "this is no program, as it lacks a func main in a package main")
	}
	if !runMain {
		hideMain(file)
	}
	if err := s.check(file, nil); err != nil {
		return err
	}
	return s.declare(file, start)
}

// declare compiles and initialises the declarations of file.
func (s *session) declare(file *ast.File, start interp.Position) error {
	err := s.rewrite(file, func(g *rewrite.Guard) { g.File(file) })
	if err == nil {
		err = s.execute(file, start)
	}
	s.names.noteFile(file, err == nil)
	return err
}

// hideMain renames func main, which yaegi would run again after each later text.
func hideMain(file *ast.File) {
	main := file.Scope.Lookup("main")
	ast.Inspect(file, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && id.Name == "main" && (main != nil && id.Obj == main || slices.Contains(file.Unresolved, id)) {
			id.Name = hiddenMain
		}
		return true
	})
	if main != nil {
		file.Scope.Objects[hiddenMain] = main
	}
}

const hiddenMain = "_clMain"

// eval runs declarations and statements. It gives the values of the last, and whether that is a call.
func (s *session) eval(text string, start interp.Position) (results []any, isCall bool, err error) {
	for _, piece := range rewrite.Split(text) {
		file, err := s.parse(piece.Source, start)
		if err == nil {
			hideMain(file)
			err = s.check(file, s.supply)
		}
		if at := start.Within(piece.Line, piece.Column); err == nil && piece.IsStatements {
			results, isCall, err = s.runStatements(file, at)
		} else if err == nil {
			results, isCall, err = nil, false, s.declare(file, at)
		}
		if err != nil {
			return nil, false, err
		}
	}
	return results, isCall, nil
}

// runStatements runs the body of the last declaration of file at the top level, where what it declares stays.
func (s *session) runStatements(file *ast.File, start interp.Position) (results []any, isCall bool, err error) {
	last := slices.IndexFunc(file.Decls, func(d ast.Decl) bool { _, ok := d.(*ast.FuncDecl); return ok })
	if last != len(file.Decls)-1 {
		return nil, false, s.errorAt(file.Decls[last].End()-1, "unexpected }")
	}
	body := file.Decls[last].(*ast.FuncDecl).Body
	declared := declaredBy(body)
	var final *ast.ExprStmt
	if n := len(body.List); n > 0 {
		final, _ = body.List[n-1].(*ast.ExprStmt)
	}
	if err := s.rewrite(file, func(g *rewrite.Guard) { g.TopLevel(body, topLevel) }); err != nil {
		return nil, false, err
	}
	file.Decls = file.Decls[:len(file.Decls)-1]
	// Each text has a function of its own for its results, as an abandoned one may yet call it.
	taken, keeper := new([]any), "_clKeep"+strconv.Itoa(s.units)
	var expression ast.Expr
	if final != nil && !isBuiltinStatement(final.X) {
		expression = final.X
		_, isCall = expression.(*ast.CallExpr)
		final.X = &ast.CallExpr{Fun: &ast.Ident{NamePos: final.Pos(), Name: keeper}, Args: []ast.Expr{expression}}
		s.provide(file, map[string]reflect.Value{keeper: reflect.ValueOf(func(values ...any) { *taken = values })})
	}
	if err := s.execute(file, start); err != nil {
		return nil, false, err
	}
	program, err := s.compile(body, start)
	if err != nil && isCall {
		final.X = expression // only the compiler knows whether a call has results
		program, err = s.compile(body, start)
	}
	if s.names.note("main", declared, err == nil); err != nil {
		return nil, false, err
	}
	if err := s.run(program); err != nil {
		return nil, false, err
	}
	results, *taken = *taken, nil
	return results, isCall, nil
}

func isBuiltinStatement(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && slices.ContainsFunc([]string{"close", "delete", "panic", "print", "println"}, func(name string) bool {
		return rewrite.IsPredeclared(call.Fun, name)
	})
}

func (s *session) execute(file *ast.File, start interp.Position) error {
	// Only at the import of an interpreted package does yaegi learn what variables other packages have made
	// meanwhile. Without one it would put this file's in the same places.
	addImport(file, "_", "cmp")
	program, err := s.compile(file, start)
	if err != nil {
		return err
	}
	return s.run(program)
}

func (s *session) compile(n ast.Node, start interp.Position) (program *yaegi.Program, err error) {
	defer func() {
		if caught := recover(); caught == "nil type" {
			err = s.placed(errors.New("yaegi cannot compile this; if it ranges over a number, write range int(n), and it cannot range over a function"), start)
		} else if strings.Contains(fmt.Sprint(caught), "CFG post-order panic: runtime error") {
			place, _, _ := strings.Cut(fmt.Sprint(caught), "CFG post-order")
			err = s.placed(errors.New(place+"yaegi cannot compile this; if it calls a generic function, give each argument by itself, and its type, as in slices.Max([]int(s))"), start)
		} else if caught != nil {
			err = s.placed(fmt.Errorf("yaegi cannot compile this: %v", caught), start)
		}
	}()
	program, err = s.yaegi.CompileAST(n)
	return program, s.placed(err, start)
}

func (s *session) run(program *yaegi.Program) error {
	return s.call(func() error {
		_, err := s.yaegi.Execute(program)
		if caught, ok := errors.AsType[yaegi.Panic](err); ok {
			return s.panicked(caught.Value)
		}
		return s.placed(err, interp.Position{})
	})
}

// provide makes values visible in file, and in its package from then on.
func (s *session) provide(file *ast.File, values map[string]reflect.Value) {
	s.units++
	path := "clrepl/values" + strconv.Itoa(s.units)
	_ = s.yaegi.Use(yaegi.Exports{path + "/values": values}) // it fails only for a path with no name
	addImport(file, ".", path)
}

func addImport(file *ast.File, name, path string) {
	at := file.Package
	spec := &ast.ImportSpec{Name: &ast.Ident{NamePos: at, Name: name}, Path: &ast.BasicLit{ValuePos: at, Kind: token.STRING, Value: strconv.Quote(path)}}
	if name != "." && name != "_" {
		file.Imports = append(file.Imports, spec)
	}
	file.Decls = slices.Insert(file.Decls, 0, ast.Decl(&ast.GenDecl{TokPos: at, Tok: token.IMPORT, Specs: []ast.Spec{spec}}))
}
