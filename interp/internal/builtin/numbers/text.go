package numbers

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func textDecls() []library.Decl {
	return []library.Decl{
		{Sig: "(number->string z:number [radix=10])", Doc: "Writes z in radix 2, 8, 10 or 16.",
			Example: `(number->string 255 16) => "ff"`, Fn: numberToString, Quick: quickDecimal},
		decl("(string->number text:string [radix=10] [convert-mode:symbol] [decimal-mode:symbol])",
			"The number that text spells, or #f. With decimal-mode 'decimal-as-exact, 0.1 is 1/10.", `(string->number "1e3") => 1000.0`, stringToNumber),
		decl("(real->decimal-string x:rational [places:index=2])", "Writes x rounded to so many decimal places.", `(real->decimal-string 3.14159 3) => "3.142"`, decimalString),
	}
}

func numberToString(m *vm.Machine, args []value.Value) (value.Value, error) {
	z, radix := args[0], args[1].Or(value.Int(10))
	switch r := radix.Int(); {
	case !radix.IsFixnum() || r != 2 && r != 8 && r != 10 && r != 16:
		return zero, vm.WrongType("(or/c 2 8 10 16)", radix)
	case r != 10 && (z.IsFlonum() && number.IsFinite(z) || z.IsComplex() && number.IsInexact(z)):
		return zero, exn.New(exn.Contract, "inexact numbers can only be printed in base 10\n  number: %s\n  requested base: %d", vm.Describe(z), r)
	}
	if z.IsFixnum() {
		return fixnumToString(z, radix.Int()), nil
	}
	return compute(m, func(z, radix value.Value) (value.Value, error) {
		return value.NewString(number.Format(z, radix.Int())), nil
	}, z, radix)
}

func quickDecimal(args []value.Value) (value.Value, bool) {
	if !args[0].IsFixnum() || args[1] != value.Absent {
		return zero, false
	}
	return fixnumToString(args[0], 10), true
}

func fixnumToString(n value.Value, radix int) value.Value {
	digits := strconv.AppendInt(make([]byte, 0, 65), n.Int64(), radix)
	s, room := value.BlankString(len(digits))
	copy(room, digits)
	return s
}

func stringToNumber(m *vm.Machine, args []value.Value) (value.Value, error) {
	text, radix := args[0].Text(), args[1].Or(value.Int(10))
	if !radix.IsFixnum() || radix.Int() < 2 || radix.Int() > 16 {
		return zero, vm.WrongType("(integer-in 2 16)", radix)
	}
	explain, err := isSecond(args[2], "number-or-false", "read")
	if err != nil {
		return zero, err
	}
	asExact, err := isSecond(args[3], "decimal-as-inexact", "decimal-as-exact")
	if err != nil {
		return zero, err
	}
	n, err := number.Notation{Radix: radix.Int(), DecimalsExact: asExact, Spend: m.Spend}.Read(text)
	switch undefined := errors.Is(err, number.ErrZeroDivisor) || errors.Is(err, number.ErrNoExact); {
	case undefined && explain:
		return value.NewString(fmt.Sprintf("%v in `%s`", err, text)), nil
	case undefined, errors.Is(err, number.ErrSyntax):
		return value.False, nil
	}
	return n, raise(err)
}

// isSecond tells which of two modes an optional symbol is.
func isSecond(mode value.Value, first, second string) (bool, error) {
	if mode != value.Absent && mode.Name() != first && mode.Name() != second {
		return false, vm.WrongType(fmt.Sprintf("(or/c '%s '%s)", first, second), mode)
	}
	return mode != value.Absent && mode.Name() == second, nil
}

func decimalString(m *vm.Machine, args []value.Value) (value.Value, error) {
	x, places := args[0], args[1].Or(value.Int(2))
	return await(m, number.Bits(x)+number.PowerBits(value.Int(10), places), func() (value.Value, error) {
		scale, err := number.Power(value.Int(10), places)
		if err != nil {
			return zero, err
		}
		num, den := number.Parts(number.Abs(x))
		digits := number.Nearest.Fraction(new(big.Int).Mul(num, number.ToBig(scale)), den).String()
		digits = strings.Repeat("0", max(places.Int()+1-len(digits), 0)) + digits
		if math.Signbit(number.ToFloat(x)) {
			digits = "-" + digits
		}
		point := len(digits) - places.Int()
		return value.NewString(digits[:point] + "." + digits[point:]), nil
	})
}
