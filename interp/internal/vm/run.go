package vm

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/value"
)

const headerSize = FrameHeader * RegisterSize

func at(r unsafe.Pointer, offset int32) *value.Value { return (*value.Value)(unsafe.Add(r, offset)) }

func (pc *Instr) by(offset int32) *Instr { return (*Instr)(unsafe.Add(unsafe.Pointer(pc), offset)) }

func (pc *Instr) next() *Instr { return pc.by(InstrSize) }

func (pc *Instr) branch(outcome bool) *Instr {
	if outcome == pc.When {
		return pc.by(pc.A)
	}
	return pc.next()
}

// registers are the n from the one at first.
func registers(first unsafe.Pointer, n int32) []value.Value {
	const most = 1 << 26
	return (*[most]value.Value)(first)[:n:n]
}

// cell is the variable that pc names.
func (pc *Instr) cell() *Cell { return (*Cell)(pc.K.P) }

// fixnums reports whether x and y are both fixnums, and pc is for such.
func (pc *Instr) fixnums(x, y *value.Value) bool {
	return x.P == nil && y.P == nil && pc.Flags&FlonumOnly == 0
}

// flonums reports whether x and y are both flonums, and pc is for such.
func (pc *Instr) flonums(x, y *value.Value) bool {
	return x.IsFlonum() && y.IsFlonum() && pc.Flags&FixnumOnly == 0
}

// productFits reports whether a product of integers surely needs no more than 64 bits.
func productFits(a, b int64) bool {
	// Factors of 32 bits are the usual case. For others the float product is near enough to tell.
	return uint64(a+1<<31)|uint64(b+1<<31) < 1<<32 || math.Abs(float64(a)*float64(b)) < 1<<62
}

// float is v as an operand of float arithmetic. An exact zero is none, as (* 0 x) is exact, and
// neither is an integer that a float cannot hold.
func (pc *Instr) float(v *value.Value) (float64, bool) {
	if v.IsFlonum() {
		return math.Float64frombits(v.N), pc.Flags&FixnumOnly == 0
	}
	return float64(int32(v.N)), v.P == nil && int64(int32(v.N)) == int64(v.N) && v.N != 0 && pc.Flags&FlonumOnly == 0
}

// comparand is like float, with zero.
func (pc *Instr) comparand(v *value.Value) (float64, bool) {
	if v.IsFlonum() {
		return math.Float64frombits(v.N), pc.Flags&FixnumOnly == 0
	}
	return float64(int32(v.N)), v.P == nil && int64(int32(v.N)) == int64(v.N) && pc.Flags&FlonumOnly == 0
}

// A register mostly keeps its type, and not writing the pointer spares the collector's barrier.
func setInt(v *value.Value, n int64) {
	if v.N = uint64(n); v.P != nil {
		v.P = nil
	}
}

func setFloat(v *value.Value, f float64) {
	if v.N = math.Float64bits(f); !v.IsFlonum() {
		v.P = value.FlonumTag()
	}
}

// set copies word by word: a wider load would stall on the two stores that just made the value.
func set(to, from *value.Value) {
	p, n := from.P, from.N
	to.N = n
	to.P = p
}

func (m *Machine) tick() bool {
	m.steps++
	return m.steps < m.alarm.Load()
}

// hasRoom reports whether the stack holds a frame of p at r.
func (m *Machine) hasRoom(r unsafe.Pointer, p *Proto) bool {
	end := uintptr(unsafe.Pointer(unsafe.SliceData(m.stack))) + uintptr(len(m.stack))*uintptr(RegisterSize)
	return uintptr(r)+uintptr(p.FrameSize) < end
}

// The next functions, and startMap, do the instructions that call Go. They are given pc and r and give them back, so
// that run keeps neither across a call. Otherwise Go would store both to its stack before every instruction.

//go:noinline
func (pc *Instr) cons(r unsafe.Pointer, cdr *value.Value) (*Instr, unsafe.Pointer) {
	pair := value.Cons(*at(r, pc.B), *cdr)
	set(at(r, pc.A), &pair)
	return pc.next(), r
}

