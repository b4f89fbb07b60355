// Embed is the smallest program that runs a script: it gives it a Go function, and takes its result.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/clrepl/clrepl/interp"
)

func main() {
	in, err := interp.New(interp.Config{})
	check(err)
	defer in.Close()

	check(in.Define("scale", func(x float64) float64 { return 2 * x }))
	v, err := in.Eval(context.Background(), "job.clscript", `(map scale '(1 2 3))`)
	check(err)

	var out []float64
	check(v.Decode(&out))
	fmt.Println(out)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
