// Package language runs the workloads in this process, for profiles and allocation counts.
package language

import (
	"path/filepath"
	"testing"

	"github.com/clrepl/clrepl/interp"
)

func BenchmarkWorkloads(b *testing.B) {
	paths, _ := filepath.Glob("workloads/*.rkt")
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				in, err := interp.New(interp.Config{System: true})
				if err != nil {
					b.Fatal(err)
				}
				if err := in.RunFile(b.Context(), path); err != nil {
					b.Fatal(err)
				}
				if err := in.Close(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// One operation is a loop of 10,000 turns, which should allocate nothing.
func BenchmarkNumericLoop(b *testing.B) {
	in, err := interp.New(interp.Config{})
	if err != nil {
		b.Fatal(err)
	}
	loop, err := in.Eval(b.Context(), "loop", `(λ () (for/fold ([s 0.0]) ([i (in-range 10000)]) (+ s (sqrt (* 1.5 (+ i 1))) (max i 3) (sin 0.5))))`)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := in.Apply(loop); err != nil {
			b.Fatal(err)
		}
	}
}
