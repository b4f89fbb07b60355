package history

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

var fixture = []string{"(+ 1 2)", "(define (f x)\n\t(< \"é\" x))"}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func fileWith(t *testing.T, content string) File {
	path := filepath.Join(t.TempDir(), "history")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return File(path)
}

func add(t *testing.T, f File, entries ...string) {
	for _, entry := range entries {
		if err := f.Add(entry); err != nil {
			t.Error(err)
		}
	}
}

func TestVersion1(t *testing.T) {
	stored := string(must(os.ReadFile("testdata/history-v1")))
	for _, content := range []string{stored, "\uFEFF" + strings.ReplaceAll(stored, "\n", "\r\n")} {
		if got := must(fileWith(t, content).Load()); !slices.Equal(got, fixture) {
			t.Errorf("read %q", got)
		}
	}
	f := File(filepath.Join(t.TempDir(), "new", "folder", "history"))
	add(t, f, fixture...)
	if written := string(must(os.ReadFile(string(f)))); written != stored {
		t.Errorf("wrote %s", written)
	}
}

func TestAnotherVersionIsLeftAlone(t *testing.T) {
	if _, err := fileWith(t, `{"clrepl-history":2}`+"\n").Load(); err == nil || !strings.Contains(err.Error(), "version") {
		t.Errorf("got %v", err)
	}
}

func TestADamagedFileIsSetAside(t *testing.T) {
	for _, content := range []string{header[:10], "\x00\x00\x00", `"an entry"` + "\n"} {
		f := fileWith(t, content)
		if _, err := f.Load(); !errors.Is(err, ErrSetAside) || !strings.Contains(err.Error(), "history.damaged") {
			t.Errorf("%q: got %v", content, err)
		}
		add(t, f, "next")
		if got := must(f.Load()); !slices.Equal(got, []string{"next"}) {
			t.Errorf("got %q", got)
		}
		if kept := string(must(os.ReadFile(string(f) + ".damaged"))); kept != content {
			t.Errorf("kept %q", kept)
		}
	}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	f := fileWith(t, header+`"whole"`+"\n"+`"to`)
	add(t, f, "next")
	if got := must(f.Load()); !slices.Equal(got, []string{"whole", "next"}) {
		t.Errorf("got %q", got)
	}
	if mode := must(os.Stat(string(f))).Mode().Perm(); mode != 0o600 {
		t.Errorf("the mode is %o", mode)
	}
}

func TestWritersLoseNothingWhileTheFileIsCut(t *testing.T) {
	f := fileWith(t, header+strings.Repeat(`"old"`+"\n", 2*Limit-20))
	const writers, each = 4, 25
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			for i := range each {
				if add(t, f, fmt.Sprint(w, i)); i%8 == 7 {
					must(f.Load())
				}
			}
		})
	}
	group.Wait()
	entries := must(f.Load())
	if len(entries) > Limit+writers*each {
		t.Errorf("%d entries were kept", len(entries))
	}
	if fresh := slices.DeleteFunc(entries, func(e string) bool { return e == "old" }); len(fresh) != writers*each {
		t.Errorf("%d new entries are left", len(fresh))
	}
}

func FuzzParse(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/history-v1")))
	f.Fuzz(func(t *testing.T, data []byte) {
		if entries, err := parse(data); err == nil {
			if again := must(parse(appendEntries([]byte(header), entries...))); !slices.Equal(again, entries) {
				t.Errorf("%q came back as %q", entries, again)
			}
		}
	})
}
