// The sort for a CPU, where a work-group is one work-item.

#define KEY_AT(i) (FIRST_PASS ? key_of(keys_in[i], p.flip) : keys_in[i])
#define TABLES 4
#define READ_AHEAD 2048 // bytes; a CPU does not read ahead past the end of a page by itself

KERNEL count_digits(PARAMETERS)
{
	ENTER_SPAN;
	// Neighbours often have one digit. With a table each, they do not wait for each other's additions.
	position seen[TABLES][DIGITS] = {0};
	ulong i = first;
	for (; i + TABLES <= end; i += TABLES) {
		FETCH_AHEAD(keys_in + i, READ_AHEAD);
		UNROLLED for (int table = 0; table < TABLES; table++)
			seen[table][DIGIT(KEY_AT(i + table))]++;
	}
	for (; i < end; i++)
		seen[0][DIGIT(KEY_AT(i))]++;
	for (uint d = 0; d < DIGITS; d++) {
		position count = 0;
		UNROLLED for (int table = 0; table < TABLES; table++)
			count += seen[table][d];
		counts[span * DIGITS + d] = count;
	}
}

// A row has few spans here, so each adds up the counts for itself. The stores go to more places than a CPU follows by
// itself, so each asks for the next line of its digit.
KERNEL place_digits(PARAMETERS)
{
	ENTER_SPAN;
	ulong next[DIGITS], sum = row_start;
	for (uint d = 0; d < DIGITS; d++)
		for (ulong other = 0; other < p.spans; other++) {
			if (other == span)
				next[d] = sum;
			sum += counts[other * DIGITS + d];
		}
	for (ulong i = first; i < end; i++) {
		word key = KEY_AT(i);
		ulong to = next[DIGIT(key)]++;
		position origin = FIRST_PASS || !CARRY ? i : origins_in[row_start + i];
		if (CARRY && LAST_PASS) {
			indices[to] = origin;
			FETCH_AHEAD(indices + to, CACHE_LINE);
			continue;
		}
		keys_out[to] = LAST_PASS ? element_of(key, p.flip) : key;
		FETCH_AHEAD(keys_out + to, CACHE_LINE);
		if (CARRY) {
			origins_out[to] = origin;
			FETCH_AHEAD(origins_out + to, CACHE_LINE);
		}
	}
}

// Up to this length insertion costs less than clearing and adding up the counts of a radix sort.
#define MAX_INSERTED 40

typedef struct {
	word keys[TILE];
	ushort origins[TILE];
} short_row;

INLINE void sort_by_insertion(short_row *row, int n)
{
	for (int i = 1; i < n; i++) {
		word key = row->keys[i];
		int to = i;
		for (; to > 0 && row->keys[to - 1] > key; to--) {
			row->keys[to] = row->keys[to - 1];
			if (CARRY)
				row->origins[to] = row->origins[to - 1];
		}
		row->keys[to] = key;
		row->origins[to] = i;
	}
}

// sort_by_digits goes from one of two rows to the other for each byte, and counts the digits of all bytes at the start.
INLINE void sort_by_digits(short_row *rows, int n)
{
	uint next[sizeof(word)][DIGITS] = {0};
	for (int i = 0; i < n; i++) {
		word key = rows[0].keys[i];
		UNROLLED for (uint pass = 0; pass < sizeof(word); pass++)
			next[pass][(uchar)(key >> 8 * pass)]++;
	}
	uint sums[sizeof(word)] = {0};
	for (uint d = 0; d < DIGITS; d++)
		UNROLLED for (uint pass = 0; pass < sizeof(word); pass++) {
			uint count = next[pass][d];
			next[pass][d] = sums[pass];
			sums[pass] += count;
		}
	UNROLLED for (uint pass = 0; pass < sizeof(word); pass++) {
		const short_row *from = rows + pass % 2;
		short_row *to = rows + (pass + 1) % 2;
		for (int i = 0; i < n; i++) {
			word key = from->keys[i];
			uint place = next[pass][(uchar)(key >> 8 * pass)]++;
			to->keys[place] = key;
			if (CARRY)
				to->origins[place] = from->origins[i];
		}
	}
}

// sort_short sorts rows of up to TILE elements, each in one go and within the first cache.
KERNEL sort_short(PARAMETERS)
{
	short_row rows[2];
	long me = get_group_id(0), groups = get_num_groups(0);
	int n = p.n;
	for (long start = p.rows * me / groups * n; start < p.rows * (me + 1) / groups * n; start += n) {
		for (int i = 0; i < n; i++) {
			rows[0].keys[i] = key_of(keys_in[p.in_at + start + i], p.flip);
			rows[0].origins[i] = i;
		}
		uint passes = n > MAX_INSERTED ? sizeof(word) : 0;
		if (passes == 0)
			sort_by_insertion(rows, n);
		else
			sort_by_digits(rows, n);
		for (int i = 0; i < n; i++)
			if (CARRY)
				indices[start + i] = rows[passes % 2].origins[i];
			else
				keys_out[start + i] = element_of(rows[passes % 2].keys[i], p.flip);
	}
}
