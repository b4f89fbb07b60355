package lab

import (
	"regexp"
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/device"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
	"github.com/clrepl/clrepl/stdlib/lab/internal/parallel"
)

// wholeArrays is what the operations on whole arrays keep for one interpreter.
type wholeArrays struct {
	lab       *lab
	compiler  *kernelc.Compiler
	engine    parallel.Engine
	functions map[*kernelc.Function]*parallel.Function
	spare     *wholeCall
}

func newWholeArrays(in *interp.Interp) *wholeArrays {
	return &wholeArrays{lab: labOf(in), compiler: compilerOf(in), functions: map[*kernelc.Function]*parallel.Function{}}
}

// The names in C of the procedure that makes elements, and of the one that combines them.
const mapperName, opName = "mapper", "combiner"

// A wholeCall is one call of such an operation.
type wholeCall struct {
	*wholeArrays
	like       *device.Array     // the output or the first array, which gives the shape and the device
	devices    []*device.Session // nil unless the work is shared
	target     kernelc.Target
	elements   parallel.Elements
	numbers    []interp.Value // for the operands that are no arrays
	mapper, op procedure
	bytes      []byte // of the numbers
}

// A procedure is one that is compiled, with what it captured.
type procedure struct {
	code     *kernelc.Function
	captured []interp.Value
	parallel.Closure
}

// beginWhole checks the operands of a call, against out if there is one.
func beginWhole(in *interp.Interp, devices interp.Value, out *device.Array, operands []interp.Value) (*wholeCall, error) {
	w := interp.Local(in, newWholeArrays)
	c := w.spare
	if w.spare = nil; c == nil {
		c = &wholeCall{wholeArrays: w}
	}
	c.like = out
	if out != nil {
		if err := c.admit(out); err != nil {
			return nil, err
		}
	}
	c.elements.Operands = slices.Grow(c.elements.Operands, len(operands))[:len(operands)]
	for i, v := range operands {
		if a := arrayOf(v); a != nil {
			if err := c.admit(a); err != nil {
				return nil, err
			}
			c.elements.Operands[i] = parallel.Operand{Type: a.Type.Scalar, Array: a}
		} else if isNumber(v) {
			c.numbers = append(c.numbers, v)
		} else if _, isList := v.Items(); isList || v.IsMemory() {
			return nil, interp.ContractErrorf("it takes arrays and numbers, and got %v, which is on the host; make an array with (array type data)", v)
		} else {
			return nil, interp.ArgumentError("(or/c array? real?)", v)
		}
	}
	if c.like == nil {
		return nil, interp.ContractErrorf("it needs at least one array")
	}
	c.elements.Len, c.target = c.like.Len(), targetOf(c.like.Session())
	if devices == interp.Absent {
		return c, nil
	}
	return c, c.shareAmong(devices)
}

// recycle gives the memory of a call that is over to the next one. It is worth that where a call is just one launch.
func (c *wholeCall) recycle() {
	c.spare = c
	*c = wholeCall{wholeArrays: c.wholeArrays, numbers: c.numbers[:0], bytes: c.bytes[:0],
		elements: parallel.Elements{Operands: emptied(c.elements.Operands)},
		mapper:   procedure{captured: emptied(c.mapper.captured), Closure: parallel.Closure{Args: emptied(c.mapper.Args)}}}
}

func emptied[T any](items []T) []T {
	clear(items) // or the arrays would stay reachable
	return items[:0]
}

func (c *wholeCall) admit(a *device.Array) error {
	switch {
	case a.Type.Kind != dtype.KindScalar:
		return interp.ContractErrorf("it takes arrays of scalars, and got an array of %s; use array-field or array-view", a.Describe())
	case c.like == nil:
		c.like = a
	case !slices.Equal(a.Shape, c.like.Shape):
		return interp.ContractErrorf("the arrays must have one shape, and have %v and %v", c.like.Shape, a.Shape)
	}
	return nil
}

func (c *wholeCall) shareAmong(devices interp.Value) error {
	specs, _ := devices.Items()
	if len(specs) == 0 {
		return interp.ContractErrorf("#:devices needs at least one device")
	}
	c.target.NoDouble = false
	for _, spec := range specs {
		s, err := c.lab.sessionFor(spec)
		if err != nil {
			return err
		}
		c.devices, c.target.NoDouble = append(c.devices, s), c.target.NoDouble || !s.HasDouble
	}
	if c.target.Checked { // there is one report of faults, and it is on this device
		c.devices = []*device.Session{c.like.Session()}
	}
	return nil
}

func (c *wholeCall) optionalType(spec interp.Value) (*dtype.Type, error) {
	if spec == interp.Absent {
		return nil, nil
	}
	s, err := c.lab.scalarOf(spec)
	return s.Type(), err
}

