package lab

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

// fuse wraps its expression in a procedure, whose expanded code it then searches for operands. So it sees the variables
// that macros introduce, and is not misled by a name that is bound again. In
//
//	(fuse (- (* k x) (array-mean x)))
//
// the operands are the first x, if it holds an array, and the call of array-mean, which the host makes beforehand. The
// compiler puts an argument in the place of each, and captures k as it would for any procedure. The rest is array-map.
// The search is made at each call, since a variable may hold a number in one and an array in the next.

const fuseSource = `
(define-syntax-rule (fuse expr) (%fuse (lambda () expr)))
`

func fuseBuiltins() []interp.Builtin {
	return []interp.Builtin{
		{Sig: "(fuse expr)",
			Doc: "Runs expr once for each element of the arrays that its variables hold, broadcast to one shape, " +
				"as one kernel. A call in it such as array-section or array-mean takes whole arrays, " +
				"and is made first. With no arrays it is expr.",
			Example: "(define x (array 'int '(3 -1 2))) (fuse (if (< x 0) 0 (* x x))) => [9 0 4]"},
		{Sig: "(%fuse body:procedure)", Fn: fuse},
	}
}

// A fusion is one expression that is to become a kernel.
type fusion struct {
	in    *interp.Interp
	thunk interp.Value // has the values of the variables from outside
	kernelc.Expression
	args []interp.Value // for the operands: arrays, and the results of calls
}

func fuse(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	const room = 8 // operands; more only cost an allocation
	f := fusion{in: in, thunk: args[0], args: make([]interp.Value, 0, room)}
	f.Code, f.Operands = f.thunk.Code().Parts[0], make([]kernelc.Operand, 0, room)
	if err := f.search(f.Code); err != nil {
		return interp.Void, err
	}
	if len(f.args) == 0 {
		return in.Apply(f.thunk)
	}
	result, err := f.run()
	if a := arrayOf(result); a != nil && len(a.Shape) == 0 && a.Type == dtype.Bool.Type() {
		// As an array it would print as #f, and yet be true to an if.
		return arrayToList(in, []interp.Value{result})
	}
	return result, err
}

// held is the present value of code, if that is a constant or a variable from outside. Otherwise it is Absent.
func (f *fusion) held(code *interp.Code) interp.Value {
	switch code.Op {
	case interp.OpConst:
		return code.Value
	case interp.OpRef:
		return f.thunk.Free(code.Vars[0])
	}
	return interp.Absent
}

// search adds the operands in code.
func (f *fusion) search(code *interp.Code) error {
	parts := code.Parts
	if v := f.held(code); arrayOf(v) != nil {
		f.addOperand(code, v)
	}
	if code.Op == interp.OpCall {
		switch f.useOfArrays(code) {
		case onHost:
			v, err := f.call(code)
			f.addOperand(code, v)
			return err
		case firstIsWhole:
			parts = parts[2:]
		}
	}
	for _, part := range parts {
		if err := f.search(part); err != nil {
			return err
		}
	}
	return nil
}

// addOperand has v stand for code. All mentions of a variable share one argument.
func (f *fusion) addOperand(code *interp.Code, v interp.Value) {
	for _, o := range f.Operands {
		if code.Op == interp.OpRef && o.Code.Op == interp.OpRef && code.Vars[0] == o.Code.Vars[0] {
			f.Operands = append(f.Operands, kernelc.Operand{Code: code, Arg: o.Arg})
			return
		}
	}
	f.Operands = append(f.Operands, kernelc.Operand{Code: code, Arg: len(f.args)})
	f.args = append(f.args, v)
}

// An arrayUse is how a call in a fuse takes arrays.
type arrayUse int

const (
	byElement    arrayUse = iota
	firstIsWhole          // the kernel indexes or measures the array in its first argument
	onHost
)

