// The sort of short rows for a GPU. A work-group holds as many rows as fit in TILE, each filled up to p.span, which is
// a power of two. It sorts them with a bitonic network, in which origins break ties.

KERNEL sort_short(PARAMETERS)
{
	local word keys[TILE];
	local ushort origins[CARRY ? TILE : 1];
	uint me = get_local_id(0), n = p.n, width = p.span, bits = 31 - clz(width);
	ulong first_row = get_group_id(0) * (TILE >> bits), start = first_row * n;
	uint rows = min(p.rows - first_row, (ulong)(TILE >> bits));
	keys_in += p.in_at + start;

	UNROLLED for (uint turn = 0; turn < TILE / GROUP; turn++) {
		uint i = turn * GROUP + me, row = i >> bits, column = i & (width - 1);
		keys[i] = row < rows && column < n ? key_of(keys_in[row * n + column], p.flip) : LAST_KEY;
		if (CARRY)
			origins[i] = column;
	}
	SYNC;
	// Two sorted runs are merged by comparing them from their outer ends inwards, and then ever nearer neighbours.
	for (uint run = 1; run < width; run *= 2)
		for (uint apart = run; apart > 0; apart /= 2) {
			UNROLLED for (uint turn = 0; turn < TILE / 2 / GROUP; turn++) {
				uint pair = turn * GROUP + me, low = 2 * pair - (pair & (apart - 1));
				uint high = low ^ (apart == run ? 2 * run - 1 : apart);
				word x = keys[low], y = keys[high];
#if CARRY
				ushort from_x = origins[low], from_y = origins[high];
				if (x > y || x == y && from_x > from_y) {
					keys[low] = y;
					keys[high] = x;
					origins[low] = from_y;
					origins[high] = from_x;
				}
#else
				keys[low] = min(x, y);
				keys[high] = max(x, y);
#endif
			}
			SYNC;
		}
	UNROLLED for (uint turn = 0; turn < TILE / GROUP; turn++) {
		uint i = turn * GROUP + me, row = i >> bits, column = i & (width - 1);
		if (row >= rows || column >= n)
			continue;
		if (CARRY)
			indices[start + row * n + column] = origins[i];
		else
			keys_out[start + row * n + column] = element_of(keys[i], p.flip);
	}
}
