package device

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/paramtype"
)

// maxPrograms is how many builds a session keeps for the asking. Those that kernels use stay in any case.
const maxPrograms = 512

// Source is OpenCL C to build.
type Source struct {
	Name    string // of the file, for the trace and for findings
	Text    string
	Options string // as for clBuildProgram
	// Trusted source is not run under the simulator in checked mode: it has checks of its own, or is ours.
	Trusted bool
	// ForHopper source has lines of PTX behind [HopperOnly].
	ForHopper bool
}

// Program is a source that is built for one device.
type Program struct {
	Source
	Object *opencl.Program
	Types  paramtype.Source // checks arguments against the types of parameters
	Warned bool             // for the caller, who shows the compiler's warnings once

	session *Session
	kernels map[string]*Kernel
}

// Build builds source, unless it has done so before. A failure has an *opencl.BuildError, whose lines are those of Text.
func (s *Session) Build(source Source) (*Program, error) {
	request := BuildRequest{s, source}
	_, isPrebuilt := s.Host.prebuilt[request]
	if err := s.Host.announceBuild(request, isPrebuilt || s.programs[source] != nil); err != nil {
		return nil, err
	}
	return s.build(source)
}

// build is Build that observers are not told of.
func (s *Session) build(source Source) (*Program, error) {
	if p := s.programs[source]; p != nil && !p.Object.Released() {
		return p, nil
	}
	object, err := s.compileOnce(source)
	if err != nil {
		return nil, err
	}
	if len(s.programs) >= maxPrograms {
		clear(s.programs)
	}
	p := &Program{Source: source, Object: object, session: s}
	p.Types = paramtype.Source{Text: source.Text, Evaluate: func(expressions ...string) ([]int, error) {
		return object.Evaluate(s.Host.context(), expressions...)
	}}
	all, err := object.NewKernels()
	if err != nil && !errors.Is(err, opencl.INVALID_PROGRAM_EXECUTABLE) { // Rusticl's word for a source with no kernel
		return nil, err
	}
	p.kernels = map[string]*Kernel{}
	for _, k := range all {
		name := s.Quirks.AsWritten(k.Name())
		p.kernels[name] = &Kernel{Name: name, Program: p, Object: k}
	}
	s.programs[source] = p
	return p, nil
}

// BuildErrors builds source, and gives the messages of the compiler's errors if that fails. It keeps those too, so
// that asking again takes no build.
func (s *Session) BuildErrors(source Source) ([]string, error) {
	if messages, ok := s.buildErrors[source]; ok {
		return messages, s.Host.announceBuild(BuildRequest{s, source}, true)
	}
	_, err := s.Build(source)
	failure, refused := errors.AsType[*opencl.BuildError](err)
	if !refused {
		return nil, err
	}
	var messages []string
	for _, d := range failure.Diagnostics() {
		if d.Severity == "error" {
			messages = append(messages, d.Message)
		}
	}
	if s.buildErrors == nil || len(s.buildErrors) >= maxPrograms {
		s.buildErrors = map[Source][]string{}
	}
	s.buildErrors[source] = messages
	return messages, nil
}

func (s *Session) compile(source Source) (*opencl.Program, error) {
	request := BuildRequest{s, source}
	outcome, isPrebuilt := s.Host.prebuilt[request]
	if !isPrebuilt {
		return s.compileWithin(s.Host.context(), source)
	}
	delete(s.Host.prebuilt, request)
	return outcome.object, outcome.err
}

// compileWithin uses only the binding, so several goroutines may call it at once.
func (s *Session) compileWithin(ctx context.Context, source Source) (*opencl.Program, error) {
	object, err := s.Context.NewProgram(source.Text)
	if err != nil {
		return nil, err
	}
	label(object, source)
	if err := object.Build(ctx, opencl.BuildOptions{Raw: source.Options}); err != nil {
		_ = object.Release()
		return nil, err
	}
	if source.ForHopper {
		return s.uncoverHopper(ctx, object, source)
	}
	return object, nil
}

// label tells the binding what it needs to know of a program's source.
func label(object *opencl.Program, source Source) {
	object.SetOrigin(opencl.Position{File: source.Name, Line: 1, Column: 1})
	if source.Trusted {
		object.SkipCheck()
	}
}

// Names lists the program's kernels in order.
func (p *Program) Names() []string { return slices.Sorted(maps.Keys(p.kernels)) }

// Kernel gives a kernel, with the parameters that the driver describes. If they have typedefs or structs, that takes
// another build.
func (p *Program) Kernel(name string) (*Kernel, error) { return p.kernel(name, p.describe) }

// KernelWith is Kernel for generated source, whose parameters are known.
func (p *Program) KernelWith(name string, params []Param) (*Kernel, error) {
	return p.kernel(name, func(k *opencl.Kernel) ([]Param, error) {
		if len(params) != k.NumArgs() {
			return nil, fmt.Errorf("%s has %d parameters, not %d", name, k.NumArgs(), len(params))
		}
		return params, nil
	})
}

func (p *Program) kernel(name string, describe func(*opencl.Kernel) ([]Param, error)) (*Kernel, error) {
	k := p.kernels[name]
	if k == nil {
		return nil, misuse("the source has no kernel %s; it has %s", name, strings.Join(p.Names(), ", "))
	} else if k.MaxGroupSize > 0 {
		return k, nil
	}
	params, err := describe(k.Object)
	if err != nil {
		return nil, err
	}
	required, err := k.Object.WorkGroupInfo(nil, opencl.KERNEL_COMPILE_WORK_GROUP_SIZE)
	if err != nil {
		return nil, err
	}
	limit, err := k.Object.WorkGroupInfo(nil, opencl.KERNEL_WORK_GROUP_SIZE)
	if err != nil {
		return nil, err
	}
	if k.Params, k.MaxGroupSize, k.set = params, limit.Int(), make([]setArg, len(params)); required.Int() > 0 {
		k.requiredGroup = required.Ints()
	}
	return k, nil
}

// Param describes a kernel's parameter.
type Param = paramtype.Param

// The kinds of parameter that take no object of the raw API.
const (
	ValueParam = paramtype.Value
	ArrayParam = paramtype.Array
	LocalParam = paramtype.Local
)

func (p *Program) describe(k *opencl.Kernel) ([]Param, error) {
	declared := k.Params()
	if len(declared) != k.NumArgs() {
		return nil, fmt.Errorf("%s does not describe the parameters of kernels, as OpenCL 1.2 does; use the raw API",
			p.session.Name)
	}
	params := make([]Param, len(declared))
	var all []*Param
	for i, d := range declared {
		params[i] = paramtype.Classify(paramtype.Declared(d))
		all = append(all, &params[i])
	}
	return params, p.Types.Resolve(all)
}
