package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
)

// reflectedName evaluates reflect.TypeOf(x).String() or reflect.TypeOf(x).Name(), if e is one. There x is still at
// hand, and its box knows the name.
func (f *function) reflectedName(e *ast.CallExpr) (operand, bool) {
	method, ok := e.Fun.(*ast.SelectorExpr)
	if !ok || method.Sel.Name != "String" && method.Sel.Name != "Name" {
		return operand{}, false
	}
	inner, ok := method.X.(*ast.CallExpr)
	if !ok {
		return operand{}, false
	}
	callee, ok := typeutil.Callee(f.Info, inner).(*types.Func)
	if !ok || callee.FullName() != "reflect.TypeOf" {
		return operand{}, false
	}
	isBare := method.Sel.Name == "Name"
	name := func(x any) string {
		box, isBox := dynamic.Unbox(x)
		switch {
		case isBox && isBare:
			return box.Type.BareName
		case isBox:
			return box.Type.Name
		case isBare:
			return reflect.TypeOf(x).Name()
		}
		return reflect.TypeOf(x).String()
	}
	return f.perform(f.native(name, []types.Type{stringType}, f.convert(f.operands(inner.Args)[0], anyType)))[0], true
}

// reflectionUses are the places where a script asks package reflect for names or methods. They deserve a warning only
// once the script gives reflect one of its own types.
type reflectionUses struct {
	isCertain bool // the static type of an argument shows that it does

	mutex  sync.Mutex
	places []token.Pos
}

func (r *reflectionUses) add(pos token.Pos) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.places = append(r.places, pos)
}

func (r *reflectionUses) warn(host Host) {
	r.mutex.Lock()
	places := r.places
	r.places = nil
	r.mutex.Unlock()
	for _, pos := range places {
		host.Warn(pos, "package reflect sees a script's type as its underlying type, with no name, no methods, and an X "+
			"before each unexported field; use %T, a type switch or an interface")
	}
}

func (r *reflectionUses) warnIfCertain(host Host) {
	if r.isCertain {
		r.warn(host)
	}
}

func (f *function) isReflectType(t types.Type) bool {
	return f.stored(t) == reflect.TypeFor[reflect.Type]()
}

// noteMethod is told of each call of a compiled method, or of a method of an interface.
func (f *function) noteMethod(receiver types.Type, name string) {
	aboutMethods := slices.Contains([]string{"Method", "Methods", "MethodByName", "NumMethod"}, name)
	aboutNames := slices.Contains([]string{"Name", "String", "PkgPath", "Implements"}, name)
	if f.isReflectType(receiver) && (aboutMethods || aboutNames) ||
		f.stored(receiver) == reflect.TypeFor[reflect.Value]() && aboutMethods {
		f.reflection.add(f.pos)
	}
}

// noteIdentity is told of each value that is compared as an interface, or converted to one. For a reflect.Type the
// conversion is nearly always to print its name.
func (f *function) noteIdentity(t types.Type) {
	if f.isReflectType(t) {
		f.reflection.add(f.pos)
	}
}
