// Reduce and scan for a CPU, where lines are short, or where it is the lines that are neighbours in memory, as columns
// are. A work-group is one work-item, which has one part of a bundle of neighbouring lines. Its innermost loops go
// from line to line, so compilers vectorize them whatever the operator is. The totals of those lines are neighbours.

// Totals start anew in each block, so that small floats are not added one by one to a large one.
#define BLOCK 32

// PART starts a kernel. It has count lines, the first of which has this number and starts at the place line. BESIDE is
// the place so many lines on from another.
#define PART \
	natural part = get_group_id(0) / walk.items, turn = get_group_id(0) - part * walk.items; \
	natural width = LENGTH(FOLDED), bundles = (width + walk.bundle - 1) / walk.bundle; \
	natural left = turn % bundles * walk.bundle, number = turn / bundles * width + left; \
	size_t count = min(width - left, (natural)walk.bundle); \
	position begin = part * walk.stretch, end = min(begin + (position)walk.stretch, (position)walk.length); \
	FIND_LINE(line, number); \
	place across = {{0}}; \
	ADVANCE(across, FOLDED, FOLDED + 1, 1)
#if FOLDED == 1
#define BESIDE(where, x) MOVED(where, STEP1, x)
#else
#define BESIDE(where, x) MOVED(where, across, x)
#endif
#define EACH_LINE for (size_t x = 0; x < count; x++)

KERNEL array_reduce(PARAMETERS)
{
	PART;
	acc sums[ROUNDS], later[ROUNDS];
	for (position first = begin; first < end; first += BLOCK) {
		acc *blocks = first == begin ? sums : later;
		FIND(head, line, first);
		EACH_LINE
			blocks[x] = ELEMENT(BESIDE(head, x));
		for (position i = first + 1; i < min(first + BLOCK, end); i++) {
			FIND(here, line, i);
			EACH_LINE
				blocks[x] = COMBINE(blocks[x], ELEMENT(BESIDE(here, x)));
		}
		if (first > begin)
			EACH_LINE
				sums[x] = COMBINE(sums[x], later[x]);
	}
	EACH_LINE {
		DELIVER(BESIDE(line, x), part * walk.lines + number + x, sums[x]);
	}
}

#ifdef SCAN
KERNEL array_scan(PARAMETERS)
{
	PART;
	acc before[ROUNDS], blocks[ROUNDS];
	EACH_LINE
		before[x] = blocks[x] = part > 0 ? totals[(part - 1) * walk.lines + number + x] : ZERO;
	for (position first = begin; first < end; first += BLOCK) {
		for (position i = first; i < min(first + BLOCK, end); i++) {
			FIND(here, line, i);
			EACH_LINE {
				item own = ELEMENT(BESIDE(here, x));
				blocks[x] = i > first ? COMBINE(blocks[x], own) : own;
				EMIT(BESIDE(here, x), own, first > 0 ? COMBINE(before[x], blocks[x]) : blocks[x]);
			}
		}
		EACH_LINE
			before[x] = first > 0 ? COMBINE(before[x], blocks[x]) : blocks[x];
	}
}
#endif