// compileMap compiles f for the operands, with a result of the type t unless that is nil.
func (c *wholeCall) compileMap(f interp.Value, t *dtype.Type) error {
	err := c.compileMapFor(f, t, dtype.Float)
	// A number beside doubles must not have been rounded to a float on its way.
	isFloat := func(o parallel.Operand) bool { return o.Array == nil && o.Type == dtype.Float }
	if err == nil && slices.ContainsFunc(c.elements.Operands, isFloat) && c.mapper.code.UsesDouble {
		return c.compileMapFor(f, t, dtype.Double)
	}
	return err
}

func (c *wholeCall) compileMapFor(f interp.Value, t *dtype.Type, float dtype.Scalar) error {
	types, numbers := make([]dtype.Scalar, 0, 8), c.numbers
	for i := range c.elements.Operands {
		o := &c.elements.Operands[i]
		if o.Array == nil {
			if o.Type = kernelc.ScalarFor(numbers[0]); o.Type.IsFloat() {
				o.Type = float
			}
			o.Value, numbers = c.encode(o.Type, numbers[0]), numbers[1:]
		}
		types = append(types, o.Type)
	}
	return c.compile(&c.mapper, f, kernelc.Request{Name: mapperName, Args: types, Result: t})
}

// encode gives the bytes of v as a type that was chosen for it.
func (c *wholeCall) encode(s dtype.Scalar, v interp.Value) []byte {
	switch s {
	case dtype.Float: // one that is too large becomes infinite, as a literal does
		v = interp.Float(float64(float32(v.Float())))
	case dtype.Double:
		v = interp.Float(v.Float())
	}
	c.bytes = append(c.bytes, make([]byte, s.Size())...)
	bytes := c.bytes[len(c.bytes)-s.Size():]
	_ = encodeScalar(bytes, s, v) // it fits
	return bytes
}

// compileOperator compiles f for two values of the type t. With no t, that is the first type from element on that
// holds f's own results; widen has a say in each.
func (c *wholeCall) compileOperator(f interp.Value, element dtype.Scalar, t *dtype.Type, widen func(dtype.Scalar) dtype.Scalar) (dtype.Scalar, error) {
	acc := widen(element)
	if t != nil {
		acc = t.Scalar
	}
	for {
		if err := c.compile(&c.op, f, kernelc.Request{Name: opName, Args: []dtype.Scalar{acc, acc}, Result: t}); err != nil {
			return 0, err
		} else if c.op.code.Boolean {
			return 0, interp.ContractErrorf("the procedure must combine two numbers into a number, and %v gives a boolean", f)
		} else if c.op.code.Result <= acc {
			return acc, nil
		}
		acc = widen(c.op.code.Result)
	}
}

func (c *wholeCall) compile(p *procedure, f interp.Value, r kernelc.Request) (err error) {
	r.Target = c.target
	p.code, p.captured, err = c.compiler.Compile(f, r, p.captured[:0])
	return err
}

// run calls work once the procedures have their arguments, and reports what checked code found in the name of who.
func (c *wholeCall) run(who string, work func() error) error {
	return c.reporting(who, &c.mapper, func() error {
		return c.reporting(who, &c.op, func() error {
			c.elements.Map = c.mapper.Closure
			return work()
		})
	})
}

func (c *wholeCall) reporting(who string, p *procedure, next func() error) error {
	if p.code == nil {
		return next()
	}
	return withReport(c.like.Session(), who, p.code, p.captured, func() error {
		p.Function, p.Args = c.functionFor(p.code), slices.Grow(p.Args, len(p.captured))[:len(p.captured)]
		for i, v := range p.captured {
			if p.Args[i].Array = arrayOf(v); p.Args[i].Array == nil {
				p.Args[i].Value = c.encode(p.code.Params[i].Type, v)
			}
		}
		return next()
	})
}

// make is run for work that makes the result.
func (c *wholeCall) make(who string, work func() (*device.Array, error)) (interp.Value, error) {
	var made *device.Array
	err := c.run(who, func() (err error) {
		made, err = work()
		return err
	})
	return arrayResult(made, err)
}

// A function is slow if it loops or is long. Checked code counts too, so that its work-items are the elements.
var loops = regexp.MustCompile(`\b(for|while) \(`)

const (
	longSource   = 2000 // bytes
	maxFunctions = 1024
)

func (c *wholeCall) functionFor(code *kernelc.Function) *parallel.Function {
	if f := c.functions[code]; f != nil {
		return f
	} else if len(c.functions) >= maxFunctions {
		clear(c.functions)
	}
	f := &parallel.Function{Name: code.Name, Source: code.Source, Result: code.Result,
		Slow: len(code.Source) > longSource || loops.MatchString(code.Source)}
	for i, p := range deviceParams(code.Params) {
		p.Declaration, f.Slow = code.Params[i].Declaration(), f.Slow || code.Params[i].Report
		f.Params = append(f.Params, parallel.Param{Param: p, CName: code.Params[i].Name})
	}
	c.functions[code] = f
	return f
}
