package hostmem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A Vector is a cvector, or one of ffi/vector's kinds.
type Vector struct {
	start   Pointer
	element *CType
	length  int
	family  string      // "cvector", "f32vector" and so on
	machine *vm.Machine // for the conversions of an element type that a script made
}

const cvectorFamily = "cvector"

// families names the ffi vector of each scalar. A u8vector is a byte string.
var families = [...]string{"s8vector", "u8vector", "s16vector", "u16vector", "s32vector", "u32vector", "s64vector", "u64vector", "f32vector", "f64vector"}

func (v *Vector) String() string { return "#<" + v.family + ">" }

// Len counts the elements.
func (v *Vector) Len() int { return v.length }

// At reads element i, which must be in range.
func (v *Vector) At(m *vm.Machine, i int) (value.Value, error) {
	return v.element.load(m, &v.start, i*v.element.size)
}

// Iterate lets a for clause run over v.
func (v *Vector) Iterate() func() (value.Value, error) {
	i := -1
	return func() (value.Value, error) {
		if i++; i >= v.length {
			return value.Absent, nil
		}
		return v.At(v.machine, i)
	}
}

// Over makes a vector of the items of type element that fit in the foreign memory at p. It is an ffi
// vector where there is one for the type, and otherwise a cvector.
func Over(m *vm.Machine, p *Pointer, element *CType) *Vector {
	family := cvectorFamily
	if element.isNumber() && element.kind != kindUint8 {
		family = families[element.kind]
	}
	return &Vector{*p, element, len(p.block.data) / max(element.size, 1), family, m}
}

func newVector(m *vm.Machine, family string, element *CType, length int) (*Vector, error) {
	b, err := allocate(m, length, element.size)
	if err != nil {
		return nil, err
	}
	return &Vector{Pointer{block: b}, element, length, family, m}, nil
}

func vectorOf(m *vm.Machine, family string, element *CType, items []value.Value) (*Vector, error) {
	v, err := newVector(m, family, element, len(items))
	for i := 0; err == nil && i < len(items); i++ {
		err = element.store(m, &v.start, i*element.size, items[i])
	}
	return v, err
}

// NewCVector makes a cvector of items.
func NewCVector(m *vm.Machine, element *CType, items []value.Value) (value.Value, error) {
	v, err := vectorOf(m, cvectorFamily, element, items)
	return value.Object(v), err
}

// Items reads all the elements.
func (v *Vector) Items(m *vm.Machine) ([]value.Value, error) {
	const pairSize = 32
	if err := m.Reserve(v.length, pairSize); err != nil {
		return nil, err
	}
	items := make([]value.Value, v.length)
	for i := range items {
		var err error
		if items[i], err = v.At(m, i); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// A family is the procedures that cvectors and each kind of ffi vector have in common.
type family string

func (f family) has(v value.Value) bool {
	vector, ok := value.As[*Vector](v)
	return ok && vector.family == string(f)
}

func (f family) unwrap(v value.Value) (*Vector, error) {
	if vector, ok := v.Object().(*Vector); ok && vector.family == string(f) {
		return vector, nil
	}
	return nil, vm.WrongType(string(f)+"?", v)
}

// locate checks the vector and index at the front of args.
func (f family) locate(args []value.Value) (v *Vector, offset int, err error) {
	if v, err = f.unwrap(args[0]); err != nil {
		return nil, 0, err
	}
	if i := args[1]; !i.IsFixnum() || uint64(i.Int64()) >= uint64(v.length) {
		return nil, 0, exn.New(exn.Contract, "bad index %s for %s bounds of 0..%d", vm.Describe(i), f, v.length-1)
	}
	return v, args[1].Int() * v.element.size, nil
}

// reader makes the procedure of one vector that read describes.
func (f family) reader(read func(*vm.Machine, *Vector) (value.Value, error)) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		v, err := f.unwrap(args[0])
		if err != nil {
			return value.Void, err
		}
		return read(m, v)
	}
}

