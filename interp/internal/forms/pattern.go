package forms

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A pattern is a match pattern, reduced to a few kinds.
type pattern struct {
	kind  patternKind
	id    *node
	code  func(v *node) *node // is given the variable that holds the value
	parts []*pattern
	least int
}

type patternKind uint8

const (
	allOf     patternKind = iota // every one of parts; with none, the wildcard
	anyOf                        // the first of parts that matches
	negation                     // not parts[0]
	variable                     // binds id
	testing                      // code is true
	viewing                      // the values of code match parts
	repeating                    // at least least elements match parts[0], and what follows them parts[1]
	picking                      // some element matches parts[0], and the list of the others parts[1]
)

func all(parts ...*pattern) *pattern { return &pattern{kind: allOf, parts: parts} }

func (p *pattern) isWildcard() bool { return p.kind == allOf && len(p.parts) == 0 }

// A patternParser keeps the first error, so that patterns can be put together without checks.
type patternParser struct {
	x   expansion
	err error
}

func (r *patternParser) fail(n *node, format string, args ...any) *pattern {
	if r.err == nil {
		r.err = r.x.Errorf(n, format, args...)
	}
	return all()
}

// template is the code of a pattern: $0 is the value, and args follow.
func (r *patternParser) template(text string, args []any) func(*node) *node {
	return func(v *node) *node { return r.x.Build(text, append([]any{v}, args...)...) }
}

func (r *patternParser) test(text string, args ...any) *pattern {
	return &pattern{kind: testing, code: r.template(text, args)}
}

// part matches p against what the template, which has no effects, takes from the value.
func (r *patternParser) part(p *pattern, text string, args ...any) *pattern {
	if p.isWildcard() {
		return p
	}
	return &pattern{kind: viewing, code: r.template(text, args), parts: []*pattern{p}}
}

func (r *patternParser) literal(datum *node) *pattern {
	return &pattern{kind: testing, code: func(v *node) *node { return equalsDatum(r.x, v, datum) }}
}

// emptyList is the one pattern for the end of a list, so that it can be recognised.
var emptyList = &pattern{kind: testing}

func (r *patternParser) pair(car, cdr *pattern) *pattern {
	return all(r.test("(pair? $0)"), r.part(car, "(car $0)"), r.part(cdr, "(cdr $0)"))
}

// ellipsis reports whether n is ..., ___, ..k or __k, and how many elements that needs.
func ellipsis(n *node) (least int, ok bool) {
	if !n.IsIdentifier() {
		return 0, false
	}
	name := n.Datum.Name()
	if name == "..." || name == "___" {
		return 0, true
	}
	if !strings.HasPrefix(name, "..") && !strings.HasPrefix(name, "__") {
		return 0, false
	}
	count, err := strconv.ParseUint(name[2:], 10, 31)
	return int(count), err == nil
}

func isEllipsis(n *node) bool {
	_, ok := ellipsis(n)
	return ok
}

func (r *patternParser) parse(n *node) *pattern {
	switch {
	case n.Spelled("_"):
		return all()
	case isEllipsis(n):
		return r.fail(n, "incorrect use of ... in pattern")
	case n.IsIdentifier():
		return &pattern{kind: variable, id: n}
	case n.Shape == syntax.Vector:
		return r.vector(n.Items, r.parse)
	case n.Shape == syntax.Atom:
		return r.atom(n, r.parse)
	case !n.IsList() || len(n.Items) == 0 || !n.Items[0].IsIdentifier():
		return r.fail(n, "syntax error in pattern")
	}
	if p := r.compound(n.Items[0].Datum.Name(), n.Items[1:]); p != nil {
		return p
	}
	if info, typeExpr := findStruct(r.x, n.Items[0]); info != nil {
		return r.instance(n.Items[0], info, typeExpr, n.Items[1:])
	}
	name := n.Items[0].Datum.Name()
	if slices.Contains(compounds, name) {
		return r.fail(n, "syntax error in pattern: the wrong number of parts for %s", name)
	} else if near := exn.Nearest(name, slices.Values(compounds)); near != "" {
		return r.fail(n, "syntax error in pattern: %s is no pattern and no struct\n  did you mean %s?", name, near)
	}
	return r.fail(n, "syntax error in pattern: %s is no pattern and no struct\n  to test with a predicate, write (? %[1]s)", name)
}

