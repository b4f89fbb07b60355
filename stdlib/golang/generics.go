package golang

import (
	"cmp"
	"embed"
	"go/ast"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/golang/internal/rewrite"
)

// interpreted has generic functions, which yaegi can only have as source.
//
//go:embed interpreted
var interpreted embed.FS

// rewrite has guard do its work on file, and provides what the result needs.
func (s *session) rewrite(file *ast.File, guard func(*rewrite.Guard)) error {
	imports := importsOf(file)
	ast.Inspect(file, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok {
			call.Fun = instanceOf(call.Fun, imports)
		}
		return true
	})
	g := &rewrite.Guard{
		Register:   func(f rewrite.Function) int { return s.register(f, s.yaegi.FileSet().Position(f.Pos)) },
		IsConstant: func(name string) bool { return s.names.isConstant(file, name) },
		IsPackage:  func(name string) bool { return imports[name] != "" || s.names.isLoaded(name) },
		IsDeclared: func(name string) bool { return s.names.declared[file.Name.Name][name] != undeclared },
	}
	guard(g)
	addImport(file, ".", guardPath)
	paths := slices.Collect(maps.Values(imports))
	return cmp.Or(s.useSource("builtin", g.UsesBuiltins), s.useSource("maps", slices.Contains(paths, "maps")),
		s.useSource("slices", slices.Contains(paths, "slices")))
}

func (s *session) useSource(name string, needed bool) error {
	if !needed || s.hasSource[name] {
		return nil
	}
	s.hasSource[name] = true
	text, err := interpreted.ReadFile("interpreted/" + name + ".go.txt")
	if err != nil {
		return err
	}
	file, err := s.parse(string(text), interp.Position{})
	if err != nil {
		return err
	}
	return s.execute(file, interp.Position{})
}

// instanceOf makes opencl.ReadAll[float32] one name, which bindingPackage defines.
func instanceOf(f ast.Expr, imports map[string]string) ast.Expr {
	index, ok := f.(*ast.IndexExpr)
	if !ok {
		return f
	}
	generic, isMember := index.X.(*ast.SelectorExpr)
	element, isNamed := index.Index.(*ast.Ident)
	if !isMember || !isNamed {
		return f
	} else if from, ok := generic.X.(*ast.Ident); !ok || from.Obj != nil || imports[from.Name] != bindingPath {
		return f
	}
	generic.Sel.Name += "[" + cmp.Or(map[string]string{"byte": "uint8", "rune": "int32"}[element.Name], element.Name) + "]"
	return generic
}
