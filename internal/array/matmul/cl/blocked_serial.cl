// The product for a CPU. A work-group is one work-item, which computes blocks of HEIGHT by WIDTH in turn. It walks
// along k in slices of DEPTH, and packs each slice of a and b into its own workspace, converted and padded with zeros.
// The inner loop then keeps ROWS by VECTORS vectors of sums in registers, whatever the operands' types and strides are.
//
// The inner loop knows only real numbers, of the type real. For complex numbers a row of a is packed as it lies, and a
// row of b twice: as it is, to meet a's real parts, and times i, to meet the imaginary ones.

#define PARTS (COMPLEX ? 2 : 1)
#define STRIP (VECTORS * LANES / PARTS) // the columns that the inner loop covers
#define STRIP_VECTORS (DEPTH * PARTS * VECTORS)
typedef JOIN(REAL, LANES) vector;

// The workspace of one work-item. A row of a has some padding, or all rows would compete for one set of the cache.
typedef struct {
	vector a[HEIGHT][DEPTH * PARTS / LANES + 1];
	vector b[WIDTH / STRIP][STRIP_VECTORS];
	vector sums[WIDTH / STRIP][HEIGHT][VECTORS];
} workspace;

// PACK_RUN converts count elements that lie step apart. The compiler vectorizes the first loop.
#define PACK_RUN(to, x, from, step, count) \
	if ((step) == 1) \
		for (int e = 0; e < (count); e++) \
			(to)[e] = load_##x((from) + e); \
	else \
		for (int e = 0; e < (count); e++) \
			(to)[e] = load_##x((from) + e * (step))

// COPY_STRIP loads a whole row of a strip before it stores any, so that the compiler may move it as vectors.
#define COPY_STRIP(load, store) \
	number row[STRIP]; \
	UNROLLED for (int j = 0; j < STRIP; j++) \
		row[j] = load; \
	UNROLLED for (int j = 0; j < STRIP; j++) \
		store

// An operand that lies the other way is transposed in bands of so many, which stay in the cache.
#define BAND_OF_LINES 8

static void pack_a(global workspace *w, global const a_type *a, factor f, int height, int depth)
{
	int band = abs(f.k) <= abs(f.line) ? depth : BAND_OF_LINES;
	for (int k = 0; k < depth; k += band)
		for (int i = 0; i < height; i++) {
			PACK_RUN((global number *)w->a[i] + k, a, a + i * f.line + k * f.k, f.k, min(band, depth - k));
		}
	for (int i = height; i % ROWS != 0; i++)
		for (int k = 0; k < depth; k++)
			((global number *)w->a[i])[k] = 0;
}

INLINE void pack_row_of_strip(global number *to, global const b_type *b, long step, int columns)
{
	if (columns >= STRIP && step == 1) {
		COPY_STRIP(load_b(b + j), to[j] = row[j]);
	} else {
		for (int j = 0; j < STRIP; j++)
			to[j] = j < columns ? load_b(b + j * step) : (number)0;
	}
#if COMPLEX
	for (int j = 0; j < STRIP; j++)
		to[STRIP + j] = (number)(-to[j].y, to[j].x);
#endif
}

static void pack_b(global workspace *w, global const b_type *b, factor f, int width, int depth)
{
	int band = abs(f.k) <= abs(f.line) ? depth : BAND_OF_LINES;
	for (int first = 0; first < depth; first += band)
		for (int j = 0; j < width; j += STRIP)
			for (int k = first; k < min(first + band, depth); k++)
				pack_row_of_strip((global number *)w->b[j / STRIP] + k * PARTS * STRIP,
					b + j * f.line + k * f.k, f.line, width - j);
}

// multiply_strip sets ROWS rows of a strip's sums, or adds to them, from the packed slices.
static void multiply_strip(global workspace *w, int strip, int top, int depth, bool adding)
{
	vector sums[ROWS][VECTORS];
	UNROLLED for (int i = 0; i < ROWS; i++)
		UNROLLED for (int v = 0; v < VECTORS; v++)
			sums[i][v] = 0;
	global const vector *y = w->b[strip];
	for (long k = 0; k < depth * PARTS; k++, y += VECTORS)
		UNROLLED for (int i = 0; i < ROWS; i++) {
			REAL x = ((global const REAL *)w->a[(long)top + i])[k];
			UNROLLED for (int v = 0; v < VECTORS; v++)
				sums[i][v] = x * y[v] + sums[i][v];
		}
	UNROLLED for (int i = 0; i < ROWS; i++)
		UNROLLED for (int v = 0; v < VECTORS; v++)
			w->sums[strip][top + i][v] = adding ? w->sums[strip][top + i][v] + sums[i][v] : sums[i][v];
}

static void store_block(global c_type *c, long pitch, global const workspace *w, int height, int width)
{
	for (int i = 0; i < height; i++)
		for (int left = 0; left < width; left += STRIP) {
			global const number *sums = (global const number *)w->sums[left / STRIP][i];
			global c_type *to = c + i * pitch + left;
			if (width - left >= STRIP) {
				COPY_STRIP(sums[j], store_c(to + j, row[j]));
			} else {
				for (int j = 0; j < width - left; j++)
					store_c(to + j, sums[j]);
			}
		}
}

INLINE void multiply_block(PARAMETERS(), global workspace *w, tile t)
{
	SEEK(t.product, t.split);
	int height = min(p.m - t.top, p.height), width = min(p.n - t.left, p.width), terms = DEPTH_OF(t.split);
	for (int k = 0; k < terms; k += DEPTH) {
		int depth = min(terms - k, DEPTH);
		pack_a(w, a + t.top * p.a.line + k * p.a.k, p.a, height, depth);
		pack_b(w, b + t.left * p.b.line + k * p.b.k, p.b, width, depth);
		for (int strip = 0; strip * STRIP < width; strip++)
			for (int top = 0; top < height; top += ROWS)
				multiply_strip(w, strip, top, depth, k > 0);
	}
	store_block(c + t.top * p.n + t.left, p.n, w, height, width);
}

KERNEL matmul_blocked(const problem p, global c_type *c, global workspace *workspaces,
	global const a_type *a, global const b_type *b)
{
	long blocks = p.count * p.splits * CEIL_DIV(p.m, p.height) * CEIL_DIV(p.n, p.width);
	long me = get_group_id(0), groups = get_num_groups(0);
	for (long i = blocks * me / groups; i < blocks * (me + 1) / groups; i++) {
		tile t;
		locate_tile(&t, i, p.m, p.n, p.splits, p.height, p.width);
		multiply_block(p, c, a, b, workspaces + me, t);
	}
}
