// Reduce and scan for a CPU: a work-group is one work-item, which has a tile to itself.

#define TILE ROUNDS
#define BLOCK 64

// HALVE combines neighbours, in a loop that compilers vectorize whatever the operator is.
#define HALVE(from, to) \
	for (size_t i = 0; i < live / 2; i++) \
		to[i] = COMBINE(from[2 * i], from[2 * i + 1]); \
	if (live % 2) \
		to[live / 2] = from[live - 1]; \
	live = (live + 1) / 2

KERNEL array_reduce(PARAMETERS)
{
	FLAT;
	ulong first = get_group_id(0) * (ulong)TILE;
	size_t live = min(n - first, (ulong)TILE);
	acc all[TILE], pairs[TILE / 2];
	for (size_t i = 0; i < live; i++)
		all[i] = ELEMENT(AT(first + i));
	while (live > 1) {
		HALVE(all, pairs);
		HALVE(pairs, all);
	}
	totals[get_group_id(0)] = all[0];
}

#ifdef SCAN
// Sums start anew in each tile and each block, so that small floats are not added one by one to a large one.
KERNEL array_scan(PARAMETERS)
{
	FLAT;
	size_t tile = get_group_id(0);
	ulong first = tile * (ulong)TILE, end = min(first + TILE, n);
	acc in_tile = ZERO, before = tile > 0 ? totals[tile - 1] : ZERO;
	for (ulong start = first; start < end; start += BLOCK) {
		acc in_block = ZERO;
		for (ulong i = start; i < min(start + BLOCK, end); i++) {
			item x = ELEMENT(AT(i));
			in_block = i > start ? COMBINE(in_block, x) : x;
			acc sum = start > 0 ? COMBINE(before, in_block) : in_block;
			EMIT(i, x, sum);
		}
		in_tile = start > first ? COMBINE(in_tile, in_block) : in_block;
		before = tile > 0 ? COMBINE(totals[tile - 1], in_tile) : in_tile;
	}
}
#endif
