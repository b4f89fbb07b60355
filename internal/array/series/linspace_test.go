package series

import (
	"fmt"
	"testing"

	"github.com/clrepl/clrepl/internal/array/arraytest"
	"github.com/clrepl/clrepl/internal/dtype"
)

func checkLinspace(r *arraytest.Rig, t *dtype.Type, start, end float64, n int) {
	r.Helper()
	got, err := Linspace(r.Engine, r.Session, t, complex(start, 0), complex(end, 0), n)
	r.OK(err)
	r.NumPy(fmt.Sprintf("same(got, np.linspace(%v, %v, %d, dtype=got.dtype))", start, end, n),
		arraytest.Arrays{"got": got})
}

func TestLinspaceIsNumPys(t *testing.T) {
	r := arraytest.New(t)
	for _, kind := range r.Types() {
		for _, n := range []int{0, 1, 2, 7, 100} {
			if kind.Scalar != dtype.Bool {
				checkLinspace(r, kind, 100*r.Float64(), 100*r.Float64(), n)
			}
		}
	}
	checkLinspace(r, dtype.Int.Type(), -7.5, 3, 9)
	checkLinspace(r, dtype.Double.Type(), 0, 1e-323, 9)
	checkLinspace(r, dtype.Double.Type(), -r.Float64(), r.Float64(), leastOnDevice+3)
	got, err := Linspace(r.Engine, r.Session, dtype.Complex64, 1-2i, 3+2i, 5)
	r.OK(err)
	r.NumPy("same(got, np.linspace(1-2j, 3+2j, 5, dtype='c8'))", arraytest.Arrays{"got": got})

	_, err = Linspace(r.Engine, r.Session, dtype.UChar.Type(), 0, 256, 5)
	r.Refused(err, "256")
	_, err = Linspace(r.Engine, r.Session, dtype.Double.Type(), -1e308, 1e308, 5)
	r.Refused(err, "not finite")
	_, err = Linspace(r.Engine, r.Session, dtype.Float.Type(), 0, 1i, 5)
	r.Refused(err, "complex")
}

func TestLongLinspaceOfEveryType(t *testing.T) {
	arraytest.EveryType(t, func(r *arraytest.Rig, kind *dtype.Type) {
		if kind.Scalar != dtype.Bool {
			checkLinspace(r, kind, 100*r.Float64(), 100*r.Float64(), leastOnDevice+3)
		}
	})
}
