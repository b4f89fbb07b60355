package text

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// maxPrecision keeps one call of ~r short, as nothing can interrupt its arithmetic.
const maxPrecision = 100_000

func realFormatDecls() []library.Decl {
	return []library.Decl{fn("(~r x [#:sign sign] [#:base base=10] [#:precision precision=6] [#:notation notation:symbol|procedure=positional]"+
		" [#:format-exponent exponent:false|string|procedure] [#:min-width least:index=1] [#:pad-string pad:non-empty-string]"+
		" [#:groups groups:list] [#:group-sep group-sep:string] [#:decimal-sep decimal-sep:string]) -> string",
		"Formats a finite number with at most precision digits after the point, or with exactly n for '(= n). "+
			"The notation is 'positional or 'exponential; the sign is #f, '+, '++, 'parens or a list of three marks; a base of '(up 16) has capitals.",
		`(~r 3.14159 #:precision 2 #:min-width 6) => "  3.14"`, formatReal)}
}

// A realFormat is how the digits of a number are wanted.
type realFormat struct {
	base, precision   int
	capitals, allKept bool
	groups            []int
	groupSep, point   string
}

func formatReal(m *vm.Machine, args []value.Value) (value.Value, error) {
	x, sign, notation, exponentStyle, least, pad := args[0], args[1], args[4], args[5], intOr(args[6], 1), textOr(args[7], " ")
	if !x.IsReal() || !number.IsFinite(x) {
		return value.Void, vm.WrongType("rational?", x)
	}
	f, err := newRealFormat(args[2].Or(value.Int(10)), args[3].Or(value.Int(6)), args[8])
	if err != nil {
		return value.Void, err
	}
	f.groupSep, f.point = textOr(args[9], ""), textOr(args[10], ".")
	before, after, err := signMarks(sign, x)
	if err == nil && notation.IsProcedure() {
		notation, err = m.Apply(notation, x)
	}
	if err == nil {
		err = m.Reserve(least, runeSize)
	}
	var digits string
	switch {
	case err != nil:
	case notation == value.Absent, symbolName(notation) == "positional":
		digits = f.positional(x)
	case symbolName(notation) == "exponential":
		digits, err = f.exponential(m, x, exponentStyle)
	default:
		err = vm.WrongType("(or/c 'positional 'exponential)", notation)
	}
	if err != nil {
		return value.Void, err
	}
	return value.NewString(before + leftPadding(pad, max(least-utf8.RuneCountInString(digits), 0)) + digits + after), nil
}

// untag reads n or (tag n), and gives -1 for anything else.
func untag(v value.Value, tag string) (n int, tagged bool) {
	if items := v.Slice(); len(items) == 2 && symbolName(items[0]) == tag {
		return intOr(items[1], -1), true
	}
	return intOr(v, -1), false
}

func newRealFormat(base, precision, groups value.Value) (f realFormat, err error) {
	if f.base, f.capitals = untag(base, "up"); f.base < 2 || f.base > 36 {
		return f, vm.WrongType("(or/c (integer-in 2 36) (list/c 'up (integer-in 2 36)))", base)
	}
	if f.precision, f.allKept = untag(precision, "="); f.precision < 0 {
		return f, vm.WrongType("(or/c exact-nonnegative-integer? (list/c '= exact-nonnegative-integer?))", precision)
	}
	if f.precision > maxPrecision {
		return f, exn.New(exn.Contract, "the precision is more than the limit of %d digits\n  given: %d", maxPrecision, f.precision)
	}
	for size := range groups.Or(value.List(value.Int(3))).Elements {
		f.groups = append(f.groups, intOr(size, 0))
	}
	if len(f.groups) == 0 || slices.Min(f.groups) <= 0 {
		return f, vm.WrongType("(non-empty-listof exact-positive-integer?)", groups)
	}
	return f, nil
}

