// Package library is how builtins are declared: once, with signature, description and example.
package library

import (
	"slices"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A Library is all or part of a module that scripts can require. Libraries of one name add up.
// It holds no state of any interpreter.
type Library struct {
	Name     string   // as Racket has it: "racket/list"
	Doc      string   // one line; needed in one library of each name
	Includes []string // modules whose names this one provides too
	File     string   // what a require of a missing file in a folder above may call it: "c.rkt"
	// ForSyntax lists the modules whose names this one provides to the code of macros.
	ForSyntax []string
	// Fallback makes the library's names give way to any other library's, so that adding it breaks no host.
	Fallback bool
	// Shadows makes a require of this library hide the same names in every other, as srfi/1 hides Racket's remove.
	Shadows bool
	// Decls is called once, when a name is first looked for, so that starting costs nothing.
	Decls func() []Decl
	Types []vm.Type // for this library's signatures, beside the standard ones
	// Source is Lisp that defines the Decls with no Fn, Make or Macro. It sees every library, and is
	// expanded when one of those names is first used.
	Source string

	indexOnce sync.Once
	decls     []Decl
	byName    map[string]*Decl
}

// A Decl declares one name. A name that starts with % is private: only templates and Source see it,
// and it needs no Doc or Example.
type Decl struct {
	// Sig is a call pattern as vm.ParseSignature reads it. For a form it is free text that starts
	// with "(name", and for a constant the bare name.
	Sig string
	Doc string
	// Example is Lisp, then " => " and the last value as print shows it. It runs as a test.
	Example string

	Fn       vm.Func
	Quick    vm.Quick                      // may stand beside Fn
	Fetching vm.Fetching                   // likewise
	Make     func(*vm.Machine) value.Value // a constant or parameter, made once for each interpreter
	Macro    Macro
	// Special is the expander's own code for a core form.
	Special any
}

// Name is the name that d declares.
func (d *Decl) Name() string {
	name := strings.TrimPrefix(d.Sig, "(")
	if end := strings.IndexAny(name, " )"); end >= 0 {
		return name[:end]
	}
	return name
}

// Renamed is d under another name, in its example too.
func (d Decl) Renamed(name string) Decl {
	old := d.Name()
	d.Sig = strings.Replace(d.Sig, old, name, 1)
	d.Example = strings.Replace(d.Example, "("+old+" ", "("+name+" ", 1)
	return d
}

// IsPrivate reports whether scripts are kept from a declared name.
func IsPrivate(name string) bool { return strings.HasPrefix(name, "%") }

// Constant is a Make for a value that all interpreters can share.
func Constant(v value.Value) func(*vm.Machine) value.Value {
	return func(*vm.Machine) value.Value { return v }
}

// Predicate is an Fn that tests its one argument.
func Predicate(test func(value.Value) bool) vm.Func {
	return func(_ *vm.Machine, args []value.Value) (value.Value, error) { return value.Bool(test(args[0])), nil }
}

// Groups is a Decls that joins several lists of declarations.
func Groups(groups ...func() []Decl) func() []Decl {
	return func() []Decl {
		all := make([][]Decl, len(groups))
		for i, group := range groups {
			all[i] = group()
		}
		return slices.Concat(all...)
	}
}

// All lists the declarations in order.
func (l *Library) All() []Decl {
	l.indexOnce.Do(func() {
		if l.Decls != nil {
			l.decls = l.Decls()
		}
		l.byName = make(map[string]*Decl, len(l.decls))
		for i := range l.decls {
			l.byName[l.decls[i].Name()] = &l.decls[i]
		}
	})
	return l.decls
}

// Find is the declaration of name, or nil.
func (l *Library) Find(name string) *Decl {
	l.All()
	return l.byName[name]
}

// A Macro rewrites a form, whose first item is the macro's name.
type Macro func(x Expansion, form *syntax.Node) (*syntax.Node, error)

// An Expansion is one use of a Macro.
type Expansion interface {
	// Build reads template, a constant, and puts args in place of $0, $1 and so on: a *syntax.Node
	// as it is, a []*syntax.Node spliced, and a value.Value as an atom. The template's identifiers
	// are hygienic: they mean the builtins of any library, private ones included, and what they bind
	// is seen only by templates of this same Expansion. New nodes have the position of the form.
	Build(template string, args ...any) *syntax.Node
	// Fresh makes an identifier that differs from every other.
	Fresh(hint string) *syntax.Node
	// Builtin is the declared name of the builtin that n refers to where the form stands, however
	// it was imported. It is "" if n is anything else.
	Builtin(n *syntax.Node) string
	// Static is the Go object that (%define-static id object [expr]) attached to the identifier n,
	// or nil. Used as an expression, such an id stands for expr. This is how struct tells match
	// about its fields.
	Static(n *syntax.Node) any
	// Means reports whether n is spelled name, and the script has not given it a meaning of its own.
	Means(n *syntax.Node, name string) bool
	// Close gives the context that syntax with the context c has, when it is quoted where the form stands.
	Close(c *scope.Context) *scope.Context
	// Errorf makes a syntax error at n, in the name of the form.
	Errorf(n *syntax.Node, format string, args ...any) error
}
