package vm

import (
	"math/big"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// A census adds up the memory that can be reached from some roots. It follows the common values by their
// kinds, asks each Sizer, and follows the rest of the interpreter's types by reflection.
type census struct {
	machine        *Machine
	bytes, objects int64

	// What is yet to be looked into.
	runs  [][]value.Value
	parts []reflect.Value

	marks    map[uintptr]*pageMarks
	large    map[unsafe.Pointer]uintptr
	lastPage uintptr
	last     *pageMarks
}

// A Sizer is an object that says how many bytes it keeps alive. The census then does not look into it.
type Sizer interface{ MemorySize() int }

const (
	pageSize = 8 << 10
	wordSize = 8
)

// pageMarks has a bit for each word of a page.
type pageMarks [pageSize / wordSize / 64]uint64

func newCensus(m *Machine) *census {
	return &census{machine: m, marks: map[uintptr]*pageMarks{}, large: map[unsafe.Pointer]uintptr{}}
}

// add counts the object at p, and reports whether it is new.
func (c *census) add(p unsafe.Pointer, size uintptr) bool {
	if p == nil || size == 0 {
		return false
	}
	if page := uintptr(p) / pageSize; page != c.lastPage {
		if c.lastPage, c.last = page, c.marks[page]; c.last == nil {
			c.last = new(pageMarks)
			c.marks[page] = c.last
		}
	}
	word := uintptr(p) % pageSize / wordSize
	marks, bit := &c.last[word/64], uint64(1)<<(word%64)
	if *marks&bit != 0 {
		return false
	}
	*marks |= bit
	c.bytes += int64(size)
	c.objects++
	return true
}

// addRun is add for the memory of a slice or string, of which a part that starts alike must not hide the whole.
func (c *census) addRun(start unsafe.Pointer, size uintptr) bool {
	const small = 256
	if size <= small {
		return c.add(start, size)
	}
	counted := c.large[start]
	if size > counted {
		c.large[start] = size
		c.bytes += int64(size - counted)
		c.objects += int64(size-counted) / small
	}
	return size > counted
}

func (c *census) values(run []value.Value) {
	if c.addRun(unsafe.Pointer(unsafe.SliceData(run)), uintptr(cap(run))*uintptr(RegisterSize)) {
		c.runs = append(c.runs, run)
	}
}

func (c *census) finish() error {
	const turnsPerLook = 1 << 12
	for turn := 1; len(c.runs)+len(c.parts) > 0; turn++ {
		if turn%turnsPerLook == 0 && c.machine.Context().Err() != nil {
			return c.machine.Stopped()
		}
		if last := len(c.runs) - 1; last < 0 {
			part := c.parts[len(c.parts)-1]
			c.parts = c.parts[:len(c.parts)-1]
			c.inside(part)
		} else if run := c.runs[last]; len(run) == 0 {
			c.runs = c.runs[:last]
		} else {
			if c.runs[last] = run[1:]; len(run) == 1 {
				c.runs = c.runs[:last]
			}
			c.value(run[0])
		}
	}
	return nil
}

func (c *census) value(v value.Value) {
	if v.IsFixnum() || v.IsFlonum() || v.N >= firstLink {
		return
	}
	switch v.Kind() {
	case value.KindPair:
		if c.add(v.P, unsafe.Sizeof(value.Pair{})) {
			c.runs = append(c.runs, unsafe.Slice(&v.Pair().Car, 2))
		}
	case value.KindVector:
		if c.add(v.P, unsafe.Sizeof(value.Vector{})) {
			c.values(v.Vector().Items)
		}
	case value.KindValues:
		c.values(v.Results())
	case value.KindRatnum:
		if v.IsSmallFraction() {
			c.add(v.P, unsafe.Sizeof([2]int64{}))
		} else {
			c.object(reflect.ValueOf(v.Rat()))
		}
	case value.KindSymbol, value.KindKeyword:
		c.object(reflect.ValueOf((*string)(v.P)))
	case value.KindObject:
		if sized, ok := v.Object().(Sizer); ok {
			c.addRun(v.P, uintptr(max(sized.MemorySize(), 0)))
		} else {
			c.object(reflect.ValueOf(v.Object()))
		}
	default:
		if t := layouts[v.Kind()]; t != nil {
			c.object(reflect.NewAt(t, v.P))
		}
	}
}

var layouts = [value.KindMarker + 1]reflect.Type{
	value.KindBignum: reflect.TypeFor[big.Int](),
	value.KindString: reflect.TypeFor[value.String](), value.KindBytes: reflect.TypeFor[value.Bytes](),
	value.KindFlVector: reflect.TypeFor[value.FlVector](), value.KindBox: reflect.TypeFor[value.Box](),
	value.KindStruct: reflect.TypeFor[value.Struct](), value.KindClosure: reflect.TypeFor[Closure](),
	value.KindNative: reflect.TypeFor[Native](), value.KindComplex: reflect.TypeFor[value.Complex](),
}

// object counts what x refers to, but not x itself.
func (c *census) object(x reflect.Value) {
	switch x.Kind() {
	case reflect.Pointer:
		if t := x.Type().Elem(); c.add(x.UnsafePointer(), t.Size()) && mayEnter(t) {
			c.parts = append(c.parts, x.Elem())
		}
	case reflect.Interface:
		c.object(x.Elem())
	case reflect.String:
		c.addRun(unsafe.Pointer(unsafe.StringData(x.String())), uintptr(x.Len()))
	case reflect.Slice:
		if t := x.Type().Elem(); t == valueType {
			c.values(unsafe.Slice((*value.Value)(x.UnsafePointer()), x.Cap())[:x.Len()])
		} else if c.addRun(x.UnsafePointer(), uintptr(x.Cap())*t.Size()) && mayEnter(t) {
			c.parts = append(c.parts, x)
		}
	case reflect.Map:
		if t := x.Type(); c.add(x.UnsafePointer(), uintptr(x.Len())*(t.Key().Size()+t.Elem().Size())) {
			c.parts = append(c.parts, x)
		}
	case reflect.Struct, reflect.Array:
		if x.Type() == valueType || mayEnter(x.Type()) {
			c.inside(x)
		}
	}
}

var (
	valueType = reflect.TypeFor[value.Value]()
	instrType = reflect.TypeFor[Instr]()
)

func (c *census) inside(x reflect.Value) {
	switch kind := x.Kind(); {
	case x.Type() == valueType:
		c.value(value.Value{P: x.Field(0).UnsafePointer(), N: x.Field(1).Uint()})
	case x.Type() == instrType && x.CanAddr():
		c.operand((*Instr)(x.Addr().UnsafePointer()))
	case kind == reflect.Struct:
		for i := range x.NumField() {
			c.object(x.Field(i))
		}
	case kind == reflect.Slice, kind == reflect.Array:
		for i := range x.Len() {
			c.object(x.Index(i))
		}
	case kind == reflect.Map:
		for entry := x.MapRange(); entry.Next(); {
			c.object(entry.Key())
			c.object(entry.Value())
		}
	default:
		c.object(x)
	}
}

func (c *census) operand(pc *Instr) {
	switch pc.Op {
	case OpClosure:
		c.object(reflect.ValueOf((*Proto)(pc.K.P)))
	case OpGlobal, OpSetGlobal, OpDefine, OpCallGlobal, OpTailCallGlobal:
		c.object(reflect.ValueOf((*Cell)(pc.K.P)))
	default:
		c.value(pc.K)
	}
}

var enterable sync.Map

// mayEnter reports whether a t can refer to memory, and is safe to read. The host's types are not, and
// neither are those with a lock, which other goroutines use.
func mayEnter(t reflect.Type) bool {
	if kind := t.Kind(); kind == reflect.Array {
		return mayEnter(t.Elem())
	} else if kind != reflect.Struct {
		return kind > reflect.Array
	}
	if known, ok := enterable.Load(t); ok {
		return known.(bool)
	}
	may := t != reflect.TypeFor[Machine]() && (IsInternal(t) || slices.Contains([]string{"math/big", "bytes", "strings"}, t.PkgPath()))
	for field := range t.Fields() {
		may = may && field.Type.PkgPath() != "sync"
	}
	enterable.Store(t, may)
	return may
}
