package rewrite

import (
	"encoding"
	"encoding/gob"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
	"github.com/clrepl/clrepl/stdlib/golang/internal/symbols"
)

// This file decides what compiled code gets for an argument of type any, and warns where that is not enough.
// Code that only keeps, compares or prints a value gets its box. All other code gets the value itself, which has no
// name and no methods.

// keepers are the packages that get boxes.
var keepers = []string{
	"container/heap",
	"container/list",
	"container/ring",
	"context",
	"errors",
	"fmt",
	"log",
	"log/slog",
	"sync",
	"sync/atomic",
}

func keepsBoxes(function *types.Func) bool {
	path := function.Pkg().Path()
	if path == "fmt" && strings.Contains(strings.ToLower(function.Name()), "scan") {
		return false
	}
	return slices.Contains(keepers, path) || path == "reflect" && function.Name() == "DeepEqual"
}

// soughtBy gives the interfaces that a compiled function looks for in its arguments and in all that they contain.
func soughtBy(function *types.Func) []reflect.Type {
	name := function.Name()
	reads := strings.HasPrefix(name, "Unmarshal") || strings.HasPrefix(name, "Decode")
	either := func(writer, reader reflect.Type) reflect.Type {
		if reads {
			return reader
		}
		return writer
	}
	text := either(reflect.TypeFor[encoding.TextMarshaler](), reflect.TypeFor[encoding.TextUnmarshaler]())
	switch function.Pkg().Path() {
	case "encoding/json", "log/slog":
		return []reflect.Type{either(reflect.TypeFor[json.Marshaler](), reflect.TypeFor[json.Unmarshaler]()), text}
	case "encoding/xml":
		attribute := either(reflect.TypeFor[xml.MarshalerAttr](), reflect.TypeFor[xml.UnmarshalerAttr]())
		return []reflect.Type{
			either(reflect.TypeFor[xml.Marshaler](), reflect.TypeFor[xml.Unmarshaler]()),
			text,
			attribute,
		}
	case "encoding/gob":
		binary := either(reflect.TypeFor[encoding.BinaryMarshaler](), reflect.TypeFor[encoding.BinaryUnmarshaler]())
		return []reflect.Type{either(reflect.TypeFor[gob.GobEncoder](), reflect.TypeFor[gob.GobDecoder]()), binary}
	case "text/template", "html/template":
		return []reflect.Type{reflect.TypeFor[fmt.Stringer](), reflect.TypeFor[error]()}
	case "fmt":
		return []reflect.Type{reflect.TypeFor[fmt.Scanner]()}
	}
	return nil
}

// A handover is one place at which a compiled function is given values without their boxes.
type handover struct {
	program *Program
	pos     token.Pos
	pkg     string
	sought  []reflect.Type
}

func (f *function) handoverTo(function *types.Func) handover {
	return handover{f.Program, f.pos, function.Pkg().Path(), soughtBy(function)}
}

// compiledCallee gives the call of a compiled function, whose value takes its receiver first if it is a method.
func (f *function) compiledCallee(function *types.Func, value reflect.Value, s *types.Signature) invocation {
	switch {
	case function.FullName() == "(*flag.FlagSet).PrintDefaults":
		value = reflect.ValueOf(dynamic.Flags{Recovered: f.host.Recovered}.PrintDefaults)
	case function.FullName() == "log/slog.NewJSONHandler":
		f.logsJSON.Store(true)
	case !slices.ContainsFunc(slices.Collect(value.Type().Ins()), holdsAny):
	case !keepsBoxes(function):
		open, reveal := f.handoverTo(function).open, dynamic.RevealWith
		if function.Pkg().Path() == "encoding/json" {
			reveal = dynamic.RevealForJSON
		}
		value = changingArguments(value, func(args []reflect.Value) {
			for i, arg := range args {
				if holdsAny(arg.Type()) && !arg.IsNil() {
					args[i] = reflect.ValueOf(reveal(arg.Interface(), open))
				}
			}
		})
	case function.Pkg().Path() == "log/slog":
		value = changingArguments(value, f.handoverTo(function).warnOfLogged)
	case s.Variadic() && (function.Pkg().Path() == "fmt" || function.Pkg().Path() == "log"):
		hasFormat := strings.HasSuffix(function.Name(), "f")
		value = changingArguments(value, func(args []reflect.Value) { prepareToPrint(args, hasFormat) })
	}
	call := invocationOf(f.compiledValue(value, s), s)
	call.compiled = function
	return call
}

