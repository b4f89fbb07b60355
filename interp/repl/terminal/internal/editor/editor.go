// Package editor lets the user write an entry of many lines at a terminal.
//
// readline reads the keys and edits the line that the cursor is on. It knows only single lines, so
// this package keeps the lines around that one, takes the keys that cross lines, and draws.
package editor

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/chzyer/readline"

	"github.com/clrepl/clrepl/internal/console"
)

// A Language is what the editor asks about the text. before is the text up to the cursor.
type Language interface {
	// Finished reports whether Enter should end the entry.
	Finished(text string) bool
	// Indent is what this line should start with, and false where space is part of a string.
	Indent(above, line string) (indent string, ok bool)
	Paint(text string, cursor int) []Span
	// Complete gives what could replace before[start:].
	Complete(before string) (start int, candidates []string)
	// Hint is shown under the entry.
	Hint(before string) (string, []Span)
}

// A Span gives some bytes of a text a style. Later spans cover earlier ones.
type Span struct {
	Start, End int
	Style      console.Style
}

// ErrCleared is how Read reports Ctrl-C.
var ErrCleared = readline.ErrInterrupt

// An Editor reads entries.
type Editor struct {
	console *console.Console
	line    *readline.Instance
	keys    *keyboard
	closed  chan struct{}

	mutex    sync.Mutex // readline calls from goroutines of its own
	reading  bool
	language Language
	prompt   string
	draft
	undo    []draft
	handled bool // whether the current key was taken from readline
	history []string
	recall  recall
	search  *search
	menu    *menu
	screen  screen
}

// A draft is a text, and the cursor's byte offset in it.
type draft struct {
	text   string
	cursor int
}

// New makes an editor, with these earlier entries, oldest first. Its input ends when ctx does.
func New(ctx context.Context, c *console.Console, history []string) *Editor {
	e := &Editor{console: c, history: history, screen: screen{out: c.Out}, closed: make(chan struct{})}
	e.keys = newKeyboard(ctx, c.In, e.suspend)
	go e.redrawOnResize()
	return e
}

// startReadline is left to the first Read, since readline cannot safely be closed before it has read.
func (e *Editor) startReadline() error {
	nothing := func() error { return nil }
	var err error
	e.line, err = readline.NewEx(&readline.Config{
		Stdin: io.NopCloser(e.keys), Stdout: io.Discard, Stderr: io.Discard,
		HistoryLimit: -1, DisableAutoSaveHistory: true,
		FuncFilterInputRune: e.beforeKey, Listener: readline.FuncListener(e.afterKey),
		FuncIsTerminal: func() bool { return false }, FuncGetWidth: e.console.Out.Width,
		FuncMakeRaw: nothing, FuncExitRaw: nothing, FuncOnWidthChanged: func(func()) {},
	})
	return err
}

func (e *Editor) redrawOnResize() {
	resized := make(chan os.Signal, 1)
	notifyResize(resized)
	defer signal.Stop(resized)
	for {
		select {
		case <-resized:
		case <-e.console.Resized():
		case <-e.closed:
			return
		}
		e.locked(e.draw)
	}
}

// Close ends the editor's goroutines and readline's. It must not be called during a Read, where it would hang.
func (e *Editor) Close() {
	close(e.closed)
	if e.line == nil {
		return
	}
	// Closing the whole of readline would fill a channel on which its last goroutine then blocks for ever.
	_ = e.line.Terminal.Close() // Its only error is from FuncExitRaw.
}

func (e *Editor) locked(work func()) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	work()
}

// Remember adds an entry to the history, and reports whether it differs from the last.
func (e *Editor) Remember(entry string) (isNew bool) {
	e.locked(func() {
		if isNew = len(e.history) == 0 || e.history[len(e.history)-1] != entry; isNew {
			e.history = append(e.history, entry)
		}
	})
	return isNew
}

// Read gives the next entry, or ErrCleared, or io.EOF.
func (e *Editor) Read(prompt string, language Language) (entry string, err error) {
	e.screen.startLine()
	if err := e.enterRaw(); err != nil {
		return "", err
	}
	entry, err = e.edit(prompt, language)
	if restoreErr := e.console.Restore(); restoreErr != nil && !errors.Is(err, io.EOF) {
		return "", restoreErr
	}
	return entry, err
}

