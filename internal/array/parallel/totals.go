package parallel

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/clrepl/clrepl/internal/array/advice"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/kernelir"
)

// This file has the reductions that need no function from the caller, with the rules for their types.

// ErrNotScalars is in the error for an array whose elements an operation cannot add up or compare.
var ErrNotScalars = errors.New("it takes arrays of scalars")

func needScalars(arrays ...*device.Array) error {
	for _, a := range arrays {
		if a.Type.Kind != dtype.KindScalar {
			return device.Misusef("%w, and got an array of %s", ErrNotScalars, a.Describe())
		}
	}
	return nil
}

// adding is the reduction that adds up values of the type t.
func adding(t *dtype.Type) Reduction {
	return Reduction{Op: Sum(t), Total: t, ofNothing: make([]byte, t.Size)}
}

// Sum adds up the elements of a. Integers and booleans are added in 64 bits, and halves as floats.
func (e *Engine) Sum(a *device.Array, along Along) (*device.Array, error) {
	t, err := e.sumType(a, a)
	if err != nil {
		return nil, err
	}
	return e.ReduceAlong(adding(t), Of(a), along)
}

// Dot adds up the products of the elements of two arrays of one shape, as Sum adds.
func (e *Engine) Dot(a, b *device.Array, along Along) (*device.Array, error) {
	if !slices.Equal(a.Shape, b.Shape) {
		return nil, device.Misusef("the arrays must have one shape, and have %v and %v; a matrix product is %s",
			a.Shape, b.Shape, advice.MatMul)
	}
	t, err := e.sumType(a, b)
	if err != nil {
		return nil, err
	}
	in := Elements{Shape: a.Shape, Operands: append(Of(a).Operands, Of(b).Operands...), Map: Product(t)}
	return e.ReduceAlong(adding(t), in, along)
}

// sumType is the type in which the products of the elements of two arrays are added up.
func (e *Engine) sumType(first, second *device.Array) (*dtype.Type, error) {
	if first.Type.Kind == dtype.KindComplex && first.Type == second.Type {
		return first.Type, nil
	}
	if err := needScalars(first, second); err != nil {
		return nil, err
	}
	a, b := first.Type.Scalar, second.Type.Scalar
	switch {
	case a == dtype.Double || b == dtype.Double:
		return dtype.Double.Type(), nil
	case a.IsFloat() || b.IsFloat():
		return dtype.Float.Type(), nil
	case a == dtype.Bool && b == dtype.Bool:
		return dtype.Long.Type(), nil
	case a.IsUnsigned() && b.IsUnsigned():
		return dtype.ULong.Type(), nil
	case a == dtype.ULong:
		return e.mixedProductType(first, second)
	case b == dtype.ULong:
		return e.mixedProductType(second, first)
	}
	return dtype.Long.Type(), nil
}

// mixedProductType is the type for the products of ulongs and signed integers. No type holds both, so the data decide.
func (e *Engine) mixedProductType(unsigned, signed *device.Array) (*dtype.Type, error) {
	if signed.Len() == 0 {
		return dtype.Long.Type(), nil
	}
	least, err := e.Reduce(Least(signed.Type), signed.Type, Of(signed), nil)
	if err != nil || signed.Type.Scalar.Int(least) >= 0 {
		return dtype.ULong.Type(), err
	}
	greatest, err := e.Reduce(Greatest(unsigned.Type), unsigned.Type, Of(unsigned), nil)
	if err == nil && dtype.ULong.Uint(greatest) > math.MaxInt64 {
		return nil, device.Misusef("no integer type holds both %d and %d; convert the arrays to double",
			dtype.ULong.Uint(greatest), signed.Type.Scalar.Int(least))
	}
	return dtype.Long.Type(), err
}

// Mean gives the average of the elements of a, which is NaN where there are none. That of integers or booleans is a
// double, or a float if a device has no doubles.
func (e *Engine) Mean(a *device.Array, along Along) (*device.Array, error) {
	if a.Type.Kind != dtype.KindComplex {
		if err := needScalars(a); err != nil {
			return nil, err
		}
	}
	axes, err := along.axesOf(a.Shape)
	if err != nil {
		return nil, err
	}
	result := a.Type
	if !result.Scalar.IsFloat() {
		result = dtype.Double.Type()
		lacksDouble := func(s *device.Session) bool { return !s.HasDouble }
		if lacksDouble(a.Session()) || slices.ContainsFunc(along.Devices, lacksDouble) {
			result = dtype.Float.Type()
		}
	}
	r := adding(kernelir.Held(result))
	count := make([]byte, r.Total.Scalar.Size())
	r.Total.Scalar.Cast(count, float64(lengthAlong(a.Shape, axes)))
	r.Result, r.finish = result, Closure{Function: divider(r.Total), Args: []device.Arg{{Value: count}}}
	return e.ReduceAlong(r, Of(a), along)
}

// dividers has the one *Function for each type, since plans are found by that pointer.
var dividers sync.Map

