// Reduce and scan for a GPU, where the neighbours in a line are neighbours in memory. A work-group loads its tile in
// ROUNDS rounds, with neighbours loading neighbouring packs. The packs' totals then change hands in local memory, so
// that each work-item has a run of them in order. Short lines share a tile, where each has a row of span packs.

#define PACKS (GROUP * ROUNDS)
#define TILE (PACKS * LANES)
#define RUN (ROUNDS < 8 ? 8 : ROUNDS)
#define SLOT(p) ((p) + (p) / 32) // spreads the runs over the banks

// The bundle is a power of two. SINGLE promises that it is 1, which saves most of the arithmetic on indices.
#define SPAN uint shift = clz((uint)walk.bundle) - clz((uint)PACKS), span = SINGLE ? PACKS : 1 << shift
#define ROW(p) (SINGLE ? 0 : (p) >> shift)
#define COLUMN(p) (SINGLE ? (p) : (p) & (span - 1))
#define IS_LIVE(p) (ROW(p) < rows && COLUMN(p) < live)

// FIND_PACK declares the line of pack p, and the index i in the tile's row of its first element. A pack that lies
// outside repeats the nearest.
#define FIND_PACK(p) \
	FIND_LINE(line, first_line + min(ROW(p), rows - 1)); \
	uint i = min(COLUMN(p), live - 1) * LANES

KERNEL array_reduce(PARAMETERS)
{
	local acc packs[SLOT(PACKS)];
	uint me = get_local_id(0);
	BUNDLE(get_group_id(0));
	SPAN;
	uint count = end - begin, live = (count + LANES - 1) / LANES;
	if (LANES == 1 || (walk.packed && count % LANES == 0)) {
		UNROLLED for (uint r = 0; r < ROUNDS; r++) {
			uint p = r * GROUP + me;
			if (REPEATS || IS_LIVE(p)) {
				FIND_PACK(p);
				FIND(here, line, begin + i);
				LOAD(here);
				acc sum = LANE(0);
				UNROLLED for (uint l = 1; l < LANES; l++)
					sum = COMBINE(sum, LANE(l));
				packs[SLOT(p)] = sum;
			}
		}
	} else {
		_Pragma("unroll 4") for (uint r = 0; r < ROUNDS; r++) {
			uint p = r * GROUP + me;
			FIND_PACK(p);
			FIND(first, line, begin + i);
			acc sum = ELEMENT(first);
			UNROLLED for (uint l = 1; l < LANES; l++) {
				FIND(here, line, begin + min(i + l, count - 1));
				EXTEND(sum, ELEMENT(here), i + l < count);
			}
			packs[SLOT(p)] = sum;
		}
	}

	// At each level, a pack takes in the totals of those that follow it within its reach.
	UNROLLED for (uint stride = 1; stride < PACKS; stride *= RUN) {
		SYNC;
		uint reach = min(stride * RUN, span);
		for (uint p = me * reach; stride < span && p < PACKS; p += GROUP * reach) {
			if (!IS_LIVE(p))
				continue;
			acc sum = packs[SLOT(p)];
			if (stride * RUN <= PACKS && COLUMN(p) + (RUN - 1) * stride < live) {
				UNROLLED for (uint r = 1; r < RUN; r++)
					sum = COMBINE(sum, packs[SLOT(p + r * stride)]);
			} else {
				_Pragma("unroll 1") for (uint step = stride; COLUMN(p) + step < live; step += stride)
					sum = COMBINE(sum, packs[SLOT(p + step)]);
			}
			packs[SLOT(p)] = sum;
		}
	}
	SYNC;
	for (uint row = me; row < rows; row += GROUP) {
		FIND_LINE(line, first_line + row);
		DELIVER(line, TOTAL_OF(row), packs[SLOT(row << shift)]);
	}
}

