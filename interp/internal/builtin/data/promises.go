package data

import (
	"errors"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A promise is a result that is computed at most once.
type promise struct {
	compute func() (value.Value, error) // nil once there is a result or a failure
	result  value.Value
	failure *exn.Error
	// chains is set where compute may give another promise, to be forced in this one's place.
	chains, running bool
}

func (*promise) String() string { return "#<promise>" }

func promiseOf(v value.Value) *promise { return v.Object().(*promise) }

// calling makes a call of thunk, for later.
func calling(m *vm.Machine, thunk value.Value) func() (value.Value, error) {
	return func() (value.Value, error) { return m.ApplyAny(thunk) }
}

func promiseDecls() []library.Decl {
	return []library.Decl{
		rewrite("(delay body ...+)", "Makes a promise to evaluate the body when it is first forced.", "(force (delay (+ 1 2))) => 3", 0, "(%promise (lambda () $0) #f)"),
		rewrite("(lazy body ...+)", "Like delay, but a promise that the body gives is forced too, in constant space.", "(force (lazy (delay 1))) => 1", 0, "(%promise (lambda () $0) #t)"),
		rewrite("(delay/strict body ...+)", "Like delay, but evaluates the body at once.", "(promise-forced? (delay/strict 1)) => #t", 0, "(let ([p (delay $0)]) (force p) p)"),
		{Sig: "(%promise thunk chains?)", Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
			return value.Object(&promise{compute: calling(m, args[0]), chains: args[1].Truthy()}), nil
		}},
		predicate("promise?", "a promise", "(delay 1)", value.Holds[*promise]),
		fn("(force v)", "The result of the promise v, or raises what it raised. Any other v is its own result.", "(force (delay 1)) => 1",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				if p, ok := value.As[*promise](args[0]); ok {
					return p.force(m)
				}
				return args[0], nil
			}),
		simple("(promise-forced? p:promise) -> boolean", "Tells whether p has its result.", "(promise-forced? (delay 1)) => #f",
			func(args []value.Value) value.Value { return value.Bool(promiseOf(args[0]).compute == nil) }),
		simple("(promise-running? p:promise) -> boolean", "Tells whether p is being forced.", "(letrec ([p (delay (promise-running? p))]) (force p)) => #t",
			func(args []value.Value) value.Value { return value.Bool(promiseOf(args[0]).running) }),
	}
}

func (p *promise) force(m *vm.Machine) (value.Value, error) {
	for p.compute != nil {
		if p.running {
			return value.Void, reentrant("promise")
		}
		p.running = true
		result, err := m.Nest(p.compute)
		next, _ := value.As[*promise](result)
		if err == nil && p.chains && next != nil && next.running {
			err = reentrant("promise")
		}
		switch p.running = false; {
		case err != nil:
			// An escape or an interruption is not the promise's own doing, so it may be forced again.
			if e, ok := errors.AsType[*exn.Error](err); ok && !e.Fatal {
				p.compute, p.failure = nil, e
			}
			return value.Void, err
		case !p.chains || next == nil:
			p.compute, p.result = nil, result
		default:
			// p takes over the work, and next follows p, so that a long chain keeps no links alive.
			if *p = *next; next.compute != nil {
				next.compute, next.chains = func() (value.Value, error) { return value.Object(p), nil }, true
			}
		}
	}
	if p.failure != nil {
		return value.Void, exn.Raise(p.failure.Value(), p.failure.Error())
	}
	return p.result, nil
}

func reentrant(what string) error {
	return exn.New(exn.Contract, "reentrant %s;\n computing it needs its own result", what)
}
