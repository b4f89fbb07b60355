// Reduce and scan for a CPU, where the neighbours in a line are neighbours in memory. A work-group is one work-item,
// which has one part of each line in its bundle.

#define TILE ROUNDS
#define BLOCK 64
#define SECTION 256

// HALVE combines neighbours, in a loop that compilers vectorize whatever the operator is.
#define HALVE(from, to) \
	for (size_t i = 0; i < live / 2; i++) \
		to[i] = COMBINE(from[2 * i], from[2 * i + 1]); \
	if (live % 2) \
		to[live / 2] = from[live - 1]; \
	live = (live + 1) / 2

// EACH_ELEMENT runs a statement with x as element i of the part, from one i up to another. Its inner loop goes along
// dimension 0.
#define EACH_ELEMENT(from, to, statement) \
	for (size_t done = (from), run; done < (to); done += run) { \
		FIND(head, line, begin + done); \
		run = FOLDED == 1 ? (to) - done : min((to) - done, (size_t)(LENGTH(0) - (begin + done) % LENGTH(0))); \
		for (size_t i = done; i < done + run; i++) { \
			acc x = ELEMENT(MOVED(head, STEP0, i - done)); \
			statement; \
		} \
	}
#define AT(i) ELEMENT(MOVED(first, STEP0, i))

// A part is at most a tile.
KERNEL array_reduce(PARAMETERS)
{
	BUNDLE(get_group_id(0));
	size_t count = end - begin;
	for (uint row = 0; row < rows; row++) {
		FIND_LINE(line, first_line + row);
#ifdef SCORE
		// It finds the first section with the best score, and then the place of that score in it. Each inner loop
		// looks for an extreme of integers, which stays in vector registers.
		FIND(first, line, begin);
		SCORE best = SCORE_OF(AT(0));
		size_t section = 0;
		for (size_t next = 0; next < count; next += SECTION) {
			SCORE before = best;
			EACH_ELEMENT(next, min(next + SECTION, count),
				SCORE score = SCORE_OF(x); best = score > best ? score : best)
			section = best > before ? next : section;
		}
		uint winner = TILE;
		EACH_ELEMENT(section, min(section + SECTION, count),
			uint at = SCORE_OF(x) == best ? (uint)i : TILE; winner = at < winner ? at : winner)
		FIND(found, line, begin + winner);
		DELIVER(line, TOTAL_OF(row), ELEMENT(found));
#else
		acc all[TILE], pairs[TILE / 2];
		size_t live = count;
		if (FOLDED == 1 && !MAPPED && count % 4 == 0) {
			// These are the first two halvings, which then overlap with the wait for memory.
			FIND(first, line, begin);
			live = count / 4;
			for (size_t i = 0; i < live; i++)
				all[i] = COMBINE(COMBINE(AT(4 * i), AT(4 * i + 1)), COMBINE(AT(4 * i + 2), AT(4 * i + 3)));
		} else {
			EACH_ELEMENT(0, count, all[i] = x)
		}
		while (live > 1) {
			HALVE(all, pairs);
			HALVE(pairs, all);
		}
		DELIVER(line, TOTAL_OF(row), all[0]);
#endif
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
