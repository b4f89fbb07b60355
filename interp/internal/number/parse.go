package number

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// Why text gives no number. All but ErrSyntax mean that it is written as one, and so is no symbol.
var (
	ErrSyntax      = errors.New("bad number")
	ErrZeroDivisor = errors.New("division by zero")
	ErrNoExact     = errors.New("no exact representation")
)

// Read converts Racket's notation for a number. A prefix such as #x overrides radix.
func Read(text string, radix int) (value.Value, error) { return Notation{Radix: radix}.Read(text) }

// A Notation says how to read a number that has no prefix to say otherwise.
type Notation struct {
	Radix         int
	DecimalsExact bool
	// Spend, if set, can stop the conversion of a huge number, as for Await.
	Spend func(steps int) error
}

// Read converts text.
func (how Notation) Read(text string) (value.Value, error) {
	radix := how.Radix
	if text == "" || digitValue(text[0]) >= radix && !strings.Contains("+-.#", text[:1]) {
		return value.False, ErrSyntax
	}
	var exactness byte
	for radixGiven := false; len(text) > 1 && text[0] == '#'; text = text[2:] {
		letter := lower(text[1])
		switch i := strings.IndexByte("bodx", letter); {
		case i >= 0 && !radixGiven:
			radix, radixGiven = [...]int{2, 8, 10, 16}[i], true
		case (letter == 'e' || letter == 'i') && exactness == 0:
			exactness = letter
		default:
			return value.False, ErrSyntax
		}
	}
	if n, rest, ok := scanReal(text, radix); ok && rest == "" {
		return how.convert(n, radix, exactness)
	}
	if z, ok := scanComplex(text, radix); ok {
		return how.convertComplex(z, radix, exactness)
	}
	return value.False, ErrSyntax
}

// convert gives the value of n. exactness is the letter of a prefix #e or #i, or 0.
func (how Notation) convert(n numeral, radix int, exactness byte) (value.Value, error) {
	if how.DecimalsExact && exactness == 0 && n.special == 0 {
		exactness = 'e'
	}
	const mostBitsPerDigit, short = 4, 10_000
	size := mostBitsPerDigit * (len(n.digits) + len(n.denominator) + min(max(n.exponent, -n.exponent), MaxBits))
	if how.Spend != nil && size > short {
		return n.await(how.Spend, size, radix, exactness)
	}
	return n.value(radix, exactness)
}

func (n numeral) await(spend func(int) error, size, radix int, exactness byte) (value.Value, error) {
	return Await(spend, size, func() (value.Value, error) { return n.value(radix, exactness) })
}

// A numeral is a real number as written: digits / denominator * radix^exponent.
type numeral struct {
	signed, negative, inexact bool
	special                   float64 // an infinity or NaN, if not 0
	digits, denominator       string
	exponent                  int
}

func scanReal(text string, radix int) (n numeral, rest string, ok bool) {
	rest, n.signed, n.negative = cutSign(text)
	if n.signed && len(rest) >= 5 && rest[3] == '.' && (rest[4] == '0' || lower(rest[4]) == 'f') {
		switch strings.ToLower(rest[:3]) {
		case "inf":
			n.special = math.Inf(1)
			return n, rest[5:], true
		case "nan":
			n.special, n.negative = math.Float64frombits(0x7ff8<<48), false
			return n, rest[5:], true
		}
	}
	n.digits, rest = cutDigits(rest, radix)
	padded := n.digits != "" && strings.HasPrefix(rest, "#")
	rest = n.cutPadding(&n.digits, rest)
	switch {
	case strings.HasPrefix(rest, "/"):
		if n.denominator, rest = cutDigits(rest[1:], radix); n.denominator == "" {
			return n, rest, false
		}
		rest = n.cutPadding(&n.denominator, rest)
	case strings.HasPrefix(rest, "."):
		whole := len(n.digits)
		if rest = rest[1:]; !padded {
			var fraction string
			fraction, rest = cutDigits(rest, radix)
			n.digits += fraction
		}
		rest = n.cutPadding(&n.digits, rest)
		n.inexact, n.exponent = true, whole-len(n.digits)
	}
	if rest != "" && digitValue(rest[0]) >= radix && strings.IndexByte("edfsl", lower(rest[0])) >= 0 {
		unsigned, _, negative := cutSign(rest[1:])
		var digits string
		if digits, rest = cutDigits(unsigned, radix); digits == "" {
			return n, rest, false
		}
		exponent, _ := strconv.ParseInt(digits, radix, 40) // out of range gives the largest, which is as good
		if negative {
			exponent = -exponent
		}
		n.inexact, n.exponent = true, n.exponent+int(exponent)
	}
	return n, rest, n.digits != ""
}

