package ptx

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

func flopsOf(op string) int {
	switch op {
	case "fma", "mad":
		return 2
	case "add", "sub", "mul", "div", "min", "max", "rcp", "sqrt", "rsqrt", "sin", "cos", "ex2", "lg2", "tanh":
		return 1
	}
	return 0
}

// extend keeps the bits that a type has, with the sign carried up if it has one.
func (s scalar) extend(n uint64) uint64 {
	spare := 64 - s.bits
	if s.class == 's' {
		return uint64(int64(n<<spare) >> spare)
	}
	return n << spare >> spare
}

func (s scalar) float(n uint64) float64 {
	if s.bits == 32 {
		return float64(math.Float32frombits(uint32(n)))
	}
	return math.Float64frombits(n)
}

func (s scalar) fromFloat(x float64) value {
	if s.bits == 32 {
		return known(uint64(math.Float32bits(float32(x))))
	}
	return value{math.Float64bits(x), s.bits == 64}
}

// compute gives the result of an instruction that touches no memory.
func compute(in *instruction, sources []value) value {
	if in.op == "selp" && len(sources) == 3 && sources[2].known {
		return sources[1-sources[2].bits&1]
	}
	// One side can decide a test of two, whatever the other is.
	if in.kind.class == 'p' && in.op == "and" && slices.Contains(sources, known(0)) {
		return known(0)
	}
	if in.kind.class == 'p' && in.op == "or" && slices.Contains(sources, known(1)) {
		return known(1)
	}
	var n [3]uint64
	for i, source := range sources {
		if !source.known {
			return value{}
		}
		n[i] = source.bits
	}
	switch {
	case in.op == "mov", in.op == "cvta":
		return known(in.kind.extend(n[0]))
	case in.op == "cvt":
		return convert(in, n[0])
	case in.op == "setp" && len(sources) == 2:
		return compare(in, n[0], n[1])
	case in.kind.class == 'f':
		return computeFloat(in.op, in.kind, in.kind.float(n[0]), in.kind.float(n[1]), in.kind.float(n[2]))
	}
	result := computeInteger(in, in.kind.extend(n[0]), in.kind.extend(n[1]), n[2])
	if !in.has("wide") {
		result.bits = in.kind.extend(result.bits)
	}
	return result
}

func convert(in *instruction, n uint64) value {
	x := in.from.float(n)
	switch {
	case in.from.class != 'f' && in.kind.class != 'f':
		return known(in.kind.extend(in.from.extend(n)))
	case in.from.class == 's':
		x = float64(int64(in.from.extend(n)))
	case in.from.class != 'f':
		x = float64(in.from.extend(n))
	case in.from.bits < 32:
		return value{}
	case in.has("rzi"):
		x = math.Trunc(x)
	case in.has("rmi"):
		x = math.Floor(x)
	case in.has("rpi"):
		x = math.Ceil(x)
	case in.has("rni"):
		x = math.RoundToEven(x)
	}
	if in.kind.class == 'f' {
		return in.kind.fromFloat(x)
	}
	return known(in.kind.extend(uint64(int64(x))))
}

func (s scalar) order(a, b uint64) int {
	switch s.class {
	case 'f':
		return cmp.Compare(s.float(a), s.float(b))
	case 's':
		return cmp.Compare(int64(s.extend(a)), int64(s.extend(b)))
	}
	return cmp.Compare(s.extend(a), s.extend(b))
}

func compare(in *instruction, a, b uint64) value {
	if len(in.modifiers) == 0 || in.kind.class == 'f' && math.IsNaN(in.kind.float(a)+in.kind.float(b)) {
		return value{}
	}
	order, holds := in.kind.order(a, b), false
	switch in.modifiers[0] {
	case "eq", "equ":
		holds = order == 0
	case "ne", "neu":
		holds = order != 0
	case "lt", "lo", "ltu":
		holds = order < 0
	case "le", "ls", "leu":
		holds = order <= 0
	case "gt", "hi", "gtu":
		holds = order > 0
	case "ge", "hs", "geu":
		holds = order >= 0
	case "num":
		holds = true
	}
	if holds {
		return known(1)
	}
	return known(0)
}

func computeFloat(op string, kind scalar, a, b, c float64) value {
	switch op {
	case "add":
		return kind.fromFloat(a + b)
	case "sub":
		return kind.fromFloat(a - b)
	case "mul":
		return kind.fromFloat(a * b)
	case "fma", "mad":
		return kind.fromFloat(math.FMA(a, b, c))
	case "div":
		return kind.fromFloat(a / b)
	case "rcp":
		return kind.fromFloat(1 / a)
	case "sqrt":
		return kind.fromFloat(math.Sqrt(a))
	case "neg":
		return kind.fromFloat(-a)
	case "abs":
		return kind.fromFloat(math.Abs(a))
	case "min":
		return kind.fromFloat(min(a, b))
	case "max":
		return kind.fromFloat(max(a, b))
	}
	return value{}
}

// computeInteger takes a and b as extended to 64 bits.
func computeInteger(in *instruction, a, b, c uint64) value {
	isSigned := in.kind.class == 's'
	switch in.op {
	case "add":
		return value{a + b, !in.has("cc")}
	case "sub":
		return value{a - b, !in.has("cc")}
	case "mul", "mul24":
		return known(product(in, a, b))
	case "mad", "mad24":
		return known(product(in, a, b) + c)
	case "div", "rem":
		return divide(in.op == "rem", isSigned, a, b)
	case "neg":
		return known(-a)
	case "abs":
		return known(max(int64(a), -int64(a)))
	case "min", "max":
		if (in.kind.order(a, b) < 0) == (in.op == "min") {
			return known(a)
		}
		return known(b)
	case "and":
		return known(a & b)
	case "or":
		return known(a | b)
	case "xor":
		return known(a ^ b)
	case "not":
		return known(^a)
	case "shl":
		return known(a << uint32(b))
	case "shr":
		if isSigned {
			return known(int64(a) >> uint32(b))
		}
		return known(a >> uint32(b))
	case "bfe":
		return known(scalar{in.kind.class, min(int(uint8(c)), 64)}.extend(a >> uint8(b)))
	}
	return value{}
}

func product(in *instruction, a, b uint64) uint64 {
	if !in.has("hi") {
		return a * b
	}
	if in.kind.bits < 64 {
		return a * b >> in.kind.bits
	}
	high, _ := bits.Mul64(a, b)
	if in.kind.class == 's' {
		high -= a>>63*b + b>>63*a
	}
	return high
}

func divide(wantsRest, isSigned bool, a, b uint64) value {
	switch {
	case b == 0:
		return value{}
	case isSigned && wantsRest:
		return known(int64(a) % int64(b))
	case isSigned:
		return known(int64(a) / int64(b))
	case wantsRest:
		return known(a % b)
	}
	return known(a / b)
}
