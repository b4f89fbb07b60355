// Package paramtype finds the true types of a kernel's parameters, and says which arguments suit them.
//
// A driver names a parameter's type as the source does, so after "typedef float real" it says real. [Classify] reads
// what is certain from such a name. What remains only the compiler knows, after macros and conditions, so a [Source]
// asks it: for the built-in type that a name stands for, and for the size and layout of a struct. That needs no
// parser of C, and cannot disagree with the driver.
//
// The package makes no OpenCL call itself. The binding and opencl/lab give it a function that evaluates expressions.
package paramtype

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/internal/dtype"
)

// Declared is a parameter as a driver describes it. It has the fields of the binding's Param.
type Declared struct {
	Name                           string
	Type                           string
	Space                          string
	Const, Pipe                    bool
	ReadOnly, WriteOnly, ReadWrite bool
}

// Kind is what a parameter takes.
type Kind uint8

// The kinds of parameter.
const (
	Value Kind = iota
	Array      // a global or constant pointer
	Local      // a local pointer
	Image
	Sampler
	Pipe
	Queue
)

// Param is a parameter and its type.
type Param struct {
	Name        string
	Declaration string // as in the source: "global const float *x"
	Kind        Kind
	// Type is that of the value, or of the elements that are pointed to. It is nil for void, and for a type that only
	// the source describes, which is then Named.
	Type     *dtype.Type
	Named    *Named
	ReadOnly bool

	rowLength int // for a pointer to rows, the elements in each
}

// Named is a type that is known by its name in the source. Until [Source.Resolve] it may be a typedef of anything,
// and after that it is a struct, a union, a fixed array or bool.
type Named struct {
	Name string
	Size int // 0 if the compiler has not told

	verdicts map[*dtype.Type]error // of [Source.CheckElements]
}

// Classify describes a parameter as far as its declaration tells.
func Classify(d Declared) Param {
	p := Param{Name: d.Name, Declaration: d.String(), ReadOnly: d.Const || d.Space == "constant"}
	name, rows, isPointer := splitType(d.Type)
	hasAccess := d.ReadOnly || d.WriteOnly || d.ReadWrite
	switch {
	case d.Pipe:
		p.Kind = Pipe
	case d.Space == "local":
		p.Kind = Local
	case isPointer:
		p.Kind = Array
	case name == "sampler_t":
		p.Kind = Sampler
	case name == "queue_t":
		p.Kind = Queue
	case hasAccess && d.Space != "private", strings.HasPrefix(name, "image") && strings.HasSuffix(name, "_t"):
		p.Kind = Image
	case d.Space != "private": // A driver may give the name of a pointer's typedef, which hides the elements.
		p.Kind, name = Array, "void"
	}
	if p.TakesObject() || name == "void" {
		return p
	}
	p.rowLength = product(rows)
	if t, ok := dtype.Lookup(shortSpelling.Replace(name)); ok {
		p.Type = t
	} else {
		p.Named = &Named{Name: name}
	}
	return p
}

// TakesObject reports whether p is an image, a sampler, a pipe or a queue.
func (p *Param) TakesObject() bool { return p.Kind >= Image }

// TypeName names the value's or the elements' type, for a message.
func (p *Param) TypeName() string {
	switch {
	case p.Type != nil:
		return p.Type.Name
	case p.Named != nil:
		return p.Named.Name
	}
	return "any type"
}

// Size is the number of bytes in the value, or in what is pointed to. It is 0 if that is not known.
func (p *Param) Size() int {
	switch {
	case p.Type != nil:
		return p.Type.Size * max(p.rowLength, 1)
	case p.Named != nil:
		return p.Named.Size * max(p.rowLength, 1)
	}
	return 0
}

// TakesBitsOf reports whether the bytes of a value of the named type mean the same to p, if the sizes agree.
// Drivers would take a float's bits for an integer. Where either type is no scalar or vector, the size must decide.
func (p *Param) TakesBitsOf(typeName string) bool {
	if p.Type == nil || typeName == "" || typeName == p.Type.Name {
		return true
	}
	t, known := dtype.Lookup(typeName)
	return !known || t.Scalar.IsFloat() == p.Type.Scalar.IsFloat()
}

// String returns the parameter's declaration.
func (d Declared) String() string {
	name, rows, isPointer := splitType(d.Type)
	if !isPointer {
		return d.Type + " " + d.Name
	}
	if d.Const && d.Space != "constant" {
		name = "const " + name
	}
	if rows != "" {
		return d.Space + " " + name + " (*" + d.Name + ")" + rows
	}
	return d.Space + " " + name + " *" + d.Name
}

var shortSpelling = strings.NewReplacer("unsigned ", "u", "signed ", "", "atomic_", "")

var (
	qualifierPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(__global|__constant|__local|__private|const|volatile)\b ?`)
	})
	// pointerPattern takes a pointer's type apart. Drivers write a pointer to rows as float[3]* or float (*)[3].
	pointerPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(.*?) *(?:((?:\[\d{1,9}\])*) *\*|\(\*\)((?:\[\d{1,9}\])+))$`)
	})
)

// splitType turns "__global float[2][3]*" into "float" and "[2][3]".
func splitType(text string) (name, rows string, isPointer bool) {
	text = strings.TrimSpace(qualifierPattern().ReplaceAllString(text, ""))
	match := pointerPattern().FindStringSubmatch(text)
	if match == nil {
		return text, "", false
	}
	return match[1], match[2] + match[3], true
}

// product multiplies the lengths in "[2][3]".
func product(rows string) int {
	total := 1
	for length := range strings.FieldsFuncSeq(rows, func(r rune) bool { return r == '[' || r == ']' }) {
		n, _ := strconv.Atoi(length) // The pattern admits only digits.
		total *= n
	}
	return total
}
