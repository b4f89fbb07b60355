// What the kernels of a sort share. They sort each of p.rows rows of p.n elements, which lie one after the other.
// Before this, the host defines:
//
//   word       an unsigned type as large as an element
//   position   an unsigned type that holds p.n
//   INFINITE   the bits of infinity, if the elements are floats, and else 0
//   CARRY      whether each key carries the position that it came from, which is then the result

typedef struct {
	long rows, n, in_at;
	long flip;          // the bits that turn the order round, and that put negative integers first
	long span, spans;   // a row is cut into spans, each for one work-group
	long shift;         // where this pass's digit starts in a key
	long lanes;         // see add_counts
} layout;

// The first pass reads elements and the last one writes the result. An array that a pass does not need is null.
#define PARAMETERS const layout p, global word *restrict keys_out, global position *restrict origins_out, \
	global long *restrict indices, global position *restrict counts, \
	global const word *restrict keys_in, global const position *restrict origins_in

#define SIGN ((word)1 << (8 * sizeof(word) - 1))
#define LAST_KEY ((word)~(word)0)
#define NANS ((word)(SIGN - 1 - INFINITE)) // how many floats of one sign are NaN

// key_of gives an unsigned number in the order wanted. Floats in order have NaNs at both ends, so a subtraction wraps
// the first ones round to the end. element_of undoes all that. Where positions are the result, elements that are
// equal but for their bits must tie.
INLINE word key_of(word w, word flip)
{
#if INFINITE
	word magnitude = w & ~SIGN;
	if (CARRY)
		w = magnitude > INFINITE ? LAST_KEY : magnitude == 0 ? 0 : w;
	w ^= w & SIGN ? LAST_KEY : SIGN;
	return (w ^ flip) - NANS;
#else
	return w ^ flip;
#endif
}

INLINE word element_of(word key, word flip)
{
#if INFINITE
	word w = (key + NANS) ^ flip;
	return w ^ (w & SIGN ? SIGN : LAST_KEY);
#else
	return key ^ flip;
#endif
}

// One pass of the radix sort orders the keys by one byte, and keeps the order of those that tie. count_digits counts
// each digit in each span. From those counts place_digits knows where each key of its span goes.
#define DIGITS 256
#define DIGIT(key) ((uint)((key) >> (uint)p.shift) % DIGITS)
#define FIRST_PASS (p.shift == 0)
#define LAST_PASS (p.shift == 8 * (sizeof(word) - 1))

// ENTER_SPAN finds the work-group's span, from first up to end, and moves the keys and counts to its row.
#define ENTER_SPAN \
	ulong row = get_group_id(0) / (ulong)p.spans, span = get_group_id(0) % (ulong)p.spans, row_start = row * p.n; \
	position first = span * p.span, end = min((long)first + p.span, p.n); \
	keys_in += p.in_at + row_start; \
	counts += row * p.spans * DIGITS

