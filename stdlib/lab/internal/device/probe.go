package device

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/cname"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Drivers name a parameter's type as the source does, typedefs and all. Only the compiler knows what such a name
// means after macros and conditions, so we ask it: a kernel that is added to the source stores the answers.

// errNoAnswer says that the compiler refused a question.
var errNoAnswer = errors.New("the compiler did not answer")

// ask gives the value of each C expression, as it is at the end of the source.
func (p *Program) ask(expressions []string) ([]int, error) {
	var text strings.Builder
	text.WriteString(p.Text + `

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define CLREPL_DOUBLE(x) (x)
#else
#define CLREPL_DOUBLE(x) 0
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CLREPL_HALF(x) (x)
#else
#define CLREPL_HALF(x) 0
#endif
__kernel void clrepl_probe(__global int *clrepl_answers) {
`)
	for i, expression := range expressions {
		fmt.Fprintf(&text, "  clrepl_answers[%d] = %s;\n", i, expression)
	}
	s := p.session
	object, err := s.compile(Source{Name: p.Name, Text: text.String() + "}\n", Options: p.Options + " -w", Trusted: true})
	if _, refused := errors.AsType[*opencl.BuildError](err); refused {
		return nil, errNoAnswer
	} else if err != nil {
		return nil, err
	}
	defer object.Release() //nolint:errcheck // it is ours alone
	kernel, err := object.NewKernel("clrepl_probe")
	if err != nil {
		return nil, err
	}
	defer kernel.Release() //nolint:errcheck // it is ours alone
	out, err := s.Temp(dtype.Int.Type(), dtype.Shape{len(expressions)})
	if err != nil {
		return nil, err
	}
	defer out.Free()
	if err := s.Queue.Launch(s.Host.context(), kernel, Range{Global: []int{1}}, out.memory.buffer); err != nil {
		return nil, err
	}
	data := make([]byte, out.Size())
	err = out.Read(0, data)
	var answers []int
	for word := range slices.Chunk(data, 4) {
		answers = append(answers, int(dtype.Int.Int(word)))
	}
	return answers, err
}

// whichBuiltin is an expression for the place of a C type among dtype.Builtins, from 1, or for 0.
func whichBuiltin(cType string) string {
	terms := []string{fmt.Sprintf("__builtin_types_compatible_p(%s, signed char)", cType)}
	for i, t := range dtype.Builtins() {
		term := fmt.Sprintf("%d * __builtin_types_compatible_p(%s, %s)", i+1, cType, t)
		if t.Scalar == dtype.Double {
			term = "CLREPL_DOUBLE(" + term + ")"
		} else if t.Scalar == dtype.Half && t.Len > 1 {
			term = "CLREPL_HALF(" + term + ")"
		}
		terms = append(terms, term)
	}
	return strings.Join(terms, " + ")
}

var plainSpelling = strings.NewReplacer("unsigned ", "u", "signed ", "", "atomic_", "", "const ", "", "volatile ", "")

func (p *Program) describe(k *opencl.Kernel) ([]Param, error) {
	declared := k.Params()
	if len(declared) != k.NumArgs() {
		return nil, fmt.Errorf("%s does not describe the parameters of kernels, as OpenCL 1.2 does; use the raw API", p.session.Name)
	}
	params := make([]Param, len(declared))
	var unknown []*Param
	var questions []string
	for i, d := range declared {
		name, isPointer := strings.CutSuffix(d.Type, "*")
		param := &params[i]
		d.Name = p.session.Quirks.AsWritten(d.Name)
		*param = Param{Name: d.Name, Declaration: d.String(), ReadOnly: d.Const || d.Space == "constant"}
		switch {
		case d.Space == "local":
			param.Kind = LocalParam
		case isPointer && !d.Pipe:
			param.Kind = ArrayParam
		case d.Space != "private", d.Pipe, name == "sampler_t", name == "queue_t", strings.HasPrefix(name, "image") && strings.HasSuffix(name, "_t"):
			param.Kind = ObjectParam
			continue
		}
		name = strings.TrimSpace(name)
		if t, ok := dtype.Lookup(plainSpelling.Replace(name)); ok {
			param.Type = t
		} else if name != "void" {
			param.Struct = &CStruct{Name: name}
			unknown, questions = append(unknown, param), append(questions, whichBuiltin(name), "sizeof("+name+")")
		}
	}
	if unknown == nil {
		return params, nil
	}
	answers, err := p.ask(questions)
	if errors.Is(err, errNoAnswer) {
		return params, nil
	} else if err != nil {
		return nil, err
	}
	for i, param := range unknown {
		if which := answers[2*i]; which > 0 {
			param.Type, param.Struct = dtype.Builtins()[which-1], nil
		} else {
			param.Struct.Size = answers[2*i+1]
		}
	}
	return params, nil
}

