package kernelir

import (
	"fmt"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/philox"
)

// A Routine is a function that is written in OpenCL C.
type Routine struct {
	Name string
	// Template defines the function, once for each type of its first argument. In it $F stands for its name, $T for
	// that type, $U for the unsigned integer of that size, $B for its bits, $R for its kind of register in PTX, and $S
	// for the address space of a pointer. With no Template, the function has Name in C.
	Template string
	// Source is text that a program holds as it is, once, if it calls the routine.
	Source string
	// Extension is one that the routine needs enabled.
	Extension string
	Effects   Effects
	// Loops says that it may take long.
	Loops bool

	// spell writes a call from the text of the arguments, where that is more than the name and a list.
	spell func(args []string) string
}

// Builtin is a function of OpenCL C that has no effects.
func Builtin(name string) *Routine { return &Routine{Name: name} }

func barrier(fences string) *Routine {
	return &Routine{Name: "barrier", Effects: ReadsMemory | WritesMemory | Waits,
		spell: func([]string) string { return "barrier(" + fences + ")" }}
}

// Barrier waits for the work-group, and shows it all writes so far.
var Barrier = barrier("CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE")

// LocalBarrier shows only the writes to local memory.
var LocalBarrier = barrier("CLK_LOCAL_MEM_FENCE")

// Random is f of a seed and further integers, which are all ulongs.
func Random(f philox.Function) *Routine {
	return &Routine{Name: string(f), Source: philox.Source,
		spell: func(args []string) string { return philox.Expression(f, args[0], args[1:]...) }}
}

// RoundToHalf gives the half that is nearest to a float or a double, as a float.
func RoundToHalf(x *Expr) *Expr {
	return Apply(fromHalf, dtype.Float.Type(), Apply(toHalf, dtype.UShort.Type(), x))
}

// Routines on numbers. Each takes and gives one type.
var (
	// Ratio divides floats that hold integers, exactly if the quotient is one.
	Ratio = &Routine{Name: "ratio", Template: `$T $F($T a, $T b)
{
	$T q = a / b; // may be a little off, even where b divides a
	return b == 0 ? q : q + fma(-q, b, a) / b;
}`}

	// GCD is the greatest common divisor of two integers.
	GCD = &Routine{Name: "gcd", Loops: true, Template: `$T $F($T a, $T b)
{
	$U x = abs(a), y = abs(b);
	while (y != 0) {
		$U r = x % y;
		x = y;
		y = r;
	}
	return x;
}`}

	// IntegerSqrt is the greatest integer whose square is at most n.
	IntegerSqrt = &Routine{Name: "integer-sqrt", Loops: true, Template: `$T $F($T n)
{
	$U root = 0;
	for ($U bit = ($U)1 << ($B / 2 - 1); bit != 0; bit >>= 1)
		if ((root | bit) * (root | bit) <= ($U)n)
			root |= bit;
	return root;
}`}

	// WholePower raises a float to an int. Unlike pown it is exact where it can be.
	WholePower = &Routine{Name: "expt", Loops: true, Template: `$T $F($T base, int exponent)
{
	$T result = 1;
	for (uint n = abs(exponent); n != 0; n >>= 1, base *= base)
		if (n & 1)
			result *= base;
	return exponent < 0 ? 1 / result : result;
}`}
)

// The routines in which the printer spells operations.
var (
	// C's min and max would drop a NaN. With || in place of |, PoCL makes a branch, which is slower.
	floatMin = &Routine{Name: "min", Template: "$T $F($T a, $T b) { return ((a < b) | (a != a)) ? a : b; }"}
	floatMax = &Routine{Name: "max", Template: "$T $F($T a, $T b) { return ((a > b) | (a != a)) ? a : b; }"}

	// A processor may trap where the least integer is divided by -1.
	wrappingQuotient = &Routine{Name: "quotient",
		Template: "$T $F($T a, $T b) { return b == -1 ? ($T)(~($U)a + 1) : a / b; }"}
	wrappingRemainder = &Routine{Name: "remainder", Template: "$T $F($T a, $T b) { return b == -1 ? 0 : a % b; }"}
	integerModulo     = &Routine{Name: "modulo", Template: `$T $F($T a, $T b)
{
	$T r = b == -1 ? 0 : a % b;
	return r != 0 && (r < 0) != (b < 0) ? r + b : r;
}`}
	floatModulo = &Routine{Name: "modulo", Template: `$T $F($T a, $T b)
{
	$T r = fmod(a, b);
	return r != 0 && (r < 0) != (b < 0) ? r + b : r;
}`}

	// C's shifts take their count modulo the width.
	anyShift = &Routine{Name: "shift", Template: `$T $F($T n, long count)
{
	if (count >= 0)
		return count < $B ? ($U)n << count : 0;
	return count > -$B ? n >> -count : n < 0 ? -1 : 0;
}`}

	integerPower = &Routine{Name: "expt", Template: `$T $F($T base, ulong exponent)
{
	$U result = 1;
	for ($U factor = base; exponent != 0; exponent >>= 1, factor *= factor)
		if (exponent & 1)
			result *= factor;
	return result;
}`}
	powerOverflows = &Routine{Name: "expt-overflows", Template: `bool $F($T base, ulong exponent)
{
	for ($T result = 1; exponent != 0 && abs(base) > 1; exponent--) {
		$T next = ($U)result * ($U)base;
		if (mul_hi(result, base) != next >> ($B - 1))
			return true;
		result = next;
	}
	return false;
}`}

	// negateInteger hides a negation from the assembler of NVIDIA's driver 580. For Hopper that drops the sign
	// in min(a, min(b, -c)), and takes -abs(x) > -32 to be false.
	negateInteger = &Routine{Name: "negate", Template: `$T $F($T x)
{
#ifdef __NV_CL_C_VERSION
	$U flipped; // the driver can lose a plain minus sign
	asm("not.b$B %0, %1;" : "=$R"(flipped) : "$R"(x));
	return flipped + 1;
#else
	return -($U)x;
#endif
}`}

	// Few devices can declare a half, so within vectors and structs it is kept as its bits.
	fromHalf = &Routine{Name: "from-half", Template: "float $F(ushort bits) { return vload_half(0, (half *)&bits); }"}
	toHalf   = &Routine{Name: "to-half", Template: `ushort $F($T x)
{
	ushort bits;
	vstore_half(x, 0, (half *)&bits);
	return bits;
}`}
)

