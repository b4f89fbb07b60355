package philox

import (
	"math"
	"slices"
	"testing"
)

// These are the answers that the generator's authors publish with Random123.
func TestKnownAnswers(t *testing.T) {
	for _, c := range []struct {
		key, low, high uint64
		want           Block
	}{
		{0, 0, 0, Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
		{math.MaxUint64, math.MaxUint64, math.MaxUint64, Block{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
		{0x299f31d0a4093822, 0x85a308d3243f6a88, 0x0370734413198a2e, Block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
	} {
		if got := Draw(c.key, c.low, c.high); got != c.want {
			t.Errorf("key %#x: got %#x, want %#x", c.key, got, c.want)
		}
	}
}

func TestEveryIntegerCounts(t *testing.T) {
	seen := map[Block][]uint64{}
	for _, integers := range [][]uint64{{}, {0}, {1}, {0, 0}, {0, 1}, {1, 0}, {0, 0, 0}, {0, 0, 1}, {1, 0, 0}, {0, 0, 0, 0, 1}} {
		block := Draw(7, integers...)
		if other, ok := seen[block]; ok {
			t.Errorf("%v and %v give one block", integers, other)
		}
		seen[block] = integers
	}
}

func TestNormalIsBoxMuller(t *testing.T) {
	blocks := []Block{{0, 1 << 31}, {0, 1<<31 - 1}, {math.MaxUint32, 1 << 30}, {math.MaxUint32 - 300, 0}}
	for i := range uint64(20000) {
		blocks = append(blocks, Draw(1, i))
	}
	for _, b := range blocks {
		radius := math.Sqrt(-2 * math.Log(float64(float32(b[0]|1))*0x1p-32))
		want := radius * math.Sin(math.Pi/2*float64(int32(b[1])>>7|1)*0x1p-24)
		if got := float64(b.Normal()); !(math.Abs(got-want) <= 1e-6*math.Abs(want)) {
			t.Fatalf("%#x: got %v, want %v", b, got, want)
		}
	}
}

// The Kolmogorov-Smirnov test, at a level of 1%.
func TestDistributions(t *testing.T) {
	const n = 100000
	for name, quantile := range map[string]func(Block) float64{
		"uniform": func(b Block) float64 { return float64(b.Uniform()) },
		"normal":  func(b Block) float64 { return math.Erfc(-float64(b.Normal())/math.Sqrt2) / 2 },
	} {
		quantiles := make([]float64, n)
		for i := range quantiles {
			quantiles[i] = quantile(Draw(2, uint64(i)))
		}
		slices.Sort(quantiles)
		for i, q := range quantiles {
			if math.Abs(q-float64(i)/n) > 1.63/math.Sqrt(n) {
				t.Fatalf("%s: number %d of %d has the quantile %v", name, i, n, q)
			}
		}
	}
}

func TestFMARoundsOnce(t *testing.T) {
	// The product is 2^-24 + 2^-60, so the sum lies just above a tie, and as a float64 on it.
	a, b := float32(4097*0x1p-24), float32(16773121*0x1p-36)
	if got := fma(a, b, 1); got != 1+0x1p-23 {
		t.Errorf("got %x", got)
	}
}
