package interp_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"testing/fstest"
	"time"

	"github.com/clrepl/clrepl/interp"
)

func Example() {
	in, err := interp.New(interp.Config{Stdout: os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	defer in.Close()

	if err := in.Define("scale", func(x float64) float64 { return 2 * x }); err != nil {
		log.Fatal(err)
	}
	v, err := in.Eval(context.Background(), "job.clscript", `(map scale '(1 2 3))`)
	if err != nil {
		log.Fatal(err)
	}
	var out []float64
	err = v.Decode(&out)
	fmt.Println(out, err)
	// Output: [2 4 6] <nil>
}

func ExampleInterp_Call() {
	in, _ := interp.New(interp.Config{})
	defer in.Close()
	ctx := context.Background()
	_, _ = in.Eval(ctx, "job.clscript", `(define (fill! v x) (for ([i (f32vector-length v)]) (f32vector-set! v i x)))`)

	samples := make([]float32, 3) // shared with the script, not copied
	fill, _ := in.Lookup("fill!")
	_, err := in.Call(ctx, fill, samples, 0.5)
	fmt.Println(samples, err)
	// Output: [0.5 0.5 0.5] <nil>
}

func ExampleValue_Decode() {
	in, _ := interp.New(interp.Config{})
	defer in.Close()
	v, _ := in.Eval(context.Background(), "settings.clscript", `(hash 'tile-size 16 'cost (λ (n) (* n n)))`)

	var settings struct {
		TileSize uint8
		Cost     func(int) (int, error)
	}
	if err := v.Decode(&settings); err != nil {
		log.Fatal(err)
	}
	fmt.Println(settings.Cost(int(settings.TileSize)))
	fmt.Println(interp.Int(300).Decode(&settings.TileSize))
	// Output:
	// 256 <nil>
	// decoding a uint8: 300 does not fit in uint8
}

func ExampleModule() {
	shout := &interp.Module{Name: "shout", Doc: "Loud text.", Builtins: func() []interp.Builtin {
		return []interp.Builtin{{Sig: "(shout text) -> string", Doc: "Gives text in capitals.", Go: strings.ToUpper}}
	}}
	in, _ := interp.New(interp.Config{Modules: []*interp.Module{shout}})
	defer in.Close()

	fmt.Println(in.Eval(context.Background(), "job.clscript", `(shout "hello")`))
	help, _ := in.Help("shout")
	fmt.Println(help.Sig, help.Doc)
	// Output:
	// "HELLO" <nil>
	// (shout text) -> string Gives text in capitals.
}

func ExampleConfig() {
	in, _ := interp.New(interp.Config{
		FS:        fstest.MapFS{"area.clscript": {Data: []byte(`(define (area r) (* r r))`)}},
		MaxMemory: 8 << 20,
	})
	defer in.Close()
	ctx := context.Background()

	fmt.Println(in.Eval(ctx, "job", `(load "area.clscript") (area 3)`))

	_, err := in.Eval(ctx, "job", `(let loop ([l '()]) (loop (cons 1 l)))`)
	fmt.Println(errors.Is(err, interp.ErrMemoryLimit))

	ctx, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	_, err = in.Eval(ctx, "job", `(let loop () (loop))`)
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
	// Output:
	// 9 <nil>
	// true
	// true
}

func ExampleError() {
	in, _ := interp.New(interp.Config{})
	defer in.Close()

	_, err := in.Eval(context.Background(), "job.clscript", "(define x 0)\n(/ 1 x)")
	if e, ok := errors.AsType[*interp.Error](err); ok {
		fmt.Print(e.Report())
	}
	// Output:
	// job.clscript:2:1: /: division by zero
	//     2 | (/ 1 x)
	//       | ^
}
