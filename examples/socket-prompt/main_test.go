//go:build unix

package main

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// exchange types keys, and reads until the text has come.
func exchange(t *testing.T, conn net.Conn, keys, want string) {
	t.Helper()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	if _, err := io.WriteString(conn, keys); err != nil {
		t.Fatal(err)
	}
	got, next := "", make([]byte, 1)
	for !strings.HasSuffix(got, want) {
		if _, err := conn.Read(next); err != nil {
			t.Fatalf("%q gave %q and no %q: %v", keys, got, want, err)
		}
		got += string(next)
	}
}

func TestTwoPromptsShareTheService(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	sockets, ended := make(chan string, 1), make(chan error, 1)
	go func() { ended <- run(ctx, func(socket string) { sockets <- socket }) }()
	socket := <-sockets
	if info, err := os.Stat(filepath.Dir(socket)); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the socket's folder is %v, %v", info, err)
	}
	var conns [2]net.Conn
	for i := range conns {
		conn, err := net.Dial("unix", socket)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		conns[i] = conn
	}
	exchange(t, conns[0], "(define n 6) (set-period! 0.001) (* n n)\r", "36\r\n")
	exchange(t, conns[1], "(let wait () (if (< (ticks) n) (wait) (* n 7)))\r", "42\r\n")
	exchange(t, conns[1], ",up\r", "up for")

	// A prompt that is dropped in an endless loop gives the interpreter back.
	exchange(t, conns[0], "(begin (displayln (* n 100)) (let loop () (loop)))\r", "600\r\n")
	conns[0].Close()
	exchange(t, conns[1], "(+ n 1000)\r", "1006\r\n")

	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(socket); err == nil {
		t.Error("the socket is left behind")
	}
}
