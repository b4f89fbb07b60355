package check

import (
	"go/token"
	"go/types"
	"reflect"
	"strings"
)

// Compiled gives the reflect type of t, if t is a named type of a compiled package or the struct that one is made of.
func (u *Universe) Compiled(t types.Type) (reflect.Type, bool) {
	compiled, ok := u.compiled[t]
	return compiled, ok
}

// typeOf rebuilds a compiled type for go/types.
func (u *Universe) typeOf(t reflect.Type) types.Type {
	if known := u.checked[t]; known != nil {
		return known
	}
	var result types.Type
	switch {
	case t.Name() != "" && t.PkgPath() == "":
		result = types.Universe.Lookup(t.Name()).Type()
	case t.PkgPath() == "iter":
		result = u.sequenceOf(t)
	case t.PkgPath() == "unsafe", t.Name() == "" && (t.Kind() != reflect.Interface || t.NumMethod() == 0):
		result = u.underlyingOf(t)
	default:
		result = u.namedOf(t)
	}
	u.checked[t] = result
	return result
}

// sequenceOf gives the iter.Seq or iter.Seq2 of scripts that the compiled one t corresponds to.
func (u *Universe) sequenceOf(t reflect.Type) types.Type {
	var elements []types.Type
	for element := range t.In(0).Ins() {
		elements = append(elements, u.typeOf(element))
	}
	pkg := u.packageAt("iter", "iter")
	name, _, _ := strings.Cut(t.Name(), "[")
	if err := u.addGenerics(pkg); err != nil {
		panic(err) // the source is ours, and a test checks it
	}
	instance, _ := types.Instantiate(nil, pkg.Scope().Lookup(name).Type(), elements, false) // it fails only to validate
	return instance
}

// namedOf also names an unnamed interface, which must stay apart from a script's with the same methods.
func (u *Universe) namedOf(t reflect.Type) types.Type {
	var pkg *types.Package
	name := t.String()
	if t.Name() != "" {
		packageName, _, _ := strings.Cut(name, ".")
		pkg, name = u.packageAt(t.PkgPath(), packageName), t.Name()
	}
	named := types.NewNamed(types.NewTypeName(token.NoPos, pkg, name, nil), nil, nil)
	u.checked[t], u.compiled[named] = named, t
	named.SetUnderlying(u.underlyingOf(t))
	if t.Kind() == reflect.Interface {
		return named
	}
	// Promoted methods are among these, as reflect does not tell them from the type's own.
	for method := range reflect.PointerTo(t).Methods() {
		var receiver types.Type = named
		if _, ofValue := t.MethodByName(method.Name); !ofValue {
			receiver = types.NewPointer(named)
		}
		signature := u.signatureOf(method.Type, types.NewParam(token.NoPos, pkg, "", receiver), 1)
		named.AddMethod(types.NewFunc(token.NoPos, pkg, method.Name, signature))
	}
	return named
}

func (u *Universe) underlyingOf(t reflect.Type) types.Type {
	switch t.Kind() {
	case reflect.Pointer:
		return types.NewPointer(u.typeOf(t.Elem()))
	case reflect.Slice:
		return types.NewSlice(u.typeOf(t.Elem()))
	case reflect.Array:
		return types.NewArray(u.typeOf(t.Elem()), int64(t.Len()))
	case reflect.Map:
		return types.NewMap(u.typeOf(t.Key()), u.typeOf(t.Elem()))
	case reflect.Chan:
		directions := map[reflect.ChanDir]types.ChanDir{
			reflect.BothDir: types.SendRecv, reflect.SendDir: types.SendOnly, reflect.RecvDir: types.RecvOnly,
		}
		return types.NewChan(directions[t.ChanDir()], u.typeOf(t.Elem()))
	case reflect.Func:
		return u.signatureOf(t, nil, 0)
	case reflect.Struct:
		return u.structOf(t)
	case reflect.Interface:
		// Reflect shows no unexported method of a concrete type, so none can be required of one.
		var methods []*types.Func
		for method := range t.Methods() {
			if method.IsExported() {
				signature := u.signatureOf(method.Type, nil, 0)
				methods = append(methods, types.NewFunc(token.NoPos, nil, method.Name, signature))
			}
		}
		return types.NewInterfaceType(methods, nil).Complete()
	case reflect.UnsafePointer:
		return types.Typ[types.UnsafePointer]
	}
	return types.Universe.Lookup(t.Kind().String()).Type()
}

// signatureOf leaves out the first skipped parameters of t.
func (u *Universe) signatureOf(t reflect.Type, receiver *types.Var, skipped int) *types.Signature {
	var params, results []*types.Var
	for i := skipped; i < t.NumIn(); i++ {
		params = append(params, types.NewParam(token.NoPos, nil, "", u.typeOf(t.In(i))))
	}
	for result := range t.Outs() {
		results = append(results, types.NewParam(token.NoPos, nil, "", u.typeOf(result)))
	}
	ins, outs := types.NewTuple(params...), types.NewTuple(results...)
	return types.NewSignatureType(receiver, nil, nil, ins, outs, t.IsVariadic())
}

func (u *Universe) structOf(t reflect.Type) types.Type {
	var fields []*types.Var
	var tags []string
	isOpen := true
	for field := range t.Fields() {
		var pkg *types.Package
		if !field.IsExported() {
			pkg, isOpen = types.NewPackage(field.PkgPath, ""), false
		}
		fieldType := opaque(field.Type)
		if field.IsExported() || field.Anonymous {
			fieldType = u.typeOf(field.Type)
		}
		fields = append(fields, types.NewField(token.NoPos, pkg, field.Name, fieldType, field.Anonymous))
		tags = append(tags, string(field.Tag))
	}
	result := types.NewStruct(fields, tags)
	if !isOpen {
		u.compiled[result] = t
	}
	return result
}

// opaque stands in for the type of an unexported field, with its size, alignment and comparability. The true types
// would bring in most of the insides of a package such as net/http.
func opaque(t reflect.Type) types.Type {
	units := map[int]types.BasicKind{1: types.Uint8, 2: types.Uint16, 4: types.Uint32, 8: types.Uint64}
	space := types.NewArray(types.Typ[units[t.Align()]], int64(t.Size())/int64(t.Align()))
	if t.Comparable() {
		return space
	}
	return types.NewStruct([]*types.Var{
		types.NewField(token.NoPos, nil, "_", types.NewArray(types.NewSlice(space), 0), false),
		types.NewField(token.NoPos, nil, "_", space, false),
	}, nil)
}