func (f *fusion) useOfArrays(call *interp.Code) arrayUse {
	module, name := f.held(call.Parts[0]).Builtin()
	switch {
	case f.isLookup(call):
		return f.useOfLookup(call, name)
	case module != moduleName || len(call.Parts) < 2:
		return byElement
	case !kernelc.HasBuiltin(name) && strings.HasSuffix(name, "!"): // the compiler refuses it
		return byElement
	case !kernelc.HasBuiltin(name):
		return onHost
	case !strings.HasPrefix(name, "array-") && !strings.HasPrefix(name, "atomic-"):
		return byElement
	}
	subject, indices := call.Parts[1], len(call.Parts)-2
	switch a := arrayOf(f.held(subject)); {
	case a == nil && subject.Op == interp.OpCall && !strings.HasSuffix(name, "!"):
		return onHost
	case a == nil:
		return byElement
	case name == "array-ref" && indices < len(a.Shape): // it gives a row
		return onHost
	}
	return firstIsWhole
}

// lookups are the builtins that only fetch what a container holds.
var lookups = strings.Fields(`car cdr cadr caddr first second third fourth fifth sixth seventh eighth ninth tenth last
	list-ref vector-ref hash-ref unbox`)

// isLookup reports whether code fetches from data of the host by keys that are known, as (layer-bias (first net)) does.
// Like a variable, that may hold an array.
func (f *fusion) isLookup(code *interp.Code) bool {
	if code.Op != interp.OpCall {
		return false
	}
	proc := f.held(code.Parts[0])
	module, name := proc.Builtin()
	if !kernelc.IsAccessor(proc) && (!strings.HasPrefix(module, "racket") || !slices.Contains(lookups, name)) {
		return false
	}
	for _, arg := range code.Parts[1:] {
		if v := f.held(arg); isArray(v) || v == interp.Absent && !f.isLookup(arg) {
			return false
		}
	}
	return true
}

// useOfLookup leaves a lookup in a list or a struct to the kernel unless it gives an array. The kernel takes any value
// from those, and may guard the lookup with a test.
func (f *fusion) useOfLookup(call *interp.Code, name string) arrayUse {
	if name != "" && !kernelc.HasBuiltin(name) {
		return onHost
	}
	if v, err := f.evaluate(call); err == nil && isArray(v) {
		return onHost
	}
	return byElement
}

// run gives the value of the expression, once its operands are known.
func (f *fusion) run() (interp.Value, error) {
	isOneCall := f.Code.Op == interp.OpCall && f.ArgFor(f.Code) >= 0
	if isOneCall || !slices.ContainsFunc(f.args, isArray) {
		return f.evaluate(f.Code)
	}
	for _, o := range f.Operands {
		if v := f.args[o.Arg]; arrayOf(v) == nil && !isNumber(v) && v.Kind() != interp.KindBool {
			return interp.Void, errorAt(o.Code, "this gives %s, where a kernel needs an array or a number%s",
				describe(v), kernelc.NameItFirst)
		}
	}
	if err := f.checkIndices(f.Code); err != nil {
		return interp.Void, err
	}
	c, err := beginWhole(f.in, interp.Absent, nil, f.args)
	if err != nil {
		return interp.Void, err
	}
	defer c.recycle()
	c.request.Expression = f.Expression
	return c.mapToNew("fuse", f.thunk, nil)
}

// checkIndices refuses an index that the host knows to be out of range, which the kernel would read without a test.
// It looks only at the calls that are sure to be made, since a branch may be there to guard its index.
func (f *fusion) checkIndices(code *interp.Code) error {
	if code.Op != interp.OpCall || f.ArgFor(code) >= 0 {
		return nil
	}
	for _, part := range code.Parts {
		if err := f.checkIndices(part); err != nil {
			return err
		}
	}
	module, name := f.held(code.Parts[0]).Builtin()
	if module != moduleName || name != "array-ref" || len(code.Parts) < 2 {
		return nil
	}
	a, indices := arrayOf(f.held(code.Parts[1])), code.Parts[2:]
	if a == nil || len(indices) != len(a.Shape) {
		return nil
	}
	for axis, index := range indices {
		i, isKnown := f.held(index).Int64()
		if isKnown && (i < 0 || int(i) >= a.Shape[axis]) {
			err := fmt.Errorf("the index %d is out of range for axis %d of the shape %v", i, axis, a.Shape)
			return errorAt(code, "array-ref: %v", withSectionHint(err, []int{int(i)}))
		}
	}
	return nil
}

