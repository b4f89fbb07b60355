// Package pattern has the patterns and templates of syntax-rules, syntax-case and syntax-parse.
//
// Each is parsed once, when its macro is defined, into a tree of parts. Matching a Pattern fills in a Match for each
// of its variables, and a Template builds new syntax from matches. The package knows nothing of bindings: whoever
// uses it says, through the functions in Notation, Matcher and Builder, what identifiers mean.
package pattern

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

type node = syntax.Node

// A Notation says how to read patterns and templates where they are written.
type Notation struct {
	// Literals stand for themselves in patterns. They match by binding, and DatumLiterals by spelling.
	Literals, DatumLiterals []*node
	// Close gives a context as it will be when the pattern or template is used.
	Close func(*scope.Context) *scope.Context
	// Means reports whether n is the language's own keyword with this name.
	Means func(n *node, name string) bool
	// Errorf makes a syntax error at n.
	Errorf func(n *node, format string, args ...any) error
	// Class is set for syntax-parse, which has more kinds of pattern. It gives the class that id names, or nil.
	Class func(id *node) *Class
}

// A Pattern is a parsed pattern.
type Pattern struct {
	Variables []Variable
	// Procedures are expressions that must be evaluated for matching: the parsers of syntax classes, and
	// the defaults of ~optional. A default takes no arguments.
	Procedures []Procedure

	root *part
	// backtracks is set for syntax-parse, in which an ellipsis may leave terms to the patterns after it.
	backtracks bool
}

// A Variable of a pattern stands under Depth ellipses.
type Variable struct {
	ID    *node
	Depth int
}

// A Procedure is the name of a syntax class, or else the expression of a default.
type Procedure struct {
	Expr      *node
	IsDefault bool
}

// A part is a piece of a pattern.
type part struct {
	kind partKind
	node *node // of a datum or literal, with a closed context

	// variables has the indices of those within the part. The attributes of a class come last.
	variables []int
	class     *Class
	procedure int // the index of class's parser

	parts []*part
	tail  *part // of a list

	// repeated is set if an ellipsis follows, which asks for at least least repetitions.
	repeated bool
	least    int
	defaults []defaultValue
	// splices is set if the part matches a run of terms in a list, and not just one.
	splices bool
}

type partKind uint8

const (
	wildcard  partKind = iota
	datum              // equal to node
	literal            // an identifier with node's binding
	variable           // anything, or a term of class
	list               // parts, and then tail
	vector             // parts
	run                // ~seq: parts, in line with the terms around them
	optional           // ~optional: parts[0], or nothing
	once               // ~once: parts[0], which an ellipsis around a choice must meet exactly once
	choice             // ~or: the first of parts that matches
	gathering          // ~alt: parts are once, optional or all, each around one branch
	all                // ~and: every one of parts
	negation           // ~not: anything but parts[0]
)

// A reader holds what parsing a pattern and a template share. It keeps the first error.
type reader struct {
	Notation
	err error
}

func (r *reader) fail(n *node, format string, args ...any) {
	if r.err == nil {
		r.err = r.Errorf(n, format, args...)
	}
}

// closed is n without its parts, in a closed context.
func (r *reader) closed(n *node) *node {
	return &node{Shape: n.Shape, Datum: n.Datum, Pos: n.Pos, Context: r.Close(n.Context)}
}

func isAmong(ids []*node, id *node) bool {
	return slices.ContainsFunc(ids, func(other *node) bool { return other.Name() == id.Name() })
}

func (r *reader) isEllipsis(n *node) bool { return n.Spelled("...") && !isAmong(r.Literals, n) }

type patternReader struct {
	reader
	*Pattern
	indices map[syntax.Name]int
	met     []int // the index of each variable that has been read, in order
	// alternatives holds the variables of the earlier branches of a choice, which a later one may bind again.
	alternatives map[int]bool
}

// Parse reads a pattern.
func Parse(n *node, notation Notation) (*Pattern, error) {
	r := &patternReader{reader: reader{Notation: notation}, Pattern: &Pattern{}, indices: map[syntax.Name]int{}}
	r.backtracks = notation.Class != nil
	r.root = r.term(n, 0)
	return r.Pattern, r.err
}

// term reads a pattern for a single term.
func (r *patternReader) term(n *node, depth int) *part {
	p := r.part(n, depth)
	if p.splices {
		r.fail(n, "head pattern not allowed here")
	}
	return p
}

func (r *patternReader) part(n *node, depth int) *part {
	first := len(r.met)
	var p *part
	switch {
	case r.isForm(n, extendedForms...):
		p = r.extended(n, depth)
	case n.Shape == syntax.Vector:
		p = &part{kind: vector, parts: r.items(n.Items, depth)}
	case n.Shape == syntax.List:
		p = r.list(n, depth)
	case n.Content != nil && !n.Datum.Is(value.KindObject) && hasIdentifier(n.Content):
		r.fail(n, "clrepl's patterns cannot take a box or a prefab struct apart")
		return &part{kind: wildcard}
	case !n.IsIdentifier() || isAmong(r.DatumLiterals, n):
		return &part{kind: datum, node: n}
	case isAmong(r.Literals, n):
		return &part{kind: literal, node: r.closed(n)}
	case n.Spelled("_"):
		return &part{kind: wildcard}
	case r.isEllipsis(n):
		r.fail(n, "misplaced ellipsis in pattern")
		return &part{kind: wildcard}
	case r.Class != nil:
		return r.annotated(n, depth)
	default:
		return r.variable(n, depth)
	}
	p.variables = r.met[first:]
	return p
}

// hasIdentifier reports whether there is an identifier anywhere in n, which may be nil.
func hasIdentifier(n *node) bool {
	return n != nil && (n.IsIdentifier() || slices.ContainsFunc(n.Items, hasIdentifier) ||
		hasIdentifier(n.Tail) || hasIdentifier(n.Content))
}

func (r *patternReader) list(n *node, depth int) *part {
	items, tail := n.Items, n.Tail
	if r.Class != nil {
		items, tail = splitRest(n)
	}
	p := &part{kind: list, parts: r.items(items, depth)}
	if tail != nil {
		p.tail = r.term(tail, depth)
	}
	return p
}

// items reads the patterns in a list, with the ellipses after them.
func (r *patternReader) items(items []*node, depth int) []*part {
	var parts []*part
	ellipses := 0
	for i := 0; i < len(items); i++ {
		item := items[i]
		atLeastOne := r.Class != nil && i+1 < len(items) && items[i+1].Spelled("...+")
		if !atLeastOne && (i+1 == len(items) || !r.isEllipsis(items[i+1])) {
			parts = append(parts, r.part(item, depth))
			continue
		}
		i++
		ellipses++
		if ellipses > 1 && r.Class == nil {
			r.fail(item, "misplaced ellipsis in pattern (follows other ellipsis)")
		}
		p := r.repeated(item, depth)
		p.repeated = true
		if atLeastOne {
			p.least = 1
		}
		parts = append(parts, p)
	}
	return parts
}

func (r *patternReader) variable(id *node, depth int) *part {
	index, known := r.indices[id.Name()]
	switch {
	case !known:
		index = len(r.Variables)
		r.indices[id.Name()] = index
		r.Variables = append(r.Variables, Variable{id, depth})
	case !r.alternatives[index] || r.Variables[index].Depth != depth:
		r.fail(id, "variable used twice in pattern")
	}
	r.met = append(r.met, index)
	return &part{kind: variable, variables: r.met[len(r.met)-1:]}
}
