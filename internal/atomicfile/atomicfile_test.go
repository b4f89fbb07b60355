package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectFile(t *testing.T, name, content string, perm fs.FileMode) {
	t.Helper()
	got, err := os.ReadFile(name)
	check(t, err)
	info, err := os.Stat(name)
	check(t, err)
	if string(got) != content || info.Mode().Perm() != perm {
		t.Errorf("%s holds %q with mode %o, want %q with %o", name, got, info.Mode().Perm(), content, perm)
	}
}

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	folder := t.TempDir()
	name := filepath.Join(folder, "a")
	check(t, WriteBytes(name, 0o600, []byte("old")))
	full := errors.New("the disk is full")
	err := Write(name, 0o666, func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<20))
		check(t, err)
		return full
	})
	if !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	expectFile(t, name, "old", 0o600)
	if files, _ := os.ReadDir(folder); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestLinksAndPermissionsAreKept(t *testing.T) {
	target := filepath.Join(t.TempDir(), "target")
	link := filepath.Join(t.TempDir(), "link")
	check(t, WriteBytes(target, 0o600, []byte("old")))
	check(t, os.Chmod(target, 0o662))
	check(t, os.Symlink(target, link))
	check(t, WriteBytes(link, 0o600, []byte("new")))
	expectFile(t, target, "new", 0o662)
}

func TestALinkIsFollowedToAFileThatIsNotThereYet(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.Mkdir("links", 0o700))
	check(t, os.Symlink("second", "links/first"))
	check(t, os.Symlink("../target", "links/second"))
	check(t, WriteBytes("links/first", 0o600, []byte("new")))
	expectFile(t, "target", "new", 0o600)

	check(t, os.Symlink("loop", "loop"))
	if WriteBytes("loop", 0o600, nil) == nil {
		t.Error("a link to itself was replaced")
	}
}

func TestRefusalsNameTheCauseAndNoTemporaryFile(t *testing.T) {
	folder := t.TempDir()
	check(t, WriteBytes(filepath.Join(folder, "locked"), 0o400, nil))
	for name, want := range map[string]string{".": "a folder", "locked": "read-only", "missing/a": "no such file"} {
		err := WriteBytes(filepath.Join(folder, name), 0o666, nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), ".clrepl-") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSetAsideKeepsEveryDamagedFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "store")
	for _, content := range []string{"first", "second"} {
		check(t, WriteBytes(name, 0o600, []byte(content)))
		_, err := SetAside(name)
		check(t, err)
	}
	expectFile(t, name+".damaged", "first", 0o600)
	expectFile(t, name+".damaged-2", "second", 0o600)
}
