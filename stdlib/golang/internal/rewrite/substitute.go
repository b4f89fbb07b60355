package rewrite

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// A substitution gives the types within one instance of a generic function. A nil one changes nothing.
type substitution struct {
	program   *Program
	decl      *ast.FuncDecl
	params    []*types.TypeParam
	arguments []types.Type
	locals    typeutil.Map // the instance's own copy of each type that the function declares
}

func (s *substitution) all(list []types.Type) []types.Type {
	results := make([]types.Type, len(list))
	for i, t := range list {
		results[i] = s.apply(t)
	}
	return results
}

func (s *substitution) apply(t types.Type) types.Type {
	t = types.Unalias(t)
	if s == nil {
		return t
	}
	if _, isCompiled := s.program.Compiled(t); isCompiled {
		return t
	}
	switch t := t.(type) {
	case *types.TypeParam:
		if i := slices.Index(s.params, t); i >= 0 {
			return s.arguments[i]
		}
	case *types.Named:
		return s.named(t)
	case *types.Pointer:
		return types.NewPointer(s.apply(t.Elem()))
	case *types.Slice:
		return types.NewSlice(s.apply(t.Elem()))
	case *types.Array:
		return types.NewArray(s.apply(t.Elem()), t.Len())
	case *types.Map:
		return types.NewMap(s.apply(t.Key()), s.apply(t.Elem()))
	case *types.Chan:
		return types.NewChan(t.Dir(), s.apply(t.Elem()))
	case *types.Tuple:
		return tupleOf(s.all(typesOf(t)))
	case *types.Signature:
		return signatureOf(s.all(typesOf(t.Params())), s.all(typesOf(t.Results())), t.Variadic())
	case *types.Struct:
		fields, tags := make([]*types.Var, t.NumFields()), make([]string, t.NumFields())
		for i := range fields {
			old := t.Field(i)
			fields[i] = types.NewField(old.Pos(), old.Pkg(), old.Name(), s.apply(old.Type()), old.Embedded())
			tags[i] = t.Tag(i)
		}
		return types.NewStruct(fields, tags)
	case *types.Interface:
		var methods []*types.Func
		for old := range t.Methods() {
			signature := s.apply(old.Type()).(*types.Signature)
			methods = append(methods, types.NewFunc(old.Pos(), old.Pkg(), old.Name(), signature))
		}
		return types.NewInterfaceType(methods, nil).Complete()
	}
	return t
}

func (s *substitution) named(t *types.Named) types.Type {
	arguments := s.all(slices.Collect(t.TypeArgs().Types()))
	if len(arguments) > 0 {
		instance, _ := types.Instantiate(nil, t.Origin(), arguments, false) // it fails only to validate
		t = instance.(*types.Named)
	}
	object := t.Obj()
	if object.Pos() < s.decl.Pos() || object.Pos() >= s.decl.End() || object.Parent() == nil {
		return t // it is not declared in the function, or it is a copy already
	}
	if known := s.locals.At(t); known != nil {
		return known.(types.Type)
	}
	name := object.Name() + s.program.argumentNames(append(slices.Clone(s.arguments), arguments...))
	local := types.NewNamed(types.NewTypeName(object.Pos(), object.Pkg(), name, nil), nil, nil)
	s.locals.Set(t, local)
	local.SetUnderlying(s.apply(t.Underlying()))
	return local
}
