// Package clbridge joins an interpreter to the OpenCL binding, for the libraries that use both.
//
// An OpenCL object is a Lisp value as it is, through interp.Object.
package clbridge

import (
	"cmp"
	"errors"
	"fmt"
	"weak"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
)

// A Bridge is one interpreter's runtime, and what the libraries remember beside it.
type Bridge struct {
	in      *interp.Interp
	options opencl.Options
	runtime *opencl.Runtime
	// adopted has the runtime's own object for each that came from another runtime.
	adopted map[opencl.Object]opencl.Object
	// raised is the error of the callback that is running.
	raised error
	// A loop releases at one place, whose line need be counted only once.
	lastSite     interp.Position
	lastPosition opencl.Position

	sources map[weak.Pointer[opencl.Program]][]sourcePart
	warned  map[string]bool // nil unless WarnOnce is in force
	pruneAt int
}

// Of returns the interpreter's Bridge.
func Of(in *interp.Interp) *Bridge {
	return interp.Local(in, func(in *interp.Interp) *Bridge {
		return &Bridge{in: in, sources: map[weak.Pointer[opencl.Program]][]sourcePart{}}
	})
}

// Configure sets the options of the runtime, which must not be open yet.
func (b *Bridge) Configure(options opencl.Options) error {
	if b.runtime != nil {
		return errors.New("cl: the interpreter's OpenCL runtime is already open")
	}
	b.options = options
	return nil
}

// Options are what Configure was given.
func (b *Bridge) Options() opencl.Options { return b.options }

// Runtime returns the runtime, which closes with the interpreter. Its callbacks run at the interpreter's safe points.
func (b *Bridge) Runtime() *opencl.Runtime {
	if b.runtime == nil {
		b.open()
	}
	return b.runtime
}

func (b *Bridge) open() {
	b.runtime = opencl.Open(b.options)
	b.runtime.SetDispatcher(b.Dispatch)
	b.in.OnClose(func() error {
		b.ShowWarnings(nil) // of launches that did not come from Lisp
		return b.runtime.Close()
	})
}

// ShowWarnings writes checked mode's new warnings to the script's error port. It is called after a launch.
// place, which may be nil, moves a position in the compiled source to the user's files.
func (b *Bridge) ShowWarnings(place func(*opencl.Position)) { b.ShowWarningsOf("", place) }

// ShowWarningsOf is ShowWarnings for generated code, whose kernels the script knows by another name.
func (b *Bridge) ShowWarningsOf(kernel string, place func(*opencl.Position)) {
	for _, w := range b.runtime.TakeWarnings() {
		if place != nil {
			place(&w.Position)
		}
		at := opencl.Position{File: w.Position.File, Line: w.Position.Line}
		fmt.Fprintf(b.in.Stderr(), "%v: warning: %s: %s\n", at, cmp.Or(kernel, w.Kernel), w.Message)
	}
}

// Dispatch has a callback run at the interpreter's next safe point. Any goroutine may call it.
func (b *Bridge) Dispatch(callback func()) {
	b.in.Post(func() (err error) {
		callback()
		err, b.raised = b.raised, nil
		return err
	})
}

// Notify calls a script's procedure from within a callback of the runtime. Its error is raised in the script.
func (b *Bridge) Notify(f interp.Value, args ...interp.Value) { _, b.raised = b.in.Apply(f, args...) }

// Own returns the runtime's own object for one that may be a host's. The script then has a reference
// of its own: its release leaves the host's object alone, and what it makes with it is the interpreter's.
func (b *Bridge) Own(object opencl.Object) (opencl.Object, error) {
	if object.Runtime() == b.Runtime() {
		return object, nil
	}
	if own, ok := b.adopted[object]; ok {
		return own, nil
	}
	own, err := b.runtime.Share(object)
	if err != nil {
		return nil, err
	}
	if b.adopted == nil {
		b.adopted = map[opencl.Object]opencl.Object{}
	}
	b.adopted[object] = own
	return own, nil
}

// Site is the place in the script of the call that is running, as for ReleaseAt.
func (b *Bridge) Site() opencl.Position {
	if site := b.in.Site(); site != b.lastSite {
		b.lastSite, b.lastPosition = site, Position(site)
	}
	return b.lastPosition
}

// Position is a place in a script as the binding names it.
func Position(at interp.Position) opencl.Position {
	if !at.IsValid() {
		return opencl.Position{}
	}
	line, column := at.LineColumn()
	return opencl.Position{File: at.File(), Line: line, Column: column}
}

// Error words an error of the binding for a script, whose own procedure is named in place of the
// C function. Any other error is returned as it is.
func Error(err error) error {
	if e, ok := err.(*opencl.Error); ok { //nolint:errorlint // a wrapper's added words must stay in the message
		return &interp.Error{Message: e.Message(), Err: e}
	}
	return err
}
