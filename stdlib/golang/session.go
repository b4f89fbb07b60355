package golang

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"strconv"
	"strings"
	"sync"

	yaegi "github.com/traefik/yaegi/interp"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/golang/internal/check"
	"github.com/clrepl/clrepl/stdlib/golang/internal/rewrite"
)

// A session is one Go program beside a Lisp interpreter. Each text is parsed, type-checked, rewritten, compiled by
// yaegi and run. Unless a field says otherwise, only the Lisp interpreter's goroutine uses it.
type session struct {
	in        *interp.Interp
	args      []string
	isProgram bool

	supervisor
	tracer
	program  *rewrite.Program
	packages map[string]library // by path, once a script has asked for it
	imports  map[string]string  // the paths that package main has imported, by name
	failed   map[string]bool    // the names of package main whose last definition failed
	units    int
	// origins has the start of each text, by its name in the file set.
	origins sync.Map
	// warned has the warnings that have been given, which any goroutine may add to.
	warned sync.Map
}

func sessionOf(in *interp.Interp) *session {
	return interp.Local(in, func(in *interp.Interp) *session { return newSession(in, []string{"clrepl"}, false) })
}

func newSession(in *interp.Interp, args []string, isProgram bool) *session {
	s := &session{
		in: in, args: args, isProgram: isProgram,
		packages: map[string]library{}, imports: map[string]string{}, failed: map[string]bool{},
	}
	s.init()
	s.program = rewrite.NewProgram(check.New(s.library), rewrite.Host{
		Compile:   s.compile,
		Register:  s.register,
		Enter:     s.enter,
		Epoch:     &s.epoch,
		Stop:      func() { s.leave(errStopped) },
		Spawn:     s.spawn,
		Recovered: func() { s.takeTrace() },
		Warn:      s.warn,
		Stderr:    s.stream(in.Stderr),
	})
	in.OnClose(func() error {
		s.close()
		return nil
	})
	return s
}

// parse reads source, which stands for the text at start.
func (s *session) parse(source string, start interp.Position) (*ast.File, error) {
	s.settle()
	s.units++
	name := unitPrefix + strconv.Itoa(s.units) + ".go"
	s.origins.Store(name, start)
	file, err := parser.ParseFile(s.program.Files, name, source, 0)
	return file, s.placed(err)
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
	if rest, ok := strings.CutPrefix(text, "#!"); ok {
		text = "//" + rest
	}
	file, err := s.parse(text, start)
	if err != nil {
		return err
	}
	if runMain && (file.Name.Name != "main" || !check.TopLevelNames(file)["main"]) {
		return s.errorAt(file.Name.Pos(), "this is no program, as it lacks a func main in a package main")
	}
	unit, err := s.checkFile(file)
	if err == nil {
		_, err = s.run(unit, runMain)
	}
	return err
}

// eval runs declarations and statements. It gives the values of the last, and whether that is a call.
func (s *session) eval(text string, start interp.Position) (results []any, isCall bool, err error) {
	for _, piece := range rewrite.Split(text) {
		file, err := s.parse(piece.Source, start)
		if err != nil {
			return nil, false, err
		}
		var entry *ast.FuncDecl
		if piece.IsStatements {
			if len(file.Decls) > 1 {
				return nil, false, s.errorAt(file.Decls[0].End()-1, "unexpected }")
			}
			entry = file.Decls[0].(*ast.FuncDecl)
		}
		unit, err := s.checkEntry(file, entry)
		if err != nil {
			return nil, false, err
		}
		if results, err = s.run(unit, false); err != nil {
			return nil, false, err
		}
		isCall = entry != nil && endsInCall(entry.Body)
	}
	return results, isCall, nil
}

func endsInCall(body *ast.BlockStmt) bool {
	if len(body.List) == 0 {
		return false
	}
	last, isExpression := body.List[len(body.List)-1].(*ast.ExprStmt)
	if !isExpression {
		return false
	}
	_, isCall := last.X.(*ast.CallExpr)
	return isCall
}

// run compiles and runs a text that has been checked.
func (s *session) run(unit *check.Unit, withMain bool) ([]any, error) {
	start, err := s.program.Add(unit, withMain)
	s.noteDefinitions(unit.File, err)
	if err != nil {
		return nil, s.placed(err)
	}
	unit.Keep()
	results := new([]any) // of its own, as code that is left behind may yet set it
	if err := s.call(func() error {
		*results = start()
		return nil
	}); err != nil {
		return nil, err
	}
	return *results, nil
}

// compile is rewrite.Host's Compile.
func (s *session) compile(source string, symbols map[string]reflect.Value) (map[string]reflect.Value, error) {
	interpreter := yaegi.New(yaegi.Options{Stderr: &s.tracer, Unrestricted: true})
	if err := interpreter.Use(yaegi.Exports{rewrite.SymbolsPath + "/" + rewrite.SymbolsPath: symbols}); err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(interpreter.FileSet(), "rewritten.go", source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	program, err := interpreter.CompileAST(file)
	if err != nil {
		return nil, err
	}
	if _, err := interpreter.Execute(program); err != nil {
		return nil, err
	}
	return interpreter.Symbols(rewrite.PackageName)[rewrite.PackageName], nil
}

// warn is rewrite.Host's Warn.
func (s *session) warn(pos token.Pos, message string) {
	line := fmt.Sprintf("%s: warning: %s", s.position(pos), message)
	if _, given := s.warned.LoadOrStore(line, true); !given {
		fmt.Fprintln(s.stream(s.in.Stderr), line)
	}
}
