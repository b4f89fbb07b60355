// Reduce and scan for a GPU, where lines are short, or where it is the lines that are neighbours in memory, as columns
// are. A work-item has one part of a line to itself, and its neighbours have the same part of the next lines. So the
// totals of those are neighbours too, and nothing is shared.

// Totals start anew in each block and each chapter, so that small floats are not added one by one to a large one.
#define BLOCK (ROUNDS * LANES)
#define CHAPTER (32 * BLOCK)
// What is left after the whole blocks goes in smaller ones, so that a short line has few repeats.
#define TAIL_ROUNDS (ROUNDS < 4 ? ROUNDS : 4)

// PART starts a kernel. Each part has so many work-items, among which this one is the turn-th.
#define PART(items) \
	natural id = get_global_id(0), part = walk.parts == 1 ? 0 : id / (natural)(items), turn = id - part * (items); \
	if (turn >= (items) || part >= walk.parts) \
		return; \
	position begin = part * (position)walk.stretch, end = min(begin + (position)walk.stretch, (position)walk.length)

// FOLD_BLOCK takes so many packs from element i on into the chapter of each row. counts(n) says whether the pack that
// starts at element n is inside the part.
#define FOLD_BLOCK(rounds, counts) \
	UNROLLED for (int row = 0; row < ROWS; row++) { \
		acc block = ZERO; \
		UNROLLED for (int r = 0; r < (rounds); r++) { \
			FIND(here, ROW(row), r == 0 || counts(i + r * LANES) ? i + r * LANES : i); \
			LOAD(here); \
			UNROLLED for (int l = 0; l < LANES; l++) \
				if (r + l == 0) \
					block = LANE(0); \
				else \
					EXTEND(block, LANE(l), r == 0 || counts(i + r * LANES)); \
		} \
		blocks[row] = block; \
	} \
	UNROLLED for (int row = 0; row < ROWS; row++) \
		chapters[row] = i > first ? COMBINE(chapters[row], blocks[row]) : blocks[row]
#define ALWAYS(n) true
#define BEFORE_STOP(n) ((n) < stop)

// With several LANES, lines are whole packs. With several ROWS, a work-item has so many lines along dimension 2, where
// some operand stays the same. The compiler sees that from STEP2, and loads it once for all of them.
KERNEL array_reduce(PARAMETERS)
{
#if ROWS == 1
#define ROW(row) line
	PART((natural)walk.lines);
	FIND_LINE(line, turn);
	natural number = turn;
	int repeated = 0;
#else
#define ROW(row) MOVED(line, STEP2, row)
	natural width = LENGTH(1), height = LENGTH(2), bands = (height + ROWS - 1) / ROWS;
	PART((natural)walk.items);
	natural y = turn / width, x = turn - y * width, plane = RANK == 3 ? 0 : y / bands, top = (y - plane * bands) * ROWS;
	// The last band moves up until it fits, and leaves the rows that it repeats to the one before.
	int repeated = top - min(top, height - ROWS);
	top -= repeated;
	START(line);
	line = MOVED(MOVED(line, STEP1, x), STEP2, top);
	ADVANCE(line, 3, RANK, plane);
	natural number = (plane * height + top) * width + x;
#endif
	acc sums[ROWS], chapters[ROWS], blocks[ROWS];
	UNROLLED for (int row = 0; row < ROWS; row++)
		sums[row] = chapters[row] = ZERO;
	for (position first = begin; first < end; first += CHAPTER) {
		position i = first, stop = min(first + CHAPTER, end);
		_Pragma("unroll 1") for (; i + BLOCK <= stop; i += BLOCK) {
			FOLD_BLOCK(ROUNDS, ALWAYS);
		}
#if ROUNDS > 1
		_Pragma("unroll 1") for (; i < stop; i += TAIL_ROUNDS * LANES) {
			FOLD_BLOCK(TAIL_ROUNDS, BEFORE_STOP);
		}
#endif
		UNROLLED for (int row = 0; row < ROWS; row++)
			sums[row] = first > begin ? COMBINE(sums[row], chapters[row]) : chapters[row];
	}
	UNROLLED for (int row = 0; row < ROWS; row++)
		if (row >= repeated) {
			DELIVER(ROW(row), part * (natural)walk.lines + number + row * (natural)LENGTH(FOLDED), sums[row]);
		}
}

#ifdef SCAN
// STORE_LANES stores the running totals of a pack, at once if the result has neighbours along a line.
#if LANES == 1
#define STORE_LANES(here, upto) out[(here).at[0]] = STORED(upto[0])
#else
#define STORE_LANES(here, upto) \
	PACK(OUT) result; \
	UNROLLED for (int l = 0; l < LANES; l++) \
		result.lane[l] = STORED(upto[l]); \
	if (STEP0.at[0] == 1) \
		STORE_PACK(OUT, result, out + (here).at[0]); \
	else \
		UNROLLED for (int l = 0; l < LANES; l++) \
			out[(here).at[0] + l * STEP0.at[0]] = result.lane[l]
#endif

// SCAN_BLOCK loads all its elements before it stores any, since the compiler cannot know that they are apart.
#define SCAN_BLOCK(rounds, counts) \
	item x[rounds][LANES]; \
	UNROLLED for (int r = 0; r < (rounds); r++) { \
		FIND(here, line, r == 0 || counts(i + r * LANES) ? i + r * LANES : i); \
		LOAD(here); \
		UNROLLED for (int l = 0; l < LANES; l++) \
			x[r][l] = LANE(l); \
	} \
	acc block = x[0][0], upto[LANES]; \
	UNROLLED for (int r = 0; r < (rounds); r++) { \
		UNROLLED for (int l = 0; l < LANES; l++) { \
			if (r + l > 0) \
				block = COMBINE(block, x[r][l]); \
			upto[l] = i > 0 ? COMBINE(before, block) : block; \
		} \
		FIND(here, line, i + r * LANES); \
		if (counts(i + r * LANES)) { \
			STORE_LANES(here, upto); \
		} \
	} \
	before = upto[LANES - 1]

// It has one row.
KERNEL array_scan(PARAMETERS)
{
	PART((natural)walk.lines);
	FIND_LINE(line, turn);
	acc before = part > 0 ? totals[id - (natural)walk.lines] : ZERO;
	position i = begin, stop = end;
	_Pragma("unroll 1") for (; i + BLOCK <= stop; i += BLOCK) {
		SCAN_BLOCK(ROUNDS, ALWAYS);
	}
#if ROUNDS > 1
	_Pragma("unroll 1") for (; i < stop; i += TAIL_ROUNDS * LANES) {
		SCAN_BLOCK(TAIL_ROUNDS, BEFORE_STOP);
	}
#endif
}
#endif