// holdsAny reports whether t is any, or a slice or map of any.
func holdsAny(t reflect.Type) bool {
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	return t.Kind() == reflect.Interface && t.NumMethod() == 0
}

func changingArguments(function reflect.Value, change func(args []reflect.Value)) reflect.Value {
	return reflect.MakeFunc(function.Type(), func(args []reflect.Value) []reflect.Value {
		change(args)
		return dynamic.Call(function, args)
	})
}

// prepareToPrint sees to what fmt decides before it calls a box's Format: what %T and %p print, the width that a
// * stands for, and that Print puts no space beside a string.
func prepareToPrint(args []reflect.Value, hasFormat bool) {
	last := len(args) - 1
	operands := slices.Clone(args[last].Interface().([]any))
	args[last] = reflect.ValueOf(operands)
	if hasFormat {
		args[last-1] = reflect.ValueOf(dynamic.Reformat(args[last-1].String(), operands))
		return
	}
	for i, x := range operands {
		if box, isBox := dynamic.Unbox(x); isBox && box.Type.Stored.Kind() == reflect.String {
			operands[i] = fmt.Sprint(x)
		}
	}
}

// open gives what the function gets for a box: a wrapper with the method that it seeks, or else the value.
// A warning that could not be given before the script ran, as no [flow] led to the type, is given now.
func (h handover) open(box dynamic.Box) any {
	if sought := h.foundIn(box.Type); sought != nil {
		if wrapper := symbols.WrapperFor(sought); wrapper != nil {
			return box.Wrap(wrapper).Addr().Interface()
		}
		return box.Any()
	}
	h.warnOf(box.Type)
	if h.pkg == "lisp" || strings.Contains(h.pkg, ".") { // the host's code, which may look for an error
		return box.Open()
	}
	return box.Value
}

// warnOfLogged gives the warnings of a call of package slog that could not be given before the script ran.
func (h handover) warnOfLogged(args []reflect.Value) {
	last := args[len(args)-1].Interface()
	values, isList := last.([]any)
	if !isList {
		values = []any{last}
	}
	for _, x := range values {
		if box, isBox := dynamic.Unbox(x); isBox {
			h.warnOf(box.Type)
		}
	}
}

// usesMethodOf reports whether the function leaves a whole argument of type t to a method, and so does not look inside.
func (h handover) usesMethodOf(t *dynamic.Type) bool {
	_, hasLogValue := t.Method("LogValue")
	_, isError := t.Method("Error")
	return h.foundIn(t) != nil || h.pkg == "log/slog" && (hasLogValue || isError)
}

// warnOf gives all the warnings for an argument of type t.
func (h handover) warnOf(t *dynamic.Type) {
	switch {
	case h.pkg == "reflect":
		h.program.reflection.warn(h.program.host, t)
	case h.pkg == "log/slog" && !h.program.logsJSON.Load(): // the text handler prints with fmt, which misses nothing
	case !h.usesMethodOf(t):
		h.warn(t)
	}
}

// foundIn gives the interface that the function would use for a whole argument of type t, or nil.
func (h handover) foundIn(t *dynamic.Type) reflect.Type {
	if strings.HasSuffix(h.pkg, "/template") && t.HasStruct {
		return nil // a template wants the fields
	}
	for _, sought := range h.sought {
		if _, found := t.Method(sought.Method(0).Name); found {
			return sought
		}
	}
	return nil
}

