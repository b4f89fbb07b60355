package forms

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A descriptor is a struct type as a script holds it, in struct:name.
type descriptor value.StructType

func (d *descriptor) String() string { return "#<struct-type:" + d.Name + ">" }

// StructType lets package interp recognise a descriptor.
func (d *descriptor) StructType() *value.StructType { return (*value.StructType)(d) }

func describe(t *value.StructType) value.Value { return value.Object((*descriptor)(t)) }

// typeOf unwraps a descriptor or a constructor.
func typeOf(v value.Value) *value.StructType {
	if constructor := vm.AsNative(v); constructor != nil {
		return constructor.Data.(*value.StructType)
	}
	return (*value.StructType)(v.Object().(*descriptor))
}

func inheritedFields(t *value.StructType) int {
	if t.Parent == nil {
		return 0
	}
	return len(t.Parent.Fields)
}

func accessorName(structName, field string) string { return structName + "-" + field }

func mutatorName(structName, field string) string { return "set-" + structName + "-" + field + "!" }

// pure adapts a function that cannot fail.
func pure(f func(args []value.Value) value.Value) vm.Func {
	return func(_ *vm.Machine, args []value.Value) (value.Value, error) { return f(args), nil }
}

func instanceDecls() []library.Decl {
	return []library.Decl{
		{Sig: "(%struct-type name fields [#:parent p] [#:transparent t] [#:guard g] [#:procedure f] [#:write w] [#:prefab p] [#:equality e] [#:sequence s])", Fn: makeStructType},
		{Sig: "(%struct-constructor type name)", Fn: pure(func(args []value.Value) value.Value {
			t := typeOf(args[0])
			native := vm.NewNative(args[1].Name(), len(t.Fields), len(t.Fields), constructor(t))
			if native.Data = t; isPlain(t) {
				native.Quick = func(fields []value.Value) (value.Value, bool) { return t.New(fields...), true }
			}
			return native.Value()
		})},
		{Sig: "(%struct-predicate type)", Fn: pure(func(args []value.Value) value.Value {
			t := typeOf(args[0])
			native := vm.NewNative(t.Name+"?", 1, 1, predicate(t))
			native.Data = value.StructPredicate{Type: t}
			native.Quick = func(args []value.Value) (value.Value, bool) { return value.Bool(t.Instance(args[0]) != nil), true }
			return native.Value()
		})},
		{Sig: "(%struct-accessor type index)", Fn: pure(func(args []value.Value) value.Value {
			t, i := typeOf(args[0]), args[1].Int()
			return fieldProcedure(value.FieldAccess{Type: t, Field: i}, accessorName(t.Name, t.Fields[i]), 1, accessor(t, i))
		})},
		{Sig: "(%struct-mutator type index)", Fn: pure(func(args []value.Value) value.Value {
			t, i := typeOf(args[0]), args[1].Int()
			writer := value.FieldAccess{Type: t, Field: i, Writes: true}
			return fieldProcedure(writer, mutatorName(t.Name, t.Fields[i]), 2, mutator(t, i))
		})},
		{Sig: "(%instance? type v)", Fn: pure(isInstance), Quick: func(args []value.Value) (value.Value, bool) { return isInstance(args), true }},
		{Sig: "(%field instance index)", Fn: field, Quick: quickField},
		{
			Sig: "(struct? v) -> boolean", Doc: "Tells whether v is an instance of a struct of which some part is transparent.",
			Example: "(let () (struct point (x y) #:transparent) (struct? (point 1 2))) => #t",
			Fn:      pure(func(args []value.Value) value.Value { return value.Bool(isVisibleStruct(args[0])) }),
		},
		{
			Sig: "(make-prefab-struct key:symbol field ...) -> struct", Doc: "Makes an instance of the #:prefab struct named key.",
			Example: "(make-prefab-struct 'point 1 2) => '#s(point 1 2)",
			Fn:      pure(func(args []value.Value) value.Value { return value.NewPrefab(args[0].Name(), args[1:]) }),
		},
		{
			Sig: "(prefab-struct-key v) -> symbol or #f", Doc: "The name of the struct of v, if that is #:prefab.",
			Example: "(prefab-struct-key #s(point 1 2)) => 'point",
			Fn: pure(func(args []value.Value) value.Value {
				if args[0].Is(value.KindStruct) && args[0].Struct().Type.Prefab {
					return value.Symbol(args[0].Struct().Type.Name)
				}
				return value.False
			}),
		},
		{
			Sig: "(struct-type? v) -> boolean", Doc: "Tells whether v is a struct type, such as struct defines as struct:name.",
			Example: "(struct-type? struct:exn) => #t",
			Fn:      pure(func(args []value.Value) value.Value { return value.Bool(value.Holds[*descriptor](args[0])) }),
		},
		{
			Sig:     "(struct->vector v [opaque='...]) -> vector",
			Doc:     "Makes a vector of the symbol struct:name and the fields of v, with opaque in place of those that are not transparent.",
			Example: "(let () (struct point (x y) #:transparent) (struct->vector (point 1 2))) => '#(struct:point 1 2)",
			Fn:      structToVector,
		},
	}
}

