package forms

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A sequence is one clause of a loop, as pieces of code.
type sequence struct {
	ids, elements []*node // the clause's variables, and what each is bound to in a turn
	setup         []*node // let* bindings before the loop
	// position, if not nil, is a loop variable that goes from start by advance, while test holds.
	position, start, advance, test *node
	// fetch, if not nil, gives the values of elements, which are then variables.
	fetch *node
}

// indexed are the sequences that a loop reads by index.
var indexed = []struct {
	name, contract string
	kind           value.Kind
	length         func(value.Value) int
}{
	{"vector", "vector?", value.KindVector, func(v value.Value) int { return len(v.Vector().Items) }},
	{"flvector", "flvector?", value.KindFlVector, func(v value.Value) int { return len(v.FlVector().Items) }},
	{"string", "string?", value.KindString, func(v value.Value) int { return v.Str().Len() }},
	{"bytes", "bytes?", value.KindBytes, func(v value.Value) int { return len(v.Bytes().Data) }},
}

func parseSequence(x expansion, clause *node) (s sequence, err error) {
	if !hasLength(clause, 2) {
		return s, x.Errorf(clause, "bad sequence binding clause; expected [id sequence]")
	}
	s.ids = clause.Items[:1]
	if !clause.Items[0].IsIdentifier() {
		if s.ids, err = identifiers(x, clause.Items[0]); err != nil {
			return s, err
		}
	}
	expr := clause.Items[1]
	if len(s.ids) == 0 {
		return s, x.Errorf(clause, "a clause must bind at least one identifier")
	}
	if len(s.ids) > 1 || !s.openCode(x, expr) {
		next := s.hold(x, located(x.Build("(%iterate $0 $1)", expr, value.Int(len(s.ids))), expr))
		s.elements, s.fetch = temporaries(x, "element", len(s.ids)), located(x.Build("($0)", next), expr)
	}
	return s, nil
}

// openCode fills in s if expr is a kind of sequence that needs no iterator.
func (s *sequence) openCode(x expansion, expr *node) bool {
	if isNatural(expr) {
		s.count(x, expr, []*node{expr}, false)
		return true
	}
	name := head(x, expr)
	if name == "" {
		return false
	}
	switch args := expr.Items[1:]; {
	case name == "in-range" && len(args) >= 1 && len(args) <= 3:
		s.count(x, expr, args, false)
	case name == "in-inclusive-range" && len(args) >= 2 && len(args) <= 3:
		s.count(x, expr, args, true)
	case name == "in-naturals" && len(args) == 0:
		s.countFrom(x, x.Build("0"), x.Build("1"))
	case len(args) != 1:
		return false
	case name == "in-naturals":
		start := s.hold(x, args[0])
		if !isNatural(start) {
			s.hold(x, located(x.Build("(%check-natural $0)", start), expr))
		}
		s.countFrom(x, start, x.Build("1"))
	case name == "in-list":
		s.position, s.start = x.Fresh("rest"), s.hold(x, located(x.Build("(%check-list $0)", args[0]), expr))
		s.test, s.advance = x.Build("(not (null? $0))", s.position), x.Build("(cdr $0)", s.position)
		s.elements = []*node{located(x.Build("(car $0)", s.position), expr)}
	case name == "in-value":
		s.position, s.start, s.advance = x.Fresh("first?"), x.Build("#t"), x.Build("#f")
		s.test, s.elements = s.position, []*node{s.hold(x, args[0])}
	default:
		return s.index(x, expr, name)
	}
	return true
}

func (s *sequence) index(x expansion, expr *node, name string) bool {
	for _, kind := range indexed {
		if name == "in-"+kind.name {
			items := s.hold(x, expr.Items[1])
			length := s.hold(x, located(x.Build("($0 $1)", builtin(x, "%in-"+kind.name+"-length"), items), expr))
			s.countFrom(x, x.Build("0"), x.Build("1"))
			s.test = x.Build("(< $0 $1)", s.position, length)
			s.elements = []*node{x.Build("($0 $1 $2)", builtin(x, kind.name+"-ref"), items, s.position)}
			return true
		}
	}
	return false
}

