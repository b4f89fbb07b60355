package cl

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/interp"
)

// A structType is a C struct, with a constructor and a reader and a writer for each field.
type structType struct {
	interp.CType
	name, what string
	fields     []structField
	// first is what the first field of sample reads as.
	sample, first string
}

type structField struct {
	name string
	cType
}

func newStruct(name, what string, align int, fields []structField, sampleFields, first string) *structType {
	types := make([]interp.CType, len(fields))
	for i := range fields {
		types[i] = fields[i].CType
	}
	return &structType{interp.StructType(name, align, types...), name, what, fields, "(make-" + name + " " + sampleFields + ")", first}
}

func (f *structField) check(v value) error {
	if !f.test(v) {
		return refuse(f.name, f.what, v)
	}
	return nil
}

func (s *structType) construct(in *interp.Interp, args []value) (value, error) {
	for i, arg := range args {
		if err := s.fields[i].check(arg); err != nil {
			return interp.Void, err
		}
	}
	return s.New(in, args...)
}

func (s *structType) constructor() builtin {
	var sig strings.Builder
	for i := range s.fields {
		sig.WriteString(" " + s.fields[i].name)
	}
	return builtin{Sig: "(make-" + s.name + sig.String() + ") -> " + s.name, Doc: "Makes " + s.what + " in host memory.", Example: s.readExample(), Fn: s.construct}
}

func (s *structType) readExample() string {
	return "(" + s.name + "-" + s.fields[0].name + " " + s.sample + ") => " + s.first
}

func (s *structType) declare(all []builtin) []builtin {
	all = cType{s.CType, "_" + s.name, s.what, s.IsInstance}.declareWithVector(all)
	all = append(all, cType{CType: s.PointerTo(false), name: "_" + s.name + "-pointer", what: "a pointer to " + s.what}.declareType(), s.constructor())
	// The fields share their descriptions, as there are hundreds and every start pays for them.
	first := s.name + "-" + s.fields[0].name
	readDoc, readExample := "Reads a field of "+s.what+".", s.readExample()
	writeDoc := "Writes a field of " + s.what + "."
	writeExample := "(let ([s " + s.sample + "]) (set-" + first + "! s " + s.first + ") (" + first + " s)) => " + s.first
	for i := range s.fields {
		field := &s.fields[i]
		all = append(all,
			builtin{Sig: "(" + s.name + "-" + field.name + " struct)", Doc: readDoc, Example: readExample,
				Fn: func(in *interp.Interp, args []value) (value, error) { return s.Field(in, args[0], i) }},
			builtin{Sig: "(set-" + s.name + "-" + field.name + "! struct v) -> void", Doc: writeDoc, Example: writeExample,
				Fn: func(in *interp.Interp, args []value) (value, error) {
					if err := field.check(args[1]); err != nil {
						return interp.Void, err
					}
					return interp.Void, s.SetField(in, args[0], i, args[1])
				}})
	}
	return all
}

// A vectorType is a type such as float4.
type vectorType struct {
	*structType
	lane scalar
}

var vectorTypes = sync.OnceValue(func() (types []vectorType) {
	for _, s := range scalars {
		lanes, one := make([]structField, 16), "1"
		if s.stored.IsFloat() {
			one = "1.0"
		}
		lane := s.cType("")
		for i := range lanes {
			lanes[i] = structField{"f" + strconv.Itoa(i), lane}
		}
		for _, count := range []int{2, 3, 4, 8, 16} {
			vector, _ := s.stored.Vector(count)
			name, size := vector.Name, vector.Size
			sample := one + strings.Repeat(" 0", count-1)
			types = append(types, vectorType{newStruct("cl_"+name, "an OpenCL C "+name, size, slices.Clip(lanes[:count]), sample, one), s})
		}
	}
	return types
})

func vectorBuiltins(all []builtin) []builtin {
	for _, t := range vectorTypes() {
		all = t.declare(all)
	}
	return all
}

// fields reads an instance of s.
func (c *call) fields(i int, s *structType) []value {
	c.expect(s.IsInstance(c.args[i]), i, "a "+s.name, c.args[i])
	fields := make([]value, len(s.fields))
	for n := range fields {
		fields[n] = must(s.Field(c.in, c.args[i], n))
	}
	return fields
}
