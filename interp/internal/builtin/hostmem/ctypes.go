package hostmem

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// scalarNames are Racket's names for each scalar on a 64-bit Unix. They mean the same on every
// system here, as long does in OpenCL C.
var scalarNames = [...]struct{ what, names string }{
	kindInt8:   {"a signed 8-bit integer", "int8 sint8 sbyte"},
	kindUint8:  {"an unsigned 8-bit integer", "uint8 ubyte"},
	kindInt16:  {"a signed 16-bit integer", "int16 sint16 short sshort sword"},
	kindUint16: {"an unsigned 16-bit integer", "uint16 ushort uword"},
	kindInt32:  {"a signed 32-bit integer", "int32 sint32 int sint fixint wchar"},
	kindUint32: {"an unsigned 32-bit integer", "uint32 uint ufixint"},
	kindInt64:  {"a signed 64-bit integer", "int64 sint64 long slong llong sllong intptr sintptr ssize ptrdiff intmax fixnum"},
	kindUint64: {"an unsigned 64-bit integer", "uint64 ulong ullong uintptr size uintmax ufixnum"},
	kindFloat:  {"a 32-bit float, from any real number", "float"},
	kindDouble: {"a 64-bit float, from any real number", "double double*"},
	kindVoid:   {"nothing", "void"},
}

func ctypeDecl(name, what string, t *CType) library.Decl {
	return library.Decl{Sig: "_" + name, Doc: "The C type of " + what + ".", Make: library.Constant(value.Object(t)),
		Example: fmt.Sprintf("(ctype-sizeof _%s) => %d", name, t.size)}
}

func ctypeDecls() []library.Decl {
	decls := []library.Decl{
		ctypeDecl("byte", "an unsigned 8-bit integer, which also takes negative ones", wrapping(kindUint8)),
		ctypeDecl("word", "an unsigned 16-bit integer, which also takes negative ones", wrapping(kindUint16)),
		ctypeDecl("bool", "a boolean in an int", boolean(kindInt32)),
		ctypeDecl("stdbool", "a boolean in a byte", boolean(kindUint8)),
		ctypeDecl("pointer", "a pointer or #f. Memory holds a mark for it, never its address", &pointerType),
		{Sig: "(ctype? v) -> boolean", Fn: library.Predicate(value.Holds[*CType]),
			Doc: "Tells whether v is a C type.", Example: "(ctype? _float) => #t"},
		{Sig: "(ctype-sizeof type:ctype) -> integer", Doc: "Gives the bytes that one item of type takes.", Example: "(ctype-sizeof _double) => 8",
			Fn: func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Int(ctypeOf(args[0]).size), nil
			}},
		{Sig: "(ctype-alignof type:ctype) -> integer", Doc: "Gives the alignment of type in bytes.", Example: "(ctype-alignof (make-cstruct-type (list _byte _int))) => 4",
			Fn: func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Int(ctypeOf(args[0]).align), nil
			}},
		{Sig: "(ctype->layout type:ctype) -> (or symbol list)", Doc: "Names the scalar that type is kept as, or lists those of a struct.",
			Example: "(ctype->layout (make-cstruct-type (list _int _double))) => '(int32 double)",
			Fn:      func(m *vm.Machine, args []value.Value) (value.Value, error) { return ctypeOf(args[0]).layoutValue(m) }},
		{Sig: "(make-ctype base:ctype to-c:procedure|false from-c:procedure|false) -> ctype", Fn: makeCType,
			Doc:     "Makes a type that is kept as base. Values pass through to-c when written and from-c when read.",
			Example: `(ptr-ref #"a" (make-ctype _uint8 char->integer integer->char)) => #\a`},
		{Sig: "(cast v from:ctype to:ctype) -> any", Fn: cast,
			Doc:     "Writes v as one type and reads the bytes as another of the same size. Numbers and pointers cannot be cast to each other.",
			Example: "(cast 1.0 _float _uint32) => 1065353216"},
		{Sig: "(_enum symbols:list [base:ctype=_ufixint] [#:unknown unknown]) -> ctype", Fn: makeEnum,
			Doc:     "Makes a type of symbols kept as integers, counted from 0 or from an = n after a symbol. An integer with no symbol reads as unknown, or what that procedure makes of it.",
			Example: "(cast 'c (_enum '(a b = 5 c)) _int) => 6"},
		{Sig: "(_bitmask symbols:list [base:ctype=_uint]) -> ctype", Fn: makeBitmask,
			Doc:     "Makes a type of lists of symbols kept as bits: the next bit for each, or the n of an = n after it.",
			Example: "(cast 5 _uint (_bitmask '(a b c))) => '(a c)"},
	}
	for k, scalar := range scalarNames {
		for name := range strings.FieldsSeq(scalar.names) {
			decls = append(decls, ctypeDecl(name, scalar.what, &scalars[k]))
		}
	}
	return decls
}

func wrapping(k kind) *CType {
	t := scalars[k]
	t.least = -(t.most + 1) / 2
	return &t
}

func boolean(k kind) *CType {
	return scalars[k].Derive("bool",
		func(_ *vm.Machine, v value.Value) (value.Value, error) {
			if v.Truthy() {
				return value.Int(1), nil
			}
			return value.Int(0), nil
		},
		func(_ *vm.Machine, v value.Value) (value.Value, error) { return value.Bool(v != value.Int(0)), nil })
}

