package rewrite

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
	"github.com/clrepl/clrepl/stdlib/golang/internal/symbols"
)

var (
	boolType   = types.Typ[types.Bool]
	intType    = types.Typ[types.Int]
	stringType = types.Typ[types.String]
	anyType    = types.NewInterfaceType(nil, nil).Complete()
	errorType  = types.Universe.Lookup("error").Type()
	thunkType  = signatureOf(nil, nil, false)
)

// basicTypes has a value of each basic type.
var basicTypes = map[types.BasicKind]any{
	types.Bool: false, types.String: "", types.UnsafePointer: unsafe.Pointer(nil),
	types.Int: 0, types.Int8: int8(0), types.Int16: int16(0), types.Int32: int32(0), types.Int64: int64(0),
	types.Uint: uint(0), types.Uint8: uint8(0), types.Uint16: uint16(0), types.Uint32: uint32(0),
	types.Uint64: uint64(0), types.Uintptr: uintptr(0),
	types.Float32: float32(0), types.Float64: 0.0, types.Complex64: complex64(0), types.Complex128: 0i,
}

func under[T types.Type](t types.Type) (T, bool) {
	underlying, ok := t.Underlying().(T)
	return underlying, ok
}

func is[T types.Type](t types.Type) bool {
	_, ok := under[T](t)
	return ok
}

func isBasic(t types.Type, info types.BasicInfo) bool {
	basic, ok := under[*types.Basic](t)
	return ok && basic.Info()&info != 0
}

// elem gives the element type of a pointer, array, slice, map or channel.
func elem(t types.Type) types.Type { return t.Underlying().(interface{ Elem() types.Type }).Elem() }

func typesOf(tuple *types.Tuple) []types.Type {
	var all []types.Type
	for v := range tuple.Variables() {
		all = append(all, v.Type())
	}
	return all
}

func tupleOf(all []types.Type) *types.Tuple {
	variables := make([]*types.Var, len(all))
	for i, t := range all {
		variables[i] = types.NewParam(token.NoPos, nil, "", t)
	}
	return types.NewTuple(variables...)
}

func signatureOf(params, results []types.Type, variadic bool) *types.Signature {
	return types.NewSignatureType(nil, nil, nil, tupleOf(params), tupleOf(results), variadic)
}

// withReceiver gives the signature of a method as a function that takes its receiver first.
func withReceiver(receiver types.Type, method *types.Signature) *types.Signature {
	params := append([]types.Type{receiver}, typesOf(method.Params())...)
	return signatureOf(params, typesOf(method.Results()), method.Variadic())
}

// parts gives the types that the unnamed type t is made of.
func parts(t types.Type) []types.Type {
	switch t := t.(type) {
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case *types.Signature:
		return append(typesOf(t.Params()), typesOf(t.Results())...)
	case *types.Struct:
		var all []types.Type
		for field := range t.Fields() {
			all = append(all, field.Type())
		}
		return all
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	}
	return nil
}

func (p *Program) compiled(t types.Type) (reflect.Type, bool) {
	t = types.Unalias(t)
	if t == errorType {
		return reflect.TypeFor[error](), true
	}
	if compiled, ok := p.Compiled(t); ok {
		return compiled, true
	}
	return p.Compiled(t.Underlying())
}

// stored gives the type that values of t have at run time, outside an interface.
func (p *Program) stored(t types.Type) reflect.Type {
	if compiled, ok := p.compiled(t); ok {
		return compiled
	}
	switch underlying := t.Underlying().(type) {
	case *types.Basic:
		return reflect.TypeOf(basicTypes[types.Default(underlying).(*types.Basic).Kind()])
	case *types.Interface:
		if underlying.NumMethods() > 0 {
			return reflect.TypeFor[dynamic.Interface]()
		}
		return reflect.TypeFor[any]()
	default:
		if known := p.storedTypes.At(underlying); known != nil {
			return known.(reflect.Type)
		}
		if p.startsCycle(t) || p.embedsCompiled(underlying) {
			return p.storedByStandIns(underlying)
		}
		var stored []reflect.Type
		for _, part := range parts(underlying) {
			stored = append(stored, p.stored(part))
		}
		if known := p.storedTypes.At(underlying); known != nil { // through a cycle in one of the parts
			return known.(reflect.Type)
		}
		result := p.compose(underlying, stored)
		p.storedTypes.Set(underlying, result)
		return result
	}
}

