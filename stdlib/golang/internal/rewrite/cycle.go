package rewrite

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"
)

// Package reflect cannot make a type that refers to itself, such as a list's node. Like yaegi, this file therefore
// makes it of stand-ins that have the right layout, and then overwrites the type's pointers to them. It writes only
// to a type that it has just made, and only over a word in which it has found the stand-in.

// marks makes each stand-in, and so each type that is overwritten, differ from all others in reflect's caches.
var marks atomic.Int64

func newMark() string { return fmt.Sprintf(`cycle:"%d"`, marks.Add(1)) }

// startsCycle reports whether t is where a cycle of types is cut: at a struct, or, in a cycle with no struct in it,
// at a named type.
func (p *Program) startsCycle(t types.Type) bool {
	isStruct := is[*types.Struct](t)
	if _, isNamed := types.Unalias(t).(*types.Named); !isNamed && !isStruct {
		return false
	}
	seen := map[types.Type]bool{}
	var reaches func(part types.Type) bool
	reaches = func(part types.Type) bool {
		if _, isCompiled := p.compiled(part); isCompiled || seen[part] {
			return false
		}
		seen[part] = true
		if types.Identical(part.Underlying(), t.Underlying()) {
			return true
		}
		return (isStruct || !is[*types.Struct](part)) && slices.ContainsFunc(parts(part.Underlying()), reaches)
	}
	return slices.ContainsFunc(parts(t.Underlying()), reaches)
}

// storedByStandIns is stored for an underlying type that reflect cannot make of its true parts.
func (p *Program) storedByStandIns(t types.Type) reflect.Type {
	var standIns []reflect.Type
	for _, part := range parts(t) {
		field := reflect.StructField{Name: "V", Type: p.layoutOf(part), Tag: reflect.StructTag(newMark())}
		standIn := reflect.StructOf([]reflect.StructField{field})
		if is[*types.Signature](t) && is[*types.Slice](part) {
			standIn = reflect.SliceOf(standIn) // which a variadic parameter has to be
		}
		standIns = append(standIns, standIn)
	}
	result := p.compose(t, standIns)
	p.storedTypes.Set(t, result)
	for i, part := range parts(t) {
		overwrite(result, standIns[i], p.stored(part))
	}
	return result
}

// layoutOf gives a type with the size, the pointers and the equality of t, and follows none of its references.
func (p *Program) layoutOf(t types.Type) reflect.Type {
	if compiled, ok := p.compiled(t); ok {
		return compiled
	}
	switch t := t.Underlying().(type) {
	case *types.Pointer, *types.Chan:
		return reflect.TypeFor[*byte]()
	case *types.Map, *types.Signature:
		return reflect.TypeFor[func()]()
	case *types.Slice:
		return reflect.TypeFor[[]byte]()
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), p.layoutOf(t.Elem()))
	case *types.Struct:
		var fields []reflect.StructField
		for i, part := range parts(t) {
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("V", i), Type: p.layoutOf(part)})
		}
		return reflect.StructOf(fields)
	}
	return p.stored(t)
}

// A descriptor is how the runtime's description of a type begins. What is particular to its kind follows.
type descriptor struct {
	_, _ uintptr        // the sizes
	_    [8]byte        // the hash, flags, alignments and kind
	_, _ unsafe.Pointer // the equality and the mask of pointers
	_    [8]byte        // the name and the pointer type
}

func addressOf(t reflect.Type) unsafe.Pointer { return reflect.ValueOf(t).UnsafePointer() }

// overwrite makes t refer to part wherever it refers to standIn.
func overwrite(t, standIn, part reflect.Type) {
	const word = unsafe.Sizeof(uintptr(0))
	rest := unsafe.Add(addressOf(t), unsafe.Sizeof(descriptor{}))
	var slots []*unsafe.Pointer
	add := func(first unsafe.Pointer, count int, stride uintptr) {
		for i := range count {
			slots = append(slots, (*unsafe.Pointer)(unsafe.Add(first, uintptr(i)*stride)))
		}
	}
	switch t.Kind() {
	case reflect.Struct: // the package's path, and then a slice of fields: name, type and offset
		fields := *(*unsafe.Pointer)(unsafe.Add(rest, word))
		add(unsafe.Add(fields, word), t.NumField(), 3*word)
	case reflect.Func: // the counts, and then the parameters and results
		add(unsafe.Add(rest, word), t.NumIn()+t.NumOut(), word)
	case reflect.Map:
		add(rest, 2, word)
	default:
		add(rest, 1, word)
	}
	at := slices.IndexFunc(slots, func(slot *unsafe.Pointer) bool { return *slot == addressOf(standIn) })
	if at < 0 {
		panic("this version of Go lays out its types in an unknown way, so a type cannot refer to itself")
	}
	*slots[at] = addressOf(part)
}
