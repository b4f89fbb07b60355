// The product for a CPU when b has few columns, so that packing a would cost more than it saves. A work-group is one
// work-item, which computes blocks of up to HEIGHT rows in turn. It reads a in the order in which that lies.

// A dot product keeps so many sums apart, which the compiler makes vectors of.
#define SUMS 32
// The terms are taken in stretches that stay in the cache from column to column. That also keeps rounding small.
#define STRETCH 2048
// A core reads memory faster along several lines of a at once.
#define LINES 4

INLINE number dot_product(global const a_type *a, long a_step, global const b_type *b, long b_step, int terms)
{
	number total = 0;
	int k = 0;
	if (terms >= SUMS && a_step == 1 && b_step == 1) {
		number sums[SUMS];
		UNROLLED for (int s = 0; s < SUMS; s++)
			sums[s] = 0;
		for (; k + SUMS <= terms; k += SUMS)
			for (int s = 0; s < SUMS; s++)
				sums[s] = multiply_add(load_a(a + k + s), load_b(b + k + s), sums[s]);
		for (int s = 0; s < SUMS; s++)
			total += sums[s];
	}
	for (; k < terms; k++)
		total = multiply_add(load_a(a + k * a_step), load_b(b + k * b_step), total);
	return total;
}

// add_dot_products adds to LINES totals the product of b with a line of a each. Terms are neighbours in both. The
// compiler may reorder the sums, and so makes vectors of them.
INLINE void add_dot_products(number *totals, global const a_type *a, long line, global const b_type *b, int terms)
{
	number sums[LINES] = {0};
	_Pragma("clang loop vectorize(enable)") for (int k = 0; k < terms; k++)
		UNROLLED for (int l = 0; l < LINES; l++)
			sums[l] = multiply_add(load_a(a + l * line + k), load_b(b + k), sums[l]);
	UNROLLED for (int l = 0; l < LINES; l++)
		totals[l] += sums[l];
}

// add_multiples adds to the totals LINES runs of a, which lie a_step apart, each times its element of b.
INLINE void add_multiples(number *totals, int height, global const a_type *a, long a_step,
	global const b_type *b, long b_step)
{
	number factors[LINES];
	UNROLLED for (int l = 0; l < LINES; l++)
		factors[l] = load_b(b + l * b_step);
	for (int i = 0; i < height; i++) {
		number total = totals[i];
		UNROLLED for (int l = 0; l < LINES; l++)
			total = multiply_add(load_a(a + l * a_step + i), factors[l], total);
		totals[i] = total;
	}
}

INLINE void multiply_block(PARAMETERS(), long product, long split, long top)
{
	SEEK(product, split);
	a += top * p.a.line;
	int height = min(p.m - top, (long)HEIGHT), terms = DEPTH_OF(split);
	number sums[MAX_COLUMNS][HEIGHT];
	for (int j = 0; j < p.n; j++)
		for (int i = 0; i < height; i++)
			sums[j][i] = 0;
	if (p.a.line == 1 && height >= SUMS) {
		int k = 0;
		for (; k + LINES <= terms; k += LINES)
			for (int j = 0; j < p.n; j++)
				add_multiples(sums[j], height, a + k * p.a.k, p.a.k, b + j * p.b.line + k * p.b.k, p.b.k);
		for (; k < terms; k++)
			for (int j = 0; j < p.n; j++) {
				number y = load_b(b + j * p.b.line + k * p.b.k);
				for (int i = 0; i < height; i++)
					sums[j][i] = multiply_add(load_a(a + k * p.a.k + i), y, sums[j][i]);
			}
	} else {
		int together = terms >= SUMS && p.a.k == 1 && p.b.k == 1 ? height / LINES * LINES : 0;
		for (int k = 0; k < terms; k += STRETCH) {
			int length = min(terms - k, STRETCH);
			for (int i = 0; i < together; i += LINES)
				for (int j = 0; j < p.n; j++)
					add_dot_products(sums[j] + i, a + i * p.a.line + k, p.a.line, b + j * p.b.line + k, length);
			for (int i = together; i < height; i++)
				for (int j = 0; j < p.n; j++)
					sums[j][i] += dot_product(a + i * p.a.line + k * p.a.k, p.a.k,
						b + j * p.b.line + k * p.b.k, p.b.k, length);
		}
	}
	for (int j = 0; j < p.n; j++)
		for (int i = 0; i < height; i++)
			store_c(c + (top + i) * p.c_row + j * p.c_column, sums[j][i]);
}

KERNEL matmul_thin(PARAMETERS(restrict))
{
	long blocks = CEIL_DIV(p.m, HEIGHT), jobs = p.count * p.splits * blocks;
	long me = get_group_id(0), groups = get_num_groups(0);
	for (long i = jobs * me / groups; i < jobs * (me + 1) / groups; i++)
		multiply_block(p, c, a, b, i / blocks / p.splits, i / blocks % p.splits, i % blocks * HEIGHT);
}
