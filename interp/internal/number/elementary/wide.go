// Package elementary has exponentials, logarithms and circular functions that are almost always
// rounded correctly, as C's are, and so print as Racket's do. Those of package math are often a unit
// off in the last place, and its Pow many units.
package elementary

import "math"

// A wide is the unevaluated sum of two floats, which holds about 106 bits.
type wide struct{ hi, lo float64 }

func exactSum(a, b float64) wide {
	s := a + b
	fromB := s - a
	return wide{s, (a - (s - fromB)) + (b - fromB)}
}

func exactProduct(a, b float64) wide {
	p := float64(a * b) // the conversion forbids fusing it into a later sum
	return wide{p, math.FMA(a, b, -p)}
}

func (a wide) negated() wide { return wide{-a.hi, -a.lo} }

func (a wide) plus(b wide) wide {
	s := exactSum(a.hi, b.hi)
	return exactSum(s.hi, s.lo+(a.lo+b.lo))
}

func (a wide) times(b wide) wide {
	p := exactProduct(a.hi, b.hi)
	return wide{p.hi, p.lo + (a.hi*b.lo + a.lo*b.hi)}
}

func (a wide) over(b wide) wide {
	q := a.hi / b.hi
	rest := a.plus(b.times(wide{hi: -q}))
	return exactSum(q, rest.hi/b.hi)
}

// taylor sums first * x^k / (from+1)...(from+k*stride) over k, for the tables.
func taylor(first, x wide, from, stride int) wide {
	const terms = 30
	sum, term := first, first
	for range terms {
		term = term.times(x)
		for range stride {
			from++
			term = term.over(wide{hi: float64(from)})
		}
		sum = sum.plus(term)
	}
	return sum
}
