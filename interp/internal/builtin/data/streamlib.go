package data

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func streamLibraryDecls() []library.Decl {
	lazily := func(sig, doc, call, elements string, build func(m *vm.Machine, args []value.Value) value.Value) library.Decl {
		return fn(sig+" -> stream", doc, "(stream->list "+call+") => '"+elements,
			func(m *vm.Machine, args []value.Value) (value.Value, error) { return build(m, args), nil })
	}
	return append(traversalDecls("stream", "(stream 1 2 3)"),
		fn("(stream-length s:stream) -> integer", "Counts the elements, without evaluating them.", "(stream-length (stream 1 2)) => 2",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				_, n, err := skipStream(m, args[0], math.MaxInt)
				return value.Int(n), err
			}),
		fn("(stream-ref s:stream i:index)", "Element i, counting from 0.", "(stream-ref (in-naturals) 3) => 3",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				rest, err := streamTail(m, args)
				if err != nil {
					return value.Void, err
				}
				element, err := iterate(rest)()
				if element == value.Absent && err == nil {
					return value.Void, endedEarly("stream", args)
				}
				return element, err
			}),
		fn("(stream-tail s:stream n:index) -> stream", "The stream after the first n elements.", "(stream-first (stream-tail (stream 1 2) 1)) => 2", streamTail),
		lazily("(stream-take s:stream n:index)", "The first n elements.", "(stream-take (in-naturals) 2)", "(0 1)",
			func(m *vm.Machine, args []value.Value) value.Value {
				return takeStream(m, args[0], args[1].Int(), args[1])
			}),
		fn("(stream-map proc:procedure s:stream) -> stream", "What proc gives for each element, when it is needed.",
			"(stream->list (stream-map add1 (stream 1 2))) => '(2 3)", streamMap),
		fn("(stream-filter pred:procedure s:stream) -> stream", "The elements that pred holds of.",
			"(stream->list (stream-filter odd? (stream 1 2 3))) => '(1 3)", streamFilter),
		fn("(stream-append s:stream ...) -> stream", "The elements of each stream in turn.",
			"(stream->list (stream-append (stream 1) '(2))) => '(1 2)", streamAppend),
		fn("(stream-add-between s:stream v) -> stream", "The elements with v between them.",
			"(stream->list (stream-add-between (stream 1 2) 'and)) => '(1 and 2)", streamAddBetween),
	)
}

// skipStream drops up to n elements, and counts them.
func skipStream(m *vm.Machine, s value.Value, n int) (rest value.Value, skipped int, err error) {
	for ; skipped < n && err == nil; skipped++ {
		first, after, unconsErr := uncons(m, s)
		if first == value.Absent {
			return s, skipped, unconsErr
		}
		s, err = after, m.Spend(1)
	}
	return s, skipped, err
}

func streamTail(m *vm.Machine, args []value.Value) (value.Value, error) {
	rest, skipped, err := skipStream(m, args[0], args[1].Int())
	if skipped < args[1].Int() && err == nil {
		return value.Void, endedEarly("stream", args)
	}
	return rest, err
}

// continued is the stream that more makes of the parts of s, or that otherwise gives if s is empty.
func continued(m *vm.Machine, s value.Value, more func(first, rest value.Value) (value.Value, error), otherwise func() (value.Value, error)) value.Value {
	return lazyStream(m, func() (value.Value, error) {
		first, rest, err := uncons(m, s)
		switch {
		case err != nil:
			return value.Void, err
		case first == value.Absent:
			return otherwise()
		}
		return more(first, rest)
	})
}

func endOfStream() (value.Value, error) { return emptyStream, nil }

func takeStream(m *vm.Machine, s value.Value, n int, asked value.Value) value.Value {
	if n == 0 {
		return emptyStream
	}
	return continued(m, s,
		func(first, rest value.Value) (value.Value, error) {
			return consStream(m, first, takeStream(m, rest, n-1, asked)), nil
		},
		func() (value.Value, error) {
			return value.Void, exn.New(exn.Contract, "stream ended before index\n  index: %d", asked.Int()).From("stream-take")
		})
}

func mapStream(m *vm.Machine, proc, s value.Value) value.Value {
	return continued(m, s, func(first, rest value.Value) (value.Value, error) {
		return consStream(m, delayElement(func() (value.Value, error) {
			element, err := forceElement(m, first)
			if err != nil {
				return value.Void, err
			}
			return m.ApplyAny(proc, element.Results()...)
		}), mapStream(m, proc, rest)), nil
	}, endOfStream)
}

func filterStream(m *vm.Machine, pred, s value.Value) value.Value {
	return continued(m, s, func(first, rest value.Value) (value.Value, error) {
		element, err := forceElement(m, first)
		if err != nil {
			return value.Void, err
		}
		if wanted, err := holds(m, pred, element.Results()...); !wanted {
			return filterStream(m, pred, rest), err
		}
		return consStream(m, element, filterStream(m, pred, rest)), nil
	}, endOfStream)
}

func appendStreams(m *vm.Machine, s value.Value, later []value.Value) value.Value {
	if len(later) == 0 {
		return s
	}
	return continued(m, s,
		func(first, rest value.Value) (value.Value, error) {
			return consStream(m, first, appendStreams(m, rest, later)), nil
		},
		func() (value.Value, error) { return appendStreams(m, later[0], later[1:]), nil })
}

func streamMap(m *vm.Machine, args []value.Value) (value.Value, error) {
	return mapStream(m, args[0], args[1]), nil
}

func streamFilter(m *vm.Machine, args []value.Value) (value.Value, error) {
	return filterStream(m, args[0], args[1]), nil
}

func streamAppend(m *vm.Machine, args []value.Value) (value.Value, error) {
	return appendStreams(m, value.Null, slices.Clone(args)), nil
}

func streamAddBetween(m *vm.Machine, args []value.Value) (value.Value, error) {
	return streamOf(m, interleave(m, slices.Clone(args))), nil
}
