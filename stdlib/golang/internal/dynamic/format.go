package dynamic

import (
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// The verbs %T and %p, and a %w that is wrong, never reach a Format method. So [Reformat] puts these private
// characters in their place.
const (
	typeVerb      = '\uE000'
	pointerVerb   = '\uE001'
	wrongWrapVerb = '\uE002'
)

// addressKinds are those that %p can print.
var addressKinds = []reflect.Kind{
	reflect.Chan, reflect.Func, reflect.Map, reflect.Pointer, reflect.Slice, reflect.UnsafePointer,
}

// Format prints b as fmt would print a value of the script's type, with the methods of the types within it.
func (b Box) Format(state fmt.State, verb rune) {
	whole := part{typ: b.Type, value: reflect.ValueOf(b.Value), isExported: true, isWhole: true}
	switch verb {
	case typeVerb:
		fmt.Fprintf(state, fmt.FormatString(state, 's'), b.Type.Name)
	case pointerVerb:
		if slices.Contains(addressKinds, whole.value.Kind()) {
			fmt.Fprintf(state, fmt.FormatString(state, 'p'), b.Value)
		} else {
			printer{State: state, verb: 'p'}.complain(whole)
		}
	case wrongWrapVerb:
		printer{State: state, verb: 'w'}.complain(whole)
	default:
		p := printer{State: state, verb: verb, asSource: verb == 'v' && state.Flag('#')}
		p.print(whole)
	}
}

// Reformat gives a format in which each %T and %p of a box is a verb that the box gets to see.
// It also opens, in args, each box that gives a width or a precision, and spells out the complaint about boxes
// that are left over. canWrap is true for fmt.Errorf.
func Reformat(format string, args []any, canWrap bool) string {
	var result strings.Builder
	next, inDirective, isReordered := 0, false, false
	for i, c := range format {
		switch {
		case !inDirective:
			inDirective = c == '%'
		case c == '[':
			digits, _, _ := strings.Cut(format[i+1:], "]")
			index, _ := strconv.Atoi(digits) // fmt reports a bad one
			next, isReordered = index-1, true
		case c == '*':
			if next >= 0 && next < len(args) {
				args[next] = asWidth(args[next])
			}
			next++
		case c == '%':
			inDirective = false
		case !strings.ContainsRune("+-# .0123456789]", c):
			if next >= 0 && next < len(args) {
				c = verbFor(args[next], c, canWrap)
			}
			inDirective = false
			next++
		}
		result.WriteRune(c)
	}
	extra := ""
	if !inDirective && !isReordered && next < len(args) {
		extra = extraFormat(args[next:])
	}
	if !strings.ContainsAny(result.String(), string([]rune{typeVerb, pointerVerb, wrongWrapVerb})) {
		return format + extra // which keeps bytes that are not UTF-8
	}
	return result.String() + extra
}

// extraFormat gives a format that prints what fmt does for operands that have no verb, with the script's names for
// their types. It is empty if none of them is a box.
func extraFormat(args []any) string {
	hasBox := false
	directives := make([]string, len(args))
	for i, arg := range args {
		_, isBox := Unbox(arg)
		hasBox = hasBox || isBox
		directives[i] = "%v"
		if arg != nil {
			directives[i] = strings.ReplaceAll(NameOf(arg), "%", "%%") + "=%v"
		}
	}
	if !hasBox {
		return ""
	}
	return "%%!(EXTRA " + strings.Join(directives, ", ") + ")"
}

func asWidth(arg any) any {
	box, _ := Unbox(arg)
	if v := reflect.ValueOf(box.Value); v.CanInt() || v.CanUint() {
		return box.Value
	}
	return arg
}

func verbFor(arg any, verb rune, canWrap bool) rune {
	_, isBox := Unbox(arg)
	_, isError := arg.(error)
	switch {
	case isBox && verb == 'T':
		return typeVerb
	case isBox && verb == 'p':
		return pointerVerb
	case isBox && verb == 'w' && (!canWrap || !isError):
		return wrongWrapVerb
	}
	return verb
}

// A printer walks a value of an own type for one directive, and leaves the other types to fmt.
type printer struct {
	fmt.State
	verb     rune
	asSource bool // the directive is %#v
}

// A part is the operand of a directive, or something within it.
type part struct {
	typ        *Type
	value      reflect.Value
	isExported bool // fmt calls no method of what lies in an unexported field
	isWhole    bool // fmt follows only a pointer that is the operand itself
}

func (x part) inner(t *Type, value reflect.Value) part {
	return part{typ: t, value: value, isExported: x.isExported}
}

func (p printer) write(text string) { _, _ = io.WriteString(p, text) } // it goes to fmt's buffer

// either chooses by whether the directive is %#v.
func (p printer) either(plain, source string) string {
	if p.asSource {
		return source
	}
	return plain
}

func (p printer) print(x part) {
	v := x.value
	if v.Kind() == reflect.Interface {
		if v.IsNil() {
			p.write(p.either("<nil>", x.typ.Name+"(nil)"))
		} else if box, isBox := Unbox(v.Interface()); isBox {
			p.print(x.inner(box.Type, reflect.ValueOf(box.Value)))
		} else {
			p.printCompiled(x)
		}
		return
	}
	if !x.typ.IsOwn {
		p.printCompiled(x)
		return
	}
	if x.isExported && p.printByMethod(Box{x.typ, v.Interface()}) {
		return
	}
	switch kind := v.Kind(); {
	case p.asSource && (kind == reflect.Slice || kind == reflect.Map) && v.IsNil():
		p.write(x.typ.Name + "(nil)")
	case kind == reflect.Struct && len(x.typ.Fields) == v.NumField():
		p.printStruct(x)
	case kind == reflect.Map:
		p.printMap(x)
	case kind == reflect.Slice || kind == reflect.Array:
		p.printList(x)
	case kind == reflect.Pointer && x.isWhole && !v.IsNil() && isComposite(v.Elem().Kind()):
		p.write("&")
		p.print(x.inner(x.typ.Elem, v.Elem()))
	case p.asSource && (kind == reflect.Pointer || kind == reflect.Func || kind == reflect.Chan):
		address := "nil"
		if !v.IsNil() {
			address = fmt.Sprintf("%#x", v.Pointer())
		}
		p.write("(" + x.typ.Name + ")(" + address + ")")
	case p.isWrongFor(v.Type()):
		p.complain(x)
	default:
		p.printCompiled(part{value: v})
	}
}

// isWrongFor reports whether fmt refuses the verb for a value of the type t, which has no parts to print.
func (p printer) isWrongFor(t reflect.Type) bool {
	if p.verb == 'v' || isComposite(t.Kind()) {
		return false
	}
	return strings.HasPrefix(fmt.Sprintf("%"+string(p.verb), reflect.Zero(t)), "%!")
}

// complain prints what fmt does for a wrong verb. It then calls no methods, and follows a pointer at any depth.
func (p printer) complain(x part) {
	p.write("%!" + string(p.verb) + "(" + x.typ.Name + "=")
	printer{State: p.State, verb: 'v'}.print(part{typ: x.typ, value: x.value, isWhole: true})
	p.write(")")
}

func isComposite(kind reflect.Kind) bool {
	return kind == reflect.Struct || kind == reflect.Map || kind == reflect.Slice || kind == reflect.Array
}

// printCompiled has fmt print x as the field of a struct, where it knows which pointers to follow and which
// methods to call, and leaves out the struct's own part of the text.
func (p printer) printCompiled(x part) {
	var holder any = struct{ v any }{x.value.Interface()}
	if x.isExported {
		holder = struct{ V any }{x.value.Interface()}
	}
	text := fmt.Sprintf(fmt.FormatString(p, p.verb), holder)
	opening := "{"
	if p.showsNames() {
		opening = ":"
	}
	_, text, _ = strings.Cut(text, opening)
	p.write(strings.TrimSuffix(text, "}"))
}

func (p printer) showsNames() bool { return p.asSource || p.verb == 'v' && p.Flag('+') }

// printByMethod reports whether b has a method that the verb calls for.
func (p printer) printByMethod(b Box) (printed bool) {
	name := "Format"
	defer func() {
		if caught := recover(); caught != nil {
			p.printPanic(b, name, caught)
			printed = true
		}
	}()
	if format := MethodOf[func(fmt.State, rune)](b, name); format != nil {
		format(p.State, p.verb)
		return true
	}
	names, verb := []string{"Error", "String"}, p.verb
	if p.asSource {
		names, verb = []string{"GoString"}, 's'
	}
	for _, name = range names {
		if describe := MethodOf[func() string](b, name); describe != nil && strings.ContainsRune("vsxXq", verb) {
			fmt.Fprintf(p, fmt.FormatString(p, verb), describe())
			return true
		}
	}
	return false
}

// printPanic prints what fmt does when a method of b panics.
func (p printer) printPanic(b Box, method string, caught any) {
	if v := reflect.ValueOf(b.Value); v.Kind() == reflect.Pointer && v.IsNil() {
		p.write("<nil>")
		return
	}
	fmt.Fprintf(p, "%%!%c(PANIC=%s method: %v)", p.verb, method, caught)
}

func (p printer) separate(i int) {
	if i > 0 {
		p.write(p.either(" ", ", "))
	}
}

func (p printer) printStruct(x part) {
	p.write(p.either("{", x.typ.Name+"{"))
	for i, field := range x.typ.Fields {
		p.separate(i)
		if p.showsNames() {
			p.write(field.Name + ":")
		}
		value := x.value.Field(i)
		if field.Name == "_" {
			value = reflect.Zero(value.Type()) // which, unlike the field, can be read
		}
		p.print(part{typ: field.Type, value: value, isExported: x.isExported && field.IsExported})
	}
	p.write("}")
}

func (p printer) printList(x part) {
	if x.typ.Elem.Stored.Kind() == reflect.Uint8 && strings.ContainsRune("sqxX", p.verb) {
		fmt.Fprintf(p, fmt.FormatString(p, p.verb), x.value.Interface())
		return
	}
	p.write(p.either("[", x.typ.Name+"{"))
	for i := range x.value.Len() {
		p.separate(i)
		p.print(x.inner(x.typ.Elem, x.value.Index(i)))
	}
	p.write(p.either("]", "}"))
}

func (p printer) printMap(x part) {
	var entries [][2]reflect.Value
	for key, item := range x.value.Seq2() {
		entries = append(entries, [2]reflect.Value{key, item})
	}
	slices.SortStableFunc(entries, func(a, b [2]reflect.Value) int { return compareKeys(a[0], b[0]) })
	p.write(p.either("map[", x.typ.Name+"{"))
	for i, entry := range entries {
		p.separate(i)
		p.print(x.inner(x.typ.Key, entry[0]))
		p.write(":")
		p.print(x.inner(x.typ.Elem, entry[1]))
	}
	p.write(p.either("]", "}"))
}

// compareKeys orders the keys of a map as fmt does, where that does not depend on addresses.
func compareKeys(a, b reflect.Value) int {
	order := 0
	switch {
	case a.CanInt():
		order = cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		order = cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		order = cmp.Compare(a.Float(), b.Float())
	case a.CanComplex():
		x, y := a.Complex(), b.Complex()
		order = cmp.Or(cmp.Compare(real(x), real(y)), cmp.Compare(imag(x), imag(y)))
	case a.Kind() == reflect.Interface && a.IsNil() != b.IsNil():
		order = 1
		if a.IsNil() {
			order = -1
		}
	case a.Kind() == reflect.Struct:
		for i := 0; order == 0 && i < a.NumField(); i++ {
			order = compareKeys(a.Field(i), b.Field(i))
		}
	case a.Kind() == reflect.Array:
		for i := 0; order == 0 && i < a.Len(); i++ {
			order = compareKeys(a.Index(i), b.Index(i))
		}
	case a.Kind() == reflect.Interface && !a.IsNil() && !b.IsNil() && a.Elem().Type() == b.Elem().Type():
		order = compareKeys(a.Elem(), b.Elem())
	default:
		order = strings.Compare(fmt.Sprint(a), fmt.Sprint(b))
	}
	return order
}

// Print is the builtin print, or println if it is to write a line.
func Print(w io.Writer, asLine bool, args []reflect.Value) {
	words := make([]string, len(args))
	for i, v := range args {
		switch kind := v.Kind(); {
		case kind == reflect.Interface && v.IsNil():
			words[i] = "(0x0,0x0)"
		case kind == reflect.Slice:
			words[i] = fmt.Sprintf("[%d/%d]%#x", v.Len(), v.Cap(), v.Pointer())
		case kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Chan || kind == reflect.Func:
			words[i] = fmt.Sprintf("%#x", v.Pointer())
		case v.CanInt():
			words[i] = fmt.Sprint(v.Int())
		case v.CanUint():
			words[i] = fmt.Sprint(v.Uint())
		default:
			words[i] = fmt.Sprint(v)
		}
	}
	if asLine {
		fmt.Fprintln(w, strings.Join(words, " "))
	} else {
		fmt.Fprint(w, strings.Join(words, ""))
	}
}
