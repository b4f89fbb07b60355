//go:build unix

package tests

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/creack/pty"
	"golang.org/x/term"
	"golang.org/x/text/width"
)

// patience is how long a test waits before it gives up. No test waits it out and passes.
const patience = time.Minute

// The keys, as a terminal sends them.
const (
	up, down, right, left   = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
	ctrlA, ctrlC, ctrlD     = "\x01", "\x03", "\x04"
	ctrlE, ctrlK, ctrlR     = "\x05", "\x0b", "\x12"
	ctrlW, ctrlY, backspace = "\x17", "\x19", "\x7f"
)

// A display is what a terminal would show, with all that has scrolled off it.
type display struct {
	columns     int
	rows        [][]rune // a wide character is followed by a zero
	row, column int
	inPasteMode bool
	prompts     int // times that paste mode was switched on
	raw         string
	shown       int // bytes of raw
}

var controlSequence = regexp.MustCompile(`^\x1b\[([0-9;?]*)([a-zA-Z])`)

func (d *display) take(data []byte) {
	for d.raw += string(data); utf8.FullRuneInString(d.raw[d.shown:]); {
		c, size := utf8.DecodeRuneInString(d.raw[d.shown:])
		switch c {
		case '\x1b':
			parts := controlSequence.FindStringSubmatch(d.raw[d.shown:])
			if parts == nil {
				return
			}
			size = len(parts[0])
			d.obey(parts[1], parts[2])
		case '\r':
			d.column = 0
		case '\n':
			d.row++
		default:
			d.put(c)
		}
		d.shown += size
		d.reach()
	}
}

func (d *display) reach() {
	for len(d.rows) <= d.row {
		d.rows = append(d.rows, nil)
	}
	for len(d.rows[d.row]) < d.column {
		d.rows[d.row] = append(d.rows[d.row], ' ')
	}
}

func (d *display) put(c rune) {
	cells := []rune{c}
	if width.LookupRune(c).Kind() == width.EastAsianWide {
		cells = append(cells, 0)
	}
	if d.column+len(cells) > d.columns {
		d.row, d.column = d.row+1, 0
	}
	d.column += len(cells)
	d.reach()
	copy(d.rows[d.row][d.column-len(cells):], cells)
}

func (d *display) obey(parameter, command string) {
	n, _ := strconv.Atoi(parameter)
	d.reach()
	switch command {
	case "A":
		d.row -= n
	case "C":
		d.column += n
	case "J":
		d.rows = d.rows[:d.row+1]
		fallthrough
	case "K":
		d.rows[d.row] = d.rows[d.row][:d.column]
	case "h", "l":
		if d.inPasteMode = command == "h"; d.inPasteMode {
			d.prompts++
		}
	}
}

// text is the rows from this one on.
func (d *display) text(first int) string {
	var lines []string
	for _, row := range d.rows[min(first, len(d.rows)):] {
		lines = append(lines, strings.TrimRight(strings.ReplaceAll(string(row), "\x00", ""), " "))
	}
	return strings.Join(lines, "\n")
}

// A terminal is a program on a pseudo-terminal of 80 columns.
type terminal struct {
	t           *testing.T
	cmd         *exec.Cmd
	master, tty *os.File
	modes       *term.State // before the program started
	ended       chan struct{}

	mutex   sync.Mutex
	display display
	changed chan struct{}
	entry   int // the row where the current entry starts
	margin  int // the width of its prompt
}

// A user has folders of their own.
type user struct {
	t    *testing.T
	home string
	env  []string
}

func newUser(t *testing.T, env ...string) *user {
	home := t.TempDir()
	return &user{t, home, slices.Concat(os.Environ(), []string{"TERM=xterm", "NO_COLOR=", "VISUAL=", "XDG_STATE_HOME=" + home, "XDG_CONFIG_HOME=" + home}, env)}
}

// prompt starts clrepl, and waits until it takes keys.
func (u *user) prompt(args ...string) *terminal {
	u.t.Helper()
	p := u.start(binary(u.t), args...)
	p.awaitPrompt(0)
	return p
}

func (u *user) start(program string, args ...string) *terminal {
	t := u.t
	master, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	p := &terminal{t: t, cmd: exec.Command(program, args...), master: master, tty: tty, ended: make(chan struct{}), changed: make(chan struct{}, 1)}
	p.resize(80, 24)
	p.modes = p.currentModes()
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = u.home, u.env, tty, tty, tty
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait() // tests look at the status
		close(p.ended)
	}()
	go p.watch()
	t.Cleanup(func() {
		_ = p.cmd.Process.Kill()
		<-p.ended
		_, _ = tty.Close(), master.Close()
	})
	return p
}

func (p *terminal) watch() {
	for buffer := make([]byte, 4096); ; {
		n, err := p.master.Read(buffer)
		if err != nil {
			return
		}
		p.look(func(d *display) { d.take(buffer[:n]) })
		select {
		case p.changed <- struct{}{}:
		default:
		}
	}
}

