package device_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/array/arraytest"
	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// randomSection gives a section of a, with Python's way to write its index.
func randomSection(r *arraytest.Rig, a *device.Array) (*device.Array, string) {
	var specs []device.Spec
	var text strings.Builder
	add := func(spec device.Spec, python string) {
		specs = append(specs, spec)
		text.WriteString(python + ", ")
	}
	bound := func(length int) (int, string) {
		n := arraytest.Pick(r, device.Open, r.IntN(2*length+5)-length-2)
		if n == device.Open {
			return n, ""
		}
		return n, strconv.Itoa(n)
	}
	for _, length := range a.Shape[:len(a.Shape)-r.IntN(2)] {
		if r.IntN(6) == 0 {
			add(device.NewAxis(), "None")
		}
		switch kind := r.IntN(6); {
		case kind == 0:
			add(device.All(), ":")
		case kind == 1 && length > 0:
			index := r.IntN(2*length) - length
			add(device.Index(index), strconv.Itoa(index))
		default:
			start, startText := bound(length)
			end, endText := bound(length)
			step := arraytest.Pick(r, 1, 1, 2, 3, -1, -1, -2, -3, math.MaxInt, math.MinInt)
			add(device.Span(start, end, step), fmt.Sprintf("%s:%s:%d", startText, endText, step))
		}
	}
	section, err := a.Section(specs...)
	r.OK(err)
	return section, "[" + text.String() + "...]"
}

func randomShape(r *arraytest.Rig) dtype.Shape {
	shape := make(dtype.Shape, 1+r.IntN(2))
	for axis := range shape {
		shape[axis] = r.IntN(9)
	}
	return shape
}

// numbered makes an array of 0, 1, 2 and so on, so that each element tells where it lies.
func numbered(r *arraytest.Rig, shape ...int) *device.Array {
	data := make([]byte, dtype.Shape(shape).Len())
	for i := range data {
		data[i] = byte(i)
	}
	a, err := r.Session.Upload(dtype.UChar.Type(), shape, data)
	r.OK(err)
	return a
}

func TestSectionsAreNumPys(t *testing.T) {
	r := arraytest.New(t)
	for range 200 {
		a := r.View(dtype.UChar.Type(), randomShape(r)...)
		got, index := randomSection(r, a)
		r.NumPy("same(got, a"+index+")", arraytest.Arrays{"a": a, "got": got})
	}
	a := numbered(r, 2, 3)
	_, err := a.Section(device.All(), device.Index(-4))
	r.Refused(err, "index -4", "axis 1", "(2 3)")
	_, err = a.Section(device.Span(0, 1, 0))
	r.Refused(err, "step")
	_, err = a.Section(device.All(), device.All(), device.All())
	r.Refused(err, "(2 3)")
}

func TestCopiesBetweenSectionsOfOneArray(t *testing.T) {
	r := arraytest.New(t)
	apart := 0
	for range 150 {
		a := numbered(r, 6, 7)
		to, toIndex := randomSection(r, a)
		from, fromIndex := randomSection(r, a)
		for to.Len() < 2 || to.Describe() != from.Describe() {
			to, toIndex = randomSection(r, a)
			from, fromIndex = randomSection(r, a)
		}
		r.OK(to.CopyFrom(from))
		code := fmt.Sprintf("b = np.arange(42, dtype='u1').reshape(6, 7); b%s = b%s.copy(); same(a, b)",
			toIndex, fromIndex)
		if !to.Overlaps(from) {
			apart++
			code += fmt.Sprintf("; assert not np.shares_memory(b%s, b%s)", toIndex, fromIndex)
		}
		r.NumPy(code, arraytest.Arrays{"a": a})
	}
	if apart < 15 {
		t.Errorf("only %d pairs were found not to overlap", apart)
	}
}

func TestReshapeIsAViewWhereNumPysIs(t *testing.T) {
	r := arraytest.New(t)
	for range 150 {
		a, index := randomSection(r, numbered(r, 12, 12))
		if a.Len() == 0 {
			continue
		}
		shape := dtype.Shape{device.Inferred}
		for rest := a.Len(); r.IntN(3) > 0 && len(shape) < 3; {
			if length := 1 + r.IntN(6); rest%length == 0 {
				shape, rest = append(shape, length), rest/length
			}
		}
		r.Shuffle(len(shape), func(i, j int) { shape[i], shape[j] = shape[j], shape[i] })
		got, err := a.Reshape(shape)
		r.OK(err)
		_, err = a.ReshapeView(shape)
		r.NumPy(fmt.Sprintf("a = np.arange(144, dtype='u1').reshape(12, 12)%s; want = a.reshape(%s); same(got, want)\n"+
			"assert np.shares_memory(a, want) == %d == %d", index, strings.ReplaceAll(shape.String(), " ", ","),
			cltemplate.Flag(got.Overlaps(a)), cltemplate.Flag(err == nil)), arraytest.Arrays{"got": got})
	}
	for _, shape := range []dtype.Shape{{-1, -1}, {4, -1}, {0, -1}, {-2, 3}, {5}} {
		_, err := numbered(r, 2, 3).Reshape(shape)
		r.Refused(err, "shape")
	}
}
