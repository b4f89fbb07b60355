package data

import (
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// An iterator gives the next element, which may be several values, or Absent at the end.
type iterator = func() (value.Value, error)

// A sequence is what in-range and its like give outside a for clause.
type sequence struct {
	start func() iterator
	// isStream is set where Racket gives a stream.
	isStream bool
}

func (s *sequence) Iterate() iterator { return s.start() }

func (s *sequence) String() string {
	if s.isStream {
		return "#<stream>"
	}
	return "#<sequence>"
}

func newSequence(start func() iterator) value.Value { return value.Object(&sequence{start: start}) }

func newStreamSequence(start func() iterator) value.Value {
	return value.Object(&sequence{start: start, isStream: true})
}

// An indexed is a kind of sequence whose elements are read by index.
type indexed struct {
	name, noun, sample, elements string
	kind                         value.Kind
	length                       func(value.Value) int
	at                           func(v value.Value, i int) value.Value
}

var indexedKinds = []indexed{
	{"vector", "vector", "#(a b c)", "(b c)", value.KindVector,
		func(v value.Value) int { return len(itemsOf(v)) }, func(v value.Value, i int) value.Value { return itemsOf(v)[i] }},
	{"string", "string", `"abc"`, `(#\b #\c)`, value.KindString,
		func(v value.Value) int { return v.Str().Len() }, func(v value.Value, i int) value.Value { return value.Char(v.Str().At(i)) }},
	{"bytes", "byte string", "(bytes 1 2 3)", "(2 3)", value.KindBytes,
		func(v value.Value) int { return len(v.Bytes().Data) }, func(v value.Value, i int) value.Value { return value.Int(v.Bytes().Data[i]) }},
	{"flvector", "flvector", "(flvector 1.0 2.0)", "(2.0)", value.KindFlVector,
		func(v value.Value) int { return len(v.FlVector().Items) }, func(v value.Value, i int) value.Value { return value.Float(v.FlVector().Items[i]) }},
}

var counting = indexed{at: func(_ value.Value, i int) value.Value { return value.Int(i) }}

func indexedKindOf(v value.Value) *indexed {
	for i := range indexedKinds {
		if v.Is(indexedKinds[i].kind) {
			return &indexedKinds[i]
		}
	}
	return nil
}

func isSequence(v value.Value) bool {
	return number.IsExactInteger(v) && number.Sign(v) >= 0 || indexedKindOf(v) != nil || value.Holds[value.Iterable](v) || v.IsList() ||
		v.Is(value.KindStruct) && v.Struct().Type.Sequence != nil
}

// iterateStruct runs over an instance with prop:sequence.
func iterateStruct(v value.Value) iterator {
	var next iterator
	return func() (value.Value, error) {
		for next == nil {
			elements, err := v.Struct().Type.Sequence(v)
			if err != nil {
				return value.Void, err
			}
			if v = elements; !v.Is(value.KindStruct) {
				next = iterate(v)
			}
		}
		return next()
	}
}

// iterate starts a pass over v, which is a sequence.
func iterate(v value.Value) iterator {
	if v.IsFixnum() {
		return counting.iterate(v, 0, v.Int(), 1)
	}
	if v.IsReal() {
		return countFrom(value.Int(0), v, value.Int(1), false)
	}
	if kind := indexedKindOf(v); kind != nil {
		return kind.iterate(v, 0, kind.length(v), 1)
	}
	if v.Is(value.KindStruct) {
		return iterateStruct(v)
	}
	if object, ok := value.As[value.Iterable](v); ok {
		return object.Iterate()
	}
	return func() (value.Value, error) {
		if v == value.Null {
			return value.Absent, nil
		}
		if !v.IsPair() {
			return value.Void, exn.New(exn.Contract, "expected a list, but it ends with a dot\n  after the dot: %s", vm.Describe(v))
		}
		item := v.Pair().Car
		v = v.Pair().Cdr
		return item, nil
	}
}

// inner is iterate for a sequence inside another, or one that a builtin runs over. It starts late and
// counts its depth and steps, so that no tower of sequences overflows Go's stack or runs unchecked.
func inner(m *vm.Machine, v value.Value) iterator {
	var next iterator
	return func() (value.Value, error) {
		if next == nil {
			next = iterate(v)
		}
		return m.Nest(next)
	}
}

func (k *indexed) iterate(v value.Value, i, end, step int) iterator {
	return func() (value.Value, error) {
		if step > 0 && i >= end || step < 0 && i <= end {
			return value.Absent, nil
		}
		item := k.at(v, i)
		i += step
		return item, nil
	}
}

// countFrom counts by step up to end, which is Absent for no end.
func countFrom(at, end, step value.Value, inclusive bool) iterator {
	direction := 1
	if number.Sign(step) < 0 {
		direction = -1
	}
	return func() (item value.Value, err error) {
		if end != value.Absent {
			if order, ordered := number.Compare(at, end); !ordered || order*direction > 0 || order == 0 && !inclusive {
				return value.Absent, nil
			}
		}
		item = at
		at, err = number.Add(at, step)
		return item, err
	}
}

// rangeOf reads the arguments of in-range.
func rangeOf(args []value.Value) (start, end, step value.Value) {
	if args[1] == value.Absent {
		return value.Int(0), args[0], value.Int(1)
	}
	return args[0], args[1], args[2].Or(value.Int(1))
}

func inRange(inclusive bool) func([]value.Value) value.Value {
	return func(args []value.Value) value.Value {
		start, end, step := rangeOf(args)
		return newStreamSequence(func() iterator { return countFrom(start, end, step, inclusive) })
	}
}

// asSequence hides all else that the sequence args[0] is.
func asSequence(args []value.Value) value.Value {
	v := args[0]
	return value.Object(&sequence{start: func() iterator { return iterate(v) }, isStream: v.IsPair() || v == value.Null})
}

func listed(sequence, elements string) string {
	return "(sequence->list " + sequence + ") => '" + elements
}

func sequenceDecls() []library.Decl {
	return []library.Decl{
		{Sig: "(%iterate sequence count)", Fn: startLoop},
		simple("(%done? element)", "", "", func(args []value.Value) value.Value { return value.Bool(args[0] == value.Absent) }),
		fn("(sequence? v) -> boolean", "Tells whether v is something that a for clause can run over.", "(sequence? 10) => #t",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Bool(isSequence(m.AsSequence(args[0]))), nil
			}),
		simple("(in-range start-or-end:real [end:real] [step:real=1]) -> sequence", "The numbers from start, or 0, up to but without end.",
			listed("(in-range 1 7 2)", "(1 3 5)"), inRange(false)),
		simple("(in-inclusive-range start:real end:real [step:real=1]) -> sequence", "Like in-range, with end if a step lands on it.",
			listed("(in-inclusive-range 1 3)", "(1 2 3)"), inRange(true)),
		simple("(in-naturals [start:natural=0]) -> sequence", "The integers from start, without end.", "(for/list ([x '(a b)] [i (in-naturals 1)]) i) => '(1 2)",
			func(args []value.Value) value.Value {
				start := args[0].Or(value.Int(0))
				return newStreamSequence(func() iterator { return countFrom(start, value.Absent, value.Int(1), false) })
			}),
		simple("(in-list lst:list) -> sequence", "The elements of a list.", listed("(in-list '(a b))", "(a b)"), asSequence),
		simple("(in-mlist pairs) -> sequence", "The elements of a list of mutable pairs.", listed("(in-mlist (mcons 1 '()))", "(1)"), inMutableList),
		indexedKinds[0].declare(), indexedKinds[1].declare(), indexedKinds[2].declare(),
		simple("(in-value v) -> sequence", "The sequence of v alone, which names a value among the clauses of for*.", listed("(in-value 1)", "(1)"),
			func(args []value.Value) value.Value {
				only := value.List(args[0])
				return newSequence(func() iterator { return iterate(only) })
			}),
	}
}

