// Package regex is Racket's regular expressions: the #rx and #px notations, over characters or
// bytes. It matches by backtracking, and reports its work so that a script can be stopped in it.
package regex

import (
	"strings"

	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Pattern is the text of a regular expression, and how to read it.
type Pattern struct {
	Source string
	Perl   bool // the notation of #px
	Bytes  bool // it stands for bytes, not for characters
}

// A Regexp is a compiled Pattern. It does not change, so it can be shared.
type Regexp struct {
	Pattern
	// Groups counts the parentheses that capture.
	Groups int

	code  []instruction
	slots int
}

// Compile fails with a description of what is wrong with p.
func Compile(p Pattern) (*Regexp, error) {
	tree, groups, err := parse(p)
	if err != nil {
		return nil, err
	}
	re := &Regexp{Pattern: p, Groups: groups, slots: 2 * (groups + 1)}
	re.subroutine(tree)
	return re, nil
}

// Quote is the source that matches just text, in either notation.
func Quote(text string) string {
	var quoted strings.Builder
	for i := range len(text) {
		if strings.IndexByte(`\^$.|?*+()[]{}`, text[i]) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(text[i])
	}
	return quoted.String()
}

// SourceValue is the source as a string or a byte string, for object-name.
func (re *Regexp) SourceValue() value.Value {
	if re.Bytes {
		return (&value.Bytes{Data: []byte(re.Source), Immutable: true}).Value()
	}
	return value.ImmutableString(re.Source)
}

func (re *Regexp) String() string {
	source, _ := printer.String(re.SourceValue(), printer.Options{Mode: printer.Write})
	if re.Perl {
		return "#px" + source
	}
	return "#rx" + source
}

// EqualTo and HashText make regexps of one Pattern equal?.
func (re *Regexp) EqualTo(other any) bool {
	o, ok := other.(*Regexp)
	return ok && o.Pattern == re.Pattern
}

// HashText is explained at EqualTo.
func (re *Regexp) HashText() string { return re.Source }
