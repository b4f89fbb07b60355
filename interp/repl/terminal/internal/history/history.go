// Package history keeps what was entered at the prompt, in a file that many prompts can share.
//
// The file's first line is its version, {"clrepl-history":1}. Each further line is one entry as a
// JSON string, oldest first.
package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/clrepl/clrepl/internal/atomicfile"
)

// ErrSetAside is the error of a Load that found a damaged file and moved it away. The history works from then on.
var ErrSetAside = errors.New("starting a new history")

var errNoHeader = errors.New("the file's first line is damaged")

const (
	version = 1
	header  = `{"clrepl-history":1}` + "\n"
	// Limit is how many entries are kept. The file may grow to twice that before it is cut.
	Limit = 10_000
)

// A File is the history at a path.
type File string

// Load gives the entries, oldest first. A damaged line is passed over.
func (f File) Load() (entries []string, err error) {
	err = f.locked(func() error {
		data, err := os.ReadFile(string(f))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		entries, err = parse(data)
		if errors.Is(err, errNoHeader) {
			return f.setAside()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f, err)
		}
		if len(entries) <= 2*Limit {
			return nil
		}
		entries = entries[len(entries)-Limit:]
		return atomicfile.WriteBytes(string(f), 0o600, appendEntries([]byte(header), entries...))
	})
	return entries, err
}

// setAside moves a damaged file out of the way, and says so in its error.
func (f File) setAside() error {
	aside, err := atomicfile.SetAside(string(f))
	if err != nil {
		return err
	}
	return fmt.Errorf("%w: %w; the old one is kept as %s", ErrSetAside, errNoHeader, aside)
}

func parse(data []byte) ([]string, error) {
	if len(data) == 0 {
		return nil, nil
	}
	first, rest, _ := bytes.Cut(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\n"))
	var stated struct {
		Version int `json:"clrepl-history"`
	}
	if json.Unmarshal(first, &stated) != nil || stated.Version == 0 {
		return nil, errNoHeader
	}
	if stated.Version != version {
		return nil, errors.New("not a history in the format of this version")
	}
	var entries []string
	for line := range bytes.Lines(rest) {
		var entry string
		if json.Unmarshal(line, &entry) == nil && entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func appendEntries(data []byte, entries ...string) []byte {
	buffer := bytes.NewBuffer(data)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	for _, entry := range entries {
		_ = encoder.Encode(entry) // a string and a buffer cannot fail
	}
	return buffer.Bytes()
}

// Add appends an entry at once, so that a crash does not lose it.
func (f File) Add(entry string) error {
	return f.locked(func() (err error) {
		file, err := os.OpenFile(string(f), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		var data []byte
		if last := make([]byte, 1); info.Size() == 0 {
			data = []byte(header)
		} else if _, err := file.ReadAt(last, info.Size()-1); err != nil || last[0] != '\n' {
			data = []byte("\n") // the last write was cut short
		}
		if info.Mode().IsRegular() && info.Mode().Perm() != 0o600 {
			err = file.Chmod(0o600)
		}
		_, writeErr := file.Write(appendEntries(data, entry))
		return errors.Join(err, writeErr)
	})
}

// locked does work while no other prompt uses the file. The lock is the folder's, as the file can be replaced.
func (f File) locked(work func() error) error {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(string(f)))
	if err != nil {
		return err
	}
	lock(folder)
	return errors.Join(work(), folder.Close())
}
