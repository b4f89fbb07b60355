package expand

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// This file decides what becomes of a name that has no binding, and what to tell the user about it.

// A promise is a use, in a macro's code, of a name that the module must define for that phase before it ends.
type promise struct {
	id    *syntax.Node
	phase int
	here  *Scope
}

// undefinedCell is the cell that a later definition of the unbound id will fill, where there can be one.
func (x *expander) undefinedCell(id *syntax.Node, here *Scope) *vm.Cell {
	name, set := id.Datum.Name(), id.Context.At(here)
	home := set.Top()
	switch {
	case home != nil && topOf(home).open && !x.module.complete:
	case home == x.module.scope && x.phase > x.module.Phase && x.libraryOf(name) == "" && unsupported(name) == "":
		x.module.promises = append(x.module.promises, promise{id, x.phase, here})
	default:
		x.failUnbound(id, x.phase, here)
	}
	key := phasedName{name, x.phase}
	cell := topOf(home).undefined[key]
	if cell == nil {
		w := x.World
		cell = &vm.Cell{Name: name, Value: value.Absent, Hint: func() string { return w.hint(id, key.phase, here) }}
		put(&topOf(home).undefined, key, cell)
	}
	return cell
}

func (x *expander) failUnbound(id *syntax.Node, phase int, here *Scope) {
	if reason := unsupported(id.Datum.Name()); reason != "" {
		fail(id, id, "%s", reason)
	}
	fail(id, id, "unbound identifier%s", cmp.Or(x.module.withheld(id.Datum, phase), x.hint(id, phase, here)))
}

// libraryOf names a library that declares name, or is "".
func (w *World) libraryOf(name string) string {
	if b := w.search(w.libraries, name, false); b != nil && name[0] != '%' {
		return b.library.Name
	}
	return ""
}

// hint is a line on what to do about the unbound id, or "".
func (w *World) hint(id *syntax.Node, phase int, here *Scope) string {
	name, set := id.Datum.Name(), id.Context.At(here)
	if reason := unsupported(name); reason != "" {
		return "\n  " + reason
	}
	if set.Top() == nil {
		return "\n  a macro made it with no context; give datum->syntax a syntax object as its first argument"
	}
	if advice := phaseAdvice(id, phase, here); advice != "" {
		return "\n  " + advice
	}
	if library := w.libraryOf(name); library != "" {
		return "\n  add (require " + requireSpec(library, phase-topOf(set.Top()).phase) + ")"
	}
	if advice := foreignWords[name]; advice != "" {
		return "\n  " + advice
	}
	hasSymbol := func(t vm.Type) bool { return t.Symbols != nil && slices.Contains(t.Symbols(), name) }
	for _, l := range w.libraries {
		if slices.ContainsFunc(l.Types, hasSymbol) {
			return fmt.Sprintf("\n  did you mean the symbol '%s, with a quote?", name)
		}
	}
	text := ""
	if isAbsent(name) {
		text = "\n  Racket has this name, but clrepl lacks it"
	}
	if near := exn.Nearest(name, visibleNames(set, phase)); near != "" {
		text += fmt.Sprintf("\n  did you mean %s?", near)
	}
	return text
}

// phaseAdvice explains a name that the script has bound, but for a neighbouring phase. Otherwise it is "".
func phaseAdvice(id *syntax.Node, phase int, here *Scope) string {
	isBoundIn := func(phase int) bool {
		b := find(id, phase, here).binding
		return b != nil && b.decl == nil
	}
	switch {
	case isBoundIn(phase - 1):
		return "it is bound for run time, and a macro's own code runs before that; " +
			"use define-for-syntax or (require (for-syntax ...))"
	case isBoundIn(phase + 1):
		return "it is bound only for a macro's own code; put its value into a template with #, or with-syntax"
	}
	return ""
}

// requireSpec imports a library for the phase that is shift above a module's own.
func requireSpec(library string, shift int) string {
	switch shift {
	case 0:
		return library
	case 1:
		return "(for-syntax " + library + ")"
	case -1:
		return "(for-template " + library + ")"
	}
	return fmt.Sprintf("(for-meta %d %s)", shift, library)
}

// withheld is a line that names a required file which defines symbol and does not provide it, or "".
func (m *Module) withheld(symbol value.Value, phase int) string {
	for ; m != nil; m = m.parent {
		for _, required := range m.Requires {
			defined := scope.Key{Symbol: symbol, Phase: phase, Set: required.scope.Set()}.Binding() != nil
			if defined && required.Phase == phase && required.exports[phasedName{symbol.Name(), phase}] == nil {
				return fmt.Sprintf("\n  %s defines it; add (provide %s) there", required.Name, symbol.Name())
			}
		}
	}
	return ""
}
