package opencl

import (
	"context"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Scalar is a Go type that OpenCL C has too.
type Scalar interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// Bytes returns the memory of values, not a copy.
func Bytes[T Scalar](values []T) []byte { return driver.Bytes(values) }

// Values returns data as whole values of T, not a copy.
func Values[T Scalar](data []byte) []T { return driver.Values[T](data) }

// BytesOf is Bytes for a slice of scalars, arrays or structs, and for interpreted Go, which cannot call generic functions.
func BytesOf(slice any) ([]byte, error) {
	v := reflect.ValueOf(slice)
	if v.Kind() != reflect.Slice || !plainData(v.Type().Elem()) {
		return nil, fmt.Errorf("opencl: %T is not a slice of sized numbers, or of arrays or structs of them", slice)
	}
	return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size())), nil
}

var scalarOfKind = map[reflect.Kind]dtype.Scalar{
	reflect.Int8: dtype.Char, reflect.Uint8: dtype.UChar, reflect.Int16: dtype.Short, reflect.Uint16: dtype.UShort,
	reflect.Int32: dtype.Int, reflect.Uint32: dtype.UInt, reflect.Int64: dtype.Long, reflect.Uint64: dtype.ULong,
	reflect.Float32: dtype.Float, reflect.Float64: dtype.Double,
}

func plainData(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return plainData(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !plainData(field.Type) {
				return false
			}
		}
		return true
	}
	_, isScalar := scalarOfKind[t.Kind()]
	return isScalar
}

// NewBufferFrom makes a buffer that holds a copy of values.
func NewBufferFrom[T Scalar](ctx *Context, flags MemFlags, values []T) (*Buffer, error) {
	data := Bytes(values)
	return ctx.NewBuffer(flags|MEM_COPY_HOST_PTR, len(data), data)
}

// ReadAll returns the contents of a buffer, after the commands before it in the queue.
func ReadAll[T Scalar](ctx context.Context, q *Queue, b *Buffer) ([]T, error) {
	var values []T
	if b != nil {
		values = make([]T, b.bytes/int(unsafe.Sizeof(T(0))))
	}
	if _, err := q.Read(ctx, b, 0, Bytes(values)); err != nil {
		return nil, err
	}
	return values, nil
}