type fit struct {
	name string
	t    *dtype.Type
}

// Fits fails with a Misuse unless the struct t is laid out as the source's c is: in size, and in the offset and
// type of every field. Where the fields have other names in the source, only size and alignment can be compared.
func (p *Program) Fits(t *dtype.Type, c *CStruct) error {
	key := fit{c.Name, t}
	err, known := p.fits[key]
	if !known {
		if err = p.compare(t, c); err == nil || errors.As(err, new(Misuse)) {
			p.fits[key] = err
		}
	}
	return err
}

// A member is a scalar or vector within a struct, or the first of a fixed array of them.
type member struct {
	path          string
	t             *dtype.Type
	offset, count int
}

func members(t *dtype.Type, path string, offset, count int) (all []member) {
	switch t.Kind {
	case dtype.KindArray:
		return members(t.Elem, path+"[0]", offset, count*t.Len)
	case dtype.KindStruct:
		for _, f := range t.Fields {
			all = append(all, members(f.Type, path+"."+cname.Identifier(f.Name), offset+f.Offset, 1)...)
		}
		return all
	}
	return []member{{path, t, offset, count}}
}

func (p *Program) compare(t *dtype.Type, c *CStruct) error {
	if c.Size != 0 && c.Size != t.Size {
		return misuse("%s has %d bytes in the source, and %s has %d", c.Name, c.Size, t, t.Size)
	} else if c.Name == t.CName() && strings.Contains(p.Text, dtype.Declarations(t)) {
		return nil
	}
	all := members(t, "", 0, 1)
	var questions []string
	for _, m := range all {
		value, whole := "(*("+c.Name+" *)0)", m.path
		for strings.HasSuffix(whole, "[0]") {
			whole = strings.TrimSuffix(whole, "[0]")
		}
		questions = append(questions, fmt.Sprintf("__builtin_offsetof(%s, %s)", c.Name, m.path[1:]),
			whichBuiltin("__typeof__("+value+m.path+")"), "sizeof("+value+whole+")")
	}
	answers, err := p.ask(questions)
	if errors.Is(err, errNoAnswer) {
		return p.compareAlignment(t, c)
	} else if err != nil {
		return err
	}
	for i, m := range all {
		name := strings.ReplaceAll(m.path[1:], "[0]", "")
		switch offset, which, size := answers[3*i], answers[3*i+1], answers[3*i+2]; {
		case offset != m.offset:
			return misuse("the field %s is at byte %d of the source's %s, and at byte %d of %s", name, offset, c.Name, m.offset, t)
		case which > 0 && dtype.Builtins()[which-1] != m.t.Storage():
			return misuse("the field %s is %s in the source's %s, and %s in %s", name, dtype.Builtins()[which-1], c.Name, m.t, t)
		case size != m.count*m.t.Size:
			return misuse("the field %s has %d bytes in the source's %s, and %d in %s", name, size, c.Name, m.count*m.t.Size, t)
		}
	}
	return nil
}

func (p *Program) compareAlignment(t *dtype.Type, c *CStruct) error {
	answers, err := p.ask([]string{"__alignof__(" + c.Name + ")"})
	if errors.Is(err, errNoAnswer) {
		return nil
	} else if err == nil && answers[0] != t.Align {
		return misuse("%s is aligned to %d bytes in the source, and %s to %d", c.Name, answers[0], t, t.Align)
	}
	return err
}
