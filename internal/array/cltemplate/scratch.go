package cltemplate

import (
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Scratch is the workspace of one operation. It may be freed as soon as the operation's commands are queued.
type Scratch []*device.Array

// Free gives all the arrays back.
func (w *Scratch) Free() {
	for _, a := range *w {
		a.Free()
	}
	*w = nil
}

// Array makes an array whose contents are not set.
func (w *Scratch) Array(s *device.Session, t *dtype.Type, shape ...int) (*device.Array, error) {
	a, err := s.Temp(t, shape)
	if err != nil {
		return nil, err
	}
	*w = append(*w, a)
	return a, nil
}

// Copy makes a contiguous copy of a on s.
func (w *Scratch) Copy(s *device.Session, a *device.Array) (*device.Array, error) {
	copied, err := w.Array(s, a.Type, a.Shape...)
	if err != nil {
		return nil, err
	}
	return copied, copied.CopyFrom(a)
}

// On gives a, if a kernel on s can index it. It makes a copy if a is on another device, or if its elements do not lie
// a whole number of elements apart.
func (w *Scratch) On(s *device.Session, a *device.Array) (*device.Array, error) {
	if a.Indexable() && a.Session() == s {
		return a, nil
	}
	return w.Copy(s, a)
}

// A View is an array as a kernel indexes it, in elements from the start of its buffer.
type View struct {
	*device.Array
	Offset  int
	Strides []int
}

// ViewOf describes an array that is [device.Array.Indexable].
func ViewOf(a *device.Array) View {
	offset, strides, _ := a.Layout()
	return View{a, offset, strides}
}

// View describes what [Scratch.On] gives.
func (w *Scratch) View(s *device.Session, a *device.Array) (View, error) {
	a, err := w.On(s, a)
	if err != nil {
		return View{}, err
	}
	return ViewOf(a), nil
}

// Dense gives a or else a copy of it, such that the elements lie in row-major order from the offset.
func (w *Scratch) Dense(a *device.Array) (dense *device.Array, offset int, err error) {
	if offset, ok := a.Offset(); ok {
		return a, offset, nil
	}
	dense, err = w.Copy(a.Session(), a)
	return dense, 0, err
}
