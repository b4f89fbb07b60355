package vm

import (
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Type is what a signature can ask of an argument: that it has one of Kinds, or passes Test.
type Type struct {
	Name     string
	Contract string // as an error names it
	Kinds    KindSet
	Test     func(value.Value) bool
	Symbols  func() []string // what the prompt offers for it; may be nil
}

// A KindSet has a bit for each value.Kind.
type KindSet uint32

// The sets that the compiler tests for inline.
const (
	ExactIntegers KindSet = 1<<value.KindFixnum | 1<<value.KindBignum
	Reals                 = ExactIntegers | 1<<value.KindFlonum | 1<<value.KindRatnum
	Numbers               = Reals | 1<<value.KindComplex
)

var anyType = &Type{Name: "any", Contract: "any/c", Kinds: ^KindSet(0)}

var standardTypes = []Type{
	{Name: "number", Contract: "number?", Kinds: Numbers},
	{Name: "real", Contract: "real?", Kinds: Reals},
	{Name: "integer", Contract: "integer?", Kinds: ExactIntegers, Test: func(v value.Value) bool {
		return v.IsFlonum() && v.Float()-math.Trunc(v.Float()) == 0
	}},
	{Name: "exact-integer", Contract: "exact-integer?", Kinds: ExactIntegers},
	{Name: "natural", Contract: "exact-nonnegative-integer?", Test: func(v value.Value) bool {
		return isIndex(v) || v.Is(value.KindBignum) && v.BigInt().Sign() > 0
	}},
	// An index is a natural that fits an int, so that Value.Int can read it.
	{Name: "index", Contract: "exact-nonnegative-integer?", Test: isIndex},
	{Name: "byte", Contract: "byte?", Test: func(v value.Value) bool { return isIndex(v) && v.Int64() < 256 }},
	{Name: "fixnum", Contract: "fixnum?", Kinds: 1 << value.KindFixnum},
	{Name: "flonum", Contract: "flonum?", Kinds: 1 << value.KindFlonum},
	{Name: "boolean", Contract: "boolean?", Kinds: 1 << value.KindBool},
	{Name: "false", Contract: "#f", Test: func(v value.Value) bool { return v == value.False }},
	{Name: "char", Contract: "char?", Kinds: 1 << value.KindChar},
	{Name: "symbol", Contract: "symbol?", Kinds: 1 << value.KindSymbol},
	{Name: "keyword", Contract: "keyword?", Kinds: 1 << value.KindKeyword},
	{Name: "pair", Contract: "pair?", Kinds: 1 << value.KindPair},
	{Name: "list", Contract: "list?", Kinds: 1 << value.KindNull, Test: value.Value.IsList},
	{Name: "string", Contract: "string?", Kinds: 1 << value.KindString},
	{Name: "bytes", Contract: "bytes?", Kinds: 1 << value.KindBytes},
	{Name: "vector", Contract: "vector?", Kinds: 1 << value.KindVector},
	{Name: "flvector", Contract: "flvector?", Kinds: 1 << value.KindFlVector},
	{Name: "box", Contract: "box?", Kinds: 1 << value.KindBox},
	{Name: "procedure", Contract: "procedure?", Kinds: 1<<value.KindClosure | 1<<value.KindNative, Test: value.Value.IsProcedure},
}

func isIndex(v value.Value) bool { return v.IsFixnum() && v.Int64() >= 0 }

// ObjectType is the Type of the Go objects that are, or implement, T.
func ObjectType[T any](name string) Type {
	return Type{Name: name, Contract: name + "?", Test: value.Holds[T]}
}

func findType(name string, own []Type) *Type {
	if name == anyType.Name {
		return anyType
	}
	for _, types := range [][]Type{own, standardTypes} {
		if i := slices.IndexFunc(types, func(t Type) bool { return t.Name == name }); i >= 0 {
			return &types[i]
		}
	}
	return nil
}

func union(choices []*Type) *Type {
	if len(choices) == 1 {
		return choices[0]
	}
	either := &Type{Test: func(v value.Value) bool {
		return slices.ContainsFunc(choices, func(t *Type) bool { return t.Test != nil && t.Test(v) })
	}}
	contracts := make([]string, len(choices))
	for i, t := range choices {
		either.Kinds |= t.Kinds
		contracts[i] = t.Contract
	}
	either.Contract = "(or/c " + strings.Join(contracts, " ") + ")"
	return either
}