var compounds = strings.Fields("quote quasiquote var and or not ? app == cons mcons list list-rest list* list-no-order vector box hash-table regexp pregexp struct struct*")

// atom is a literal, or a box or prefab struct with patterns inside.
func (r *patternParser) atom(n *node, parse func(*node) *pattern) *pattern {
	switch {
	case n.Content != nil && n.Datum.Is(value.KindBox):
		return r.box(parse(n.Content.Items[0]))
	case n.Content != nil && n.Datum.Is(value.KindStruct):
		return all(r.test("(eq? (prefab-struct-key $0) '$1)", value.Symbol(n.Datum.Struct().Type.Name)),
			r.part(r.list(n.Content.Items, parse, emptyList), "(cdr (vector->list (struct->vector $0)))"))
	}
	return r.literal(n)
}

func (r *patternParser) box(content *pattern) *pattern {
	return all(r.test("(box? $0)"), r.part(content, "(unbox $0)"))
}

func (r *patternParser) parseAll(forms []*node) []*pattern {
	parts := make([]*pattern, len(forms))
	for i, form := range forms {
		parts[i] = r.parse(form)
	}
	return parts
}

// compound parses (name arg ...), and gives nil if that is no pattern. As in Racket, the name counts
// by its spelling, so that a variable named list does not spoil patterns.
func (r *patternParser) compound(name string, args []*node) *pattern {
	switch count := len(args); {
	case name == "quote" && count == 1:
		return r.literal(args[0])
	case name == "quasiquote" && count == 1:
		return r.quasi(args[0])
	case name == "var" && count == 1 && args[0].IsIdentifier():
		return &pattern{kind: variable, id: args[0]}
	case name == "and":
		return all(r.parseAll(args)...)
	case name == "or":
		return r.alternatives(args)
	case name == "not":
		return &pattern{kind: negation, parts: []*pattern{{kind: anyOf, parts: r.parseAll(args)}}}
	case name == "?" && count >= 1:
		return all(r.test("($1 $0)", args[0]), all(r.parseAll(args[1:])...))
	case name == "app" && count >= 1:
		return &pattern{kind: viewing, code: r.template("($1 $0)", []any{args[0]}), parts: r.parseAll(args[1:])}
	case name == "==" && count == 1:
		return r.test("(equal? $1 $0)", args[0])
	case name == "==" && count == 2:
		return r.test("($2 $1 $0)", args[0], args[1])
	case name == "cons" && count == 2:
		return r.pair(r.parse(args[0]), r.parse(args[1]))
	case name == "mcons" && count == 2:
		return all(r.test("(mpair? $0)"), r.part(r.parse(args[0]), "(mcar $0)"), r.part(r.parse(args[1]), "(mcdr $0)"))
	case name == "list":
		return r.list(args, r.parse, emptyList)
	case (name == "list-rest" || name == "list*") && count >= 1:
		return r.list(args[:count-1], r.parse, r.parse(args[count-1]))
	case name == "list-no-order":
		return all(r.test("(list? $0)"), r.unordered(args, r.parse))
	case name == "vector":
		return r.vector(args, r.parse)
	case name == "box" && count == 1:
		return r.box(r.parse(args[0]))
	case name == "hash-table":
		return r.hashTable(args)
	case (name == "regexp" || name == "pregexp") && (count == 1 || count == 2):
		return r.regexp(name, args)
	case (name == "struct" || name == "struct*") && count == 2:
		return r.namedStruct(args[0], args[1], name == "struct*")
	}
	return nil
}

