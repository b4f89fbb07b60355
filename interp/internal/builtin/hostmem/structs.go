package hostmem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/ints"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

type field struct {
	*CType
	offset int
}

// Struct lays fields out as C does, aligned to at least align. Its instances are pointers, which
// print with their fields. The fields' conversions must not need a machine.
func Struct(name string, align int, fields []*CType) *CType {
	t := layOut(name, fields, 0)
	t.align = max(t.align, align)
	t.size, t.showsFields = ints.RoundUp(t.size, t.align), true
	return t
}

// layOut aligns each field to packing, or as it wants if that is 0. A size past maxOffset is not exact.
func layOut(name string, fields []*CType, packing int) *CType {
	t := &CType{kind: kindStruct, name: name, align: 1}
	for _, f := range fields {
		align := cmp.Or(packing, f.align)
		offset := ints.RoundUp(t.size, align)
		t.fields = append(t.fields, field{f, offset})
		t.size, t.align, t.depth = min(offset+f.size, maxOffset+1), max(t.align, align), max(t.depth, f.depth+1)
	}
	t.size = ints.RoundUp(t.size, t.align)
	return t
}

// instance is the pointer in v, if it points to a t. A struct with no name takes any pointer.
func (t *CType) instance(v value.Value) (*Pointer, error) {
	if t.name == "" {
		return pointerTo(v)
	}
	if p, ok := value.As[*Pointer](v); ok && p.layout == t {
		return p, nil
	}
	return nil, vm.WrongType(t.name+"?", v)
}

// IsInstance reports whether v points to the struct t.
func (t *CType) IsInstance(v value.Value) bool {
	p, ok := value.As[*Pointer](v)
	return ok && p.layout == t
}

// New allocates the struct t with its first fields set to values.
func (t *CType) New(m *vm.Machine, values []value.Value) (value.Value, error) {
	b, err := allocate(m, 1, t.size)
	if err != nil {
		return value.Void, err
	}
	instance := value.Object(&Pointer{block: b, layout: t})
	for i, v := range values {
		if err := t.SetField(m, instance, i, v); err != nil {
			return value.Void, err
		}
	}
	return instance, nil
}

// Field reads field i of an instance of the struct t.
func (t *CType) Field(m *vm.Machine, instance value.Value, i int) (value.Value, error) {
	p, err := t.instance(instance)
	if err != nil {
		return value.Void, err
	}
	return t.fields[i].load(m, p, t.fields[i].offset)
}

// SetField writes field i of an instance of the struct t.
func (t *CType) SetField(m *vm.Machine, instance value.Value, i int, v value.Value) error {
	p, err := t.instance(instance)
	if err != nil {
		return err
	}
	return t.fields[i].store(m, p, t.fields[i].offset, v)
}

func (t *CType) describe(p *Pointer) string {
	words := []string{t.name}
	for _, f := range t.fields {
		v, err := f.load(nil, p, f.offset)
		if err != nil {
			return "#<" + t.name + ">"
		}
		words = append(words, strings.TrimPrefix(vm.Describe(v), "'"))
	}
	return "#<" + strings.Join(words, " ") + ">"
}

func (t *CType) toList(m *vm.Machine, instance value.Value) (value.Value, error) {
	var list value.ListBuilder
	for i := range t.fields {
		v, err := t.Field(m, instance, i)
		if err != nil {
			return value.Void, err
		}
		list.Add(v)
	}
	return list.Finish(value.Null), m.Spend(len(t.fields))
}

func (t *CType) fromList(m *vm.Machine, list value.Value) (value.Value, error) {
	if n, proper := value.ListLength(list); !proper || n != len(t.fields) {
		return value.Void, vm.WrongType(fmt.Sprintf("a list of %d items", len(t.fields)), list)
	}
	return t.New(m, list.Slice())
}

