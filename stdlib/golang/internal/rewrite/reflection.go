package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"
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

// reflectionUses are the places where a script asks package reflect what it cannot know of the script's types. They
// deserve a warning only once the script gives reflect such a type.
type reflectionUses struct {
	mutex  sync.Mutex
	names  []token.Pos // that ask for names or methods
	fields []token.Pos // that could tell an unexported field from an exported one
	writes []token.Pos // that could change an element of a slice or a map
}

func (r *reflectionUses) add(places *[]token.Pos, pos token.Pos) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	*places = append(*places, pos)
}

func (r *reflectionUses) take(places *[]token.Pos) []token.Pos {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	taken := *places
	*places = nil
	return taken
}

// warn is called when reflect is given a value of the own type t.
func (r *reflectionUses) warn(host Host, t *dynamic.Type) {
	for _, pos := range r.take(&r.names) {
		host.Warn(pos, "package reflect sees a script's type as its underlying type, with no name and no methods; "+
			"use %T, a type switch or an interface")
	}
	if field := t.UnexportedField(); field != "" {
		for _, pos := range r.take(&r.fields) {
			host.Warn(pos, "package reflect sees "+field+" as exported, with an X before its name; export it, or skip "+
				"the fields whose json tag is \"-\"")
		}
	}
}

// warnOfCopy is called when reflect is given a copy of a value, as an interface within it holds the own type t.
func (r *reflectionUses) warnOfCopy(host Host, t *dynamic.Type) {
	for _, pos := range r.take(&r.writes) {
		host.Warn(pos, "package reflect may change only a copy, as it was given a value with "+t.Name+
			" in an interface; give it a pointer to the value")
	}
}

// noteMethod is told of each call of a compiled method, or of a method of an interface.
func (f *function) noteMethod(receiver types.Type, name string) {
	var aboutNames, aboutFields []string
	switch f.stored(receiver) {
	case reflect.TypeFor[reflect.Type]():
		aboutNames = []string{
			"Method",
			"Methods",
			"MethodByName",
			"NumMethod",
			"Name",
			"String",
			"PkgPath",
			"Implements",
		}
		aboutFields = []string{"Field", "Fields", "FieldByName"}
	case reflect.TypeFor[reflect.Value]():
		aboutNames = []string{"Method", "Methods", "MethodByName", "NumMethod"}
		aboutFields = []string{"Fields", "FieldByName", "CanSet", "CanInterface"}
		if strings.HasPrefix(name, "Set") || name == "Clear" {
			f.reflection.add(&f.reflection.writes, f.pos)
		}
	}
	if slices.Contains(aboutNames, name) {
		f.reflection.add(&f.reflection.names, f.pos)
	}
	if slices.Contains(aboutFields, name) {
		f.reflection.add(&f.reflection.fields, f.pos)
	}
}

// noteIdentity is told of each value that is compared as an interface, or converted to one. For a reflect.Type the
// conversion is nearly always to print its name.
func (f *function) noteIdentity(t types.Type) {
	if f.stored(t) == reflect.TypeFor[reflect.Type]() {
		f.reflection.add(&f.reflection.names, f.pos)
	}
}
