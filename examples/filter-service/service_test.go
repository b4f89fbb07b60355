package main

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestService(t *testing.T) {
	t.Setenv("CLREPL_DEVICE", cmp.Or(os.Getenv("CLREPL_DEVICE"), "cpu"))
	path := filepath.Join(t.TempDir(), "filter.clscript")
	s := must(newService(path, 2, true, time.Minute))
	defer func() { must(0, s.close()) }()
	server := httptest.NewServer(s.routes())
	defer server.Close()

	var upload bytes.Buffer
	must(0, png.Encode(&upload, &image.NRGBA{Pix: []byte{10, 20, 30, 200, 0, 0, 0, 255}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)}))
	post := func(script string, body []byte, wantStatus int) []byte {
		t.Helper()
		must(0, os.WriteFile(path, []byte(script), 0o600))
		response := must(server.Client().Post(server.URL+"/filter", "image/png", bytes.NewReader(body)))
		defer response.Body.Close()
		answer := must(io.ReadAll(response.Body))
		if response.StatusCode != wantStatus {
			t.Fatalf("got %s: %s", response.Status, answer)
		}
		return answer
	}
	filters := func(script string, want ...byte) {
		t.Helper()
		if got := must(readPicture(bytes.NewReader(post(script, upload.Bytes(), http.StatusOK)))).Pix; !bytes.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	fails := func(script string, status int, want string) {
		t.Helper()
		if got := string(post(script, upload.Bytes(), status)); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	invert := string(must(os.ReadFile("invert.clscript")))
	filters(invert, 245, 235, 225, 200, 255, 255, 255, 255)
	filters(`(define (filter! pixels width height) (bytes-set! pixels 0 width))`, 2, 20, 30, 200, 0, 0, 0, 255)
	fails("(define (filter! pixels width height)\n  (car pixels))", http.StatusInternalServerError, "filter.clscript:2:3: car:")
	fails(`(define (filter! pixels) 1)`, http.StatusInternalServerError, "does not take the 3 arguments")
	fails(`(load "../service.go")`, http.StatusInternalServerError, "outside the files")
	for _, red := range []byte{1, 2} {
		library := fmt.Sprintf("#lang racket (provide red) (define red %d)", red)
		must(0, os.WriteFile(filepath.Join(filepath.Dir(path), "colours.rkt"), []byte(library), 0o600))
		filters(`(require "colours.rkt") (define (filter! pixels w h) (bytes-set! pixels 0 red))`, red, 20, 30, 200, 0, 0, 0, 255)
	}
	post(invert, []byte("no picture"), http.StatusBadRequest)

	s.limit = 50 * time.Millisecond
	fails(`(define (filter! . args) (let loop () (loop)))`, http.StatusGatewayTimeout, "more than 50ms")

	// The kernel never ends in the second request. The first builds it, so that the limit finds it running.
	t.Setenv("CLREPL_DEVICE", "cpu") // a GPU may be shared
	const spin = `(define spin (c-kernel "kernel void spin(volatile global uchar *p, int forever) { while (forever) p[0]++; p[0] = 7; }"))
		(define runs 0)
		(define (filter! pixels width height)
		  (define image (array 'uchar pixels))
		  (set! runs (+ runs 1))
		  (spin image (if (= runs 2) 1 0))
		  (array-download! image pixels))`
	s.limit = time.Minute
	filters(spin, 7, 20, 30, 200, 0, 0, 0, 255)
	s.limit = 300 * time.Millisecond
	fails(spin, http.StatusGatewayTimeout, "more than 300ms")
	s.limit = time.Minute
	filters(spin, 7, 20, 30, 200, 0, 0, 0, 255)
	filters(invert, 245, 235, 225, 200, 255, 255, 255, 255)
}
