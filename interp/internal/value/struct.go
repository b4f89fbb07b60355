package value

import "unsafe"

// A StructType describes the instances of one struct form.
type StructType struct {
	Name        string
	Parent      *StructType
	Fields      []string // the parent's first
	Transparent bool
	// Prefab types are one and the same if they agree in name and size. They have no parent.
	Prefab bool

	// What follows is nil where the type has none. A subtype starts with its parent's.
	Guard       *Value // #:guard
	Procedure   *Value // prop:procedure: a procedure that takes the instance first, or a field's index
	CustomWrite *Value // gen:custom-write's write-proc
	Equality    *Equality
	Sequence    func(instance Value) (Value, error) // prop:sequence
}

// An Equality is a struct type's gen:equal+hash. Its functions call Lisp, so only a builtin with a
// frame may compare or hash what could hold such a struct.
type Equality struct {
	Equal func(a, b Value) bool
	Hash  func(v Value) uint32
}

// NewPrefab makes an instance of the prefab type with this name and so many fields.
func NewPrefab(name string, fields []Value) Value {
	return (&StructType{Name: name, Fields: make([]string, len(fields)), Transparent: true, Prefab: true}).New(fields...)
}

// Same reports whether t and other are one type.
func (t *StructType) Same(other *StructType) bool {
	return t == other || t.Prefab && other.Prefab && t.Name == other.Name && len(t.Fields) == len(other.Fields)
}

// A StructPredicate is the data of the procedure that tests for a type.
type StructPredicate struct{ Type *StructType }

// A FieldAccess is the data of an accessor or a mutator.
type FieldAccess struct {
	Type   *StructType
	Field  int
	Writes bool
}

// A Struct is an instance of a StructType.
type Struct struct {
	Type   *StructType
	Fields []Value
}

// New makes an instance with a copy of fields.
func (t *StructType) New(fields ...Value) Value {
	s, room := WithRoom[Struct](len(fields))
	s.Type, s.Fields = t, room
	for i := range room { // For so few, a loop is faster than copy.
		room[i].P, room[i].N = fields[i].P, fields[i].N
	}
	return Tagged(KindStruct, unsafe.Pointer(s))
}

// Instance unwraps v if it is an instance of t or of a subtype, and is nil otherwise.
func (t *StructType) Instance(v Value) *Struct {
	if v.Is(KindStruct) {
		for ancestor := v.Struct().Type; ancestor != nil; ancestor = ancestor.Parent {
			if t.Same(ancestor) {
				return v.Struct()
			}
		}
	}
	return nil
}

// Struct unwraps a struct instance.
func (v Value) Struct() *Struct { return (*Struct)(v.P) }

// WithRoom allocates a header and n values, in one piece when they are few.
func WithRoom[Header any](n int) (*Header, []Value) {
	switch {
	case n == 0:
		return new(Header), nil
	case n <= 2:
		both := new(struct {
			header Header
			room   [2]Value
		})
		return &both.header, both.room[:n]
	case n <= 4:
		both := new(struct {
			header Header
			room   [4]Value
		})
		return &both.header, both.room[:n]
	}
	return new(Header), make([]Value, n)
}
