// One pass of a radix sort orders words by one byte of their keys, and keeps the order of those that tie.
// Each work-group has a span of the words. count_digits fills counts, digit by digit and within that group by group;
// after a scan of those, place_digits knows where each of its words goes.

#define DIGITS 256
#define SIGN ((word)1 << (8 * sizeof(word) - 1))
#define PARAMETERS global word *out, global const word *in, ulong in_at, global ulong *counts, ulong n, ulong span, \
	uint shift, word flip, word last

// A word's key is unsigned, and in the order wanted. A NaN of either sign has the greatest.
word key_of(word w, word flip)
{
#ifdef INFINITE
	if ((word)(w & ~SIGN) > INFINITE)
		return ~(word)0;
	if (w & SIGN)
		w ^= ~SIGN;
#endif
	return w ^ flip;
}

#define DIGIT(w) ((uint)(key_of(w, flip) >> shift) % DIGITS)
#define COUNT(digit) counts[(digit) * get_num_groups(0) + get_group_id(0)]
#define START(digit) ((digit) + get_group_id(0) > 0 ? (&COUNT(digit))[-1] : 0)
#define SPAN ulong first = get_group_id(0) * span, end = min(first + span, n); in += in_at