// decls declares the common procedures. sample is Lisp for a vector of one and two.
func (f family) decls(pointerSuffix, sample, one, two string) []library.Decl {
	decls := []library.Decl{
		{Sig: "(NAME? v) -> boolean", Doc: "Tells whether v is of the type NAME.", Example: "(NAME? SAMPLE) => #t", Fn: library.Predicate(f.has)},
		{Sig: "(NAME-length v) -> integer", Doc: "Counts the elements of the NAME.", Example: "(NAME-length SAMPLE) => 2",
			Fn: f.reader(func(_ *vm.Machine, v *Vector) (value.Value, error) { return value.Int(v.length), nil })},
		{Sig: "(NAME-ref v index) -> any", Doc: "Reads an element of the NAME.", Example: "(NAME-ref SAMPLE 1) => TWO",
			Fetching: vm.Fetch(f.fetch).Only,
			Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
				v, offset, err := f.locate(args)
				if err != nil {
					return value.Void, err
				}
				return v.element.load(m, &v.start, offset)
			}},
		{Sig: "(NAME-set! v index item) -> void", Doc: "Writes an element of the NAME.", Example: "(let ([v SAMPLE]) (NAME-set! v 1 ONE) (NAME-ref v 1)) => ONE", Quick: f.quickSet,
			Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
				v, offset, err := f.locate(args)
				if err != nil {
					return value.Void, err
				}
				return value.Void, v.element.store(m, &v.start, offset, args[2])
			}},
		{Sig: "(NAME->list v) -> list", Doc: "Lists the elements of the NAME.", Example: "(NAME->list SAMPLE) => '(ONE TWO)",
			Fn: f.reader(func(m *vm.Machine, v *Vector) (value.Value, error) {
				items, err := v.Items(m)
				return value.List(items...), err
			})},
		{Sig: "(NAME" + pointerSuffix + " v) -> cpointer", Doc: "Gives a pointer to the elements of the NAME.", Example: "(cpointer? (NAME" + pointerSuffix + " SAMPLE)) => #t",
			Fn: f.reader(func(_ *vm.Machine, v *Vector) (value.Value, error) { return value.Object(&v.start), nil })},
	}
	return fillIn(decls, "NAME", string(f), "SAMPLE", sample, "ONE", one, "TWO", two)
}

func fillIn(decls []library.Decl, replacements ...string) []library.Decl {
	r := strings.NewReplacer(replacements...)
	for i := range decls {
		d := &decls[i]
		d.Sig, d.Doc, d.Example = r.Replace(d.Sig), r.Replace(d.Doc), r.Replace(d.Example)
	}
	return decls
}

func cvectorDecls() []library.Decl {
	const f = family(cvectorFamily)
	return append(f.decls("-ptr", "(cvector _int 1 2)", "1", "2"), []library.Decl{
		{Sig: "(make-cvector type:ctype length:index) -> cvector", Doc: "Makes a cvector of zeros.", Example: "(cvector->list (make-cvector _int 2)) => '(0 0)",
			Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
				v, err := newVector(m, cvectorFamily, ctypeOf(args[0]), args[1].Int())
				return value.Object(v), err
			}},
		{Sig: "(cvector type:ctype item ...) -> cvector", Doc: "Makes a cvector of items.", Example: "(cvector-ref (cvector _float 0.5 1.5) 1) => 1.5",
			Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return NewCVector(m, ctypeOf(args[0]), slices.Clone(args[1:]))
			}},
		{Sig: "(list->cvector items:list type:ctype) -> cvector", Doc: "Makes a cvector of the items of a list.", Example: "(cvector-length (list->cvector '(1 2 3) _int)) => 3",
			Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return NewCVector(m, ctypeOf(args[1]), args[0].Slice())
			}},
		{Sig: "(cvector-type v) -> ctype", Doc: "Gives the type of the elements of a cvector.", Example: "(ctype-sizeof (cvector-type (cvector _short 1))) => 2",
			Fn: f.reader(func(_ *vm.Machine, v *Vector) (value.Value, error) { return value.Object(v.element), nil })},
	}...)
}

// overlay views the memory in args, a pointer, a type and a length, as a cvector.
func overlay(m *vm.Machine, args []value.Value) (*Vector, error) {
	element, length := ctypeOf(args[1]), args[2].Int()
	if args[0] == value.False && length == 0 {
		return newVector(m, cvectorFamily, element, 0)
	}
	p, errPointer := pointerTo(args[0])
	size, errSize := offsetOf(args[2], element.size)
	if err := cmp.Or(errPointer, errSize); err != nil {
		return nil, err
	}
	_, err := p.span(0, size)
	return &Vector{Pointer{block: p.block, offset: p.offset}, element, length, cvectorFamily, m}, err
}

