package main

import (
	"bytes"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestTablesAreFresh(t *testing.T) {
	for table, paths := range tables {
		t.Run(table, func(t *testing.T) {
			if table == "standard" {
				needOldestGo(t)
			}
			want, err := generate(table, paths)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := os.ReadFile(filepath.Join("..", fileOf(table))); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s is stale (%v): run go generate ./stdlib/golang/...", fileOf(table), err)
			}
		})
	}
}

// A later Go has more symbols, with which the module would not build on the one that go.mod names.
func needOldestGo(t *testing.T) {
	oldest, err := exec.Command("go", "list", "-m", "-f", "go{{.GoVersion}}").Output()
	if err != nil {
		t.Fatal(err)
	}
	if want := version.Lang(strings.TrimSpace(string(oldest))); version.Lang(runtime.Version()) != want {
		t.Skipf("the table lists the library of %s", want)
	}
}
