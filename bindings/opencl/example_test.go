package opencl_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/clrepl/clrepl/bindings/opencl"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

const saxpy = `kernel void saxpy(float a, global const float *x, global float *y) {
  size_t i = get_global_id(0);
  y[i] += a * x[i];
}`

func Example() {
	ctx := context.Background()
	rt := opencl.Open(opencl.Options{})
	defer rt.Close()

	device := must(rt.Device(""))
	cl := must(rt.NewContext(device))
	queue := must(cl.NewQueue(device, 0))
	program := must(cl.NewProgram(saxpy))
	if err := program.Build(ctx, opencl.BuildOptions{}); err != nil {
		log.Fatal(err)
	}

	x := must(opencl.NewBufferFrom(cl, opencl.MEM_READ_ONLY, []float32{1, 2, 3}))
	y := must(opencl.NewBufferFrom(cl, opencl.MEM_READ_WRITE, []float32{10, 20, 30}))
	if err := queue.Launch(ctx, must(program.NewKernel("saxpy")), opencl.Range{Global: []int{3}}, 2, x, y); err != nil {
		log.Fatal(err)
	}
	fmt.Println(x, must(opencl.ReadAll[float32](ctx, queue, y)))
	// Output: #<cl-buffer 12 bytes read-only> [12 24 36]
}

func ExampleBuildError() {
	rt := opencl.Open(opencl.Options{})
	defer rt.Close()
	cl := must(rt.NewContext(must(rt.Device(""))))

	program := must(cl.NewProgram("kernel void f(global int *out) {\n  *out = answer;\n}"))
	program.SetOrigin(opencl.Position{File: "f.cl"})
	err := program.Build(context.Background(), opencl.BuildOptions{})

	if failure, ok := errors.AsType[*opencl.BuildError](err); ok {
		fmt.Println(errors.Is(err, opencl.BUILD_PROGRAM_FAILURE))
		fmt.Println(failure.Diagnostics()[0])
	}
	// Output:
	// true
	// f.cl:2:10: error: use of undeclared identifier 'answer'
	//     *out = answer;
	//            ^
}

func ExampleOptions_isolate() {
	rt := opencl.Open(opencl.Options{Isolate: true})
	defer rt.Close()
	device := must(rt.Device(""))
	cl := must(rt.NewContext(device))
	queue := must(cl.NewQueue(device, 0))
	program := must(cl.NewProgram("kernel void poke(global int *out, long at) { out[at] = 7; }"))
	ctx := context.Background()
	if err := program.Build(ctx, opencl.BuildOptions{}); err != nil {
		log.Fatal(err)
	}
	poke, one := must(program.NewKernel("poke")), opencl.Range{Global: []int{1}}

	for _, at := range []int64{1 << 45, 1} {
		out := must(opencl.NewBufferFrom(cl, 0, []int32{0, 0}))
		if err := errors.Join(queue.Launch(ctx, poke, one, out, at), queue.Finish(ctx)); err != nil {
			fmt.Println("crashed:", errors.Is(err, opencl.ErrCrashed))
			continue
		}
		fmt.Println(must(opencl.ReadAll[int32](ctx, queue, out)))
	}
	// Output:
	// crashed: true
	// [0 7]
}
