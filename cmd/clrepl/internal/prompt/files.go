package prompt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/atomicfile"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/golang"
)

// path is the file that the argument names, with or without quotes.
func (s *Session) path(a argument) string {
	name := a.text
	if len(name) > 1 && name[0] == name[len(name)-1] && (name[0] == '"' || name[0] == '\'') {
		name = name[1 : len(name)-1]
	}
	return s.Interp.Resolve(expandHome(name))
}

func expandHome(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return home + "/" + rest
		}
	}
	return name
}

// Load runs a file and then those of the submodules that it has, and keeps its definitions.
func (s *Session) Load(ctx context.Context, path string, submodules ...string) (err error) {
	procedure := "load"
	if IsGo(path) {
		procedure, err = "go-load", golang.Load(ctx, s.Interp, path)
	} else {
		err = s.Interp.RunFile(ctx, path, submodules...)
	}
	if err != nil {
		return err
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return s.noteCall(procedure, path)
}

// noteCall records that a command did what the procedure of this name does with a string.
func (s *Session) noteCall(name, text string) error {
	var literal strings.Builder
	err := s.Interp.Print(&literal, interp.String(text), 0)
	s.journal.note(fmt.Sprintf("(%s %s)", name, &literal))
	return err
}

func (s *Session) load(ctx context.Context, arg argument) error { return s.Load(ctx, s.path(arg)) }

// save replaces a file only if that loses nothing: if it is what the last save wrote.
func (s *Session) save(ctx context.Context, arg argument) error {
	if info, err := os.Stat(s.path(arg)); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if old, err := os.ReadFile(s.path(arg)); err != nil || string(old) != s.lastSaved {
			return commandErrorf("%s exists; ,save! %s replaces it", s.path(arg), arg.text)
		}
	}
	return s.overwrite(ctx, arg)
}

func (s *Session) overwrite(_ context.Context, arg argument) error {
	script := s.journal.script(s.Interp.Unbound())
	if err := atomicfile.WriteBytes(s.path(arg), 0o666, []byte(script)); err != nil {
		return fmt.Errorf("cannot save %s: %w", s.path(arg), err)
	}
	s.lastSaved = script
	s.say("saved %s to %s", wording.Count(len(s.journal.forms), "form"), s.path(arg))
	return nil
}

func (s *Session) edit(ctx context.Context, arg argument) error {
	if arg.text == "" {
		return s.editEntry(ctx, s.lastEntry)
	}
	if help, ok := s.Interp.Help(arg.text); ok && help.Pos.IsValid() && help.Pos.File() != s.source && exists(help.Pos.File()) {
		line, _ := help.Pos.LineColumn()
		return s.editFile(ctx, help.Pos.File(), line)
	}
	if text, ok := s.journal.definition(arg.text); ok {
		return s.editEntry(ctx, text)
	}
	if path := s.path(arg); exists(path) || strings.ContainsAny(path, "./") {
		return s.editFile(ctx, path, 1)
	}
	return commandErrorf("%s is neither a file nor one of your definitions", arg.text)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// editFile loads the file afterwards, unless it is a kernel or the like.
func (s *Session) editFile(ctx context.Context, path string, line int) error {
	if err := s.runEditor(path, line); err != nil || !exists(path) || !IsScript(path) && !IsGo(path) {
		return err
	}
	return s.afterEditor(ctx, func(ctx context.Context) error { return s.Load(ctx, path) })
}

// IsScript reports whether path is named as a file of Lisp is.
func IsScript(path string) bool {
	return slices.Contains([]string{".clscript", ".rkt", ".scm", ".ss"}, strings.ToLower(filepath.Ext(path)))
}

func (s *Session) editEntry(ctx context.Context, text string) (err error) {
	folder, err := os.MkdirTemp("", "clrepl")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "entry.rkt") // editors know this extension
	if s.inGo {
		path = filepath.Join(folder, "entry.go")
	}
	if err := os.WriteFile(path, []byte(strings.TrimPrefix(text+"\n", "\n")), 0o600); err != nil {
		return err
	}
	if err := s.runEditor(path, 1); err != nil {
		return err
	}
	if text, err = s.Interp.ReadText(path); err != nil || strings.TrimSpace(text) == "" {
		return err
	}
	fmt.Fprintln(s.Console.Out, strings.TrimRight(text, "\n"))
	return s.afterEditor(ctx, func(ctx context.Context) error { return s.runEntry(ctx, text) })
}

// afterEditor starts afresh, since neither the time nor the keys spent in the editor should stop work.
func (s *Session) afterEditor(ctx context.Context, work func(context.Context) error) error {
	if !s.interactive {
		return work(ctx)
	}
	return s.Attempt(context.WithoutCancel(ctx), work)
}

func (s *Session) runEditor(path string, line int) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "+") {
		path = "./" + path
	}
	args := []string{path}
	program, _, _ := strings.Cut(editor, " ")
	if line > 1 && slices.Contains([]string{"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak"}, filepath.Base(program)) {
		args = []string{fmt.Sprint("+", line), path}
	}
	// By custom the variable is a shell command, which may have arguments.
	cmd := exec.Command("sh", slices.Concat([]string{"-c", editor + ` "$@"`, "sh"}, args)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Console.In.File(), s.Console.Out.File(), s.Console.Err.File()
	if err := cmd.Run(); err != nil {
		return commandErrorf("nothing was run, as the editor failed (%s: %v); EDITOR chooses the editor", editor, err)
	}
	return nil
}
