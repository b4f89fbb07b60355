// The radix sort for a GPU. A work-group sorts a tile at a time in local memory, so that it writes runs of words.
// ROUNDS is odd, which spreads the work-items' runs over the banks.

#define TILE (GROUP * ROUNDS)

KERNEL count_digits(PARAMETERS)
{
	SPAN;
	local uint seen[DIGITS];
	uint me = get_local_id(0);
	for (uint i = me; i < DIGITS; i += GROUP)
		seen[i] = 0;
	SYNC;
	for (; first + TILE <= end; first += TILE) {
		word w[ROUNDS];
		UNROLLED for (uint r = 0; r < ROUNDS; r++)
			w[r] = in[first + r * GROUP + me];
		UNROLLED for (uint r = 0; r < ROUNDS; r++)
			atomic_inc(&seen[DIGIT(w[r])]);
	}
	for (ulong i = first + me; i < end; i += GROUP)
		atomic_inc(&seen[DIGIT(in[i])]);
	SYNC;
	for (uint d = me; d < DIGITS; d += GROUP)
		COUNT(d) = seen[d];
}

// A tile is sorted by half a digit at a time. Each work-item counts the 16 values of that in a column of its own,
// two to a uint: 0 to 7 in the low halves of 8 rows, 8 to 15 in the high halves. A ninth row makes the runs odd.
#define ROWS 9
typedef uint acc;
#define COMBINE(a, b) ((a) + (b))

KERNEL place_digits(PARAMETERS)
{
	SPAN;
	local word words[TILE];
	local uint counters[ROWS * GROUP], sums[2 * GROUP];
	local ulong next[DIGITS], origin[DIGITS];
	uint me = get_local_id(0);
	for (uint d = me; d < DIGITS; d += GROUP)
		next[d] = START(d);

	for (; first < end; first += TILE) {
		uint count = min(end - first, (ulong)TILE), note[ROUNDS];
		word w[ROUNDS];
		UNROLLED for (uint r = 0; r < ROUNDS; r++)
			w[r] = r * GROUP + me < count ? in[first + r * GROUP + me] : last;
		UNROLLED for (uint r = 0; r < ROUNDS; r++)
			words[r * GROUP + me] = w[r];
		SYNC;

		for (uint low = 0; low < 8; low += 4) {
			UNROLLED for (uint row = 0; row < ROWS; row++)
				counters[row * GROUP + me] = 0;
			UNROLLED for (uint r = 0; r < ROUNDS; r++) {
				w[r] = words[me * ROUNDS + r];
				uint d = DIGIT(w[r]) >> low, at = d % 8 * GROUP + me, side = (d & 8) * 2, old = counters[at];
				counters[at] = old + (1 << side);
				note[r] = at << 16 | (old >> side & 0xff) << 8 | side;
			}
			SYNC;
			uint sum = 0;
			UNROLLED for (uint i = 0; i < ROWS; i++)
				sum += counters[me * ROWS + i];
			uint own = sum;
			SCAN_GROUP(sums, scanned, sum, GROUP);
			sum += (scanned[GROUP - 1] << 16) - own; // the high halves come after all the low ones
			UNROLLED for (uint i = 0; i < ROWS; i++) {
				uint here = counters[me * ROWS + i];
				counters[me * ROWS + i] = sum;
				sum += here;
			}
			SYNC;
			UNROLLED for (uint r = 0; r < ROUNDS; r++)
				words[(counters[note[r] >> 16] >> (note[r] & 31) & 0xffff) + (note[r] >> 8 & 0xff)] = w[r];
			SYNC;
		}

		// Where the digit changes, one run ends and another starts.
		UNROLLED for (uint r = 0; r < ROUNDS; r++) {
			uint i = r * GROUP + me;
			w[r] = words[i];
			uint d = DIGIT(w[r]), previous = i > 0 ? DIGIT(words[i - 1]) : DIGITS;
			if (d != previous)
				origin[d] = next[d] - i;
			note[r] = previous << 8 | d;
		}
		SYNC;
		UNROLLED for (uint r = 0; r < ROUNDS; r++) {
			uint i = r * GROUP + me, d = note[r] & 0xff, previous = note[r] >> 8;
			if (i < count)
				out[origin[d] + i] = w[r];
			if (d != previous && i > 0)
				next[previous] = origin[previous] + i;
			if (i == TILE - 1)
				next[d] = origin[d] + TILE;
		}
	}
}
