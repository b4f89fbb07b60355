package data

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A stream is a first element and the stream of the rest, or else will become one.
type stream struct {
	m       *vm.Machine
	compute func() (value.Value, error) // gives the stream that this one is; nil once it has
	running bool
	// first is Absent in the empty stream, and may be a *delayed.
	first, rest value.Value
}

// A delayed is an element of a stream that is computed when it is read.
type delayed struct{ promise }

var emptyStream = value.Object(&stream{first: value.Absent})

func (*stream) String() string { return "#<stream>" }

// Iterate forces no more of s than the elements that it gives.
func (s *stream) Iterate() iterator {
	m, rest := s.m, value.Object(s)
	return func() (value.Value, error) {
		first, after, err := uncons(m, rest)
		if first == value.Absent || err != nil {
			return first, err
		}
		rest = after
		return forceElement(m, first)
	}
}

func isStream(v value.Value) bool {
	s, isSequence := value.As[*sequence](v)
	return isSequence && s.isStream || value.Holds[*stream](v) || v.IsList()
}

func lazyStream(m *vm.Machine, compute func() (value.Value, error)) value.Value {
	return value.Object(&stream{m: m, compute: compute})
}

func consStream(m *vm.Machine, first, rest value.Value) value.Value {
	return value.Object(&stream{m: m, first: first, rest: rest})
}

func delayElement(compute func() (value.Value, error)) value.Value {
	return value.Object(&delayed{promise{compute: compute}})
}

func forceElement(m *vm.Machine, element value.Value) (value.Value, error) {
	if d, ok := value.As[*delayed](element); ok {
		return d.force(m)
	}
	return element, nil
}

func streamOf(m *vm.Machine, next iterator) value.Value {
	return lazyStream(m, func() (value.Value, error) {
		element, err := next()
		if element == value.Absent || err != nil {
			return emptyStream, err
		}
		return consStream(m, retained(element), streamOf(m, next)), nil
	})
}

func sequenceToStream(m *vm.Machine, args []value.Value) (value.Value, error) {
	return streamOf(m, iterate(args[0])), nil
}

// uncons takes apart v, which is any kind of stream, without forcing its first element.
func uncons(m *vm.Machine, v value.Value) (first, rest value.Value, err error) {
	switch s := v.Object().(type) {
	case *stream:
		if err := s.settle(); err != nil {
			return value.Absent, value.Null, err
		}
		return s.first, s.rest, nil
	case *sequence:
		return uncons(m, streamOf(m, s.start()))
	}
	if v.IsPair() {
		return v.Pair().Car, v.Pair().Cdr, nil
	}
	if v != value.Null {
		return value.Absent, value.Null, vm.WrongType("stream?", v)
	}
	return value.Absent, value.Null, nil
}

func (s *stream) settle() error {
	if s.running {
		return reentrant("stream")
	}
	if s.compute == nil {
		return nil
	}
	s.running = true
	defer func() { s.running = false }()
	for {
		result, err := s.m.Nest(s.compute)
		if err != nil {
			return err
		}
		if !isStream(result) {
			if err := single(result); err != nil {
				return err
			}
			return mismatch("delayed expression produced a non-stream", detail{"result", result})
		}
		if next, _ := value.As[*stream](result); next != nil && next.compute != nil && !next.running {
			// s takes over the work, and next follows s, so that a long chain keeps no links alive.
			s.compute, next.compute = next.compute, func() (value.Value, error) { return value.Object(s), nil }
			continue
		}
		if s.first, s.rest, err = uncons(s.m, result); err == nil {
			s.compute = nil
		}
		return err
	}
}

