package closeness

import (
	"math"
	"testing"

	"github.com/clrepl/clrepl/internal/array/arraytest"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// judgedAlike tries pairs of arrays that are equal but for one number, on the device and on the host.
func judgedAlike(r *arraytest.Rig, actualType, expectedType *dtype.Type, turns int) {
	r.Helper()
	if !r.Session.HasDouble {
		r.Skip("without doubles only the host compares")
	}
	floats := []float64{0, 1, 1.0001, 1.5, -1, 3e38, math.Inf(1), math.Inf(-1), math.NaN()}
	outcomes := map[bool]int{}
	for range turns {
		rows, columns := 1+r.IntN(40), 1+r.IntN(70)
		at, lane := r.IntN(rows*columns), r.IntN(actualType.Len)
		almostZeros := func(t *dtype.Type) *device.Array {
			data := make([]byte, rows*columns*t.Size)
			number := data[at*t.Size+lane%t.Len*t.Scalar.Size():]
			if t.Scalar.IsFloat() {
				r.OK(t.Scalar.PutFloat(number, arraytest.Pick(r, floats...)))
			} else {
				least, _ := t.Scalar.Range()
				r.OK(t.Scalar.PutInt(number, arraytest.Pick(r, 0, 1, 2, least, least+1)))
			}
			a := r.View(t, rows, columns)
			r.OK(a.Write(0, data))
			return a
		}
		actual, expected := almostZeros(actualType), almostZeros(expectedType)
		tolerance := Tolerance{arraytest.Pick(r, 0, 1e-3, 2), arraytest.Pick(r, 0, 0.5, 1), r.IntN(2) == 0}
		want, err := Compare(actual.Stream(), expected.Stream(), tolerance)
		r.OK(err)
		got, decided, err := AllClose(r.Engine, actual, expected, tolerance)
		r.OK(err)
		if !decided || got != (want.Differing == 0) {
			r.Fatalf("%s and %s with %+v: the device says %v, and the host %+v",
				actualType, expectedType, tolerance, got, want)
		}
		outcomes[got]++
	}
	if turns > 1 && len(outcomes) < 2 {
		r.Errorf("%s and %s were always judged the same way: %v", actualType, expectedType, outcomes)
	}
}

func TestTheDeviceJudgesAsTheHostDoes(t *testing.T) {
	r := arraytest.New(t)
	float2, _ := dtype.Float.Vector(2)
	judgedAlike(r, float2, float2, 150)
	judgedAlike(r, dtype.Long.Type(), dtype.Long.Type(), 50)
	judgedAlike(r, dtype.Complex64, dtype.Complex128, 150)
}

func TestCleanUnderOclgrind(t *testing.T) {
	judgedAlike(arraytest.Simulated(t, false), dtype.Float.Type(), dtype.Float.Type(), 1)
}
