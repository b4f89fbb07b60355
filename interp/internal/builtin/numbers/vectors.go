package numbers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A vectorKind is a vector of unboxed numbers of type T.
type vectorKind[T int64 | float64] struct {
	name, element string
	suffix        string // makes an integer in an example an element
	is            func(value.Value) bool
	items         func(value.Value) []T
	wrap          func([]T) value.Value
	box           func(T) value.Value
	unbox         func(value.Value) T
}

func flvectors() *vectorKind[float64] {
	return &vectorKind[float64]{
		name: "flvector", element: "flonum", suffix: ".0",
		is:    func(v value.Value) bool { return v.Is(value.KindFlVector) },
		items: func(v value.Value) []float64 { return v.FlVector().Items },
		wrap:  value.NewFlVector, box: value.Float, unbox: value.Value.Float,
	}
}

func fxvectors() *vectorKind[int64] {
	return &vectorKind[int64]{
		name: "fxvector", element: "fixnum",
		is:    value.Holds[*fxvector],
		items: func(v value.Value) []int64 { return v.Object().(*fxvector).items },
		wrap:  func(items []int64) value.Value { return value.Object(&fxvector{items}) },
		box:   value.Int[int64], unbox: value.Value.Int64,
	}
}

// decl fills in VECTOR, ELEMENT, and the _ after a number.
func (k *vectorKind[T]) decl(sig, doc, example string, fn vm.Func) library.Decl {
	fill := func(text string) string {
		return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, "VECTOR", k.name), "ELEMENT", k.element), "_", k.suffix)
	}
	return decl(fill(sig), fill(doc), fill(example), fn)
}

func (k *vectorKind[T]) decls() []library.Decl {
	return append(k.accessors(),
		k.decl("(VECTOR? v)", "Whether v is an VECTOR.", "(VECTOR? (vector 1_)) => #f", library.Predicate(k.is)),
		k.decl("(VECTOR x:ELEMENT ...)", "Makes an VECTOR of its arguments.", "(VECTOR 1_ 2_) => (VECTOR 1_ 2_)", k.of),
		k.decl("(make-VECTOR size:index [fill:ELEMENT=0_])", "Makes an VECTOR of size elements.", "(make-VECTOR 2 7_) => (VECTOR 7_ 7_)", k.filled),
		k.decl("(VECTOR-copy v:VECTOR [start:index=0] [end:index])", "Copies v from start up to end.", "(VECTOR-copy (VECTOR 1_ 2_) 1) => (VECTOR 2_)", k.copy),
	)
}

func (k *vectorKind[T]) accessors() []library.Decl {
	return []library.Decl{
		k.decl("(VECTOR-length v:VECTOR)", "Counts the elements of v.", "(VECTOR-length (VECTOR 1_ 2_)) => 2",
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Int(len(k.items(args[0]))), nil
			}),
		k.decl("(VECTOR-ref v:VECTOR i:index)", "Element i of v.", "(VECTOR-ref (VECTOR 1_ 2_) 1) => 2_",
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				slot, err := k.slot(args[0], args[1])
				if err != nil {
					return zero, err
				}
				return k.box(*slot), nil
			}),
		k.decl("(VECTOR-set! v:VECTOR i:index x:ELEMENT)", "Makes x element i of v.", "(let ([v (VECTOR 1_)]) (VECTOR-set! v 0 5_) v) => (VECTOR 5_)",
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				slot, err := k.slot(args[0], args[1])
				if err == nil {
					*slot = k.unbox(args[2])
				}
				return value.Void, err
			}),
	}
}

func (k *vectorKind[T]) slot(v, index value.Value) (*T, error) {
	items := k.items(v)
	if index.Int() >= len(items) {
		return nil, vm.OutOfRange(k.name, v, index, len(items))
	}
	return &items[index.Int()], nil
}

const elementSize = 8

func (k *vectorKind[T]) of(_ *vm.Machine, args []value.Value) (value.Value, error) {
	items := make([]T, len(args))
	for i, arg := range args {
		items[i] = k.unbox(arg)
	}
	return k.wrap(items), nil
}

func (k *vectorKind[T]) filled(m *vm.Machine, args []value.Value) (value.Value, error) {
	if err := m.Reserve(args[0].Int(), elementSize); err != nil {
		return zero, err
	}
	if args[1] == value.Absent {
		return k.wrap(make([]T, args[0].Int())), nil
	}
	return k.wrap(slices.Repeat([]T{k.unbox(args[1])}, args[0].Int())), nil
}

func (k *vectorKind[T]) copy(m *vm.Machine, args []value.Value) (value.Value, error) {
	part, err := slice(k.name, args[0], k.items(args[0]), args[1], args[2])
	if err == nil {
		err = m.Reserve(len(part), elementSize)
	}
	if err != nil {
		return zero, err
	}
	return k.wrap(slices.Clone(part)), nil
}

type fxvector struct{ items []int64 }

func (v *fxvector) String() string {
	text := []byte("(fxvector")
	for _, item := range v.items {
		text = fmt.Append(text, " ", item)
	}
	return string(text) + ")"
}

// EqualTo makes equal? compare the elements.
func (v *fxvector) EqualTo(other any) bool {
	w, ok := other.(*fxvector)
	return ok && slices.Equal(v.items, w.items)
}

// HashText is what hash tables go by.
func (v *fxvector) HashText() string { return v.String() }

// Iterate gives each element.
func (v *fxvector) Iterate() func() (value.Value, error) {
	i := 0
	return func() (value.Value, error) {
		if i++; i > len(v.items) {
			return value.Absent, nil
		}
		return value.Int(v.items[i-1]), nil
	}
}