// count fills in s for a range with these arguments.
func (s *sequence) count(x expansion, expr *node, args []*node, inclusive bool) {
	limits := []*node{x.Build("0"), nil, x.Build("1")}
	given := limits
	if len(args) == 1 {
		given = limits[1:]
	}
	for i, arg := range args {
		given[i] = s.hold(x, arg)
	}
	start, end, step := limits[0], limits[1], limits[2]
	up, down, check := "<", ">", x.Build("(%check-range $0)", limits)
	if inclusive {
		up, down, check = "<=", ">=", x.Build("(%check-range $0 #t)", limits)
	}
	if !isNumber(start) || !isNumber(end) || !isNumber(step) {
		s.hold(x, located(check, expr))
	}
	s.countFrom(x, start, step)
	rising := x.Build("($0 $1 $2)", builtin(x, up), s.position, end)
	falling := x.Build("($0 $1 $2)", builtin(x, down), s.position, end)
	switch {
	case !isNumber(step):
		s.test = x.Build("(if (< $0 0) $1 $2)", step, falling, rising)
	case step.Datum.IsFixnum() && step.Datum.Int64() < 0, step.Datum.IsFlonum() && step.Datum.Float() < 0:
		s.test = falling
	default:
		s.test = rising
	}
}

func (s *sequence) countFrom(x expansion, start, step *node) {
	s.position, s.start = x.Fresh("i"), start
	s.advance, s.elements = x.Build("(+ $0 $1)", s.position, step), []*node{s.position}
}

// hold evaluates expr before the loop, and gives what stands for its value.
func (s *sequence) hold(x expansion, expr *node) *node {
	if isNumber(expr) {
		return expr
	}
	id := x.Fresh("sequence")
	s.setup = append(s.setup, x.Build("[$0 $1]", id, expr))
	return id
}

// builtin is the identifier of the builtin with this name, which is one of a fixed few.
func builtin(x expansion, name string) *node { return x.Build(name) }

// isNumber reports whether n is a literal fixnum or flonum.
func isNumber(n *node) bool {
	return n.Shape == syntax.Atom && (n.Datum.IsFixnum() || n.Datum.IsFlonum())
}

func isNatural(n *node) bool { return isNumber(n) && n.Datum.IsFixnum() && n.Datum.Int64() >= 0 }

func sequenceDecls() []library.Decl {
	decls := []library.Decl{
		{Sig: "(%check-range start end step [inclusive?])", Fn: checkRange},
		{Sig: "(%check-natural start)", Fn: checkNatural},
		{Sig: "(%check-list items)", Fn: checkList},
	}
	for _, kind := range indexed {
		decls = append(decls, library.Decl{
			Sig: "(%in-" + kind.name + "-length items)",
			Fn: func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				if !args[0].Is(kind.kind) {
					return value.Void, vm.WrongType(kind.contract, args[0]).From("in-" + kind.name)
				}
				return value.Int(kind.length(args[0])), nil
			},
		})
	}
	return decls
}

func checkRange(_ *vm.Machine, args []value.Value) (value.Value, error) {
	for _, limit := range args[:3] {
		if limit.IsReal() {
			continue
		}
		if args[3] == value.True {
			return value.Void, vm.WrongType("real?", limit).From("in-inclusive-range")
		}
		return value.Void, vm.WrongType("real?", limit).From("in-range")
	}
	return value.Void, nil
}

func checkNatural(_ *vm.Machine, args []value.Value) (value.Value, error) {
	if isNaturalNumber(args[0]) {
		return value.Void, nil
	}
	return value.Void, vm.WrongType("exact-nonnegative-integer?", args[0]).From("in-naturals")
}

// checkList looks only at the start of a list, since the loop may stop early. The loop's car
// refuses a later dot.
func checkList(_ *vm.Machine, args []value.Value) (value.Value, error) {
	const checkedPairs = 16
	rest := args[0]
	for i := 0; i < checkedPairs && rest.IsPair(); i++ {
		rest = rest.Pair().Cdr
	}
	if !rest.IsPair() && rest != value.Null {
		return value.Void, vm.WrongType("list?", args[0]).From("in-list")
	}
	return args[0], nil
}
