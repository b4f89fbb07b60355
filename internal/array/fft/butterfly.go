package fft

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/clrepl/clrepl/internal/dtype"
)

// A butterfly writes the straight-line code of one small transform.
type butterfly struct {
	out       io.Writer
	real      dtype.Scalar
	variables int
}

// A term is a complex number in that code, as the expressions of its parts.
type term struct{ re, im string }

// writeButterfly writes the function transformN(re, im), which transforms n numbers in place.
func writeButterfly(out io.Writer, real dtype.Scalar, n int) {
	b := butterfly{out: out, real: real}
	fmt.Fprintf(out, "INLINE void transform%d(lanes *re, lanes *im)\n{\n", n)
	inputs := make([]term, n)
	for i := range inputs {
		inputs[i] = b.let(fmt.Sprintf("re[%d]", i), fmt.Sprintf("im[%d]", i))
	}
	for i, z := range b.transform(inputs) {
		fmt.Fprintf(out, "\tre[%d] = %s;\n\tim[%[1]d] = %[3]s;\n", i, z.re, z.im)
	}
	fmt.Fprint(out, "}\n\n")
}

// let gives two expressions a name.
func (b *butterfly) let(re, im string) term {
	b.variables++
	z := term{fmt.Sprint("x", b.variables), fmt.Sprint("y", b.variables)}
	fmt.Fprintf(b.out, "\tlanes %s = %s, %s = %s;\n", z.re, re, z.im, im)
	return z
}

func (b *butterfly) add(u, v term) term      { return b.let(u.re+" + "+v.re, u.im+" + "+v.im) }
func (b *butterfly) subtract(u, v term) term { return b.let(u.re+" - "+v.re, u.im+" - "+v.im) }

// addScaled is u + factor v. An empty u is zero.
func (b *butterfly) addScaled(u term, factor float64, v term) term {
	scale := literal(b.real, factor) + " * "
	if u == (term{}) {
		return b.let(scale+v.re, scale+v.im)
	}
	return b.let(scale+v.re+" + "+u.re, scale+v.im+" + "+u.im)
}

// rotate multiplies z by exp(-2πi e/n).
func (b *butterfly) rotate(z term, e, n int) term {
	switch {
	case e == 0:
		return z
	case 4*e >= n:
		return b.rotate(b.let(z.im, "-"+z.re), 4*e-n, 4*n)
	}
	sine, cosine := math.Sincos(2 * math.Pi * float64(e) / float64(n))
	return b.addScaled(b.addScaled(term{}, cosine, z), sine, b.let(z.im, "-"+z.re))
}

// transform splits a length that has factors, after Cooley and Tukey.
func (b *butterfly) transform(x []term) []term {
	n := len(x)
	factors := primeFactors(n)
	switch {
	case n == 1:
		return x
	case n == 2:
		return []term{b.add(x[0], x[1]), b.subtract(x[0], x[1])}
	case len(factors) == 1:
		return b.transformOdd(x)
	}
	parts := factors[0]
	if n > 4 && n%4 == 0 {
		parts = 4 // which needs no multiplication
	}
	each := n / parts
	columns := make([][]term, each)
	for part := range parts {
		var row []term
		for i := part; i < n; i += parts {
			row = append(row, x[i])
		}
		for k, z := range b.transform(row) {
			columns[k] = append(columns[k], b.rotate(z, part*k, n))
		}
	}
	result := make([]term, n)
	for k, column := range columns {
		for i, z := range b.transform(column) {
			result[k+i*each] = z
		}
	}
	return result
}

// transformOdd follows the definition, but takes the inputs i and n-i together, and the outputs likewise.
func (b *butterfly) transformOdd(x []term) []term {
	n := len(x)
	sums, differences, result := make([]term, n), make([]term, n), make([]term, n)
	result[0] = x[0]
	for i := 1; i <= n/2; i++ {
		sums[i], differences[i] = b.add(x[i], x[n-i]), b.subtract(x[i], x[n-i])
		result[0] = b.add(result[0], sums[i])
	}
	for k := 1; k <= n/2; k++ {
		even, odd := x[0], term{}
		for i := 1; i <= n/2; i++ {
			sine, cosine := math.Sincos(2 * math.Pi * float64(i*k%n) / float64(n))
			even, odd = b.addScaled(even, cosine, sums[i]), b.addScaled(odd, sine, differences[i])
		}
		odd = b.rotate(odd, 1, 4)
		result[k], result[n-k] = b.add(even, odd), b.subtract(even, odd)
	}
	return result
}

// literal writes x as a float or a double of OpenCL C.
func literal(real dtype.Scalar, x float64) string {
	if real == dtype.Float {
		return strconv.FormatFloat(x, 'e', -1, 32) + "f"
	}
	return strconv.FormatFloat(x, 'e', -1, 64)
}
