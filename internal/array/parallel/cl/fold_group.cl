// Reduce and scan for a GPU. A work-group loads its tile in ROUNDS rounds, with neighbours loading neighbouring
// packs. The packs' totals then change hands in local memory, so that each work-item has a run of them in order.
// The operator is never given anything but neighbours, left one first, so it needs no identity and need not commute.

#define PACKS (GROUP * ROUNDS)
#define TILE (PACKS * LANES)
#define RUN (ROUNDS < 8 ? 8 : ROUNDS)
#define SLOT(p) ((p) + (p) / 32) // spreads the runs over the banks

KERNEL array_reduce(PARAMETERS)
{
	FLAT;
	local acc packs[SLOT(PACKS)];
	uint me = get_local_id(0);
	ulong first = get_group_id(0) * (ulong)TILE;
	uint count = min(n - first, (ulong)TILE), live = (count + LANES - 1) / LANES;
	if (aligned && count == TILE) {
		UNROLLED for (uint r = 0; r < ROUNDS; r++) {
			uint p = r * GROUP + me;
			LOAD(AT(first + p * LANES));
			acc sum = LANE(0);
			UNROLLED for (uint l = 1; l < LANES; l++)
				sum = COMBINE(sum, LANE(l));
			packs[SLOT(p)] = sum;
		}
	} else {
		for (uint p = me; p < live; p += GROUP) {
			acc sum = ELEMENT(AT(first + p * LANES));
			UNROLLED for (uint l = 1; l < LANES; l++)
				if (p * LANES + l < count)
					sum = COMBINE(sum, ELEMENT(AT(first + p * LANES + l)));
			packs[SLOT(p)] = sum;
		}
	}
	acc sum = ZERO;
	for (uint most = PACKS; most > 1; most = (most + RUN - 1) / RUN) {
		SYNC;
		if (me * RUN < live) {
			sum = packs[SLOT(me * RUN)];
			UNROLLED for (uint r = 1; r < RUN; r++)
				if (me * RUN + r < live)
					sum = COMBINE(sum, packs[SLOT(me * RUN + r)]);
		}
		SYNC;
		packs[SLOT(me)] = sum;
		live = (live + RUN - 1) / RUN;
	}
	if (me == 0)
		totals[get_group_id(0)] = sum;
}

#ifdef SCAN
KERNEL array_scan(PARAMETERS)
{
	FLAT;
	local acc packs[SLOT(PACKS)], sums[2 * GROUP];
	uint me = get_local_id(0);
	// The last tiles go first, while array_reduce has left them in the cache.
	size_t tile = get_num_groups(0) - 1 - get_group_id(0);
	ulong first = tile * (ulong)TILE;
	uint count = min(n - first, (ulong)TILE), live = (count + LANES - 1) / LANES;
	bool whole = aligned && count == TILE;

	item x[ROUNDS][LANES];
	if (whole) {
		UNROLLED for (uint r = 0; r < ROUNDS; r++) {
			LOAD(AT(first + (r * GROUP + me) * LANES));
			UNROLLED for (uint l = 0; l < LANES; l++)
				x[r][l] = LANE(l);
		}
	} else {
		UNROLLED for (uint r = 0; r < ROUNDS; r++)
			UNROLLED for (uint l = 0; l < LANES; l++) {
				uint i = (r * GROUP + me) * LANES + l;
				x[r][l] = i < count ? ELEMENT(AT(first + i)) : ZERO;
			}
	}
	UNROLLED for (uint r = 0; r < ROUNDS; r++) {
		uint p = r * GROUP + me;
		acc sum = x[r][0];
		UNROLLED for (uint l = 1; l < LANES; l++)
			if (p * LANES + l < count)
				sum = COMBINE(sum, x[r][l]);
		packs[SLOT(p)] = sum;
	}
	SYNC;

	// Each pack's total becomes that of the tile up to its end.
	uint run = me * ROUNDS;
	acc sum = packs[SLOT(run)];
	UNROLLED for (uint r = 1; r < ROUNDS; r++)
		if (run + r < live)
			packs[SLOT(run + r)] = sum = COMBINE(sum, packs[SLOT(run + r)]);
	SCAN_GROUP(sums, scanned, sum, (live + ROUNDS - 1) / ROUNDS);
	UNROLLED for (uint r = 0; r < ROUNDS; r++)
		if (me > 0 && run + r < live)
			packs[SLOT(run + r)] = COMBINE(scanned[me - 1], packs[SLOT(run + r)]);
	SYNC;

	acc before = tile > 0 ? totals[tile - 1] : ZERO;
	UNROLLED for (uint r = 0; r < ROUNDS; r++) {
		uint p = r * GROUP + me;
		acc in_tile = p > 0 ? packs[SLOT(p - 1)] : ZERO, upto[LANES];
		UNROLLED for (uint l = 0; l < LANES; l++)
			if (p * LANES + l < count) {
				in_tile = p + l > 0 ? COMBINE(in_tile, x[r][l]) : x[r][l];
				upto[l] = tile > 0 ? COMBINE(before, in_tile) : in_tile;
			}
#ifndef FILTER
		if (count == TILE) {
			PACK(OUT) result;
			UNROLLED for (uint l = 0; l < LANES; l++)
				result.lane[l] = STORED(upto[l]);
			STORE_PACK(OUT, result, out + first + p * LANES);
			continue;
		}
#endif
		UNROLLED for (uint l = 0; l < LANES; l++)
			if (p * LANES + l < count)
				EMIT(first + p * LANES + l, x[r][l], upto[l]);
	}
}
#endif
