package text

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

const fittingKeywords = " [#:separator separator:string] [#:width width:index|false] [#:max-width most:real] [#:min-width least:index]" +
	" [#:limit-marker marker:string] [#:limit-prefix? keep-end?] [#:align align:alignment=left] [#:pad-string pad:non-empty-string]" +
	" [#:left-pad-string left:non-empty-string] [#:right-pad-string right:non-empty-string]"

// The places of those keywords among the arguments.
const (
	separatorArg = iota
	widthArg
	maxWidthArg
	minWidthArg
	markerArg
	keepEndArg
	alignArg
	padArg
	leftPadArg
	rightPadArg
	firstValueArg
)

// A converter is one of ~a and its kin.
type converter struct {
	mode              printer.Mode
	separator, marker string
	maxLength         int
}

func formatDecls() []library.Decl {
	const fitting = ", joins the texts, and cuts or pads the result to a width."
	declare := func(name, doc, example string, c converter) library.Decl {
		return fn("("+name+fittingKeywords+" v ...) -> string", doc, example, c.convert)
	}
	short := func(name, base, result string, c converter) library.Decl {
		c.maxLength = port.ErrorPrintWidth
		return declare(name, "Is "+base+", with each value cut to the 256 characters of an error message.", "("+name+` 'a "b") => `+result, c)
	}
	displayed := converter{mode: printer.Display}
	written := converter{mode: printer.Write, separator: " ", marker: "..."}
	printed := converter{mode: printer.Print, separator: " ", marker: "..."}
	return []library.Decl{
		declare("~a", "Displays each value"+fitting, `(~a "n=" 7 #:min-width 5 #:align 'right) => "  n=7"`, displayed),
		declare("~s", "Writes each value"+fitting, `(~s 'a "b") => "a \"b\""`, written),
		declare("~v", "Prints each value"+fitting, `(~v '(1 2 3 4) #:max-width 7) => "'(1 ..."`, printed),
		short("~e", "~v", `"'a \"b\""`, printed),
		short("~.a", "~a", `"ab"`, displayed),
		short("~.s", "~s", `"a \"b\""`, written),
		short("~.v", "~v", `"'a \"b\""`, printed),
	}
}

func (c converter) convert(m *vm.Machine, args []value.Value) (value.Value, error) {
	options := port.Options(m, c.mode)
	options.MaxLength = c.maxLength
	text := make([]byte, 0, 32)
	for i, v := range args[firstValueArg:] {
		if i > 0 {
			text = append(text, textOr(args[separatorArg], c.separator)...)
		}
		err := m.Reserve(len(text), 1)
		if err == nil {
			text, err = printer.Append(text, v, options)
		}
		if err != nil {
			return value.Void, err
		}
	}
	return c.fit(m, asString(text), args)
}

func (c converter) fit(m *vm.Machine, s value.Value, args []value.Value) (value.Value, error) {
	most, least := intOr(args[widthArg], math.MaxInt), intOr(args[minWidthArg], intOr(args[widthArg], 0))
	if limit := args[maxWidthArg]; limit == value.Float(math.Inf(1)) {
		most = math.MaxInt
	} else if limit != value.Absent {
		if most = intOr(limit, -1); most < 0 {
			return value.Void, vm.WrongType("(or/c exact-nonnegative-integer? +inf.0)", limit)
		}
	}
	if most == math.MaxInt && least == 0 {
		return s, nil
	}
	text, length := s.Text(), s.Str().Len()
	marker := textOr(args[markerArg], c.marker)
	kept := most - utf8.RuneCountInString(marker)
	switch {
	case least > most:
		return value.Void, exn.New(exn.Contract, "the minimum width is more than the maximum\n  minimum: %d\n  maximum: %d", least, most)
	case length <= most:
	case kept < 0:
		return value.Void, exn.New(exn.Contract, "the limit marker is longer than the maximum width\n  marker: %q\n  maximum: %d", marker, most)
	case args[keepEndArg].IsSet():
		return value.NewString(marker + s.Str().Sub(length-kept, length)), nil
	default:
		return value.NewString(s.Str().Sub(0, kept) + marker), nil
	}
	missing, before := max(least-length, 0), 0
	if err := m.Reserve(missing, runeSize); err != nil {
		return value.Void, err
	}
	switch symbolName(args[alignArg]) {
	case "right":
		before = missing
	case "center":
		before = missing / 2
	}
	pad := textOr(args[padArg], " ")
	return value.NewString(leftPadding(textOr(args[leftPadArg], pad), before) + text + rightPadding(textOr(args[rightPadArg], pad), missing-before)), nil
}

// leftPadding is length characters that start with a whole pad.
func leftPadding(pad string, length int) string {
	chars := []rune(pad)
	return strings.Repeat(pad, length/len(chars)) + string(chars[:length%len(chars)])
}

// rightPadding is length characters that end with a whole pad.
func rightPadding(pad string, length int) string {
	chars := []rune(pad)
	return string(chars[len(chars)-length%len(chars):]) + strings.Repeat(pad, length/len(chars))
}
