package control

import (
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

var generatorLibrary = &library.Library{
	Name: "racket/generator", Doc: "Procedures that pause to give a value, and go on when they are called again.",
	Fallback: true, Types: []vm.Type{{Name: "generator", Contract: "generator?", Test: isGenerator}},
	Decls: generatorDecls, Source: generatorSource,
}

const generatorSource = `
(define-syntax-rule (generator formals body more ...)
  (%generator (let ([generator (lambda formals body more ...)]) generator)))
(define-syntax-rule (infinite-generator body more ...)
  (generator () (let again () (let () body more ...) (again))))
(define-syntax in-generator
  (syntax-rules ()
    [(_ #:arity count body more ...) (in-generator body more ...)]
    [(_ body more ...) (%in-generator (generator () body more ...))]))
(define (sequence->generator s) (generator () (for ([element s]) (yield element))))
(define (sequence->repeated-generator s) (sequence->generator (in-cycle s)))`

func generatorDecls() []library.Decl {
	return []library.Decl{
		{
			Sig: "(generator (param ...) body ...+)",
			Doc: "Makes a procedure that runs the body until it yields, and goes on from there at the next call. " +
				"The first call gives the params. Once the body has ended, each call gives its results.",
			Example: "(define g (generator () (yield 1) 'end)) (list (g) (g) (g)) => '(1 end end)",
		},
		fn("(yield v ...) -> any",
			"Pauses the running generator, whose call gives the vs. Gives the arguments of the next call.",
			"(define g (generator () (* 2 (yield 'ready)))) (list (g) (g 21)) => '(ready 42)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) { return m.Yield(value.Values(args...)) }),
		{
			Sig: "(infinite-generator body ...+)", Doc: "Makes a generator that runs the body again and again.",
			Example: "(define g (infinite-generator (yield 1) (yield 2))) (list (g) (g) (g)) => '(1 2 1)",
		},
		{
			Sig: "(in-generator [#:arity n] body ...+)", Doc: "The sequence of what the body yields.",
			Example: "(for/list ([x (in-generator (for-each yield '(a b)))]) x) => '(a b)",
		},
		predicate("(generator? v) -> boolean", "Whether v is a generator.",
			"(generator? (generator () 1)) => #t", isGenerator),
		fn("(generator-state g:generator) -> symbol", "One of 'fresh, 'suspended, 'running and 'done.",
			"(generator-state (generator () 1)) => 'fresh",
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Symbol(stateNames[asGenerator(args[0]).state]), nil
			}),
		{
			Sig: "(sequence->generator seq) -> generator", Doc: "A generator of the elements of seq, and then of void.",
			Example: "(define g (sequence->generator '(a b))) (list (g) (g)) => '(a b)",
		},
		{
			Sig:     "(sequence->repeated-generator seq) -> generator",
			Doc:     "A generator of the elements of seq, again and again.",
			Example: "(define g (sequence->repeated-generator 2)) (list (g) (g) (g)) => '(0 1 0)",
		},
		{Sig: "(%generator body)", Fn: newGenerator},
		{Sig: "(%in-generator g)", Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
			return value.Object(&yielded{m, asGenerator(args[0])}), nil
		}},
	}
}

type generatorState uint8

const (
	fresh generatorState = iota
	suspended
	running
	done
	broken // An error or a jump has left the body.
)

// stateNames are Racket's, to which a broken generator is still running.
var stateNames = [...]string{fresh: "fresh", suspended: "suspended", running: "running", done: "done",
	broken: "running"}

type generator struct {
	state     generatorState
	body      value.Value // until it starts
	coroutine *vm.Coroutine
	results   value.Value // once it is done
}

func asGenerator(v value.Value) *generator {
	if n := vm.AsNative(v); n != nil {
		g, _ := n.Data.(*generator)
		return g
	}
	return nil
}

func isGenerator(v value.Value) bool { return asGenerator(v) != nil }

func newGenerator(_ *vm.Machine, args []value.Value) (value.Value, error) {
	g := &generator{body: args[0]}
	n := vm.NewNative("generator", 0, -1, g.call)
	n.Data = g
	return n.Value(), nil
}

func (g *generator) call(m *vm.Machine, args []value.Value) (result value.Value, err error) {
	var ended bool
	switch g.state {
	case running:
		return value.Void, exn.New(exn.Contract, "cannot call a running generator")
	case broken:
		return value.Void, exn.New(exn.Contract,
			"cannot call a running generator\n  an error or a jump has left it for good")
	case done:
		if len(args) > 0 {
			return value.Void, exn.New(exn.Contract, "cannot send a value to a done generator")
		}
		return g.results, nil
	case fresh:
		body := g.body
		g.state, g.body, g.coroutine = running, value.Void, m.NewCoroutine()
		result, ended, err = g.coroutine.Start(body, args)
	case suspended:
		g.state = running
		result, ended, err = g.coroutine.Resume(value.Values(args...))
	}
	switch {
	case err != nil:
		g.state, g.coroutine = broken, nil
	case ended:
		g.state, g.coroutine, g.results = done, nil, result
	default:
		g.state = suspended
	}
	return result, err
}

// yielded is the sequence of what a generator yields. As in Racket, a second pass goes on where the first stopped.
type yielded struct {
	machine   *vm.Machine
	generator *generator
}

func (*yielded) String() string { return "#<sequence>" }

func (s *yielded) Iterate() func() (value.Value, error) {
	return func() (value.Value, error) {
		element, err := s.generator.call(s.machine, nil)
		if err != nil {
			return value.Void, s.machine.Blame("in-generator", err)
		} else if s.generator.state == done {
			return value.Absent, nil
		}
		return element, nil
	}
}
