package number

import (
	"math/cmplx"
	"testing"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// The values are Racket's.
func TestComplexResultsSurviveHugeAndTinyParts(t *testing.T) {
	angle := func(v value.Value) (value.Value, error) { return value.Float(Angle(v)), nil }
	dividing := func(v value.Value) (value.Value, error) { return Divide(value.Float(1e308), v) }
	for _, c := range []struct {
		name, argument string
		f              func(value.Value) (value.Value, error)
		want           complex128
	}{
		{"angle", "#e1e400+1e401i", angle, 1.4711276743037345},
		{"log", "#e1e400+1i", Log, 921.0340371976182},
		{"log", "#e1e-400+1e-400i", Log, -920.6874636073383 + 0.7853981633974483i},
		{"sqrt", "#e1e400+1i", Sqrt, 1e200},
		{"1e308 over", "2+3i", dividing, 1.5384615384615386e307 - 2.3076923076923076e307i},
	} {
		argument, err := Read(c.argument, 10)
		if err != nil {
			t.Fatal(err)
		}
		got, err := c.f(argument)
		if near := cmplx.Abs(ToComplex(got)-c.want) <= 1e-15*cmplx.Abs(c.want); err != nil || !near {
			t.Errorf("%s %s gives %v, %v; want %v", c.name, c.argument, ToComplex(got), err, c.want)
		}
	}
}
