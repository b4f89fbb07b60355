package lab

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// replaceFile writes a new file beside the named one, and puts it in its place only when it is whole.
// It follows a link, and keeps the permissions.
func replaceFile(name string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	old, err := os.Stat(name)
	if exists := err == nil; exists && old.IsDir() {
		return errors.New("it is a folder")
	} else if exists && !old.Mode().IsRegular() {
		return writeFile(name, os.O_WRONLY, write) // a pipe or a device cannot be replaced
	} else if exists && old.Mode()&0o200 == 0 {
		return errors.New("the file is read-only")
	}
	temporary := filepath.Join(filepath.Dir(name), ".clrepl-"+rand.Text())
	err = writeFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, write)
	if err == nil && old != nil {
		err = os.Chmod(temporary, old.Mode().Perm())
	}
	if err == nil {
		err = os.Rename(temporary, name)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

func writeFile(name string, flags int, write func(io.Writer) error) error {
	file, err := os.OpenFile(name, flags, 0o666)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil && flags&os.O_CREATE != 0 {
		err = file.Sync()
	}
	if closed := file.Close(); err == nil {
		err = closed
	}
	return err
}