func (r *patternParser) alternatives(forms []*node) *pattern {
	parts := r.parseAll(forms)
	for i := 1; i < len(parts); i++ {
		first, other := variablesOf(parts[0]), variablesOf(parts[i])
		if len(first) != len(other) || len(variablesOf(all(parts[0], parts[i]))) != len(first) {
			return r.fail(forms[i], "variable not bound in all or patterns")
		}
	}
	return &pattern{kind: anyOf, parts: parts}
}

// list is the pattern of elements, any of which an ellipsis may follow, and then of tail.
func (r *patternParser) list(elements []*node, parse func(*node) *pattern, tail *pattern) *pattern {
	if len(elements) > syntax.MaxNesting {
		return r.fail(elements[0], "a pattern has more than %d elements", syntax.MaxNesting)
	}
	for i := len(elements) - 1; i >= 0; i-- {
		if least, ok := ellipsis(elements[i]); ok && i > 0 {
			i--
			tail = r.repeat(parse(elements[i]), least, tail)
		} else {
			tail = r.pair(parse(elements[i]), tail)
		}
	}
	return tail
}

func (r *patternParser) repeat(element *pattern, least int, tail *pattern) *pattern {
	if tail == emptyList && least == 0 && (element.isWildcard() || element.kind == variable) {
		return all(r.test("(list? $0)"), element)
	}
	return &pattern{kind: repeating, parts: []*pattern{element, tail}, least: least}
}

func (r *patternParser) unordered(elements []*node, parse func(*node) *pattern) *pattern {
	rest := emptyList
	if last := len(elements) - 1; last > 0 && isEllipsis(elements[last]) {
		rest, elements = r.list(elements[last-1:], parse, emptyList), elements[:last-1]
	}
	for _, element := range slices.Backward(elements) {
		rest = &pattern{kind: picking, parts: []*pattern{parse(element), rest}}
	}
	return rest
}

func (r *patternParser) vector(elements []*node, parse func(*node) *pattern) *pattern {
	if slices.ContainsFunc(elements, isEllipsis) {
		return all(r.test("(vector? $0)"), r.part(r.list(elements, parse, emptyList), "(vector->list $0)"))
	}
	p := all(r.test("(and (vector? $0) (= (vector-length $0) $1))", value.Int(len(elements))))
	for i, element := range elements {
		p.parts = append(p.parts, r.part(parse(element), "(vector-ref $0 $1)", value.Int(i)))
	}
	return p
}

// hashTable looks literal keys up, whatever else the table holds. Other patterns must account for
// every entry.
func (r *patternParser) hashTable(entries []*node) *pattern {
	p := all(r.test("(hash? $0)"))
	if slices.ContainsFunc(entries, func(entry *node) bool { return !hasLength(entry, 2) || !isLiteralPattern(entry.Items[0]) }) {
		return all(p, r.part(r.unordered(entries, r.hashEntry), "(hash-map $0 list)"))
	}
	if len(entries) == 0 {
		return all(p, r.test("(hash-empty? $0)"))
	}
	for _, entry := range entries {
		key := entry.Items[0]
		p.parts = append(p.parts, r.test("(hash-has-key? $0 $1)", key), r.part(r.parse(entry.Items[1]), "(hash-ref $0 $1)", key))
	}
	return p
}

func (r *patternParser) hashEntry(entry *node) *pattern {
	if hasLength(entry, 2) {
		return r.list(entry.Items, r.parse, emptyList)
	}
	if !entry.IsIdentifier() {
		return r.fail(entry, "expected (key-pattern value-pattern)")
	}
	return r.parse(entry)
}

func isLiteralPattern(n *node) bool {
	return n.Shape == syntax.Atom && !n.IsIdentifier() && !n.IsKeyword() || hasLength(n, 2) && n.Items[0].Spelled("quote")
}

func (r *patternParser) regexp(flavour string, args []*node) *pattern {
	expr := args[0]
	if flavour == "pregexp" {
		expr = r.x.Build("(let ([rx $0]) (if (string? rx) (pregexp rx) rx))", expr)
	}
	isText := r.test("(or (string? $0) (bytes? $0))")
	if len(args) == 1 {
		return all(isText, r.test("(regexp-match? $1 $0)", expr))
	}
	return all(isText, r.part(all(r.test("$0"), r.parse(args[1])), "(regexp-match $1 $0)", expr))
}

