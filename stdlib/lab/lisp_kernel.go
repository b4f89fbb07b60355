package lab

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/cname"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

// A lispKernel is what define-kernel makes. Each call compiles it, which is a look-up while nothing has changed.
type lispKernel struct {
	body     interp.Value
	compiler *kernelc.Compiler
	declared []lispParam
	options  string
	float    dtype.Scalar   // of the fields of a Racket struct that is an argument
	request  kernelc.Kernel // as of the last call
	launcher

	values   []interp.Value
	compiled *kernelc.Function
	last     *device.Kernel // built from that
}

// usualGroup is the size of the work-groups for group operations, where the script gives none.
const usualGroup = 256

func makeLispKernel(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	name, options := args[0].Text(), args[3]
	k := &lispKernel{body: args[2], compiler: compilerOf(in), float: dtype.Float, launcher: launcher{lab: labOf(in)}}
	k.request = kernelc.Kernel{Name: name, Group: kernelc.Group{Size: usualGroup}}
	refuse := func(format string, args ...any) (interp.Value, error) {
		return interp.Void, &interp.Error{Pos: in.Site(), Message: "define-kernel: " + fmt.Sprintf(format, args...)}
	}
	types, _ := args[1].Items()
	for i, spec := range types {
		p, err := k.lab.kernelParam(spec)
		if err != nil {
			return refuse("parameter %s: %v", k.paramName(i), err)
		}
		if p.Type != nil && p.Type.Uses(dtype.Double) {
			k.float = dtype.Double
		}
		k.declared, k.request.Params = append(k.declared, p), append(k.request.Params, p.KernelParam)
	}
	for _, option := range oneOrMany(options) {
		if option.Kind() != interp.KindString {
			return refuse("#:options takes a string such as \"-cl-fast-relaxed-math\", and got %v", options)
		}
		k.options += " " + option.Text()
	}
	if name == "" || strings.ContainsAny(name, " \t\n()[]") {
		name = "kernel" // a signature cannot spell it
	}
	return interp.Procedure("("+name+" "+launchParams+")", k, k.call)
}

func (k *lispKernel) paramName(i int) string { return k.body.Code().Vars[i].Name() }

