// Package buildlog reads what OpenCL compilers say.
//
// Each driver has its own name for the source that it was given, and some count the lines of the prelude that the
// binding puts before it. A [Source] undoes both, so that a message points into the user's file. Compilers also
// write a count of their errors straight to the process's standard error, which [Quiet] and [DropTallies] remove.
package buildlog

import (
	"cmp"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Place is a place in a file. Lines and columns count from 1, and 0 is unknown.
type Place struct {
	File         string
	Line, Column int
}

// Message is one message of a compiler.
type Message struct {
	Place        Place  // in the user's file, or in a header
	Line, Column int    // in the source's own text, or 0 if the message is about something else
	Severity     string // "error", "warning" or "note"
	Text         string
	Excerpt      string // the line with a caret under it, if that is known
}

// NameAfterPrelude is the name that a prelude's closing #line gives to the source.
const NameAfterPrelude = "clrepl-source"

// Source is a text that was given to a compiler.
type Source struct {
	Text    string
	Prelude string // what came before Text
	Origin  Place  // where Text begins in the user's file
}

// PoCL puts the severity before the place, and other compilers after it.
var messagePattern = sync.OnceValue(func() *regexp.Regexp {
	const severity = `(?:(?:fatal )?(error|warning|note): )?`
	return regexp.MustCompile(`^` + severity + `(.+?):(\d{1,9}):(\d{1,9})(?: <Spelling=.*?>)?: ` + severity + `(.*)`)
})

// sourceNamePattern matches what drivers call the source that they were given.
var sourceNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(<kernel>|<source>|<stdin>|<program source>|input\.cl|\d+)$|` +
		`(tempfile[-_][^/]*|/comgr-[^/]*/input/[^/]*|OCL\w+\.cl)$`)
})

// Messages finds the messages in the log of a build of s.
func (s Source) Messages(log string) []Message {
	var all []Message
	for text := range strings.Lines(log) {
		match := messagePattern().FindStringSubmatch(strings.TrimRight(text, "\r\n"))
		if match == nil || match[1]+match[5] == "" {
			continue
		}
		line, _ := strconv.Atoi(match[3]) // The pattern admits only digits.
		column, _ := strconv.Atoi(match[4])
		reported := Place{match[2], line, column}
		m := Message{Place: s.Locate(reported), Severity: cmp.Or(match[1], match[5]), Text: match[6]}
		m.Line = s.ownLine(reported)
		if m.Line > 0 {
			m.Column = column
			m.Excerpt = excerpt(s.Text, m.Line, column)
		} else if m.Place == reported {
			m.Excerpt = excerpt(readHeader(reported.File), line, column)
		}
		all = append(all, m)
	}
	return all
}

// Locate turns a place as a compiler reports it into one that the user knows.
// If the compiler gave no line, the result is the user's file as a whole.
func (s Source) Locate(reported Place) Place {
	file := cmp.Or(s.Origin.File, "<source>")
	line := s.ownLine(reported)
	switch {
	case reported.Line == 0:
		return Place{File: file}
	case line == 0 && sourceNamePattern().MatchString(reported.File):
		return Place{File: "<defines>"}
	case line == 0:
		return reported
	}
	at := Place{file, line + max(s.Origin.Line, 1) - 1, reported.Column}
	if line == 1 && at.Column > 0 {
		at.Column += max(s.Origin.Column, 1) - 1
	}
	return at
}

// ownLine returns the line of s.Text that a compiler means, or 0 if it means the prelude or another file.
func (s Source) ownLine(reported Place) int {
	switch {
	case strings.HasSuffix(reported.File, NameAfterPrelude):
		return reported.Line
	case sourceNamePattern().MatchString(reported.File): // This compiler ignores #line.
		return max(reported.Line-strings.Count(s.Prelude, "\n"), 0)
	}
	return 0
}

// maxHeader is how much of a header is read for an excerpt.
const maxHeader = 16 << 20

// readHeader returns what can be read of a file. A message is of use without its excerpt, so it reports no error.
func readHeader(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxHeader))
	return string(text)
}

func excerpt(source string, line, column int) string {
	number := 0
	for text := range strings.Lines(source) {
		number++
		if number != line {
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

// WithoutRemarks drops LLVM's remarks, which have no place, from the log of a failed link. PoCL adds those of every
// earlier build.
func WithoutRemarks(log string) string {
	lines := slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool {
		line = strings.TrimPrefix(line, "remark: ")
		return strings.HasPrefix(line, "<unknown>:0:0: ") || strings.HasPrefix(line, "ignoring debug info")
	})
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
