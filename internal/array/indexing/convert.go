package indexing

import (
	"fmt"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
)

func isNumber(t *dtype.Type) bool { return t.Kind == dtype.KindScalar || cltemplate.IsComplex(t) }

// The kinds of number, of which each includes those before it.
const (
	booleans = iota
	integers
	reals
	complexes
)

func kindOf(t *dtype.Type) int {
	switch {
	case cltemplate.IsComplex(t):
		return complexes
	case t.Scalar.IsFloat():
		return reals
	case t.Scalar == dtype.Bool:
		return booleans
	}
	return integers
}

// convertible reports whether elements can go from one type to another with no fraction or imaginary part dropped.
func convertible(from, to *dtype.Type) bool {
	return from.Equal(to) || isNumber(from) && isNumber(to) && kindOf(from) <= kindOf(to)
}

// convert sets out to the elements of a, which has its shape and a convertible type. Integers wrap, and floats round.
func convert(out, a *device.Array) error {
	if out.Type.Equal(a.Type) {
		return out.CopyFrom(a)
	}
	in := parallel.Of(a)
	if cltemplate.IsComplex(out.Type) {
		in.Map = closureOf(out.Session(), toComplex{a.Type, out.Type})
	}
	return mapperOf(out.Session()).Map(out, in, nil)
}

// toComplex converts to a complex type, which a map does not do by itself.
type toComplex struct{ from, to *dtype.Type }

func (r toComplex) function() *parallel.Function {
	source := fmt.Sprintf("%s to_complex(%s x) { return (%[1]s)(x, 0); }\n", r.to.Storage(), r.to.Scalar)
	if cltemplate.IsComplex(r.from) {
		source = fmt.Sprintf("%s to_complex(%s z) { return convert_%[1]s(z); }\n", r.to.Storage(), r.from.Storage())
	}
	return &parallel.Function{Name: "to_complex", Source: source, Result: r.to}
}
