package lab

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/cname"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/device"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

// A lispKernel is what define-kernel makes. Each call compiles it, which is a look-up while nothing has changed.
type lispKernel struct {
	body     interp.Value
	compiler *kernelc.Compiler
	declared []kernelc.KernelParam
	request  kernelc.Kernel // as of the last call
	launcher

	values   []interp.Value
	compiled *kernelc.Function
	last     *device.Kernel // built from that
}

func makeLispKernel(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	k := &lispKernel{body: args[2], compiler: compilerOf(in), launcher: launcher{lab: labOf(in)}}
	types, _ := args[1].Items()
	for i, spec := range types {
		p, err := k.lab.kernelParam(spec)
		if err != nil {
			return interp.Void, &interp.Error{Pos: in.Site(), Message: fmt.Sprintf("define-kernel: parameter %s: %v", k.paramName(i), err)}
		}
		k.declared = append(k.declared, p)
	}
	name := args[0].Text()
	k.request = kernelc.Kernel{Name: name, Params: slices.Clone(k.declared)}
	if name == "" || strings.ContainsAny(name, " \t\n()[]") {
		name = "kernel" // a signature cannot spell it
	}
	return interp.Procedure("("+name+" "+launchParams+")", k, k.call)
}

// kernelParam reads type, (array type) or (array type rank).
func (l *lab) kernelParam(spec interp.Value) (p kernelc.KernelParam, err error) {
	parts, isList := spec.Items()
	if p.Array = isList; isList {
		if len(parts) < 2 || len(parts) > 3 || parts[0] != interp.Symbol("array") {
			return p, fmt.Errorf("expected a type such as float, (array float) or (array float 2), without a quote, and got %v", spec)
		}
		if spec, p.Rank = parts[1], kernelc.AnyRank; len(parts) == 3 {
			if p.Rank = parts[2].Int(); p.Rank < 1 || p.Rank > dtype.MaxRank {
				return p, fmt.Errorf("an array has from 1 to %d dimensions, not %v", dtype.MaxRank, parts[2])
			}
		}
	}
	p.Type, err = l.scalarOf(spec)
	return p, err
}

func (l *lab) scalarOf(v interp.Value) (dtype.Scalar, error) {
	t, err := l.typeOf(v)
	if err != nil {
		return 0, err
	} else if t.Kind != dtype.KindScalar {
		return 0, interp.ContractErrorf("Lisp on a device takes scalar types, and %s is none; use array-field or array-view, or c-kernel", t)
	}
	return t.Scalar, nil
}

func (k *lispKernel) paramName(i int) string { return k.body.Code().Vars[i].Name() }

// declaration is parameter i as the script wrote it.
func (k *lispKernel) declaration(i int) string {
	p := k.declared[i]
	switch {
	case !p.Array:
		return fmt.Sprintf("[%s %s]", k.paramName(i), p.Type)
	case p.Rank == kernelc.AnyRank:
		return fmt.Sprintf("[%s (array %s)]", k.paramName(i), p.Type)
	}
	return fmt.Sprintf("[%s (array %s %d)]", k.paramName(i), p.Type, p.Rank)
}

func (k *lispKernel) parameters() (parts []string) {
	for i := range k.declared {
		parts = append(parts, k.declaration(i))
	}
	return parts
}

func (k *lispKernel) signature() string {
	return "(" + strings.Join(slices.Insert(k.parameters(), 0, k.request.Name), " ") + ")"
}

func (k *lispKernel) String() string { return "#<kernel " + k.signature() + ">" }

// text needs no device, so that a kernel can be read anywhere.
func (k *lispKernel) text() (string, error) {
	target := kernelc.Target{Checked: k.lab.host.Runtime.Checking()}
	f, _, err := k.compiler.CompileKernel(k.body, &k.request, target, nil, nil)
	if err != nil {
		return "", err
	}
	return f.Source, nil
}

func (k *lispKernel) builtFor(s *device.Session) (*device.Kernel, error) {
	f, _, err := k.compiler.CompileKernel(k.body, &k.request, targetOf(s), nil, nil)
	if err != nil {
		return nil, err
	}
	return k.build(s, f)
}

