// Reduce and scan for a CPU, where the neighbours in a line are neighbours in memory. A work-group is one work-item,
// which has one part of each line in its bundle.

#define TILE ROUNDS
#define BLOCK 64

// HALVE combines neighbours, in a loop that compilers vectorize whatever the operator is.
#define HALVE(from, to) \
	for (size_t i = 0; i < live / 2; i++) \
		to[i] = COMBINE(from[2 * i], from[2 * i + 1]); \
	if (live % 2) \
		to[live / 2] = from[live - 1]; \
	live = (live + 1) / 2

// A part is at most a tile.
KERNEL array_reduce(PARAMETERS)
{
	BUNDLE(get_group_id(0));
	acc all[TILE], pairs[TILE / 2];
	for (uint row = 0; row < rows; row++) {
		FIND_LINE(line, first_line + row);
		size_t live = end - begin;
		for (size_t done = 0, run; done < live; done += run) {
			FIND(first, line, begin + done);
			run = FOLDED == 1 ? live : min(live - done, (size_t)(LENGTH(0) - (begin + done) % LENGTH(0)));
			for (size_t i = 0; i < run; i++)
				all[done + i] = ELEMENT(MOVED(first, STEP0, i));
		}
		while (live > 1) {
			HALVE(all, pairs);
			HALVE(pairs, all);
		}
		DELIVER(line, TOTAL_OF(row), all[0]);
	}
}

#ifdef SCAN
// Sums start anew in each part and each block, so that small floats are not added one by one to a large one.
KERNEL array_scan(PARAMETERS)
{
	BUNDLE(get_group_id(0));
	for (uint row = 0; row < rows; row++) {
		FIND_LINE(line, first_line + row);
		acc in_part = ZERO, before_part = part > 0 ? totals[TOTAL_OF(row) - 1] : ZERO, before = before_part;
		for (position first = begin; first < end; first += BLOCK) {
			acc in_block = ZERO;
			for (position i = first; i < min(first + BLOCK, end); i++) {
				FIND(here, line, i);
				item x = ELEMENT(here);
				in_block = i > first ? COMBINE(in_block, x) : x;
				acc sum = first > 0 ? COMBINE(before, in_block) : in_block;
				EMIT(here, x, sum);
			}
			in_part = first > begin ? COMBINE(in_part, in_block) : in_block;
			before = part > 0 ? COMBINE(before_part, in_part) : in_part;
		}
	}
}
#endif
