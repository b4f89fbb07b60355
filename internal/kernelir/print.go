package kernelir

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/cname"
	"github.com/clrepl/clrepl/internal/dtype"
)

// A Listing is a function with all that it calls, as OpenCL C. Build it with -w: compilers warn about code that is
// merely unusual.
type Listing struct {
	// Name is the function's name in C.
	Name string
	// Preamble is the pieces that come first, which other listings may have too: pragmas, types and foreign source.
	Preamble []string
	// Text is the rest.
	Text string
	// Inputs are the free variables that the function takes after its parameters.
	Inputs []*Var

	places []Place // of each line of Text
}

// Source is the whole text of the listing.
func (l *Listing) Source() string { return l.preambleText() + l.Text }

func (l *Listing) preambleText() string {
	if len(l.Preamble) == 0 {
		return ""
	}
	return strings.Join(l.Preamble, "") + "\n"
}

// PlaceOf gives the place of a line of Source, counted from 1.
func (l *Listing) PlaceOf(line int) Place {
	i := line - 1 - strings.Count(l.preambleText(), "\n")
	if i < 0 || i >= len(l.places) {
		return 0
	}
	return l.places[i]
}

// PrintKernel prints f as a kernel. Its name has the program's prefix, since nearly any plain one might be a driver's.
func (p *Program) PrintKernel(f *Func) *Listing {
	w := newPrinter(p)
	return w.listing(f, w.fileName(f.Name), true)
}

// PrintFunction prints f as a function whose name is the program's prefix.
func (p *Program) PrintFunction(f *Func) *Listing { return newPrinter(p).listing(f, p.Prefix, false) }

// A printer makes one Listing. It prints each function, routine and table when that is first mentioned.
type printer struct {
	*Program
	pragmas, types, sources []string

	lines   []line
	names   namer
	funcs   map[*Func]string
	tables  map[*Var]string
	defined map[string]string // the name of each definition, by the rest of its text
}

type line struct {
	text  string
	place Place
}

func newPrinter(p *Program) *printer {
	return &printer{Program: p, names: namer{},
		funcs: map[*Func]string{}, tables: map[*Var]string{}, defined: map[string]string{}}
}

func (w *printer) listing(f *Func, name string, isKernel bool) *Listing {
	l := &Listing{Name: name}
	for _, v := range f.Free {
		if v.Space != Local {
			l.Inputs = append(l.Inputs, v)
		}
	}
	result := w.resultType(f)
	if isKernel {
		result = "kernel void"
	}
	params, body := w.printBody(f, isKernel)
	w.addLines(signature(result+" "+name, params), body)

	var text strings.Builder
	for _, line := range w.lines {
		text.WriteString(line.text)
		text.WriteByte('\n')
		l.places = append(l.places, line.place)
	}
	l.Text, l.Preamble = text.String(), slices.Concat(w.pragmas, w.types, w.sources)
	return l
}

// addLines adds a definition at the top level.
func (w *printer) addLines(head string, body []line) {
	if len(w.lines) > 0 {
		w.lines = append(w.lines, line{})
	}
	for text := range strings.SplitSeq(head, "\n") {
		w.lines = append(w.lines, line{text: text})
	}
	w.lines = append(w.lines, body...)
}

// signature breaks a long list of parameters into lines.
func signature(head string, params []string) string {
	const width, continuation = 100, "        "
	if len(params) == 0 {
		return head + "(void)"
	}
	var out strings.Builder
	out.WriteString(head + "(" + params[0])
	column := out.Len()
	for _, p := range params[1:] {
		if column+len(p) > width {
			out.WriteString(",\n" + continuation)
			column = len(continuation)
		} else {
			out.WriteString(", ")
		}
		out.WriteString(p)
		column += len(p) + len(", ")
	}
	return out.String() + ")"
}

// A namer hands out names that differ. It holds the number of tries for each that is taken.
type namer map[string]int

func (n namer) take(base string) string {
	id := base
	for n[id] > 0 {
		n[base]++
		id = strings.TrimSuffix(base, "_") + "_" + strconv.Itoa(n[base])
	}
	n[id] = 1
	return id
}

// fileName is a new name at the top level.
func (w *printer) fileName(name string) string {
	return w.names.take(w.Prefix + "_" + cname.Words(name))
}

func (w *printer) resultType(f *Func) string {
	if len(f.Results) != 1 {
		return "void" // several go through pointers
	}
	return w.valueType(f.Results[0])
}

// function gives the name of f. Functions that print alike share one definition.
func (w *printer) function(f *Func) string {
	if name, ok := w.funcs[f]; ok {
		return name
	}
	result := w.resultType(f)
	params, body := w.printBody(f, false)
	key := fmt.Sprint(f.Name, result, params, body)
	if w.defined[key] == "" {
		w.defined[key] = w.fileName(f.Name)
		w.addLines(signature(result+" "+w.defined[key], params), body)
	}
	w.funcs[f] = w.defined[key]
	return w.funcs[f]
}

