package repl

import (
	"errors"
	"strings"

	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/interp"
)

// A State says whether an entry is ready to run.
type State int

// The states.
const (
	Empty      State = iota // The entry has only space and comments.
	Incomplete              // It ends within a form, and more lines could finish that.
	Complete
	Invalid // It has a bracket that no further line can match. Eval says where.
)

// Check tells whether text is ready for Eval. When the text has only grown by lines since the last call, the cost is
// that of the new lines.
func (s *Session) Check(text string) State {
	c := &s.checked
	added, hasGrown := strings.CutPrefix(text, c.text)
	if !hasGrown || !strings.HasSuffix(c.text, "\n") || c.startedInGo != s.inGo {
		*c = checkedText{startedInGo: s.inGo, parts: s.newSplitter(ignorePart)}
		added = text
	}
	c.text = text
	_ = c.parts.add(added) // Only running a part can fail.
	return c.parts.state()
}

// checkedText is where the last Check got to.
type checkedText struct {
	text        string
	startedInGo bool
	parts       *splitter
}

// lastPart finds where the part of an entry starts that the text before the cursor ends in, and its language.
func (s *Session) lastPart(before string) (start int, inGo bool) {
	lineStart := strings.LastIndexByte(before, '\n') + 1
	parts := s.newSplitter(ignorePart)
	_ = parts.add(before[:lineStart]) // Only running a part can fail.
	if parts.startsCommand(before[lineStart:]) {
		return lineStart, false
	}
	return lineStart - len(parts.pending.String()) - parts.goText.Len(), parts.inGo
}

type partKind int

const (
	lispPart partKind = iota
	commandPart
	goPart
)

// A part is some lines of an entry that run together.
type part struct {
	kind        partKind
	text        string
	linesBefore int
}

func ignorePart(part) error { return nil }

// A splitter divides an entry into parts, and runs each as soon as it is whole. A part is lines that end with the end
// of a form, or a command, or all the Go up to the next command, since that may be a pasted file.
type splitter struct {
	session *Session
	run     func(part) error

	lines    int // It counts the lines that have been added.
	start    int // It counts the lines before the pending ones.
	pending  *lisptext.Gatherer
	goText   strings.Builder
	inGo     bool
	inModule bool // A part that starts with #lang takes all the rest.

	hasRun, isBroken bool
}

func (s *Session) newSplitter(run func(part) error) *splitter {
	return &splitter{session: s, run: run, pending: new(lisptext.Gatherer), inGo: s.inGo}
}

func (p *splitter) add(text string) error {
	for line := range strings.Lines(text) {
		if err := p.addLine(line); err != nil {
			return err
		}
		p.lines++
	}
	return nil
}

func (p *splitter) startsCommand(line string) bool {
	if !lisptext.IsCommand(line) || !p.pending.Blank() {
		return false
	}
	return p.goText.Len() == 0 || p.session.config.Go.Finished(p.goText.String())
}

func (p *splitter) addLine(line string) error {
	switch {
	case p.startsCommand(line):
		return p.addCommand(line)
	case p.inGo && p.pending.Blank():
		p.goText.WriteString(line)
		return nil
	case p.pending.Blank():
		p.inModule = lisptext.IsModule(line)
	}
	return p.addLisp(line)
}

func (p *splitter) addCommand(line string) error {
	if p.goText.Len() > 0 {
		if err := p.flush(); err != nil {
			return err
		}
	}
	p.pending, p.start = new(lisptext.Gatherer), p.lines // The comments before a command are dropped.
	name, arg, _ := lisptext.SplitCommand(line)
	command, _ := p.session.findCommand(name)
	if command.takesCode() {
		return p.addLisp(line)
	}
	switchesLanguage := command.Name == goName || command.Name == lispName
	if switchesLanguage && p.session.config.Go != nil && strings.TrimSpace(arg) == "" {
		p.inGo = command.Name == goName
	}
	p.start, p.hasRun = p.lines+1, true
	return p.run(part{commandPart, line, p.lines})
}

func (p *splitter) addLisp(line string) error {
	p.pending.Add(line)
	if p.inModule || p.pending.Blank() || !p.pending.Finished() {
		return nil
	}
	// The reader has the last word on whether more is needed, and runs nothing if it is.
	err := p.runPending()
	if errors.Is(err, interp.ErrIncomplete) {
		return nil
	}
	p.isBroken = p.isBroken || p.pending.Broken()
	p.pending, p.start = new(lisptext.Gatherer), p.lines+1
	return err
}

func (p *splitter) runPending() error {
	p.hasRun = true
	text := p.pending.String()
	if lisptext.IsCommand(text) {
		return p.run(part{commandPart, text, p.start})
	}
	return p.run(part{lispPart, text, p.start})
}

// flush runs the lines that are pending, as they are.
func (p *splitter) flush() error {
	if text := p.goText.String(); text != "" {
		p.goText.Reset()
		p.hasRun = true
		return p.run(part{goPart, text, p.start})
	}
	if p.pending.String() == "" {
		return nil
	}
	return p.runPending()
}

func (p *splitter) state() State {
	goText := strings.TrimSpace(p.goText.String())
	switch {
	case p.isBroken || p.pending.Broken():
		return Invalid
	case !p.pending.Finished(), goText != "" && !p.session.config.Go.Finished(p.goText.String()):
		return Incomplete
	case p.hasRun || goText != "" || !p.pending.Blank():
		return Complete
	}
	return Empty
}
