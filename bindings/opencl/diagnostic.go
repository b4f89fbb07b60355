package opencl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl/internal/buildlog"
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
		if text := buildlog.WithoutRemarks(log.Text); !explained && text != "" && log.Status != BUILD_SUCCESS && !slices.Contains(parts, text) {
			parts = append(parts, text)
		}
	}
	if parts == nil {
		return emptyLog
	}
	return "the build failed\n" + strings.Join(parts, "\n")
}

// compiled is p's source as its compiler had it.
func (p *Program) compiled() buildlog.Source {
	return buildlog.Source{Text: p.source, Prelude: p.prelude, Origin: buildlog.Place(p.origin)}
}

func (p *Program) diagnostics(log string) []Diagnostic {
	var all []Diagnostic
	for _, m := range p.compiled().Messages(log) {
		all = append(all, Diagnostic{Position(m.Place), m.Line, m.Column, m.Severity, m.Text, m.Excerpt})
	}
	return all
}