func (r *patternParser) instance(id *node, info *structInfo, typeExpr *node, fields []*node) *pattern {
	if len(fields) != len(info.fields) {
		return r.fail(id, "wrong number for fields for structure %s: expected %d but got %d", info.name, len(info.fields), len(fields))
	}
	p := all(r.test("(%instance? $1 $0)", typeExpr))
	for i, field := range fields {
		p.parts = append(p.parts, r.part(r.parse(field), "(%field $0 $1)", value.Int(i)))
	}
	return p
}

// namedStruct parses (struct id (pattern ...)), (struct id _), and with byName (struct* id ([field pattern] ...)).
func (r *patternParser) namedStruct(id, fields *node, byName bool) *pattern {
	info, typeExpr := findStruct(r.x, id)
	switch {
	case info == nil:
		return r.fail(id, "identifier is not bound to a structure type")
	case !fields.IsList() && !fields.Spelled("_"):
		return r.fail(fields, "syntax error in pattern")
	case fields.IsList() && !byName:
		return r.instance(id, info, typeExpr, fields.Items)
	}
	forms := slices.Repeat([]*node{r.x.Build("_")}, len(info.fields))
	for _, field := range fields.Items {
		if !hasLength(field, 2) {
			return r.fail(field, "expected [field pattern]")
		}
		i, err := info.fieldIndex(r.x, field.Items[0])
		if err != nil {
			r.err = cmp.Or(r.err, err)
			return all()
		}
		forms[i] = r.x.Build("(and $0 $1)", forms[i], field.Items[1])
	}
	return r.instance(id, info, typeExpr, forms)
}

func (r *patternParser) quasi(n *node) *pattern {
	switch mark := quasiMark(r.x, n); {
	case mark == "unquote":
		return r.parse(n.Items[1])
	case mark == "unquote-splicing":
		return r.fail(n, "invalid context within quasipattern")
	case n.Shape == syntax.Atom:
		return r.atom(n, r.quasi)
	case n.Shape == syntax.Vector:
		return r.vector(n.Items, r.quasi)
	}
	items, tailForm := splitTail(r.x, n)
	tail := emptyList
	if tailForm != nil {
		tail = r.quasi(tailForm)
	}
	for i := len(items) - 1; i >= 0; i-- {
		if quasiMark(r.x, items[i]) == "unquote-splicing" {
			items, tail = items[:i], r.splice(items[i].Items[1], r.list(items[i+1:], r.quasi, tail))
		}
	}
	return r.list(items, r.quasi, tail)
}

// splice is the pattern of ,@n followed by tail.
func (r *patternParser) splice(n *node, tail *pattern) *pattern {
	switch {
	case tail == emptyList:
		return r.parse(n)
	case n.IsList() && len(n.Items) > 0 && n.Items[0].Spelled("list"):
		return r.list(n.Items[1:], r.parse, tail)
	case hasLength(n, 2) && n.Items[0].Spelled("quasiquote") && n.Items[1].IsList():
		return r.list(n.Items[1].Items, r.quasi, tail)
	}
	return r.fail(n, "non-list pattern inside unquote-splicing")
}

// variablesOf lists the identifiers that p binds, each once.
func variablesOf(p *pattern) []*node {
	var ids []*node
	seen := map[syntax.Name]bool{}
	var visit func(*pattern)
	visit = func(p *pattern) {
		switch {
		case p.kind == variable && !seen[p.id.Name()]:
			ids, seen[p.id.Name()] = append(ids, p.id), true
		case p.kind == anyOf && len(p.parts) > 0:
			visit(p.parts[0])
		case p.kind != negation:
			for _, part := range p.parts {
				visit(part)
			}
		}
	}
	visit(p)
	return ids
}
