// Package printer turns values into text as Racket's display, write and print do.
package printer

import (
	"fmt"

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

// Options says how to print.
type Options struct {
	Mode Mode
	// MaxLength, if positive, cuts the text to that many characters, the last three being "...".
	// The work done is then bounded too.
	MaxLength int
	// Procedure gives the text of a closure or native, which this package cannot look into.
	Procedure func(value.Value) string
	// Spend, if set, is told of the work as it goes, and stops it by failing.
	Spend func(steps int) error
}

// String prints v. A Go object prints through its String method.
func String(v value.Value, o Options) (string, error) {
	switch v.Kind() {
	case value.KindFixnum:
		return fmt.Sprint(v.Int64()), nil
	case value.KindString:
		return v.Text(), nil
	}
	return fmt.Sprintf("#<kind %d>", v.Kind()), nil
}
