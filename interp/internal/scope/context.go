package scope

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Context gives a piece of syntax its scopes. Source text has the nil Context, and so all the scopes around it.
//
// An open context belongs to syntax that is being expanded: it has some scopes of its own, and gains those of the
// binding forms that come to be around it. A closed one belongs to a syntax object that a program holds, and has
// the same scopes wherever it is.
type Context struct {
	own   Set
	since uint64 // the enclosing scopes that count are newer than this

	// The latest result of Close is kept, so that one name has one context throughout a macro's templates.
	closedAt *Scope
	closed   *Context

	// A sealed context is that of a template in Go, whose identifiers only the same template can bind.
	// For any symbol that is not in bound, a lookup can skip the enclosing scopes.
	sealed bool
	bound  []value.Value
}

// never is the since of a closed context.
const never = math.MaxUint64

// Empty is the closed context with no scopes.
var Empty = closedContext(Set{})

func closedContext(set Set) *Context { return &Context{own: set, since: never} }

// Closed is the closed context of source text that stands in here.
func Closed(here *Scope) *Context {
	if here.closed == nil {
		here.closed = closedContext(here.Set())
	}
	return here.closed
}

// At is the set of an identifier with this context that stands in here, which may be nil if c is closed.
func (c *Context) At(here *Scope) Set {
	switch {
	case c == nil:
		return here.Set()
	case here != nil && here.serial > c.since:
		return Set{here, c.since, &c.own}
	}
	return c.own
}

// Close gives the closed context with the scopes that c has in here.
func (c *Context) Close(here *Scope) *Context {
	switch {
	case c == nil:
		return Closed(here)
	case c.since == never:
		return c
	case c.closedAt != here:
		c.closedAt, c.closed = here, closedContext(c.At(here))
	}
	return c.closed
}

// Reopen gives the context in which a namespace evaluates syntax with the closed context c.
func (c *Context) Reopen(namespace *Scope) *Context {
	scopes := slices.AppendSeq(slices.Collect(c.own.All()), namespace.Set().All())
	return &Context{own: setOf(scopes), since: serials.Load()}
}

// Flip gives the closed context c with the scope s added, or removed if it was there.
func (c *Context) Flip(s *Scope) *Context { return closedContext(c.own.flipped(s)) }

// Has reports whether the closed context c has the scope s.
func (c *Context) Has(s *Scope) bool { return c.own.contains(s) }

// Sealed makes the two contexts for one use of a macro that is written in Go and defined in home: one for the
// identifiers of its templates, and one for those that it makes up.
func Sealed(home *Scope) (templates, temporaries *Context) {
	all := new(struct {
		scope                  Scope
		templates, temporaries Context
	})
	all.scope.serial = serials.Add(1)
	own := Set{newest: &all.scope, older: &Closed(home).own}
	all.templates = Context{own: own, since: all.scope.serial, sealed: true}
	all.temporaries = Context{own: own, since: all.scope.serial}
	return &all.templates, &all.temporaries
}

// A Use is one use of a macro that is written in Lisp.
//
// Racket adds a new scope to the macro's input and flips it on the output, which leaves it on just what the macro
// introduced. Here Enter does the first, only to the parts that the macro looks at, and Leave does the second.
type Use struct {
	// Here is the scope in which the input stands, and in which the output is to be expanded.
	Here *Scope

	introduced Scope
	entered    conversions // from open contexts to closed ones
	left       conversions // from closed contexts to open ones
}

// NewUse starts a use in here of a macro that was defined in home.
func NewUse(here, home *Scope) *Use {
	if here.Owner() == home {
		// No binding form lies between the two, so the input has no scope that the macro's templates lack, and
		// its bindings could capture their identifiers. A use-site scope sets the input apart.
		here = New(here)
		here.owner = home
	}
	return &Use{Here: here, introduced: Scope{serial: serials.Add(1)}}
}

// Enter gives the closed context that the macro sees on input with the open context c.
func (u *Use) Enter(c *Context) *Context {
	closed, known := u.entered.get(c)
	if !known {
		closed = closedContext(new(c.At(u.Here)).with(&u.introduced))
		u.entered.put(c, closed)
		u.left.put(closed, c)
	}
	return closed
}

// Leave gives the open context for output with the closed context c.
func (u *Use) Leave(c *Context) *Context {
	open, known := u.left.get(c)
	if !known {
		open = &Context{own: c.own.flipped(&u.introduced), since: serials.Load()}
		u.left.put(c, open)
	}
	return open
}

// Flip makes the closed context of input look as if the macro had introduced it, and the other way round.
func (u *Use) Flip(c *Context) *Context {
	if u.Here.owner != nil {
		c = c.Flip(u.Here)
	}
	return c.Flip(&u.introduced)
}

// conversions remembers what contexts were turned into. There is nearly always just one, which needs no map.
type conversions struct {
	hasFirst       bool
	first, firstTo *Context
	others         map[*Context]*Context
}

func (all *conversions) get(from *Context) (to *Context, known bool) {
	if all.hasFirst && all.first == from {
		return all.firstTo, true
	}
	to, known = all.others[from]
	return to, known
}

func (all *conversions) put(from, to *Context) {
	switch {
	case !all.hasFirst:
		all.hasFirst, all.first, all.firstTo = true, from, to
	case all.others == nil:
		all.others = map[*Context]*Context{from: to}
	default:
		all.others[from] = to
	}
}
