package hostmem

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

var types = []vm.Type{
	{Name: "ctype", Contract: "ctype?", Test: value.Holds[*CType]},
	{Name: "cpointer", Contract: "cpointer?", Test: func(v value.Value) bool { return v == value.False || IsMemory(v) }},
	{Name: "offset-ptr", Contract: "offset-ptr?", Test: isOffsetPointer},
}

func isCPointer(v value.Value) bool {
	return v == value.False || v.Is(value.KindBytes) || value.Holds[*Pointer](v)
}

func isOffsetPointer(v value.Value) bool {
	p, ok := value.As[*Pointer](v)
	return ok && p.isOffset
}

// ctypeOf unwraps an argument whose signature says ctype, and gives _byte for one left out.
func ctypeOf(v value.Value) *CType {
	if t, ok := value.As[*CType](v); ok {
		return t
	}
	return &scalars[kindUint8]
}

func pointerDecls() []library.Decl {
	const copyDoc = "Copies between blocks, which may overlap: (NAME to [to-offset] from [from-offset] count [type]). Offsets and count are in bytes, or in items of type."
	decls := []library.Decl{
		{Sig: "(malloc size-or-type option ...) -> cpointer", Fn: malloc,
			Doc:     "Allocates zeroed memory. In any order, it takes a count, a type, a pointer to copy from and one of Racket's modes, such as 'raw. Whatever the mode, the block never moves, may be freed, and is reclaimed when unreachable. Zero bytes give #f.",
			Example: "(ptr-ref (malloc _float 4 'raw) _float 3) => 0.0"},
		{Sig: "(free pointer:cpointer) -> void", Fn: free,
			Doc:     "Frees a block from malloc. Using it afterwards is an error. A transfer that is in flight finishes first.",
			Example: "(void? (free (malloc 16 'raw))) => #t"},
		// The two below check their own arguments, which is faster.
		{Sig: "(ptr-ref pointer type index ...) -> any", Fn: ptrRef, Quick: quickPtrRef, Fetching: ptrFetch,
			Doc:     "Reads an item of type: the first, the one at index, or with (ptr-ref pointer type 'abs offset) the one at a byte offset.",
			Example: `(ptr-ref #"abc" _uint8 1) => 98`},
		{Sig: "(ptr-set! pointer type index-or-value value ...) -> void", Fn: ptrSet, Quick: quickPtrSet,
			Doc:     "Writes an item of type: (ptr-set! pointer type [index] value), or with 'abs and a byte offset in place of index.",
			Example: "(let ([p (malloc _int 2)]) (ptr-set! p _int 1 -7) (ptr-ref p _int 'abs 4)) => -7"},
		{Sig: "(ptr-add pointer:cpointer offset:fixnum [type:ctype=_byte]) -> cpointer", Fn: ptrAdd,
			Doc:     "Gives a pointer offset items further into the same block.",
			Example: `(ptr-ref (ptr-add #"abc" 2) _uint8) => 99`},
		{Sig: "(ptr-add! pointer:offset-ptr offset:fixnum [type:ctype=_byte]) -> void", Fn: movePointer(1),
			Doc:     "Moves a pointer that ptr-add made by offset items.",
			Example: `(let ([p (ptr-add #"abc" 1)]) (ptr-add! p 1) (ptr-offset p)) => 2`},
		{Sig: "(set-ptr-offset! pointer:offset-ptr offset:fixnum [type:ctype=_byte]) -> void", Fn: movePointer(0),
			Doc:     "Puts a pointer that ptr-add made offset items from the start of its block.",
			Example: `(let ([p (ptr-add #"abc" 2)]) (set-ptr-offset! p 0) (ptr-ref p _uint8)) => 97`},
		{Sig: "(ptr-offset pointer:cpointer) -> integer", Fn: ptrOffset,
			Doc:     "Gives the bytes that ptr-add has put between a pointer and the start of its block.",
			Example: "(ptr-offset (ptr-add (malloc 16) 2 _int)) => 8"},
		{Sig: "(offset-ptr? v) -> boolean", Fn: library.Predicate(isOffsetPointer),
			Doc: "Tells whether v is a pointer that ptr-add made.", Example: "(offset-ptr? (malloc 4)) => #f"},
		{Sig: "(cpointer? v) -> boolean", Fn: library.Predicate(isCPointer),
			Doc: "Tells whether v is a pointer, a byte string, or #f, which is NULL.", Example: "(cpointer? (malloc 4)) => #t"},
		{Sig: "(ptr-equal? a b) -> boolean", Fn: ptrEqual,
			Doc:     "Tells whether two pointers are to the same byte, or two handles to the same object.",
			Example: "(let ([p (malloc 4)]) (ptr-equal? p (ptr-add p 0))) => #t"},
		{Sig: "(memset pointer:cpointer offset-or-byte:fixnum byte-or-count:fixnum more ...) -> void", Fn: memset,
			Doc:     "Fills memory with one byte: (memset pointer [offset] byte count [type]). Offset and count are in bytes, or in items of type.",
			Example: `(let ([b (make-bytes 4 46)]) (memset b 1 120 2) b) => #".xx."`},
		{Sig: "(flvector->cpointer v:flvector) -> cpointer", Fn: startOf,
			Doc: "Gives a pointer to the doubles of an flvector.", Example: "(ptr-ref (flvector->cpointer (flvector 1.5 2.5)) _double 1) => 2.5"},
	}
	for _, name := range []string{"memcpy", "memmove"} {
		decls = append(decls, library.Decl{
			Sig: "(" + name + " to:cpointer offset-or-from from-or-count more ...) -> void", Fn: memmove,
			Doc:     strings.Replace(copyDoc, "NAME", name, 1),
			Example: `(let ([b (make-bytes 4 46)]) (` + name + ` b 1 #"abc" 2) b) => #".ab."`})
	}
	return decls
}

