// A numbering finds the elements of some dimensions by their number in row-major order.
typedef struct {
	long rank;
	struct {
		long length, step;
	} dims[NUMBERING_ROOM]; // the innermost comes first
} numbering;

// numbering_locate gives how many elements from the first one the element with a number lies.
static inline __attribute__((always_inline)) long numbering_locate(const numbering n, ulong number)
{
	long at = 0;
	_Pragma("unroll") for (int d = 0; d < NUMBERING_ROOM; d++) {
		ulong outer = d + 1 < NUMBERING_ROOM && d + 1 < n.rank ? number / n.dims[d].length : 0;
		at += (long)(number - outer * n.dims[d].length) * n.dims[d].step;
		number = outer;
	}
	return at;
}

// numbering_of_index counts a negative index from the end. The host refuses an index that is out of range, but while
// launches are recorded one may get here first. It then stands for 0, so that no access strays.
static inline __attribute__((always_inline)) ulong numbering_of_index(long index, long places)
{
	ulong number = index < 0 ? index + places : index;
	return number < (ulong)places ? number : 0;
}
