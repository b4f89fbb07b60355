package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/lisptext"
)

func (s *Session) edit(ctx context.Context, arg Entry, _ io.Writer) error {
	name := word(arg)
	if name == "" {
		return s.editEntry(ctx, s.lastEntry)
	}
	help, _ := s.in.Help(name)
	if file := help.Pos.File(); help.Pos.IsValid() && file != arg.Source && exists(file) {
		line, _ := help.Pos.LineColumn()
		return s.editFile(ctx, file, line)
	}
	if text, ok := s.journal.definition(name); ok {
		return s.editEntry(ctx, text)
	}
	if path := s.path(arg); exists(path) || strings.ContainsAny(path, "./") {
		return s.editFile(ctx, path, 1)
	}
	return commandErrorf("%s is neither a file nor one of your definitions", name)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// editFile loads the file afterwards, unless it is a kernel or the like.
func (s *Session) editFile(ctx context.Context, path string, line int) error {
	if err := s.runEditor(path, line); err != nil {
		return err
	}
	isCode := lisptext.IsScript(path) || s.isGoFile(path)
	if !isCode || !exists(path) {
		return nil
	}
	return s.afterEditor(ctx, func(ctx context.Context) error { return s.Load(ctx, path) })
}

func (s *Session) editEntry(ctx context.Context, text string) error {
	folder, err := os.MkdirTemp("", "clrepl")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "entry.rkt") // Editors know this extension.
	if s.inGo {
		path = filepath.Join(folder, "entry.go")
	}
	if err := os.WriteFile(path, []byte(strings.TrimPrefix(text+"\n", "\n")), 0o600); err != nil {
		return err
	}
	if err := s.runEditor(path, 1); err != nil {
		return err
	}
	text, err = s.in.ReadText(path)
	if err != nil || strings.TrimSpace(text) == "" {
		return err
	}
	fmt.Fprintln(s.stdout, strings.TrimRight(text, "\n"))
	return s.afterEditor(ctx, func(ctx context.Context) error { return s.evalTyped(ctx, text) })
}

// afterEditor has work start afresh, since neither the time nor the keys spent in the editor should stop it.
func (s *Session) afterEditor(ctx context.Context, work func(context.Context) error) error {
	if s.config.Batch {
		return work(ctx)
	}
	s.afterwards = work
	return nil
}

// fileOf is the file that a stream stands on, or nil.
func fileOf(w io.Writer) *os.File {
	if shared, ok := w.(interface{ File() *os.File }); ok {
		return shared.File()
	}
	file, _ := w.(*os.File)
	return file
}

// editorInput is the session's input if that is a file, and otherwise the process's.
func (s *Session) editorInput() *os.File {
	switch stdin := s.config.Stdin.(type) {
	case *os.File:
		return stdin
	case interface{ File() *os.File }:
		return cmp.Or(stdin.File(), os.Stdin)
	}
	return os.Stdin
}

// editorsWithLines are the editors that are known to take +LINE before a file.
var editorsWithLines = []string{"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak"}

func (s *Session) runEditor(path string, line int) error {
	stdout := fileOf(s.stdout)
	if stdout == nil {
		return commandErrorf("an editor cannot be opened from here; edit the file elsewhere, and ,load it")
	}
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "+") {
		path = "./" + path
	}
	args := []string{path}
	program, _, _ := strings.Cut(editor, " ")
	if line > 1 && slices.Contains(editorsWithLines, filepath.Base(program)) {
		args = []string{fmt.Sprint("+", line), path}
	}
	// By custom the variable is a shell command, which may have arguments.
	cmd := exec.Command("sh", slices.Concat([]string{"-c", editor + ` "$@"`, "sh"}, args)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.editorInput(), stdout, cmp.Or(fileOf(s.stderr), stdout)
	if err := cmd.Run(); err != nil {
		return commandErrorf("nothing was run, as the editor failed (%s: %v); EDITOR chooses the editor", editor, err)
	}
	return nil
}
