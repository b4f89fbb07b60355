// Go-arrays finds clusters by k-means, in plain Go, with every step on an OpenCL device.
//
// Run it with "go run ./examples/go-arrays", or as a script with "clrepl examples/go-arrays/main.go".
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/clrepl/clrepl/bindings/array"
	"github.com/clrepl/clrepl/bindings/opencl"
)

const pointCount, rounds = 30000, 8

var trueCentres = [][]float32{{-4, 0}, {0, 5}, {4, -1}}

func main() {
	ctx := context.Background()
	rt := opencl.Open(opencl.Options{})
	defer rt.Close()
	device := must(array.Open(ctx, rt, ""))

	points := scatter(ctx, device)
	centres := must(points.Section(array.Span(0, len(trueCentres))))
	for range rounds {
		centres = means(ctx, points, nearest(ctx, points, centres))
	}

	if diff := must(centres.Diff(ctx, trueCentres, array.Tolerance(0, 0.05))); diff != "" {
		log.Fatalf("the centres are wrong: %s", diff)
	}
	for _, centre := range must(array.Fetch[[][]float32](ctx, centres)) {
		fmt.Printf("a cluster near %.2f\n", centre)
	}
}

// scatter makes points of the shape (n 2), which lie around each of the true centres in turn.
func scatter(ctx context.Context, device array.Device) *array.Array {
	noise := must(device.Normal(ctx, array.Float, []int{pointCount / len(trueCentres), len(trueCentres), 2}, 1))
	centres := must(device.From(ctx, trueCentres))
	points := must(array.Map(ctx, array.Float, "centre + noise / 2", array.Args{"centre": centres, "noise": noise}))
	return must(points.Reshape(ctx, -1, 2))
}

// nearest gives the index of each point's centre. The differences, of the shape (n k 2), are never stored.
func nearest(ctx context.Context, points, centres *array.Array) *array.Array {
	args := array.Args{"p": must(points.Section(array.All(), array.NewAxis())), "c": centres}
	distances := must(array.MapReduce(ctx, array.Float, "(p - c) * (p - c)", args, "a + b", 0, array.Axis(2)))
	return must(distances.Argmin(ctx, array.Axis(1)))
}

// means gives the average of the points that have each label.
func means(ctx context.Context, points, labels *array.Array) *array.Array {
	shape := []int{len(trueCentres), pointCount}
	args := array.Args{"label": labels, "cluster": array.Index(0)}
	members := must(points.Device().Build(ctx, array.Float, shape, "label == cluster", args))
	sums := must(members.MatMul(ctx, points))
	counts := must(members.Sum(ctx, array.Axis(1), array.KeepAxes()))
	return must(array.Map(ctx, array.Float, "sum / count", array.Args{"sum": sums, "count": counts}))
}

func must[T any](result T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return result
}
