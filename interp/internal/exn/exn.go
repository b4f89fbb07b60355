// Package exn defines errors as they travel through Go, and the exn structs that scripts see.
package exn

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// Racket's hierarchy of exceptions.
var (
	Base         = &value.StructType{Name: "exn", Fields: []string{"message", "continuation-marks"}, Transparent: true}
	Fail         = subtype(Base, "exn:fail")
	Contract     = subtype(Fail, "exn:fail:contract")
	Arity        = subtype(Contract, "exn:fail:contract:arity")
	DivideByZero = subtype(Contract, "exn:fail:contract:divide-by-zero")
	NonFixnum    = subtype(Contract, "exn:fail:contract:non-fixnum-result")
	Continuation = subtype(Contract, "exn:fail:contract:continuation")
	Variable     = subtype(Contract, "exn:fail:contract:variable", "id")
	Blame        = subtype(Contract, "exn:fail:contract:blame", "object")
	Syntax       = subtype(Fail, "exn:fail:syntax", "exprs")
	Read         = subtype(Fail, "exn:fail:read", "srclocs")
	ReadEOF      = subtype(Read, "exn:fail:read:eof")
	Filesystem   = subtype(Fail, "exn:fail:filesystem")
	FileExists   = subtype(Filesystem, "exn:fail:filesystem:exists")
	OutOfMemory  = subtype(Fail, "exn:fail:out-of-memory")
	Unsupported  = subtype(Fail, "exn:fail:unsupported")
	User         = subtype(Fail, "exn:fail:user")
	Break        = subtype(Base, "exn:break", "continuation")
	NoMatch      = subtype(Fail, "exn:misc:match")
)

func subtype(parent *value.StructType, name string, fields ...string) *value.StructType {
	return &value.StructType{Name: name, Parent: parent, Fields: slices.Concat(parent.Fields, fields), Transparent: true}
}

// An Error is a failure on its way up the stack.
type Error struct {
	// Type is the exn struct that a handler gets. It is nil when a script raised Raised itself.
	Type   *value.StructType
	Raised value.Value
	// Who goes before Message. Left empty by a builtin, it becomes the builtin's name.
	Who     string
	Message string
	Cause   error
	// Exprs are the syntax objects that a syntax error is about.
	Exprs []value.Value
	// Fatal errors, such as cancellation and exit, pass every handler.
	Fatal bool

	Pos   source.Pos
	Trace Trace
	named bool
}

// New makes an error that names the builtin which returns it.
func New(t *value.StructType, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Type: t, Message: err.Error(), Cause: errors.Unwrap(err)}
}

// Plain makes an error whose message is complete as it stands.
func Plain(t *value.StructType, format string, args ...any) *Error {
	return New(t, format, args...).From("")
}

// From says who failed, unless that is settled already or the message starts by saying so.
func (e *Error) From(who string) *Error {
	if !e.named && e.Who == "" && !strings.HasPrefix(e.Message, who+": ") {
		e.Who = who
	}
	e.named = true
	return e
}

// At says where it happened, unless that is settled already.
func (e *Error) At(pos source.Pos) *Error {
	if !e.Pos.InScript() && pos.File != nil {
		e.Pos = pos
	}
	return e
}

// Wrap makes a Go error an Error, of the exn type that fits it.
func Wrap(err error) *Error {
	if e, ok := err.(*Error); ok { //nolint:errorlint // a wrapper's added words must stay in the message
		return e
	}
	e := &Error{Type: Fail, Message: err.Error(), Cause: err}
	var inner *Error
	var pathErr *fs.PathError
	switch {
	case errors.As(err, &inner):
		e.Fatal = inner.Fatal
		if inner.Type != nil {
			e.Type = inner.Type
		}
	case errors.Is(err, fs.ErrExist):
		e.Type = FileExists
	case errors.As(err, &pathErr), errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
		e.Type = Filesystem
	}
	return e
}

// Raise makes the error that carries v to a handler. description stands for v if it is no exn.
// An exn that was caught before keeps its cause, position and trace.
func Raise(v value.Value, description string) *Error {
	e := &Error{Raised: v, Message: description, named: true}
	if s := Base.Instance(v); s != nil && s.Fields[0].Is(value.KindString) {
		e.Message = s.Fields[0].Text()
	}
	if first := Origin(v); first != nil {
		e.Cause, e.Pos = first.Cause, first.Pos
		e.Trace = Trace{Frames: slices.Clone(first.Trace.Frames), Omitted: first.Trace.Omitted}
	}
	return e
}

// Marks is what exn-continuation-marks gives: the way back from an exn to its Error.
type Marks struct{ origin *Error }

func (*Marks) String() string { return "#<continuation-mark-set>" }

// Origin is the Error that the exn v was made from, or nil.
func Origin(v value.Value) *Error {
	if s := Base.Instance(v); s != nil {
		if marks, ok := value.As[*Marks](s.Fields[1]); ok {
			return marks.origin
		}
	}
	return nil
}

// Value is what a handler receives.
func (e *Error) Value() value.Value {
	if e.Type == nil {
		return e.Raised
	}
	fields := []value.Value{value.ImmutableString(e.Error()), value.Object(&Marks{e})}
	for range e.Type.Fields[len(fields):] {
		if e.Type == Variable {
			fields = append(fields, value.Symbol(e.Who))
		} else {
			fields = append(fields, value.List(e.Exprs...))
		}
	}
	return e.Type.New(fields...)
}

func (e *Error) Error() string {
	if e.Who == "" {
		return e.Message
	}
	return e.Who + ": " + e.Message
}

func (e *Error) Unwrap() error { return e.Cause }
