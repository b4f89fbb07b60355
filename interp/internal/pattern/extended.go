package pattern

import (
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/syntax"
)

// This file reads what syntax-parse adds to patterns: classes after a colon, and the forms that start with a tilde.

// A defaultValue is what an ~optional that is left out gives one of its variables.
type defaultValue struct {
	variable, procedure int
	depth               int // of the ellipses around the ~optional
}

// lackingForms are the other pattern forms of Racket's, which must not be taken for variables.
var lackingForms = strings.Fields(
	"~between ~bind ~commit ~delimit-cut ~describe ~do ~fail ~parse ~peek ~peek-not ~post ~undo ~! ~@ ~?")

var extendedForms = strings.Fields("~alt ~and ~datum ~literal ~not ~once ~optional ~or ~or* ~seq ~var")

// isForm reports whether n is a form of syntax-parse with one of these names.
func (r *patternReader) isForm(n *node, names ...string) bool {
	return r.Class != nil && n.IsList() && len(n.Items) > 0 && slices.ContainsFunc(names, n.Items[0].Spelled)
}

// splitRest gives the items of the list n, and the pattern for its tail or nil. The reader has made (a . (~or b c))
// into (a ~or b c), and (a ~rest b) is another way to write (a . b).
func splitRest(n *node) (items []*node, tail *node) {
	for i, item := range n.Items {
		switch {
		case item.Spelled("~rest") && i == len(n.Items)-2 && n.Tail == nil:
			return n.Items[:i], n.Items[i+1]
		case i > 0 && slices.ContainsFunc(extendedForms, item.Spelled):
			return n.Items[:i], n.Rest(i)
		}
	}
	return n.Items, n.Tail
}

// annotated reads id, id:class or :class.
func (r *patternReader) annotated(id *node, depth int) *part {
	text := id.Datum.Name()
	if slices.Contains(lackingForms, text) {
		r.fail(id, "clrepl's syntax-parse lacks %s", text)
	} else if text == "...+" || text == "~rest" || slices.Contains(extendedForms, text) {
		r.fail(id, "misplaced %s in pattern", text)
	}
	name, class, hasClass := strings.Cut(text, ":")
	if !hasClass || class == "" {
		return r.variable(id, depth)
	}
	return r.classified(id.Derive(name), id.Derive(class), depth)
}

// classified reads a variable of a class. The attributes of the class become variables named id.attribute.
// If id has an empty name, only the attributes are bound, under their own names.
func (r *patternReader) classified(id, className *node, depth int) *part {
	class := r.Class(className)
	if class == nil {
		r.fail(className, "not defined as syntax class: %s", className.Text())
		return &part{kind: wildcard}
	}
	p := &part{kind: wildcard}
	if !id.Spelled("_") {
		first, prefix := len(r.met), ""
		if !id.Spelled("") {
			p = r.variable(id, depth)
			prefix = id.Datum.Name() + "."
		}
		for _, attribute := range class.Attributes {
			r.variable(id.Derive(prefix+attribute.ID.Datum.Name()), depth+attribute.Depth)
		}
		p.variables = r.met[first:]
	}
	p.class = class
	if class.test == nil {
		p.procedure = r.procedure(Procedure{Expr: className})
	}
	return p
}

func (r *patternReader) procedure(p Procedure) int {
	r.Procedures = append(r.Procedures, p)
	return len(r.Procedures) - 1
}

func (r *patternReader) extended(n *node, depth int) *part {
	name, args := n.Items[0].Datum.Name(), n.Items[1:]
	switch {
	case name == "~seq":
		return &part{kind: run, parts: r.items(args, depth), splices: true}
	case name == "~optional" && len(args) > 0:
		return r.optional(n, depth)
	case name == "~or" || name == "~or*":
		return r.choice(args, func(branch *node) *part { return r.part(branch, depth) })
	case name == "~and":
		p := &part{kind: all}
		for _, arg := range args {
			p.parts = append(p.parts, r.part(arg, depth))
		}
		p.splices = len(args) > 0 && p.parts[0].splices
		if !p.splices && slices.ContainsFunc(p.parts, isSplicing) {
			r.fail(n, "a head pattern must come first in ~and")
		}
		return p
	case name == "~not" && len(args) == 1:
		inner, err := Parse(args[0], r.Notation) // Its variables are not bound.
		if err != nil || len(inner.Procedures) > 0 {
			r.fail(n, "~not takes a single-term pattern without classes of your own")
		}
		return &part{kind: negation, parts: []*part{withoutVariables(inner.root)}}
	case name == "~datum" && len(args) == 1:
		return &part{kind: datum, node: args[0]}
	case name == "~literal" && len(args) == 1 && args[0].IsIdentifier():
		return &part{kind: literal, node: r.closed(args[0])}
	case name == "~var" && len(args) == 1 && args[0].Spelled("_"):
		return &part{kind: wildcard}
	case name == "~var" && len(args) == 1 && args[0].IsIdentifier():
		return &part{kind: all, parts: []*part{r.variable(args[0], depth)}}
	case name == "~var" && len(args) == 2 && args[0].IsIdentifier() && args[1].IsIdentifier():
		return &part{kind: all, parts: []*part{r.classified(args[0], args[1], depth)}}
	case name == "~alt" || name == "~once":
		r.fail(n, "%s is allowed only before an ellipsis", name)
	default:
		r.fail(n, "bad %s pattern", name)
	}
	return &part{kind: wildcard}
}

