// Package advice lets an error say what to call or pass, in the language of whoever reads it.
//
// Such an error has a [Phrase] among the arguments of [Errorf]. It reads as advice for the Go package array, until
// [Reword] puts another language's words in place of the phrases.
package advice

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Phrase names something that a user can write. Its text is Go's word for it, with a verb if it takes a value.
type Phrase string

// The phrases for operations.
const (
	Copy        Phrase = "Copy"
	CopyTo      Phrase = "CopyTo"
	Convert     Phrase = "Convert to %s"
	MatMul      Phrase = "MatMul"
	FieldOrView Phrase = "Field or ViewAs"
	OwnContext  Phrase = "the context of the device's Queue"
	Struct      Phrase = "a Go struct and TypeOf"
	Load        Phrase = "Load"
	LoadArchive Phrase = "LoadArchive"
	Global      Phrase = "the range's Global"
	Offset      Phrase = "its Offset"
	Over        Phrase = "Over"
	Sizes       Phrase = "a Global of %d"
)

// The phrases for the options of reading a file.
const (
	Type      Phrase = "As"
	Columns   Phrase = "Columns"
	SkipRows  Phrase = "SkipRows(%d)"
	LeaveOut  Phrase = "LeaveOutRows(%d)"
	Header    Phrase = "Header(%t)"
	Comments  Phrase = "Comments(%t)"
	Delimiter Phrase = "Delimiter(%q)"
	Decimal   Phrase = "Decimal(%q)"
)

// With gives the phrase with its value.
func (p Phrase) With(value any) fmt.Stringer { return filled{p, value} }

type filled struct {
	phrase Phrase
	value  any
}

func (f filled) String() string { return fmt.Sprintf(string(f.phrase), f.value) }

// Errorf is fmt.Errorf for arguments that may be phrases, or other results of Errorf.
func Errorf(format string, args ...any) error {
	return &phrased{fmt.Errorf(format, args...), format, args}
}

type phrased struct {
	error
	format string
	args   []any
}

func (e *phrased) Unwrap() error { return e.error }

// A Language gives its words for a phrase. value is nil if the phrase takes none.
type Language func(p Phrase, value any) string

// Reword gives err with the words of a language for its phrases. The result wraps err, unless nothing changes.
func Reword(err error, say Language) error {
	inner, found := errors.AsType[*phrased](err)
	if !found {
		return err
	}
	args, changed := slices.Clone(inner.args), false
	for i, arg := range args {
		switch arg := arg.(type) {
		case Phrase:
			args[i], changed = say(arg, nil), true
		case filled:
			args[i], changed = say(arg.phrase, arg.value), true
		case error:
			cause := Reword(arg, say)
			args[i], changed = cause, changed || cause.Error() != arg.Error()
		}
	}
	if !changed {
		return err
	}
	// The errors around inner have only its text, which they got when they were made.
	return &reworded{strings.Replace(err.Error(), inner.Error(), fmt.Errorf(inner.format, args...).Error(), 1), err}
}

type reworded struct {
	text  string
	cause error
}

func (e *reworded) Error() string { return e.text }

func (e *reworded) Unwrap() error { return e.cause }