// compose makes the unnamed type t of its stored parts.
func (p *Program) compose(t types.Type, parts []reflect.Type) reflect.Type {
	switch t := t.(type) {
	case *types.Pointer:
		return reflect.PointerTo(parts[0])
	case *types.Slice:
		return reflect.SliceOf(parts[0])
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), parts[0])
	case *types.Map:
		return reflect.MapOf(parts[0], parts[1])
	case *types.Chan:
		directions := map[types.ChanDir]reflect.ChanDir{
			types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir,
		}
		return reflect.ChanOf(directions[t.Dir()], parts[0])
	case *types.Signature:
		if last := t.Params().Len() - 1; t.Variadic() {
			// yaegi makes this slice type itself, and so never gets one that was made of stand-ins.
			parts[last] = reflect.SliceOf(parts[last].Elem())
		}
		return reflect.FuncOf(parts[:t.Params().Len()], parts[t.Params().Len():], t.Variadic())
	}
	return p.composeStruct(t.(*types.Struct), parts)
}

// hiddenTag starts the tag of a field that is exported only as it is stored.
const hiddenTag = `json:"-" xml:"-" `

// composeStruct exports every field, as yaegi could not set it otherwise: n becomes Xn, with a tag that hides it.
func (p *Program) composeStruct(t *types.Struct, parts []reflect.Type) reflect.Type {
	taken := map[string]bool{}
	for field := range t.Fields() {
		taken[field.Name()] = true
	}
	fields := make([]reflect.StructField, t.NumFields())
	for i := range fields {
		field, name, tag := t.Field(i), t.Field(i).Name(), t.Tag(i)
		isPromoted := p.isPromoted(field)
		if !field.Exported() {
			for name = "X" + name; taken[name]; {
				name += "_"
			}
			taken[name] = true
		}
		if !isPromoted && (!field.Exported() || field.Embedded() && isClosed(field.Type())) {
			tag = hiddenTag + tag
		}
		fields[i] = reflect.StructField{Name: name, Type: parts[i], Anonymous: isPromoted, Tag: reflect.StructTag(tag)}
		if field.Name() == "_" { // No script sets it, and encoding/binary knows padding by this name.
			fields[i].Name, fields[i].PkgPath = "_", PackageName
		}
	}
	return reflect.StructOf(fields)
}

// pointee gives what t points to, or t if it is no pointer.
func pointee(t types.Type) types.Type {
	if pointer, ok := under[*types.Pointer](t); ok {
		return pointer.Elem()
	}
	return t
}

// isPromoted reports whether an encoder would take the fields of field for those of the struct around it.
func (p *Program) isPromoted(field *types.Var) bool {
	t := field.Type()
	return field.Embedded() && is[*types.Struct](pointee(t)) && (p.isScriptStruct(t) || !isClosed(t))
}

// embedsCompiled reports whether t is a struct that reflect may refuse to make, as it cannot promote methods.
func (p *Program) embedsCompiled(t types.Type) bool {
	s, ok := t.(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(s.Fields()), func(field *types.Var) bool {
		return p.isPromoted(field) && !p.isScriptStruct(field.Type())
	})
}

// isScriptStruct reports whether t is, or points to, a struct that no compiled package declares.
func (p *Program) isScriptStruct(t types.Type) bool {
	_, isCompiled := p.compiled(pointee(t))
	return !isCompiled && is[*types.Struct](pointee(t))
}

// isClosed reports whether t is, or points to, a struct with no exported field, such as sync.Mutex.
func isClosed(t types.Type) bool {
	s, ok := under[*types.Struct](pointee(t))
	return ok && !slices.ContainsFunc(slices.Collect(s.Fields()), (*types.Var).Exported)
}

