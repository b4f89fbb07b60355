//go:build unix

// Socket-prompt is a running service with a full prompt on a Unix socket, which only its owner can open.
//
//	go run ./examples/socket-prompt
//
// It prints the command that attaches a terminal. At the prompt, try (ticks), (set-period! 0.1) and ,uptime.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/interp/repl/terminal"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := run(ctx, func(socket string) { fmt.Printf("attach with: socat -,rawer UNIX-CONNECT:%s\n", socket) })
	if err != nil {
		log.Fatal(err)
	}
}

// A service counts ticks, which stands for the work of a real one.
type service struct {
	started time.Time
	ticker  *time.Ticker
	ticks   atomic.Int64

	in   *interp.Interp
	lock sync.Mutex // Whoever uses the interpreter holds it.
}

// run serves until ctx ends. It tells listening where the socket is.
func run(ctx context.Context, listening func(socket string)) error {
	in, err := interp.New(interp.Config{}) // Scripts reach nothing but what is defined below.
	if err != nil {
		return err
	}
	defer in.Close()
	s := &service{started: time.Now(), ticker: time.NewTicker(time.Second), in: in}
	if err := in.Define("ticks", s.ticks.Load); err != nil {
		return err
	}
	if err := in.Define("set-period!", s.setPeriod); err != nil {
		return err
	}
	go s.count(ctx)

	// The socket is made in a new folder of mode 0700, so there is no moment at which another user could open it.
	folder, err := os.MkdirTemp(os.Getenv("XDG_RUNTIME_DIR"), "prompt")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	listener, err := net.Listen("unix", filepath.Join(folder, "socket"))
	if err != nil {
		return err
	}
	listening(listener.Addr().String())
	return s.accept(ctx, listener)
}

func (s *service) count(ctx context.Context) {
	for {
		select {
		case <-s.ticker.C:
			s.ticks.Add(1)
		case <-ctx.Done():
			return
		}
	}
}

func (s *service) setPeriod(seconds float64) error {
	if !(seconds >= 0.001 && seconds <= 3600) {
		return interp.ContractErrorf("the period must be from 0.001 to 3600 seconds")
	}
	s.ticker.Reset(time.Duration(seconds * float64(time.Second)))
	return nil
}

// accept gives each connection a prompt, until ctx ends and they have all closed.
func (s *service) accept(ctx context.Context, listener net.Listener) error {
	var prompts sync.WaitGroup
	defer prompts.Wait()
	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		conn, err := listener.Accept()
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		prompts.Go(func() { s.prompt(ctx, conn) })
	}
}

func (s *service) prompt(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	config := repl.Config{Interp: s.in, Lock: &s.lock, Stdin: conn, Stdout: conn, Timeout: time.Minute}
	t := terminal.Open(config, terminal.Options{Raw: true})
	defer t.Close()
	t.Session().Register(repl.Command{Name: "uptime", Does: "how long the service has run", Run: s.uptime})
	if err := t.Run(ctx); err != nil && ctx.Err() == nil {
		log.Print("a prompt ended: ", err)
	}
}

func (s *service) uptime(_ context.Context, _ repl.Entry, out io.Writer) error {
	_, err := fmt.Fprintln(out, "up for", time.Since(s.started).Round(time.Second))
	return err
}