var mallocModes = []string{"raw", "atomic", "nonatomic", "tagged", "atomic-interior", "interior", "zeroed-atomic", "zeroed-atomic-interior", "stubborn", "uncollectable", "eternal", "failok"}

func malloc(m *vm.Machine, args []value.Value) (value.Value, error) {
	count, element, source := value.Absent, value.Absent, value.Absent
	for _, arg := range args {
		var slot *value.Value
		switch {
		case arg.IsFixnum() && arg.Int64() >= 0:
			slot = &count
		case value.Holds[*CType](arg):
			slot = &element
		case IsMemory(arg):
			slot = &source
		case arg == value.False, arg.Is(value.KindSymbol) && slices.Contains(mallocModes, arg.Name()):
			continue
		default:
			return value.Void, vm.WrongType("(or/c exact-nonnegative-integer? ctype? cpointer? 'raw 'atomic 'nonatomic 'atomic-interior 'interior 'failok)", arg)
		}
		if *slot != value.Absent {
			return value.Void, exn.New(exn.Contract, "two arguments of one kind: %s and %s", vm.Describe(*slot), vm.Describe(arg))
		}
		*slot = arg
	}
	if count == value.Absent && element == value.Absent {
		return value.Void, exn.New(exn.Contract, "no size given")
	}
	b, err := allocate(m, count.Or(value.Int(1)).Int(), ctypeOf(element).size)
	if err != nil || len(b.data) == 0 {
		return value.False, err
	}
	p := &Pointer{block: b}
	if source == value.Absent {
		return value.Object(p), nil
	}
	from, err := pointerTo(source)
	if err != nil {
		return value.Void, err
	}
	return value.Object(p), move(p, 0, from, 0, len(b.data))
}

func free(m *vm.Machine, args []value.Value) (value.Value, error) {
	if args[0] == value.False {
		return value.Void, nil
	}
	p, err := pointerTo(args[0])
	switch {
	case err != nil:
		return value.Void, err
	case p.block.gone != "":
		return value.Void, exn.New(exn.Contract, "the memory was already %s", p.block.gone)
	case p.block.origin != allocated:
		return value.Void, exn.New(exn.Contract, "the memory did not come from malloc\n  given: %s", vm.Describe(args[0]))
	case p.offset != 0:
		return value.Void, exn.New(exn.Contract, "the pointer is %d bytes from the start of its block", p.offset)
	}
	why := "freed"
	if site := m.Site(); site.File != nil {
		why += " at " + site.String()
	}
	p.block.end(why)
	return value.Void, nil
}

