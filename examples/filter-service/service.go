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
	"path/filepath"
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
	script  string // its name within the folder
	limit   time.Duration
	folder  *os.Root
	workers *lab.Pool
}

// newService lets the script at path require the files in its folder. The pool loads it again when one is edited.
//
// Without isolation the workers share a context and their built kernels. With it each has the driver in a process of
// its own, so the time limit stops a kernel too, and a crash is one request's error.
func newService(path string, workers int, isolate bool, limit time.Duration) (*service, error) {
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	s := &service{script: filepath.Base(path), limit: limit, folder: folder}
	s.workers, err = lab.NewPool(lab.PoolConfig{
		Size: workers,
		Interp: interp.Config{
			FS: folder.FS(), Stdout: os.Stdout, MaxMemory: 1 << 30, Modules: slices.Concat(cl.Modules(), lab.Modules()),
		},
		OpenCL: opencl.Options{Isolate: isolate},
		Setup:  func(ctx context.Context, in *interp.Interp) error { return in.RunFile(ctx, s.script) },
	})
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return s, nil
}

func (s *service) close() error { return errors.Join(s.workers.Close(), s.folder.Close()) }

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
	ctx, cancel := context.WithTimeout(ctx, s.limit)
	defer cancel()
	return s.workers.Do(ctx, func(in *interp.Interp) error {
		procedure, ok := in.Lookup("filter!")
		if !ok {
			return fmt.Errorf("%s does not define (filter! pixels width height)", s.script)
		}
		var filter func(ctx context.Context, pixels []byte, width, height int) error
		if err := procedure.Decode(&filter); err != nil {
			return err
		}
		return filter(ctx, picture.Pix, picture.Rect.Dx(), picture.Rect.Dy())
	})
}
