// Package parallel maps, reduces, scans and filters whole arrays, on one device or several. It knows no Lisp:
// what is done to the elements comes as functions in OpenCL C.
//
// A view is read where it lies. Its offset and strides become a walk (walk.go), which the kernel takes as an argument.
// A job (plan.go) has all that the kernel's source depends on, and source.go writes that source around the templates.
//
// No work-group waits for another, and nothing depends on the width of a warp. The order of operations depends only
// on the device, the shape and the strides, so floats round the same way each time.
package parallel

import (
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// A Function is OpenCL C that takes elements, with a half as a float, and gives one.
// Their types are spelled as package kernelir spells them. It must not change once used.
type Function struct {
	// Source declares Name, and otherwise only names that start with it.
	Name, Source string
	// Preamble is pieces that must come before Source, each once in a program.
	Preamble []string
	Result   *dtype.Type
	// Params come after the elements.
	Params []Param
	// Slow says that computing an element costs far more than moving it, so that each is worth a work-item.
	Slow bool
	// MayRace has checked mode simulate the kernels that call it.
	MayRace bool

	// score is set for an operator that picks the first total with the highest score. It is the integer type that
	// the function Name_score gives for a total.
	score *dtype.Type
}

// writes reports whether the function may change an array, so that it must be called just once for each element.
func (f *Function) writes() bool {
	return slices.ContainsFunc(f.Params, func(p Param) bool { return p.Kind == device.ArrayParam && !p.ReadOnly })
}

// A Param is a parameter that kernels pass on to a Function.
type Param struct {
	device.Param
	CName string
}

// A Closure is a Function with arguments for its Params.
type Closure struct {
	*Function
	Args []device.Arg
}

// An Operand is an array, a Counter, or else one Value that stands for every element.
type Operand struct {
	Type    *dtype.Type
	Array   *device.Array
	Counter *Counter
	Value   []byte
}

// A Counter is an operand that needs no memory. Its element is Start, plus each index times its step. The steps
// line up with the last axes, as a shape does in broadcasting. Its type is an integer that holds all its elements.
type Counter struct {
	Start int
	Steps []int
}

// Elements are what Map gives for the operands, whose arrays are broadcast to Shape. With no Map, they are those of
// the only operand.
type Elements struct {
	Shape    dtype.Shape
	Operands []Operand
	Map      Closure
}

// Of is the elements of an array.
func Of(a *device.Array) Elements {
	return Elements{Shape: a.Shape, Operands: []Operand{{Type: a.Type, Array: a}}}
}

// Converts reports whether the engine converts elements from one type to another by itself. Others need a mapper.
func Converts(from, to *dtype.Type) bool {
	return from.Kind == dtype.KindScalar && to.Kind == dtype.KindScalar && to.Scalar != dtype.Bool
}

// Len is the number of elements.
func (in Elements) Len() int { return in.Shape.Len() }

// First is the first array, or nil.
func (in Elements) First() *device.Array {
	for _, o := range in.Operands {
		if o.Array != nil {
			return o.Array
		}
	}
	return nil
}

// An Engine keeps the kernels that it has built. Its zero value is ready, for one goroutine at a time.
type Engine struct {
	plans      map[job]*plan
	signatures []*signature

	// Kept from call to call, so that a repeated one allocates nothing.
	args    []device.Arg
	numbers []byte
	sizes   [4]int
	kinds   []operandKind
	mapWalk walk

	// For tests: other work shapes than the device's own, and kernels that checked mode simulates.
	shapeFor  func(*job) shape
	retile    func(*mapTile)
	relimit   func(*foldLimits)
	untrusted bool
}

// indexable replaces each array that a kernel cannot index by a copy on its own device.
func (in Elements) indexable(temps *cltemplate.Scratch) (Elements, error) {
	for i, o := range in.Operands {
		if o.Array == nil || o.Array.Indexable() {
			continue
		}
		copied, err := temps.Copy(o.Array.Session(), o.Array)
		if err != nil {
			return in, err
		}
		in.Operands = slices.Clone(in.Operands)
		in.Operands[i].Array = copied
	}
	return in, nil
}
