package device

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/array/advice"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

// maxPattern is the most bytes that a driver repeats by itself.
const maxPattern = 128

// CopyTo makes a contiguous copy of a, on its own device or another.
func (a *Array) CopyTo(s *Session) (*Array, error) {
	return s.Make(a.Type, a.Shape, func(made *Array) error { return made.CopyFrom(a) })
}

// CopyFrom sets the elements of a to those of src, which may overlap it or be on another device.
func (a *Array) CopyFrom(src *Array) error {
	if !a.Type.Equal(src.Type) {
		return misuse("cannot copy an array of %s to one of %s; first use %s",
			src.Describe(), a.Describe(), advice.Convert.With(a.Type))
	}
	if !slices.Equal(a.Shape, src.Shape) {
		return misuse("cannot copy an array of %s to one of %s", src.Describe(), a.Describe())
	} else if err := src.usable(); err != nil {
		return err
	} else if err := a.usable(); err != nil || a.Len() == 0 || a.Same(src) {
		return err
	}
	s := a.Session()
	switch {
	case src.Session() != s:
		return a.readFrom(src.Stream().Data)
	case a.Overlaps(src):
		temp, err := src.packed()
		if err != nil {
			return err
		}
		defer temp.Free()
		return a.CopyFrom(temp)
	case a.Contiguous() && src.Contiguous():
		from, to := src.memory.buffer, a.memory.buffer
		return s.Host.Enqueue(func() error {
			return queued(s.Queue.EnqueueCopy(from, to, src.offset, a.offset, a.Size()))
		}, src, a)
	}
	return copyView(a, src)
}

// packed is a temporary copy of a.
func (a *Array) packed() (*Array, error) {
	temp, err := a.Session().Temp(a.Type, a.Shape)
	if err != nil {
		return nil, err
	} else if err := temp.CopyFrom(a); err != nil {
		temp.Free()
		return nil, err
	}
	return temp, nil
}

// Fill sets every element to the one given.
func (a *Array) Fill(element []byte) error {
	if err := a.usable(); err != nil || a.Len() == 0 {
		return err
	}
	pattern := element
	if !slices.ContainsFunc(element, func(b byte) bool { return b != element[0] }) {
		pattern = slices.Repeat(element[:1], 1<<bits.TrailingZeros(uint(a.offset|a.Size()|4)))
	}
	trusted := a.Session().Quirks.FillsRightUpTo(a.offset + a.Size())
	if n := len(pattern); trusted && a.Contiguous() && n&(n-1) == 0 && n <= maxPattern && a.offset%n == 0 {
		s, buffer, pattern := a.Session(), a.memory.buffer, slices.Clone(pattern)
		return s.Host.Enqueue(func() error {
			return queued(s.Queue.EnqueueFill(buffer, pattern, a.offset, a.Size()))
		}, a)
	}
	one, err := a.Session().Temp(a.Type, nil)
	if err != nil {
		return err
	}
	defer one.Free()
	if err := one.Write(0, element); err != nil {
		return err
	}
	return move(a, &Array{Type: a.Type, Shape: a.Shape, memory: one.memory, strides: make([]int, len(a.Shape))}, 0, a.Len())
}

// A copier names a kernel that copies between views of so many dimensions, in words of so many bytes.
type copier struct{ rank, word int }

var wordTypes = map[int]string{1: "uchar", 2: "ushort", 4: "uint", 8: "ulong", 16: "uint4"}

func (c copier) source() string {
	var params, body strings.Builder
	for axis := c.rank - 1; axis >= 0; axis-- {
		fmt.Fprintf(&params, ", ulong n%[1]d, long to%[1]d, long from%[1]d", axis)
		if axis > 0 {
			fmt.Fprintf(&body, "  rest = i / n%[1]d; i -= rest * n%[1]d; to += i * to%[1]d; from += i * from%[1]d; i = rest;\n", axis)
		}
	}
	return fmt.Sprintf(`kernel void copy_view(global %[1]s *dst, global const %[1]s *src, long to, long from, ulong first, ulong end%[2]s) {
  ulong i = first + get_global_id(0), rest;
  if (i >= end) return;
%[3]s  dst[to + i * to0] = src[from + i * from0];
}
`, wordTypes[c.word], &params, &body)
}

func (s *Session) copier(c copier) (*Kernel, error) {
	if k := s.copiers[c]; k != nil {
		return k, nil
	}
	program, err := s.build(Source{Name: "copy_view", Text: c.source(), Trusted: true})
	if err != nil {
		return nil, err
	}
	k, err := program.Kernel("copy_view")
	s.copiers[c] = k
	return k, err
}

// move copies count elements, from the first-th in row-major order, between views of one shape and device.
func move(dst, src *Array, first, count int) error {
	const groupSize, mostAtOnce = 256, 1 << 30
	s, shape, to, from := dst.Session(), slices.Clone(dst.Shape), slices.Clone(dst.steps()), slices.Clone(src.steps())
	word := commonWord(dst, src)
	if words := dst.Type.Size / word; words > 1 || len(shape) == 0 {
		shape, to, from, first, count = append(shape, words), append(to, word), append(from, word), first*words, count*words
	}
	for len(shape) < 2 { // the kernel for matrices serves for less
		shape, to, from = append(shape, 1), append(to, 0), append(from, 0)
	}
	k, err := s.copier(copier{len(shape), word})
	if err != nil {
		return err
	}
	args := []Arg{{Array: dst, Whole: true}, {Array: src, Whole: true}, Long(dst.offset / word), Long(src.offset / word), {}, Long(first + count)}
	for axis := range slices.Backward(shape) {
		args = append(args, Long(shape[axis]), Long(to[axis]/word), Long(from[axis]/word))
	}
	// One size of group saves drivers that compile for each size from doing so again.
	group := min(groupSize, k.MaxGroupSize)
	for done := 0; done < count && err == nil; done += mostAtOnce {
		args[4], args[5] = Long(first+done), Long(first+min(count, done+mostAtOnce))
		groups := ints.CeilDiv(min(count-done, mostAtOnce), group)
		err = k.launch(Range{Global: []int{groups * group}, Local: []int{group}}, args)
	}
	return err
}

// Long is an argument of type long or ulong.
func Long(n int) Arg { return Longs(n) }

// Longs is an argument that is a struct of longs.
func Longs(numbers ...int) Arg {
	value := make([]byte, 0, 8*len(numbers))
	for _, n := range numbers {
		value = binary.LittleEndian.AppendUint64(value, uint64(n))
	}
	return Arg{Value: value}
}

// window makes a temporary for count elements of a, and a view in which the start-th element of a's shape is its first.
func (a *Array) window(start, count int) (temp, placed *Array, err error) {
	if temp, err = a.Session().Temp(a.Type, dtype.Shape{count}); err != nil {
		return nil, nil, err
	}
	return temp, &Array{Type: a.Type, Shape: a.Shape, memory: temp.memory, offset: -start * a.Type.Size}, nil
}