#ifdef SCAN
// A span has at least ROUNDS packs. A part that is longer than a tile is the only row of its work-group.
KERNEL array_scan(PARAMETERS)
{
	local acc packs[SLOT(PACKS)], sums[2 * GROUP];
	uint me = get_local_id(0);
	// The last tiles go first, while array_reduce has left them in the cache.
	size_t group = get_num_groups(0) - 1 - get_group_id(0);
	BUNDLE(group);
	SPAN;
	acc before = part > 0 ? totals[TOTAL_OF(0) - 1] : ZERO;
	for (position first = begin; first < end; first += TILE) {
		uint count = min(end - first, (position)TILE), live = (count + LANES - 1) / LANES;
		bool whole = LANES == 1 || (walk.packed && count % LANES == 0);

		item x[ROUNDS][LANES];
		if (whole) {
			UNROLLED for (uint r = 0; r < ROUNDS; r++)
				if (REPEATS || IS_LIVE(me)) {
					FIND_PACK(r * GROUP + me);
					FIND(here, line, first + i);
					LOAD(here);
					UNROLLED for (uint l = 0; l < LANES; l++)
						x[r][l] = LANE(l);
				} else {
					x[r][0] = ZERO;
				}
		} else {
			UNROLLED for (uint r = 0; r < ROUNDS; r++) {
				FIND_PACK(r * GROUP + me);
				UNROLLED for (uint l = 0; l < LANES; l++) {
					FIND(here, line, first + min(i + l, count - 1));
					x[r][l] = ELEMENT(here);
				}
			}
		}
		// The total of a line's last pack is of no use, so it may take in repeats.
		UNROLLED for (uint r = 0; r < ROUNDS; r++) {
			acc sum = x[r][0];
			UNROLLED for (uint l = 1; l < LANES; l++)
				sum = COMBINE(sum, x[r][l]);
			packs[SLOT(r * GROUP + me)] = sum;
		}
		// In a scan in place, a repeat has read what another work-item is about to write.
		barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

		// Each pack's total becomes that of its row up to its end.
		uint run = me * ROUNDS, earlier_runs = IS_LIVE(run) ? COLUMN(run) / ROUNDS : 0;
		acc sum = packs[SLOT(run)];
		UNROLLED for (uint r = 1; r < ROUNDS; r++)
			packs[SLOT(run + r)] = sum = COMBINE(sum, packs[SLOT(run + r)]);
		SCAN_GROUP(sums, scanned, sum, earlier_runs);
		UNROLLED for (uint r = 0; r < ROUNDS; r++)
			if (earlier_runs > 0)
				packs[SLOT(run + r)] = COMBINE(scanned[me - 1], packs[SLOT(run + r)]);
		SYNC;

		UNROLLED for (uint r = 0; r < ROUNDS; r++) {
			uint p = r * GROUP + me;
			if (!IS_LIVE(p))
				continue;
			FIND_PACK(p);
			acc in_tile = i > 0 ? packs[SLOT(p - 1)] : ZERO, upto[LANES];
			UNROLLED for (uint l = 0; l < LANES; l++) {
				if (LANES == 1)
					in_tile = packs[SLOT(p)];
				else
					in_tile = l > 0 || i > 0 ? COMBINE(in_tile, x[r][l]) : x[r][l];
				upto[l] = first > 0 ? COMBINE(before, in_tile) : in_tile;
			}
#if LANES > 1 && !defined(FILTER)
			if (whole && STEP0.at[0] == 1) {
				PACK(OUT) result;
				UNROLLED for (uint l = 0; l < LANES; l++)
					result.lane[l] = STORED(upto[l]);
				FIND(here, line, first + i);
				STORE_PACK(OUT, result, out + here.at[0]);
				continue;
			}
#endif
			UNROLLED for (uint l = 0; l < LANES; l++)
				if (i + l < count) {
					FIND(here, line, first + i + l);
					EMIT(here, x[r][l], upto[l]);
				}
		}
		if (first + TILE < end)
			before = first > 0 ? COMBINE(before, packs[SLOT(PACKS - 1)]) : packs[SLOT(PACKS - 1)];
		SYNC;
	}
}
#endif
