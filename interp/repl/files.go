package repl

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/clrepl/clrepl/internal/atomicfile"
	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/wording"
)

// path is the file that the argument names, with or without quotes.
func (s *Session) path(arg Entry) string {
	name := word(arg)
	if len(name) > 1 && name[0] == name[len(name)-1] && (name[0] == '"' || name[0] == '\'') {
		name = name[1 : len(name)-1]
	}
	if s.in.RequireSystem() == nil {
		name = expandHome(name)
	}
	return s.in.Resolve(name)
}

func expandHome(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return home + "/" + rest
		}
	}
	return name
}

func (s *Session) isGoFile(path string) bool {
	return s.config.Go != nil && filepath.Ext(path) == ".go"
}

// Load runs a file as an entry, and then those of the named submodules that it has, such as "main". Its definitions
// stay. The error is as for [Session.Do].
func (s *Session) Load(ctx context.Context, path string, submodules ...string) error {
	return s.Do(ctx, func(ctx context.Context) error {
		var err error
		procedure := "load"
		if s.isGoFile(path) {
			procedure = "go-load"
			err = s.config.Go.Load(ctx, s.in, path)
		} else {
			err = s.in.RunFile(ctx, path, submodules...)
		}
		if err != nil {
			return err
		}
		if absolute, err := filepath.Abs(path); err == nil {
			path = absolute
		}
		return s.noteCall(procedure, path)
	})
}

func (s *Session) load(ctx context.Context, arg Entry, _ io.Writer) error {
	return s.Load(ctx, s.path(arg))
}

// save replaces a file only if that loses nothing: if it is what the last save wrote.
func (s *Session) save(ctx context.Context, arg Entry, out io.Writer) error {
	if info, err := os.Stat(s.path(arg)); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if old, err := os.ReadFile(s.path(arg)); err != nil || string(old) != s.lastSaved {
			return commandErrorf("%s exists; ,save! %s replaces it", s.path(arg), word(arg))
		}
	}
	return s.overwrite(ctx, arg, out)
}

func (s *Session) overwrite(_ context.Context, arg Entry, out io.Writer) error {
	script := s.journal.script(s.in.Unbound())
	if err := atomicfile.WriteBytes(s.path(arg), 0o666, []byte(script)); err != nil {
		return fmt.Errorf("cannot save %s: %w", s.path(arg), err)
	}
	s.lastSaved = script
	console.Note(out, "saved %s to %s", wording.Count(len(s.journal.forms), "form"), s.path(arg))
	return nil
}