// cutPadding reads the # signs that may stand for the last digits of an inexact number.
func (n *numeral) cutPadding(digits *string, text string) (rest string) {
	if rest = strings.TrimLeft(text, "#"); *digits == "" || len(rest) == len(text) {
		return text
	}
	*digits += strings.Repeat("0", len(text)-len(rest))
	n.inexact = true
	return rest
}

func cutSign(text string) (rest string, signed, negative bool) {
	if text != "" && (text[0] == '+' || text[0] == '-') {
		return text[1:], true, text[0] == '-'
	}
	return text, false, false
}

func cutDigits(text string, radix int) (digits, rest string) {
	i := 0
	for i < len(text) && digitValue(text[i]) < radix {
		i++
	}
	return text[:i], text[i:]
}

func digitValue(c byte) int {
	switch c = lower(c); {
	case '0' <= c && c <= '9':
		return int(c - '0')
	case 'a' <= c && c <= 'z':
		return int(c-'a') + 10
	}
	return math.MaxInt
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func (n *numeral) value(radix int, exactness byte) (value.Value, error) {
	n.digits = strings.TrimLeft(n.digits, "0")
	if exactness == 'e' || exactness == 0 && !n.inexact && n.special == 0 {
		return n.exact(radix)
	}
	f, err := n.magnitude(radix)
	if n.negative {
		f = -f
	}
	return value.Float(f), err
}

func (n *numeral) dividesByZero() bool {
	return n.denominator != "" && strings.TrimLeft(n.denominator, "0") == ""
}

func (n *numeral) exact(radix int) (value.Value, error) {
	switch {
	case n.special != 0:
		return value.False, ErrNoExact
	case n.dividesByZero():
		return value.False, ErrZeroDivisor
	case n.digits == "":
		return value.Int(0), nil
	case n.denominator == "" && n.exponent == 0 && len(n.digits) < 64:
		if small, err := strconv.ParseInt(n.digits, radix, 64); err == nil {
			if n.negative {
				small = -small
			}
			return value.Int(small), nil
		}
	}
	num, den, err := n.fraction(radix)
	if err != nil {
		return value.False, err
	}
	if n.negative {
		num.Neg(num)
	}
	return reduce(num, den)
}

func (n *numeral) magnitude(radix int) (float64, error) {
	// Beyond this many places from the point, a number in any radix is infinite or zero as a float.
	const farthest = 1100
	switch place := len(n.digits) - len(strings.TrimLeft(n.denominator, "0")) + n.exponent; {
	case n.special != 0:
		return n.special, nil
	case n.digits == "" && n.dividesByZero():
		return math.NaN(), nil
	case n.dividesByZero(), n.digits != "" && place > farthest:
		return math.Inf(1), nil
	case n.digits == "", place < -farthest:
		return 0, nil
	case radix == 10 && n.denominator == "":
		f, _ := strconv.ParseFloat("."+n.digits+"e"+strconv.Itoa(place), 64) // out of range gives an infinity
		return f, nil
	}
	num, den, err := n.fraction(radix)
	if err != nil {
		return 0, err
	}
	f, _ := rawFraction(num, den).Float64()
	return f, nil
}

// rawFraction makes num/den as it stands, for den > 0: SetFrac would look for a common divisor.
func rawFraction(num, den *big.Int) *big.Rat {
	r := new(big.Rat).SetInt(num)
	r.Denom().Set(den)
	return r
}

func (n *numeral) fraction(radix int) (num, den *big.Int, err error) {
	up, down := max(n.exponent, 0), max(-n.exponent, 0)
	if float64(max(len(n.digits)+up, len(n.denominator)+down)-1)*math.Log2(float64(radix)) >= MaxBits {
		return nil, nil, ErrTooLarge
	}
	num, den = parseDigits(n.digits, radix), big.NewInt(1)
	if n.denominator != "" {
		den = parseDigits(n.denominator, radix)
	}
	return num.Mul(num, radixPower(radix, up)), den.Mul(den, radixPower(radix, down)), nil
}

// parseDigits splits long text in halves, as big.Int's own conversion takes quadratic time.
func parseDigits(digits string, radix int) *big.Int {
	const short = 2000
	if len(digits) <= short {
		n, _ := new(big.Int).SetString(digits, radix)
		return n
	}
	half := len(digits) / 2
	n := parseDigits(digits[:half], radix)
	return n.Add(n.Mul(n, radixPower(radix, len(digits)-half)), parseDigits(digits[half:], radix))
}

func radixPower(radix, exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(int64(radix)), big.NewInt(int64(exponent)), nil)
}
