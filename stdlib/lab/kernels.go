package lab

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

const buildParams = "[#:define macros] [#:include folders] [#:options text] [#:structs types]"

// buildKeywords counts those parameters.
const buildKeywords = 4

func kernelBuiltins() []interp.Builtin {
	const (
		source  = `"kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }"`
		use     = ` (define x (array 'int '(1 2 3))) (twice x) x => [2 4 6]`
		saved   = `(call-with-output-file "twice.cl" #:exists 'replace (λ (out) (display ` + source + ` out))) `
		options = " macros is a list of pairs or a hash; folders are searched for headers; text is passed to the compiler; " +
			"types are device structs to declare before the source."
	)
	return []interp.Builtin{
		{Sig: "(c-kernel source:string|bytes [name:symbol|string] " + buildParams + ") -> kernel",
			Doc: "Builds OpenCL C and gives its kernel as a procedure, (k arg ... #:global size #:local size #:offset size), whose " +
				"arguments are checked and converted. With #:over a there is a work-item for each element of a, " +
				"and with neither that nor #:global for each element of the first array." + options,
			Example: "(define twice (c-kernel " + source + "))" + use, Fn: oneKernel((*lab).textSource)},
		{Sig: "(load-kernel file:path [name:symbol|string] " + buildParams + ") -> kernel",
			Doc:     "Is c-kernel for a file, which is looked for beside the script. The kernel follows edits to the file and its headers.",
			Example: saved + `(define twice (load-kernel "twice.cl"))` + use, Fn: oneKernel((*lab).fileSource)},
		{Sig: "(load-kernels file:path " + buildParams + ") -> hash", Doc: "Is load-kernel for all the kernels of a file, by name.",
			Example: saved + `(hash-keys (load-kernels "twice.cl")) => '(twice)`, Fn: loadKernels},
		{Sig: "(kernel? v) -> boolean", Doc: "Tells whether v is a kernel.", Example: "(kernel? car) => #f",
			Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				_, ok := args[0].Object().(kernelValue)
				return interp.Bool(ok), nil
			}},
		{Sig: "(kernel-source k:procedure t:type ...) -> string",
			Doc: "Gives the OpenCL C of a kernel as the compiler gets it, with its macros and headers. " +
				"For an ordinary procedure it gives the C function for arguments of the types t, by default floats.",
			Example: "(kernel-source (c-kernel " + source + ")) => " + source,
			Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				k, ok := args[0].Object().(kernelValue)
				if !ok {
					return procedureSource(in, args[0], args[1:])
				} else if len(args) > 1 {
					return interp.Void, interp.ContractErrorf("a kernel has its types already")
				}
				text, err := k.text()
				return interp.String(text), err
			}},
		{Sig: "(local-memory t:type n:index) -> local-memory", Doc: "Stands for n elements of local memory, as a kernel's argument.",
			Example: "(local-memory 'float 64) => #<local-memory float 64>",
			Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				t, err := labOf(in).typeOf(args[0])
				if err != nil {
					return interp.Void, err
				} else if err := (dtype.Shape{args[1].Int()}).Check(t.Size); err != nil {
					return interp.Void, interp.ContractErrorf("%w", err)
				}
				return interp.Object(&localMemory{t, args[1].Int()}), nil
			}},
	}
}

// A kernelValue is the data of a procedure that launches a kernel.
type kernelValue interface {
	// builtFor gives the kernel as it is now for one device. Its error is worded for the script.
	builtFor(*device.Session) (*device.Kernel, error)
	text() (string, error)
}

type localMemory struct {
	element *dtype.Type
	count   int
}

func (m *localMemory) String() string {
	return fmt.Sprintf("#<local-memory %s %d>", m.element, m.count)
}

// A cKernel is a kernel in OpenCL C. It is built for each device that it runs on.
type cKernel struct {
	name   string
	source *kernelSource
	launcher

	last    *device.Kernel // for the device of the last call
	version int            // of the source, when that was built
}

func (k *cKernel) String() string { return "#<kernel " + k.last.Signature() + ">" }

func (k *cKernel) text() (string, error) {
	if err := k.source.refresh(); err != nil {
		return "", err
	}
	if err := k.source.join(k.last.Session()); err != nil {
		return "", err
	}
	return k.source.unit.Text, nil
}

func (k *cKernel) builtFor(s *device.Session) (*device.Kernel, error) {
	if err := k.source.refresh(); err != nil {
		return nil, err
	} else if k.last != nil && k.last.Session() == s && k.version == k.source.version {
		return k.last, nil
	}
	program, err := k.source.build(s)
	if err != nil {
		return nil, err
	}
	built, err := program.Kernel(k.name)
	if err != nil {
		return nil, scriptError(err)
	}
	k.last, k.version = built, k.source.version
	return built, nil
}

func (k *cKernel) call(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
	sizes, values := args[:launchKeywords], args[launchKeywords:]
	s, err := k.lab.sessionOf(values)
	if err != nil {
		return interp.Void, err
	}
	built, err := k.builtFor(s)
	if err != nil {
		return interp.Void, err
	} else if err = k.launch(built, sizes, values); err == nil {
		k.lab.bridge.ShowWarnings(func(p *opencl.Position) { k.source.place(p) })
		return interp.Void, nil
	}
	return interp.Void, k.source.placeFindings(err)
}

// procedure makes a script's value for one kernel of a source.
func (l *lab) procedure(source *kernelSource, name string, s *device.Session) (interp.Value, error) {
	k := &cKernel{name: name, source: source, launcher: launcher{lab: l}}
	if _, err := k.builtFor(s); err != nil {
		return interp.Void, err
	}
	return interp.Procedure("("+name+" "+launchParams+")", k, k.call)
}

type sourceMaker func(l *lab, from interp.Value, options []interp.Value) (*kernelSource, error)

// buildNow builds for the current device, so that a mistake is reported where the kernel is made.
func (l *lab) buildNow(source *kernelSource, err error) (*device.Session, []string, error) {
	if err != nil {
		return nil, nil, err
	}
	s, err := l.session()
	if err != nil {
		return nil, nil, err
	}
	program, err := source.build(s)
	if err != nil {
		return nil, nil, err
	}
	return s, program.Names(), nil
}

func oneKernel(makeSource sourceMaker) interp.Func {
	return func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		l, name := labOf(in), args[1]
		source, err := makeSource(l, args[0], args[2:])
		s, names, err := l.buildNow(source, err)
		switch {
		case err != nil:
			return interp.Void, err
		case len(names) == 0:
			return interp.Void, interp.ContractErrorf("%s has no kernel; one starts with \"kernel void\"", source.title())
		case name != interp.Absent:
			return l.procedure(source, name.Text(), s)
		case len(names) > 1:
			return interp.Void, interp.ContractErrorf("%s has the kernels %s; name one after it", source.title(), strings.Join(names, ", "))
		}
		return l.procedure(source, names[0], s)
	}
}

func loadKernels(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	l := labOf(in)
	source, err := l.fileSource(args[0], args[1:])
	s, names, err := l.buildNow(source, err)
	if err != nil {
		return interp.Void, err
	}
	var table []interp.Value
	for _, name := range names {
		k, err := l.procedure(source, name, s)
		if err != nil {
			return interp.Void, err
		}
		table = append(table, interp.Symbol(name), k)
	}
	return interp.Hash(table...), nil
}
