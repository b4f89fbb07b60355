package expand

import (
	"iter"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A Scope is that of a binding form, a module or a namespace.
type Scope = scope.Scope

func newScope(parent *Scope) *Scope { return scope.New(parent) }

// A binding is what an identifier means. One of its meaning's fields is set.
type binding struct {
	meaning
	// A library's binding gets its meaning when it is first used.
	library *library.Library
	decl    *library.Decl
	ready   bool
}

type meaning struct {
	// home is the scope of the definition or binding form. It is nil for what Go declares.
	home *Scope

	local    *ir.Var
	global   *global
	constant *value.Value
	special  special
	macro    library.Macro
	rules    *rules
	static   *static
	// compileTime is what define-syntax gave the name: a transformer, or any value for syntax-local-value.
	compileTime *value.Value
}

// IsBinding makes a binding a scope.Binding.
func (*binding) IsBinding() {}

func asBinding(b scope.Binding) *binding {
	found, _ := b.(*binding)
	return found
}

type global struct {
	cell *vm.Cell
	uses int
}

// A static is a name with something attached for macros in Go to find.
type static struct {
	object     any
	expression *syntax.Node
	scope      *Scope
}

func (b *binding) builtinName() string {
	if b == nil || b.decl == nil {
		return ""
	}
	return b.decl.Name()
}

// A top is what a module or a namespace has beside its definitions.
type top struct {
	world *World
	// phase is that of the module's ordinary code.
	phase   int
	imports []*imports
	// withLibraries tops see every library in every phase, with no require.
	withLibraries bool
	// trusted tops hold the Lisp of a library. They see private names, and their definitions serve all phases.
	trusted bool
	// In an open top definitions come one by one, so a name may be defined again, or used first.
	open bool
	// undefined has the cells of the names that were used before any definition.
	undefined  map[phasedName]*vm.Cell
	submodules map[string]*Module
}

// A phasedName is a name as it is imported or exported.
type phasedName struct {
	text  string
	phase int
}

// imports are what a top has required for one phase.
type imports struct {
	phase     int
	names     map[value.Value]*binding
	libraries []*library.Library // imported whole, and searched when a name is needed
	found     map[value.Value]*binding
}

func (w *World) newTop(parent *Scope, t top) *Scope {
	s := scope.New(parent)
	t.world = w
	s.Imports = &t
	return s
}

func topOf(s *Scope) *top { return s.Imports.(*top) }

// at gives the imports for a phase.
func (t *top) at(phase int) *imports {
	if t.trusted {
		phase = 0
	}
	for _, known := range t.imports {
		if known.phase == phase {
			return known
		}
	}
	added := &imports{phase: phase}
	if t.withLibraries {
		added.libraries = t.world.libraries
	}
	t.imports = append(t.imports, added)
	return added
}

// Find makes a top a scope.Imports.
func (t *top) Find(symbol value.Value, phase int) scope.Binding {
	visible := t.at(phase)
	if b := visible.names[symbol]; b != nil {
		return b
	}
	b, searched := visible.found[symbol]
	if !searched {
		if name := symbol.Name(); t.trusted || !library.IsPrivate(name) {
			b = t.world.search(visible.libraries, name, t == topOf(t.world.core))
		}
		put(&visible.found, symbol, b)
	}
	if b == nil {
		return nil
	}
	return b
}

// put sets a key of a map that may not exist yet.
func put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

// A referent is what an identifier refers to.
type referent struct {
	binding *binding // nil if it is unbound; a library's may not be ready
	scope.Found
	// id is the identifier that was looked up last, which differs from the first after a rename transformer.
	id *syntax.Node
}

// maxRenames bounds a chain of rename transformers, which can form a cycle.
const maxRenames = 1000

// find looks up id, which stands in here, and follows rename transformers.
func find(id *syntax.Node, phase int, here *Scope) referent {
	for renames := 0; ; renames++ {
		found := id.Context.Resolve(id.Datum, phase, here)
		b := asBinding(found.Binding)
		if b == nil || b.compileTime == nil || renames == maxRenames {
			return referent{b, found, id}
		}
		rename, renamed := value.As[*Rename](*b.compileTime)
		if !renamed {
			return referent{b, found, id}
		}
		id = rename.at(id)
	}
}

// sameReferent reports whether two identifiers have one binding, or are both unbound and spelled alike.
func sameReferent(a, b referent) bool {
	return a.binding == b.binding && (a.binding != nil || a.id.Datum == b.id.Datum)
}

// keyOf is the key of a name as source text defines it in the top s.
func keyOf(symbol value.Value, phase int, s *Scope) scope.Key {
	return scope.Key{Symbol: symbol, Phase: phase, Set: s.Set()}
}

// visibleNames lists the names that an identifier with these scopes could have, some more than once.
func visibleNames(set scope.Set, phase int) iter.Seq[string] {
	var names []string
	for symbol := range set.Symbols(phase) {
		names = append(names, symbol.Name())
	}
	for s := range set.All() {
		if s.Imports == nil {
			continue
		}
		visible := topOf(s).at(phase)
		for symbol := range visible.names {
			names = append(names, symbol.Name())
		}
		for _, decl := range publicDecls(visible.libraries) {
			names = append(names, decl.Name())
		}
	}
	return slices.Values(names)
}
