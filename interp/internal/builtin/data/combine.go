package data

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// combinedSequenceDecls are racket/base's sequences that are made of others, or of procedures.
func combinedSequenceDecls() []library.Decl {
	return []library.Decl{
		derived("(in-indexed seq:sequence)", "Each element of seq with its index, as two values.", "(for/list ([(x i) (in-indexed '(a b))]) i) => '(0 1)",
			func(m *vm.Machine, args []value.Value) iterator {
				return sideBySide(m, []value.Value{args[0], value.Int(math.MaxInt64)})
			}),
		derived("(in-parallel seq:sequence ...)", "An element of each sequence, as several values, until one ends.",
			"(for/list ([(a b) (in-parallel '(1 2) '(10 20))]) (+ a b)) => '(11 22)", sideBySide),
		derived("(in-sequences seq:sequence ...)", "The elements of each sequence in turn.", listed("(in-sequences '(a) 2)", "(a 0 1)"), chain(false)),
		derived("(in-cycle seq:sequence ...)", "Like in-sequences, again and again.", "(for/list ([x (in-cycle '(a b))] [i 3]) x) => '(a b a)", chain(true)),
		derived("(in-producer producer:procedure [stop] arg ...)", "What (producer arg ...) gives, until that is eq? to stop, or the procedure stop holds of it.",
			`(sequence->list (in-producer read-char eof (open-input-string "ab"))) => '(#\a #\b)`, produce),
		derived("(stop-before seq:sequence pred:procedure)", "The elements of seq before the first that pred holds of.", listed("(stop-before '(1 2 3) even?)", "(1)"), stopAt(false)),
		derived("(stop-after seq:sequence pred:procedure)", "The elements of seq up to the first that pred holds of.", listed("(stop-after '(1 2 3) even?)", "(1 2)"), stopAt(true)),
		derived("(in-values-sequence seq:sequence)", "A list of the values of each element of seq.", listed("(in-values-sequence (hash 'a 1))", "((a 1))"),
			func(m *vm.Machine, args []value.Value) iterator {
				return transformed(inner(m, args[0]), func(element value.Value) (value.Value, error) { return value.List(element.Results()...), nil })
			}),
		fn("(sequence->stream seq:sequence) -> stream", "A stream of the elements of one pass over seq.", `(stream-first (sequence->stream "ab")) => #\a`, sequenceToStream),
		fn("(sequence-generate seq:sequence) -> more? next", "Two procedures for one pass over seq: whether there is more, and the next element.",
			"(let-values ([(more? next) (sequence-generate '(a))]) (next) (more?)) => #f", generate),
	}
}

func sequenceLibraryDecls() []library.Decl {
	return append(traversalDecls("sequence", "'(1 2 3)"),
		constant("empty-sequence", "A sequence of nothing.", "(sequence-length empty-sequence) => 0", emptyStream),
		fn("(sequence-length seq:sequence) -> integer", "Counts the elements.", `(sequence-length "abc") => 3`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				n := 0
				err := drain(inner(m, args[0]), func(value.Value) (bool, error) { n++; return true, nil })
				return value.Int(n), err
			}),
		fn("(sequence-ref seq:sequence i:index)", "Element i, counting from 0.", "(sequence-ref (in-naturals 10) 2) => 12",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				element, err := tail(m, args)()
				if element == value.Absent && err == nil {
					return value.Void, endedEarly("sequence", args)
				}
				return element, err
			}),
		keepingStreams(0, streamTail,
			derived("(sequence-tail seq:sequence n:index)", "The elements after the first n.",
				listed("(sequence-tail 3 1)", "(1 2)"), tail)),
		keepingStreams(everyArgument, streamAppend,
			derived("(sequence-append seq:sequence ...)", "Like in-sequences, but gives a stream if each seq is one.",
				listed("(sequence-append '(a) 2)", "(a 0 1)"), chain(false))),
		keepingStreams(1, streamMap,
			derived("(sequence-map proc:procedure seq:sequence)", "What proc gives for each element, when it is asked for.",
				listed("(sequence-map add1 2)", "(1 2)"),
				func(m *vm.Machine, args []value.Value) iterator { return mapped(m, args[0], inner(m, args[1])) })),
		keepingStreams(1, streamFilter,
			derived("(sequence-filter pred:procedure seq:sequence)", "The elements that pred holds of.",
				listed("(sequence-filter odd? 4)", "(1 3)"), filtered)),
		keepingStreams(0, streamAddBetween,
			derived("(sequence-add-between seq:sequence v)", "The elements with v between them.",
				listed("(sequence-add-between 2 'and)", "(0 and 1)"), interleave)),
		derived("(in-slice length:positive seq:sequence)", "Lists of length elements of seq; the last may be shorter.", listed("(in-slice 2 3)", "((0 1) (2))"), inSlices),
	)
}