func overlayDecls() []library.Decl {
	return []library.Decl{{Sig: "(make-cvector* pointer:cpointer type:ctype length:index) -> cvector",
		Doc:     "Views the memory at pointer as a cvector, without copying it.",
		Example: `(cvector->list (make-cvector* #"abc" _uint8 2)) => '(97 98)`,
		Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
			v, err := overlay(m, args)
			return value.Object(v), err
		}}}
}

// cblockDecls copy between sequences and plain blocks.
func cblockDecls() []library.Decl {
	var decls []library.Decl
	for _, s := range []struct {
		name, sample string
		unpack       func(value.Value) []value.Value
		pack         func([]value.Value) value.Value
	}{
		{"list", "'(97 98)", value.Value.Slice, func(items []value.Value) value.Value { return value.List(items...) }},
		{"vector", "'#(97 98)", func(v value.Value) []value.Value { return v.Vector().Items }, value.NewVector},
	} {
		decls = append(decls, fillIn([]library.Decl{
			{Sig: "(NAME->cblock items:NAME type:ctype) -> cpointer", Doc: "Copies the items of the NAME into a new block. No items give #f.",
				Example: "(ptr-ref (NAME->cblock SAMPLE _int) _int 1) => 98",
				Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
					v, err := vectorOf(m, cvectorFamily, ctypeOf(args[1]), s.unpack(args[0]))
					if err != nil || v.length == 0 {
						return value.False, err
					}
					return value.Object(&v.start), nil
				}},
			{Sig: "(cblock->NAME pointer:cpointer type:ctype length:index) -> NAME", Doc: "Reads length items of type into a NAME.",
				Example: `(cblock->NAME #"abc" _uint8 2) => SAMPLE`,
				Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
					v, err := overlay(m, args)
					if err != nil {
						return value.Void, err
					}
					items, err := v.Items(m)
					return s.pack(items), err
				}},
		}, "NAME", s.name, "SAMPLE", s.sample)...)
	}
	return decls
}

func numericVectorDecls() []library.Decl {
	var decls []library.Decl
	for k, name := range families {
		element, one, two := &scalars[k], "1", "2"
		if element.kind >= kindFloat {
			one, two = "1.0", "2.0"
		}
		common := family(name).decls("->cpointer", fmt.Sprintf("(%s %s %s)", name, one, two), one, two)
		finish := func(v *Vector, err error) (value.Value, error) { return value.Object(v), err }
		if element.kind == kindUint8 {
			common, finish = overBytes(common), asBytes
		}
		decls = append(append(decls, common...), fillIn([]library.Decl{
			{Sig: "(make-NAME length:index [fill:real=0]) -> NAME", Doc: "Makes a vector in host memory, each element WHAT.", Example: "(NAME->list (make-NAME 2 ONE)) => '(ONE ONE)",
				Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
					v, err := newVector(m, name, element, args[0].Int())
					if err == nil && args[1] != value.Absent && v.length > 0 {
						err = element.store(m, &v.start, 0, args[1])
						repeat(v.start.block.data, element.size)
					}
					return finish(v, err)
				}},
			{Sig: "(NAME item:real ...) -> NAME", Doc: "Makes a vector of items in host memory, each WHAT.", Example: "(NAME-length (NAME ONE ONE)) => 2",
				Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
					return finish(vectorOf(m, name, element, args))
				}},
			{Sig: "(list->NAME items:list) -> NAME", Doc: "Copies the items of a list into a new NAME.", Example: "(NAME-ref (list->NAME '(ONE)) 0) => ONE",
				Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
					return finish(vectorOf(m, name, element, args[0].Slice()))
				}},
		}, "NAME", name, "ONE", one, "WHAT", scalarNames[k].what)...)
	}
	return decls
}

// asBytes makes a new u8vector the byte string that Racket has it be.
func asBytes(v *Vector, err error) (value.Value, error) {
	if err == nil {
		err = v.machine.Reserve(v.length, 1)
	}
	if err != nil {
		return value.Void, err
	}
	defer v.start.block.end("moved")
	return value.NewBytes(slices.Clone(v.start.block.data)), nil
}

// overBytes has the procedures of u8vectors take byte strings.
func overBytes(decls []library.Decl) []library.Decl {
	for i := range decls {
		fn := decls[i].Fn
		decls[i].Fn = func(m *vm.Machine, args []value.Value) (value.Value, error) {
			if args[0].Is(value.KindBytes) {
				p, _ := pointerTo(args[0])
				args[0] = value.Object(&Vector{*p, &scalars[kindUint8], len(p.block.data), families[kindUint8], m})
			}
			return fn(m, args)
		}
	}
	return decls
}
