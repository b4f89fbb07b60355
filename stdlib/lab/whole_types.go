package lab

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

// This file compiles the procedures of an operation on whole arrays, and finds the types that they work in.

func (c *wholeCall) optionalType(spec interp.Value) (*dtype.Type, error) {
	if spec == interp.Absent {
		return nil, nil
	}
	return c.lab.typeOf(spec)
}

func (c *wholeCall) compile(p *procedure, f interp.Value, r kernelc.Request) (err error) {
	r.Target = c.target
	p.code, p.captured, err = c.compiler.Compile(f, r, p.captured[:0])
	return err
}

// compileMap compiles f for the operands, with a result of the type t unless that is nil. With long set, or a result
// of 64 bits, its integers have as many.
func (c *wholeCall) compileMap(f interp.Value, t *dtype.Type, long bool) error {
	r := c.request
	r.Name, r.Result = mapperName, t
	r.LongIntegers = long || t == dtype.Double.Type() // The compiler itself sees to a long or a ulong.
	err := c.compileMapFor(f, r, dtype.Float)
	// A number beside doubles must not have been rounded to a float on its way.
	isFloat := func(o parallel.Operand) bool { return o.Value != nil && o.Type.Scalar == dtype.Float }
	if err == nil && slices.ContainsFunc(c.elements.Operands, isFloat) && c.mapper.code.UsesDouble {
		return c.compileMapFor(f, r, dtype.Double)
	}
	return err
}

func (c *wholeCall) compileMapFor(f interp.Value, r kernelc.Request, float dtype.Scalar) error {
	types, numbers := make([]*dtype.Type, 0, 8), c.numbers
	for i := range c.elements.Operands {
		o := &c.elements.Operands[i]
		if o.Array == nil && o.Counter == nil {
			o.Type = c.compiler.TypeOf(numbers[0], float)
			o.Value, numbers = c.encode(o.Type, numbers[0]), numbers[1:]
		}
		types = append(types, o.Type)
	}
	r.Args = types
	return c.compile(&c.mapper, f, r)
}

// encode gives the bytes of v as a type that was chosen for it.
func (c *wholeCall) encode(t *dtype.Type, v interp.Value) []byte {
	c.bytes = append(c.bytes, make([]byte, t.Size)...)
	bytes := c.bytes[len(c.bytes)-t.Size:]
	_ = encode(c.lab.in, bytes, t, kernelc.Rounded(v, t)) // it fits
	return bytes
}

// mapResultType is the type of the array for what the mapper gives. Booleans are 0 and 1, unless they come of masks.
func (c *wholeCall) mapResultType() *dtype.Type {
	isMask := func(o parallel.Operand) bool { return o.Array != nil && o.Type == dtype.Bool.Type() }
	t := c.mapper.code.Result
	if t == dtype.Bool.Type() && !slices.ContainsFunc(c.elements.Operands, isMask) {
		return dtype.UChar.Type()
	}
	return t
}

func hasIntegers(t *dtype.Type) bool {
	return slices.ContainsFunc(t.Leaves(), func(l dtype.Leaf) bool { return l.Scalar <= dtype.ULong })
}

// compileReduction compiles the procedures of array-reduce, and gives the type of its totals. g may be absent, and
// t is what the script asked for, if anything.
func (c *wholeCall) compileReduction(f, init, g interp.Value, t *dtype.Type) (*dtype.Type, error) {
	element, long := c.like.Type, false
	if g != interp.Absent {
		err := c.compileMap(g, t, false)
		if err == nil && t == nil && hasIntegers(c.mapper.code.Result) { // their totals have 64 bits
			long = true
			err = c.compileMap(g, nil, long)
		}
		if err != nil {
			return nil, err
		}
		element = c.mapper.code.Result
	}
	if init.Kind() == interp.KindBool && element.Kind == dtype.KindScalar {
		if element != dtype.Bool.Type() {
			return nil, interp.ContractErrorf("it starts from %v, and the elements are numbers; make booleans of "+
				"them with #:map", init)
		}
		return element,
			c.compile(&c.op, f, kernelc.Request{Name: opName, Args: []*dtype.Type{element, element}, Test: true})
	}
	if t == dtype.Half.Type() {
		t = dtype.Float.Type()
	}
	acc, err := c.compileOperator(f, c.firstTotalType(element, init, t == nil), t, widened)
	if err == nil && mustConvert(element, acc) {
		if g == interp.Absent {
			g = kernelc.Identity
		}
		err = c.compileMap(g, acc, long)
	}
	return acc, err
}