func isSplicing(p *part) bool { return p.splices }

// withoutVariables changes p to bind nothing.
func withoutVariables(p *part) *part {
	if p.kind == variable {
		p.kind = wildcard
	}
	p.variables = nil
	for _, inner := range p.parts {
		withoutVariables(inner)
	}
	if p.tail != nil {
		withoutVariables(p.tail)
	}
	return p
}

// choice reads the branches of ~or, which may bind the same variables.
func (r *patternReader) choice(branches []*node, read func(*node) *part) *part {
	p, first, outer := &part{kind: choice}, len(r.Variables), r.alternatives
	r.alternatives = map[int]bool{}
	maps.Copy(r.alternatives, outer)
	for _, branch := range branches {
		p.parts = append(p.parts, read(branch))
		for index := first; index < len(r.Variables); index++ {
			r.alternatives[index] = true
		}
	}
	r.alternatives = outer
	p.splices = slices.ContainsFunc(p.parts, isSplicing)
	return p
}

// optional reads (~optional pattern [#:defaults ([variable expr] ...)]).
func (r *patternReader) optional(n *node, depth int) *part {
	p := &part{kind: optional, parts: []*part{r.part(n.Items[1], depth)}, splices: true}
	options := n.Items[2:]
	if len(options) == 0 {
		return p
	}
	if len(options) != 2 || !options[0].IsKeyword() || options[0].Datum.Name() != "defaults" || !options[1].IsList() {
		r.fail(options[0], "the only option of ~optional that is supported is #:defaults ([variable expr] ...)")
		return p
	}
	for _, clause := range options[1].Items {
		if !clause.IsList() || len(clause.Items) != 2 {
			r.fail(clause, "expected [variable expr]")
			break
		}
		attribute, _ := ParseAttribute(clause.Items[0])
		index, known := r.indices[attribute.ID.Name()]
		if !known {
			r.fail(clause, "attribute not bound in pattern")
			break
		}
		procedure := r.procedure(Procedure{Expr: clause.Items[1], IsDefault: true})
		p.defaults = append(p.defaults, defaultValue{index, procedure, depth})
	}
	return p
}

// ParseAttribute reads id or (id depth). If n is neither, the result has n for its ID.
func ParseAttribute(n *node) (attribute Variable, ok bool) {
	if n.IsList() && len(n.Items) == 2 && n.Items[0].IsIdentifier() && n.Items[1].Shape == syntax.Atom {
		depth := n.Items[1].Datum
		if depth.IsFixnum() && depth.Int64() >= 0 && depth.Int64() <= syntax.MaxNesting {
			return Variable{n.Items[0], depth.Int()}, true
		}
	}
	return Variable{ID: n}, n.IsIdentifier()
}

// repeated reads the pattern before an ellipsis. There ~alt and ~or gather what each branch matches, and a
// branch that is ~once or ~optional may match only once, so that its variables are not repeated.
func (r *patternReader) repeated(n *node, depth int) *part {
	if !r.isForm(n, "~alt", "~or", "~once", "~optional") {
		return r.part(n, depth+1)
	}
	p := &part{kind: gathering, splices: true}
	for _, branch := range r.branches(n) {
		first := len(r.met)
		var inner *part
		switch {
		case r.isForm(branch, "~once") && len(branch.Items) == 2:
			inner = &part{kind: once, parts: []*part{r.part(branch.Items[1], depth)}}
		case r.isForm(branch, "~optional"):
			inner = r.part(branch, depth)
		default:
			inner = &part{kind: all, parts: []*part{r.part(branch, depth+1)}}
		}
		inner.variables = r.met[first:]
		p.parts = append(p.parts, inner)
	}
	return p
}

// branches lists the alternatives in the pattern before an ellipsis, through any nesting of ~alt and ~or.
func (r *patternReader) branches(n *node) []*node {
	if !r.isForm(n, "~alt", "~or") {
		return []*node{n}
	}
	var found []*node
	for _, branch := range n.Items[1:] {
		found = append(found, r.branches(branch)...)
	}
	return found
}
