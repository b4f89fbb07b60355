package number

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// Small fractions are computed in 64 bits. Parts of every width meet each bound of that.
func TestFractionsAgreeWithMathBig(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	part := func() int64 {
		largest := int64(1)<<(1+random.IntN(62)) - 1
		return max(largest-random.Int64N(4), 1)
	}
	fraction := func() *big.Rat { return big.NewRat(part()*int64(1-2*random.IntN(2)), part()) }
	operations := []struct {
		name  string
		ours  func(a, b value.Value) (value.Value, error)
		exact func(z, x, y *big.Rat) *big.Rat
	}{
		{"+", Add, (*big.Rat).Add}, {"-", Subtract, (*big.Rat).Sub},
		{"*", Multiply, (*big.Rat).Mul}, {"/", Divide, (*big.Rat).Quo},
	}
	for range 5000 {
		x, y := fraction(), fraction()
		a, b := value.Rat(x), value.Rat(y)
		for _, op := range operations {
			got, err := op.ours(a, b)
			if want := op.exact(new(big.Rat), x, y); err != nil || ToRat(got).Cmp(want) != 0 {
				t.Fatalf("%v %s %v gave %v, %v; want %v", x, op.name, y, ToRat(got), err, want)
			}
		}
		if order, _ := Compare(a, b); order != x.Cmp(y) {
			t.Fatalf("%v against %v gave %d", x, y, order)
		}
		if want, _ := x.Float64(); ToFloat(a) != want {
			t.Fatalf("%v as a float is %v, not %v", x, want, ToFloat(a))
		}
	}
}