// signMarks gives what goes before and after the digits of x.
func signMarks(style, x value.Value) (before, after string, err error) {
	place := 1 - number.Sign(x) // among the marks for positive, zero and negative
	if x.IsFlonum() && math.Signbit(x.Float()) {
		place = 2
	}
	switch name := symbolName(style); {
	case !style.IsSet():
		return [...]string{"", "", "-"}[place], "", nil
	case name == "+":
		return [...]string{"+", "", "-"}[place], "", nil
	case name == "++":
		return [...]string{"+", "+", "-"}[place], "", nil
	case name == "parens":
		return [...]string{"", "", "("}[place], [...]string{"", "", ")"}[place], nil
	}
	if marks := style.Slice(); len(marks) == 3 {
		if marks[place].Is(value.KindString) {
			return marks[place].Text(), "", nil
		}
		if both := marks[place].Slice(); len(both) == 2 && isListOf(value.KindString)(marks[place]) {
			return both[0].Text(), both[1].Text(), nil
		}
	}
	return "", "", vm.WrongType("(or/c #f '+ '++ 'parens (list/c mark mark mark))", style)
}

// power is the base to the nth.
func (f realFormat) power(n int) *big.Rat {
	p := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(int64(f.base)), big.NewInt(int64(max(n, -n))), nil))
	if n < 0 {
		p.Inv(p)
	}
	return p
}

func floor(r *big.Rat) *big.Int { return new(big.Int).Quo(r.Num(), r.Denom()) }

func roundHalfUp(r *big.Rat) *big.Int { return floor(new(big.Rat).Add(r, big.NewRat(1, 2))) }

func (f realFormat) digits(n *big.Int) string {
	if f.capitals {
		return strings.ToUpper(n.Text(f.base))
	}
	return n.Text(f.base)
}

// withFraction puts the point and the digits of fraction that are wanted after whole.
func (f realFormat) withFraction(whole, fraction string) string {
	if !f.allKept {
		if fraction = strings.TrimRight(fraction, "0"); fraction == "" {
			return whole
		}
	}
	return whole + f.point + fraction
}

func (f realFormat) positional(x value.Value) string {
	size, unit := new(big.Rat).Abs(number.ToRat(x)), f.power(f.precision)
	whole := floor(size)
	fraction := size.Sub(size, new(big.Rat).SetInt(whole))
	scaled := new(big.Rat).Mul(fraction, unit)
	if x.IsFlonum() {
		// Racket scales a float's fraction in floating point, which decides how near-ties round.
		part, _ := fraction.Float64()
		factor, _ := unit.Float64()
		if product := part * factor; product-product == 0 {
			scaled.SetFloat64(math.Floor(float64(product) + 0.5))
		}
	}
	rounded := roundHalfUp(scaled)
	if rounded.Cmp(unit.Num()) >= 0 {
		whole.Add(whole, big.NewInt(1))
		rounded.SetInt64(0)
	}
	// Adding the unit keeps the leading zeros of the fraction, behind a 1.
	return f.withFraction(f.grouped(f.digits(whole)), f.digits(rounded.Add(rounded, unit.Num()))[1:])
}

// grouped separates digits from the right. The last size in groups is for the rightmost group, and
// the first repeats.
func (f realFormat) grouped(digits string) string {
	var groups []string
	for i := len(f.groups) - 1; len(digits) > 0; i = max(i-1, 0) {
		cut := max(len(digits)-f.groups[i], 0)
		digits, groups = digits[:cut], append(groups, digits[cut:])
	}
	slices.Reverse(groups)
	return strings.Join(groups, f.groupSep)
}

func (f realFormat) exponential(m *vm.Machine, x, style value.Value) (string, error) {
	digits, exponent := strings.Repeat("0", f.precision+1), 0
	if size := new(big.Rat).Abs(number.ToRat(x)); size.Sign() != 0 {
		exponent = len(size.Num().Text(f.base)) - len(size.Denom().Text(f.base))
		if size.Cmp(f.power(exponent)) < 0 {
			exponent--
		}
		digits = f.digits(roundHalfUp(size.Mul(size, f.power(f.precision-exponent))))
		exponent += len(digits) - (f.precision + 1) // rounding up may have added a digit
	}
	significand := f.withFraction(digits[:1], digits[1:f.precision+1])
	if style.IsProcedure() {
		suffix, err := m.Apply(style, value.Int(exponent))
		if err == nil && !suffix.Is(value.KindString) {
			err = vm.WrongType("string?", suffix)
		}
		return significand + textOr(suffix, ""), err
	}
	marker := "e"
	if f.base != 10 {
		marker = fmt.Sprintf("*%d^", f.base)
	}
	return fmt.Sprintf("%s%s%+03d", significand, textOr(style, marker), exponent), nil
}
