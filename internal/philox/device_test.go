package philox_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/philox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestDeviceGivesTheSameBits(t *testing.T) {
	const items, seed = 20000, 0xfedcba9876543210
	// The integers have several types and signs. The first work-items also try the ends of the normal's range.
	source := philox.Source + philox.Source + fmt.Sprintf(`
kernel void draw(ulong seed, global uint *out) {
  int i = get_global_id(0);
  vstore4((uint4)(%s, as_uint(%s), as_uint(%s), as_uint(%s((uint4)(i %% 2 ? i * 64u : ~(i * 64u), i << 20, 0, 0)))), i, out);
}`,
		philox.Expression(philox.Bits, "seed", "-i", "(long)i << 40", "(uint)-i", "3", "i"),
		philox.Expression(philox.Uniform, "i"), philox.Expression(philox.Normal, "seed", "i"), philox.Normal)
	if strings.Contains(source, "double") {
		t.Error("the source needs doubles")
	}

	rt := opencl.Open(opencl.Options{})
	defer rt.Close()
	device := must(rt.Device(os.Getenv("CLREPL_DEVICE")))
	cl := must(rt.NewContext(device))
	queue, program := must(cl.NewQueue(device, 0)), must(cl.NewProgram(source))
	if err := program.Build(t.Context(), opencl.BuildOptions{}); err != nil {
		t.Fatal(err)
	}
	out := must(opencl.NewBufferFrom(cl, 0, make([]uint32, 4*items)))
	err := queue.Launch(t.Context(), must(program.NewKernel("draw")), opencl.Range{Global: []int{items}}, uint64(seed), out)
	if err != nil {
		t.Fatal(err)
	}
	got := must(opencl.ReadAll[uint32](t.Context(), queue, out))
	for i := range uint64(items) {
		edge := philox.Block{uint32(i * 64), uint32(i << 20)}
		if i%2 == 0 {
			edge[0] = ^edge[0]
		}
		want := [4]uint32{
			philox.Draw(seed, -i, i<<40, uint64(uint32(-i)), 3, i).Bits(), math.Float32bits(philox.Draw(i).Uniform()),
			math.Float32bits(philox.Draw(seed, i).Normal()), math.Float32bits(edge.Normal()),
		}
		if [4]uint32(got[4*i:]) != want {
			t.Fatalf("work-item %d: got %#x, want %#x", i, got[4*i:][:4], want)
		}
	}
}
