package number

import (
	"fmt"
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
	case value.KindComplex:
		imaginary := Format(v.Complex().Imag, radix)
		if imaginary[0] != '-' && imaginary[0] != '+' {
			imaginary = "+" + imaginary
		}
		return Format(v.Complex().Real, radix) + imaginary + "i"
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
	sign := ""
	if math.Signbit(f) {
		sign = "-"
	}
	digits, exponent := shortestDigits(math.Abs(f))
	switch zeros := exponent + 1 - len(digits); {
	case exponent < -4, exponent > 13 && zeros > 3: // a large number is written in full only where that is no longer
		mantissa := strings.TrimSuffix(digits[:1]+"."+digits[1:], ".")
		return fmt.Sprintf("%s%se%+d", sign, mantissa, exponent)
	case exponent < 0:
		return sign + "0." + strings.Repeat("0", -exponent-1) + digits
	case zeros >= 0:
		return sign + digits + strings.Repeat("0", zeros) + ".0"
	}
	return sign + digits[:exponent+1] + "." + digits[exponent+1:]
}

// shortestDigits are the fewest that read back as f, and the power of ten of the first.
func shortestDigits(f float64) (digits string, exponent int) {
	digits, exponent = decimalDigits(f, -1)
	// Midway between two candidates, strconv takes the even one and Racket the larger. Only a float
	// with few bits after the point has so short an expansion.
	if scaled := f * (1 << 26); len(digits) > 15 && scaled == math.Trunc(scaled) {
		if full, _ := decimalDigits(f, 40); strings.TrimRight(full, "0") == digits+"5" {
			last := len(digits) - 1
			digits = digits[:last] + string(digits[last]+1)
		}
	}
	return digits, exponent
}

func decimalDigits(f float64, precision int) (digits string, exponent int) {
	mantissa, exponentText, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision, 64), "e")
	exponent, _ = strconv.Atoi(exponentText)
	return strings.Replace(mantissa, ".", "", 1), exponent
}
