package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/stdlib"
)

// A tally counts rackunit's tests, and the files that ended in an error.
type tally struct{ passed, failed, errors int }

func (t tally) String() string {
	text := fmt.Sprintf("%s passed", wording.Count(t.passed, "test"))
	if t.failed > 0 {
		text += fmt.Sprintf(", %d failed", t.failed)
	}
	if t.errors > 0 {
		text += ", " + wording.Count(t.errors, "error")
	}
	return text
}

func (t tally) isGood() bool { return t.failed+t.errors == 0 }

// test runs each file, with its test submodule, in an interpreter of its own.
func (a *app) test(ctx context.Context) error {
	files, err := findScripts(a.args)
	if err != nil {
		return err
	} else if a.trace != "" && len(files) > 1 {
		return usageErrorf("--trace records one file, and there are %d to test", len(files))
	}
	out := a.console.Out
	var total tally
	for _, path := range files {
		var t tally
		err := a.withSession(ctx, setting{}, func(s session) error {
			defer func() { t.passed, t.failed = stdlib.TestCounts(s.Interp) }()
			return settle(ctx, s, s.Load(ctx, path, "test"))
		})
		if status, exited := exitStatus(err); ctx.Err() != nil || errors.As(err, new(usageError)) {
			return firstFailure(err, ctx.Err())
		} else if status != 0 {
			t.errors++
			a.report(fmt.Errorf("%s exited with status %d", path, status))
		} else if err != nil && !exited {
			if t.failed == 0 || !errors.Is(err, errFindings) { // or the failed tests would count twice
				t.errors++
			}
			a.report(err)
		}
		verdict := out.Paint(console.Green, "ok  ")
		if !t.isGood() {
			verdict = out.Paint(console.Red, "FAIL")
		}
		out.EndLine()
		fmt.Fprintf(out, "%s  %s: %s\n", verdict, path, t)
		total = tally{total.passed + t.passed, total.failed + t.failed, total.errors + t.errors}
	}
	if len(files) > 1 {
		fmt.Fprintf(out, "%d files: %s\n", len(files), total)
	}
	if !total.isGood() {
		return errFailed
	}
	return nil
}

// findScripts gives the files among paths, and the scripts within the folders, but for hidden ones.
func findScripts(paths []string) (files []string, err error) {
	if len(paths) == 0 {
		return nil, usageErrorf("usage: clrepl test PATH...")
	}
	for _, root := range paths {
		if info, err := os.Stat(root); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: no such file or folder", root)
		} else if err != nil || !info.IsDir() {
			files = append(files, filepath.Clean(root))
			continue
		}
		before := len(files)
		err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			switch hidden := path != "." && strings.HasPrefix(filepath.Base(path), "."); {
			case err != nil:
				return fmt.Errorf("%s: %w", root, err)
			case hidden && entry.IsDir():
				return fs.SkipDir
			case !hidden && !entry.IsDir() && lisptext.IsScript(path):
				files = append(files, filepath.Join(root, path))
			}
			return nil
		})
		if err != nil {
			return nil, err
		} else if len(files) == before {
			return nil, fmt.Errorf("%s has no .clscript or .rkt files", root)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(path string) (again bool) {
		again, seen[path] = seen[path], true
		return again
	}), nil
}
