package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/clrepl/clrepl/cmd/clrepl/internal/jupyter"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/prompt"
	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/stdlib/cl"
)

func (a *app) jupyter(ctx context.Context) error {
	switch {
	case len(a.args) == 1 && a.args[0] == "install":
		return a.installKernel()
	case len(a.args) >= 2 && a.args[0] == "serve" && a.prefix == "": // Some clients add arguments of their own.
		return a.serveKernel(ctx, a.args[1])
	}
	return usageErrorf("usage: clrepl jupyter install [--prefix DIR]")
}

func (a *app) installKernel() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	argv := append([]string{self}, a.kernelFlags()...)
	path, err := jupyter.Install(a.prefix, append(argv, "jupyter", "serve", "--", jupyter.ConnectionFile))
	if err != nil {
		return fmt.Errorf("cannot register the kernel: %w", err)
	}
	fmt.Fprintf(a.console.Out, "registered the kernel %s in %s\n", jupyter.Name, path)
	return nil
}

// kernelFlags repeats the flags that were given with install, for each start of the kernel.
func (a *app) kernelFlags() []string {
	var flags []string
	add := func(isGiven bool, flag string) {
		if isGiven {
			flags = append(flags, flag)
		}
	}
	add(a.device != "", "--device="+a.device)
	add(a.timeout != 0, "--timeout="+a.timeout.String())
	add(a.remote != nil, "--remote="+strings.Join(a.remote, ","))
	add(a.trace != "", "--trace="+a.trace)
	add(a.check, "--check")
	add(a.log, "--log")
	add(a.isolate != nil && !*a.isolate, "--isolate=false")
	return flags
}

func (a *app) serveKernel(ctx context.Context, connectionFile string) error {
	connection, err := jupyter.ReadConnection(connectionFile)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if os.Getenv("JPY_PARENT_PID") != "" { // Jupyter sets it for a kernel that should not outlive it.
		go whenOrphaned(ctx, cancel)
	}
	return a.withInterp(ctx, setting{isolate: true}, func(config repl.Config) error {
		rt := cl.Runtime(config.Interp)
		defer rt.Interrupt() // No one is left to want what is still running.
		config.Timeout, config.Device = a.timeout, prompt.PatientDevice(rt)
		kernel, err := jupyter.Listen(connection, config, version())
		if err != nil {
			return err
		}
		defer kernel.Close()
		restore, err := kernel.CaptureOutput()
		if err != nil {
			return err
		}
		defer restore()
		kernel.Session().Register(prompt.Commands(config.Interp)...)
		defer a.console.OnInterrupt(kernel.Session().Interrupt)()
		kernel.Serve(ctx)
		return nil
	})
}

// whenOrphaned calls then once the parent process has ended, unless ctx ends first.
func whenOrphaned(ctx context.Context, then func()) {
	parent := os.Getppid()
	for os.Getppid() == parent {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
	then()
}