// offsetOf is the bytes in count items of size.
func offsetOf(count value.Value, size int) (int, error) {
	if !count.IsFixnum() {
		return 0, vm.WrongType("fixnum?", count)
	}
	offset, ok := scale(count.Int(), size)
	if !ok {
		return 0, exn.New(exn.Contract, "out of bounds: %d items of %d bytes are beyond any block", count.Int(), size)
	}
	return offset, nil
}

// place reads the type and the position that ptr-ref and ptr-set! share.
func place(typ value.Value, position []value.Value) (t *CType, offset int, err error) {
	t, ok := typ.Object().(*CType)
	switch {
	case !ok:
		err = vm.WrongType("ctype?", typ)
	case len(position) == 1:
		offset, err = offsetOf(position[0], t.size)
	case len(position) == 2 && position[0].Is(value.KindSymbol) && position[0].Name() == "abs":
		offset, err = offsetOf(position[1], 1)
	case len(position) == 2:
		err = vm.WrongType("'abs", position[0])
	case len(position) > 2:
		err = exn.New(exn.Arity, "too many arguments: a position is an index, or 'abs and an offset")
	}
	return t, offset, err
}

// numberInside is the bytes of a number in a byte string or flvector, found without allocating. It
// is nil where the general way is needed, if only for its error.
func numberInside(v value.Value, t *CType, offset int, writing bool) []byte {
	data, readOnly, _ := inside(v)
	if !t.isNumber() || writing && readOnly || offset < 0 || offset+t.size > len(data) {
		return nil
	}
	return data[offset : offset+t.size]
}

func ptrRef(m *vm.Machine, args []value.Value) (value.Value, error) {
	t, offset, err := place(args[1], args[2:])
	if err != nil {
		return value.Void, err
	}
	p, ok := args[0].Object().(*Pointer)
	if !ok {
		if b := numberInside(args[0], t, offset, false); b != nil {
			return t.decode(b), nil
		}
		if p, err = pointerTo(args[0]); err != nil {
			return value.Void, err
		}
	}
	return t.load(m, p, offset)
}

func ptrSet(m *vm.Machine, args []value.Value) (value.Value, error) {
	last := len(args) - 1
	t, offset, err := place(args[1], args[2:last])
	if err != nil {
		return value.Void, err
	}
	p, ok := args[0].Object().(*Pointer)
	if !ok {
		if b := numberInside(args[0], t, offset, true); b != nil {
			return value.Void, t.encode(b, args[last])
		}
		if p, err = pointerTo(args[0]); err != nil {
			return value.Void, err
		}
	}
	return value.Void, t.store(m, p, offset, args[last])
}

func (p *Pointer) shifted(from int, count, typ value.Value) (int, error) {
	offset, err := offsetOf(count, ctypeOf(typ).size)
	if err != nil {
		return p.offset, err
	}
	if offset, err = offsetOf(value.Int(from+offset), 1); err != nil {
		return p.offset, err
	}
	return offset, nil
}

func ptrAdd(_ *vm.Machine, args []value.Value) (value.Value, error) {
	p, err := pointerTo(args[0])
	if err != nil {
		return value.Void, err
	}
	offset, err := p.shifted(p.offset, args[1], args[2])
	return value.Object(&Pointer{block: p.block, offset: offset, isOffset: true}), err
}

// movePointer moves a pointer from its place if relative is 1, and from its block's start if it is 0.
func movePointer(relative int) vm.Func {
	return func(_ *vm.Machine, args []value.Value) (_ value.Value, err error) {
		p, _ := value.As[*Pointer](args[0])
		p.offset, err = p.shifted(relative*p.offset, args[1], args[2])
		return value.Void, err
	}
}