func (t *CType) layoutValue(m *vm.Machine) (value.Value, error) {
	switch t.kind {
	case kindDerived:
		return t.base.layoutValue(m)
	case kindObject:
		return value.Symbol(pointerType.name), nil
	case kindStruct:
		var list value.ListBuilder
		for _, f := range t.fields {
			layout, err := f.layoutValue(m)
			if err != nil {
				return value.Void, err
			}
			list.Add(layout)
		}
		return list.Finish(value.Null), m.Spend(len(t.fields))
	}
	return value.Symbol(t.name), nil
}

// checked gives a type that a script built, unless it is nested too deeply.
func checked(t *CType) (value.Value, error) {
	if t.depth > maxTypeDepth {
		return value.Void, exn.New(exn.Contract, "C types may be nested at most %d deep", maxTypeDepth)
	}
	return value.Object(t), nil
}

func makeCType(_ *vm.Machine, args []value.Value) (value.Value, error) {
	through := func(f value.Value) Conversion {
		return func(m *vm.Machine, v value.Value) (value.Value, error) {
			if f == value.False {
				return v, nil
			}
			return m.Apply(f, v)
		}
	}
	base := ctypeOf(args[0])
	return checked(base.Derive(base.name, through(args[1]), through(args[2])))
}

func cast(m *vm.Machine, args []value.Value) (value.Value, error) {
	v, from, to := args[0], ctypeOf(args[1]), ctypeOf(args[2])
	if from.size != to.size {
		return value.Void, exn.New(exn.Contract, "representation sizes of from and to types differ\n  size of from type: %d\n  size of to type: %d", from.size, to.size)
	}
	if from.holdsObjects() != to.holdsObjects() {
		return value.Void, exn.New(exn.Contract, "numbers and pointers cannot be cast to each other")
	}
	b, err := allocate(m, 1, from.size)
	if err != nil {
		return value.Void, err
	}
	p := &Pointer{block: b}
	if err := from.store(m, p, 0, v); err != nil {
		return value.Void, err
	}
	return to.load(m, p, 0)
}

type member struct {
	symbol value.Value
	number int64
}

// readMembers reads '(a b = 5 c). A symbol with no number gets next of the one before.
func readMembers(list value.Value, first int64, next func(int64) int64) ([]member, error) {
	var members []member
	for items := list.Slice(); len(items) > 0; items = items[1:] {
		entry := member{items[0], first}
		if !entry.symbol.Is(value.KindSymbol) {
			return nil, vm.WrongType("symbol?", entry.symbol)
		}
		if len(items) > 2 && items[1] == value.Symbol("=") {
			if items = items[2:]; !items[0].IsFixnum() {
				return nil, vm.WrongType("fixnum?", items[0])
			}
			entry.number = items[0].Int64()
		}
		members, first = append(members, entry), next(entry.number)
	}
	return members, nil
}

func numberOf(members []member, symbol value.Value) (int64, error) {
	i := slices.IndexFunc(members, func(e member) bool { return e.symbol == symbol })
	if i < 0 {
		return 0, exn.New(exn.Contract, "%s is not a symbol of this C type", vm.Describe(symbol))
	}
	return members[i].number, nil
}

func integerBase(v value.Value) (*CType, error) {
	base := ctypeOf(v.Or(value.Object(&scalars[kindUint32])))
	if base.kind > kindUint64 {
		return nil, exn.New(exn.Contract, "the base must be an integer type, not _%s", base.name)
	}
	return base, nil
}

func makeEnum(_ *vm.Machine, args []value.Value) (value.Value, error) {
	members, errMembers := readMembers(args[0], 0, func(n int64) int64 { return n + 1 })
	base, errBase := integerBase(args[1])
	if err := cmp.Or(errMembers, errBase); err != nil {
		return value.Void, err
	}
	unknown := args[2]
	return checked(base.Derive("enum",
		func(_ *vm.Machine, v value.Value) (value.Value, error) {
			n, err := numberOf(members, v)
			return value.Int(n), err
		},
		func(m *vm.Machine, v value.Value) (value.Value, error) {
			switch i := slices.IndexFunc(members, func(e member) bool { return value.Int(e.number) == v }); {
			case i >= 0:
				return members[i].symbol, nil
			case unknown == value.Absent:
				return value.Void, exn.New(exn.Contract, "%s has no symbol in this C type", vm.Describe(v))
			case unknown.IsProcedure():
				return m.Apply(unknown, v)
			}
			return unknown, nil
		}))
}

func makeBitmask(_ *vm.Machine, args []value.Value) (value.Value, error) {
	members, errMembers := readMembers(args[0], 1, func(n int64) int64 { return 1 << bits.Len64(uint64(n)) })
	base, errBase := integerBase(args[1])
	if err := cmp.Or(errMembers, errBase); err != nil {
		return value.Void, err
	}
	return checked(base.Derive("bitmask",
		func(_ *vm.Machine, v value.Value) (value.Value, error) {
			if !v.IsList() {
				v = value.List(v)
			}
			var mask int64
			for symbol := range v.Elements {
				n, err := numberOf(members, symbol)
				if err != nil {
					return value.Void, err
				}
				mask |= n
			}
			return value.Int(mask), nil
		},
		func(_ *vm.Machine, v value.Value) (value.Value, error) {
			mask := v.Int64()
			if !v.IsFixnum() {
				mask = int64(v.BigInt().Uint64())
			}
			var list value.ListBuilder
			for _, e := range members {
				if e.number != 0 && mask&e.number == e.number {
					list.Add(e.symbol)
				}
			}
			return list.Finish(value.Null), nil
		}))
}
