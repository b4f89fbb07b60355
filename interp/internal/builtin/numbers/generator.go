package numbers

import (
	"math/rand/v2"
)

// A generator is L'Ecuyer's MRG32k3a, seeded as Racket seeds it, so that a program with random-seed
// draws the same numbers in both. It has two recurrences of three terms, the newest first.
type generator [6]int64

const (
	modulus1 = 4294967087
	modulus2 = 4294944443
)

func (*generator) String() string { return "#<pseudo-random-generator>" }

func newGenerator() *generator {
	g := new(generator)
	for i := range g {
		g[i] = 1 + rand.Int64N(modulusOf(i)-1)
	}
	return g
}

func modulusOf(term int) int64 {
	if term < 3 {
		return modulus1
	}
	return modulus2
}

func (g *generator) seed(seed uint32) {
	*g = generator{1062452522, 2961816100, 342112271, 2854655037, 3321940838, 3542344109}
	for _, state := range []uint32{seed & 0xffff, seed >> 16} {
		half := func() uint32 { // Marsaglia's multiply-with-carry
			low := state & 0xffff
			state = 30903*low + state>>16
			return low
		}
		for i := range g {
			var least uint32
			if i%3 == 0 {
				least = 1 // so that no recurrence is all zero
			}
			span := uint32(modulusOf(i)) - least
			g[i] = int64(least + (uint32(g[i])+(half()<<16+half())%span)%span)
		}
	}
}

// next is from 0 up to modulus1.
func (g *generator) next() int64 {
	first := int64(uint64(1403580*g[1]+810728*(modulus1-g[2])) % modulus1)
	second := int64(uint64(527612*g[3]+1370589*(modulus2-g[5])) % modulus2)
	*g = generator{first, g[0], g[1], second, g[3], g[4]}
	if first < second {
		first += modulus1
	}
	return first - second
}

func (g *generator) float() float64 { return float64(g.next()+1) * (1.0 / (modulus1 + 1)) }

func (g *generator) below(n int64) int64 {
	for share := modulus1 / n; ; {
		if x := g.next(); x < share*n {
			return x / share
		}
	}
}