// describe gives the run-time description of t.
func (p *Program) describe(t types.Type) *dynamic.Type {
	t = types.Default(types.Unalias(t))
	if known := p.described.At(t); known != nil {
		return known.(*dynamic.Type)
	}
	d := &dynamic.Type{Name: p.nameOf(t), Stored: p.stored(t), IsOwn: p.isOwn(t), HasStruct: p.hasStruct(t)}
	p.described.Set(t, d)
	if methods, ok := under[*types.Interface](t); ok {
		d.Wrappers = symbols.WrappersFor(d.Stored)
		for method := range methods.Methods() {
			d.Requires = append(d.Requires, dynamic.Method{Name: method.Name(), Signature: p.describe(method.Type())})
		}
		return d
	}
	if !d.IsOwn {
		return d
	}
	if _, isNamed := t.(*types.Named); isNamed {
		_, d.BareName, _ = strings.Cut(d.Name, ".")
	}
	p.ownTypes = append(p.ownTypes, t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		d.Declares = append(d.Declares, method.Obj().Name())
	}
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		if _, isCompiled := p.compiled(t); isCompiled {
			break
		}
		for field := range underlying.Fields() {
			d.Fields = append(d.Fields, dynamic.Field{
				Name:       field.Name(),
				Type:       p.describe(field.Type()),
				IsExported: field.Exported(),
				IsEmbedded: field.Embedded(),
			})
		}
	case *types.Signature:
		if underlying.Results().Len() > 0 {
			d.Elem = p.describe(underlying.Results().At(0).Type())
		}
	case *types.Map:
		d.Key, d.Elem = p.describe(underlying.Key()), p.describe(underlying.Elem())
	case interface{ Elem() types.Type }:
		d.Elem = p.describe(underlying.Elem())
	}
	return d
}

// isOwn reports whether values of t need a box to be told from those of other types.
func (p *Program) isOwn(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		_, isCompiled := p.Compiled(t)
		return !isCompiled && t != errorType
	case *types.Struct:
		return t.NumFields() > 0
	case *types.Interface:
		return t.NumMethods() > 0
	default:
		return slices.ContainsFunc(parts(t), p.isOwn)
	}
}

// hasStruct reports whether t is a script's struct with fields, or a pointer to or a slice of one.
func (p *Program) hasStruct(t types.Type) bool {
	if is[*types.Slice](t) {
		t = elem(t)
	}
	return p.isScriptStruct(t) && pointee(t).Underlying().(*types.Struct).NumFields() > 0
}

// nameOf spells t as reflect would, which differs in small ways from go/types.
func (p *Program) nameOf(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if !p.isOwn(t) {
			return p.stored(t).String()
		}
		return t.Obj().Pkg().Name() + "." + t.Obj().Name() + p.argumentNames(slices.Collect(t.TypeArgs().Types()))
	case *types.Pointer:
		return "*" + p.nameOf(t.Elem())
	case *types.Slice:
		return "[]" + p.nameOf(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), p.nameOf(t.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", p.nameOf(t.Key()), p.nameOf(t.Elem()))
	case *types.Chan:
		return p.stored(t).ChanDir().String() + " " + p.nameOf(t.Elem())
	case *types.Signature:
		return "func" + p.signatureName(t)
	case *types.Struct:
		var fields []string
		for i := range t.NumFields() {
			field := p.nameOf(t.Field(i).Type())
			if !t.Field(i).Embedded() {
				field = t.Field(i).Name() + " " + field
			}
			if t.Tag(i) != "" {
				field += " " + strconv.Quote(t.Tag(i))
			}
			fields = append(fields, field)
		}
		return "struct " + braced(fields)
	case *types.Interface:
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Name()+p.signatureName(method.Signature()))
		}
		return "interface " + braced(methods)
	}
	return p.stored(t).String()
}

func braced(members []string) string {
	if len(members) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(members, "; ") + " }"
}

func (p *Program) namesOf(all []types.Type) []string {
	names := make([]string, len(all))
	for i, t := range all {
		names[i] = p.nameOf(t)
	}
	return names
}

func (p *Program) argumentNames(arguments []types.Type) string {
	if len(arguments) == 0 {
		return ""
	}
	return "[" + strings.Join(p.namesOf(arguments), ",") + "]"
}

func (p *Program) signatureName(s *types.Signature) string {
	params, results := p.namesOf(typesOf(s.Params())), strings.Join(p.namesOf(typesOf(s.Results())), ", ")
	if last := len(params) - 1; s.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	if s.Results().Len() > 1 {
		results = "(" + results + ")"
	}
	return strings.TrimSpace("(" + strings.Join(params, ", ") + ") " + results)
}