// declaration is parameter i as the script wrote it.
func (k *lispKernel) declaration(i int) string {
	return fmt.Sprintf("[%s %s]", k.paramName(i), k.declared[i].spec)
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

// compileAsLast compiles the kernel for arguments like those of the last call, or for guesses before the first.
func (k *lispKernel) compileAsLast(target kernelc.Target) (*kernelc.Function, error) {
	for i, p := range k.request.Params {
		if p.Type == nil {
			return nil, interp.ContractErrorf("the types within %s come with its argument; call %s first",
				k.paramName(i), k.request.Name)
		}
	}
	f, _, err := k.compiler.CompileKernel(k.body, &k.request, target, nil, nil)
	return f, err
}

// text needs no device, so that a kernel can be read anywhere.
func (k *lispKernel) text() (string, error) {
	f, err := k.compileAsLast(kernelc.Target{Checked: k.lab.host.Runtime.Checking()})
	if err != nil {
		return "", err
	}
	return f.Source(), nil
}

func (k *lispKernel) builtFor(s *device.Session) (*device.Kernel, error) {
	if k.last != nil && k.last.Session() != s {
		k.request.Group.Shuffles = kernelir.NoShuffles // they were another device's
	}
	f, err := k.compileAsLast(targetOf(s))
	if err != nil {
		return nil, err
	}
	return k.build(s, f)
}

func (k *lispKernel) build(s *device.Session, f *kernelc.Function) (*device.Kernel, error) {
	if f == k.compiled && k.last.Session() == s {
		return k.last, nil
	}
	// The compiler's warnings about generated source are of no use to anyone.
	source := device.Source{Name: k.request.Name, Text: f.Source(), Options: "-w" + k.options}
	source.Trusted = !s.Host.Runtime.Checking() || !k.lab.canSimulate(k.request.Name)
	if f.UsesGroup && k.request.Group.Shuffles == kernelir.KhronosShuffles {
		source.Options += " -cl-std=CL3.0"
	}
	program, err := s.Build(source)
	if err != nil {
		return nil, scriptError(err)
	}
	built, err := program.KernelWith(f.Name, deviceParams(f.Params))
	if err != nil {
		return nil, scriptError(err)
	}
	built.Name, built.Header = k.request.Name, k.signature()
	built.FarAccess = func(param int, isStore bool) string {
		if at := f.FarAccess(param, isStore); at.IsValid() {
			return at.String()
		}
		return ""
	}
	k.compiled, k.last = f, built
	return built, nil
}

func (k *lispKernel) misuse(err error) error {
	return interp.ContractErrorf("%w\n  signature: %s", err, k.signature())
}

func (k *lispKernel) call(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
	if err := k.accept(args[:launchKeywords], args[launchKeywords:]); err != nil {
		return interp.Void, k.misuse(err)
	}
	s, err := k.lab.sessionOf(args[launchKeywords:])
	if err != nil {
		return interp.Void, err
	}
	// The compiler may call into the interpreter, whose stack args is a part of.
	k.values = append(k.values[:0], args...)
	defer func() { clear(k.values) }() // or the arrays would stay reachable
	f, err := k.compile(s, len(args))
	if err != nil {
		return interp.Void, err
	}
	built, err := k.build(s, f)
	if err != nil {
		return interp.Void, err
	}
	sizes, values := k.values[:launchKeywords], k.values[len(args):]
	return interp.Void, k.lab.withReport(s, k.request.Name, f, values, func() error {
		err := k.launch(built, sizes, values)
		if built.Program.Trusted {
			return err
		}
		return k.lab.placeSimulated(k.request.Name, err, f.PositionOf)
	})
}

// compile compiles the kernel for a call, which is the first count of k.values. It appends the values to pass.
func (k *lispKernel) compile(s *device.Session, count int) (f *kernelc.Function, err error) {
	for {
		call := k.values[:count]
		f, k.values, err = k.compiler.CompileKernel(k.body, &k.request, targetOf(s), call[launchKeywords:], call)
		if err != nil || !f.UsesGroup {
			return f, err
		}
		group, err := k.groupFor(s, k.values[:launchKeywords], k.values[launchKeywords:count])
		if err != nil {
			return nil, k.misuse(err)
		}
		if group == k.request.Group {
			return f, nil
		}
		k.request.Group = group
	}
}

// groupFor describes the work-groups of a call. If #:local is missing from sizes, it chooses that.
func (k *lispKernel) groupFor(s *device.Session, sizes, given []interp.Value) (group kernelc.Group, err error) {
	k.args = k.args[:0]
	for _, v := range given {
		k.args = append(k.args, device.Arg{Array: arrayOf(v)})
	}
	r, err := k.rangeOf(sizes)
	clear(k.args)
	if err != nil {
		return group, err
	}
	if r.Local == nil {
		r.Local = slices.Repeat([]int{1}, len(r.Global))
		r.Local[0] = min(usualGroup, s.MaxGroupSize)
		for r.Global[0]%r.Local[0] != 0 {
			r.Local[0]--
		}
		sizes[localKeyword] = listOf(r.Local, interp.Int)
	}
	group.Size = 1
	for d, length := range r.Local {
		if length < 1 || length > s.MaxGroupSize/group.Size || d >= len(r.Global) || r.Global[d]%length != 0 {
			return group,
				fmt.Errorf("group operations need a #:local that divides #:global, with at most %d work-items",
					s.MaxGroupSize)
		}
		group.Size *= length
	}
	group.Shuffles = shufflesFor(s, group.Size, group.Size == r.Local[0])
	return group, nil
}

// shufflesFor is the fastest way that s has to pass values within a group, which is flat if it has one dimension.
func shufflesFor(s *device.Session, size int, isFlat bool) kernelir.Shuffles {
	switch {
	case s.Host.Runtime.Checking(): // the simulator has none
	case s.Quirks.TakesPTX && size%kernelir.WarpSize == 0:
		return kernelir.WarpShuffles
	case !isFlat:
	case s.Extensions["cl_intel_subgroups"]:
		return kernelir.IntelShuffles
	case s.Extensions["cl_khr_subgroup_shuffle"] && s.Extensions["cl_khr_subgroups"] && s.IsOpenCL3:
		return kernelir.KhronosShuffles
	}
	return kernelir.NoShuffles
}

// accept checks what the code depends on, and notes it in the request. The launcher checks the rest.
func (k *lispKernel) accept(sizes, given []interp.Value) (err error) {
	if len(given) != len(k.declared) {
		return device.WrongCount(len(k.declared), len(given), k.paramName)
	}
	hasArray, wide := false, false
	for i := range k.declared {
		p, err := k.declared[i].accept(k.compiler, given[i], k.float)
		if err != nil {
			return fmt.Errorf("parameter %s: %w", k.paramName(i), err)
		}
		k.request.Params[i] = p
		if p.Array {
			hasArray, wide = true, wide || kernelc.IsWide(arrayOf(given[i]).Shape)
		}
	}
	offset := extent(sizes[offsetKeyword])
	if over := arrayOf(sizes[overKeyword]); over != nil {
		hasArray, wide = true, wide || float64(over.Len())+offset > kernelir.MaxIntSize
	}
	if !hasArray && !sizes[globalKeyword].Or(interp.False).Truthy() {
		return errors.New("give #:global, since there is no array to take it from")
	}
	k.request.Wide = wide || extent(sizes[globalKeyword])+offset > kernelir.MaxIntSize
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
	for _, spec := range types {
		t, err := labOf(in).typeOf(spec)
		if err != nil {
			return interp.Void, err
		}
		request.Args = append(request.Args, t)
	}
	if code := proc.Code(); code != nil && len(types) == 0 {
		for _, p := range code.Params {
			if p == (interp.Param{}) {
				request.Args = append(request.Args, dtype.Float.Type())
			}
		}
	}
	f, _, err := compilerOf(in).Compile(proc, request, nil)
	if err != nil {
		return interp.Void, err
	}
	return interp.String(f.Source()), nil
}