func (e *Editor) edit(prompt string, language Language) (entry string, err error) {
	if e.line == nil {
		if err := e.startReadline(); err != nil {
			return "", err
		}
	}
	e.locked(func() {
		e.reading, e.language, e.prompt = true, language, prompt
		e.draft, e.undo, e.recall = draft{}, nil, recall{}
		e.draw()
	})
	_, err = e.line.Readline()
	e.locked(func() {
		if entry = e.text; e.reading { // no key ended the entry, so the terminal is gone
			e.reading, entry, err = false, "", io.EOF
		}
	})
	return entry, err
}

// beforeKey is given each key before readline acts on it. Where the key is ours, readline gets one
// that does nothing.
func (e *Editor) beforeKey(code rune) (rune, bool) {
	defer e.restoreInPanic()
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if code == 0 { // the end of the input
		return code, true
	}
	k := e.keys.explain(code)
	was := e.draft
	passed := e.press(k)
	if e.text != was.text && k.code != keyUndo {
		e.undo = append(e.undo, was)
	}
	if e.handled = passed == keyTaken; e.handled && pausesReadline(code) {
		e.line.Terminal.KickRead()
	}
	return passed, true
}

// restoreInPanic is for readline's goroutines, whose panic would pass no other clean-up.
func (e *Editor) restoreInPanic() {
	if caught := recover(); caught != nil {
		_ = e.console.Restore()
		panic(caught)
	}
}

// pausesReadline reports whether readline reads no further after this key until it is asked to.
func pausesReadline(code rune) bool {
	return code == readline.CharEnter || code == readline.CharInterrupt || code == readline.CharDelete
}

// afterKey takes the line as readline has left it, and gives it the line that the cursor is now on.
func (e *Editor) afterKey(line []rune, column int, code rune) ([]rune, int, bool) {
	if code == 0 || pausesReadline(code) { // the entry has not begun, or is over
		return nil, 0, false
	}
	defer e.restoreInPanic()
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if !e.handled {
		was := e.draft
		start, end := e.lineBounds()
		e.draft = draft{e.text[:start] + string(line) + e.text[end:], start + len(string(line[:min(column, len(line))]))}
		if midWord := code > ' ' && code < readline.CharBackspace && len(e.undo) > 0; e.text != was.text && !midWord {
			e.undo = append(e.undo, was)
		}
	}
	e.draw()
	start, end := e.lineBounds()
	return []rune(e.text[start:end]), utf8.RuneCountInString(e.text[start:e.cursor]), true
}

func (d *draft) before() string { return d.text[:d.cursor] }

// lineBounds are those of the cursor's line, without its newline.
func (d *draft) lineBounds() (start, end int) {
	rest, _, _ := strings.Cut(d.text[d.cursor:], "\n")
	return strings.LastIndexByte(d.before(), '\n') + 1, d.cursor + len(rest)
}

// replace puts text in place of these bytes, and the cursor after it.
func (d *draft) replace(start, end int, text string) {
	d.text, d.cursor = d.text[:start]+text+d.text[end:], start+len(text)
}

func (d *draft) insert(text string) { d.replace(d.cursor, d.cursor, text) }

func (e *Editor) draw() {
	if !e.reading {
		return
	}
	v := view{prompt: e.prompt, draft: e.draft, spans: e.language.Paint(e.text, e.cursor)}
	switch {
	case e.search != nil:
		v.spans = append(v.spans, Span{e.cursor, e.cursor + e.search.matched, console.Inverse})
		v.footer = e.search.status()
	case e.menu != nil:
		v.footer, v.footerSpans = e.menu.table(e.console.Out.Width())
	default:
		v.footer, v.footerSpans = e.language.Hint(e.before())
	}
	e.screen.draw(v)
}

// leave draws the entry for the last time, followed by mark, and moves below it.
func (e *Editor) leave(mark string) {
	e.reading = false
	text := strings.TrimRight(e.text, "\n") + mark
	e.screen.finish(view{prompt: e.prompt, draft: draft{text, len(text)}, spans: e.language.Paint(e.text, -1)})
}
