// Package scope decides which binding an identifier refers to, by Racket's rule of sets of scopes.
//
// Every binding form makes a Scope, and so does every use of a macro. An identifier carries a Set of them.
// A binding is recorded with the set of the identifier that it binds, and a reference means the binding whose
// set is the largest subset of its own. In
//
//	(define-syntax-rule (m e) (let ([x 1]) e))
//	(m x)
//
// the x that the macro binds has the scopes {module, m, let}. The user's x has {module, let} without m, so the
// macro's binding is no candidate for it.
//
// Adding a scope to everything inside a form would take time in proportion to the form, at each level of nesting.
// So the scopes of the enclosing forms are not stored on identifiers. The expander passes down the innermost scope,
// which links to those around it, and an identifier's Context says which of them count: all of them for source text,
// and for what a macro introduced only those that were made after that use of the macro. Serial numbers tell the
// order. Sets are ordered by them too, the newest first, and a binding is kept in the newest scope of its set.
// A lookup therefore meets the largest candidate first, and ends there.
package scope

import (
	"math"
	"sync/atomic"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// serials numbers the scopes of all interpreters. Only the order of the numbers matters.
var serials atomic.Uint64

// A Scope stands for one binding form, module or use of a macro.
type Scope struct {
	// Imports is set for a module or a namespace. The scope's own bindings hide what it has.
	Imports Imports

	serial uint64
	parent *Scope // the scope of the enclosing form, which is older
	// owner is set in a use-site scope, to the scope in which the macro was both defined and used.
	owner *Scope

	entries []entry
	latest  map[value.Value]int32 // the last entry for each symbol, once there are many entries
	closed  *Context              // the context of source text that is quoted here
}

// Imports are the names that a module or namespace has from elsewhere.
type Imports interface {
	// Find gives nil for a name that is not imported.
	Find(symbol value.Value, phase int) Binding
}

// A Binding is what the expander knows about a name.
type Binding interface{ IsBinding() }

// AnyPhase is the phase of a binding that is visible in all of them.
const AnyPhase = math.MinInt32

// New makes the scope of a form within parent, which is nil for a module or namespace.
func New(parent *Scope) *Scope { return &Scope{serial: serials.Add(1), parent: parent} }

// String is how a namespace prints.
func (*Scope) String() string { return "#<namespace>" }

// Owner is the scope that takes the definitions which stand in s. It is s, unless s is a use-site scope.
func (s *Scope) Owner() *Scope {
	if s.owner != nil {
		return s.owner
	}
	return s
}

// Top is the scope of the module or namespace that s is in.
func (s *Scope) Top() *Scope {
	for s.Imports == nil {
		s = s.parent.Owner()
	}
	return s
}

// Encloses reports whether s is inner or a scope around it.
func (s *Scope) Encloses(inner *Scope) bool {
	for inner != nil && inner.serial > s.serial {
		inner = inner.parent
	}
	return inner == s
}

// Set is the set of an identifier in source text that stands in s.
func (s *Scope) Set() Set { return Set{newest: s} }

// Copy makes a scope with the bindings that source text has made in s.
func (s *Scope) Copy() *Scope {
	twin := New(s.parent)
	for key, b := range s.Set().Bindings() {
		key.Set = twin.Set()
		key.Bind(b)
	}
	return twin
}
