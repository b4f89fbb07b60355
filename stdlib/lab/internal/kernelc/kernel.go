package kernelc

import (
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

// A Kernel asks for a procedure as a whole kernel, which can see its work-item and share local memory.
type Kernel struct {
	Name   string // in Lisp
	Params []KernelParam
	// Wide makes ids and lengths long rather than int, for 2^31 work-items or elements and more.
	Wide bool
}

// A KernelParam is a number, or an array of them.
type KernelParam struct {
	Type  dtype.Scalar
	Array bool
	Rank  int // of an array: its dimensions, or AnyRank
}

// AnyRank gives an array as many dimensions as the code uses, to show a kernel that has no arguments yet.
const AnyRank = -1

// CompileKernel is Compile for a kernel, whose Params start with those of k. Its arguments are args;
// if that is nil, there are no values.
func (c *Compiler) CompileKernel(proc interp.Value, k *Kernel, t Target, args, values []interp.Value) (*Function, []interp.Value, error) {
	f, err := c.find(proc, &Request{Name: "lisp", Target: t, kernel: k})
	if err != nil || args == nil {
		clear(c.found)
		return f, values, err
	}
	return f, c.values(f, args, values), nil
}

func (k *Kernel) equal(l *Kernel) bool {
	if k == nil || l == nil {
		return k == l
	}
	return k.Name == l.Name && k.Wide == l.Wide && slices.Equal(k.Params, l.Params)
}

func (k *Kernel) clone() *Kernel {
	if k == nil {
		return nil
	}
	return &Kernel{k.Name, slices.Clone(k.Params), k.Wide}
}

// kernel writes root as a kernel.
func (u *unit) kernel(f *Function, root val) string {
	k := u.request.kernel
	// Nearly any plain name might be one of a driver's functions.
	f.Name, u.who = u.fileName(k.Name), k.Name
	args := make([]val, len(k.Params))
	for i, p := range k.Params {
		u.admit(p.Type)
		param := u.newParam(argumentName(root, i), Param{Type: p.Type, Array: p.Array, capture: ^i, dim: noDim})
		if u.use(param); p.Array {
			args[i] = val{typ: typ{kind: array}, array: &arrayRef{label: param.Label, space: "global", elem: p.Type, pointer: param}}
		} else {
			param.Type = p.Type.Held()
			args[i] = val{typ: numeric(p.Type), expr: atom(param.Name)}
		}
	}
	for i, p := range k.Params {
		if a, rank := args[i].array, p.Rank; p.Array {
			if a.guessed = rank == AnyRank; a.guessed {
				rank = max(u.ranks[^i], 1)
			}
			a.dims = u.dimensions(a.label, rank, k.Wide, ^i)
		}
	}
	u.apply(root, args, nil, u.fn.site, nil, &dest{})

	var declarations []string
	for _, p := range u.usedParams() {
		declarations, f.Params = append(declarations, p.Declaration()), append(f.Params, *p)
	}
	return define("kernel void "+f.Name, declarations, append(u.locals, u.fn.block...))
}

// raiseRank gives a more dimensions from the next pass on, if their number is only a guess.
func (u *unit) raiseRank(a *arrayRef, rank int) bool {
	if !a.guessed || rank <= len(a.dims) {
		return false
	}
	u.ranks[a.pointer.capture] = rank
	clear(u.sites)
	return true
}

// guessAgain follows an error, which may come from taking apart a shape that was guessed too short.
func (u *unit) guessAgain() bool {
	const mostGuessed = 4
	return u.measured != nil && u.raiseRank(u.measured, min(len(u.measured.dims)+1, mostGuessed))
}
