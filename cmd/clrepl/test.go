package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/cmd/clrepl/internal/testreport"
	"github.com/clrepl/clrepl/internal/atomicfile"
	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/internal/wording"
)

// test runs the files, goes on after any that fails or hangs, and reports on them all.
func (a *app) test(ctx context.Context) error {
	paths, err := findScripts(a.args)
	if err != nil {
		return err
	}
	if a.trace != "" && len(paths) > 1 {
		return usageErrorf("--trace records one file, and there are %d to test", len(paths))
	}
	if err := refuseToOverwriteSource("--junit", a.junit); err != nil {
		return err
	}
	out, jsonOut := a.console.Out, os.Stdout
	if a.json { // Whatever the files print, even from a kernel, must stay out of the JSON.
		out = a.console.Err
		jsonOut, err = console.DivertStdout(os.Stderr)
		if err != nil {
			return err
		}
	}
	files, err := a.testFiles(ctx, paths, out)
	if err != nil {
		return err
	}
	if a.json {
		err = testreport.WriteJSON(jsonOut, files)
	}
	if err := errors.Join(err, a.writeJUnit(files)); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return errors.Join(errFailed, context.Cause(ctx))
	}
	if !testreport.Total(files).IsGood() {
		return errFailed
	}
	return nil
}

// testFiles writes a line for each file as it ends, and then a summary.
func (a *app) testFiles(ctx context.Context, paths []string, out *console.Output) ([]testreport.File, error) {
	var files []testreport.File
	skipped := 0
	for _, path := range paths {
		if ctx.Err() != nil {
			files = append(files, testreport.File{Path: path, Status: testreport.Skipped})
			skipped++
			continue
		}
		file, err := a.testFile(ctx, path, out)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
		verdict := out.Paint(console.Green, "ok  ")
		if !file.IsGood() {
			verdict = out.Paint(console.Red, "FAIL")
		}
		out.EndLine()
		fmt.Fprintf(out, "%s  %s: %s\n", verdict, path, file.Tally)
	}
	summary := testreport.Total(files).String()
	if skipped > 0 {
		summary += ", " + wording.Count(skipped, "file") + " not run"
	}
	if len(files) > 1 {
		fmt.Fprintf(out, "%d files: %s\n", len(files), summary)
	}
	return files, nil
}

func (a *app) writeJUnit(files []testreport.File) error {
	if a.junit == "" {
		return nil
	}
	err := atomicfile.Write(a.junit, 0o666, func(w io.Writer) error { return testreport.WriteJUnit(w, files) })
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", a.junit, err)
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
