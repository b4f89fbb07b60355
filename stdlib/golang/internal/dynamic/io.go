package dynamic

import (
	"io"
	"reflect"
)

// Compiled code asks an io.Reader for WriteTo, and an io.Writer for ReadFrom and WriteString. The wrappers in this
// file have those methods, for a script's type that has them.

type (
	transfer    = func([]byte) (int, error)
	writeTo     = func(io.Writer) (int64, error)
	readFrom    = func(io.Reader) (int64, error)
	writeString = func(string) (int, error)
)

// wrap gives b within a wrapper that implements the compiled interface t.
func (t *Type) wrap(b Box) reflect.Value {
	switch t.Stored {
	case reflect.TypeFor[io.Reader]():
		if has[writeTo](b.Type, "WriteTo") {
			return reflect.ValueOf(writerTo{b})
		}
	case reflect.TypeFor[io.Writer]():
		if has[readFrom](b.Type, "ReadFrom") {
			return reflect.ValueOf(readerFrom{stringWriter{b}})
		}
		if has[writeString](b.Type, "WriteString") {
			return reflect.ValueOf(stringWriter{b})
		}
	}
	return b.Wrap(t.Wrapper)
}

type writerTo struct {
	Box `lisp:"-"`
}

func (r writerTo) Read(p []byte) (int, error) { return MethodOf[transfer](r.Box, "Read")(p) }

func (r writerTo) WriteTo(w io.Writer) (int64, error) { return MethodOf[writeTo](r.Box, "WriteTo")(w) }

type stringWriter struct {
	Box `lisp:"-"`
}

func (w stringWriter) Write(p []byte) (int, error) { return MethodOf[transfer](w.Box, "Write")(p) }

// WriteString falls back on Write, as its callers would, for a type that has only ReadFrom.
func (w stringWriter) WriteString(s string) (int, error) {
	if write := MethodOf[writeString](w.Box, "WriteString"); write != nil {
		return write(s)
	}
	return w.Write([]byte(s))
}

type readerFrom struct{ stringWriter }

func (w readerFrom) ReadFrom(r io.Reader) (int64, error) {
	return MethodOf[readFrom](w.Box, "ReadFrom")(r)
}
