// The radix sort for a GPU. A work-group has a work-item for each digit. It sorts a tile at a time in local memory, so
// that it writes runs of keys. Each work-item holds ROUNDS keys of a tile.

#define TILE (GROUP * ROUNDS)

KERNEL count_digits(PARAMETERS)
{
	ENTER_SPAN;
	local uint seen[DIGITS];
	uint me = get_local_id(0);
	seen[me] = 0;
	SYNC;
	for (; end - first >= TILE; first += TILE) {
		global const word *from = keys_in + first + me;
		word keys[ROUNDS];
		UNROLLED for (int r = 0; r < ROUNDS; r++)
			keys[r] = from[r * GROUP];
		UNROLLED for (int r = 0; r < ROUNDS; r++)
			atomic_inc(&seen[DIGIT(FIRST_PASS ? key_of(keys[r], p.flip) : keys[r])]);
	}
	for (ulong i = first + me; i < end; i += GROUP)
		atomic_inc(&seen[DIGIT(FIRST_PASS ? key_of(keys_in[i], p.flip) : keys_in[i])]);
	SYNC;
	counts[span * DIGITS + me] = seen[me];
}

// add_counts makes running totals of each digit's counts along a row. p.lanes work-items share the spans of a digit,
// so a row takes that many work-groups. Each has a batch of loads under way at once.
#define BATCH 16
KERNEL add_counts(PARAMETERS)
{
	local position totals[GROUP];
	uint me = get_local_id(0), lanes = p.lanes, digits = GROUP / lanes, lane = me / digits;
	uint each = CEIL_DIV((uint)p.spans, lanes), first = lane * each, end = min(first + each, (uint)p.spans);
	counts += get_group_id(0) / lanes * p.spans * DIGITS + get_group_id(0) % lanes * digits + me % digits;
	position sum = 0, batch[BATCH];
	for (uint span = first; span < end; span += BATCH)
		UNROLLED for (uint i = 0; i < BATCH; i++)
			sum += span + i < end ? counts[(span + i) * DIGITS] : 0;
	totals[me] = sum;
	SYNC;
	sum = 0;
	for (uint before = me % digits; before < me; before += digits)
		sum += totals[before];
	for (uint span = first; span < end; span += BATCH) {
		UNROLLED for (uint i = 0; i < BATCH; i++)
			batch[i] = span + i < end ? counts[(span + i) * DIGITS] : 0;
		UNROLLED for (uint i = 0; i < BATCH; i++) {
			sum += batch[i];
			if (span + i < end)
				counts[(span + i) * DIGITS] = sum;
		}
	}
}

// A team is 32 work-items, which rank 32 neighbouring keys in each round. On NVIDIA's GPUs it is a warp.
#define TEAM 32
#define TEAMS (GROUP / TEAM)
#if PTX
#define SYNC_TEAM asm volatile("bar.warp.sync -1;" ::: "memory")
#else
#define SYNC_TEAM SYNC
#endif

// peers_of has a bit for each member of the team whose digit is this one's. Without PTX they meet in marks, which is
// all zeros between rounds.
INLINE uint peers_of(uint digit, uint lane, local uint *marks)
{
#if PTX
	uint peers = ~0u;
	UNROLLED for (uint bit = 1; bit < DIGITS; bit *= 2) {
		uint alike;
		asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1;"
			"@!set not.b32 %0, %0; }" : "=r"(alike) : "r"(digit & bit));
		peers &= alike;
	}
	return peers;
#else
	atomic_or(&marks[digit], 1u << lane);
	SYNC_TEAM;
	return marks[digit];
#endif
}

// sum_before adds up x over the work-items before this one, in runs of RUN and then over those runs.
#define RUN 16
INLINE position sum_before(position x, uint me, local position *sums)
{
	position sum = 0;
#if PTX
	if (sizeof x == sizeof(uint)) { // here a run is a warp, which needs no memory
		uint running = x;
		UNROLLED for (uint step = 1; step < TEAM; step *= 2)
			asm volatile("{ .reg .pred found; .reg .u32 other; shfl.sync.up.b32 other|found, %0, %1, 0, -1;"
				"@found add.u32 %0, %0, other; }" : "+r"(running) : "r"(step));
		if (me % TEAM == TEAM - 1)
			sums[me / TEAM] = running;
		SYNC;
		UNROLLED for (uint team = 0; team < TEAMS - 1; team++)
			running += team < me / TEAM ? sums[team] : 0;
		return running - x;
	}
#endif
	sums[me] = x;
	SYNC;
	UNROLLED for (uint i = 0; i < RUN - 1; i++)
		sum += i < me % RUN ? sums[me / RUN * RUN + i] : 0;
	if (me % RUN == RUN - 1)
		sums[GROUP + me / RUN] = sum + x;
	SYNC;
	UNROLLED for (uint i = 0; i < GROUP / RUN - 1; i++)
		sum += i < me / RUN ? sums[GROUP + i] : 0;
	return sum;
}

