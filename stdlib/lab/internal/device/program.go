package device

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/dtype"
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
}

// Program is a source that is built for one device.
type Program struct {
	Source
	Object *opencl.Program
	Warned bool // for the caller, who shows the compiler's warnings once

	session *Session
	kernels map[string]*Kernel
	fits    map[fit]error
}

// Build builds source, unless it has done so before. A failure has an *opencl.BuildError, whose lines are those of Text.
func (s *Session) Build(source Source) (*Program, error) {
	if p := s.programs[source]; p != nil && !p.Object.Released() {
		return p, nil
	}
	object, err := s.compile(source)
	if err != nil {
		return nil, err
	}
	if len(s.programs) >= maxPrograms {
		clear(s.programs)
	}
	p := &Program{Source: source, Object: object, session: s, fits: map[fit]error{}}
	all, err := object.NewKernels()
	if err != nil {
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

func (s *Session) compile(source Source) (*opencl.Program, error) {
	object, err := s.Context.NewProgram(source.Text)
	if err != nil {
		return nil, err
	}
	if object.SetOrigin(opencl.Position{File: source.Name, Line: 1, Column: 1}); source.Trusted {
		object.SkipCheck()
	}
	if err := object.Build(s.Host.context(), opencl.BuildOptions{Raw: source.Options}); err != nil {
		_ = object.Release()
		return nil, err
	}
	return object, nil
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

// ParamKind is what a parameter takes.
type ParamKind uint8

// The kinds of parameter.
const (
	ValueParam  ParamKind = iota
	ArrayParam            // a global or constant pointer
	LocalParam            // a local pointer
	ObjectParam           // an image, a sampler, a pipe or a queue
)

// Param describes a kernel's parameter.
type Param struct {
	Name        string
	Declaration string // as in the source: "global const float *x"
	Kind        ParamKind
	// Type is that of the value, or of what is pointed to. It is nil for void, and for a struct that only the source
	// describes, which has a Struct.
	Type     *dtype.Type
	Struct   *CStruct
	ReadOnly bool
}

// CStruct is a type of the source that is no scalar or vector.
type CStruct struct {
	Name string
	Size int // 0 if the compiler would not tell
}
