package dtype

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/internal/cname"
	"github.com/clrepl/clrepl/internal/ints"
)

// MaxSize is the most bytes in one struct.
const MaxSize = 1 << 20

// Field is a member of a struct.
type Field struct {
	Name   string
	Type   *Type
	Offset int
}

// ArrayOf is the type of a field that holds n elems.
func ArrayOf(elem *Type, n int) (*Type, error) {
	if n < 1 || n > MaxSize/elem.Size {
		return nil, fmt.Errorf("a field holds from 1 to %d of %s, not %d", MaxSize/elem.Size, elem, n)
	}
	base, dims := elem.splitDims()
	return &Type{
		Kind: KindArray, Name: fmt.Sprintf("%s[%d]%s", base.Name, n, dims), Size: n * elem.Size, Align: elem.Align,
		Elem: elem, Len: n, leaves: repeatLeaves(elem, n),
	}, nil
}

// Struct lays the fields out as C does, and sets their offsets in its own copy of them.
func Struct(name string, fields []Field) (*Type, error) {
	if len(fields) == 0 {
		return nil, fmt.Errorf("struct %s needs at least one field", name)
	}
	t := &Type{Kind: KindStruct, Name: name, Align: 1}
	taken := map[string]string{}
	for _, f := range fields {
		id := cname.Identifier(f.Name)
		if other, ok := taken[id]; ok {
			return nil, fmt.Errorf("struct %s: the fields %s and %s are both %s in C", name, other, f.Name, id)
		}
		taken[id] = f.Name
		f.Offset = ints.RoundUp(t.Size, f.Type.Align)
		t.Size, t.Align = f.Offset+f.Type.Size, max(t.Align, f.Type.Align)
		if t.Size > MaxSize {
			return nil, fmt.Errorf("struct %s is larger than the limit of %d bytes", name, MaxSize)
		}
		t.Fields = append(t.Fields, f)
		t.leaves = appendLeaves(t.leaves, f.Type, f.Offset)
	}
	t.Size = ints.RoundUp(t.Size, t.Align)
	return t, nil
}

// splitDims takes uint[2][3] apart into uint and "[2][3]".
func (t *Type) splitDims() (*Type, string) {
	dims := ""
	for ; t.Kind == KindArray; t = t.Elem {
		dims += fmt.Sprintf("[%d]", t.Len)
	}
	return t, dims
}

// CName is the name in OpenCL C of any type but a fixed array. For bool and the complex types it is that of their
// [Type.Storage].
func (t *Type) CName() string {
	if t.Builtin() {
		return t.Storage().Name
	}
	id := cname.Identifier(t.Name)
	if cname.IsFunction(id) {
		return id + "_"
	}
	return id
}

// Declarations is the OpenCL C for the structs among and within types: one typedef a line, each once and after
// those that it needs. C lets no type have the name of a built-in function, so for a struct such as step, a macro
// comes first that makes its name stand for its [Type.CName].
func Declarations(types ...*Type) string {
	var macros, out strings.Builder
	seen := map[string]bool{}
	var declare func(t *Type)
	declare = func(t *Type) {
		if t.Kind != KindStruct {
			return
		}
		line := "typedef struct " + t.CName() + " {"
		for _, f := range t.Fields {
			base, dims := f.Type.splitDims()
			declare(base)
			line += fmt.Sprintf(" %s %s%s;", base.CName(), cname.Identifier(f.Name), dims)
		}
		line += " } " + t.CName() + ";\n"
		if seen[line] {
			return
		}
		seen[line] = true
		out.WriteString(line)
		if id := cname.Identifier(t.Name); id != t.CName() {
			fmt.Fprintf(&macros, "#undef %s\n#define %[1]s %s\n", id, t.CName())
		}
	}
	for _, t := range types {
		declare(t)
	}
	return macros.String() + out.String()
}