func (k *lispKernel) build(s *device.Session, f *kernelc.Function) (*device.Kernel, error) {
	if f == k.compiled && k.last.Session() == s {
		return k.last, nil
	}
	program, err := s.Build(generated(k.request.Name, f.Source))
	if err != nil {
		return nil, scriptError(err)
	}
	built, err := program.KernelWith(f.Name, deviceParams(f.Params))
	if err != nil {
		return nil, scriptError(err)
	}
	built.Name, built.Header = k.request.Name, k.signature()
	k.compiled, k.last = f, built
	return built, nil
}

func (k *lispKernel) call(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
	sizes, given := args[:launchKeywords], args[launchKeywords:]
	if err := k.accept(sizes, given); err != nil {
		return interp.Void, interp.ContractErrorf("%w\n  signature: %s", err, k.signature())
	}
	s, err := k.lab.sessionOf(given)
	if err != nil {
		return interp.Void, err
	}
	// The compiler may call into the interpreter, whose stack args is a part of.
	k.values = append(k.values[:0], args...)
	defer func() { clear(k.values) }() // or the arrays would stay reachable
	f, all, err := k.compiler.CompileKernel(k.body, &k.request, targetOf(s), k.values[launchKeywords:], k.values)
	if k.values = all; err != nil {
		return interp.Void, err
	}
	built, err := k.build(s, f)
	if err != nil {
		return interp.Void, err
	}
	sizes, values := all[:launchKeywords], all[len(args):]
	return interp.Void, withReport(s, k.request.Name, f, values, func() error { return k.launch(built, sizes, values) })
}

// accept checks what the code depends on, and notes it in the request. The launcher checks the rest.
func (k *lispKernel) accept(sizes, given []interp.Value) error {
	if len(given) != len(k.declared) {
		return wrongCount(len(k.declared), len(given), k.paramName)
	}
	hasArray, wide := false, false
	for i, p := range k.declared {
		if !p.Array {
			continue
		}
		a := arrayOf(given[i])
		if a == nil {
			return fmt.Errorf("parameter %s: it takes an array of %s, and got %s", k.paramName(i), p.Type, describe(given[i]))
		} else if p.Rank != kernelc.AnyRank && p.Rank != len(a.Shape) {
			return fmt.Errorf("parameter %s: it takes %s, and got %s", k.paramName(i), wording.Count(p.Rank, "dimension"), describe(given[i]))
		}
		k.request.Params[i].Rank, hasArray, wide = len(a.Shape), true, wide || kernelc.IsWide(a.Shape)
	}
	if over := arrayOf(sizes[overKeyword]); over != nil {
		hasArray, wide = true, wide || float64(over.Len())+extent(sizes[2]) > math.MaxInt32
	}
	if !hasArray && !sizes[0].Or(interp.False).Truthy() {
		return errors.New("give #:global, since there is no array to take it from")
	}
	k.request.Wide = wide || extent(sizes[0])+extent(sizes[2]) > math.MaxInt32
	return nil
}

// extent is the product of the numbers in #:global or #:offset. The launcher reports a mistake there.
func extent(sizes interp.Value) float64 {
	if !sizes.Or(interp.False).Truthy() {
		return 0
	}
	var room [3]int
	lengths, _ := readSizes(room[:0], "", sizes)
	n := 1.0
	for _, length := range lengths {
		n *= float64(max(length, 1))
	}
	return n
}

// procedureSource is the C for an ordinary procedure. With no types given it takes floats.
func procedureSource(in *interp.Interp, proc interp.Value, types []interp.Value) (interp.Value, error) {
	request := kernelc.Request{Name: "lisp"}
	if code := proc.Code(); code != nil && code.Name != "" {
		request.Name += "_" + cname.Identifier(code.Name)
	}
	for _, t := range types {
		s, err := labOf(in).scalarOf(t)
		if err != nil {
			return interp.Void, err
		}
		request.Args = append(request.Args, s)
	}
	if code := proc.Code(); code != nil && len(types) == 0 {
		for _, p := range code.Params {
			if p == (interp.Param{}) {
				request.Args = append(request.Args, dtype.Float)
			}
		}
	}
	f, _, err := compilerOf(in).Compile(proc, request, nil)
	if err != nil {
		return interp.Void, err
	}
	return interp.String(f.Source), nil
}
