package arrayfile

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/width"

	"github.com/clrepl/clrepl/internal/dtype"
)

// marks is a set of the decimal marks under which a cell is a number.
type marks uint8

const (
	point marks = 1 << iota
	comma
	eitherMark = point | comma
)

var (
	typography = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", "'", "\u221e", "inf")
	})
	// grouped matches the digits before the decimal mark, in threes (or the Indian twos) with one kind of separator.
	grouped = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d{3})+|(\.\d{3})+|( \d{3})+|('\d{3})+|(,\d\d)+,\d{3})$`)
	})
)

// plain rewrites a cell as Go spells numbers, given its decimal mark. It fails if the cell is no number.
func plain(cell string, mark marks) (string, bool) {
	if mark == point && isPlain(cell) {
		return cell, true
	}
	cell = typography().Replace(width.Fold.String(cell))
	decimal := "."
	if mark == comma {
		decimal = ","
	}
	whole, fraction, hasFraction := strings.Cut(cell, decimal)
	if at := strings.IndexAny(whole, ",. '"); at >= 0 {
		if !grouped().MatchString(whole) {
			return "", false
		}
		whole = strings.ReplaceAll(whole, whole[at:at+1], "")
	}
	if hasFraction {
		whole += "." + fraction
	}
	if strings.EqualFold(whole, "-nan") { // as C prints it
		return "nan", true
	}
	return whole, isPlain(whole)
}

// isPlain reports whether s is a decimal number, an infinity or NaN.
func isPlain(s string) bool {
	_, err := strconv.ParseFloat(s, 64)
	return (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.ContainsAny(s, "xX_")
}

// numberMarks gives the marks under which cell is a number, and whether they give it different values.
func numberMarks(cell string) (possible marks, ambiguous bool) {
	withPoint, ok := plain(cell, point)
	if ok {
		if possible = point; !strings.ContainsAny(cell, ".,") {
			return eitherMark, false
		}
	}
	withComma, ok := plain(cell, comma)
	if ok {
		possible |= comma
	}
	return possible, possible == eitherMark && withPoint != withComma
}

// putNumber stores a number that plain has spelled.
func putNumber(dst []byte, s dtype.Scalar, text string) error {
	if !s.IsFloat() {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return s.PutInt(dst, n)
		}
	}
	bits := 64
	if s == dtype.Float {
		bits = 32 // one rounding, not two
	}
	v, err := strconv.ParseFloat(text, bits)
	if err != nil {
		return s.RangeError(text)
	}
	if !s.IsFloat() && (v >= 1<<53 || v <= -1<<53) && v < 1e20 && v > -1e20 {
		// A float64 has lost digits that a long can hold.
		exact, _ := new(big.Rat).SetString(text)
		switch {
		case exact == nil || !exact.IsInt():
			return fmt.Errorf("%s is not a whole number, which %s needs", text, s)
		case exact.Num().IsInt64():
			return s.PutInt(dst, exact.Num().Int64())
		case exact.Num().IsUint64():
			return s.PutUint(dst, exact.Num().Uint64())
		}
		return s.RangeError(text)
	}
	return s.PutFloat(dst, v)
}