func structDecls() []library.Decl {
	return []library.Decl{
		{Sig: "(define-cstruct _name ([field type] ...) [#:alignment n])", Macro: defineCStruct,
			Doc:     "Defines the C struct type _name with _name-pointer, _name-pointer/null, make-name, name?, name->list, list->name, and name-field and set-name-field! for each field.",
			Example: "(let () (define-cstruct _point ([x _float] [y _float])) (point-y (make-point 1.0 2.0))) => 2.0"},
		{Sig: "(%cstruct name:symbol fields:list types:list alignment)", Fn: cstructProcedures},
		{Sig: "(make-cstruct-type types:list [abi] [alignment]) -> ctype",
			Doc:     "Makes the type of a C struct with these fields, each aligned to alignment if that is given. It is read and written as a pointer.",
			Example: "(ctype-sizeof (make-cstruct-type (list _byte _double))) => 16",
			Fn: func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				t, err := scriptStruct("", args[0].Slice(), args[2])
				return value.Object(t), err
			}},
		{Sig: "(compute-offsets types:list [alignment]) -> list", Fn: computeOffsets,
			Doc: "Gives the byte offsets of the fields of a C struct.", Example: "(compute-offsets (list _byte _int _short)) => '(0 4 8)"},
		{Sig: "(_list-struct [#:alignment alignment] type:ctype ...) -> ctype",
			Doc:     "Makes the type of a C struct that is read and written as a list.",
			Example: `(ptr-ref #"ab" (_list-struct _uint8 _uint8)) => '(97 98)`,
			Fn: func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				t, err := scriptStruct("", args[1:], args[0])
				if err != nil {
					return value.Void, err
				}
				return checked(t.Derive("list-struct", t.fromList, t.toList))
			}},
		{Sig: "(_array/list type:ctype count:index) -> ctype", Fn: arrayType,
			Doc:     "Makes the type of a C array, such as a struct's field, that is read and written as a list.",
			Example: "(ctype-sizeof (_array/list _float 3)) => 12"},
	}
}

func scriptStruct(name string, types []value.Value, alignment value.Value) (*CType, error) {
	packing := 0
	if alignment = alignment.Or(value.False); alignment != value.False {
		if packing = alignment.Int(); !alignment.IsFixnum() || packing < 1 || packing > 16 || packing&(packing-1) != 0 {
			return nil, vm.WrongType("(or/c #f 1 2 4 8 16)", alignment)
		}
	}
	fields := make([]*CType, len(types))
	for i, v := range types {
		if fields[i], _ = value.As[*CType](v); fields[i] == nil {
			return nil, vm.WrongType("ctype?", v)
		}
	}
	t := layOut(name, fields, packing)
	if t.size == 0 || t.size > maxOffset {
		return nil, exn.New(exn.Contract, "a struct cannot be empty, or larger than any block")
	}
	_, err := checked(t)
	return t, err
}

func computeOffsets(_ *vm.Machine, args []value.Value) (value.Value, error) {
	t, err := scriptStruct("", args[0].Slice(), args[1])
	if err != nil {
		return value.Void, err
	}
	var list value.ListBuilder
	for _, f := range t.fields {
		list.Add(value.Int(f.offset))
	}
	return list.Finish(value.Null), nil
}

func arrayType(m *vm.Machine, args []value.Value) (value.Value, error) {
	if err := m.Reserve(args[1].Int(), 64); err != nil {
		return value.Void, err
	}
	t, err := scriptStruct("", slices.Repeat(args[:1], args[1].Int()), value.False)
	if err != nil {
		return value.Void, err
	}
	return checked(t.Derive("array/list", t.fromList, t.toList))
}

// cstructNames lists what define-cstruct defines, in the order that %cstruct gives them.
func cstructNames(name string, fields []string) []string {
	names := []string{"_" + name, "_" + name + "-pointer", "_" + name + "-pointer/null", "make-" + name, name + "?", name + "->list", "list->" + name}
	for _, f := range fields {
		names = append(names, name+"-"+f, "set-"+name+"-"+f+"!")
	}
	return names
}

