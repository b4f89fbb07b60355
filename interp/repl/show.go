package repl

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/interp"
)

// An Item is output that is more than text: a [Result], [Failure], [Help], [Table], [Picture] or [Progress].
type Item interface {
	// draw gives the item as text, for a writer that is no Display.
	draw(screen console.Screen) string
}

// A Display is a writer that also takes items as they are, as a notebook or a web page does.
type Display interface {
	io.Writer
	// Display shows an item. It returns errors.ErrUnsupported to have the item written as text. There may be more
	// kinds of item in later versions.
	Display(item Item) error
}

// Show gives an item to w if that is a [Display], or a port on one. Any other writer gets it as text, which has
// colours and fits the window where w is a terminal. A builtin shows an item with Show(in.Stdout(), item).
func Show(w io.Writer, item Item) error {
	if display, ok := console.Beneath(w).(Display); ok {
		err := display.Display(item)
		if !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	screen := console.ScreenOf(w)
	if _, isFailure := item.(Failure); isFailure && screen.IsTerminal {
		console.EndLine(w)
	}
	text := item.draw(screen)
	if text == "" {
		return nil
	}
	if _, err := io.WriteString(w, text); err != nil {
		return err
	}
	if buffered, ok := w.(interface{ Flush() error }); ok && !strings.HasSuffix(text, "\n") {
		return buffered.Flush()
	}
	return nil
}

// Shown gives v, and notes that a builtin has shown it in a better form, such as a table. If the current form at a
// prompt has v as its result, that is not printed again.
func Shown(in *interp.Interp, v interp.Value) interp.Value {
	lastShownOf(in).value = v
	return v
}

type lastShown struct{ value interp.Value }

func lastShownOf(in *interp.Interp) *lastShown {
	return interp.Local(in, func(*interp.Interp) *lastShown { return &lastShown{interp.Void} })
}

// A Result is a value that an entry gave.
type Result struct {
	// Value is the value of a form of Lisp. It is void for Go.
	Value interp.Value
	// Go has the values of an expression of Go.
	Go []any
	// Text is how the result prints.
	Text string
}

func (r Result) draw(console.Screen) string { return r.Text + "\n" }

// A Failure is an error that ended an entry, or the work that one left on a device. Where a script failed, Err is an
// [*interp.Error], which has the place and the trace.
type Failure struct{ Err error }

func (f Failure) draw(screen console.Screen) string {
	if e, ok := errors.AsType[*interp.Error](f.Err); ok {
		return drawReport(screen.Colours, e)
	}
	if errors.Is(f.Err, ErrInterrupted) && screen.IsTerminal {
		return screen.Paint(console.Red, f.Err.Error()) + "\n"
	}
	return screen.Paint(console.Red, "clrepl:") + " " + f.Err.Error() + "\n"
}

// drawReport is e.Report in colour.
func drawReport(colours console.Colours, e *interp.Error) string {
	report := e.Report()
	trace, hasPlace := strings.CutPrefix(report, e.Error()+"\n"+e.Pos.Excerpt())
	if !hasPlace { // An error that is meant for users is its message alone.
		return paintMessage(colours, report)
	}
	text := drawHeading(colours, e) + drawExcerpt(colours, e.Pos)
	for line := range strings.Lines(trace) {
		text += colours.Paint(console.Faint, strings.TrimSuffix(line, "\n")) + "\n"
	}
	return text
}

func drawHeading(colours console.Colours, e *interp.Error) string {
	place := ""
	if e.Pos.IsValid() {
		place = e.Pos.String() + ": "
	}
	return colours.Paint(console.Bold, place) + paintMessage(colours, strings.TrimPrefix(e.Error(), place)+"\n")
}

// paintMessage colours the first line of a message that ends with a newline.
func paintMessage(colours console.Colours, message string) string {
	first, rest, _ := strings.Cut(message, "\n")
	return colours.Paint(console.Red, first) + "\n" + rest
}

// drawExcerpt is pos.Excerpt with a faint margin and a red caret.
func drawExcerpt(colours console.Colours, pos interp.Position) string {
	const bar = " | "
	source, caret, isKnown := strings.Cut(strings.TrimSuffix(pos.Excerpt(), "\n"), "\n")
	if !isKnown {
		return ""
	}
	number, source, _ := strings.Cut(source, bar)
	blank, caret, _ := strings.Cut(caret, bar)
	return colours.Paint(console.Faint, number+bar) + source + "\n" +
		colours.Paint(console.Faint, blank+bar) + colours.Paint(console.Red, caret) + "\n"
}

// Help describes a builtin or a procedure. For a variable it has only a Name, and as Doc the value as it prints.
type Help interp.Help

func (h Help) draw(screen console.Screen) string {
	if h.Sig == "" {
		return screen.Paint(console.Bold, h.Name) + " is " + h.Doc + "\n"
	}
	const margin = "    "
	room := screen.Columns - len(margin)
	text := screen.Paint(console.Bold, console.Indent(console.Wrap(h.Sig, 0, room), margin)) + "\n"
	if h.Doc != "" {
		text += "  " + console.Wrap(h.Doc, 2, screen.Columns) + "\n"
	}
	const arrow = " => "
	if at := strings.LastIndex(h.Example, arrow); at >= 0 {
		code := console.Indent(lisptext.LayOut(h.Example[:at], room), margin)
		text += "\n  > " + code + "\n  " + console.Indent(h.Example[at+len(arrow):], "  ") + "\n\n"
	}
	if h.Module != "" {
		text += screen.Paint(console.Faint, "  from "+h.Module) + "\n"
	} else if h.Pos.IsValid() {
		text += screen.Paint(console.Faint, "  defined at "+h.Pos.String()) + "\n"
	}
	return text
}

// Progress tells how far some long work has come. Each one replaces the last, and only a terminal or a [Display]
// shows it.
type Progress struct {
	// Done goes from 0 to 1. It is negative if the share is not known.
	Done  float64
	Label string
	// Ended removes the last Progress.
	Ended bool
}

func (p Progress) draw(screen console.Screen) string {
	const (
		eraseLine = "\r\x1b[K"
		barWidth  = 24
	)
	if !screen.Redraws {
		return ""
	}
	if p.Ended {
		return eraseLine
	}
	line := p.Label
	if p.Done >= 0 {
		done := min(p.Done, 1)
		bar := strings.Repeat("#", int(done*barWidth))
		line = fmt.Sprintf("[%s%s] %3.0f%%  %s", bar, strings.Repeat(".", barWidth-len(bar)), 100*done, p.Label)
	}
	return eraseLine + console.Clip(strings.TrimSpace(line), screen.Columns-1)
}
