// Package source holds the text of scripts and positions within it.
package source

import (
	"fmt"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// A File is the text of one script, or of one entry at the prompt.
type File struct {
	Name string
	Text string
	// LinesBefore counts the lines that came before Text in the stream that it is part of.
	LinesBefore int
	// Library marks Lisp that ships with a module. Errors point past it, to the user's call.
	Library bool

	indexOnce  sync.Once
	lineStarts []int
}

// A Pos is a byte offset in a File. The zero Pos is unknown.
type Pos struct {
	File   *File
	Offset int
}

// InScript reports whether p is in text that the user wrote.
func (p Pos) InScript() bool { return p.File != nil && !p.File.Library }

// LineColumn counts both from 1, the column in characters. An unknown position gives zeros.
func (p Pos) LineColumn() (line, column int) {
	if p.File == nil {
		return 0, 0
	}
	line, start := p.line()
	return p.File.LinesBefore + line, utf8.RuneCountInString(p.File.Text[start:p.Offset]) + 1
}

// LineText is the line that holds p, without its newline.
func (p Pos) LineText() string {
	if p.File == nil {
		return ""
	}
	_, start := p.line()
	text, _, _ := strings.Cut(p.File.Text[start:], "\n")
	return text
}

func (p Pos) String() string {
	if p.File == nil {
		return "?"
	}
	line, column := p.LineColumn()
	return fmt.Sprintf("%s:%d:%d", p.File.Name, line, column)
}

func (p Pos) line() (number, start int) {
	f := p.File
	f.indexOnce.Do(func() {
		f.lineStarts = []int{0}
		for i := range len(f.Text) {
			if f.Text[i] == '\n' {
				f.lineStarts = append(f.lineStarts, i+1)
			}
		}
	})
	number = sort.SearchInts(f.lineStarts, p.Offset+1)
	return number, f.lineStarts[number-1]
}
