package number

import (
	"strings"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// A complexNumeral is a complex number as written: 1+2i, -i or the polar 1@2.
type complexNumeral struct {
	first, second numeral
	polar         bool
}

// scanComplex reads text, which is no real number, as a complex one.
func scanComplex(text string, radix int) (z complexNumeral, ok bool) {
	if z.second, ok = scanImaginary(text, radix); ok {
		return z, true // an empty numeral is 0
	}
	first, rest, ok := scanReal(text, radix)
	if !ok {
		return z, false
	}
	z.first = first
	if rest, z.polar = strings.CutPrefix(rest, "@"); z.polar {
		z.second, rest, ok = scanReal(rest, radix)
		return z, ok && rest == ""
	}
	z.second, ok = scanImaginary(rest, radix)
	return z, ok
}

// scanImaginary reads a sign, a real number that may be left out, and i.
func scanImaginary(text string, radix int) (n numeral, ok bool) {
	unsigned, signed, negative := cutSign(text)
	if signed && strings.EqualFold(unsigned, "i") {
		return numeral{negative: negative, digits: "1"}, true
	}
	n, rest, ok := scanReal(text, radix)
	return n, ok && signed && strings.EqualFold(rest, "i")
}

func (how Notation) convertComplex(z complexNumeral, radix int, exactness byte) (value.Value, error) {
	first, firstErr := how.convert(z.first, radix, exactness)
	second, secondErr := how.convert(z.second, radix, exactness)
	switch {
	case firstErr != nil:
		return value.False, firstErr
	case secondErr != nil:
		return value.False, secondErr
	case !z.polar:
		return Rectangular(first, second), nil
	}
	result := Polar(first, second)
	if exactness != 'e' {
		return result, nil
	}
	if !IsFinite(result) {
		return value.False, ErrNoExact
	}
	return Exact(result), nil
}