func hashSequenceDecls() []library.Decl {
	var decls []library.Decl
	for _, kind := range [][2]string{{"hash", "(hash 'a 1)"}, {"immutable-hash", "(hash 'a 1)"}, {"mutable-hash", "(make-hash '((a . 1)))"}} {
		name, params, sample := "in-"+kind[0], " table:"+kind[0]+") -> sequence", " "+kind[1]+")"
		entries := func(suffix, what, elements string, element func(key, v value.Value) value.Value) library.Decl {
			return simple("("+name+suffix+params, "The "+what+" of a table.", listed("("+name+suffix+sample, elements),
				func(args []value.Value) value.Value {
					t := tableOf(args[0])
					return newSequence(func() iterator { return t.IterateAs(element) })
				})
		}
		decls = append(decls,
			simple("("+name+params, "Each key of a table with its value, as two values.", "(for/list ([(k v) ("+name+sample+"]) (list k v)) => '((a 1))", asSequence),
			entries("-keys", "keys", "(a)", theKey),
			entries("-values", "values", "(1)", theValue),
			entries("-pairs", "keys and values, in pairs,", "((a . 1))", value.Cons))
	}
	return decls
}

func flvectorSequenceDecls() []library.Decl { return []library.Decl{indexedKinds[3].declare()} }