// traversalDecls declares the procedures that sequences and streams have alike. sample has the elements 1, 2 and 3.
func traversalDecls(kind, sample string) []library.Decl {
	one := func(name, params, doc, operands, result string, f vm.Func) library.Decl {
		return fn("("+kind+name+" "+params+"s:"+kind+")", doc, "("+kind+name+" "+operands+sample+") => "+result, f)
	}
	like := func(name string) string { return "Like " + name + ", for a " + kind + "." }
	return []library.Decl{
		one("->list", "", "Lists the elements.", "", "'(1 2 3)", func(m *vm.Machine, args []value.Value) (value.Value, error) {
			return collect(m, new(value.ListBuilder), iterate(args[0]))
		}),
		fn("("+kind+"-for-each proc:procedure s:"+kind+") -> void", like("for-each"), "(let ([n 0]) ("+kind+"-for-each (λ (x) (set! n x)) "+sample+") n) => 3", visitAll),
		one("-andmap", "proc:procedure ", like("andmap"), "positive? ", "#t", visitUntil(false)),
		one("-ormap", "proc:procedure ", like("ormap"), "even? ", "#t", visitUntil(true)),
		one("-count", "pred:procedure ", like("count"), "odd? ", "2", func(m *vm.Machine, args []value.Value) (value.Value, error) {
			n := 0
			err := drain(filtered(m, args), func(value.Value) (bool, error) { n++; return true, nil })
			return value.Int(n), err
		}),
		one("-fold", "proc:procedure init ", "Calls (proc result element) for each element, where result starts as init.", "- 10 ", "4",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				operands := []value.Value{args[1]}
				err := drain(iterate(args[2]), func(element value.Value) (more bool, err error) {
					operands = append(operands[:1], element.Results()...)
					operands[0], err = m.Apply(args[0], operands...)
					return true, err
				})
				return operands[0], err
			}),
	}
}

// derived declares a procedure that gives a sequence, each pass over which start begins.
func derived(sig, doc, example string, start func(m *vm.Machine, args []value.Value) iterator) library.Decl {
	return fn(sig+" -> sequence", doc, example, func(m *vm.Machine, args []value.Value) (value.Value, error) {
		kept := slices.Clone(args)
		return newSequence(func() iterator { return start(m, kept) }), nil
	})
}

// everyArgument tells keepingStreams that all the arguments are sequences.
const everyArgument = -1

// keepingStreams makes d call onStreams instead when its argument at this index is a stream.
// The result is then a stream too.
func keepingStreams(index int, onStreams vm.Func, d library.Decl) library.Decl {
	onSequences := d.Fn
	d.Fn = func(m *vm.Machine, args []value.Value) (value.Value, error) {
		sequences := args
		if index != everyArgument {
			sequences = args[index : index+1]
		}
		if slices.ContainsFunc(sequences, func(v value.Value) bool { return !isStream(v) }) {
			return onSequences(m, args)
		}
		return onStreams(m, args)
	}
	return d
}

// drain visits elements for as long as visit asks for more.
func drain(next iterator, visit func(value.Value) (more bool, err error)) error {
	for {
		element, err := next()
		if element == value.Absent || err != nil {
			return err
		}
		if more, err := visit(element); !more || err != nil {
			return err
		}
	}
}

// single refuses an element of other than one value.
func single(element value.Value) error {
	if element.Is(value.KindValues) {
		return vm.WrongResults(1, len(element.Results()))
	}
	return nil
}

// retained is element in a form that lasts beyond the next step of its iterator.
func retained(element value.Value) value.Value {
	if element.Is(value.KindValues) {
		return value.Values(element.Results()...)
	}
	return element
}

// collect adds the elements to b, and finishes it.
func collect(m *vm.Machine, b *value.ListBuilder, next iterator) (value.Value, error) {
	err := drain(next, func(element value.Value) (bool, error) {
		if err := single(element); err != nil {
			return false, err
		}
		return true, extend(m, b, element)
	})
	return b.Finish(value.Null), err
}

func transformed(next iterator, transform func(value.Value) (value.Value, error)) iterator {
	return func() (value.Value, error) {
		element, err := next()
		if element == value.Absent || err != nil {
			return element, err
		}
		return transform(element)
	}
}

func mapped(m *vm.Machine, proc value.Value, next iterator) iterator {
	return transformed(next, func(element value.Value) (value.Value, error) { return m.ApplyAny(proc, element.Results()...) })
}

func filtered(m *vm.Machine, args []value.Value) iterator {
	next := inner(m, args[1])
	return func() (value.Value, error) {
		for {
			element, err := next()
			if element == value.Absent || err != nil {
				return element, err
			}
			if wanted, err := holds(m, args[0], element.Results()...); wanted || err != nil {
				return element, err
			}
		}
	}
}

