// add_splits adds up the results of the parts of a product whose k was cut. The host defines number, c_type and
// store_c as for common.cl.

typedef struct {
	long length, splits;
} parts_layout;

// So many sums are kept apart, which lets their loads overlap and keeps rounding small.
#define SUMS 16

KERNEL add_splits(const parts_layout p, global c_type *restrict c, global const number *restrict parts)
{
	long i = get_global_id(0);
	if (i >= p.length)
		return;
	number sums[SUMS], total = 0;
	UNROLLED for (int s = 0; s < SUMS; s++)
		sums[s] = 0;
	for (long first = 0; first < p.splits; first += SUMS)
		UNROLLED for (int s = 0; s < SUMS; s++)
			sums[s] += first + s < p.splits ? parts[(first + s) * p.length + i] : (number)0;
	UNROLLED for (int s = 0; s < SUMS; s++)
		total += sums[s];
	store_c(c + i, total);
}
