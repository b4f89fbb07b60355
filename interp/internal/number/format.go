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
	format := byte('f')
	if size := math.Abs(f); size >= 1e21 || size < 1e-7 && size != 0 {
		format = 'e'
	}
	text := strconv.FormatFloat(f, format, -1, 64)
	if format == 'f' && !strings.Contains(text, ".") {
		return text + ".0"
	}
	return text
}