func isInstance(args []value.Value) value.Value {
	return value.Bool(typeOf(args[0]).Instance(args[1]) != nil)
}

func quickField(args []value.Value) (value.Value, bool) {
	if fields, i := args[0].Struct().Fields, args[1].Int(); i < len(fields) {
		return fields[i], true
	}
	return value.Void, false
}

// field checks its arguments because the prompt can redefine a struct under code that matches it.
func field(_ *vm.Machine, args []value.Value) (value.Value, error) {
	if v, ok := quickField(args); ok {
		return v, nil
	}
	return value.Void, exn.Plain(exn.Contract, "%s: the struct was redefined with fewer fields than this code expects", args[0].Struct().Type.Name)
}

func makeStructType(m *vm.Machine, args []value.Value) (value.Value, error) {
	parent, transparent, guard, procedure, write, prefab, equality := args[2], args[3], args[4], args[5], args[6], args[7], args[8]
	t := &value.StructType{}
	if parent != value.Absent {
		*t = *typeOf(parent)
		t.Parent, t.Fields = typeOf(parent), slices.Clone(t.Fields)
	}
	t.Name, t.Prefab = args[0].Name(), prefab == value.True
	t.Transparent = t.Prefab || transparent == value.True
	if elements := args[9]; elements != value.Absent {
		t.Sequence = func(v value.Value) (value.Value, error) { return m.Apply(elements, v) }
	}
	if equality != value.Absent {
		t.Equality = &value.Equality{
			Equal: func(a, b value.Value) bool { return m.ApplyAside(equality.Pair().Car, a, b).Truthy() },
			Hash:  func(v value.Value) uint32 { return uint32(m.ApplyAside(equality.Pair().Cdr, v).Int64()) },
		}
	}
	for name := range args[1].Elements {
		t.Fields = append(t.Fields, name.Name())
	}
	if guard.Or(value.False).Truthy() {
		if !vm.Accepts(guard, len(t.Fields)+1) {
			return value.Void, exn.New(exn.Contract, "guard procedure does not accept correct number of arguments;\n"+
				" should accept one more than the number of constructor arguments\n  guard procedure: %s\n  expected arity: %d",
				vm.Describe(guard), len(t.Fields)+1).From("make-struct-type")
		}
		t.Guard = &guard
	}
	if procedure != value.Absent {
		if inherited := inheritedFields(t); procedure.IsFixnum() && procedure.Int() >= 0 && procedure.Int() < len(t.Fields)-inherited {
			procedure = value.Int(inherited + procedure.Int())
		} else if !procedure.IsProcedure() {
			return value.Void, vm.WrongType("a procedure, or the index of a field", procedure).From("prop:procedure")
		}
		t.Procedure = &procedure
	}
	if write != value.Absent {
		if !vm.Accepts(write, 3) {
			return value.Void, vm.WrongType("(procedure-arity-includes/c 3)", write).From("prop:custom-write")
		}
		t.CustomWrite = &write
	}
	return describe(t), nil
}

