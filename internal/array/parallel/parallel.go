// Package parallel maps, reduces, scans and filters whole arrays, on one device or several. It knows no Lisp:
// what is done to the elements comes as functions in OpenCL C.
//
// No work-group waits for another, and nothing depends on the width of a warp. The order of operations depends only
// on the device and the length, so floats round the same way each time.
package parallel

import (
	"slices"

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

// An Operand is an array, or else one Value that stands for every element.
type Operand struct {
	Type  *dtype.Type
	Array *device.Array
	Value []byte
}

// Elements are what Map gives for the operands, whose arrays have one shape. With no Map, they are those of the only operand.
type Elements struct {
	Len      int
	Operands []Operand
	Map      Closure
}

// Of is the elements of an array.
func Of(a *device.Array) Elements {
	return Elements{Len: a.Len(), Operands: []Operand{{Type: a.Type, Array: a}}}
}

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
	sizes   [2]int

	// For tests: other work shapes than the device's own, and kernels that checked mode simulates.
	shapeFor  func(*job) shape
	untrusted bool
}

// scratch is the temporary arrays of one operation.
type scratch []*device.Array

func (t *scratch) free() {
	for _, a := range *t {
		a.Free()
	}
}

func (t *scratch) array(s *device.Session, of *dtype.Type, shape ...int) (*device.Array, error) {
	a, err := s.Temp(of, shape)
	if err == nil {
		*t = append(*t, a)
	}
	return a, err
}

// dense is a, if a kernel on s can index it, and else a copy.
func (t *scratch) dense(s *device.Session, a *device.Array) (*device.Array, error) {
	if _, ok := a.Offset(); ok && a.Session() == s {
		return a, nil
	}
	copied, err := t.array(s, a.Type, a.Shape...)
	if err != nil {
		return nil, err
	}
	return copied, copied.CopyFrom(a)
}

// denseElements is dense for each array of in, on its own device.
func (t *scratch) denseElements(in Elements) (Elements, error) {
	for i, o := range in.Operands {
		if o.Array == nil {
			continue
		}
		a, err := t.dense(o.Array.Session(), o.Array)
		if err != nil {
			return in, err
		} else if a != o.Array {
			in.Operands = slices.Clone(in.Operands)
			in.Operands[i].Array = a
		}
	}
	return in, nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
