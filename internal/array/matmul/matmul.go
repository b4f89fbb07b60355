// Package matmul multiplies matrices, vectors and batches of them, by the rules of NumPy's matmul. It knows no Lisp.
//
// A call first becomes a [problem]: a batch of products of an m by k and a k by n matrix, where each operand is an
// offset and some strides. A transpose, a slice or a broadcast is only other strides, and the kernels convert types as
// they load, so operands are not copied. Then one of these kernels is chosen:
//
//	thin.cl, thin_serial.cl  when one side of the result is a few elements long; bound by memory
//	tiled.cl                 on a GPU, for any type; doubles may use tensor cores
//	halves_*.cl              on NVIDIA's GPUs, for halves
//	blocked_serial.cl        on a CPU
//
// If the result is too small to keep the device busy, k is cut into parts whose sums are added up afterwards. No sum
// depends on timing, so a product rounds the same way in every run on a device.
package matmul

import (
	"github.com/clrepl/clrepl/internal/array/advice"
	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Product multiplies a by b into a new array on the device of a. With devices, each of those computes an equal share.
func Product(e *cltemplate.Engine, a, b *device.Array, devices []*device.Session) (*device.Array, error) {
	for _, operand := range []*device.Array{a, b} {
		if err := cltemplate.CheckNumbers(operand); err != nil {
			return nil, err
		}
	}
	shape, err := resultShape(a.Shape, b.Shape)
	if err != nil {
		return nil, err
	}
	home, t := a.Session(), dtype.Promote(a.Type, b.Type)
	if devices == nil && b.Session() != home {
		return nil, device.Misusef("the arrays are on %s and on %s; move one with %s",
			home.Name, b.Session().Name, advice.CopyTo)
	}
	if shape.Len() == 0 || a.Len() == 0 {
		return home.Zeros(t, shape)
	}
	return home.Make(t, shape, func(c *device.Array) error {
		if devices != nil {
			return share(e, c, a, b, devices)
		}
		return multiply(e, c, a, b)
	})
}

// resultShape applies NumPy's rules. A vector counts as a row on the left and as a column on the right, and that
// dimension is left out of the result. Dimensions before the last two are a batch, and broadcast.
func resultShape(a, b dtype.Shape) (dtype.Shape, error) {
	if len(a) == 0 || len(b) == 0 {
		return nil, device.Misusef("each array needs at least one dimension, and the shapes are %v and %v", a, b)
	}
	aTerms, bTerms := a[len(a)-1], b[max(len(b)-2, 0)]
	if aTerms != bTerms {
		return nil, device.Misusef("the shapes %v and %v do not fit: a row of the first has the length %d, "+
			"and a column of the second %d", a, b, aTerms, bTerms)
	}
	aBatch, bBatch := batchOf(a), batchOf(b)
	batch, err := dtype.Broadcast(aBatch, bBatch)
	if err != nil {
		return nil, device.Misusef("the shapes %v and %v do not fit: the batches %v and %v do not broadcast",
			a, b, aBatch, bBatch)
	}
	shape := append(dtype.Shape{}, batch...)
	if len(a) > 1 {
		shape = append(shape, a[len(a)-2])
	}
	if len(b) > 1 {
		shape = append(shape, b[len(b)-1])
	}
	return shape, nil
}

func batchOf(shape dtype.Shape) dtype.Shape { return shape[:max(len(shape)-2, 0)] }

// sumType is the type in which the sums for a result of t are kept. Integers have no sign there, so that they wrap.
func sumType(t *dtype.Type) *dtype.Type {
	switch {
	case t.Scalar == dtype.Half:
		return dtype.Float.Type()
	case t.Scalar.IsFloat():
		return t
	case t.Size == 8:
		return dtype.ULong.Type()
	}
	return dtype.UInt.Type()
}
