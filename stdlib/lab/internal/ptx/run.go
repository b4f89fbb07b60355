package ptx

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A value is the bits of a register, if they are known.
type value struct {
	bits  uint64
	known bool
}

func known[T int | int64 | uint64](n T) value { return value{uint64(n), true} }

// The buffer of parameter i starts at address (i+1) << addressBits.
const addressBits = 44

// symbolAddress stands for the address of any variable of the module, such as a math function's table.
const symbolAddress = 1 << 20

func paramAt(address value) int { return int((address.bits+1<<(addressBits-1))>>addressBits) - 1 }

// A workItem is one that is being followed.
type workItem struct {
	module       *Module
	grid         grid
	group, local [3]int
	random       *rand.Rand
	depth        int // of calls

	count    Count
	accesses map[*instruction]*access
}

// A frame is one call of a function.
type frame struct {
	registers []value
	// slots has what is in PTX's parameter space: the function's arguments, and those of its own calls.
	slots map[slot]value
}

type slot struct {
	name   string
	offset uint64
}

func (w *workItem) start(kernel *function, values [][]byte) {
	slots := map[slot]value{}
	for i, name := range kernel.params {
		if values[i] == nil {
			slots[slot{name, 0}] = known((i + 1) << addressBits)
		}
		// A load may start at any byte of a struct or a vector.
		for offset := range values[i] {
			var word [8]byte
			copy(word[:], values[i][offset:])
			slots[slot{name, uint64(offset)}] = known(binary.LittleEndian.Uint64(word[:]))
		}
	}
	w.run(kernel, slots)
}

func (w *workItem) run(f *function, slots map[slot]value) {
	fr := &frame{make([]value, len(f.registers)), slots}
	for pc := 0; pc < len(f.code); pc++ {
		in := &f.code[pc]
		w.count.Instructions++
		if w.count.Instructions > maxSteps {
			w.count.Partial = true
			return
		}
		isSure := true
		if in.guard != nil {
			guard := w.read(fr, *in.guard)
			isSure = guard.known
			if !isSure {
				guard.bits = w.guess(in, pc)
			}
			if guard.bits&1 == 0 && (isSure || in.op == "bra" || in.op == "ret") {
				continue
			}
		}
		switch in.op {
		case "bra":
			pc = in.target - 1
		case "ret", "exit", "trap":
			return
		case "brx":
			w.count.Partial = true
			return
		case "call":
			w.call(fr, in)
		default:
			w.execute(fr, in)
			if !isSure && in.op != "st" && len(in.operands) > 0 {
				fr.write(in.operands[0], value{})
			}
		}
	}
}

// guess decides a condition that depends on data. It leaves a loop, and tosses a coin elsewhere.
func (w *workItem) guess(in *instruction, pc int) uint64 {
	w.count.Guessed = true
	if !in.steersLoop {
		return w.random.Uint64() & 1
	}
	w.count.Partial = true
	if in.target <= pc {
		return 0
	}
	return 1
}

func (w *workItem) read(fr *frame, o operand) value {
	v := known(o.number)
	switch {
	case o.register >= 0:
		v = fr.registers[o.register]
		v.bits += o.number
	case o.items != nil:
		return value{}
	case o.name != "":
		return w.special(o.name)
	}
	if o.negated {
		v.bits ^= 1
	}
	return v
}

// write sets a register. The items of a vector become unknown.
func (fr *frame) write(o operand, v value) {
	if o.register >= 0 {
		fr.registers[o.register] = v
	}
	for _, item := range o.items {
		fr.write(item, value{})
	}
}

// special gives a register that describes the launch. NVIDIA's OpenCL keeps in %envreg0 to 8 three each of the first
// group's index, the global offset and the number of groups.
func (w *workItem) special(name string) value {
	if number, ok := strings.CutPrefix(name, "%envreg"); ok {
		n, err := strconv.Atoi(number)
		if err != nil || n < 0 || n > 8 {
			return value{}
		}
		return known([]int{0, w.grid.offset[n%3], w.grid.groups(n % 3)}[n/3])
	}
	if name[0] != '%' {
		return known(symbolAddress)
	}
	register, axis, _ := strings.Cut(name, ".")
	d := slices.Index([]string{"x", "y", "z"}, axis)
	switch {
	case name == "%laneid":
		return known((w.local[0] + w.grid.local[0]*(w.local[1]+w.grid.local[1]*w.local[2])) % warpSize)
	case d < 0:
	case register == "%tid":
		return known(w.local[d])
	case register == "%ntid":
		return known(w.grid.local[d])
	case register == "%ctaid":
		return known(w.group[d])
	case register == "%nctaid":
		return known(w.grid.groups(d))
	}
	return value{}
}

