package array

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/internal/array/govalue"
	"github.com/clrepl/clrepl/internal/cname"
	"github.com/clrepl/clrepl/internal/dtype"
)

// A Type is the type of an array's elements. It is one of the constants, a vector type under its name in OpenCL C
// such as "float4", or a struct from [TypeOf] or [Array.Type].
type Type string

// The types of single numbers, under OpenCL C's names where it has them.
const (
	Bool       Type = "bool"
	Char       Type = "char"
	UChar      Type = "uchar"
	Short      Type = "short"
	UShort     Type = "ushort"
	Int        Type = "int"
	UInt       Type = "uint"
	Long       Type = "long"
	ULong      Type = "ulong"
	Half       Type = "half"
	Float      Type = "float"
	Double     Type = "double"
	Complex64  Type = "complex64"
	Complex128 Type = "complex128"
)

// structs has the *dtype.Type of each struct's Type that has been given out.
var structs sync.Map

// nameOf spells a struct with its fields, so that equal Types mean equal layouts.
func nameOf(t *dtype.Type) Type {
	if t.Kind != dtype.KindStruct {
		return Type(t.Name)
	}
	name := Type(spelling(t))
	structs.LoadOrStore(name, t)
	return name
}

func spelling(t *dtype.Type) string {
	switch t.Kind {
	case dtype.KindArray:
		return fmt.Sprintf("[%d]%s", t.Len, spelling(t.Elem))
	case dtype.KindStruct:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = f.Name + " " + spelling(f.Type)
		}
		return t.Name + "{" + strings.Join(fields, "; ") + "}"
	}
	return t.Name
}

func (t Type) resolve() (*dtype.Type, error) {
	if builtin, found := dtype.Named(string(t)); found {
		return builtin, nil
	}
	if known, found := structs.Load(t); found {
		return known.(*dtype.Type), nil
	}
	return nil, fmt.Errorf("there is no type %q; types have OpenCL C's names, such as float, uchar and int4", string(t))
}

// Size gives the bytes that an element takes on a device, or 0 if t is no type.
func (t Type) Size() int {
	resolved, err := t.resolve()
	if err != nil {
		return 0
	}
	return resolved.Size
}

// Declaration gives the typedefs that a kernel's source needs for a struct, and "" for any other type.
func (t Type) Declaration() string {
	resolved, err := t.resolve()
	if err != nil {
		return ""
	}
	return dtype.Declarations(resolved)
}

// TypeOf gives the type for a Go number, boolean or struct. An int is a [Long].
//
// A struct is laid out as OpenCL C lays it out, whatever Go does. Its name and its fields' are in lower case. A fixed
// array stays one, unless a tag such as `array:"float3"` gives the field a type with as many numbers. A struct with no
// name is called record, and so is each struct of a Go script.
func TypeOf(element any) (Type, error) {
	t, err := typeFor(reflect.TypeOf(element))
	if err == nil && t.Kind == dtype.KindArray {
		err = fmt.Errorf("a Go %T is no single element; a vector has a name such as \"float4\"", element)
	}
	if err != nil {
		return "", failure("TypeOf", err)
	}
	return nameOf(t), nil
}

func typeFor(t reflect.Type) (*dtype.Type, error) {
	switch {
	case govalue.TypeOf(t) != nil:
		return govalue.TypeOf(t), nil
	case t != nil && t.Kind() == reflect.Struct:
		return structFor(t)
	case t != nil && t.Kind() == reflect.Array:
		element, err := typeFor(t.Elem())
		if err != nil {
			return nil, err
		}
		return dtype.ArrayOf(element, t.Len())
	}
	return nil, fmt.Errorf("a device has no type for a Go %v", t)
}

func structFor(t reflect.Type) (*dtype.Type, error) {
	var fields []dtype.Field
	for field := range t.Fields() {
		fieldType, err := fieldTypeFor(field)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
		fields = append(fields, dtype.Field{Name: strings.ToLower(field.Name), Type: fieldType})
	}
	made, err := dtype.Struct(cname.Words(cmp.Or(t.Name(), "record")), fields)
	if err != nil {
		return nil, err
	}
	return nameOf(made).resolve() // Kernels are kept by the addresses of their types.
}

func fieldTypeFor(field reflect.StructField) (*dtype.Type, error) {
	if !field.IsExported() {
		return nil, errors.New("it is not exported")
	}
	own, err := typeFor(field.Type)
	tag, isTagged := field.Tag.Lookup("array")
	if err != nil || !isTagged {
		return own, err
	}
	tagged, err := Type(tag).resolve()
	if err == nil && len(tagged.Leaves()) != len(own.Leaves()) {
		return nil, fmt.Errorf("a Go %s does not have the %d numbers of %s", field.Type, len(tagged.Leaves()), tagged)
	}
	return tagged, err
}
