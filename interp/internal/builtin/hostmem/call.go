package hostmem

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/internal/cabi"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// This file turns a script's arguments into a cabi.Call, and what C has written back into values.
//
// Each argument is stored in a small block of its own, as ptr-set! would store it. A block holds marks in the place of
// pointers and handles, so following those marks finds all the memory that the function can reach. After the call,
// each of these blocks remembers it, and so can make sense of an address that the function has left there.

// A cOrigin is where C has given a pointer from.
type cOrigin struct {
	grant   cabi.Grant
	process cabi.Process
	// at has an address in that process. For a symbol it has its name too, by which any process can find it.
	at cabi.Function
}

// cPointer points to memory or a function of C's. It has no known end, and only this process's can be read.
func cPointer(from *cOrigin, lastCall *cCall) *Pointer {
	b := &block{origin: foreign, c: from, lastCall: lastCall}
	if from.process.Remote() {
		b.gone = "made in the isolated driver's process, where only calls into C can use it"
	} else if b.data = from.grant.Memory(from.at.Address); b.data == nil {
		b.gone = "never there: C gave a mark in the place of an address"
	}
	return &Pointer{block: b}
}

// A cCall is one call into C.
type cCall struct {
	grant   cabi.Grant
	process cabi.Process // nil until something decides it
	blocks  []*block     // of the request
	// addresses are where the blocks lay, in the process of the call.
	addresses []uint64
}

// A callBuilder gathers the memory of a call.
type callBuilder struct {
	*cCall
	request   cabi.Call
	indices   map[extent]int
	objects   []any
	hasOpenCL bool     // whether the call takes or gives OpenCL objects
	after     []func() // to run once the call is over
}

// An extent is where a block's memory lies. Each pointer into a byte string or an flvector has a block of its own, and
// C must see all of those as one.
type extent struct {
	start uintptr
	size  int
}

// callC calls the function at p.
func callC(m *vm.Machine, p *Pointer, t *functionType, args []value.Value) (value.Value, error) {
	from := p.block.c
	b := &callBuilder{cCall: &cCall{grant: from.grant}, request: t.request, indices: map[extent]int{}}
	b.request.Function, b.hasOpenCL = from.at, t.hasHandles
	if from.at.Symbol == "" {
		if err := b.runIn(from.process); err != nil {
			return value.Void, err
		}
	}
	for i, param := range t.params {
		argument := &block{data: aligned(param.size)}
		if err := param.store(m, &Pointer{block: argument}, 0, args[i]); err != nil {
			return value.Void, err
		}
		b.push(argument)
	}
	reply, err := b.run(m)
	if err != nil {
		return value.Void, err
	}
	if t.savesErrno {
		*vm.Local(m, newSavedErrno) = savedErrno(reply.Errno)
	}
	if t.result.size == 0 {
		return value.Void, nil
	}
	return t.result.load(m, &Pointer{block: &block{data: reply.Result, lastCall: b.cCall}}, 0)
}

// run follows the pointers in the blocks, and makes the call.
func (b *callBuilder) run(m *vm.Machine) (cabi.Reply, error) {
	defer func() {
		for _, f := range b.after {
			f()
		}
	}()
	for i := 0; i < len(b.blocks); i++ { // Following a pointer may add a block.
		if err := b.followPointers(i); err != nil {
			return cabi.Reply{}, err
		}
	}
	if b.hasOpenCL {
		if err := b.runIn(b.grant.Process(true)); err != nil {
			return cabi.Reply{}, err
		}
	}
	if b.process == nil {
		b.process = b.grant.Process(false)
	}
	reply, err := b.process.Call(m.Context(), &b.request, b.objects)
	if err != nil {
		return reply, err
	}
	if reply.Refusal != "" {
		return reply, errors.New(reply.Refusal)
	}
	b.addresses = reply.Addresses
	for _, passed := range b.blocks {
		passed.lastCall = b.cCall
	}
	return reply, nil
}

// runIn notes that the call needs a process, because it uses an address or an object from there.
func (b *callBuilder) runIn(process cabi.Process) error {
	switch {
	case b.process == nil, !b.process.Remote() && !process.Remote():
		b.process = process
	case !b.process.Remote() || !process.Remote():
		return exn.New(exn.Contract, "the call must run in the isolated driver's process, and one of its pointers "+
			"came from a call in this one; do not isolate the driver")
	case b.process != process:
		return exn.New(exn.Contract, "one of its pointers was lost when the driver's process ended")
	}
	return nil
}

// add gives the index of a block's memory in the request, and puts it there if it is new.
func (b *callBuilder) add(memory *block) int {
	key := extent{address(memory.data), len(memory.data)}
	index, known := b.indices[key]
	if !known {
		index = len(b.blocks)
		b.indices[key] = index
		b.push(memory)
	}
	return index
}

