package kernelc

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/interp"
)

// A Compiler compiles the procedures of one interpreter, and remembers the results.
type Compiler struct {
	in     *interp.Interp
	host   Host
	cache  map[cacheKey][]*Function
	cached int
	found  []interp.Value // what matches found for each capture
	tuples map[tupleKey]*dtype.Type
}

// A Host explains the values that belong to the library.
type Host interface {
	// Array describes v, if it is a device array.
	Array(v interp.Value) (elem *dtype.Type, shape dtype.Shape, ok bool)
	// Type gives the device type that v names, and TypeValue the reverse.
	Type(v interp.Value) (t *dtype.Type, ok bool)
	TypeValue(t *dtype.Type) interp.Value
}

// New makes a Compiler.
func New(in *interp.Interp, host Host) *Compiler {
	return &Compiler{in: in, host: host, cache: map[cacheKey][]*Function{}, tuples: map[tupleKey]*dtype.Type{}}
}

// A Target is what the generated code depends on beside the procedure.
type Target struct {
	NoDouble bool
	// NoBaseAtomics64 and NoExtendedAtomics64 say that the device lacks those extensions.
	NoBaseAtomics64, NoExtendedAtomics64 bool
	// Checked has the code test its indices and its arithmetic. The Function then takes a report.
	Checked bool
}

// A Request asks for a procedure, written in Lisp or built in, as a C function.
type Request struct {
	// Name is the function's name in C, and the prefix of every other name that its source declares.
	// Functions with different names can share a program.
	Name string
	// Args are the types of the arguments. A half is passed as a float.
	Args []*dtype.Type
	// Result, if set, is the type that the result is converted to; a half comes as a float.
	// An integer wraps; a float loses its fraction and saturates.
	Result *dtype.Type
	// Test asks only whether the result is true, as a bool.
	Test bool
	// LongIntegers computes with integers in 64 bits, even if none of the types has as many.
	LongIntegers bool
	// Naturals says that so many of the last arguments are integers that are not negative.
	Naturals int
	// Expression, if it has Code, is compiled in place of the procedure's body.
	Expression Expression
	Target

	kernel *Kernel
}

// Identity stands for the procedure that gives its argument, to ask only for a conversion.
var Identity = interp.Absent

// A Kernel asks for a procedure as a whole kernel, which can see its work-item and share local memory.
type Kernel struct {
	Name   string // in Lisp
	Params []KernelParam
	// Wide makes ids and lengths long rather than int, for more work-items or elements than ir.MaxIntSize.
	Wide bool
	// Group matters only to a kernel that has group operations.
	Group Group
}

// A Group is the work-group of a launch.
type Group struct {
	Size     int // the work-items in it
	Shuffles ir.Shuffles
}

// A KernelParam is a value, or an array of them.
type KernelParam struct {
	Type  *dtype.Type
	Array bool
	Rank  int // of an array: its dimensions, or AnyRank
}

// AnyRank gives an array as many dimensions as the code uses, to show a kernel that has no arguments yet.
const AnyRank = -1

// A Function is a compiled procedure. While the types of what a procedure captures and the procedures that it calls
// stay the same, Compile gives the same pointer, so that is a cache key.
type Function struct {
	// Listing declares a function whose parameters are the arguments and then Params.
	*ir.Listing
	// Result is a type that holds the result. Integers narrower than int are widened by arithmetic, and so is half.
	Result *dtype.Type
	// Params carry what the procedure captures. Those of a kernel start with its own.
	Params []Param
	Cost   ir.Cost
	// UsesDouble says that all its floats are doubles, and UsesGroup that it has group operations.
	UsesDouble, UsesGroup bool
	// Warnings are about the code as it is written.
	Warnings []Warning

	main     *ir.Func
	request  Request
	captures []*capture
	guards   []guard
	reporting
}

// A Warning is a doubt about a place in a script.
type Warning struct {
	Pos     interp.Position
	Message string
}

// A Param is a parameter for something that was captured. The kernel that calls the Function takes it too.
type Param struct {
	// Name is one for that kernel's parameter, and Label the name in Lisp of the variable that it comes from.
	Name, Label string
	Type        *dtype.Type // of the value, or of the array's elements
	// Array marks a pointer to global memory, and Written one that the function may change.
	Array, Written bool
	// Report marks the array in which the code reports. Its value from Compile is #f. See [Function.ReadReport].
	Report bool

	variable *ir.Var
	origin   origin
	measure  int // which length of that array it is, or allDims, or itself
}

// An origin is an argument of a kernel, or else a capture.
type origin struct {
	isArgument bool
	index      int
}

// Values of Param.measure that name no dimension.
const (
	itself  = -1
	allDims = -2
)

// Declaration is p as a C parameter.
func (p Param) Declaration() string { return ir.Declaration(p.variable, p.Name, p.Written) }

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

// CompileKernel is Compile for a kernel. Its arguments are args; if that is nil, there are no values.
func (c *Compiler) CompileKernel(proc interp.Value, k *Kernel, t Target, args, values []interp.Value) (
	*Function, []interp.Value, error,
) {
	f, err := c.find(proc, &Request{Name: "lisp", Target: t, kernel: k})
	if err != nil || args == nil {
		clear(c.found)
		return f, values, err
	}
	return f, c.values(f, args, values), nil
}

// maxCached bounds what a script that makes procedures without end can make a Compiler hold.
const maxCached = 1024

type cacheKey struct {
	code    *interp.Code
	builtin interp.Value
}

// find gives the Function for proc, and leaves its captures in c.found.
func (c *Compiler) find(proc interp.Value, r *Request) (*Function, error) {
	key := cacheKey{code: proc.Code()}
	if key.code == nil {
		key.builtin = proc
	}
	for _, f := range slices.Backward(c.cache[key]) {
		if f.answers(r) && c.matches(f, proc) {
			return f, nil
		}
	}
	f, err := c.newUnit(r.clone()).translate(proc)
	if err != nil {
		return nil, err
	}
	c.cached++
	if c.cached > maxCached {
		clear(c.cache)
		c.cached = 1
	}
	c.cache[key] = append(c.cache[key], f)
	c.matches(f, proc)
	return f, nil
}

// answers reports whether f is what r asks for.
func (f *Function) answers(r *Request) bool {
	own := &f.request
	if own.Name != r.Name || own.Result != r.Result || own.Test != r.Test || own.LongIntegers != r.LongIntegers ||
		own.Target != r.Target || !slices.Equal(own.Args, r.Args) ||
		own.Naturals != r.Naturals || !own.Expression.equals(&r.Expression) {
		return false
	}
	k, l := own.kernel, r.kernel
	if k == nil || l == nil {
		return k == l
	}
	return k.Name == l.Name && k.Wide == l.Wide && slices.Equal(k.Params, l.Params) &&
		(!f.UsesGroup || k.Group == l.Group)
}

// clone shares no memory with r, which lets the caller keep that on its stack.
func (r *Request) clone() Request {
	copied := Request{
		Name: strings.Clone(r.Name), Args: slices.Clone(r.Args), Result: r.Result, Test: r.Test,
		LongIntegers: r.LongIntegers, Naturals: r.Naturals, Target: r.Target,
		Expression: Expression{r.Expression.Code, slices.Clone(r.Expression.Operands)},
	}
	if k := r.kernel; k != nil {
		copied.kernel = &Kernel{Name: k.Name, Params: slices.Clone(k.Params), Wide: k.Wide, Group: k.Group}
	}
	return copied
}
