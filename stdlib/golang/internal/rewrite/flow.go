package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
)

// A flow tells, before a text runs, which of the script's types are in the interfaces of an expression. It follows
// literals, variables, parameters and ranges. A variable that the text assigns again, or asks for its type, may not hold
// what it was given when it is used. So it is not followed, and any warning is left to the call.
type flow struct {
	*Program
	sources map[types.Object][]source
	unsure  map[types.Object]bool
}

// A source is an expression whose value is put in a place of the type slot.
type source struct {
	value ast.Expr
	slot  types.Type
}

func (p *Program) flowOf(file *ast.File) *flow {
	w := &flow{p, map[types.Object][]source{}, map[types.Object]bool{}}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.ValueSpec:
			if len(node.Names) == len(node.Values) {
				for i, name := range node.Names {
					w.noteAssignment(name, node.Values[i])
				}
			}
		case *ast.AssignStmt:
			for i, place := range node.Lhs {
				if len(node.Lhs) == len(node.Rhs) {
					w.noteAssignment(place, node.Rhs[i])
				} else {
					w.doubt(place)
				}
			}
		case *ast.RangeStmt:
			if node.Value != nil {
				w.noteRange(node)
			}
		case *ast.CallExpr:
			w.noteCall(node)
		case *ast.TypeAssertExpr:
			w.doubt(node.X)
		case *ast.UnaryExpr:
			if node.Op == token.AND && types.IsInterface(w.typeOf(node.X)) {
				w.doubt(node.X)
			}
		}
	}
	return w
}

func (w *flow) typeOf(e ast.Expr) types.Type {
	if t := w.Info.TypeOf(e); t != nil {
		return t
	}
	return types.Typ[types.Invalid]
}

func (w *flow) add(variable types.Object, value ast.Expr, slot types.Type) {
	w.sources[variable] = append(w.sources[variable], source{value, slot})
}

// doubt stops the following of the variable that e is, or is a part of.
func (w *flow) doubt(e ast.Expr) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		w.unsure[w.Info.Uses[e]] = true
	case *ast.SelectorExpr:
		w.doubt(e.X)
	case *ast.IndexExpr:
		w.doubt(e.X)
	case *ast.StarExpr:
		w.doubt(e.X)
	}
}

func (w *flow) noteAssignment(place, value ast.Expr) {
	switch place := place.(type) {
	case *ast.Ident:
		if variable := w.Info.Defs[place]; variable != nil {
			w.add(variable, value, variable.Type())
			return
		}
	case *ast.IndexExpr: // m["key"] = value is how a map is filled
		name, isName := place.X.(*ast.Ident)
		if isName && is[*types.Map](w.typeOf(name)) && w.Info.Types[place.Index].Value != nil {
			w.add(w.Info.Uses[name], value, elem(w.typeOf(name)))
			return
		}
	case *ast.SelectorExpr: // and s.Field = value is how a struct is
		name, isName := place.X.(*ast.Ident)
		if selection := w.Info.Selections[place]; isName && selection != nil && len(selection.Index()) == 1 {
			fields, isStruct := under[*types.Struct](pointee(selection.Recv()))
			if isStruct && isEncoded(fields, selection.Index()[0]) {
				w.add(w.Info.Uses[name], value, selection.Type())
			}
			return
		}
	}
	w.doubt(place)
}

func (w *flow) noteRange(loop *ast.RangeStmt) {
	name, isName := loop.Value.(*ast.Ident)
	if isName && w.Info.Defs[name] != nil {
		w.add(w.Info.Defs[name], loop.X, types.Typ[types.Invalid]) // the collection itself enters no interface
	} else {
		w.doubt(loop.Value)
	}
}

func (w *flow) noteCall(call *ast.CallExpr) {
	callee := typeutil.StaticCallee(w.Info, call)
	if callee == nil || w.Declarations[callee.Origin()] == nil {
		return
	}
	args, signature := call.Args, callee.Origin().Signature()
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		if selection := w.Info.Selections[selector]; selection != nil && selection.Kind() == types.MethodExpr {
			args = args[1:]
		}
	}
	last := signature.Params().Len() - 1
	for i, arg := range args {
		param := signature.Params().At(min(i, last))
		if signature.Variadic() && i >= last && !call.Ellipsis.IsValid() {
			w.add(param, arg, elem(param.Type()))
		} else {
			w.add(param, arg, param.Type())
		}
	}
}

// follow warns of the script's types that reach h from s. seen has the variables that have been followed.
func (w *flow) follow(h handover, s source, seen map[types.Object]bool) {
	if t, _ := w.described.At(w.typeOf(s.value)).(*dynamic.Type); t != nil && t.IsOwn && !t.IsInterface() {
		if h.usesMethodOf(t) {
			return
		}
		if _, isGeneric := s.slot.(*types.TypeParam); types.IsInterface(s.slot) && !isGeneric {
			h.warnOf(t)
		}
	}
	for _, inner := range w.sourcesOf(s.value, seen) {
		w.follow(h, inner, seen)
	}
}

func (w *flow) sourcesOf(e ast.Expr, seen map[types.Object]bool) []source {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if variable := w.Info.Uses[e]; !seen[variable] && !w.unsure[variable] {
			seen[variable] = true
			return w.sources[variable]
		}
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return w.sourcesOf(e.X, seen)
		}
	case *ast.CallExpr:
		if w.Info.Types[e.Fun].IsType() && types.IsInterface(w.typeOf(e)) {
			return []source{{e.Args[0], w.typeOf(e)}}
		}
	case *ast.CompositeLit:
		return w.elementsOf(e)
	}
	return nil
}

func isEncoded(t *types.Struct, field int) bool {
	return t.Field(field).Exported() && reflect.StructTag(t.Tag(field)).Get("json") != "-"
}

// elementsOf gives the parts of a literal that an encoder would reach.
func (w *flow) elementsOf(literal *ast.CompositeLit) []source {
	var all []source
	for i, value := range literal.Elts {
		var key *ast.Ident
		if pair, isPair := value.(*ast.KeyValueExpr); isPair {
			key, _ = pair.Key.(*ast.Ident)
			value = pair.Value
		}
		switch t := pointee(w.typeOf(literal)).Underlying().(type) {
		case *types.Struct:
			for j := range t.NumFields() {
				field := t.Field(j)
				isMeant := key == nil && j == i || key != nil && key.Name == field.Name()
				if isMeant && isEncoded(t, j) {
					all = append(all, source{value, field.Type()})
				}
			}
		case interface{ Elem() types.Type }:
			all = append(all, source{value, t.Elem()})
		}
	}
	return all
}
