// Package kernelc compiles Lisp procedures to OpenCL C.
//
// It interprets a procedure's expanded code over types. What is known while compiling, such as
// literals and which procedure or array a name stands for, is folded away, and the rest is written
// out. A pass that learns something which it should have known earlier is simply made again.
package kernelc

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

// A Compiler compiles the procedures of one interpreter, and remembers the results.
type Compiler struct {
	in      *interp.Interp
	arrayOf ArrayOf
	cache   map[cacheKey][]*Function
	cached  int
	found   []interp.Value // what matches found for each capture
}

// ArrayOf describes v, if it is a device array.
type ArrayOf func(v interp.Value) (elem *dtype.Type, shape dtype.Shape, ok bool)

// New makes a Compiler.
func New(in *interp.Interp, arrayOf ArrayOf) *Compiler {
	return &Compiler{in: in, arrayOf: arrayOf, cache: map[cacheKey][]*Function{}}
}

// A Target is what the generated code depends on beside the procedure.
type Target struct {
	NoDouble bool
	// Checked has each access to an array test its indices. The Function then takes a report.
	Checked bool
}

// A Request asks for a procedure, written in Lisp or built in, as a C function.
type Request struct {
	// Name is the function's name in C, and the prefix of every other name that its source declares.
	// Functions with different names can share a program.
	Name string
	// Args are the types of the arguments, all scalars. A half is passed as a float.
	Args []dtype.Scalar
	// Result, if set, is the scalar type that the result is converted to; a half comes as a float.
	// An integer wraps; a float loses its fraction and saturates.
	Result *dtype.Type
	// Test asks only whether the result is true, as a bool.
	Test bool
	// Booleans makes the arguments booleans, which come as 0 and 1.
	Booleans bool
	Target

	kernel *Kernel
}

// A Function is a compiled procedure. While the types of what a procedure captures and the
// procedures that it calls stay the same, Compile gives the same pointer, so that is a cache key.
type Function struct {
	// Source declares the function Name, whose parameters are the arguments and then Params.
	// Build it with -w: compilers warn about code that is merely unusual.
	Source, Name string
	// Result is the type of the result. Integers narrower than int are widened by arithmetic, and
	// so is half. For a Boolean it is uchar.
	Result  dtype.Scalar
	Boolean bool
	// UsesDouble says that all its floats are doubles.
	UsesDouble bool
	// Params carry what the procedure captures.
	Params []Param

	request  Request
	captures []*capture
	accesses []access
}

// A Param is a parameter for something that was captured. The kernel that calls the Function takes it too.
type Param struct {
	Name string
	Type dtype.Scalar // of the number, or of the array's elements
	// Array marks a pointer to global memory, and Written one that the function may change.
	Array, Written bool
	// Report marks the array in which checked code notes a fault: ReportLen ulongs, zero at the
	// launch. Its value from Compile is #f. See Function.Fault.
	Report bool

	// Label is the name in Lisp, of the variable that it comes from.
	Label string

	capture int // which one it comes from, or for a kernel's own argument i, ^i
	dim     int // of an array's length, the dimension or allDims; otherwise noDim
}

// Declaration is p as a C parameter.
func (p Param) Declaration() string {
	switch {
	case !p.Array:
		return p.Type.String() + " " + p.Name
	case p.Written:
		return "global " + p.Type.String() + " *" + p.Name
	}
	return "global const " + p.Type.String() + " *" + p.Name
}

// Compile gives the Function for proc, and appends to values the present value of each of its Params:
// a number that fits the Param's type, or an array. A repeated request allocates nothing.
// What cannot run on a device is an *interp.Error at that form, which a builtin returns as it is.
func (c *Compiler) Compile(proc interp.Value, r Request, values []interp.Value) (*Function, []interp.Value, error) {
	f, err := c.find(proc, &r)
	if err != nil {
		return nil, values, err
	}
	return f, c.values(f, nil, values), nil
}

// find gives the Function for proc, and leaves its captures in c.found.
func (c *Compiler) find(proc interp.Value, r *Request) (*Function, error) {
	key := cacheKey{code: proc.Code()}
	if key.code == nil {
		key.builtin = proc
	}
	for _, f := range slices.Backward(c.cache[key]) {
		if f.request.equal(r) && c.matches(f, proc) {
			return f, nil
		}
	}
	f, err := c.translate(proc, r.clone())
	if err != nil {
		return nil, err
	}
	if c.cached++; c.cached > maxCached {
		clear(c.cache)
		c.cached = 1
	}
	c.cache[key] = append(c.cache[key], f)
	c.matches(f, proc)
	return f, nil
}

// maxCached bounds what a script that makes procedures without end can make a Compiler hold.
const maxCached = 1024

type cacheKey struct {
	code    *interp.Code
	builtin interp.Value
}

func (r *Request) equal(s *Request) bool {
	return r.Name == s.Name && r.Result == s.Result && r.Test == s.Test && r.Booleans == s.Booleans && r.Target == s.Target &&
		slices.Equal(r.Args, s.Args) && r.kernel.equal(s.kernel)
}

func (r *Request) clone() Request {
	return Request{strings.Clone(r.Name), slices.Clone(r.Args), r.Result, r.Test, r.Booleans, r.Target, r.kernel.clone()}
}
