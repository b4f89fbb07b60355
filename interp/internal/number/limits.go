package number

import (
	"fmt"
	"math/bits"
	"time"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// Limits on exact numbers, which keep every single operation to a few seconds.
const (
	// MaxBits bounds an integer, at about five million digits.
	MaxBits = 1 << 24
	// MaxFractionBits bounds the smaller of two integers whose common divisor is wanted, as that
	// takes quadratic time. It is about 300,000 digits.
	MaxFractionBits = 1 << 20
)

// The errors of going beyond the limits.
var (
	ErrTooLarge     error = &limitError{"an exact integer may have at most %d bits", MaxBits}
	ErrLongFraction error = &limitError{"of two integers that are reduced to lowest terms, one must have at most %d bits", MaxFractionBits}
)

type limitError struct {
	format string
	limit  int
}

func (e *limitError) Error() string { return "out of memory: " + fmt.Sprintf(e.format, e.limit) }

// Bits is about how many bits v takes.
func Bits(v value.Value) int {
	switch v.Kind() {
	case value.KindFixnum:
		return bits.Len64(uint64(max(v.Int64(), -v.Int64())))
	case value.KindBignum:
		return v.BigInt().BitLen()
	case value.KindRatnum:
		if num, den, small := v.SmallParts(); small {
			return Bits(value.Int(num)) + Bits(value.Int(den))
		}
		return v.Rat().Num().BitLen() + v.Rat().Denom().BitLen()
	case value.KindComplex:
		return Bits(v.Complex().Real) + Bits(v.Complex().Imag)
	}
	return 64
}

// Await does work on numbers of size bits, and gives up as soon as spend fails. math/big cannot be
// interrupted, so long work runs on a goroutine of its own, which is then left to finish.
func Await[T any](spend func(steps int) error, size int, work func() (T, error)) (T, error) {
	const bitsPerStep, longWork, pollEvery = 64, 1 << 18, 5 * time.Millisecond
	type outcome struct {
		result T
		err    error
	}
	var none T
	if err := spend(min(size, 2*MaxBits) / bitsPerStep); err != nil {
		return none, err
	}
	if size < longWork {
		return work()
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := work()
		done <- outcome{result, err}
	}()
	ticks := time.NewTicker(pollEvery)
	defer ticks.Stop()
	for {
		select {
		case o := <-done:
			return o.result, o.err
		case <-ticks.C:
			if err := spend(0); err != nil {
				return none, err
			}
		}
	}
}