func (p *terminal) look(see func(*display)) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	see(&p.display)
}

func (p *terminal) currentModes() *term.State {
	modes, err := term.GetState(int(p.tty.Fd()))
	if err != nil {
		p.t.Fatal(err)
	}
	return modes
}

func (p *terminal) resize(columns, rows int) {
	p.look(func(d *display) { d.columns = columns })
	if err := pty.Setsize(p.tty, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)}); err != nil {
		p.t.Fatal(err)
	}
}

func (p *terminal) await(what string, holds func(*display) bool) {
	p.t.Helper()
	for deadline := time.After(patience); ; {
		var ok bool
		var screen string
		if p.look(func(d *display) { ok, screen = holds(d), d.text(0) }); ok {
			return
		}
		select {
		case <-p.changed:
		case <-deadline:
			p.t.Fatalf("waited in vain for %s; the screen is\n%s", what, screen)
		}
	}
}

// awaitPrompt waits for a fresh prompt after this many, and gives what is above it of the last entry.
func (p *terminal) awaitPrompt(after int) (above string) {
	p.t.Helper()
	p.await("a prompt", func(d *display) bool {
		last := len(d.rows) - 1
		if d.prompts <= after || !d.inPasteMode || !strings.HasSuffix(d.text(last), ">") || d.row != last || d.column != len(d.text(last))+1 {
			return false
		}
		above = strings.TrimSuffix(strings.TrimSuffix(d.text(p.entry), d.text(last)), "\n")
		p.entry, p.margin = last, d.column
		return true
	})
	return above
}

func (p *terminal) prompts() (n int) {
	p.look(func(d *display) { n = d.prompts })
	return n
}

func (p *terminal) press(keys string) {
	p.t.Helper()
	if _, err := p.master.WriteString(keys); err != nil {
		p.t.Fatal(err)
	}
}

func pasted(text string) string {
	return "\x1b[200~" + strings.ReplaceAll(text, "\n", "\r") + "\x1b[201~"
}

// finish presses keys that end an entry, and gives the entry as it stays on the screen, with its output.
func (p *terminal) finish(keys string) string {
	p.t.Helper()
	before := p.prompts()
	p.press(keys)
	return p.awaitPrompt(before)
}

// enter pastes an entry, and checks that its output has each of these.
func (p *terminal) enter(entry string, wanted ...string) (output string) {
	p.t.Helper()
	rows := strings.Split(p.finish(pasted(entry)+"\r"), "\n")
	for line := range strings.SplitSeq(entry, "\n") {
		rows = rows[min(1+(p.margin+utf8.RuneCountInString(line)-1)/80, len(rows)):]
	}
	output = strings.Join(rows, "\n")
	for _, want := range wanted {
		if !shows(output, want) {
			p.t.Fatalf("%s gave no %q:\n%s", entry, want, output)
		}
	}
	return output
}

// shows reports whether the screen has the text, wherever its lines break.
func shows(screen, text string) bool {
	return strings.Contains(strings.Join(strings.Fields(screen), ""), strings.Join(strings.Fields(text), ""))
}

// expect enters an entry, whose output must be just this.
func (p *terminal) expect(entry, want string) {
	p.t.Helper()
	if got := p.enter(entry); got != want {
		p.t.Fatalf("%s gave\n%s\nand not\n%s", entry, got, want)
	}
}

// see presses keys, and waits until the current entry and all under it look so, with ‸ at the cursor.
func (p *terminal) see(keys, want string) {
	p.t.Helper()
	p.press(keys)
	before, _, _ := strings.Cut(want, "‸")
	var cursor display
	cursor.columns = 1000
	cursor.take([]byte(strings.ReplaceAll(before, "\n", "\r\n")))
	want = regexp.MustCompile(`(?m) +$`).ReplaceAllString(strings.Replace(want, "‸", "", 1), "")
	p.await("\n"+want+"\nwith the cursor after "+strconv.Quote(before), func(d *display) bool {
		return d.text(p.entry) == want && d.row == p.entry+cursor.row && d.column == cursor.column
	})
}

// awaitText waits for text to show in or after the current entry.
func (p *terminal) awaitText(text string) {
	p.t.Helper()
	p.await(strconv.Quote(text), func(d *display) bool { return strings.Contains(d.text(p.entry), text) })
}

// awaitExit gives the status as a shell would, and checks that the terminal is as it was found.
func (p *terminal) awaitExit() int {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		p.t.Fatal("the program did not end")
	}
	p.await("the end of paste mode", func(d *display) bool { return !d.inPasteMode })
	if modes, err := term.GetState(int(p.master.Fd())); err != nil || *modes != *p.modes {
		p.t.Errorf("the terminal's modes were not restored: %v", err)
	}
	if status := p.cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return p.cmd.ProcessState.ExitCode()
}
