package ptx

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Clang leaves OpenCL's built-in functions as calls, under names that are mangled as in C++: _Z3minii is min(int, int).

// A signature is what a mangled name tells.
type signature struct {
	name     string
	lanes    int    // of the first argument, or in the name of a vload or vstore
	kind     scalar // of the first argument, or for an access of what its pointer points to
	space    string // of that pointer
	isCostly bool
}

// The address spaces, as a mangled name numbers them. A private pointer has no number, nor has a generic one, which
// these functions take from OpenCL C 2.0 on.
const globalSpace, localSpace, unnumberedSpace = "1", "3", ""

var (
	mangledName = regexp.MustCompile(`^_Z(\d{1,3})(.*)`)
	firstType   = regexp.MustCompile(`^(?:Dv(\d+)_)?(Dh|[a-z])`)
	pointerType = regexp.MustCompile(`P(?:U3AS(\d))?[KV]*(?:U7_Atomic)?(Dh|[a-z]|S)`)
	nameLanes   = regexp.MustCompile(`^v(?:load|store)a?(?:_half)?(\d*)`)
	signatures  sync.Map // by mangled name
)

// costlyName matches the functions that no processor has an instruction for, at the precision that OpenCL asks.
var costlyName = regexp.MustCompile(`^(?:pow[nr]?|rootn|cbrt|exp(?:2|10|m1)?|log(?:2|10|1p)?|` +
	`a?(?:sin|cos|tan)(?:h|pi)?|atan2(?:pi)?|sincos|erfc?|[lt]gamma|fmod|remainder|hypot)$`)

var mangledTypes = map[string]scalar{
	"c": {'s', 8}, "a": {'s', 8}, "h": {'u', 8}, "s": {'s', 16}, "t": {'u', 16}, "i": {'s', 32}, "j": {'u', 32},
	"l": {'s', 64}, "m": {'u', 64}, "Dh": {'f', 16}, "f": {'f', 32}, "d": {'f', 64},
}

func demangle(mangled string) signature {
	if s, ok := signatures.Load(mangled); ok {
		return s.(signature)
	}
	s := signature{name: mangled, lanes: 1}
	var params string
	if m := mangledName.FindStringSubmatch(mangled); m != nil {
		length, _ := strconv.Atoi(m[1]) // The patterns admit only digits where a number is read.
		length = min(length, len(m[2]))
		s.name, params = m[2][:length], m[2][length:]
	}
	s.isCostly = costlyName.MatchString(s.name)
	if m := firstType.FindStringSubmatch(params); m != nil {
		s.kind = mangledTypes[m[2]]
		if m[1] != "" {
			s.lanes, _ = strconv.Atoi(m[1])
		}
	}
	lanes := nameLanes.FindStringSubmatch(s.name)
	if m := pointerType.FindStringSubmatch(params); m != nil && (lanes != nil || strings.HasPrefix(s.name, "atom")) {
		s.space = m[1]
		if kind, ok := mangledTypes[m[2]]; ok {
			s.kind = kind
		}
		if lanes != nil && lanes[1] != "" {
			s.lanes, _ = strconv.Atoi(lanes[1])
		}
	}
	signatures.Store(mangled, s)
	return s
}

// builtin counts a call of a function that the module does not define, and gives its result.
func (w *workItem) builtin(in *instruction, args [3]value) value {
	s := demangle(in.callee)
	size := s.lanes * s.kind.bits / 8
	element := func(index, pointer value) value {
		return value{pointer.bits + index.bits*uint64(size), pointer.known && index.known}
	}
	switch {
	case strings.HasPrefix(s.name, "get_"):
		return w.workItemFunction(s.name, args[0])
	case strings.HasPrefix(s.name, "vload"):
		w.touchSpace(in, s.space, element(args[0], args[1]), size, false)
	case strings.HasPrefix(s.name, "vstore"):
		w.touchSpace(in, s.space, element(args[1], args[2]), size, true)
	case strings.HasPrefix(s.name, "atom"):
		w.touchSpace(in, s.space, args[0], size, true)
	case strings.HasPrefix(s.name, "async_"), strings.Contains(s.name, "_image"):
		w.count.Partial = true // These move memory that is not counted.
	case strings.HasPrefix(s.name, "convert_"), strings.HasPrefix(s.name, "shuffle"):
	case s.kind.class == 'f':
		flops := max(flopsOf(s.name), 1)
		if s.name == "dot" {
			flops = 2
		}
		w.addFlops(flops*s.lanes, s.kind.bits)
		if s.isCostly {
			w.count.CostlyCalls += float64(s.lanes)
			w.count.Costly = cmp.Or(w.count.Costly, s.name)
		}
	case s.kind.class != 0 && s.lanes == 1 && s.name == "clamp":
		low := compute(&instruction{op: "max", kind: s.kind}, args[:2])
		return compute(&instruction{op: "min", kind: s.kind}, []value{low, args[2]})
	case s.kind.class != 0 && s.lanes == 1:
		// The integer functions that matter for indices have the names of instructions.
		return compute(&instruction{op: s.name, kind: s.kind}, args[:min(len(in.args), len(args))])
	}
	return value{}
}

func (w *workItem) touchSpace(in *instruction, space string, address value, size int, isStore bool) {
	switch {
	case space == globalSpace, space == unnumberedSpace && address.known && paramAt(address) >= 0:
		w.touchGlobal(in, address, size, isStore)
	case space == localSpace:
		w.count.LocalBytes += float64(size)
	case space == unnumberedSpace && !address.known:
		w.count.Partial = true // The access may be to global memory.
	}
}

func (w *workItem) workItemFunction(name string, dimension value) value {
	g, d := w.grid, int(uint32(dimension.bits))
	if name == "get_work_dim" {
		return known(g.dimensions)
	}
	if !dimension.known || d > 2 {
		return value{}
	}
	switch name {
	case "get_global_id":
		return known(g.offset[d] + w.group[d]*g.local[d] + w.local[d])
	case "get_local_id":
		return known(w.local[d])
	case "get_group_id":
		return known(w.group[d])
	case "get_global_size":
		return known(g.global[d])
	case "get_local_size":
		return known(g.local[d])
	case "get_num_groups":
		return known(g.groups(d))
	case "get_global_offset":
		return known(g.offset[d])
	}
	return value{}
}
