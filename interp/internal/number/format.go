package number

import (
	"math"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// Format writes v as Racket does. A float is always written in decimal.
func Format(v value.Value, radix int) string {
	switch v.Kind() {
	case value.KindFixnum:
		return strconv.FormatInt(v.Int64(), radix)
	case value.KindBignum:
		return v.BigInt().Text(radix)
	case value.KindRatnum:
		return v.Rat().Num().Text(radix) + "/" + v.Rat().Denom().Text(radix)
	}
	return formatFloat(v.Float())
}

func formatFloat(f float64) string {
	switch {
	case math.IsNaN(f):
		return "+nan.0"
	case math.IsInf(f, 1):
		return "+inf.0"
	case math.IsInf(f, -1):
		return "-inf.0"
	}
	digits, exponentText, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
	exponent, _ := strconv.Atoi(exponentText)
	_, fraction, _ := strings.Cut(digits, ".")
	// A large number is written in full only where that is no longer.
	if exponent < -4 || exponent > 13 && exponent-len(fraction) > 3 {
		return digits + "e" + exponentText[:1] + strings.TrimLeft(exponentText[1:], "0")
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if exponent >= len(fraction) {
		return text + ".0"
	}
	return text
}
