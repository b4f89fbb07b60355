package device

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/dtype"
)

// A tilesCase copies a transposed slice into a slice, whose margin must stay as it is.
type tilesCase struct {
	element     dtype.Scalar
	shape, axes []int
	serial      bool
}

func (c tilesCase) check(t *testing.T, options opencl.Options) {
	must := func(a *Array, err error) *Array {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return a
	}
	options.Device = cmp.Or(os.Getenv("CLREPL_DEVICE"), "cpu")
	runtime := opencl.Open(options)
	defer runtime.Close()
	d, err := runtime.Device("")
	must(nil, err)
	s, err := NewHost(runtime, t.Context).Session(d)
	must(nil, err)

	size, last := c.element.Size(), len(c.shape)-1
	data := make([]byte, dtype.Shape(c.shape).Len()*size)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data) // it cannot fail
	whole := must(s.Upload(c.element.Type(), c.shape, data))
	src := must(must(whole.Slice(last, 1, c.shape[last])).Transpose(c.axes))
	roomShape := append(dtype.Shape{}, src.Shape...)
	roomShape[last]++
	room := must(s.Zeros(src.Type, roomShape))
	dst := must(room.Slice(last, 1, roomShape[last]))
	plan, ok := planTiles(dst, src, c.serial)
	if !ok {
		t.Fatalf("%+v is not copied by tiles", c)
	}
	must(nil, plan.run(dst, src, !options.Check))

	got, want := make([]byte, room.Size()), make([]byte, room.Size())
	must(nil, room.Read(0, got))
	for i := range src.Len() {
		to, from := dst.offset, src.offset
		for axis, index := range src.Shape.Index(i) {
			to += index * dst.steps()[axis]
			from += index * src.steps()[axis]
		}
		copy(want[to:][:size], data[from:])
	}
	if !bytes.Equal(got, want) {
		t.Errorf("%+v is copied wrongly", c)
	}
}

func TestCopiesByTiles(t *testing.T) {
	for _, c := range []tilesCase{
		{dtype.Float, []int{130, 70}, []int{1, 0}, true},
		{dtype.Float, []int{70, 3, 67}, []int{2, 1, 0}, true},
		{dtype.UChar, []int{2, 70, 67}, []int{0, 1, 2}, true},
	} {
		c.check(t, opencl.Options{})
	}
}

func TestAGPUsTilesAreCleanUnderOclgrind(t *testing.T) {
	for _, c := range []tilesCase{
		{dtype.Long, []int{35, 2, 34}, []int{2, 1, 0}, false},
		{dtype.Long, []int{3, 300}, []int{1, 0}, false},
		{dtype.Long, []int{300, 4}, []int{0, 1}, false},
	} {
		c.check(t, opencl.Options{Check: true})
	}
}
