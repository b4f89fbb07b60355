// What every program starts with. GROUP is the size of a work-group, and a work-item moves LANES elements at once.

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define UNROLLED _Pragma("unroll")
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// A pack is LANES elements, which one instruction loads or stores if they are aligned.
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#if LANES == 1
#define VECTOR(T) T
#else
#define VECTOR(T) JOIN(T, LANES)
#endif
#define PACK(T) union { VECTOR(T) whole; T lane[LANES]; }
#define LOAD_PACK(T, name, from) PACK(T) name; name.whole = *(global const VECTOR(T) *)(from)
#define STORE_PACK(T, name, to) *(global VECTOR(T) *)(to) = name.whole

// Halves lie in memory as ushorts, as few devices can compute with them.
float from_half(ushort bits) { return vload_half(0, (const half *)&bits); }

ushort to_half(float x)
{
	ushort bits;
	vstore_half(x, 0, (half *)&bits);
	return bits;
}
