// Package atomicfile replaces files so that a full disk or a crash leaves either the old file or the new one, whole.
// The new content goes to a temporary file in the same folder, which is then renamed.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the named file with what write produces. It follows a link, and keeps the permissions of the old
// file. A new file gets perm, less the umask. A pipe or a device cannot be replaced, so it is written to.
func Write(name string, perm fs.FileMode, write func(io.Writer) error) error {
	old, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if target, isLink := linkTarget(name); isLink {
			return Write(target, perm, write)
		}
	case err != nil:
		return withoutPath(err, name)
	case old.IsDir():
		return errors.New("it is a folder")
	case !old.Mode().IsRegular():
		return writeStream(name, write)
	case old.Mode()&0o200 == 0:
		return errors.New("the file is read-only")
	default:
		perm = old.Mode().Perm()
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	return Replace(name, func(temporary string) error {
		err := create(temporary, perm, write)
		if err != nil || old == nil {
			return err
		}
		// The umask may have taken some of the old permissions away.
		return os.Chmod(temporary, perm)
	})
}

// linkTarget is the path that a link leads to. Unlike filepath.EvalSymlinks it needs no file to be there.
func linkTarget(name string) (target string, isLink bool) {
	target, err := os.Readlink(name)
	if err != nil || filepath.IsAbs(target) {
		return target, err == nil
	}
	folder, _ := filepath.Split(name)
	return folder + target, true
}

// WriteBytes is Write for content that is already in memory.
func WriteBytes(name string, perm fs.FileMode, content []byte) error {
	return Write(name, perm, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Replace has fill create a temporary file, and renames that to name. If either step fails, the temporary file is
// removed. An error from fill is returned as it is, and one from renaming is an *os.LinkError.
func Replace(name string, fill func(temporary string) error) error {
	// Split does not clean the path, which would change the meaning of ".." after a link.
	folder, _ := filepath.Split(name)
	temporary := folder + ".clrepl-" + rand.Text()
	err := fill(temporary)
	if err == nil {
		err = os.Rename(temporary, name)
	}
	if err != nil {
		_ = os.Remove(temporary) // The first failure is the one to report.
	}
	return err
}

// SetAside renames a damaged file so that a new one can take its place, and gives the new name. That is name with
// ".damaged" after it, and with a number too if an earlier file has been set aside.
func SetAside(name string) (string, error) {
	aside := name + ".damaged"
	for n := 2; exists(aside); n++ {
		aside = fmt.Sprintf("%s.damaged-%d", name, n)
	}
	return aside, os.Rename(name, aside)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func create(name string, perm fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return withoutPath(err, name)
	}
	err = writeBuffered(file, write)
	if err == nil {
		err = file.Sync()
	}
	return withoutPath(cmp.Or(err, file.Close()), name)
}

// withoutPath takes a file's name out of an error. The caller names its own file, and the user has never heard of the
// temporary one.
func withoutPath(err error, name string) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == name {
		return failure.Err
	}
	return err
}

func writeStream(name string, write func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	err = writeBuffered(file, write)
	return cmp.Or(err, file.Close())
}

func writeBuffered(file *os.File, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
