// What the kernels of a matrix product share. Before this, the host defines:
//
//   number            the type in which products are added up; integers are unsigned, so that they wrap
//   COMPLEX           whether that is a pair of a real and an imaginary part
//   a_type, b_type    the types in the operands, and load_a(p) and load_b(p), which give a number
//   c_type            the type in the result, and store_c(p, x)
//   RANK              how many dimensions the batch has

// A factor is one operand. Its lines are the rows of a, or the columns of b, so that both are treated alike.
typedef struct {
	long at, line, k; // the first element, and the steps to the next line and along a line
} factor;

typedef struct {
	long length, a, b; // with the step in each operand
} batch_axis;

// A problem is count products of an m by k and a k by n matrix. To keep a device busy, k may be cut into splits parts
// of span each. The sums over each part then go to a result of their own, and add_splits adds those up.
typedef struct {
	long m, n, k, count, splits, span;
	long lanes;         // how many work-items share a row, in the thin product
	long height, width; // of a block, on a CPU
	factor a, b;
	long c_row, c_column;
	batch_axis batch[RANK]; // the last dimension first
} problem;

// Only a kernel's own pointers are restrict, since Oclgrind cannot run an inlined function that has such.
#define PARAMETERS(qualifier) const problem p, global c_type *qualifier c, \
	global const a_type *qualifier a, global const b_type *qualifier b

// SEEK moves a, b and c to one part of one product in the batch.
#define SEEK(product, split) { \
	ulong rest = (product); \
	c += ((split) * p.count + rest) * p.m * p.n; \
	a += p.a.at + (split) * p.span * p.a.k; \
	b += p.b.at + (split) * p.span * p.b.k; \
	UNROLLED for (int axis = 0; axis < RANK; axis++) { \
		ulong outer = axis == RANK - 1 ? 0 : rest / p.batch[axis].length; \
		long index = rest - outer * p.batch[axis].length; \
		a += index * p.batch[axis].a; \
		b += index * p.batch[axis].b; \
		rest = outer; \
	} \
}

// DEPTH_OF is how many terms one part has.
#define DEPTH_OF(split) min(p.span, p.k - (long)(split) * p.span)

INLINE number multiply_add(number x, number y, number sum)
{
#if COMPLEX
	sum.x += x.x * y.x;
	sum.y += x.x * y.y;
	sum.x -= x.y * y.y;
	sum.y += x.y * y.x;
	return sum;
#else
	return x * y + sum;
#endif
}

// A tile is a rectangle of one result, for one part of k.
typedef struct {
	long product, split, top, left;
} tile;

// Tiles are numbered column by column within bands of this many rows. Those that are computed at the same time then
// lie close together, and find each other's operands in the cache.
#define BAND 8

INLINE void locate_tile(tile *t, ulong index, long m, long n, long splits, int height, int width)
{
	ulong rows = CEIL_DIV(m, height), columns = CEIL_DIV(n, width);
	ulong matrix = index / (rows * columns), within = index % (rows * columns);
	ulong first_row = within / (BAND * columns) * BAND, in_band = within % (BAND * columns);
	ulong band_rows = min((ulong)BAND, rows - first_row);
	t->product = matrix / splits;
	t->split = matrix % splits;
	t->top = (first_row + in_band % band_rows) * height;
	t->left = in_band / band_rows * width;
}

