package device

import (
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/ints"
)

// rootOf gives the buffer that holds the bytes of b, and where they start in it. That is b itself unless b is a
// sub-buffer, which OpenCL allows no sub-buffers of its own.
func rootOf(b *opencl.Buffer) (root *opencl.Buffer, origin int, err error) {
	parent, err := b.Info(opencl.MEM_ASSOCIATED_MEMOBJECT)
	if err != nil {
		return nil, 0, err
	}
	root, _ = parent.Value().(*opencl.Buffer)
	if root == nil {
		return b, 0, nil
	}
	offset, err := b.Info(opencl.MEM_OFFSET)
	return root, offset.Int(), err
}

// sharesBuffer reports whether a and b lie in one buffer, perhaps by way of the raw API and of sub-buffers.
func (a *Array) sharesBuffer(b *Array) bool {
	return a.memory == b.memory || a.memory.root != nil && a.memory.root == b.memory.root
}

// address is the place of a's first element in the root of its memory.
func (a *Array) address() int { return a.memory.origin + a.offset }

// Same reports whether a and b are the same view of the same bytes.
func (a *Array) Same(b *Array) bool {
	if a == b {
		return true
	}
	if !a.sharesBuffer(b) || a.address() != b.address() || a.Type != b.Type || !slices.Equal(a.Shape, b.Shape) {
		return false
	}
	aSteps, bSteps := a.steps(), b.steps()
	for axis, length := range a.Shape {
		if length > 1 && aSteps[axis] != bSteps[axis] {
			return false
		}
	}
	return true
}

// Overlaps reports whether a and b may share elements. When it says no, they share none.
func (a *Array) Overlaps(b *Array) bool {
	if !a.sharesBuffer(b) || a.Len() == 0 || b.Len() == 0 {
		return false
	}
	aStart, aEnd := a.span()
	bStart, bEnd := b.span()
	if aEnd <= bStart || bEnd <= aStart {
		return false
	}
	// Columns of a matrix, and fields of structs, interleave: within each period they keep to their own bytes.
	for _, stride := range a.strides {
		period := ints.Abs(stride)
		if period == 0 {
			continue
		}
		aFrom, aTo := a.within(period)
		bFrom, bTo := b.within(period)
		if max(aTo, bTo) <= period && (aTo <= bFrom || bTo <= aFrom) {
			return false
		}
	}
	return true
}

// span is the bytes of the root from the lowest element of a to the end of its highest.
func (a *Array) span() (start, end int) {
	start, end = a.address(), a.address()+a.Type.Size
	for axis, step := range a.steps() {
		reach := (a.Shape[axis] - 1) * step
		start += min(reach, 0)
		end += max(reach, 0)
	}
	return start, end
}

// within bounds the offsets of a's bytes, modulo period. If they wrap round, the end is past the period.
func (a *Array) within(period int) (from, to int) {
	lowest, _ := a.span()
	from = lowest % period
	to = from + a.Type.Size
	for axis, step := range a.steps() {
		to += (a.Shape[axis] - 1) * (ints.Abs(step) % period)
	}
	return from, to
}