func streamDecls() []library.Decl {
	return []library.Decl{
		constant("empty-stream", "The stream of nothing.", "(stream-empty? empty-stream) => #t", emptyStream),
		predicate("stream?", "a stream, which a list and a range are too", "(stream)", isStream),
		{
			Sig: "(stream-cons [#:eager] first [#:eager] rest)", Doc: "Makes a stream. Each operand is evaluated when it is first needed, unless #:eager stands before it.",
			Example: "(define ones (stream-cons 1 ones)) (stream-ref ones 5) => 1", Macro: expandStreamCons,
		},
		rewrite("(stream-lazy expr)", "The stream that expr gives, which is evaluated when it is first needed.", "(stream->list (stream-lazy '(1))) => '(1)", 1, "(%stream-lazy (lambda () $0))"),
		variadic("(stream expr ...)", "Makes a stream of elements that are evaluated when first needed.", "(stream-first (stream 1 (/ 1 0))) => 1", 0,
			func(x library.Expansion, operands []*syntax.Node) *syntax.Node {
				return prependLazily(x, operands, x.Build("empty-stream"))
			}),
		variadic("(stream* expr ... rest)", "Like stream, but the last operand is the stream that follows.", "(stream->list (stream* 1 (stream 2))) => '(1 2)", 1,
			func(x library.Expansion, operands []*syntax.Node) *syntax.Node {
				last := len(operands) - 1
				return prependLazily(x, operands[:last], x.Build("(stream-lazy $0)", operands[last]))
			}),
		{Sig: "(%stream-lazy thunk)", Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
			return lazyStream(m, calling(m, args[0])), nil
		}},
		{Sig: "(%stream-cons first rest:stream)", Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
			return consStream(m, args[0], args[1]), nil
		}},
		{Sig: "(%stream-prepend rest thunk ...)", Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
			s := args[0]
			for _, thunk := range slices.Backward(args[1:]) {
				s = consStream(m, delayElement(calling(m, thunk)), s)
			}
			return s, nil
		}},
		fn("(stream-empty? s:stream) -> boolean", "Tells whether s has no elements.", "(stream-empty? (stream 1)) => #f",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				first, _, err := uncons(m, args[0])
				return value.Bool(first == value.Absent), err
			}),
		fn("(stream-first s:stream)", "The first element of s.", "(stream-first (stream 1 2)) => 1",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				first, _, err := unconsNonEmpty(m, args[0])
				if err != nil {
					return value.Void, err
				}
				return forceElement(m, first)
			}),
		fn("(stream-rest s:stream) -> stream", "The stream after the first element of s.", "(stream-first (stream-rest (stream 1 2))) => 2",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				_, rest, err := unconsNonEmpty(m, args[0])
				return rest, err
			}),
		fn("(stream-force s:stream) -> stream", "Evaluates s as far as it takes to tell whether it is empty.", "(stream? (stream-force (stream-lazy '()))) => #t",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				_, _, err := uncons(m, args[0])
				return args[0], err
			}),
		simple("(in-stream s:stream) -> sequence", "The elements of a stream.", listed("(in-stream (stream 1))", "(1)"),
			func(args []value.Value) value.Value { return args[0] }),
	}
}

func unconsNonEmpty(m *vm.Machine, s value.Value) (first, rest value.Value, err error) {
	if first, rest, err = uncons(m, s); first == value.Absent && err == nil {
		err = vm.WrongType("(and/c stream? (not/c stream-empty?))", s)
	}
	return first, rest, err
}

func prependLazily(x library.Expansion, exprs []*syntax.Node, rest *syntax.Node) *syntax.Node {
	thunks := make([]*syntax.Node, len(exprs))
	for i, expr := range exprs {
		thunks[i] = x.Build("(lambda () $0)", expr)
	}
	return x.Build("(%stream-prepend $0 $1)", rest, thunks)
}

func expandStreamCons(x library.Expansion, form *syntax.Node) (*syntax.Node, error) {
	var operands []*syntax.Node
	var eager [2]bool
	for i := 1; i < len(form.Items); i++ {
		if item := form.Items[i]; item.IsKeyword() && item.Datum.Name() == "eager" && len(operands) < len(eager) {
			eager[len(operands)] = true
		} else {
			operands = append(operands, item)
		}
	}
	if !form.IsList() || len(operands) != 2 {
		return nil, x.Errorf(form, "bad syntax; expected the first element and the rest")
	}
	rest := x.Build("(stream-lazy $0)", operands[1])
	if eager[1] {
		rest = x.Build("(stream-force $0)", operands[1])
	}
	if eager[0] {
		return x.Build("(%stream-cons $0 $1)", operands[0], rest), nil
	}
	return prependLazily(x, operands[:1], rest), nil
}
