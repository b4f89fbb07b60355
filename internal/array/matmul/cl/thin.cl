// The product for a GPU when b has only COLUMNS columns, as a vector has one. Its time is that of reading a, so
// nothing is kept in local memory. p.lanes work-items share a row of a, and add up their sums at the end.
// A_ALONG_K says whether those are neighbours, or rather the work-items of neighbouring rows.

// A work-item has so many loads under way at once.
#define AT_ONCE 8

KERNEL matmul_thin(PARAMETERS(restrict))
{
	local number partial[COLUMNS][GROUP];
	int me = get_local_id(0), lanes = p.lanes, rows = GROUP / lanes;
	int lane = A_ALONG_K ? me % lanes : me / rows, next_lane = A_ALONG_K ? 1 : rows;
	ulong split = get_group_id(0) % (ulong)p.splits;
	ulong job = get_group_id(0) / (ulong)p.splits * rows + (A_ALONG_K ? me / lanes : me % rows);
	ulong product = job / p.m, row = job % p.m;
	bool inside = product < p.count;
	SEEK(product, split);
	a += row * p.a.line + lane * p.a.k;
	b += lane * p.b.k;

	number sums[COLUMNS];
	UNROLLED for (int j = 0; j < COLUMNS; j++)
		sums[j] = 0;
	int left = inside ? DEPTH_OF(split) - lane : 0;
	long a_step = lanes * p.a.k, b_step = lanes * p.b.k;
	for (; left > (AT_ONCE - 1) * lanes; left -= AT_ONCE * lanes) {
		number x[AT_ONCE];
		UNROLLED for (int i = 0; i < AT_ONCE; i++, a += a_step)
			x[i] = load_a(a);
		UNROLLED for (int i = 0; i < AT_ONCE; i++, b += b_step)
			UNROLLED for (int j = 0; j < COLUMNS; j++)
				sums[j] = multiply_add(x[i], load_b(b + j * p.b.line), sums[j]);
	}
	_Pragma("unroll 1") for (; left > 0; left -= lanes, a += a_step, b += b_step)
		UNROLLED for (int j = 0; j < COLUMNS; j++)
			sums[j] = multiply_add(load_a(a), load_b(b + j * p.b.line), sums[j]);

	for (int apart = lanes / 2; apart > 0; apart /= 2) {
		if (lane >= apart && lane < 2 * apart)
			UNROLLED for (int j = 0; j < COLUMNS; j++)
				partial[j][me] = sums[j];
		SYNC;
		if (lane < apart)
			UNROLLED for (int j = 0; j < COLUMNS; j++)
				sums[j] += partial[j][me + apart * next_lane];
	}
	if (inside && lane == 0)
		UNROLLED for (int j = 0; j < COLUMNS; j++)
			store_c(c + row * p.c_row + j * p.c_column, sums[j]);
}
