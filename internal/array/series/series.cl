// make_series sets p.n numbers to those of one series, which the host names as SERIES. The range and the uniform
// numbers are bit for bit those that series.go makes on the host. The host also defines:
//
//   out_type, store_out  the type of a number in memory, and a macro that stores one
//   real                 the type in which a float is computed
//   DIGITS               the bits in the significand of a float, or 0 for an integer
//   IS_BOOL, IS_COMPLEX

typedef struct {
	long n, start;
} layout;

// draw is output n of SplitMix64.
INLINE ulong draw(ulong start, ulong n)
{
	ulong x = start + (n + 1) * 0x9e3779b97f4a7c15ul;
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ul;
	x = (x ^ x >> 27) * 0x94d049bb133111ebul;
	return x ^ x >> 31;
}

#if DIGITS == 0

#define range(n) (n)
#define uniform(n) (draw(p.start, n) >> (IS_BOOL ? 63 : 0))

#else

// FRACTION makes a number from 0 up to 1 of the first so many bits.
#define FRACTION(bits, digits) \
	(((digits) <= 32 ? (real)(uint)((bits) >> (64 - (digits))) : (real)((bits) >> (64 - (digits)))) * \
		ldexp((real)1, -(digits)))

#define range(n) (real)(IS_COMPLEX ? ((n) % 2 ? 0 : (n) / 2) : (n))
#define uniform(n) FRACTION(draw(p.start, n), DIGITS)

// This is Box and Muller's transform. The radius has more bits than a float does, so that the tails are long.
#define normal(n) normal_of(draw(p.start, 2 * (n)), draw(p.start, 2 * (n) + 1))
INLINE real normal_of(ulong radius, ulong angle)
{
	return sqrt(-2 * log((real)(radius | 1) * 0x1p-64f)) * cospi(2 * FRACTION(angle, 53));
}

#endif

KERNEL make_series(const layout p, global out_type *out)
{
	FOR_BATCHES(p.n)
		IN_BATCH(store_out(out + i, SERIES(i)));
}
