// Package dtype describes the types of device data: scalars, vectors, complex numbers, fixed arrays and structs,
// laid out as OpenCL C lays them out. Data is little-endian, as on every device that we know.
package dtype

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/clrepl/clrepl/internal/cname"
)

// Kind is the form of a type.
type Kind uint8

// The forms of a type. Array occurs only as the type of a struct's field.
const (
	KindScalar Kind = iota
	KindVector
	KindComplex
	KindArray
	KindStruct
)

// Type is an immutable device type. Each scalar, vector and complex type has one *Type; compare the others with Equal.
type Type struct {
	Kind   Kind
	Name   string  // as the user writes it: "float4", "my-particle", "uint[2]"
	Size   int     // in bytes, with padding
	Align  int     // in bytes
	Scalar Scalar  // of a scalar, of a vector's lanes or of a complex number's parts
	Elem   *Type   // of a vector, a complex number or an array
	Len    int     // the lanes of a vector, the length of an array, 2 if complex, 1 for a scalar
	Fields []Field // of a struct
	// Origin is set on a struct that a language made up to store a value of its own, and tells that which kind.
	Origin any

	leaves []Leaf
}

// Leaf is one scalar within a value.
type Leaf struct {
	Scalar Scalar
	Offset int
}

var (
	laneCounts  = [...]int{2, 3, 4, 8, 16}
	scalarTypes [len(scalarInfo)]*Type
	builtins    []*Type
	byName      = map[string]*Type{}
)

func init() {
	for s := range scalarTypes {
		scalar := Scalar(s)
		scalarTypes[s] = &Type{
			Name: scalar.String(), Size: scalar.Size(), Align: scalar.Size(), Scalar: scalar, Len: 1,
			leaves: []Leaf{{Scalar: scalar}},
		}
	}
	Complex64.Elem, Complex128.Elem = Float.Type(), Double.Type()
	builtins = slices.Clone(scalarTypes[:Bool])
	for _, elem := range scalarTypes[:Bool] {
		for _, lanes := range laneCounts {
			size := elem.Size * lanes
			if lanes == 3 {
				size = elem.Size * 4
			}
			builtins = append(builtins, &Type{
				Kind: KindVector, Name: elem.Name + strconv.Itoa(lanes), Size: size, Align: size,
				Scalar: elem.Scalar, Elem: elem, Len: lanes, leaves: repeatLeaves(elem, lanes),
			})
		}
	}
	for _, t := range builtins {
		byName[t.Name] = t
	}
}

// Builtins lists OpenCL C's own scalars, then its vectors.
func Builtins() []*Type { return slices.Clone(builtins) }

// Lookup finds a scalar or vector type by its OpenCL C name.
func Lookup(name string) (*Type, bool) {
	t, ok := byName[name]
	return t, ok
}

// Extras lists the types that OpenCL C cannot store under a name of its own: bool, complex64 and complex128.
func Extras() []*Type { return []*Type{Bool.Type(), Complex64, Complex128} }

// Named finds one of the [Builtins] or [Extras] by the name that users write.
func Named(name string) (*Type, bool) {
	for _, t := range Extras() {
		if t.Name == name {
			return t, true
		}
	}
	return Lookup(name)
}

// Storage is the type that OpenCL C sees in memory: uchar for bool, a vector of two lanes for a complex type, and
// otherwise t.
func (t *Type) Storage() *Type {
	if t.Kind == KindComplex {
		pair, _ := t.Scalar.Vector(2)
		return pair
	}
	if t == Bool.Type() {
		return UChar.Type()
	}
	return t
}

// Type is the type of one s.
func (s Scalar) Type() *Type { return scalarTypes[s] }

// Vector is the type with so many lanes of s, if there is one. One lane gives the scalar.
func (s Scalar) Vector(lanes int) (*Type, bool) {
	if lanes == 1 {
		return s.Type(), true
	}
	return Lookup(s.String() + strconv.Itoa(lanes))
}

func (t *Type) String() string { return t.Name }

// Builtin reports whether t is a scalar, a vector or a complex type.
func (t *Type) Builtin() bool { return t.Kind <= KindComplex }

// Leaves lists the scalars of a value in order, without padding. The caller must not change the list.
func (t *Type) Leaves() []Leaf { return t.leaves }

// LeafPath is the C suffix that selects leaf i of a value, such as ".pos.s1" or ".x[0]".
func (t *Type) LeafPath(i int) string {
	switch t.Kind {
	case KindVector, KindComplex:
		return fmt.Sprintf(".s%x", i)
	case KindArray:
		each := len(t.Elem.leaves)
		return fmt.Sprintf("[%d]%s", i/each, t.Elem.LeafPath(i%each))
	case KindStruct:
		for _, f := range t.Fields {
			if i < len(f.Type.leaves) {
				return "." + cname.Identifier(f.Name) + f.Type.LeafPath(i)
			}
			i -= len(f.Type.leaves)
		}
	}
	return ""
}

// Uses reports whether a value of t holds an s.
func (t *Type) Uses(s Scalar) bool {
	return slices.ContainsFunc(t.leaves, func(l Leaf) bool { return l.Scalar == s })
}

// Equal reports whether t and u have the same names and layout.
func (t *Type) Equal(u *Type) bool {
	if t == u {
		return true
	}
	if t == nil || u == nil || t.Builtin() || t.Kind != u.Kind || t.Name != u.Name || t.Origin != u.Origin {
		return false
	}
	return t.Elem.Equal(u.Elem) && slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool {
		return a.Name == b.Name && a.Type.Equal(b.Type)
	})
}

func repeatLeaves(elem *Type, n int) []Leaf {
	leaves := make([]Leaf, 0, n*len(elem.leaves))
	for i := range n {
		leaves = appendLeaves(leaves, elem, i*elem.Size)
	}
	return leaves
}

func appendLeaves(leaves []Leaf, t *Type, offset int) []Leaf {
	for _, l := range t.leaves {
		leaves = append(leaves, Leaf{l.Scalar, offset + l.Offset})
	}
	return leaves
}
