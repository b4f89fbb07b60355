package lab

import (
	"slices"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

// wholeArrays is what the operations on whole arrays keep for one interpreter.
type wholeArrays struct {
	lab       *lab
	compiler  *kernelc.Compiler
	engine    *parallel.Engine
	functions map[*kernelc.Function]*parallel.Function
	spare     *wholeCall
}

func newWholeArrays(in *interp.Interp) *wholeArrays {
	l := labOf(in)
	return &wholeArrays{
		lab: l, compiler: compilerOf(in), engine: device.Local[parallel.Engine](l.host),
		functions: map[*kernelc.Function]*parallel.Function{},
	}
}

// The names in C of the procedure that makes elements, and of the one that combines them.
const mapperName, opName = "mapper", "combiner"

// A wholeCall is one call of such an operation.
type wholeCall struct {
	*wholeArrays
	like       *device.Array     // the output or the first array, which gives the device
	devices    []*device.Session // nil unless the work is shared
	target     kernelc.Target
	request    kernelc.Request // what the mapper is compiled with, beside its name and types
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

// beginWhole checks the operands of a call, and finds the shape that they broadcast to: that of out, if there is one.
func beginWhole(in *interp.Interp, devices interp.Value, out *device.Array, operands []interp.Value) (*wholeCall, error) {
	w := interp.Local(in, newWholeArrays)
	c := w.spare
	if w.spare = nil; c == nil {
		c = &wholeCall{wholeArrays: w}
	}
	c.like = out
	if out != nil {
		c.elements.Shape = out.Shape
	}
	c.elements.Operands = slices.Grow(c.elements.Operands, len(operands))[:len(operands)]
	for i, v := range operands {
		if a := arrayOf(v); a != nil {
			if err := c.admit(a, out); err != nil {
				return nil, err
			}
			c.elements.Operands[i] = parallel.Operand{Type: a.Type, Array: a}
		} else if isNumber(v) || v.Kind() == interp.KindBool {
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
	c.target = targetOf(c.like.Session())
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

func (c *wholeCall) admit(a, out *device.Array) (err error) {
	switch {
	case c.like == nil:
		c.like, c.elements.Shape = a, a.Shape
	case out != nil && !a.Shape.StretchesTo(out.Shape):
		return interp.ContractErrorf("the shape %v does not broadcast to that of the result, %v", a.Shape, out.Shape)
	default:
		if c.elements.Shape, err = dtype.Broadcast(c.elements.Shape, a.Shape); err != nil {
			return interp.ContractErrorf("%w", err)
		}
	}
	return nil
}

func (c *wholeCall) shareAmong(devices interp.Value) (err error) {
	c.devices, err = c.lab.sessionsFor(devices)
	if err != nil {
		return err
	}
	c.target = kernelc.Target{Checked: c.target.Checked}
	for _, s := range c.devices {
		own := targetOf(s)
		c.target.NoDouble = c.target.NoDouble || own.NoDouble
		c.target.NoBaseAtomics64 = c.target.NoBaseAtomics64 || own.NoBaseAtomics64
		c.target.NoExtendedAtomics64 = c.target.NoExtendedAtomics64 || own.NoExtendedAtomics64
	}
	if c.target.Checked {
		c.stayHome()
	}
	return nil
}

// stayHome keeps shared work on the device of its arrays, since a procedure has one report, which is there.
func (c *wholeCall) stayHome() {
	if c.devices != nil {
		c.devices = []*device.Session{c.like.Session()}
	}
}

// run calls work once the procedures have their arguments, and reports what checked code found in the name of who.
func (c *wholeCall) run(who string, work func() error) error {
	return c.reporting(who, &c.mapper, func() error {
		return c.reporting(who, &c.op, func() error {
			c.elements.Map = c.mapper.Closure
			err := work()
			if !c.target.Checked {
				return err
			}
			return c.lab.placeSimulated(who, err, func(int) interp.Position { return interp.Position{} })
		})
	})
}

func (c *wholeCall) reporting(who string, p *procedure, next func() error) error {
	if p.code == nil {
		return next()
	}
	if reportIndex(p.code) >= 0 {
		c.stayHome()
	}
	return c.lab.withReport(c.like.Session(), who, p.code, p.captured, func() error {
		p.Function, p.Args = c.functionFor(who, p.code), slices.Grow(p.Args, len(p.captured))[:len(p.captured)]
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

const (
	// manyOperations is where a procedure's arithmetic outweighs the moving of its elements.
	manyOperations = 150
	maxFunctions   = 1024
)

func (c *wholeCall) functionFor(who string, code *kernelc.Function) *parallel.Function {
	if f := c.functions[code]; f != nil {
		return f
	}
	if len(c.functions) >= maxFunctions {
		clear(c.functions)
	}
	f := &parallel.Function{Name: code.Name, Preamble: code.Preamble, Source: code.Text, Result: code.Result}
	// Code that reports counts as slow too, so that its work-items are the elements.
	f.Slow = code.Cost.Loops || code.Cost.FloatOps+code.Cost.OtherOps > manyOperations || reportIndex(code) >= 0
	for i, p := range deviceParams(code.Params) {
		own := code.Params[i]
		p.Declaration = own.Declaration()
		f.Params = append(f.Params, parallel.Param{Param: p, CName: own.Name})
		f.MayRace = f.MayRace || own.Written && !own.Report && c.target.Checked && c.lab.canSimulate(who)
	}
	c.functions[code] = f
	return f
}
