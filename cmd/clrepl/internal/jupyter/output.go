package jupyter

import (
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/interp/repl"
)

const (
	// flushDelay is the longest that text waits. A message for each line would overrun Jupyter's limit on their rate.
	flushDelay = 50 * time.Millisecond
	// mostText is the most bytes of text in one message.
	mostText = 64 << 10
)

// An output publishes what a cell prints and shows, in order. What comes between cells goes to the last one.
type output struct {
	publish  func(parent *message, kind string, content any)
	captured []*capture

	mutex    sync.Mutex // Timers and captures have goroutines of their own.
	cell     *message
	count    int
	silent   bool
	name     string // It is the stream that text was written to.
	text     []byte
	timer    *time.Timer // It is nil unless text waits for it.
	progress string      // It is the ID of the bar that is on show, if one is.
}

type streamText struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func newOutput(publish func(*message, string, any)) *output { return &output{publish: publish} }

func (o *output) begin(cell *message, count int, silent bool) {
	o.settle()
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.cell, o.count, o.silent = cell, count, silent
}

// end publishes the last of a cell's text, and removes a bar that an error has left.
func (o *output) end() { o.show(repl.Progress{Ended: true}) }

// settle publishes all that has been printed so far, by kernels and other processes too.
func (o *output) settle() {
	for _, c := range o.captured {
		c.catchUp()
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.flush(len(o.text))
}

func (o *output) send(kind string, content any) {
	if !o.silent {
		o.publish(o.cell, kind, content)
	}
}

// flush publishes the first n bytes of text.
func (o *output) flush(n int) {
	if n > 0 {
		o.send("stream", streamText{o.name, string(o.text[:n])})
		o.text = append(o.text[:0], o.text[n:]...)
	}
}

// wholeCharacters is the length of text, less the start of a character whose end is still to come.
func wholeCharacters(text []byte) int {
	for start := len(text) - 1; start >= 0 && start > len(text)-utf8.UTFMax; start-- {
		if utf8.RuneStart(text[start]) && !utf8.FullRune(text[start:]) {
			return start
		}
	}
	return len(text)
}

func (o *output) write(name string, text []byte) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if name != o.name {
		o.flush(len(o.text))
		o.name = name
	}
	for len(o.text)+len(text) > mostText {
		room := mostText - len(o.text)
		o.text, text = append(o.text, text[:room]...), text[room:]
		o.flush(wholeCharacters(o.text))
	}
	o.text = append(o.text, text...)
	if o.timer == nil {
		o.timer = time.AfterFunc(flushDelay, o.flushLate)
	}
}

func (o *output) flushLate() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.timer = nil
	o.flush(wholeCharacters(o.text))
}

func (o *output) clear() {
	o.settle()
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.send("clear_output", map[string]bool{"wait": false})
}

type executeResult struct {
	display
	Count int `json:"execution_count"`
}

// show publishes an item, and reports whether it is of a kind that has more than text.
func (o *output) show(item repl.Item) (shown bool) {
	o.settle()
	o.mutex.Lock()
	defer o.mutex.Unlock()
	switch item := item.(type) {
	case repl.Result:
		o.send("execute_result", executeResult{resultDisplay(item), o.count})
	case repl.Failure:
		o.send("error", problemOf(item.Err))
	case repl.Table:
		o.send("display_data", tableDisplay(item))
	case repl.Picture:
		o.send("display_data", pictureDisplay(item))
	case repl.Progress:
		o.showProgress(item)
	default:
		return false
	}
	return true
}

// showProgress starts a display, or changes it. A display cannot be taken away, so at the end it is left empty.
func (o *output) showProgress(p repl.Progress) {
	kind := "update_display_data"
	if o.progress == "" {
		if p.Ended {
			return
		}
		kind, o.progress = "display_data", rand.Text()
	}
	bar := progressDisplay(p)
	bar.Transient = map[string]string{"display_id": o.progress}
	o.send(kind, bar)
	if p.Ended {
		o.progress = ""
	}
}

// A stream is standard output or standard error for cells.
type stream struct {
	output *output
	name   string
}

func (s stream) Write(text []byte) (int, error) {
	s.output.write(s.name, text)
	return len(text), nil
}

// Display makes a stream a repl.Display.
func (s stream) Display(item repl.Item) error {
	if !s.output.show(item) {
		return errors.ErrUnsupported
	}
	return nil
}

// Screen tells commands that notebooks show the colours of a terminal.
func (stream) Screen() console.Screen { return page{colours: withColours}.Screen() }

// A page takes an item as text.
type page struct {
	*strings.Builder
	colours console.Colours
}

const withColours, withoutColours console.Colours = true, false

func (p page) Screen() console.Screen {
	screen := console.Page()
	screen.Colours = p.colours
	return screen
}

func asText(item repl.Item, colours console.Colours) string {
	p := page{new(strings.Builder), colours}
	_ = repl.Show(p, item) // Writing to memory cannot fail.
	return p.String()
}