func isException(t *value.StructType) bool {
	for t.Parent != nil {
		t = t.Parent
	}
	return t == exn.Base
}

// isPlain reports whether instances of t need no check.
func isPlain(t *value.StructType) bool { return t.Guard == nil && !isException(t) }

func constructor(t *value.StructType) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		instance := t.New(args...)
		fields := instance.Struct().Fields
		err := applyGuards(m, t, fields)
		if err == nil && isException(t) {
			err = guardException(fields)
		}
		return instance, err
	}
}

// applyGuards passes fields through the guard of t and then those of its ancestors.
func applyGuards(m *vm.Machine, t *value.StructType, fields []value.Value) error {
	name := value.Symbol(t.Name)
	for ; t != nil && t.Guard != nil; t = t.Parent {
		if t.Parent != nil && t.Guard == t.Parent.Guard {
			continue
		}
		count := len(t.Fields)
		checked, err := m.ApplyAny(*t.Guard, append(fields[:count:count], name)...)
		if err != nil {
			return err
		}
		if results := checked.Results(); len(results) != count {
			return vm.WrongResults(count, len(results))
		}
		copy(fields, checked.Results())
	}
	return nil
}

func predicate(t *value.StructType) vm.Func {
	return func(_ *vm.Machine, args []value.Value) (value.Value, error) {
		return value.Bool(t.Instance(args[0]) != nil), nil
	}
}

func accessor(t *value.StructType, index int) vm.Quick {
	return func(args []value.Value) (value.Value, bool) {
		if s := t.Instance(args[0]); s != nil {
			return s.Fields[index], true
		}
		return value.Value{}, false
	}
}

func mutator(t *value.StructType, index int) vm.Quick {
	return func(args []value.Value) (value.Value, bool) {
		s := t.Instance(args[0])
		if s != nil {
			s.Fields[index] = args[1]
		}
		return value.Void, s != nil
	}
}

// orRefuse completes an accessor or mutator of t with its error.
func orRefuse(t *value.StructType, access vm.Quick) vm.Func {
	return func(_ *vm.Machine, args []value.Value) (value.Value, error) {
		if result, ok := access(args); ok {
			return result, nil
		}
		return value.Void, vm.WrongType(t.Name+"?", args[0])
	}
}

func fieldProcedure(field value.FieldAccess, name string, arity int, access vm.Quick) value.Value {
	native := vm.NewNative(name, arity, arity, orRefuse(field.Type, access))
	native.Quick, native.Data = access, field
	return native.Value()
}

func isVisibleStruct(v value.Value) bool {
	if v.Is(value.KindStruct) {
		for t := v.Struct().Type; t != nil; t = t.Parent {
			if t.Transparent {
				return true
			}
		}
	}
	return false
}

func structToVector(_ *vm.Machine, args []value.Value) (value.Value, error) {
	if !args[0].Is(value.KindStruct) {
		return value.Void, vm.WrongType("an instance of a struct", args[0])
	}
	s := args[0].Struct()
	var items []value.Value
	inOpaque := false
	for t := s.Type; t != nil; inOpaque, t = !t.Transparent, t.Parent {
		if t.Transparent {
			for _, field := range slices.Backward(s.Fields[inheritedFields(t):len(t.Fields)]) {
				items = append(items, field)
			}
		} else if !inOpaque {
			items = append(items, args[1].Or(value.Symbol("...")))
		}
	}
	items = append(items, value.Symbol("struct:"+s.Type.Name))
	slices.Reverse(items)
	return value.NewVector(items), nil
}
