package control

import (
	"errors"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func jumpDecls() []library.Decl {
	decls := []library.Decl{
		{Sig: "(%with-handlers body clause ...)", Fn: withHandlers},
		fn("(dynamic-wind before:procedure body:procedure after:procedure) -> any", "Calls before, body and after, the last also when an error or a jump leaves body.",
			"(define log '()) (let/ec out (dynamic-wind void out (λ () (set! log '(left))))) log => '(left)", dynamicWind),
		predicate("(continuation? v) -> boolean", "Whether v is a continuation.", "(let/ec k (continuation? k)) => #t", func(v value.Value) bool {
			n := vm.AsNative(v)
			return n != nil && n.Data == continuation{}
		}),
	}
	for _, name := range []string{"with-handlers", "with-handlers*"} {
		decls = append(decls, library.Decl{
			Sig: "(" + name + " ([catch? handler] ...) body ...+)", Doc: "Evaluates the body. If that raises a value, gives it to the first handler whose test it passes.",
			Example: "(" + name + " ([exn:fail? (λ (e) 'caught)]) (/ 1 0)) => 'caught", Macro: expandWithHandlers})
	}
	for _, name := range []string{"call/ec", "call-with-escape-continuation", "call/cc", "call-with-current-continuation"} {
		decls = append(decls, fn("("+name+" f:procedure) -> any", "Calls f with a procedure that returns from this call at once. That works only while f runs.",
			"("+name+" (λ (return) (+ 1 (return 5)))) => 5", callWithEscape))
	}
	for _, name := range []string{"let/ec", "let/cc"} {
		decls = append(decls, library.Decl{
			Sig: "(" + name + " id body ...+)", Doc: "Evaluates the body with id bound to a procedure that leaves it, with the given values.",
			Example: "(" + name + " return (return 1) 2) => 1", Macro: expandLetEscape})
	}
	return decls
}

func expandWithHandlers(x library.Expansion, form *syntax.Node) (*syntax.Node, error) {
	clauses, body, err := clausesAndBody(x, form, "[catch? handler]")
	if err != nil {
		return nil, err
	}
	return x.Build("(%with-handlers (lambda () $0) $1)", body, clauses), nil
}

func withHandlers(m *vm.Machine, args []value.Value) (value.Value, error) {
	for _, f := range args[1:] {
		if !vm.Accepts(f, 1) {
			return value.Void, vm.WrongType("(procedure-arity-includes/c 1)", f).From("with-handlers")
		}
	}
	return vm.ApplyThen(m, args[0], nil, args[1:], handle)
}

// handle gives any error of a body to the first handler whose test it passes. clauses has each test before its handler.
func handle(m *vm.Machine, clauses []value.Value, result value.Value, err error) (value.Value, error) {
	if _, escaping := errors.AsType[*vm.Escape](err); err == nil || escaping {
		return result, err
	}
	e := exn.Wrap(err)
	if e.Fatal {
		return value.Void, e
	}
	raised := e.Value()
	for ; len(clauses) > 0; clauses = clauses[2:] {
		if wanted, err := m.Apply(clauses[0], raised); err != nil {
			return value.Void, err
		} else if wanted.Truthy() {
			return m.TailCall(clauses[1], []value.Value{raised}, nil)
		}
	}
	return value.Void, e
}

func dynamicWind(m *vm.Machine, args []value.Value) (value.Value, error) {
	if _, err := m.ApplyAny(args[0]); err != nil {
		return value.Void, err
	}
	return vm.ApplyThen(m, args[1], nil, wind{m.Wind(args[0], args[2]), args[2]}, cleanUp)
}

// A wind is a dynamic-wind whose body is running.
type wind struct {
	winder *vm.Winder
	after  value.Value
}

// cleanUp calls the after thunk of a dynamic-wind whose body has ended.
func cleanUp(m *vm.Machine, w wind, result value.Value, err error) (value.Value, error) {
	isInside := m.Unwind(w.winder)
	if _, exiting := errors.AsType[*Exit](err); exiting || !isInside {
		return value.Void, err
	}
	// A clean-up can replace an error with its own, but cannot undo a cancellation.
	_, cleanupErr := m.ApplyAny(w.after)
	if e, ok := errors.AsType[*exn.Error](err); cleanupErr == nil || ok && e.Fatal {
		return result, err
	}
	return value.Void, cleanupErr
}

func expandLetEscape(x library.Expansion, form *syntax.Node) (*syntax.Node, error) {
	if len(form.Items) < 3 || !form.Items[1].IsIdentifier() {
		return nil, x.Errorf(form, "bad syntax; expected (%s id body ...+)", form.Items[0].Datum.Name())
	}
	return x.Build("(call/ec (lambda ($0) $1))", form.Items[1], form.Items[2:]), nil
}

type continuation struct{}

func (continuation) String() string { return "#<continuation>" }

// An escapePoint is a call of call/ec.
type escapePoint struct {
	escape vm.Escape
	extent vm.Extent
	ended  bool
}

func callWithEscape(m *vm.Machine, args []value.Value) (value.Value, error) {
	point := &escapePoint{extent: m.Extent()}
	k := vm.NewNative("continuation", 0, -1, point.jump)
	k.Data = continuation{}
	return vm.ApplyThen(m, args[0], []value.Value{k.Value()}, point, arrive)
}

func (p *escapePoint) jump(_ *vm.Machine, results []value.Value) (value.Value, error) {
	const refusal = "continuation application: attempt to jump into an escape continuation\n  %s"
	if p.ended {
		return value.Void, exn.Plain(exn.Continuation, refusal,
			"clrepl's continuations can only escape, and this one has ended")
	} else if p.extent.IsPaused() {
		return value.Void, exn.Plain(exn.Continuation, refusal, "it is within a paused generator")
	}
	p.escape.Results = value.Values(results...)
	return value.Void, &p.escape
}

// arrive ends the call at p, to which err may be a jump.
func arrive(_ *vm.Machine, p *escapePoint, result value.Value, err error) (value.Value, error) {
	p.ended = true
	if errors.Is(err, &p.escape) {
		return p.escape.Results, nil
	}
	return result, err
}
