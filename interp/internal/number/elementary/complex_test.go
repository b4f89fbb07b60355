package elementary

import (
	"math"
	"testing"
)

func TestAPartOfExpStaysFiniteWhereTheSizeOverflows(t *testing.T) {
	const want = 1.580265382985795e307
	got := ComplexExp(710 + 1.5i)
	if math.Abs(real(got)/want-1) > 1e-15 || !math.IsInf(imag(got), 1) {
		t.Errorf("got %v", got)
	}
}
