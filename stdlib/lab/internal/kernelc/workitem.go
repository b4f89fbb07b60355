package kernelc

import (
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
)

var workItemFunctions = map[string]string{
	"global-id": "get_global_id", "local-id": "get_local_id", "group-id": "get_group_id", "global-size": "get_global_size",
	"local-size": "get_local_size", "group-count": "get_num_groups", "global-offset": "get_global_offset",
}

// undefinedAdvice says what to do about a name that has no value, and may be that of OpenCL C.
func undefinedAdvice(undefined string) string {
	for name, function := range workItemFunctions {
		if strings.ReplaceAll(undefined, "-", "_") == function {
			return "in Lisp it is " + name
		}
	}
	return "define it before it is used on a device"
}

func (t table) addWorkItems() {
	for name, function := range workItemFunctions {
		t[name] = impure(0, 1, func(u *unit, args []val) val {
			u.needWorkItem()
			dim := u.integer(0)
			if len(args) == 1 {
				dim = u.exactInteger(args[0])
			}
			if dim.known && (!dim.fits(dtype.UChar) || dim.constant.Int() > 2) {
				u.mismatch(dim, "a dimension: 0, 1 or 2")
			}
			s := indexType(u.request.kernel.Wide)
			return integerOf(s, true, cast(s, call(function, dim.expr)))
		})
	}
	t["barrier"] = builtin{effect: true, write: func(u *unit, _ []val) val {
		u.needWorkItem()
		return val{typ: void.typ, expr: call("barrier", atom("CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"))}
	}}
}

func (u *unit) needWorkItem() {
	if u.request.kernel == nil {
		u.failIn("works only within define-kernel; a procedure over whole arrays has no work-item of its own")
	}
}

// needKernel makes sure that the code is in the kernel's own body.
func (u *unit) needKernel() {
	u.needWorkItem()
	u.needInline()
}

// An atomic is one atomic operation.
type atomic struct {
	function string // of OpenCL C, for integers
	ofFloats string // the new value, from old and x
	operands int
}

func (t table) addAtomics() {
	for name, op := range map[string]atomic{
		"add": {"add", "old + x", 1}, "sub": {"sub", "old - x", 1}, "exchange": {"xchg", "x", 1},
		"min": {"min", "old < x || isnan(old) ? old : x", 1}, "max": {"max", "old > x || isnan(old) ? old : x", 1},
		"and": {"and", "", 1}, "ior": {"or", "", 1}, "xor": {"xor", "", 1}, "compare-exchange": {"cmpxchg", "", 2},
	} {
		t["atomic-"+name+"!"] = builtin{least: 1 + op.operands, most: -1, effect: true, write: op.write}
	}
}

func (op atomic) write(u *unit, args []val) val {
	first := len(args) - op.operands
	a, i, inRange := u.element(args[0], args[1:first], "update of")
	u.written(a)
	s, prefix := a.elem, "atomic_"
	switch {
	case a.space == "":
		u.failIn("%s is private to its work-item, and needs no atomic operation", a.label)
	case s.Size() < 4 || s.IsFloat() && op.ofFloats == "":
		u.failIn("devices have no such operation on %s, the type of %s; use int", s, a.label)
	case s.Size() == 8:
		prefix = "atom_"
		u.require("cl_khr_int64_base_atomics")
		u.require("cl_khr_int64_extended_atomics")
	}
	exprs := []expr{{"&" + index(a.pointer.Name, i).c, precUnary}}
	for _, operand := range args[first:] {
		if !s.IsFloat() {
			u.exactInteger(operand)
		}
		exprs = append(exprs, u.convert(u.number(operand), s))
	}
	if !s.IsFloat() {
		return guarded(inRange, val{typ: numeric(s), expr: call(prefix+op.function, exprs...)})
	}
	text := strings.NewReplacer("$S", a.space, "$I", unsigned(indexType(s == dtype.Double)).String(), "$P", prefix, "$N", op.ofFloats).Replace(floatAtomic)
	if op.function == "add" && a.space == "global" && s == dtype.Float {
		text = nvidiaAtomicAdd + "\n#else\n" + strings.TrimSuffix(text[strings.Index(text, "\t"):], "}") + "#endif\n}"
	}
	return guarded(inRange, val{typ: numeric(s), expr: u.helper("atomic-"+op.function+"-"+a.space, s, text, exprs...)})
}

// floatAtomic tries until no other work-item has come between its read and its write. The first
// guess is no plain read, which would be a race.
const floatAtomic = `$T $F(volatile $S $T *p, $T x)
{
	$I expected, found = 0;
	do {
		expected = found;
		$T old = as_$T(expected);
		found = $Pcmpxchg((volatile $S $I *)p, expected, as_$I($N));
	} while (found != expected);
	return as_$T(found);
}`

// nvidiaAtomicAdd uses the instruction that OpenCL C has no name for. Under contention the loop is far slower.
const nvidiaAtomicAdd = `float $F(volatile global float *p, float x)
{
#ifdef __NV_CL_C_VERSION
	float old;
	asm volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(p), "f"(x) : "memory");
	return old;`
