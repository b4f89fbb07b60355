// SCAN_GROUP combines the x of each work-item with those of so many before it. It leaves each one's result in x, and
// points scanned at them all. sums has room for 2 * GROUP. There must be a barrier before its next use.
#define SCAN_GROUP(sums, scanned, x, earlier) \
	local acc *scanned = sums; \
	scanned[me] = x; \
	SYNC; \
	UNROLLED for (uint step = 1, side = GROUP; step < GROUP; step *= 4, side = GROUP - side) { \
		UNROLLED for (uint back = step; back < 4 * step; back += step) \
			if (back <= (earlier)) \
				x = COMBINE(scanned[me - back], x); \
		scanned = sums + side; \
		scanned[me] = x; \
		SYNC; \
	}
