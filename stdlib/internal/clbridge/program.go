package clbridge

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"weak"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
)

// A sourcePart is one of the texts of a program.
type sourcePart struct {
	line, column int // where it starts in the whole, from 1; the column in bytes
	origin       interp.Position
}

// NewProgram makes a program of texts, as editors save them, and notes where each came from: a string
// literal, or a file that the interpreter read. A text of unknown origin is in a file called name.
func (b *Bridge) NewProgram(ctx *opencl.Context, name string, texts ...[]byte) (*opencl.Program, error) {
	var whole string
	var parts []sourcePart
	for _, text := range texts {
		clean, origin, err := b.in.Origin(name, withoutNUL(text))
		if err != nil {
			return nil, err
		}
		parts = append(parts, sourcePart{strings.Count(whole, "\n") + 1, len(whole) - strings.LastIndexByte(whole, '\n'), origin})
		whole += clean
	}
	p, err := ctx.NewProgram(whole)
	if err != nil {
		return nil, Error(err)
	}
	if len(parts) == 1 {
		p.SetOrigin(Position(parts[0].origin))
	}
	if len(b.sources) >= b.pruneAt {
		maps.DeleteFunc(b.sources, func(p weak.Pointer[opencl.Program], _ []sourcePart) bool { return p.Value() == nil })
		b.pruneAt = 2*len(b.sources) + 64
	}
	b.sources[weak.Make(p)] = parts
	return p, nil
}

// withoutNUL drops the NUL that closes text from C. UTF-16 has others, and keeps them all.
func withoutNUL(text []byte) []byte {
	if last := len(text) - 1; last >= 0 && slices.Index(text, 0) == last {
		return text[:last]
	}
	return text
}

// Build builds p, and reports as Built does.
func (b *Bridge) Build(p *opencl.Program, options opencl.BuildOptions) error {
	return b.Built(p, p.Build(b.in.Context(), options))
}

// Built takes the outcome of building or compiling p. A failure becomes an error that points into the
// user's source. After a success, the warnings go to the script's error port.
func (b *Bridge) Built(p *opencl.Program, err error) error {
	if err != nil {
		return b.BuildError(p, err)
	}
	return b.Warn(p, b.locator(p))
}

// A Locator finds the place that a diagnostic is about.
type Locator func(opencl.Diagnostic) interp.Position

func (b *Bridge) locator(p *opencl.Program) Locator {
	return func(d opencl.Diagnostic) interp.Position { return b.Locate(p, d) }
}

// Warn writes the warnings of a program that was built to the script's error port.
func (b *Bridge) Warn(p *opencl.Program, locate Locator) error {
	logs, err := p.BuildLogs()
	for _, d := range firstOf((&opencl.BuildError{Logs: logs}).Diagnostics()) {
		at := locate(d)
		warning := fmt.Sprintf("%s: %s: %s\n%s", placeName(at, d), d.Severity, d.Message, at.Excerpt())
		if !b.warned[warning] {
			fmt.Fprint(b.in.Stderr(), warning)
		}
		if b.warned != nil {
			b.warned[warning] = true
		}
	}
	return Error(err)
}

// WarnOnce has Warn leave out the warnings that it has written, until end is called.
func (b *Bridge) WarnOnce() (end func()) {
	outer := b.warned
	if outer == nil {
		b.warned = map[string]bool{}
	}
	return func() { b.warned = outer }
}

// firstOf keeps a flood of messages short.
func firstOf(all []opencl.Diagnostic) []opencl.Diagnostic { return all[:min(len(all), 10)] }

// BuildError is Error for a build of p, which is nil for a link. It points at the compiler's first error.
func (b *Bridge) BuildError(p *opencl.Program, err error) error {
	return BuildErrorAt(err, b.locator(p))
}

// BuildErrorAt is BuildError for source that its caller has put together.
func BuildErrorAt(err error, locate Locator) error {
	e, isCall := errors.AsType[*opencl.Error](err)
	failure, isBuild := errors.AsType[*opencl.BuildError](err)
	if !isCall || !isBuild {
		return Error(err)
	}
	all := failure.Diagnostics()
	first := slices.IndexFunc(all, func(d opencl.Diagnostic) bool { return d.Severity == "error" })
	if first < 0 {
		return Error(err)
	}
	at := locate(all[first])
	message := fmt.Sprintf("%v: %s\n  at %s%s", e.Status, all[first].Message, placeName(at, all[first]), pasteHint(all[first].Excerpt))
	// One slip in a macro or a declaration brings the same message at each use.
	total, said := len(all)-1, map[string]bool{all[first].Message: true}
	others := slices.DeleteFunc(all, func(d opencl.Diagnostic) (again bool) {
		again, said[d.Message] = said[d.Message], true
		return again
	})
	for _, d := range firstOf(others) {
		message += fmt.Sprintf("\n  %s: %s: %s", placeName(locate(d), d), d.Severity, d.Message)
	}
	if left := total - len(firstOf(others)); left > 0 {
		message += fmt.Sprintf("\n  and %d more", left)
	}
	return &interp.Error{Pos: at, Message: message, Err: e}
}

// pasteHint is a line that names a character of typeset text in a line of C, or "".
func pasteHint(line string) string {
	code, _, _ := strings.Cut(line, "//")
	for _, c := range code {
		switch c {
		case '“', '”':
			return fmt.Sprintf("\n  %c is a curly quote; write a straight \" in its place", c)
		case '‘', '’':
			return fmt.Sprintf("\n  %c is a curly quote; write a straight ' in its place", c)
		case '–', '—', '−':
			return fmt.Sprintf("\n  %c is a typeset dash; write - in its place", c)
		case '\u00a0', '\u2007', '\u202f':
			return fmt.Sprintf("\n  the line has a no-break space (%U); write an ordinary space in its place", c)
		}
		switch {
		case c > unicode.MaxASCII && unicode.IsSpace(c):
			return fmt.Sprintf("\n  the line has a typeset space (%U); write an ordinary space in its place", c)
		case unicode.Is(unicode.Cf, c):
			return fmt.Sprintf("\n  the line has an invisible character (%U); delete it", c)
		}
	}
	return ""
}

// Locate finds the place that a diagnostic of p is about. It is not valid if that is nowhere to be read.
func (b *Bridge) Locate(p *opencl.Program, d opencl.Diagnostic) interp.Position {
	if d.Line == 0 || p == nil {
		text, err := b.in.ReadText(d.Position.File)
		if err != nil {
			return interp.Position{}
		}
		_, start, _ := b.in.Origin(d.Position.File, []byte(text)) // the text is clean already
		return start.Within(d.Position.Line, d.Position.Column)
	}
	for _, part := range slices.Backward(b.sources[weak.Make(p)]) {
		if cmp.Or(d.Line-part.line, d.Column-part.column) < 0 {
			continue
		}
		if d.Line == part.line {
			d.Column -= part.column - 1
		}
		return part.origin.Within(d.Line-part.line+1, d.Column)
	}
	return interp.Position{}
}

func placeName(at interp.Position, d opencl.Diagnostic) string {
	if at.IsValid() {
		return at.String()
	}
	return d.Position.String()
}
