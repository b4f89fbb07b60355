package expand

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A binding is what an identifier means. One of its meaning's fields is set.
type binding struct {
	meaning
	// A library's binding gets its meaning when it is first used.
	library *library.Library
	decl    *library.Decl
	ready   bool
}

type meaning struct {
	local    *ir.Var
	global   *global
	constant *value.Value
	special  special
	macro    library.Macro
	rules    *rules
	static   *static
}

type global struct {
	cell *vm.Cell
	home *Scope // where set! may reach it
	uses int
}

// A static is a name with something attached for macros to find.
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

// A Scope maps names to bindings. One with a top is that of a module, or a namespace for eval.
type Scope struct {
	parent  *Scope
	entries []entry
	index   map[syntax.Name]int // into entries, once they are many
	top     *top
}

type entry struct {
	name    syntax.Name
	binding *binding
}

// A top is what a scope has that can import. Its own definitions shadow the imports.
type top struct {
	imports   map[value.Value]*binding
	libraries []*library.Library // imported whole; searched when a name is needed
	found     map[value.Value]*binding
	// trusted scopes hold the project's own Lisp, and see private names.
	trusted bool
	// In an open scope definitions come one by one, so a name may be defined again, or used first.
	open       bool
	undefined  map[value.Value]*vm.Cell
	submodules map[string]*Module
}

// IsScope makes a Scope a syntax.Scope.
func (*Scope) IsScope() {}

func (*Scope) String() string { return "#<namespace>" }

func (s *Scope) child() *Scope { return &Scope{parent: s} }

func (s *Scope) position(name syntax.Name) int {
	if s.index == nil {
		return slices.IndexFunc(s.entries, func(e entry) bool { return e.name == name })
	}
	if i, ok := s.index[name]; ok {
		return i
	}
	return -1
}

// own is the binding that s itself gives name, or nil.
func (s *Scope) own(name syntax.Name) *binding {
	if i := s.position(name); i >= 0 {
		return s.entries[i].binding
	}
	return nil
}

// bind replaces any binding that name has in s. A nil b removes it.
func (s *Scope) bind(name syntax.Name, b *binding) {
	if name.Alias != nil {
		name.Alias.Bound = true
	}
	if i := s.position(name); i >= 0 {
		s.entries[i].binding = b
		return
	}
	s.entries = append(s.entries, entry{name, b})
	const fewEntries = 8
	if s.index != nil {
		s.index[name] = len(s.entries) - 1
	} else if len(s.entries) > fewEntries {
		s.index = map[syntax.Name]int{}
		for i, e := range s.entries {
			s.index[e.name] = i
		}
	}
}

// nearestTop is the scope of the module or namespace that s is in.
func (s *Scope) nearestTop() *Scope {
	for s.top == nil {
		s = s.parent
	}
	return s
}

// lookup finds what id means in scope, and the scope in which the search ended. The binding is nil
// if there is none, and may not be ready.
func (w *World) lookup(id *syntax.Node, scope *Scope) (*binding, *Scope) {
	for ; id.Alias != nil; id, scope = id.Alias.Original, id.Alias.Scope.(*Scope) {
		for s := scope; s != nil && id.Alias.Bound; s = s.parent {
			if b := s.own(id.Name()); b != nil {
				return b, s
			}
		}
	}
	for s := scope; s != nil; s = s.parent {
		if b := s.own(id.Name()); b != nil {
			return b, s
		}
		if s.top != nil {
			if b := w.imported(id.Datum, s.top); b != nil {
				return b, s
			}
		}
	}
	return nil, scope.nearestTop()
}

func (w *World) imported(symbol value.Value, t *top) *binding {
	if b := t.imports[symbol]; b != nil {
		return b
	}
	b, searched := t.found[symbol]
	if !searched {
		if name := symbol.Name(); t.trusted || !library.IsPrivate(name) {
			b = w.search(t.libraries, name)
		}
		put(&t.found, symbol, b)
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

// visibleNames lists the names that can be written in s, some more than once.
func (s *Scope) visibleNames(yield func(string) bool) {
	for ; s != nil; s = s.parent {
		for _, e := range s.entries {
			if e.name.Alias == nil && e.binding != nil && !yield(e.name.Symbol.Name()) {
				return
			}
		}
		if s.top == nil {
			continue
		}
		for symbol := range s.top.imports {
			if !yield(symbol.Name()) {
				return
			}
		}
		for _, decl := range publicDecls(s.top.libraries) {
			if !yield(decl.Name()) {
				return
			}
		}
	}
}
