//go:build unix

package tests

import (
	"os"
	"os/signal"
	"syscall"
	"testing"
)

// A driver replaces the process's signal handlers when it loads and builds.
func TestTheHostKeepsItsSignals(t *testing.T) {
	t.Setenv("CLREPL_ISOLATE", "")
	t.Setenv("CLREPL_DEVICE", testDevice())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1)
	defer signal.Stop(signals)
	in := newInterp(t, nil)
	sure(0, in.Define("dereference", func(p *int) int { return *p }))

	for range 2 { // LLVM's handlers work once
		evaluates(t, in, `(array->list (array-map add1 (array-range 'int 2)))`, "'(1 2)")
		for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1} {
			if sure(0, syscall.Kill(os.Getpid(), sent)); <-signals != sent {
				t.Errorf("%v did not arrive", sent)
			}
		}
		evaluates(t, in, `(with-handlers ([exn:fail? exn-message]) (dereference #f))`,
			`"dereference: panic: runtime error: invalid memory address or nil pointer dereference"`)
	}
}
