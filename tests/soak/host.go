package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/bindings/array"
	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/interp/repl/terminal"
	"github.com/clrepl/clrepl/stdlib/cl"
	"github.com/clrepl/clrepl/stdlib/golang"
	"github.com/clrepl/clrepl/stdlib/lab"
)

// These steps do what a Go program does around its interpreters.

// goArrays computes an array in Go, and has a script add it up.
func goArrays(ctx context.Context, in *interp.Interp, serial int) error {
	device, err := array.Open(ctx, cl.Runtime(in), "")
	if err != nil {
		return err
	}
	x, err := device.From(ctx, []int64{1, 2, 3})
	if err != nil {
		return err
	}
	scaled, err := array.Map(ctx, array.Long, "k * x", array.Args{"k": serial, "x": x})
	if err != nil {
		return err
	}
	if err := in.Define("scaled", scaled); err != nil {
		return err
	}
	_, err = in.Eval(ctx, "soak", fmt.Sprintf("(expect (array-sum scaled) %d)", 6*serial))
	return err
}

// prompt opens a terminal, types a mistake and a product, and closes it.
func prompt(ctx context.Context, in *interp.Interp, serial int) error {
	typed := strings.NewReader(fmt.Sprintf("(car 1)\n(* 7\n%d)\n", serial))
	var shown strings.Builder
	t := terminal.Open(repl.Config{Interp: in, Stdin: typed, Stdout: &shown}, terminal.Options{})
	err := t.Run(ctx)
	if err := errors.Join(err, t.Close()); err != nil {
		return err
	}
	if !strings.Contains(shown.String(), strconv.Itoa(7*serial)) {
		return fmt.Errorf("the prompt showed %q", shown.String())
	}
	return nil
}

// goScript runs a Go script that waits for a goroutine.
func goScript(ctx context.Context, in *interp.Interp, serial int) error {
	source := fmt.Sprintf("c := make(chan int); go func() { c <- 2 * %d }(); <-c", serial)
	results, err := golang.Eval(ctx, in, "soak", 1, source)
	if err != nil {
		return err
	}
	if len(results) != 1 || results[0] != 2*serial {
		return fmt.Errorf("the script gave %v", results)
	}
	return nil
}

// pool has more goroutines than interpreters use a new pool at once.
func pool(ctx context.Context, _ *interp.Interp, serial int) error {
	config := lab.PoolConfig{Size: 2, Interp: interp.Config{Modules: lab.Modules()}, OpenCL: opencl.Options{Device: "cpu"}}
	interpreters, err := lab.NewPool(config)
	if err != nil {
		return err
	}
	work := func(in *interp.Interp) error {
		sum, err := in.Eval(ctx, "soak", fmt.Sprintf("(array-sum (* %d (array-range 'long 4)))", serial))
		if err == nil && sum.String() != strconv.Itoa(6*serial) {
			return fmt.Errorf("the sum is %v", sum)
		}
		return err
	}
	failures := make([]error, 4)
	var group sync.WaitGroup
	for i := range failures {
		group.Go(func() { failures[i] = interpreters.Do(ctx, work) })
	}
	group.Wait()
	return errors.Join(errors.Join(failures...), interpreters.Close())
}
