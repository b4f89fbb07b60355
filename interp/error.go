package interp

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/builtin/control"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Causes of an [Error], for errors.Is.
var (
	ErrStepLimit   = vm.ErrStepLimit
	ErrDepthLimit  = vm.ErrDepthLimit
	ErrMemoryLimit = vm.ErrMemoryLimit
	ErrIncomplete  = errors.New("the text ends within a form")
)

// An Error is how a script fails. A builtin may return one of its own making, to point at another
// place than its call.
type Error struct {
	Pos     Position
	Message string // "who: what", on one or more lines
	// Trace lists the procedures that were running, from the innermost out. Of a long one the
	// middle is left out: Omitted frames stood after its first half.
	Trace   []Frame
	Omitted int
	// Err is the cause, such as context.Canceled or what a host function returned.
	Err error

	raised *exn.Error
}

// A Frame is a procedure that was running, and where it was.
type Frame struct {
	Name string
	Pos  Position
}

func publicError(err error) error {
	if escape, ok := errors.AsType[*vm.Escape](err); ok {
		return escape
	}
	e := exn.Wrap(err)
	public := &Error{Pos: Position{e.Pos}, Message: e.Error(), Omitted: e.Trace.Omitted, Err: e.Cause, raised: e}
	for _, frame := range e.Trace.Frames {
		public.Trace = append(public.Trace, Frame{frame.Name, Position{frame.Pos}})
	}
	return public
}

// internalError takes back an error from the host's code, which may be one that it was given.
func internalError(err error) error {
	e, ok := err.(*Error) //nolint:errorlint // a wrapper's added words must stay in the message
	switch {
	case isNilPointer(err):
		return exn.New(exn.Fail, "the Go function gave a nil %T as its error, where it should give nil", err)
	case !ok:
		return err
	case e.raised != nil:
		return e.raised
	}
	made := &exn.Error{Type: exn.Fail, Message: e.Message, Cause: e.Err, Pos: e.Pos.pos}
	for _, frame := range e.Trace {
		made.Trace.Add(exn.Frame{Name: frame.Name, Pos: frame.Pos.pos})
	}
	return made
}

func isNilPointer(x any) bool {
	v := reflect.ValueOf(x)
	return v.Kind() == reflect.Pointer && v.IsNil()
}

// Error gives "file:line:column: who: what".
func (e *Error) Error() string {
	if !e.Pos.IsValid() {
		return e.Message
	}
	// A message may name its place for scripts, which see nothing else. Here that would be said twice.
	place, lines := e.Pos.String(), strings.Split(e.Message, "\n")
	return place + ": " + strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "  at "+place }), "\n")
}

// Unwrap leads to Err.
func (e *Error) Unwrap() error {
	if e.raised != nil {
		return e.raised
	}
	return e.Err
}

// Raised gives what a handler of the script would have caught: the argument of raise, or an exn. There is none for
// what no handler sees, such as a cancellation or an exit.
func (e *Error) Raised() (v Value, ok bool) {
	if e.raised == nil || e.raised.Fatal {
		return Void, false
	}
	return Value{e.raised.Value()}, true
}

// ExitStatus reports whether the script called exit, and with what status.
func (e *Error) ExitStatus() (status int, exited bool) {
	if exit, ok := errors.AsType[*control.Exit](e.Err); ok {
		return exit.Status, true
	}
	return 0, false
}

// Report is the error as the command shows it: with the source line, a caret and the trace.
func (e *Error) Report() string {
	if e.raised != nil && (e.raised.Type == exn.User || exn.User.Instance(e.raised.Raised) != nil) {
		return e.Message + "\n"
	}
	var text strings.Builder
	text.WriteString(e.Error() + "\n" + e.Pos.Excerpt())
	if len(e.Trace) == 1 && e.Trace[0] == (Frame{vm.TopLevel, e.Pos}) {
		return text.String()
	}
	skipped := 0
	for i, frame := range e.Trace {
		if i == len(e.Trace)/2 {
			skipped += e.Omitted
		}
		if i > 0 && i < len(e.Trace)-1 && frame == e.Trace[i-1] {
			skipped++
			continue
		}
		if skipped > 0 {
			fmt.Fprintf(&text, "  ... and %d more ...\n", skipped)
		}
		skipped = 0
		fmt.Fprintf(&text, "  in %s at %s\n", cmp.Or(frame.Name, "a lambda"), frame.Pos)
	}
	return text.String()
}

// ArgumentError is the exn:fail:contract of a builtin that was given the wrong thing.
// expected is in Racket's manner: "list?" or "(or/c string? bytes?)".
func ArgumentError(expected string, given Value) error { return vm.WrongType(expected, given.v) }

// Exit is the error with which a builtin ends the script as (exit status) does.
func Exit(status int) error { return control.ExitError(status) }

// ContractErrorf is fmt.Errorf for a misuse of a builtin, which scripts see as an
// exn:fail:contract. Any other error that a builtin returns is an exn:fail.
func ContractErrorf(format string, args ...any) error { return exn.New(exn.Contract, format, args...) }

// Suggest is the candidate that name is most likely a slip for, or "" if none is near.
func Suggest(name string, candidates []string) string {
	return exn.Nearest(name, slices.Values(candidates))
}

// Err is the *Error behind v, if v is an exception that a script caught, and otherwise nil.
func (v Value) Err() error {
	if e := exn.Origin(v.v); e != nil {
		return publicError(e)
	}
	return nil
}
