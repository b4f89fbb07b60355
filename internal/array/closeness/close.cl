// find_difference sets found if some number of actual is not close to that of expected. It judges as compare.go does.
// The host defines actual_type, expected_type and their loads, which give a number, and which of these that is:
// a double if neither INTEGERS nor COMPLEX, a long or a ulong, or a double2.

#pragma OPENCL FP_CONTRACT OFF

typedef struct {
	long n, actual_at, expected_at;
	long expected_step;      // 0 if one number stands for all
	long relative, absolute; // doubles
	long equal_nan;
} layout;

INLINE bool is_close(number got, number want, double relative, double absolute, bool equal_nan)
{
#if INTEGERS
	return (double)((ulong)max(got, want) - (ulong)min(got, want)) <= absolute + relative * fabs((double)want);
#elif COMPLEX
	if (any(isnan(got)) || any(isnan(want)))
		return equal_nan && any(isnan(got)) && any(isnan(want));
	if (any(isinf(got)) || any(isinf(want)))
		return all(got == want);
	return hypot(got.x - want.x, got.y - want.y) <= absolute + relative * hypot(want.x, want.y);
#else
	bool finite = fabs(got) < INFINITY && fabs(want) < INFINITY;
	return finite ? fabs(got - want) <= absolute + relative * fabs(want) :
		got == want || equal_nan && got != got && want != want;
#endif
}

KERNEL find_difference(const layout p, global uint *found,
	global const actual_type *restrict actual, global const expected_type *restrict expected)
{
	bool close = true;
	FOR_BATCHES(p.n) {
		number got[BATCH], want[BATCH];
		IN_BATCH(
			got[b] = load_actual(actual + p.actual_at + i);
			want[b] = load_expected(expected + p.expected_at + (p.expected_step ? i : 0)));
		IN_BATCH(close &= is_close(got[b], want[b], as_double(p.relative), as_double(p.absolute), p.equal_nan));
	}
	if (!close)
		atomic_or(found, 1);
}
