// A sweep goes once over n elements in order. Each work-group has a stretch of them, which it takes in batches: a
// work-item first loads BATCH elements and then uses them, so that several loads are under way at once.
#define BATCH 8

#define FOR_BATCHES(n) \
	for (long end = (n), span = CEIL_DIV(end, get_num_groups(0) * GROUP * BATCH) * GROUP * BATCH, \
		first = get_group_id(0) * span + get_local_id(0), stop = min(end, (long)(get_group_id(0) + 1) * span); \
		first < stop; first += GROUP * BATCH)

// IN_BATCH runs a statement for each of a work-item's elements in the batch. It is the b-th of those, and element i.
#define IN_BATCH(statement) \
	UNROLLED for (int b = 0; b < BATCH; b++) { \
		long i = first + b * GROUP; \
		if (b * GROUP < (int)min(stop - first, (long)GROUP * BATCH)) { \
			statement; \
		} \
	}