// operandFor is the value of code if that is an operand, and otherwise Absent.
func (f *fusion) operandFor(code *interp.Code) interp.Value {
	if i := f.ArgFor(code); i >= 0 {
		return f.args[i]
	}
	return interp.Absent
}

// call makes a call that takes whole arrays. Each argument is a fusion of its own.
func (f *fusion) call(code *interp.Code) (interp.Value, error) {
	return f.apply(code, func(arg *interp.Code) (interp.Value, error) {
		if v := f.held(arg); v != interp.Absent {
			return v, nil
		}
		if arg.Op == interp.OpLambda {
			return f.evaluate(arg) // for its error
		}
		inner := fusion{in: f.in, thunk: f.thunk, Expression: kernelc.Expression{Code: arg}}
		if err := inner.search(arg); err != nil {
			return interp.Void, err
		}
		return inner.run()
	})
}

// evaluate computes code, in which no array stands for its elements, on the host. The interpreter cannot run a part of
// a procedure, so this knows the few forms that make up the arguments of a call such as array-section.
func (f *fusion) evaluate(code *interp.Code) (interp.Value, error) {
	if v := f.operandFor(code).Or(f.held(code)); v != interp.Absent {
		return v, nil
	}
	switch code.Op {
	case interp.OpCall:
		if _, name := f.held(code.Parts[0]).Builtin(); name == "fuse" && code.Parts[1].Op == interp.OpLambda {
			return f.evaluate(code.Parts[1].Parts[0])
		}
		return f.apply(code, f.evaluate)
	case interp.OpIf:
		test, err := f.evaluate(code.Parts[0])
		if err != nil {
			return interp.Void, err
		}
		if test.Truthy() {
			return f.evaluate(code.Parts[1])
		}
		return f.evaluate(code.Parts[2])
	case interp.OpRef:
		if x := code.Vars[0]; x.IsGlobal() {
			return interp.Void, errorAt(code, "%s: undefined", x.Name())
		}
		return interp.Void, errorAt(code, "a call on whole arrays is made before the kernel runs, "+
			"so it cannot use %s, which is bound inside the fuse%s", code.Vars[0].Name(), kernelc.NameItFirst)
	}
	return interp.Void, errorAt(code, "a call on whole arrays is made before the kernel runs, "+
		"where fuse can evaluate only variables, calls and if%s", kernelc.NameItFirst)
}

// apply makes a call on the host, with the values that evaluate gives for its parts.
func (f *fusion) apply(call *interp.Code, evaluate func(*interp.Code) (interp.Value, error)) (interp.Value, error) {
	values := make([]interp.Value, len(call.Parts))
	for i, part := range call.Parts {
		var err error
		if values[i], err = evaluate(part); err != nil {
			return interp.Void, err
		}
	}
	_, name := values[0].Builtin()
	if name == "array-ref" && len(values) > 2 && slices.ContainsFunc(values[2:], isArray) {
		return interp.Void, errorAt(call, "array-ref: with arrays for indices it needs one for each dimension, "+
			"and a variable that holds the array; array-take picks whole rows")
	}
	result, err := applyWithKeywords(f.in, values[0], values[1:], call.Keywords)
	if e, ok := errors.AsType[*interp.Error](err); ok && !e.Pos.IsValid() {
		return interp.Void, labOf(f.in).errorOfCall(kernelc.Call{Pos: call.Pos}, err, e.Message)
	}
	return result, err
}

// applyWithKeywords calls proc, where the last of args belong to keywords.
func applyWithKeywords(
	in *interp.Interp, proc interp.Value, args []interp.Value, keywords []string,
) (interp.Value, error) {
	if len(keywords) == 0 {
		return in.Apply(proc, args...)
	}
	positional := len(args) - len(keywords)
	all, keyed := make([]any, positional), interp.Keywords{}
	for i := range all {
		all[i] = args[i]
	}
	for i, keyword := range keywords {
		keyed[keyword] = args[positional+i]
	}
	return in.Call(in.Context(), proc, append(all, keyed)...)
}

func errorAt(code *interp.Code, format string, args ...any) error {
	return &interp.Error{Pos: code.Pos, Message: fmt.Sprintf(format, args...)}
}
