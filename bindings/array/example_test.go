package array_test

import (
	"context"
	"fmt"
	"log"

	"github.com/clrepl/clrepl/bindings/array"
	"github.com/clrepl/clrepl/bindings/opencl"
)

func Example() {
	ctx := context.Background()
	rt := opencl.Open(opencl.Options{})
	defer rt.Close()
	device, err := array.Open(ctx, rt, "")
	if err != nil {
		log.Fatal(err)
	}
	x, err := device.From(ctx, [][]float32{{1, 2, 3}, {4, 5, 6}})
	if err != nil {
		log.Fatal(err)
	}
	y, err := device.From(ctx, []float32{10, 20, 30})
	if err != nil {
		log.Fatal(err)
	}
	z, err := array.Map(ctx, array.Float, "a*x + y", array.Args{"a": 2.0, "x": x, "y": y})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(array.Fetch[[][]float32](ctx, z))
	// Output: [[12 24 36] [18 30 42]] <nil>
}
