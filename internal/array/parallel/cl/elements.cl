// The parameters of every kernel that computes n elements from operands. Before this, the generator defines:
//
//   ARRAYS       how many there are, with out
//   OPERANDS     more parameters: the operands, what the functions capture, and for a fold the tiles' totals
//   SEEK         moves each array to its first element
//   ELEMENT(i)   element i, an item
//   LOAD(i)      loads a pack of each array from i, after which LANE(l) is element i + l
//   COMBINE(a, b), for values of the type acc
//   ZERO         an acc that only stands where there is none
//   STORED(x)    x as it lies in the output, an OUT

// These are one argument, since each adds to the cost of a launch.
typedef struct {
	ulong n, at[ARRAYS];
} layout;

#define PARAMETERS layout arrays, global OUT *out OPERANDS

// aligned says that every array starts at a whole pack.
#define START \
	SEEK; \
	ulong n = arrays.n; \
	bool aligned = true; \
	UNROLLED for (int a = 0; a < ARRAYS; a++) \
		aligned &= arrays.at[a] % LANES == 0

// EMIT gives the scan up to and including element i, whose own value was x.
#ifdef FILTER
// The limit holds even if the test answers otherwise than when it was counted.
#define EMIT(i, x, sum) if ((x) && (sum) <= totals[get_num_groups(0) - 1]) out[(sum) - 1] = in0[i]
#else
#define EMIT(i, x, sum) out[i] = STORED(sum)
#endif
