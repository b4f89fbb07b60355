// Package printer turns values into text as Racket's display, write and print do. It never
// recurses, so data may be of any depth, or cyclic.
package printer

import (
	"math"
	"unicode/utf8"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Mode is one of Racket's three ways to print.
type Mode uint8

// The modes.
const (
	Display Mode = iota
	Write
	Print
)

// MaxBytes is the longest text that one value may print as. Shared parts print each time they are
// met, so a small value can ask for more than any memory holds.
const MaxBytes = 1 << 28

// Options says how to print.
type Options struct {
	Mode Mode
	// Quoted, under Print, leaves out the quote, as inside quoted data.
	Quoted bool
	// MaxLength, if positive, cuts the text to that many characters, the last three being "...".
	// The work done is then bounded too.
	MaxLength int
	// Width, if positive, breaks what does not fit that many columns into indented lines.
	Width int
	// Brief is for people at a prompt: long collections and strings are cut short, with a note of
	// their size, and short elements share lines.
	Brief bool
	// InError is for a message, in which a Go object says what it is and not what it holds.
	InError bool
	// Procedure gives the text of a closure or native, which this package cannot look into.
	Procedure func(value.Value) string
	// Custom, if set, gives the text of a struct whose type has a CustomWrite.
	Custom func(v value.Value, mode Mode, quoted bool) (string, error)
	// Spend, if set, is told of the work as it goes, and stops it by failing.
	Spend func(steps int) error
}

// A Composite is a Go object that prints its parts: as (name part ...) under Print, and otherwise
// as #<name: part ...>.
type Composite interface {
	value.Container
	ConstructorName() string
}

// What Brief shows.
const (
	briefElements   = 100  // of one collection
	briefValues     = 2000 // in all
	briefCharacters = 4000 // of one string
)

// limits is how much of a value is looked at.
type limits struct{ elements, values, characters int }

func (o *Options) limits() limits {
	switch {
	case o.MaxLength > 0:
		return limits{o.MaxLength + 1, o.MaxLength + 1, o.MaxLength + 1}
	case o.Brief:
		return limits{briefElements, briefValues, briefCharacters}
	}
	return limits{math.MaxInt, math.MaxInt, math.MaxInt}
}

// String prints v. A Go object prints through its String method, or under Display through its
// DisplayString method if it has one, and likewise BriefString under Brief and Summary under InError.
func String(v value.Value, o Options) (string, error) {
	if o.Mode == Display && v.Is(value.KindString) && o.MaxLength <= 0 && !o.Brief {
		return v.Text(), nil
	}
	text, err := Append(nil, v, o)
	return unsafe.String(unsafe.SliceData(text), len(text)), err
}

// Append is String onto the end of text.
func Append(text []byte, v value.Value, o Options) ([]byte, error) {
	p := printer{Options: o, limits: o.limits(), text: text, start: len(text)}
	if err := p.print(v); err != nil {
		return text, err
	}
	if len(p.marks) > 0 {
		p.text = append(p.text[:p.start:p.start], layOut(p.text[p.start:], p.marks, o.Width, o.Brief)...)
	}
	if o.MaxLength > 0 {
		p.cut()
	}
	return p.text, nil
}

func (p *printer) cut() {
	const dots = "..."
	if utf8.RuneCount(p.text[p.start:]) <= p.MaxLength {
		return
	}
	end := p.start
	for range p.MaxLength - len(dots) {
		_, size := utf8.DecodeRune(p.text[end:])
		end += size
	}
	p.text = append(p.text[:end], dots[:min(len(dots), p.MaxLength)]...)
}

// step counts one value, and now and then lets the caller stop the work.
func (p *printer) step() error {
	const batch = 256
	if p.visited++; p.visited > MaxBytes || len(p.text)-p.start > MaxBytes {
		return exn.New(exn.OutOfMemory, "out of memory: the value would print as more than %d bytes", MaxBytes)
	}
	if p.visited%batch == 0 && p.Spend != nil {
		return p.Spend(batch)
	}
	return nil
}