func visitAll(m *vm.Machine, args []value.Value) (value.Value, error) {
	return value.Void, drain(mapped(m, args[0], iterate(args[1])), func(value.Value) (bool, error) { return true, nil })
}

func visitUntil(truth bool) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		last := value.Bool(!truth)
		err := drain(mapped(m, args[0], iterate(args[1])), func(result value.Value) (bool, error) {
			last = result
			return result.Truthy() != truth, single(result)
		})
		return last, err
	}
}

func sideBySide(m *vm.Machine, sequences []value.Value) iterator {
	nexts := make([]iterator, len(sequences))
	for i, s := range sequences {
		nexts[i] = inner(m, s)
	}
	var elements []value.Value
	return func() (value.Value, error) {
		elements = elements[:0]
		for _, next := range nexts {
			element, err := next()
			if element == value.Absent || err != nil {
				return element, err
			}
			if err := single(element); err != nil {
				return value.Void, err
			}
			elements = append(elements, element)
		}
		return value.Values(elements...), nil
	}
}

func chain(endless bool) func(*vm.Machine, []value.Value) iterator {
	return func(m *vm.Machine, sequences []value.Value) iterator {
		next, waiting := iterate(value.Null), sequences
		return func() (value.Value, error) {
			for {
				if element, err := next(); element != value.Absent || err != nil {
					return element, err
				}
				if len(waiting) == 0 && endless {
					waiting = sequences
				}
				if len(waiting) == 0 {
					return value.Absent, nil
				}
				next, waiting = inner(m, waiting[0]), waiting[1:]
			}
		}
	}
}

func produce(m *vm.Machine, args []value.Value) iterator {
	return func() (value.Value, error) {
		element, err := m.ApplyAny(args[0], args[2:]...)
		stopped := element == args[1]
		if err == nil && args[1].IsProcedure() {
			stopped, err = holds(m, args[1], element.Results()...)
		}
		if stopped {
			return value.Absent, err
		}
		return element, err
	}
}

func stopAt(inclusive bool) func(*vm.Machine, []value.Value) iterator {
	return func(m *vm.Machine, args []value.Value) iterator {
		next, stopped := inner(m, args[0]), false
		return func() (value.Value, error) {
			if stopped {
				return value.Absent, nil
			}
			element, err := next()
			if element == value.Absent || err != nil {
				return element, err
			}
			if stopped, err = holds(m, args[1], element.Results()...); stopped && !inclusive {
				return value.Absent, nil
			}
			return element, err
		}
	}
}

func endedEarly(kind string, args []value.Value) error {
	return mismatch(kind+" ended before index", detail{"index", args[1]}, detail{kind, args[0]})
}

func tail(m *vm.Machine, args []value.Value) iterator {
	next, skipped := inner(m, args[0]), 0
	return func() (value.Value, error) {
		for ; skipped < args[1].Int(); skipped++ {
			if element, err := next(); err != nil {
				return value.Void, err
			} else if element == value.Absent {
				return value.Void, endedEarly("sequence", args)
			}
		}
		return next()
	}
}

func interleave(m *vm.Machine, args []value.Value) iterator {
	next, waiting, started := inner(m, args[0]), value.Absent, false
	return func() (element value.Value, err error) {
		if waiting != value.Absent {
			element, waiting = waiting, value.Absent
			return element, nil
		}
		if element, err = next(); !started || element == value.Absent || err != nil {
			started = true
			return element, err
		}
		waiting = element
		return args[1], nil
	}
}

func inSlices(m *vm.Machine, args []value.Value) iterator {
	next, ended := inner(m, args[1]), false
	return func() (value.Value, error) {
		var b value.ListBuilder
		slice, err := collect(m, &b, func() (value.Value, error) {
			if ended || b.Len() == args[0].Int() {
				return value.Absent, nil
			}
			element, err := next()
			ended = element == value.Absent
			return element, err
		})
		if slice == value.Null {
			return value.Absent, err
		}
		return slice, err
	}
}

func generate(m *vm.Machine, args []value.Value) (value.Value, error) {
	next, waiting, fetched := inner(m, args[0]), value.Absent, false
	more := func(*vm.Machine, []value.Value) (_ value.Value, err error) {
		if !fetched {
			waiting, err = next()
			fetched = err == nil
		}
		return value.Bool(waiting != value.Absent), err
	}
	take := func(*vm.Machine, []value.Value) (value.Value, error) {
		if _, err := more(m, nil); err != nil {
			return value.Void, err
		}
		if waiting == value.Absent {
			return value.Void, exn.Plain(exn.Contract, "sequence has no more values")
		}
		fetched = false
		return retained(waiting), nil
	}
	return value.Values(vm.NewNative("more?", 0, 0, more).Value(), vm.NewNative("next", 0, 0, take).Value()), nil
}