// routine gives the name of r for these arguments.
func (w *printer) routine(r *Routine, args []*Expr) string {
	if r.Extension != "" {
		w.require(r.Extension)
	}
	if r.Source != "" {
		w.sources = addOnce(w.sources, strings.TrimSuffix(r.Source, "\n")+"\n")
	}
	if r.Template == "" {
		return r.Name
	}
	s, space := args[0].Scalar(), ""
	if array := args[0].Var; array != nil {
		space = spaceNames[array.Space]
	}
	key := r.Template + s.String() + space
	if w.defined[key] == "" {
		w.defined[key] = w.fileName(r.Name + "-" + s.String())
		unsigned, register := dtype.UInt, "r"
		if s.Size() == 8 {
			unsigned, register = dtype.ULong, "l"
		}
		w.addLines(strings.NewReplacer("$F", w.defined[key], "$T", w.valueType(s.Type()), "$U", unsigned.String(),
			"$B", strconv.Itoa(8*s.Size()), "$R", register, "$S", space, "\t", indentation).Replace(r.Template), nil)
	}
	return w.defined[key]
}

// table gives the name of a constant array.
func (w *printer) table(v *Var) string {
	if w.tables[v] == "" {
		values := make([]string, len(v.Values))
		for i, e := range v.Values {
			values[i] = literal(e).text
		}
		elem, list := w.storedType(v.Type), strings.Join(values, ", ")
		key := elem + list
		if w.defined[key] == "" {
			w.defined[key] = w.fileName(v.Name)
			w.addLines(fmt.Sprintf("constant %s %s[] = {%s};", elem, w.defined[key], list), nil)
		}
		w.tables[v] = w.defined[key]
	}
	return w.tables[v]
}

func addOnce(pieces []string, piece string) []string {
	if slices.Contains(pieces, piece) {
		return pieces
	}
	return append(pieces, piece)
}

func (w *printer) require(extension string) { w.pragmas = addOnce(w.pragmas, pragma(extension)) }

func pragma(extension string) string { return "#pragma OPENCL EXTENSION " + extension + " : enable\n" }

// valueType is the C type of a variable that holds a t.
func (w *printer) valueType(t *dtype.Type) string {
	if t == dtype.Bool.Type() {
		return "bool"
	}
	return w.storedType(t)
}

// storedType is [TypeName], after it has seen to the declarations that t needs.
func (w *printer) storedType(t *dtype.Type) string {
	if t.Kind != dtype.KindStruct {
		if t.Scalar == dtype.Double {
			w.require("cl_khr_fp64")
		}
		return TypeName(t)
	}
	for _, piece := range TypePreamble(t) {
		w.types = addOnce(w.types, piece)
	}
	return TypeName(t)
}

// TypeName is the C type of a t in memory, in which a half is a ushort and a bool a uchar. The name of a struct has a
// checksum of its fields, so that it means the same in every listing, and never is a name of the language's.
func TypeName(t *dtype.Type) string {
	switch {
	case t.Kind == dtype.KindStruct:
		return fmt.Sprintf("struct_%s_%08x", cname.Words(t.Name), crc32.ChecksumIEEE([]byte(fieldList(t))))
	case t.Scalar == dtype.Half:
		bits, _ := dtype.UShort.Vector(t.Len)
		return bits.Name
	}
	return t.CName()
}

// TypePreamble is the pieces of a [Listing.Preamble] that the type t needs.
func TypePreamble(t *dtype.Type) (pieces []string) {
	switch {
	case t.Kind == dtype.KindArray:
		return TypePreamble(t.Elem)
	case t.Kind != dtype.KindStruct && t.Scalar == dtype.Double:
		return []string{pragma("cl_khr_fp64")}
	case t.Kind != dtype.KindStruct:
		return nil
	}
	for _, field := range t.Fields {
		for _, piece := range TypePreamble(field.Type) {
			pieces = addOnce(pieces, piece)
		}
	}
	return append(pieces, "typedef struct {"+fieldList(t)+" } "+TypeName(t)+";\n")
}

func fieldList(t *dtype.Type) string {
	var out strings.Builder
	for i, name := range fieldNames(t) {
		base, lengths := t.Fields[i].Type, ""
		for ; base.Kind == dtype.KindArray; base = base.Elem {
			lengths += fmt.Sprintf("[%d]", base.Len)
		}
		fmt.Fprintf(&out, " %s %s%s;", TypeName(base), name, lengths)
	}
	return out.String()
}

// fieldPaths lists the suffixes, such as ".at[1]", that select each scalar or vector within a t. A struct is stored
// through these, one by one: of several whole structs that a loop stores, Mesa 25's Rusticl keeps only the last.
func fieldPaths(t *dtype.Type) (paths []string) {
	if t.Builtin() {
		return []string{""}
	}
	names := fieldNames(t)
	for i, part := range PartTypes(t) {
		step := fmt.Sprintf("[%d]", i)
		if t.Kind == dtype.KindStruct {
			step = "." + names[i]
		}
		for _, rest := range fieldPaths(part) {
			paths = append(paths, step+rest)
		}
	}
	return paths
}

func fieldNames(t *dtype.Type) []string {
	names, taken := make([]string, len(t.Fields)), namer{}
	for i, field := range t.Fields {
		names[i] = taken.take(cname.Fresh(field.Name))
	}
	return names
}

var spaceNames = [...]string{Global: "global", Local: "local", Private: "private", Constant: "constant"}

// String is the name of an array's space in OpenCL C.
func (s Space) String() string { return spaceNames[s] }

// Declaration is v as a parameter that has this name in C. An array is read-only unless it is written.
func Declaration(v *Var, name string, written bool) string {
	elem := TypeName(v.Type)
	if v.Space == Global && v.Type == dtype.Half.Type() {
		elem = "half"
	}
	switch {
	case v.Space == Register:
		return elem + " " + name
	case written:
		return spaceNames[v.Space] + " " + elem + " *" + name
	}
	return spaceNames[v.Space] + " const " + elem + " *" + name
}