// divider divides a total of the type t by a count. OpenCL lets a quotient of floats be 2.5 ulp off, so that the mean
// of 2, 2 and 2 might not be 2. A step of Newton's method mends that.
func divider(t *dtype.Type) *Function {
	made, ok := dividers.Load(t)
	if !ok {
		const source = `%[1]s fold_mean(%[1]s total, %[2]s count) {
	%[1]s mean = total / count, error = fma(-mean, (%[1]s)(count), total) / count;
	return isfinite(error) ? mean + error : mean;
}
`
		count := Param{CName: "count_of_mean"}
		count.Name, count.Declaration = "the count", fmt.Sprint(t.Scalar, " ", count.CName)
		made, _ = dividers.LoadOrStore(t, &Function{
			Name: "fold_mean", Source: fmt.Sprintf(source, stored(t), t.Scalar), Result: t, Params: []Param{count}})
	}
	return made.(*Function)
}

// Min gives the least element of a, or a NaN if there is one.
func (e *Engine) Min(a *device.Array, along Along) (*device.Array, error) {
	return e.extreme(Least, a, along)
}

// Max gives the greatest element of a, or a NaN if there is one.
func (e *Engine) Max(a *device.Array, along Along) (*device.Array, error) {
	return e.extreme(Greatest, a, along)
}

func (e *Engine) extreme(op func(*dtype.Type) Closure, a *device.Array, along Along) (*device.Array, error) {
	if err := needScalars(a); err != nil {
		return nil, err
	}
	return e.ReduceAlong(Reduction{Op: op(a.Type), Total: kernelir.Held(a.Type), Result: a.Type}, Of(a), along)
}

// Argmin gives, as a long, the index of the first NaN or else of the first least element. With several axes, the
// index counts in their row-major order.
func (e *Engine) Argmin(a *device.Array, along Along) (*device.Array, error) {
	return e.locate(">=", a, along)
}

// Argmax is Argmin for the greatest element.
func (e *Engine) Argmax(a *device.Array, along Along) (*device.Array, error) {
	return e.locate("<=", a, along)
}

func (e *Engine) locate(noBetter string, a *device.Array, along Along) (*device.Array, error) {
	if err := needScalars(a); err != nil {
		return nil, err
	}
	axes, err := along.axesOf(a.Shape)
	if err != nil {
		return nil, err
	}
	index, length := &Counter{Steps: make([]int, len(a.Shape))}, 1
	for _, axis := range slices.Backward(axes) {
		index.Steps[axis] = length
		length *= a.Shape[axis]
	}
	s := search{noBetter: noBetter, value: a.Type.Scalar.Held(), index: dtype.Int}
	if length > math.MaxInt32 {
		s.index = dtype.Long
	}
	f := s.functions()
	in := Of(a)
	in.Operands, in.Map = append(in.Operands, Operand{Type: s.index.Type(), Counter: index}), f.pair
	r := Reduction{Op: f.better, Total: f.pair.Result, Result: dtype.Long.Type(), finish: f.index}
	return e.ReduceAlong(r, in, along)
}

// A search looks for the index of an extreme. noBetter is the comparison by which a later value loses to an earlier.
type search struct {
	noBetter     string
	value, index dtype.Scalar
}

// searchFunctions make a pair of a value and its index, choose between two pairs, and give the index of one.
type searchFunctions struct{ pair, better, index Closure }

// searches has the functions of each search, as formulas has.
var searches sync.Map

func (s search) functions() searchFunctions {
	made, ok := searches.Load(s)
	if ok {
		return made.(searchFunctions)
	}
	fields := []dtype.Field{{Name: "value", Type: s.value.Type()}, {Name: "index", Type: s.index.Type()}}
	pair, _ := dtype.Struct("candidate", fields) // They are valid.
	function := func(name string, result *dtype.Type, rest string) Closure {
		rest = fmt.Sprintf(rest, stored(pair), stored(s.value.Type()), s.index, s.noBetter)
		source := stored(result) + " " + name + rest + "\n"
		return Closure{Function: &Function{Name: name, Result: result, Source: source}}
	}
	f := searchFunctions{
		pair: function("fold_pair", pair, "(%[2]s value, %[3]s index) { return (%[1]s){value, index}; }"),
		better: function("fold_better", pair, `(%[1]s a, %[1]s b) {
	bool stays = (b.value %[4]s a.value) | (a.value != a.value);
	return (%[1]s){stays ? a.value : b.value, stays ? a.index : b.index};
}`),
		index: function("fold_index", s.index.Type(), "(%[1]s found) { return found.index; }"),
	}
	score, body := s.score()
	f.better.score = score.Type()
	f.better.Source += fmt.Sprintf("%s fold_better_score(%s a) { %s }\n", stored(score.Type()), stored(pair), body)
	made, _ = searches.LoadOrStore(s, f)
	return made.(searchFunctions)
}

// score is the type and the C of an integer that is the higher the better the pair a is.
func (s search) score() (dtype.Scalar, string) {
	flip := ""
	if s.noBetter == ">=" {
		flip = "~"
	}
	if !s.value.IsFloat() {
		return s.value, "return " + flip + "a.value;"
	}
	// The bits of a float, less its sign, are in the order of its size. Both zeros come out as 0.
	bits, greatest := dtype.Int, "INT_MAX"
	if s.value == dtype.Double {
		bits, greatest = dtype.Long, "LONG_MAX"
	}
	return bits, fmt.Sprintf("%s bits = as_%[1]s(a.value), size = bits & %s; "+
		"return a.value != a.value ? %[2]s : %s(bits < 0 ? -size : size);", bits, greatest, flip)
}
