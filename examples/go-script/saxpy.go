// Saxpy computes a*x + y on a device. It is both a script and a program:
//
//	clrepl saxpy.go -n 1000
//	go run saxpy.go -n 1000
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/clrepl/clrepl/bindings/opencl"
)

const source = `
kernel void saxpy(float a, global const float *x, global float *y) {
  size_t i = get_global_id(0);
  y[i] += a * x[i];
}`

func main() {
	n := flag.Int("n", 4096, "the number of elements")
	flag.Parse()
	if *n < 1 {
		log.Fatal("-n must be at least 1")
	}
	x, y := make([]float32, *n), make([]float32, *n)
	for i := range x {
		x[i], y[i] = float32(i%1000), 1
	}

	ctx, rt := context.Background(), opencl.Open(opencl.Options{})
	defer rt.Close()
	device, err := rt.Device("")
	check(err)
	cl, err := rt.NewContext(device)
	check(err)
	queue, err := cl.NewQueue(device, 0)
	check(err)
	program, err := cl.NewProgram(source)
	check(err)
	check(program.Build(ctx, opencl.BuildOptions{}))
	saxpy, err := program.NewKernel("saxpy")
	check(err)

	xs, err := opencl.NewBufferFrom(cl, opencl.MEM_READ_ONLY, x)
	check(err)
	ys, err := opencl.NewBufferFrom(cl, opencl.MEM_READ_WRITE, y)
	check(err)
	check(queue.Launch(ctx, saxpy, opencl.Range{Global: []int{*n}}, 2, xs, ys))
	result, err := opencl.ReadAll[float32](ctx, queue, ys)
	check(err)

	for i, got := range result {
		if want := 2*x[i] + y[i]; got != want {
			log.Fatalf("element %d is %v, not %v", i, got, want)
		}
	}
	fmt.Printf("%d elements are right on %s\n", len(result), device.Name())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