func (in *instruction) has(modifier string) bool { return slices.Contains(in.modifiers, modifier) }

func (w *workItem) execute(fr *frame, in *instruction) {
	if len(in.operands) < 2 {
		return // A barrier or a fence.
	}
	switch in.op {
	case "ld", "ldu":
		if in.has("param") {
			w.loadParam(fr, in)
			return
		}
		w.touch(in, w.read(fr, in.operands[1]), in.lanes*in.kind.bits/8, false)
		fr.write(in.operands[0], value{})
	case "st":
		if in.has("param") {
			fr.slots[slot{in.operands[0].name, in.operands[0].number}] = w.read(fr, in.operands[1])
			return
		}
		w.touch(in, w.read(fr, in.operands[0]), in.lanes*in.kind.bits/8, true)
	case "atom":
		w.touch(in, w.read(fr, in.operands[1]), in.kind.bits/8, true)
		fr.write(in.operands[0], value{})
	case "red":
		w.touch(in, w.read(fr, in.operands[0]), in.kind.bits/8, true)
	case "mma", "wmma", "wgmma", "cp", "ldmatrix", "tex", "suld", "sust":
		w.count.Partial = true // These do much work, of which nothing is counted.
		fr.write(in.operands[0], value{})
	default:
		var sources [3]value
		for i, o := range in.operands[1:min(len(in.operands), 4)] {
			sources[i] = w.read(fr, o)
		}
		if in.kind.class == 'f' {
			w.addFlops(flopsOf(in.op), in.kind.bits)
		}
		fr.write(in.operands[0], compute(in, sources[:min(len(in.operands)-1, 3)]))
	}
}

func (w *workItem) addFlops(n, bits int) {
	w.count.Flops += float64(n)
	if bits == 64 {
		w.count.DoubleFlops += float64(n)
	}
}

func (w *workItem) loadParam(fr *frame, in *instruction) {
	targets, from := in.operands[0].items, in.operands[1]
	if targets == nil {
		targets = in.operands[:1]
	}
	for i, target := range targets {
		v := fr.slots[slot{from.name, from.number + uint64(i*in.kind.bits/8)}]
		fr.write(target, value{in.kind.extend(v.bits), v.known})
	}
}

// touch counts an access to memory.
func (w *workItem) touch(in *instruction, address value, size int, isStore bool) {
	switch {
	case in.has("shared"):
		w.count.LocalBytes += float64(size)
	case in.has("local"):
		w.count.PrivateBytes += float64(size)
	case in.has("const"), address.known && paramAt(address) < 0:
		// Small tables stay in a cache.
	default:
		w.touchGlobal(in, address, size, isStore)
	}
}

func (w *workItem) touchGlobal(in *instruction, address value, size int, isStore bool) {
	w.count.Bytes += float64(size)
	a := w.accesses[in]
	if a == nil {
		a = &access{first: address, size: size, isStore: isStore}
		w.accesses[in] = a
	}
	a.times++
}

func (w *workItem) call(fr *frame, in *instruction) {
	const maxDepth = 32 // OpenCL C has no recursion, so this is only a guard.
	for s := range fr.slots {
		if s.name == in.result {
			delete(fr.slots, s)
		}
	}
	callee := w.module.functions[in.callee]
	if callee == nil || len(callee.params) != len(in.args) || w.depth == maxDepth {
		var args [3]value
		for i, name := range in.args[:min(len(in.args), len(args))] {
			args[i] = fr.slots[slot{name, 0}]
		}
		fr.slots[slot{in.result, 0}] = w.builtin(in, args)
		return
	}
	slots := map[slot]value{}
	for s, v := range fr.slots {
		if i := slices.Index(in.args, s.name); i >= 0 {
			slots[slot{callee.params[i], s.offset}] = v
		}
	}
	w.depth++
	w.run(callee, slots)
	w.depth--
	for s, v := range slots {
		if s.name == callee.result {
			fr.slots[slot{in.result, s.offset}] = v
		}
	}
}
