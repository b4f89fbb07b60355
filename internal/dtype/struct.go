package dtype

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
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
		id := Identifier(f.Name)
		if other, ok := taken[id]; ok {
			return nil, fmt.Errorf("struct %s: the fields %s and %s are both %s in C", name, other, f.Name, id)
		}
		taken[id] = f.Name
		f.Offset = roundUp(t.Size, f.Type.Align)
		t.Size, t.Align = f.Offset+f.Type.Size, max(t.Align, f.Type.Align)
		if t.Size > MaxSize {
			return nil, fmt.Errorf("struct %s is larger than the limit of %d bytes", name, MaxSize)
		}
		t.Fields = append(t.Fields, f)
		t.leaves = appendLeaves(t.leaves, f.Type, f.Offset)
	}
	t.Size = roundUp(t.Size, t.Align)
	return t, nil
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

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
	return Identifier(t.Name)
}

// Declarations is the OpenCL C for the structs among and within types: one typedef a line, each once and after
// those that it needs.
func Declarations(types ...*Type) string {
	var out strings.Builder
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
			line += fmt.Sprintf(" %s %s%s;", base.CName(), Identifier(f.Name), dims)
		}
		line += " } " + t.CName() + ";\n"
		if !seen[line] {
			seen[line] = true
			out.WriteString(line)
		}
	}
	for _, t := range types {
		declare(t)
	}
	return out.String()
}

var keyword = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(auto|break|case|const|continue|default|do|else|enum|extern|for|goto|if|inline|` +
		`register|restrict|return|signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|while|` +
		`asm|typeof|true|false|NULL|global|local|constant|private|generic|kernel|uniform|pipe|complex|imaginary|vec_step|` +
		`(read|write)_only|read_write|(size|ptrdiff|u?intptr|sampler|event|queue|image\w+)_t|` +
		`(bool|quad|u?char|u?short|u?int|u?long|half|float|double)(2|3|4|8|16)?)$`)
})

// Identifier spells any name as an OpenCL C identifier. A name that is one already stays as it is, a hyphen
// becomes an underscore, any other character its code, and a keyword gains an underscore.
// Different names may give the same identifier.
func Identifier(name string) string {
	var out strings.Builder
	for _, r := range name {
		switch {
		case r == '-':
			out.WriteByte('_')
		case r == '_', 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, "_%x", r)
		}
	}
	id := out.String()
	switch {
	case id == "", id[0] <= '9', strings.HasPrefix(id, "__"):
		return "x" + id
	case keyword().MatchString(id):
		return id + "_"
	}
	return id
}
