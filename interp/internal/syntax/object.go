package syntax

import (
	"fmt"
	"path/filepath"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A syntax object is a *Node that a program holds. Each of its nodes has a closed context, or else is within a
// node that has a Use. The input of a macro is made a syntax object just by setting that field, and the mark is
// passed down as the macro takes it apart. So what a macro only passes on costs nothing, however large it is.

// A program can share parts of a syntax object, and so make a tree of any size in a few steps.
// Whatever walks one keeps to these limits.
const (
	// MaxDepth bounds nesting after expansion, which protects Go's stack.
	MaxDepth = 50_000
	// MaxNodes bounds the nodes of one top-level form or syntax object.
	MaxNodes = 5_000_000
)

// Object unwraps a syntax object, and is nil for any other value.
func Object(v value.Value) *Node { return value.PointerTo[Node](v) }

// Lexical is the closed context of the syntax object n.
func (n *Node) Lexical() *scope.Context {
	if n.Use != nil {
		return n.Use.Enter(n.Context)
	}
	return n.Context
}

// Part makes a syntax object of part, which is directly within the syntax object n.
func (n *Node) Part(part *Node) *Node {
	if n.Use == nil || part == nil {
		return part
	}
	marked := *part
	marked.Use = n.Use
	return &marked
}

// Parts gives the items and the tail of the syntax object n as syntax objects. The items must not be changed.
func (n *Node) Parts() (items []*Node, tail *Node) {
	if n.Use == nil {
		return n.Items, n.Tail
	}
	items = make([]*Node, len(n.Items))
	for i, item := range n.Items {
		items[i] = n.Part(item)
	}
	return items, n.Part(n.Tail)
}

// Unwrap takes one level off the syntax object n, as syntax-e does.
func (n *Node) Unwrap() value.Value {
	if n.Content != nil && !n.Datum.Is(value.KindObject) { // a box or a prefab struct
		return n.holding(n.Part(n.Content).Unwrap().Slice())
	}
	if n.Shape == Atom {
		return n.Datum
	}
	items, tail := n.Parts()
	objects := make([]value.Value, len(items))
	for i, item := range items {
		objects[i] = value.Object(item)
	}
	return n.assemble(objects, func() value.Value { return value.Object(tail) })
}

// A walk keeps one pass over a tree to the limits.
type walk struct {
	spend        func(steps int) error
	nodes, depth int
}

// enter counts a node with so many parts. The caller takes 1 from depth when it has done with them.
func (w *walk) enter(parts int) error {
	w.depth++
	w.nodes += parts
	if err := w.spend(parts); err != nil {
		return err
	}
	if w.depth > MaxDepth {
		return exn.New(exn.Syntax, "the form is nested more than %d deep", MaxDepth)
	}
	if w.nodes > MaxNodes {
		return exn.New(exn.Syntax, "the form is too large: it has more than %d parts", MaxNodes)
	}
	return nil
}

// Map copies the tree n. change may alter each copy, and says whether to go on into its parts.
// spend is told of the work.
func (n *Node) Map(spend func(steps int) error, change func(copied *Node) (descend bool)) (*Node, error) {
	return (&walk{spend: spend}).copy(n, nil, change)
}

func (w *walk) copy(n *Node, use *scope.Use, change func(*Node) bool) (_ *Node, err error) {
	if n == nil {
		return nil, nil
	}
	copied := *n
	if use == nil {
		use = n.Use
	}
	copied.Use = use
	if !change(&copied) || n.Shape == Atom && n.Content == nil {
		return &copied, nil
	}
	if err := w.enter(len(n.Items)); err != nil {
		return nil, err
	}
	copied.Items = make([]*Node, len(n.Items))
	for i, item := range n.Items {
		if copied.Items[i], err = w.copy(item, use, change); err != nil {
			return nil, err
		}
	}
	if copied.Tail, err = w.copy(n.Tail, use, change); err != nil {
		return nil, err
	}
	copied.Content, err = w.copy(n.Content, use, change)
	w.depth--
	return &copied, err
}

// MapContexts copies the syntax object n, with what change gives in place of each closed context.
func (n *Node) MapContexts(spend func(int) error, change func(*scope.Context) *scope.Context) (*Node, error) {
	changed := map[*scope.Context]*scope.Context{}
	return n.Map(spend, func(copied *Node) bool {
		old := copied.Lexical()
		if changed[old] == nil {
			changed[old] = change(old)
		}
		copied.Context, copied.Use = changed[old], nil
		return true
	})
}

// Measure fails if n, taken as a tree, is beyond the limits.
func (n *Node) Measure(spend func(steps int) error) error { return (&walk{spend: spend}).measure(n) }

func (w *walk) measure(n *Node) error {
	switch {
	case n == nil:
		return nil
	case n.Shape == Atom:
		return w.measure(n.Content)
	}
	if err := w.enter(len(n.Items)); err != nil {
		return err
	}
	for _, item := range n.Items {
		if err := w.measure(item); err != nil {
			return err
		}
	}
	err := w.measure(n.Tail)
	w.depth--
	return err
}

// Text writes n as Racket does in a message, cut short if it is long.
func (n *Node) Text() string {
	const width = 256 // Racket's error-print-width
	room := width
	text, _ := printer.String(n.opening(&room), printer.Options{Mode: printer.Write, MaxLength: width})
	return text
}

// FormName is the name in which errors about the form n are raised: that of its macro, or "?". n may be nil.
func (n *Node) FormName() string {
	if n != nil && n.Shape == List && len(n.Items) > 0 {
		n = n.Items[0]
	}
	if n != nil && n.IsIdentifier() {
		return n.Datum.Name()
	}
	return "?"
}

// opening is the datum of about the first *room nodes of n.
func (n *Node) opening(room *int) value.Value {
	if n.Shape == Atom {
		return n.Datum
	}
	var items []value.Value
	for _, item := range n.Items {
		if *room < 0 {
			return value.List(items...)
		}
		*room--
		items = append(items, item.opening(room))
	}
	return n.assemble(items, func() value.Value { return n.Tail.opening(room) })
}

func (n *Node) String() string {
	if n.Pos.File == nil {
		return "#<syntax " + n.Text() + ">"
	}
	line, column := n.Pos.LineColumn()
	return fmt.Sprintf("#<syntax:%s:%d:%d %s>", filepath.Base(n.Pos.File.Name), line, column-1, n.Text())
}

// A Conversion makes forms of data.
type Conversion struct {
	// Pos and Context are given to the new nodes. With a nil Context the result is for eval, and mutable vectors
	// and strings keep their identity. With a closed one it is a syntax object.
	Pos     source.Pos
	Context *scope.Context
	// Adopt, if set, converts the syntax objects within the data.
	Adopt func(*Node) (*Node, error)
	Spend func(steps int) error
}

// Form converts v.
func (c Conversion) Form(v value.Value) (*Node, error) { return c.convert(v, &walk{spend: c.Spend}) }

func (c Conversion) convert(v value.Value, w *walk) (*Node, error) {
	n := &Node{Pos: c.Pos, Context: c.Context}
	var parts []value.Value
	end, forEval := value.Null, c.Context == nil
	switch {
	case Object(v) != nil && c.Adopt != nil:
		return c.Adopt(Object(v))
	case Object(v) != nil:
		return Object(v), nil
	case v.Is(value.KindVector) && (!forEval || v.Vector().Immutable && len(v.Vector().Items) < MaxNesting):
		n.Shape, parts = Vector, v.Vector().Items
	case v.IsPair() || v == value.Null:
		n.Shape = List
		for end = v; end.IsPair(); end = end.Pair().Cdr {
			parts = append(parts, end.Pair().Car)
		}
	case v.Is(value.KindString) && !forEval:
		n.Datum = value.ImmutableString(v.Text())
		return n, nil
	default:
		n.Datum = v
		return n, nil
	}
	if w.depth > MaxNesting {
		return nil, exn.New(exn.Syntax, "the form is nested more than %d deep", MaxNesting)
	}
	err := w.enter(len(parts))
	n.Items = make([]*Node, len(parts))
	for i := 0; i < len(parts) && err == nil; i++ {
		n.Items[i], err = c.convert(parts[i], w)
	}
	if end != value.Null && err == nil {
		if n.Tail, err = c.convert(end, w); err == nil {
			n = NewList(n.Items, n.Tail, c.Pos)
			n.Context = c.Context
		}
	}
	w.depth--
	return n, err
}