//go:noinline
func (pc *Instr) closure(r unsafe.Pointer) (*Instr, unsafe.Pointer) {
	proto := (*Proto)(pc.K.P)
	closure, free := value.WithRoom[Closure](len(proto.Captures))
	closure.Proto, closure.Free = proto, free
	closure.capture(r)
	*at(r, pc.A) = closure.Value()
	return pc.next(), r
}

// quick tries the Quick of n on the arguments from first. If that declines, it gives pc itself.
//
//go:noinline
//go:nocheckptr
func (pc *Instr) quick(r unsafe.Pointer, n *Native, first unsafe.Pointer) (*Instr, unsafe.Pointer, bool) {
	result, ok := n.Quick(registers(first, pc.C))
	if !ok {
		return pc, r, false
	}
	set(at(r, pc.A), &result)
	return pc.next(), r, true
}

//go:noinline
func (pc *Instr) fetch(r unsafe.Pointer) (*Instr, unsafe.Pointer, bool) {
	result, ok := (*Fetcher)(pc.K.P).Fetch(*at(r, pc.B), *at(r, pc.C))
	if !ok {
		return pc, r, false
	}
	set(at(r, pc.A), &result)
	return pc.next(), r, true
}

// run executes from pc, with registers at r, until the frame returns to Go. Each case handles what is
// common and continues. Whatever leaves the switch goes to slow, which can do every instruction
// in general. It is one function because a Go call for each instruction would double the time.
//
//go:nocheckptr
func (m *Machine) run(pc *Instr, r unsafe.Pointer) (value.Value, error) {
	for {
		y := &pc.K
		switch pc.Op {
		case OpMove:
			y = at(r, pc.B)
			fallthrough
		case OpConst:
			set(at(r, pc.A), y)
			pc = pc.next()
			continue
		case OpFree:
			free := (*Closure)(at(r, -RegisterSize).P).Free
			set(at(r, pc.A), at(unsafe.Pointer(unsafe.SliceData(free)), pc.B))
			pc = pc.next()
			continue
		case OpGlobal:
			if v := &pc.cell().Value; !v.Is(value.KindMarker) {
				set(at(r, pc.A), v)
				pc = pc.next()
				continue
			}
		case OpSetGlobal:
			if v := &pc.cell().Value; !v.Is(value.KindMarker) {
				set(v, at(r, pc.B))
				pc = pc.next()
				continue
			}
		case OpUnbox:
			if v := &at(r, pc.B).Box().Content; !v.Is(value.KindMarker) {
				set(at(r, pc.A), v)
				pc = pc.next()
				continue
			}
		case OpSetBox:
			set(&at(r, pc.B).Box().Content, at(r, pc.C))
			pc = pc.next()
			continue
		case OpClosure:
			pc, r = pc.closure(r)
			continue

		case OpJump:
			pc = pc.by(pc.A)
			continue
		case OpLoop:
			if m.tick() {
				pc = pc.by(pc.A)
				continue
			}
		case OpStep:
			y = at(r, pc.C)
			fallthrough
		case OpStepK:
			if x := at(r, pc.B); pc.fixnums(x, y) && x.Int64() < y.Int64() && x.N+1 != y.N && m.tick() {
				x.N++
				pc = pc.by(pc.A)
			} else {
				pc = pc.next()
			}
			continue

		case OpArgument:
			x, call := at(r, pc.B), pc.next()
			if f := &call.cell().Value; f.Is(value.KindNative) && x.Is(value.KindStruct) {
				access, ok := (*Native)(f.P).Data.(value.FieldAccess)
				if s := x.Struct(); ok && s.Type == access.Type && !access.Writes {
					set(at(r, call.A), &s.Fields[access.Field])
					pc = call.next()
					continue
				}
			}
			set(at(r, pc.A), x)
			pc = call
			fallthrough
		case OpCall, OpCallGlobal:
			callee := unsafe.Add(r, int(pc.B)+int(headerSize))
			f := at(callee, -RegisterSize)
			if pc.Op == OpCallGlobal {
				set(f, &pc.cell().Value)
				f = &pc.cell().Value // Reading the copy would wait for its store.
			}
			if f.Is(value.KindClosure) {
				proto, depth := (*Closure)(f.P).Proto, at(r, -headerSize).N+1
				if proto.Exact == pc.C && m.hasRoom(callee, proto) && int64(depth) <= m.deepest && m.tick() {
					set(at(callee, -headerSize), &value.Value{P: unsafe.Pointer(pc), N: depth})
					pc, r = unsafe.SliceData(proto.Code), callee
					continue
				}
			} else if n := AsNative(*f); n != nil && n.Quick != nil && n.Exactly(int(pc.C)) {
				var done bool
				if pc, r, done = pc.quick(r, n, callee); done {
					continue
				}
			}
		case OpTailCall, OpTailCallGlobal:
			f := at(r, pc.B+RegisterSize)
			if pc.Op == OpTailCallGlobal {
				f = &pc.cell().Value
			}
			if f.Is(value.KindClosure) {
				if proto := (*Closure)(f.P).Proto; proto.Exact == pc.C && m.hasRoom(r, proto) && m.tick() {
					set(at(r, -RegisterSize), f)
					pc = unsafe.SliceData(proto.Code)
					continue
				}
			} else if n := AsNative(*f); n != nil && n.Quick != nil && n.Exactly(int(pc.C)) {
				var done bool
				if pc, r, done = pc.quick(r, n, r); done {
					continue
				}
			}
		case OpCallNative:
			if n := (*Native)(y.P); n.Quick != nil {
				var done bool
				if pc, r, done = pc.quick(r, n, unsafe.Add(r, pc.B+headerSize)); done {
					continue
				}
			}
			var err error
			if pc, r, err = m.callKnown(pc, m.index(r), (*Native)(pc.K.P)); err != nil {
				return value.Void, err
			}
			continue
		case OpMapStart:
			pc, r = pc.startMap(r)
			continue
		case OpMapNext:
			frame := pc.mapFrame(r)
			pair := frame.rest.Pair()
			set(&pair.Car, &frame.result)
			if pair.Cdr.IsPair() {
				set(&frame.rest, &pair.Cdr)
				frame.prepareCall()
				pc = pc.by(-InstrSize)
			} else {
				builtinCall := pc.next()
				set(at(r, builtinCall.A), &frame.copied)
				pc = builtinCall.next()
			}
			continue
		case OpReturn:
			y = at(r, pc.B)
			if y.Is(value.KindValues) && (*Instr)(at(r, -headerSize).P).Flags&AnyResults == 0 {
				break
			}
			fallthrough
		case OpReturnK:
			call := (*Instr)(at(r, -headerSize).P)
			if call.Op == OpHalt {
				return *y, nil
			}
			r = unsafe.Add(r, -int(headerSize)-int(call.B))
			set(at(r, call.A), y)
			pc = call.next()
			continue
		case OpHalt: // It is listed only to complete the table.

		case OpAdd:
			y = at(r, pc.C)
			fallthrough
		case OpAddK:
			if x := at(r, pc.B); pc.fixnums(x, y) {
				if sum := x.Int64() + y.Int64(); (sum^x.Int64())&(sum^y.Int64()) >= 0 {
					setInt(at(r, pc.A), sum)
					pc = pc.next()
					continue
				}
			} else if pc.flonums(x, y) {
				setFloat(at(r, pc.A), x.Float()+y.Float())
				pc = pc.next()
				continue
			} else if a, ok := pc.float(x); ok {
				if b, ok := pc.float(y); ok {
					setFloat(at(r, pc.A), a+b)
					pc = pc.next()
					continue
				}
			}
		case OpSub:
			y = at(r, pc.C)
			fallthrough
		case OpSubK:
			if x := at(r, pc.B); pc.fixnums(x, y) {
				if difference := x.Int64() - y.Int64(); (x.Int64()^y.Int64())&(x.Int64()^difference) >= 0 {
					setInt(at(r, pc.A), difference)
					pc = pc.next()
					continue
				}
			} else if pc.flonums(x, y) {
				setFloat(at(r, pc.A), x.Float()-y.Float())
				pc = pc.next()
				continue
			} else if a, ok := pc.float(x); ok {
				if b, ok := pc.float(y); ok {
					setFloat(at(r, pc.A), a-b)
					pc = pc.next()
					continue
				}
			}
		case OpMul:
			y = at(r, pc.C)
			fallthrough
		case OpMulK:
			if x := at(r, pc.B); pc.fixnums(x, y) {
				if productFits(x.Int64(), y.Int64()) {
					setInt(at(r, pc.A), x.Int64()*y.Int64())
					pc = pc.next()
					continue
				}
			} else if pc.flonums(x, y) {
				setFloat(at(r, pc.A), x.Float()*y.Float())
				pc = pc.next()
				continue
			} else if a, ok := pc.float(x); ok {
				if b, ok := pc.float(y); ok {
					setFloat(at(r, pc.A), a*b)
					pc = pc.next()
					continue
				}
			}
		case OpDiv:
			y = at(r, pc.C)
			fallthrough
		case OpDivK:
			if x := at(r, pc.B); x.IsFlonum() || y.IsFlonum() {
				if a, ok := pc.float(x); ok {
					if b, ok := pc.float(y); ok {
						setFloat(at(r, pc.A), a/b)
						pc = pc.next()
						continue
					}
				}
			}
		case OpQuotient:
			y = at(r, pc.C)
			fallthrough
		case OpQuotientK:
			if x := at(r, pc.B); pc.fixnums(x, y) && y.Int64() > 0 {
				setInt(at(r, pc.A), x.Int64()/y.Int64())
				pc = pc.next()
				continue
			}
		case OpRemainder:
			y = at(r, pc.C)
			fallthrough
		case OpRemainderK:
			if x := at(r, pc.B); pc.fixnums(x, y) && y.Int64() > 0 {
				setInt(at(r, pc.A), x.Int64()%y.Int64())
				pc = pc.next()
				continue
			}
		case OpModulo:
			y = at(r, pc.C)
			fallthrough
		case OpModuloK:
			if x := at(r, pc.B); pc.fixnums(x, y) && y.Int64() > 0 {
				remainder := x.Int64() % y.Int64()
				setInt(at(r, pc.A), remainder+y.Int64()&(remainder>>63))
				pc = pc.next()
				continue
			}
		case OpBitAnd:
			y = at(r, pc.C)
			fallthrough
		case OpBitAndK:
			if x := at(r, pc.B); pc.fixnums(x, y) {
				setInt(at(r, pc.A), x.Int64()&y.Int64())
				pc = pc.next()
				continue
			}
		case OpBitOr:
			y = at(r, pc.C)
			fallthrough
		case OpBitOrK:
			if x := at(r, pc.B); pc.fixnums(x, y) {
				setInt(at(r, pc.A), x.Int64()|y.Int64())
				pc = pc.next()
				continue
			}
		case OpBitXor:
			y = at(r, pc.C)
			fallthrough
		case OpBitXorK:
			if x := at(r, pc.B); pc.fixnums(x, y) {
				setInt(at(r, pc.A), x.Int64()^y.Int64())
				pc = pc.next()
				continue
			}
		case OpShift:
			y = at(r, pc.C)
			fallthrough
		case OpShiftK:
			if x := at(r, pc.B); pc.fixnums(x, y) && y.N+63 <= 2*63 {
				n, by := x.Int64(), y.Int64()
				if by < 0 {
					n >>= -by & 63
				} else if n <<= by & 63; n>>(by&63) != x.Int64() {
					break
				}
				setInt(at(r, pc.A), n)
				pc = pc.next()
				continue
			}
		case OpCons:
			y = at(r, pc.C)
			fallthrough
		case OpConsK:
			pc, r = pc.cons(r, y)
			continue
		case OpVectorRef:
			y = at(r, pc.C)
			fallthrough
		case OpVectorRefK:
			if x := at(r, pc.B); x.Is(value.KindVector) && y.IsFixnum() {
				if items := x.Vector().Items; y.N < uint64(len(items)) {
					set(at(r, pc.A), &items[y.N])
					pc = pc.next()
					continue
				}
			}
		case OpFlVectorRef:
			y = at(r, pc.C)
			fallthrough
		case OpFlVectorRefK:
			if x := at(r, pc.B); x.Is(value.KindFlVector) && y.IsFixnum() {
				if items := x.FlVector().Items; y.N < uint64(len(items)) {
					setFloat(at(r, pc.A), items[y.N])
					pc = pc.next()
					continue
				}
			}
		case OpBytesRef:
			y = at(r, pc.C)
			fallthrough
		case OpBytesRefK:
			if x := at(r, pc.B); x.Is(value.KindBytes) && y.IsFixnum() {
				if data := x.Bytes().Data; y.N < uint64(len(data)) {
					setInt(at(r, pc.A), int64(data[y.N]))
					pc = pc.next()
					continue
				}
			}
		case OpStringRef:
			if x, i := at(r, pc.B), at(r, pc.C); x.Is(value.KindString) && i.IsFixnum() {
				if text := x.Str().ASCII(); i.N < uint64(len(text)) {
					char := value.Char(rune(text[i.N]))
					set(at(r, pc.A), &char)
					pc = pc.next()
					continue
				}
			}
			fallthrough
		case OpFetch:
			var done bool
			if pc, r, done = pc.fetch(r); done {
				continue
			}
		case OpLoad:
			if f, x, i := (*Fetcher)(y.P), at(r, pc.B), at(r, pc.C); f.takes(x, i) {
				if bytes := (*Address)(x.P).element(i.Int()); bytes != nil {
					if bits := binary.NativeEndian.Uint32(bytes[:]); f.Element == Float32 {
						setFloat(at(r, pc.A), float64(math.Float32frombits(bits)))
					} else {
						setInt(at(r, pc.A), int64(int32(bits)))
					}
					pc = pc.next()
					continue
				}
			}

		case OpCar:
			if x := at(r, pc.B); x.IsPair() {
				set(at(r, pc.A), &x.Pair().Car)
				pc = pc.next()
				continue
			}
		case OpCdr:
			if x := at(r, pc.B); x.IsPair() {
				set(at(r, pc.A), &x.Pair().Cdr)
				pc = pc.next()
				continue
			}
		case OpToFloat:
			if x := at(r, pc.B); x.IsFixnum() {
				setFloat(at(r, pc.A), float64(x.Int64()))
				pc = pc.next()
				continue
			}
		case OpSqrt:
			if x := at(r, pc.B); x.IsFlonum() && x.Float() >= 0 {
				setFloat(at(r, pc.A), math.Sqrt(x.Float()))
				pc = pc.next()
				continue
			}
		case OpAbs:
			if x := at(r, pc.B); x.IsFlonum() {
				setFloat(at(r, pc.A), math.Abs(x.Float()))
				pc = pc.next()
				continue
			} else if pc.fixnums(x, x) && x.Int64() != math.MinInt64 {
				setInt(at(r, pc.A), max(x.Int64(), -x.Int64()))
				pc = pc.next()
				continue
			}
		case OpVectorLength:
			if x := at(r, pc.B); x.Is(value.KindVector) {
				setInt(at(r, pc.A), int64(len(x.Vector().Items)))
				pc = pc.next()
				continue
			}

		case OpVectorSet:
			if x, i := at(r, pc.B), at(r, pc.C); x.Is(value.KindVector) && i.IsFixnum() {
				if v := x.Vector(); i.N < uint64(len(v.Items)) && !v.Immutable {
					set(&v.Items[i.N], at(r, pc.A))
					pc = pc.next()
					continue
				}
			}
		case OpFlVectorSet:
			if x, i, v := at(r, pc.B), at(r, pc.C), at(r, pc.A); x.Is(value.KindFlVector) && i.IsFixnum() && v.IsFlonum() {
				if items := x.FlVector().Items; i.N < uint64(len(items)) {
					items[i.N] = v.Float()
					pc = pc.next()
					continue
				}
			}
		case OpBytesSet:
			if x, i, v := at(r, pc.B), at(r, pc.C), at(r, pc.A); x.Is(value.KindBytes) && pc.fixnums(i, v) && v.N < 256 {
				if b := x.Bytes(); i.N < uint64(len(b.Data)) && !b.Immutable {
					b.Data[i.N] = byte(v.N)
					pc = pc.next()
					continue
				}
			}

		case OpIfLess:
			y = at(r, pc.C)
			fallthrough
		case OpIfLessK:
			if x := at(r, pc.B); pc.fixnums(x, y) {
				pc = pc.branch(x.Int64() < y.Int64())
				continue
			} else if a, ok := pc.comparand(x); ok {
				if b, ok := pc.comparand(y); ok {
					pc = pc.branch(a < b)
					continue
				}
			}
		case OpIfGreater:
			y = at(r, pc.C)
			fallthrough
		case OpIfGreaterK:
			if x := at(r, pc.B); pc.fixnums(x, y) {
				pc = pc.branch(x.Int64() > y.Int64())
				continue
			} else if a, ok := pc.comparand(x); ok {
				if b, ok := pc.comparand(y); ok {
					pc = pc.branch(a > b)
					continue
				}
			}
		case OpIfAtMost:
			y = at(r, pc.C)
			fallthrough
		case OpIfAtMostK:
			if x := at(r, pc.B); pc.fixnums(x, y) {
				pc = pc.branch(x.Int64() <= y.Int64())
				continue
			} else if a, ok := pc.comparand(x); ok {
				if b, ok := pc.comparand(y); ok {
					pc = pc.branch(a <= b)
					continue
				}
			}
		case OpIfAtLeast:
			y = at(r, pc.C)
			fallthrough
		case OpIfAtLeastK:
			if x := at(r, pc.B); pc.fixnums(x, y) {
				pc = pc.branch(x.Int64() >= y.Int64())
				continue
			} else if a, ok := pc.comparand(x); ok {
				if b, ok := pc.comparand(y); ok {
					pc = pc.branch(a >= b)
					continue
				}
			}
		case OpIfNumEqual:
			y = at(r, pc.C)
			fallthrough
		case OpIfNumEqualK:
			if x := at(r, pc.B); pc.fixnums(x, y) {
				pc = pc.branch(x.N == y.N)
				continue
			} else if a, ok := pc.comparand(x); ok {
				if b, ok := pc.comparand(y); ok {
					pc = pc.branch(a == b)
					continue
				}
			}
		case OpIfEq:
			y = at(r, pc.C)
			fallthrough
		case OpIfEqK:
			x := at(r, pc.B)
			pc = pc.branch(x.N == y.N && x.P == y.P)
			continue
		case OpIfCharEqual:
			y = at(r, pc.C)
			fallthrough
		case OpIfCharEqualK:
			if x := at(r, pc.B); x.Is(value.KindChar) && y.Is(value.KindChar) {
				pc = pc.branch(x.N == y.N)
				continue
			}
		case OpIfEven, OpIfOdd:
			if x := at(r, pc.B); x.IsFixnum() {
				pc = pc.branch(x.N&1 == uint64(pc.Op-OpIfEven))
				continue
			}
		case OpIfKind:
			pc = pc.branch(pc.C>>(at(r, pc.B).Kind()&31)&1 != 0)
			continue
		case OpIfTrue:
			pc = pc.branch(at(r, pc.B).Truthy())
			continue
		}

		var err error
		if pc, r, err = m.slow(pc, r); err != nil {
			return value.Void, err
		}
	}
}
