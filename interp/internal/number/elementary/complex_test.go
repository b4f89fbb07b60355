package elementary

import (
	"math"
	"testing"
)

func TestAPartOfExpStaysFiniteWhereTheSizeOverflows(t *testing.T) {
	const want = 1.5802653829857375e307 // This is e^710 times cos 1.5, with the power taken to 28 digits.
	got := ComplexExp(710 + 1.5i)
	if math.Abs(real(got)/want-1) > 1e-15 || !math.IsInf(imag(got), 1) {
		t.Errorf("got %v", got)
	}
}
