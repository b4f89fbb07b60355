// Soak runs mixed work in one interpreter for a long time, and fails on a wrong result or a leak. See scripts/soak.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib"
	"github.com/clrepl/clrepl/stdlib/cl"
	"github.com/clrepl/clrepl/stdlib/foreign"
	"github.com/clrepl/clrepl/stdlib/golang"
	"github.com/clrepl/clrepl/stdlib/lab"
)

//go:embed steps.clscript
var stepsSource string

//go:embed arrays.clscript
var arraysSource string

// A step is a procedure of those scripts, unless it has a function in Go.
type step struct {
	name        string
	weight      int
	interrupted bool // it never ends by itself
	endsWorker  bool // if there is one
	isolated    bool // the process would not survive it
	ownInterp   bool // it runs in a new interpreter, which is then closed
	inGo        func(ctx context.Context, in *interp.Interp, serial int) error
}

var steps = []step{
	{name: "launch", weight: 200},
	{name: "whole-arrays", weight: 100},
	{name: "raw-api", weight: 200},
	{name: "mistakes", weight: 200},
	{name: "language", weight: 100},
	{name: "axes", weight: 50},
	{name: "indexing", weight: 50},
	{name: "algorithms", weight: 30},
	{name: "array-files", weight: 30},
	{name: "lisp-kernel", weight: 50},
	{name: "replay", weight: 50},
	{name: "measure", weight: 5},
	{name: "tuning", weight: 3},
	{name: "macros", weight: 100},
	{name: "generators", weight: 100},
	{name: "c-call", weight: 100},
	{name: "go-arrays", weight: 50, inGo: goArrays},
	{name: "prompt", weight: 50, inGo: prompt},
	{name: "go-script", weight: 3, inGo: goScript, ownInterp: true},
	{name: "pool", weight: 1, inGo: pool},
	{name: "build", weight: 3},
	{name: "failed-build", weight: 3},
	{name: "launch", weight: 3, ownInterp: true},
	{name: "endless-loop", weight: 10, interrupted: true},
	{name: "endless-generator", weight: 5, interrupted: true},
	{name: "endless-macro", weight: 5, interrupted: true},
	{name: "endless-arrays", weight: 2, interrupted: true, endsWorker: true},
	{name: "endless-tuning", weight: 2, interrupted: true, endsWorker: true},
	{name: "endless-wait", weight: 10, interrupted: true},
	{name: "endless-builds", weight: 2, interrupted: true},
	{name: "long-kernels", weight: 3, interrupted: true, endsWorker: true},
	{name: "endless-kernel", weight: 3, interrupted: true, endsWorker: true, isolated: true},
	{name: "crash", weight: 3, endsWorker: true, isolated: true},
	{name: "tuning-crash", weight: 1, endsWorker: true, isolated: true},
}

// The run has ten periods. A worker that ends takes its leaks with it, so the last periods spare it.
const (
	periods     = 10
	warmPeriods = 3
	calmFrom    = 6
)

type soak struct {
	isolate bool
	in      *interp.Interp
	random  *rand.Rand
	serial  int
	counts  map[string]int
}

func main() {
	duration := flag.Duration("for", 10*time.Minute, "how long to run")
	isolate := flag.Bool("isolate", false, "run the driver in a worker process")
	seed := flag.Uint64("seed", 1, "for the order of the steps")
	flag.Parse()
	log.SetFlags(0)
	log.SetPrefix(map[bool]string{false: "in-process: ", true: "isolated:   "}[*isolate])
	s := &soak{isolate: *isolate, random: rand.New(rand.NewPCG(*seed, 0)), counts: map[string]int{}}
	if err := s.run(*duration); err != nil {
		log.Fatal("FAIL ", err)
	}
	log.Print("ok ", s.counts)
}

func (s *soak) open() (*interp.Interp, error) {
	modules := slices.Concat(stdlib.Modules(), cl.Modules(), lab.Modules(), foreign.Modules(), golang.Modules())
	in, err := interp.New(interp.Config{System: true, Modules: modules})
	if err == nil {
		err = cl.Configure(in, opencl.Options{Device: "cpu", Isolate: s.isolate})
	}
	if err == nil {
		_, err = in.Eval(context.Background(), "steps.clscript", stepsSource)
	}
	if err == nil {
		_, err = in.Eval(context.Background(), "arrays.clscript", arraysSource)
	}
	return in, err
}

func (s *soak) run(duration time.Duration) (err error) {
	if s.in, err = s.open(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.in.Close()) }()
	var samples []sample
	for period, start := 0, time.Now(); period < periods; period++ {
		for deck := s.deck(period >= calmFrom); time.Since(start) < duration*time.Duration(period+1)/periods; {
			next := deck[s.random.IntN(len(deck))]
			if err := s.take(next); err != nil {
				return fmt.Errorf("step %d, %s: %w", s.serial, next.name, err)
			}
		}
		now, err := s.measure()
		if err != nil {
			return err
		}
		samples = append(samples, now)
		log.Printf("%4.0f s, %6d steps: %v", time.Since(start).Seconds(), s.serial, now)
	}
	return growth(samples[warmPeriods-1], samples[calmFrom], samples[periods-1])
}

// deck has each step that suits the mode as often as its weight.
func (s *soak) deck(calm bool) (deck []step) {
	for _, each := range steps {
		if unfit := each.isolated && !s.isolate || each.endsWorker && s.isolate && calm; !unfit {
			deck = append(deck, slices.Repeat([]step{each}, each.weight)...)
		}
	}
	return deck
}

func (s *soak) take(next step) (err error) {
	in, patience := s.in, 2*time.Minute
	if next.ownInterp {
		if in, err = s.open(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, in.Close()) }()
	}
	if next.interrupted {
		patience = time.Duration(s.random.Int64N(int64(60 * time.Millisecond)))
	}
	s.serial++
	s.counts[next.name]++
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if next.inGo != nil {
		return next.inGo(ctx, in, s.serial)
	}
	_, err = in.Eval(ctx, "soak", fmt.Sprintf("(%s %d)", next.name, s.serial))
	if !next.interrupted {
		return err
	} else if !errors.Is(err, context.DeadlineExceeded) {
		return errors.Join(errors.New("it was not interrupted"), err)
	}
	cl.Runtime(in).Interrupt() // as the prompt does, for a kernel that nothing waited for yet
	return nil
}