KERNEL place_digits(PARAMETERS)
{
	ENTER_SPAN;
	local word sorted[TILE];
	local position sorted_origins[CARRY ? TILE : 1];
	local ushort seen[TEAMS][DIGITS];
	local uint marks[TEAMS][PTX ? 1 : DIGITS];
	local position sums[GROUP + GROUP / RUN], offsets[DIGITS];
	uint me = get_local_id(0), team = me / TEAM, lane = me % TEAM, mine = team * TEAM * ROUNDS + lane;

	// next is where the next key goes whose digit is this work-item's number.
	position next = sum_before(counts[(p.spans - 1) * DIGITS + me], me, sums);
	if (span > 0)
		next += counts[(span - 1) * DIGITS + me];
	if (!PTX)
		for (uint d = lane; d < DIGITS; d += TEAM)
			marks[team][d] = 0;

	for (; first < end; first += TILE) {
		// The last tile is filled up with keys that stay at its end.
		int count = min(end - first, (position)TILE), readable = count - mine, writable = count - me;
		uint ranks[ROUNDS];
		global const word *from = keys_in + first + mine;
		word keys[ROUNDS];
		UNROLLED for (int r = 0; r < ROUNDS; r++)
			keys[r] = r * TEAM < readable ? from[r * TEAM] : LAST_KEY;
		if (FIRST_PASS)
			UNROLLED for (int r = 0; r < ROUNDS; r++)
				keys[r] = r * TEAM < readable ? key_of(keys[r], p.flip) : LAST_KEY;

		// A key's rank is how many before it in its team have its digit.
		UNROLLED for (uint d = 0; d < DIGITS; d += TEAM)
			seen[team][d + lane] = 0;
		SYNC_TEAM;
		UNROLLED for (int r = 0; r < ROUNDS; r++) {
			uint digit = DIGIT(keys[r]), peers = peers_of(digit, lane, marks[team]);
			ranks[r] = seen[team][digit] + popcount(peers & ((1u << lane) - 1));
			SYNC_TEAM;
			if (peers >> lane == 1) { // the last of them
				seen[team][digit] = ranks[r] + 1;
				if (!PTX)
					marks[team][digit] = 0;
			}
			SYNC_TEAM;
		}
		position origins[ROUNDS];
		if (CARRY)
			UNROLLED for (int r = 0; r < ROUNDS; r++)
				origins[r] = FIRST_PASS || r * TEAM >= readable ? first + mine + r * TEAM :
					(origins_in + row_start + first + mine)[r * TEAM];
		SYNC;

		// The teams' counts become the places in the tile at which their runs of each digit start.
		uint in_team[TEAMS], total = 0;
		UNROLLED for (uint t = 0; t < TEAMS; t++) {
			in_team[t] = seen[t][me];
			total += in_team[t];
		}
		uint start = sum_before(total, me, sums);
		offsets[me] = next - start;
		next += total;
		UNROLLED for (uint t = 0; t < TEAMS; t++) {
			seen[t][me] = start;
			start += in_team[t];
		}
		SYNC;
		UNROLLED for (int r = 0; r < ROUNDS; r++) {
			uint place = seen[team][DIGIT(keys[r])] + ranks[r];
			sorted[place] = keys[r];
			if (CARRY)
				sorted_origins[place] = origins[r];
		}
		SYNC;

#define WRITE(statement) \
		UNROLLED for (int r = 0; r < ROUNDS; r++) { \
			uint i = r * GROUP + me; \
			word key = sorted[i]; \
			position to = offsets[DIGIT(key)] + i; \
			if (r * GROUP < writable) { \
				statement; \
			} \
		}
		if (LAST_PASS && CARRY) {
			WRITE((indices + row_start)[to] = sorted_origins[i]);
		} else if (LAST_PASS) {
			WRITE((keys_out + row_start)[to] = element_of(key, p.flip));
		} else {
			WRITE((keys_out + row_start)[to] = key; if (CARRY) (origins_out + row_start)[to] = sorted_origins[i]);
		}
	}
}
