package opencl

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// BuildError is the cause of a failed build, compilation or link.
type BuildError struct{ Logs []BuildLog }

// BuildLog is what a compiler said for one device.
type BuildLog struct {
	Device      *Device
	Status      BuildStatus
	Text        string
	Diagnostics []Diagnostic
}

// Diagnostic is one message of a compiler.
type Diagnostic struct {
	// Position is in a header, or in the program's source as placed by [Program.SetOrigin].
	Position Position
	// Line and Column are in the program's source itself, or 0 if the message is about a header. Columns count bytes.
	Line, Column int
	Severity     string // "error", "warning" or "note"
	Message      string
	// Excerpt is the line with a caret under it, if that is known.
	Excerpt string
}

func (d Diagnostic) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%v: %s: %s\n%s", d.Position, d.Severity, d.Message, d.Excerpt), "\n")
}

const emptyLog = "the compiler left no log"

// Diagnostics returns the messages for all devices, each once.
func (e *BuildError) Diagnostics() []Diagnostic {
	var all []Diagnostic
	for _, log := range e.Logs {
		for _, d := range log.Diagnostics {
			if !slices.Contains(all, d) {
				all = append(all, d)
			}
		}
	}
	return all
}

func (e *BuildError) Error() string {
	var parts []string
	for _, d := range e.Diagnostics() {
		parts = append(parts, d.String())
	}
	for _, log := range e.Logs {
		explained := slices.ContainsFunc(log.Diagnostics, func(d Diagnostic) bool { return d.Severity == "error" })
		if text := withoutRemarks(log.Text); !explained && text != "" && log.Status != BUILD_SUCCESS && !slices.Contains(parts, text) {
			parts = append(parts, text)
		}
	}
	if parts == nil {
		return emptyLog
	}
	return "the build failed\n" + strings.Join(parts, "\n")
}

// withoutRemarks drops what PoCL adds to the log of a failed link: LLVM's remarks on every earlier build, in one line.
func withoutRemarks(log string) string {
	lines := slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "<unknown>:0:0: ") || strings.HasPrefix(line, "ignoring debug info")
	})
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// PoCL puts the severity before the place, and other compilers after it.
var logLine = sync.OnceValue(func() *regexp.Regexp {
	const severity = `(?:(?:fatal )?(error|warning|note): )?`
	return regexp.MustCompile(`^` + severity + `(.+?):(\d{1,9}):(\d{1,9})(?: <Spelling=.*?>)?: ` + severity + `(.*)`)
})

// parseLog finds the diagnostics in a log, with the places that the compiler gave.
func parseLog(log string) []Diagnostic {
	var all []Diagnostic
	for text := range strings.Lines(log) {
		m := logLine().FindStringSubmatch(strings.TrimRight(text, "\r\n"))
		if m == nil || m[1]+m[5] == "" {
			continue
		}
		line, _ := strconv.Atoi(m[3]) // the pattern admits only digits
		column, _ := strconv.Atoi(m[4])
		d := Diagnostic{Position: Position{m[2], line, column}, Severity: m[1], Message: m[6]}
		if d.Severity == "" {
			d.Severity = m[5]
		}
		all = append(all, d)
	}
	return all
}

// What drivers call the source that they were given.
var sourceName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(<kernel>|<source>|<stdin>|<program source>|input\.cl|\d+)$|(tempfile[-_][^/]*|/comgr-[^/]*/input/[^/]*|OCL\w+\.cl)$`)
})

// sourceLine returns the line of p's source that a compiler means, or 0 if it means another file.
func (p *Program) sourceLine(at Position) int {
	switch {
	case strings.HasSuffix(at.File, preludeFile):
		return at.Line
	case sourceName().MatchString(at.File):
		return max(at.Line-strings.Count(p.prelude, "\n"), 0)
	}
	return 0
}

// place returns where a line and column of the source are in the user's file.
func (p *Program) place(line, column int) Position {
	at := Position{p.origin.File, line + max(p.origin.Line, 1) - 1, column}
	if at.File == "" {
		at.File = "<source>"
	}
	if line == 1 && column > 0 {
		at.Column += max(p.origin.Column, 1) - 1
	}
	return at
}

// maxHeader is how much of a header is read for an excerpt.
const maxHeader = 16 << 20

func (p *Program) locate(d *Diagnostic) {
	if d.Line = p.sourceLine(d.Position); d.Line > 0 {
		d.Column = d.Position.Column
		d.Position, d.Excerpt = p.place(d.Line, d.Column), excerpt(p.source, d.Line, d.Column)
	} else if sourceName().MatchString(d.Position.File) {
		d.Position = Position{File: "<defines>"}
	} else if info, err := os.Stat(d.Position.File); err == nil && info.Mode().IsRegular() {
		if f, err := os.Open(d.Position.File); err == nil {
			defer f.Close()
			text, _ := io.ReadAll(io.LimitReader(f, maxHeader)) // an excerpt is a nicety
			d.Excerpt = excerpt(string(text), d.Position.Line, d.Position.Column)
		}
	}
}

func excerpt(source string, line, column int) string {
	for text := range strings.Lines(source) {
		if line--; line != 0 {
			continue
		}
		text = strings.TrimRight(text, "\r\n")
		indent := strings.Map(func(r rune) rune {
			if r == '\t' {
				return r
			}
			return ' '
		}, text[:min(max(column-1, 0), len(text))])
		return "  " + text + "\n  " + indent + "^"
	}
	return ""
}