func ptrOffset(_ *vm.Machine, args []value.Value) (value.Value, error) {
	if p, ok := value.As[*Pointer](args[0]); ok {
		return value.Int(p.offset), nil
	}
	return value.Int(0), nil
}

func startOf(_ *vm.Machine, args []value.Value) (value.Value, error) {
	p, err := pointerTo(args[0])
	if err != nil {
		return value.Void, err
	}
	return value.Object(&Pointer{block: p.block, offset: p.offset}), nil
}

func ptrEqual(_ *vm.Machine, args []value.Value) (value.Value, error) {
	for _, arg := range args {
		if !isCPointer(arg) && !IsMemory(arg) && !arg.Is(value.KindObject) {
			return value.Void, vm.WrongType("cpointer?", arg)
		}
	}
	a, _ := pointerTo(args[0])
	b, _ := pointerTo(args[1])
	if a == nil || b == nil {
		return value.Bool(args[0] == args[1]), nil
	}
	return value.Bool(a.EqualTo(b)), nil
}

// splitType takes the optional ctype off the end of args, and gives its size.
func splitType(args []value.Value) (size int, rest []value.Value) {
	if t, ok := value.As[*CType](args[len(args)-1]); ok {
		return t.size, args[:len(args)-1]
	}
	return 1, args
}

func byteCount(count value.Value, size int) (int, error) {
	if !count.IsFixnum() || count.Int64() < 0 {
		return 0, vm.WrongType("exact-nonnegative-integer?", count)
	}
	return offsetOf(count, size)
}

// takePlace reads a pointer from the front of args, and the offset after it if there is one.
func takePlace(args []value.Value, size int) (p *Pointer, offset int, rest []value.Value, err error) {
	if p, err = pointerTo(args[0]); err != nil || len(args) == 1 || !args[1].IsReal() {
		return p, 0, args[1:], err
	}
	offset, err = offsetOf(args[1], size)
	return p, offset, args[2:], err
}

func memmove(m *vm.Machine, args []value.Value) (value.Value, error) {
	size, args := splitType(args)
	count, err := byteCount(args[len(args)-1], size)
	if err != nil || count == 0 {
		return value.Void, err
	}
	to, toOffset, args, err := takePlace(args[:len(args)-1], size)
	if err != nil {
		return value.Void, err
	}
	if len(args) == 0 {
		return value.Void, exn.New(exn.Contract, "missing a pointer argument for source")
	}
	from, fromOffset, args, err := takePlace(args, size)
	if err != nil {
		return value.Void, err
	}
	if len(args) > 0 {
		return value.Void, exn.New(exn.Contract, "unexpected extra argument: %s", vm.Describe(args[0]))
	}
	if err := move(to, toOffset, from, fromOffset, count); err != nil {
		return value.Void, err
	}
	return value.Void, m.Spend(count / bytesPerStep)
}

const bytesPerStep = 64

func memset(m *vm.Machine, args []value.Value) (value.Value, error) {
	size, args := splitType(args)
	if len(args) > 4 {
		return value.Void, exn.New(exn.Contract, "unexpected extra argument: %s", vm.Describe(args[4]))
	}
	filler := args[len(args)-2]
	if !filler.IsFixnum() || uint64(filler.Int64()) > 255 {
		return value.Void, vm.WrongType("byte?", filler)
	}
	count, err := byteCount(args[len(args)-1], size)
	if err != nil || count == 0 {
		return value.Void, err
	}
	p, offset, _, err := takePlace(args[:len(args)-2], size)
	if err != nil {
		return value.Void, err
	}
	target, err := p.writableSpan(offset, count)
	if err != nil {
		return value.Void, err
	}
	target[0] = byte(filler.Int())
	repeat(target, 1)
	return value.Void, m.Spend(count / bytesPerStep)
}

// repeat fills data with copies of its first size bytes.
func repeat(data []byte, size int) {
	const cached = 32 << 10
	for done := size; done < len(data); {
		done += copy(data[done:], data[:min(done, cached/size*size)])
	}
}
