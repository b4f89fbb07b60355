package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"
	"log"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/cl"
	"github.com/clrepl/clrepl/stdlib/lab"
)

const (
	maxUpload = 64 << 20
	maxPixels = 64 << 20
)

type service struct {
	path  string
	limit time.Duration
	// script holds the loaded script, or nil. Taking it out is a request's turn to use its interpreter.
	script chan *script
}

type script struct {
	in     *interp.Interp
	source string
	filter func(ctx context.Context, pixels []byte, width, height int) error
}

func newService(path string, limit time.Duration) *service {
	s := &service{path, limit, make(chan *script, 1)}
	s.script <- nil
	return s
}

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /filter", func(w http.ResponseWriter, r *http.Request) {
		picture, err := readPicture(http.MaxBytesReader(w, r.Body, maxUpload))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else if err := s.apply(r.Context(), picture); errors.Is(err, context.DeadlineExceeded) {
			http.Error(w, fmt.Sprint("the filter took more than ", s.limit), http.StatusGatewayTimeout)
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		} else {
			w.Header().Set("Content-Type", "image/png")
			if err := png.Encode(w, picture); err != nil {
				log.Print(err)
			}
		}
	})
	return mux
}

func readPicture(r io.Reader) (*image.NRGBA, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	if size, err := png.DecodeConfig(bytes.NewReader(data)); err != nil {
		return nil, err
	} else if size.Width*size.Height > maxPixels {
		return nil, fmt.Errorf("the picture has more than %d pixels", maxPixels)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	picture := image.NewNRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	return picture, nil
}

func (s *service) apply(ctx context.Context, picture *image.NRGBA) error {
	current := <-s.script
	defer func() { s.script <- current }()
	ctx, cancel := context.WithTimeout(ctx, s.limit)
	defer cancel()

	source, err := os.ReadFile(s.path)
	if err != nil {
		return err
	}
	if current == nil || current.source != string(source) {
		fresh, err := load(ctx, s.path, string(source))
		if err != nil {
			return err
		}
		current.close()
		current = fresh
	}
	return current.filter(ctx, picture.Pix, picture.Rect.Dx(), picture.Rect.Dy())
}

// load runs source in a new interpreter, so that nothing of the last version is left.
func load(ctx context.Context, name, source string) (_ *script, err error) {
	in, err := interp.New(interp.Config{Stdout: os.Stdout, Modules: slices.Concat(cl.Modules(), lab.Modules()), MaxMemory: 1 << 30})
	if err != nil {
		return nil, err
	}
	loaded := &script{in: in, source: source}
	defer func() {
		if err != nil {
			loaded.close()
		}
	}()
	// With the driver in a process of its own, the time limit stops a kernel too, and a crash is an error.
	if err := cl.Configure(in, opencl.Options{Isolate: true}); err != nil {
		return nil, err
	}
	if _, err := in.Eval(ctx, name, source); err != nil {
		return nil, err
	}
	filter, ok := in.Lookup("filter!")
	if !ok {
		return nil, fmt.Errorf("%s does not define (filter! pixels width height)", name)
	}
	return loaded, filter.Decode(&loaded.filter)
}

func (s *script) close() {
	if s == nil {
		return
	} else if err := s.in.Close(); err != nil {
		log.Print(err)
	}
}