// push puts a block at the end of the request.
func (b *callBuilder) push(memory *block) {
	b.blocks = append(b.blocks, memory)
	b.request.Blocks = append(b.request.Blocks, cabi.Block{Data: memory.data, ReadOnly: memory.readOnly})
}

func (b *callBuilder) followPointers(index int) error {
	memory := b.blocks[index]
	for _, offset := range slices.Sorted(maps.Keys(memory.objects)) {
		at := cabi.Place{Block: index, Offset: offset}
		if b.request.Word(at) != objectMark {
			continue // A number has been stored over it.
		}
		if err := b.follow(at, memory.objects[offset]); err != nil {
			return err
		}
	}
	return nil
}

// follow arranges for the place at to hold a pointer or handle for v.
func (b *callBuilder) follow(at cabi.Place, v value.Value) error {
	if v.IsFixnum() { // as in a list of a context's properties
		b.after = append(b.after, b.request.Fill(at, uint64(v.Int64())))
		return nil
	}
	if !IsMemory(v) {
		b.request.Handles = append(b.request.Handles, at)
		b.objects = append(b.objects, v.Object())
		b.hasOpenCL = true
		return nil
	}
	p, err := pointerTo(v)
	if err != nil {
		return err
	}
	if from := p.block.c; from != nil {
		b.after = append(b.after, b.request.Fill(at, from.at.Address+uint64(p.offset)))
		return b.runIn(from.process)
	}
	if _, err := p.span(0, 0); err != nil {
		return err
	}
	vector, isVector := value.As[*Vector](v)
	if isVector && vector.element.hasHandles() || p.layout != nil && p.layout.hasHandles() {
		b.hasOpenCL = true
	}
	to := b.add(p.block)
	if v.Is(value.KindBytes) {
		b.terminate(to)
	}
	b.request.Links = append(b.request.Links, cabi.Link{At: at, To: cabi.Place{Block: to, Offset: p.offset}})
	return nil
}

// terminate passes a byte string as a copy that ends in a zero, since C may read it as a string.
func (b *callBuilder) terminate(index int) {
	original := b.blocks[index]
	if len(b.request.Blocks[index].Data) > len(original.data) {
		return // The same byte string was passed before.
	}
	terminated := append(slices.Clip(original.data), 0)
	b.request.Blocks[index].Data = terminated
	if !original.readOnly {
		b.after = append(b.after, func() { copy(original.data, terminated) })
	}
}

// valueAt makes a value of the type t for a pointer or handle that the call has left in memory.
func (c *cCall) valueAt(t *CType, word uint64) (value.Value, error) {
	if t.isHandle() {
		object, err := c.process.Adopt(t.name, word)
		return value.Object(object), err
	}
	if p := c.pointerAt(word); p != nil {
		return value.Object(p), nil
	}
	from := &cOrigin{grant: c.grant, process: c.process, at: cabi.Function{Address: word}}
	return value.Object(cPointer(from, &cCall{grant: c.grant, process: c.process})), nil
}

// pointerAt gives the pointer into one of the call's blocks that has this address, or nil. The end of a block counts
// only if no other block starts there.
func (c *cCall) pointerAt(word uint64) *Pointer {
	var atEnd *Pointer
	for i, start := range c.addresses {
		offset, size := word-start, uint64(len(c.blocks[i].data))
		if offset < size {
			return &Pointer{block: c.blocks[i], offset: int(offset)}
		}
		if offset == size {
			atEnd = &Pointer{block: c.blocks[i], offset: int(offset)}
		}
	}
	return atEnd
}

// cString copies the bytes from p up to a zero, or to the end of its block.
func cString(m *vm.Machine, p *Pointer) ([]byte, error) {
	if from := p.block.c; from != nil && from.process.Remote() {
		return remoteString(m, p)
	}
	data, err := p.span(0, max(len(p.block.data)-p.offset, 0))
	if err != nil {
		return nil, err
	}
	text, _, _ := bytes.Cut(data, []byte{0})
	return bytes.Clone(text), m.Reserve(len(text), 1)
}

// remoteString has the C library of another process measure and copy the string at p.
func remoteString(m *vm.Machine, p *Pointer) ([]byte, error) {
	call := func(symbol string, params []*CType, args ...value.Value) (value.Value, error) {
		t, err := newFunctionType(params, &scalars[kindInt64])
		if err != nil {
			return value.Void, err
		}
		from := *p.block.c
		from.at = cabi.Function{Symbol: symbol}
		return callC(m, cPointer(&from, nil), t, args)
	}
	length, err := call("strlen", []*CType{&pointerType}, value.Object(p))
	if err == nil {
		err = m.Reserve(length.Int(), 1)
	}
	if err != nil {
		return nil, err
	}
	text := make([]byte, length.Int())
	_, err = call("memcpy", []*CType{&pointerType, &pointerType, &scalars[kindInt64]},
		value.NewBytes(text), value.Object(p), length)
	return text, err
}
