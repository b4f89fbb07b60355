// make_linspace makes the same numbers as line.at in linspace.go. The host defines out_type and store_out, and ROUNDED,
// which rounds a double down if the type is of integers.

#pragma OPENCL FP_CONTRACT OFF

typedef struct {
	long n;
	double start, end, step;
} layout;

KERNEL make_linspace(const layout p, global out_type *out)
{
	FOR_BATCHES(p.n)
		IN_BATCH(store_out(out + i, ROUNDED(i == p.n - 1 ? p.end : i * p.step + p.start)));
}