func defineCStruct(x library.Expansion, form *syntax.Node) (*syntax.Node, error) {
	items := form.Items
	alignment := syntax.NewAtom(value.False, form.Pos)
	if len(items) == 5 && items[3].IsKeyword() && items[3].Datum.Name() == "alignment" {
		items, alignment = items[:3], items[4]
	}
	if !form.IsList() || len(items) != 3 || !items[1].IsIdentifier() || !items[2].IsList() {
		return nil, x.Errorf(form, "expected (define-cstruct _name ([field type] ...) [#:alignment n]); super structs and other options are not supported")
	}
	name, ok := strings.CutPrefix(items[1].Datum.Name(), "_")
	if !ok || name == "" {
		return nil, x.Errorf(items[1], "the name must begin with _")
	}
	var fields []string
	var fieldNodes, typeNodes, defined []*syntax.Node
	for _, clause := range items[2].Items {
		if !clause.IsList() || len(clause.Items) != 2 || !clause.Items[0].IsIdentifier() {
			return nil, x.Errorf(clause, "expected [field type]")
		}
		fields = append(fields, clause.Items[0].Datum.Name())
		fieldNodes, typeNodes = append(fieldNodes, clause.Items[0]), append(typeNodes, clause.Items[1])
	}
	for _, text := range cstructNames(name, fields) {
		defined = append(defined, items[1].Derive(text))
	}
	return x.Build("(define-values ($0) (%cstruct '$1 '($2) (list $3) $4))", defined, value.Symbol(name), fieldNodes, typeNodes, alignment), nil
}

func cstructProcedures(_ *vm.Machine, args []value.Value) (value.Value, error) {
	t, err := scriptStruct(args[0].Name(), args[2].Slice(), args[3])
	if err != nil {
		return value.Void, exn.Wrap(err).From("define-cstruct")
	}
	var fields []string
	for f := range args[1].Elements {
		fields = append(fields, f.Name())
	}
	names := cstructNames(t.name, fields)
	results := []value.Value{value.Object(t), value.Object(t.PointerType(false)), value.Object(t.PointerType(true))}
	add := func(arity int, fn vm.Func) {
		results = append(results, vm.NewNative(names[len(results)], arity, arity, fn).Value())
	}
	add(len(fields), t.New)
	add(1, library.Predicate(t.IsInstance))
	add(1, func(m *vm.Machine, args []value.Value) (value.Value, error) { return t.toList(m, args[0]) })
	add(1, func(m *vm.Machine, args []value.Value) (value.Value, error) { return t.fromList(m, args[0]) })
	for i := range fields {
		add(1, func(m *vm.Machine, args []value.Value) (value.Value, error) { return t.Field(m, args[0], i) })
		add(2, func(m *vm.Machine, args []value.Value) (value.Value, error) {
			return value.Void, t.SetField(m, args[0], i, args[1])
		})
	}
	return value.Values(results...), nil
}

// PointerType is the type of pointers to the struct t. Any pointer read as one becomes an instance.
func (t *CType) PointerType(orNull bool) *CType {
	return pointerType.Derive(t.name+"-pointer",
		func(_ *vm.Machine, v value.Value) (value.Value, error) {
			if orNull && v == value.False {
				return v, nil
			}
			_, err := t.instance(v)
			return v, err
		},
		func(_ *vm.Machine, v value.Value) (value.Value, error) {
			if orNull && v == value.False {
				return v, nil
			}
			p, err := pointerTo(v)
			if err != nil {
				return value.Void, err
			}
			return value.Object(&Pointer{block: p.block, offset: p.offset, layout: t}), nil
		})
}

func foreignDecls() []library.Decl {
	return []library.Decl{{Sig: "(unsafe!)", Example: "(let () (unsafe!) (ctype-sizeof _int)) => 4",
		Doc: "Does nothing. Older programs use it to unlock malloc and its kin, which are always there.",
		Macro: func(x library.Expansion, _ *syntax.Node) (*syntax.Node, error) {
			return x.Build("(define-values () (values))"), nil
		}}}
}
