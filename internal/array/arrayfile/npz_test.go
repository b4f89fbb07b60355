package arrayfile

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/dtype"
)

// readAll reads an archive into memory. It refuses what a device would have no room for.
func readAll(file []byte) (map[string]*dtype.Stream, error) {
	arrays := map[string]*dtype.Stream{}
	return arrays, ReadArchive(bytes.NewReader(file), int64(len(file)), func(key string, a *dtype.Stream) error {
		if a.Size() > 1<<24 {
			return io.ErrShortBuffer
		}
		data := make([]byte, a.Size())
		_, err := io.ReadFull(a.Data, data)
		arrays[key] = &dtype.Stream{Type: a.Type, Shape: a.Shape, Data: bytes.NewReader(data)}
		return err
	})
}

func TestArchivesGoToNumPyAndBack(t *testing.T) {
	const arrays = `
import numpy as np
arrays = {"x": np.asfortranarray(np.arange(6, dtype=">f4").reshape(2, 3)), "mask": np.array([True, False]),
          "größe/z": np.array(1 + 2j), "a.npy": np.zeros((0, 2), "i2")}
`
	dir := t.TempDir()
	python := func(code string) {
		command := exec.Command("/usr/bin/python3", "-c", arrays+code)
		command.Dir = dir
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	python(`np.savez("plain", **arrays); np.savez_compressed("packed", **arrays)`)
	for _, name := range []string{"plain.npz", "packed.npz"} {
		file, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		read, err := readAll(file)
		if err != nil {
			t.Fatal(err)
		}
		var back bytes.Buffer
		if err := WriteArchive(name, &back, read); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "back-"+name), back.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	python(`
for back in np.load("back-plain.npz"), np.load("back-packed.npz"):
    assert sorted(back) == sorted(arrays), list(back)
    for key, a in arrays.items():
        assert back[key].dtype == a.dtype.newbyteorder("<") and np.array_equal(back[key], a), key`)
}

// archiveOf takes names and contents in turn.
func archiveOf(t testing.TB, members ...string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for i := 0; i < len(members); i += 2 {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: members[i]})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(member, members[i+1]) // it goes to memory
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// faultyArchives has a part of the message for each file.
func faultyArchives(t testing.TB) map[string][]byte {
	var npy strings.Builder
	array := &dtype.Stream{Type: dtype.UChar.Type(), Shape: dtype.Shape{4}, Data: strings.NewReader("data")}
	if err := writeNpy(&npy, array); err != nil {
		t.Fatal(err)
	}
	good := archiveOf(t, "folder/", "", "__MACOSX/._x.npy", "junk", "x.npy", npy.String())
	if arrays, err := readAll(good); err != nil || len(arrays) != 1 {
		t.Fatalf("got %v, %v", arrays, err)
	}
	return map[string][]byte{
		"no .npz file":                   []byte(npy.String()),
		"cut off; Load":                  good[:len(good)-30],
		`"x.npy": it is damaged`:         bytes.Replace(good, []byte("data"), []byte("date"), 1),
		`"sheet.xml": it is no .npy`:     archiveOf(t, "sheet.xml", "<a/>"),
		`two arrays called "x"`:          archiveOf(t, "x.npy", npy.String(), "x", npy.String()),
		"needs 4 bytes, and there are 3": archiveOf(t, "x.npy", npy.String()[:npy.Len()-1]),
	}
}

func TestFaultyArchives(t *testing.T) {
	for want, file := range faultyArchives(t) {
		if _, err := readAll(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func FuzzArchive(f *testing.F) {
	for _, file := range faultyArchives(f) {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		arrays, err := readAll(file)
		if err != nil {
			return
		}
		for key, a := range arrays {
			if err := writeNpy(io.Discard, a); err != nil {
				t.Errorf("%q was read and cannot be written: %v", key, err)
			}
		}
	})
}