func inMutableList(args []value.Value) value.Value {
	list := args[0]
	return newSequence(func() iterator {
		rest := list
		return func() (value.Value, error) {
			if rest == value.Null {
				return value.Absent, nil
			}
			pair, ok := value.As[*value.MutablePair](rest)
			if !ok {
				return value.Void, vm.WrongType("(or/c mpair? null?)", rest).From("in-mlist")
			}
			rest = pair.Cdr
			return pair.Car, nil
		}
	})
}

func (k *indexed) declare() library.Decl {
	return fn("(in-"+k.name+" items:"+k.name+" [start:index=0] [end:fixnum|false] [step:fixnum=1]) -> sequence",
		"The elements of a "+k.noun+", from index start up to but without end.", listed("(in-"+k.name+" "+k.sample+" 1)", k.elements),
		func(_ *vm.Machine, args []value.Value) (value.Value, error) {
			items, length := args[0], k.length(args[0])
			start, end, step := intOr(args[1], 0), length, intOr(args[3], 1)
			if args[2].IsFixnum() {
				end = args[2].Int()
			}
			problem := ""
			switch {
			case step == 0:
				return value.Void, vm.WrongType("(and/c exact-integer? (not/c zero?))", args[3])
			case start > length || start == length && end != start:
				problem = "starting index is out of range"
			case end < -1 || end > length:
				problem = "stopping index is out of range"
			case step > 0 && start > end:
				problem = "starting index more than stopping index, but given a positive step"
			case step < 0 && start < end:
				problem = "starting index less than stopping index, but given a negative step"
			default:
				step = min(step, length+1) // so that no index overflows
				return newSequence(func() iterator { return k.iterate(items, start, end, step) }), nil
			}
			return value.Void, mismatch(problem, detail{"starting index", value.Int(start)}, detail{"stopping index", value.Int(end)}, detail{k.noun, items})
		})
}

// startLoop makes the procedure that a for clause with count variables calls for their values.
// At the end those are Absent.
func startLoop(m *vm.Machine, args []value.Value) (value.Value, error) {
	args[0] = m.AsSequence(args[0])
	// A list is checked as the loop goes, which may stop early.
	if !isSequence(args[0]) {
		return value.Void, exn.New(exn.Contract, "expected a sequence, but got something else\n  given: %s", vm.Describe(args[0])).From("for")
	}
	next, count := iterate(args[0]), args[1].Int()
	fetch := vm.NewNative("for", 0, 0, func(*vm.Machine, []value.Value) (value.Value, error) {
		element, err := next()
		if element == value.Absent && count > 1 {
			ends := make([]value.Value, count)
			ends[0] = value.Absent
			return value.Values(ends...), err
		}
		return element, err
	})
	// Only objects and structs can call Lisp or give several values.
	if count == 1 && !args[0].Is(value.KindObject) && !args[0].Is(value.KindStruct) {
		fetch.Quick = func([]value.Value) (value.Value, bool) {
			element, err := next()
			return element, err == nil
		}
	}
	return fetch.Value(), nil
}
