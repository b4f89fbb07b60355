package paramtype

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/clrepl/clrepl/internal/dtype"
)

// Source is OpenCL C whose compiler can be asked.
type Source struct {
	Text string
	// Evaluate gives the values of integer expressions as they are at the end of Text. It fails with
	// [errors.ErrUnsupported] if the compiler refuses any of them, or cannot be asked.
	Evaluate func(expressions ...string) ([]int, error)
}

// ask is Evaluate, with nil for no answer.
func (s Source) ask(expressions ...string) ([]int, error) {
	answers, err := s.Evaluate(expressions...)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	return answers, err
}

var builtins = sync.OnceValue(dtype.Builtins)

// The values of an expression from [identify], beside the places in [dtype.Builtins], which count from 1.
const (
	isOther   = 0
	isSampler = -1
	isQueue   = -2
)

// identify is an expression for the place of a C type among the builtins, or isOther.
func identify(cType string) string {
	terms := map[string]string{} // by the extension that their types need
	for i, t := range builtins() {
		extension := ""
		if t.Scalar == dtype.Double {
			extension = "cl_khr_fp64"
		} else if t.Scalar == dtype.Half && t.Len > 1 {
			extension = "cl_khr_fp16"
		}
		terms[extension] += term(i+1, cType, t.Name)
	}
	return "0" + terms[""] + term(1, cType, "signed char") +
		"\n#ifdef cl_khr_fp64\n" + terms["cl_khr_fp64"] + "\n#endif" +
		"\n#ifdef cl_khr_fp16\n" + terms["cl_khr_fp16"] + "\n#endif\n"
}

// identifyObjects is to be added to [identify] for the type of a value, which may turn out to be an object's.
func identifyObjects(cType string) string {
	return term(isSampler, cType, "sampler_t") +
		"\n#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_device_enqueue)\n" +
		term(isQueue, cType, "queue_t") + "\n#endif\n"
}

func term(value int, cType, other string) string {
	return fmt.Sprintf(" + %d * __builtin_types_compatible_p(%s, %s)", value, cType, other)
}

// Resolve finds out what the Named types among params stand for. That takes one build, unless there are none.
// A type that the compiler will not tell about, such as a struct that is never defined, stays as it is.
func (s Source) Resolve(params []*Param) error {
	named := slices.DeleteFunc(slices.Clone(params), func(p *Param) bool { return p.Named == nil })
	if len(named) > 1 {
		var all []string
		for _, p := range named {
			all = append(all, p.questions()[0]...)
		}
		answers, err := s.ask(all...)
		if err != nil {
			return err
		}
		if answers != nil {
			for i, p := range named {
				p.learn(answers[2*i], answers[2*i+1])
			}
			return nil
		}
	}
	// One type that cannot be asked about must not hide the others.
	for _, p := range named {
		if err := s.resolveOne(p); err != nil {
			return err
		}
	}
	return nil
}

func (s Source) resolveOne(p *Param) error {
	for _, pair := range p.questions() {
		answers, err := s.ask(pair...)
		if err != nil {
			return err
		}
		if answers != nil {
			p.learn(answers[0], answers[1])
			break
		}
	}
	return nil
}

// questions are ways to ask for the identity and the size of p's type. Each later one needs less of the compiler.
func (p *Param) questions() [][]string {
	name := p.Named.Name
	size := "sizeof(" + name + ")"
	all := [][]string{{identify(name), size}, {fmt.Sprint(isOther), size}}
	if p.Kind == Value {
		return slices.Insert(all, 0, []string{identify(name) + identifyObjects(name), size})
	}
	return all
}

func (p *Param) learn(identity, size int) {
	switch identity {
	case isOther:
		p.Named = &Named{Name: p.Named.Name, Size: size}
	case isSampler:
		p.Kind, p.Named = Sampler, nil
	case isQueue:
		p.Kind, p.Named = Queue, nil
	default:
		p.Type, p.Named = builtins()[identity-1], nil
	}
}
