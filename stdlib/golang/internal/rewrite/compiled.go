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

func decodes(function *types.Func) bool {
	return strings.HasPrefix(function.Name(), "Unmarshal") || strings.HasPrefix(function.Name(), "Decode")
}

// soughtBy gives the interfaces that a compiled function looks for in its arguments and in all that they contain.
func soughtBy(function *types.Func) []reflect.Type {
	either := func(writer, reader reflect.Type) reflect.Type {
		if decodes(function) {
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
	name    string // of the function
	sought  []reflect.Type
}

func (f *function) handoverTo(function *types.Func) handover {
	return handover{f.Program, f.pos, function.Pkg().Path(), function.Name(), soughtBy(function)}
}

// compiledCallee gives the call of a compiled function, whose value takes its receiver first if it is a method.
func (f *function) compiledCallee(function *types.Func, value reflect.Value, s *types.Signature) invocation {
	switch {
	case function.FullName() == "(*flag.FlagSet).PrintDefaults":
		value = reflect.ValueOf(dynamic.Flags{Recovered: f.host.Recovered}.PrintDefaults)
	case function.FullName() == "(*flag.FlagSet).Parse":
		value = reflect.ValueOf(dynamic.Flags{Recovered: f.host.Recovered}.Parse)
	case function.FullName() == "log/slog.NewJSONHandler":
		f.logsJSON.Store(true)
	case !slices.ContainsFunc(slices.Collect(value.Type().Ins()), holdsAny):
	case !keepsBoxes(function):
		h := f.handoverTo(function)
		if decodes(function) && h.isEncoding() {
			value = h.decoding(value)
		} else {
			value = changingArguments(value, h.reveal)
		}
	case function.Pkg().Path() == "log/slog":
		value = changingArguments(value, f.handoverTo(function).warnOfLogged)
	case s.Variadic() && (function.Pkg().Path() == "fmt" || function.Pkg().Path() == "log"):
		value = changingArguments(value, func(args []reflect.Value) { prepareToPrint(function.Name(), args) })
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
func prepareToPrint(function string, args []reflect.Value) {
	last := len(args) - 1
	operands := slices.Clone(args[last].Interface().([]any))
	args[last] = reflect.ValueOf(operands)
	if strings.HasSuffix(function, "f") {
		args[last-1] = reflect.ValueOf(dynamic.Reformat(args[last-1].String(), operands, function == "Errorf"))
		return
	}
	for i, x := range operands {
		if box, isBox := dynamic.Unbox(x); isBox && box.Type.Stored.Kind() == reflect.String {
			operands[i] = fmt.Sprint(x)
		}
	}
}

// isEncoding reports whether the function reads or writes all that its argument leads to.
func (h handover) isEncoding() bool { return len(h.sought) > 0 && h.pkg != "fmt" }

// reorders reports whether the function only moves the elements of a slice. It must get the slice itself, and no copy
// in which they are out of their boxes.
func (h handover) reorders() bool {
	return h.pkg == "sort" || h.pkg == "reflect" && h.name == "Swapper"
}

// reveal takes the arguments of a call out of their boxes.
func (h handover) reveal(args []reflect.Value) {
	for i, arg := range args {
		if !holdsAny(arg.Type()) || arg.IsNil() {
			continue
		}
		whole, isBox := dynamic.Unbox(arg.Interface())
		if h.reorders() {
			if isBox {
				args[i] = reflect.ValueOf(whole.Value)
			}
			continue
		}
		open := func(box dynamic.Box) any {
			if h.pkg == "reflect" && h.name == "ValueOf" && box.Type != whole.Type {
				h.program.reflection.warnOfCopy(h.program.host, box.Type)
			}
			if h.isTemplate() && (box.Type != whole.Type || printsDot(args[0])) {
				h.warnIfPrintable(box.Type)
			}
			return h.open(box)
		}
		revealer := dynamic.Revealer{Open: open, Skips: h.skips, FollowsPointers: h.isEncoding()}
		args[i] = reflect.ValueOf(revealer.Copy(arg.Interface()))
	}
}

// decoding gives the script's version of a decoder, which has one argument of type any and gives an error.
func (h handover) decoding(decoder reflect.Value) reflect.Value {
	at := slices.IndexFunc(slices.Collect(decoder.Type().Ins()), holdsAny)
	return reflect.MakeFunc(decoder.Type(), func(args []reflect.Value) []reflect.Value {
		target := args[at].Interface()
		revealed, restore := dynamic.Revealer{Open: h.open, Skips: h.skips, FollowsPointers: true}.InPlace(target)
		defer restore()
		args[at] = reflect.ValueOf(&revealed).Elem()
		results := decoder.Call(args)
		err, _ := reflect.TypeAssert[error](results[0])
		dynamic.NameTypesIn(err, target)
		return results
	})
}

// open gives what the function gets for a box: a wrapper with the method that it seeks, or else the value.
// A warning that could not be given before the script ran, as no [flow] led to the type, is given now.
func (h handover) open(box dynamic.Box) any {
	if sought := h.foundIn(box.Type); sought != nil {
		if wrappers := symbols.WrappersFor(sought); wrappers != nil {
			return wrappers.Wrap(box).Addr().Interface()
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
	if !h.program.logsJSON.Load() {
		return
	}
	check := func(box dynamic.Box) any {
		if h.usesMethodOf(box.Type) {
			return box
		}
		h.warnOf(box.Type)
		return box.Value
	}
	dynamic.Revealer{Open: check, Skips: h.skips, FollowsPointers: true}.Copy(args[len(args)-1].Interface())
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
	case h.pkg == "encoding/gob" && strings.HasPrefix(h.name, "Register"):
		h.program.host.Warn(h.pos, "encoding/gob will decode "+t.Name+" in an interface as its underlying type, "+
			"as the type is interpreted; give the message a field for each type in place of the interface")
	case h.pkg == "log/slog" && !h.program.logsJSON.Load(): // the text handler prints with fmt, which misses nothing
	case !h.usesMethodOf(t):
		h.warn(t)
	}
}

// foundIn gives the interface that the function would use for a whole argument of type t, or nil.
func (h handover) foundIn(t *dynamic.Type) reflect.Type {
	if h.isTemplate() && t.HasStruct {
		return nil // a template wants the fields
	}
	return h.soughtIn(t)
}

// soughtIn gives the first interface that the function seeks and that t implements, or nil.
func (h handover) soughtIn(t *dynamic.Type) reflect.Type {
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
	h.warnOfIsZero(t)
	seen := map[*dynamic.Type]bool{t: true}
	for pending := h.visibleParts(t); len(pending) > 0; pending = pending[1:] {
		part := pending[0]
		if part == nil || seen[part] {
			continue
		}
		seen[part] = true
		at := slices.IndexFunc(h.sought, func(sought reflect.Type) bool { return declares(part, sought) })
		if at < 0 {
			h.warnOfIsZero(part)
			pending = append(pending, h.visibleParts(part)...)
			continue
		}
		h.program.host.Warn(h.pos, fmt.Sprintf("%s will not find the method %s of %s within %s, as the type is "+
			"interpreted; use a plain type there, such as string, and convert it yourself",
			h.pkg, h.sought[at].Method(0).Name, part.Name, t.Name))
	}
}

// warnOfIsZero warns of each field of t that JSON is to leave out if a method of the script says that it is zero.
func (h handover) warnOfIsZero(t *dynamic.Type) {
	if h.sought[0] != reflect.TypeFor[json.Marshaler]() {
		return
	}
	for i, field := range t.Fields {
		options := strings.Split(t.Stored.Field(i).Tag.Get("json"), ",")[1:]
		_, hasMethod := field.Type.Method("IsZero")
		if slices.Contains(options, "omitzero") && (hasMethod || slices.Contains(field.Type.Declares, "IsZero")) {
			h.program.host.Warn(h.pos, fmt.Sprintf("%s will not find the method IsZero of %s within %s, as the type "+
				"is interpreted; use a pointer there, and make it nil yourself", h.pkg, field.Type.Name, t.Name))
		}
	}
}

func declares(t *dynamic.Type, sought reflect.Type) bool {
	return slices.Contains(t.Declares, sought.Method(0).Name)
}

// visibleParts gives the types within t that an encoder would reach. Some may be nil.
func (h handover) visibleParts(t *dynamic.Type) []*dynamic.Type {
	all := []*dynamic.Type{t.Key, t.Elem}
	for i, field := range t.Fields {
		if (field.IsExported || field.IsEmbedded) && !h.skips(t.Stored.Field(i).Tag) {
			all = append(all, field.Type)
		}
	}
	return all
}

// skips reports whether the function passes over a field that has this tag as it is stored.
func (h handover) skips(tag reflect.StructTag) bool {
	switch h.pkg {
	case "encoding/json", "log/slog":
		return tag.Get("json") == "-"
	case "encoding/xml":
		return tag.Get("xml") == "-"
	}
	return len(h.sought) > 0 && strings.HasPrefix(string(tag), hiddenTag)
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
	params := typesOf(function.Signature().Params())
	if !looksInside || !slices.ContainsFunc(params, f.holdsAny) {
		return
	}
	handed := handedArguments{handover: f.handoverTo(function)}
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
			flow.warnOf(handed.handover, value)
		}
	}
}

func (p *Program) holdsAny(t types.Type) bool { return holdsAny(p.stored(t)) }

// unwrapped has the methods that the standard library looks for beside those of an interface, that change what it
// does, and that no [dynamic.Wrappers] has.
var unwrapped = map[string][]string{
	"http.ResponseWriter": {"FlushError", "SetReadDeadline", "SetWriteDeadline", "EnableFullDuplex"},
	"fs.FS":               {"Glob", "Sub", "ReadLink"},
}

func (f *function) warnOfUnwrapped(own, target *dynamic.Type) {
	for _, name := range unwrapped[target.Name] {
		if slices.Contains(own.Declares, name) || own.Elem != nil && slices.Contains(own.Elem.Declares, name) {
			f.host.Warn(f.pos, fmt.Sprintf("compiled code will not find the method %s of %s, as it is not one of %s; "+
				"use a compiled type here, or call the method yourself", name, own.Name, target.Name))
		}
	}
}