// compileScan compiles the procedure of array-scan, and gives the type of its result. Booleans are counted as longs,
// unless f combines booleans.
func (c *wholeCall) compileScan(f interp.Value, t *dtype.Type) (*dtype.Type, error) {
	unchanged := func(s dtype.Scalar) dtype.Scalar { return s }
	acc, err := c.compileOperator(f, c.like.Type, t, unchanged)
	if err != nil && t == nil && c.like.Type == dtype.Bool.Type() {
		counts, errOfCounts := c.compileOperator(f, dtype.Long.Type(), nil, unchanged)
		if errOfCounts == nil {
			acc, err = counts, nil
		}
	}
	if err == nil && mustConvert(c.like.Type, acc) {
		err = c.compileMap(kernelc.Identity, acc, false)
	}
	return acc, err
}

// mustConvert reports whether elements need a mapper to become totals.
func mustConvert(element, acc *dtype.Type) bool {
	return element != acc && !parallel.Converts(element, acc)
}

// firstTotalType is the type of the elements, with booleans counted, and with floats for integers where init has them.
func (c *wholeCall) firstTotalType(element *dtype.Type, init interp.Value, isInferred bool) *dtype.Type {
	if element == dtype.Bool.Type() {
		element = dtype.UChar.Type()
	}
	start := c.compiler.TypeOf(init, dtype.Float)
	if start == nil || !isInferred || isNumber(init) && init.Kind() != interp.KindFloat {
		return element
	}
	joined := c.compiler.Join(element, start, func(own, first dtype.Scalar) dtype.Scalar {
		switch {
		case own.IsFloat() || !first.IsFloat():
			return own
		case c.target.NoDouble:
			c.lab.sayTotalIsFloat()
			return dtype.Float
		}
		return dtype.Double
	})
	return cmp.Or(joined, element)
}

// widened is the type in which totals of s are kept.
func widened(s dtype.Scalar) dtype.Scalar {
	switch {
	case s.IsFloat():
		return max(s, dtype.Float)
	case s == dtype.UInt || s == dtype.ULong:
		return dtype.ULong
	}
	return dtype.Long
}

// compileOperator compiles f for two values of the type t. With no t, that is the first type from element on that
// holds f's own results; widen has a say in each of its scalars.
func (c *wholeCall) compileOperator(
	f interp.Value, element, t *dtype.Type, widen func(dtype.Scalar) dtype.Scalar,
) (*dtype.Type, error) {
	compileFor := func(acc, result *dtype.Type) error {
		return c.compile(&c.op, f, kernelc.Request{Name: opName, Args: []*dtype.Type{acc, acc}, Result: result})
	}
	if t != nil {
		return t, compileFor(t, t)
	}
	wider := func(a, b dtype.Scalar) dtype.Scalar { return widen(max(a, b)) }
	for acc := c.compiler.Join(element, element, wider); ; {
		if err := compileFor(acc, nil); err != nil {
			return nil, err
		}
		result := c.op.code.Result
		joined := c.compiler.Join(acc, result, wider)
		switch {
		case joined == nil && result == dtype.Bool.Type():
			return nil, interp.ContractErrorf("the procedure must combine two numbers into a number, and %v gives a "+
				"boolean", f)
		case joined == nil:
			return nil, interp.ContractErrorf("the procedure must give what it takes, and %v takes %s and gives %s",
				f, acc, result)
		case joined != acc:
			acc = joined
		case mustConvert(result, acc):
			return acc, compileFor(acc, acc)
		default:
			return acc, nil
		}
	}
}
