package interp

import (
	"context"
	"io"

	"github.com/clrepl/clrepl/interp/internal/builtin/numbers"
	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Local is the interpreter's one T, which create makes on first use. Modules keep their state so.
func Local[T any](in *Interp, create func(*Interp) *T) *T {
	return vm.Local(in.machine, func(*vm.Machine) *T { return create(in) })
}

// OnClose has Close call f, after those that are registered later.
func (in *Interp) OnClose(f func() error) { in.machine.OnClose(f) }

// Context is the context of the script that is running. A builtin that waits must heed it.
func (in *Interp) Context() context.Context { return in.machine.Context() }

// Site is the place in the user's script from which the running builtin was called.
func (in *Interp) Site() Position { return Position{in.machine.Site()} }

// Apply calls the procedure f from within a builtin, which must return any error that it gets:
// that may be a jump or a cancellation on its way up.
func (in *Interp) Apply(f Value, args ...Value) (Value, error) {
	result, err := in.machine.ApplyAny(f.v, unwrapAll(args)...)
	if err != nil {
		return Void, publicError(err)
	}
	return Value{result}, nil
}

// Spend counts steps of a builtin's work, and fails if the script must stop. A builtin that may
// loop for long calls it as it goes.
func (in *Interp) Spend(steps int) error { return in.machine.Spend(steps) }

// Reserve is called before a builtin allocates count items of size bytes, where the script chose
// count. It refuses what is too much.
func (in *Interp) Reserve(count, size int) error { return in.machine.Reserve(count, size) }

// Random is what (random) gives. A library that seeds itself from it obeys random-seed.
func (in *Interp) Random() float64 { return numbers.Random(in.machine) }

// Post has f run on the interpreter's goroutine at the next safe point, where its error is raised.
// It is the one method that any goroutine may call.
func (in *Interp) Post(f func() error) {
	in.machine.Post(func() (err error) {
		in.hosting++
		defer in.leaveHost(&err)
		return internalError(f())
	})
}

// Stdout is the script's current output port.
func (in *Interp) Stdout() io.Writer { return port.CurrentOutput(in.machine) }

// Stderr is the script's current error port.
func (in *Interp) Stderr() io.Writer { return port.CurrentError(in.machine) }

// Print writes v to w as Racket's print does. With a positive width it writes for people: in lines
// of that many columns, with long values cut short. Several values get a line each.
func (in *Interp) Print(w io.Writer, v Value, width int) error {
	_, err := in.run(in.Context(), func() (value.Value, error) {
		options := port.Options(in.machine, printer.Print)
		options.Width, options.Brief = width, width > 0
		results := v.v.Results()
		for i, result := range results {
			ending := "\n"
			if i == len(results)-1 {
				ending = ""
			}
			if err := port.PrintWith(in.machine, w, result, options, ending); err != nil {
				return value.Void, err
			}
		}
		return value.Void, nil
	})
	return err
}
