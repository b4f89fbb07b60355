package arrayfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/atomicfile"
	"github.com/clrepl/clrepl/internal/dtype"
)

// This file moves arrays between files and devices. Each error starts with the name of the file.

// Load reads an open file into an array, until ctx ends.
func Load(ctx context.Context, s *device.Session, name string, file fs.File, opts Options) (*device.Array, error) {
	size, err := sizeOf(name, file)
	if err != nil {
		return nil, err
	}
	stream, err := Read(name, interruptible{ctx, file}, size, opts)
	if err != nil {
		return nil, inFile(name, err)
	}
	a, err := s.Load(stream)
	return a, inFile(name, err)
}

// LoadArchive reads an open .npz file, and passes its arrays to take in their order.
func LoadArchive(
	ctx context.Context, s *device.Session, name string, file fs.File, take func(key string, a *device.Array),
) error {
	size, err := sizeOf(name, file)
	if err != nil {
		return err
	}
	archive, canSeek := file.(io.ReaderAt)
	if !canSeek || size < 0 {
		return fmt.Errorf("%s: a .npz file is read from its end, so it cannot be a pipe", name)
	}
	return inFile(name, ReadArchive(archive, size, func(key string, stream *dtype.Stream) error {
		if !utf8.ValidString(key) {
			return errors.New("its name is not UTF-8")
		}
		stream.Data = interruptible{ctx, stream.Data}
		a, err := s.Load(stream)
		if err == nil {
			take(key, a)
		}
		return err
	}))
}

// Save writes a to the file at path, which the user calls name. If it fails, the old file is left whole.
func Save(name, path string, a *device.Array) error {
	return replace(name, path, func(w io.Writer) error { return Write(name, w, a.Stream()) })
}

// SaveArchive is Save for a .npz file.
func SaveArchive(name, path string, arrays map[string]*device.Array) error {
	streams := map[string]*dtype.Stream{}
	for key, a := range arrays {
		streams[key] = a.Stream()
	}
	return replace(name, path, func(w io.Writer) error { return WriteArchive(name, w, streams) })
}

func replace(name, path string, write func(io.Writer) error) error {
	err := atomicfile.Write(path, 0o666, write)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // Its path is that of the temporary file.
	}
	return inFile(name, err)
}

func inFile(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

// sizeOf gives a negative size if it is not known, as for a pipe.
func sizeOf(name string, file fs.File) (int64, error) {
	stat, err := file.Stat()
	switch {
	case err == nil && stat.IsDir():
		return 0, fmt.Errorf("%s is a folder", name)
	case err == nil && stat.Mode().IsRegular():
		return stat.Size(), nil
	}
	return -1, nil
}

// An interruptible reader fails once its context has ended.
type interruptible struct {
	ctx    context.Context
	source io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.source.Read(p)
}