var atomicNames = [...]string{"add", "sub", "xchg", "min", "max", "and", "or", "xor", "cmpxchg"}

// floatUpdates give an element's new value from old and x.
var floatUpdates = map[AtomicOp]string{
	AtomicAdd: "old + x", AtomicSub: "old - x", AtomicExchange: "x",
	AtomicMin: "old < x || isnan(old) ? old : x", AtomicMax: "old > x || isnan(old) ? old : x",
}

// atomicRoutine is how op is done on the elements of array.
func atomicRoutine(op AtomicOp, array *Var) *Routine {
	s, prefix := array.Type.Scalar, "atomic_"
	if s.Size() == 8 {
		prefix = "atom_"
	}
	if !s.IsFloat() {
		return &Routine{Name: prefix + atomicNames[op], Extension: op.Extension(s)}
	}
	// This tries until no other work-item has come between its read and its write. The first guess is no plain read,
	// which would be a race.
	body := fmt.Sprintf(`	$U expected, found = 0;
	do {
		expected = found;
		$T old = as_$T(expected);
		found = %scmpxchg((volatile $S $U *)p, expected, as_$U(%s));
	} while (found != expected);
	return as_$T(found);
`, prefix, floatUpdates[op])
	if op == AtomicAdd && array.Space == Global && s == dtype.Float {
		// NVIDIA has an instruction that OpenCL C has no name for. Under contention the loop is far slower.
		body = `#ifdef __NV_CL_C_VERSION
	float old;
	asm volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(p), "f"(x) : "memory");
	return old;
#else
` + body + "#endif\n"
	}
	return &Routine{Name: "atomic-" + atomicNames[op] + "-" + spaceNames[array.Space], Extension: op.Extension(s),
		Template: "$T $F(volatile $S $T *p, $T x)\n{\n" + body + "}"}
}

// The routines that write the report. A claim gives the start of a record, or 0 if there is none to be had.
var (
	claimFault = &Routine{Name: "claim-fault", Effects: WritesMemory, Template: fmt.Sprintf(
		`uint $F(global ulong *report, uint count)
{
	return atomic_cmpxchg((volatile global uint *)(report + %d), 0, 1) == 0 ? %d : 0;
}`, faultWord, faultRecord)}

	claimOutput = &Routine{Name: "claim-output", Effects: WritesMemory, Template: fmt.Sprintf(
		`uint $F(global ulong *report, uint count)
{
	volatile global uint *cursor = (volatile global uint *)(report + %d);
	for (uint start = atomic_add(cursor, 0); start + %d + count <= report[%d];) {
		uint found = atomic_cmpxchg(cursor, start, start + %[2]d + count);
		if (found == start)
			return start;
		start = found;
	}
	atomic_or((volatile global uint *)(report + %[4]d), 1);
	return 0;
}`, cursorWord, recordHead, endWord, droppedWord)}

	startRecord = &Routine{Name: "start-record", Effects: WritesMemory,
		Template: `void $F(global ulong *report, uint start, int site, uint count)
{
	report[start] = site;
	report[start + 1] = count;
	report[start + 2] = get_work_dim();
	for (int d = 0; d < 3; d++)
		report[start + 3 + d] = get_global_id(d);
}`}

	noteWarning = &Routine{Name: "warn", Effects: WritesMemory, Template: fmt.Sprintf(
		`void $F(global ulong *report, int site)
{
	atomic_or((volatile global uint *)(report + %d) + site / 32, 1u << site %% 32);
}`, warningWords)}
)

// shuffles give a uint from another lane of the sub-group. All its work-items must call them.
var shuffles = map[Shuffles]*Routine{
	WarpShuffles: {Name: "shuffle", Effects: Waits, Template: `uint $F(uint x, uint lane)
{
	asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(x) : "r"(lane));
	return x;
}`},
	IntelShuffles:   {Name: "intel_sub_group_shuffle", Effects: Waits},
	KhronosShuffles: {Name: "sub_group_shuffle", Effects: Waits},
}
