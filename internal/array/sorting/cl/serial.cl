// The sort for a CPU, where a work-group is one work-item.

#define KEY_AT(i) (FIRST_PASS ? key_of(keys_in[i], p.flip) : keys_in[i])

KERNEL count_digits(PARAMETERS)
{
	ENTER_SPAN;
	position seen[DIGITS] = {0};
	for (ulong i = first; i < end; i++)
		seen[DIGIT(KEY_AT(i))]++;
	for (uint d = 0; d < DIGITS; d++)
		counts[span * DIGITS + d] = seen[d];
}

// A row has few spans here, so each adds up the counts for itself.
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
			continue;
		}
		keys_out[to] = LAST_PASS ? element_of(key, p.flip) : key;
		if (CARRY)
			origins_out[to] = origin;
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

INLINE void sort_by_digit(short_row *to, const short_row *from, int n, uint shift)
{
	uint next[DIGITS] = {0}, sum = 0;
	for (int i = 0; i < n; i++)
		next[(uchar)(from->keys[i] >> shift)]++;
	for (uint d = 0; d < DIGITS; d++) {
		uint count = next[d];
		next[d] = sum;
		sum += count;
	}
	for (int i = 0; i < n; i++) {
		uint place = next[(uchar)(from->keys[i] >> shift)]++;
		to->keys[place] = from->keys[i];
		if (CARRY)
			to->origins[place] = from->origins[i];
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
		for (uint pass = 0; pass < passes; pass++)
			sort_by_digit(rows + (pass + 1) % 2, rows + pass % 2, n, 8 * pass);
		for (int i = 0; i < n; i++)
			if (CARRY)
				indices[start + i] = rows[passes % 2].origins[i];
			else
				keys_out[start + i] = element_of(rows[passes % 2].keys[i], p.flip);
	}
}