// warn warns of each type within an argument of type t that has a method which the function would miss.
func (h handover) warn(t *dynamic.Type) {
	if len(h.sought) == 0 || !t.IsOwn {
		return
	}
	if field := t.UnexportedField(); field != "" && h.pkg == "encoding/gob" {
		h.program.host.Warn(h.pos, fmt.Sprintf("encoding/gob will take %s for an exported field, as the type is "+
			"interpreted; copy the exported fields to a type of their own", field))
	}
	if t.Stored.Kind() == reflect.Pointer {
		t = t.Elem
	}
	seen := map[*dynamic.Type]bool{t: true}
	for pending := visibleParts(t); len(pending) > 0; pending = pending[1:] {
		part := pending[0]
		if part == nil || seen[part] {
			continue
		}
		seen[part] = true
		at := slices.IndexFunc(h.sought, func(sought reflect.Type) bool { return declares(part, sought) })
		if at < 0 {
			pending = append(pending, visibleParts(part)...)
			continue
		}
		h.program.host.Warn(h.pos, fmt.Sprintf("%s will not find the method %s of %s within %s, as the type is "+
			"interpreted; use a plain type there, such as string, and convert it yourself",
			h.pkg, h.sought[at].Method(0).Name, part.Name, t.Name))
	}
}

func declares(t *dynamic.Type, sought reflect.Type) bool {
	return slices.Contains(t.Declares, sought.Method(0).Name)
}

// visibleParts gives the types within t that an encoder would reach. Some may be nil.
func visibleParts(t *dynamic.Type) []*dynamic.Type {
	all := []*dynamic.Type{t.Key, t.Elem}
	for i, field := range t.Fields {
		if (field.IsExported || field.IsEmbedded) && t.Stored.Field(i).Tag.Get("json") != "-" {
			all = append(all, field.Type)
		}
	}
	return all
}

// handedArguments are the arguments of one handover.
type handedArguments struct {
	handover
	values []ast.Expr
	own    []*dynamic.Type // the types of those that are the script's and no interfaces
}

// noteArguments is told of each call of a compiled function.
func (f *function) noteArguments(function *types.Func, values []ast.Expr, args []operand) {
	looksInside := !keepsBoxes(function) || function.Pkg().Path() == "log/slog"
	if !looksInside || !slices.ContainsFunc(typesOf(function.Signature().Params()), f.holdsAny) {
		return
	}
	handed := handedArguments{handover: f.handoverTo(function)}
	params := typesOf(function.Signature().Params())
	for i, arg := range args {
		if !f.holdsAny(params[min(i, len(params)-1)]) {
			continue
		}
		if len(values) == len(args) {
			handed.values = append(handed.values, values[i])
		}
		if !arg.isNil() && !types.IsInterface(arg.typ) && f.isOwn(arg.typ) {
			handed.own = append(handed.own, f.describe(arg.typ))
		}
	}
	f.handed = append(f.handed, handed)
}

// warnOfArguments gives the warnings that can be known before file runs. The types must have their methods by now.
func (u *unit) warnOfArguments(file *ast.File) {
	if len(u.handed) == 0 {
		return
	}
	flow := u.flowOf(file)
	for _, handed := range u.handed {
		for _, t := range handed.own {
			handed.warnOf(t)
		}
		for _, value := range handed.values {
			flow.follow(handed.handover, source{value, anyType}, map[types.Object]bool{})
		}
	}
}

func (p *Program) holdsAny(t types.Type) bool { return holdsAny(p.stored(t)) }

// upgrades has methods that the standard library looks for beside those of an interface, and that change what it does.
var upgrades = map[string][]string{
	"flag.Value":          {"IsBoolFlag"},
	"http.ResponseWriter": {"Unwrap", "Hijack"},
	"fs.FS":               {"ReadDir", "Glob", "Sub"},
	"fs.File":             {"ReadDir"},
}

func (f *function) warnOfUpgrades(own, target *dynamic.Type) {
	for _, name := range upgrades[target.Name] {
		if slices.Contains(own.Declares, name) || own.Elem != nil && slices.Contains(own.Elem.Declares, name) {
			f.host.Warn(f.pos, fmt.Sprintf("compiled code will not find the method %s of %s, as it is not one of %s; "+
				"use a compiled type here, or call the method yourself", name, own.Name, target.Name))
		}
	}
}
