// What the kernels that reduce and scan have in common. They see their walk as lines. The first FOLDED dimensions run
// along a line, and the others lead from line to line. Each line is cut into parts, which are folded independently.
// The operator is only given neighbours, left one first, so it needs no identity and need not commute.
//
// The generator defines, beside FOLDED and the shape of the work:
//
//   FINISHED(total)  the result for the total of a whole line
//   MAPPED           whether elements are computed, and not just loaded
//   SCORE_OF(total)  a SCORE, if all that the operator does is to pick the first total with the highest
//
// The settings are:
//
//   length, lines    the elements of a line, and the number of lines
//   stretch, parts   the elements of a part, and the parts of a line
//   bundle, items    how many lines a work-group or a work-item has, and how many such bundles there are
//   packed           whether LOAD may start at any multiple of LANES along a line
//   last             whether a line's total gives its result, or else goes to totals

// FIND_LINE declares the place where line n starts.
#define FIND_LINE(name, n) \
	START(name); \
	ADVANCE(name, FOLDED, RANK, n)

// FIND declares the place of element i of a line.
#if FOLDED == 1
#define FIND(name, line, i) place name = MOVED(line, STEP0, i)
#else
#define FIND(name, line, i) \
	place name = COPY_OF(line); \
	ADVANCE(name, 0, FOLDED, i)
#endif

// DELIVER stores the total of a part, either as the result of its line or at an index of totals.
#ifdef SCAN
#define DELIVER(line, index, total) totals[index] = (total)
#else
#define DELIVER(line, index, total) \
	if (walk.last) \
		out[(line).at[0]] = STORED(FINISHED(total)); \
	else \
		totals[index] = (total)
#endif

// EMIT gives the scan up to and including the element at a place, whose own value was x.
#ifdef FILTER
// The limit holds even if the test answers otherwise than when it was counted.
#define EMIT(where, x, sum) if ((x) && (sum) <= totals[walk.parts - 1]) out[(sum) - 1] = in0[(where).at[1]]
#else
#define EMIT(where, x, sum) out[(where).at[0]] = STORED(sum)
#endif

// A GPU's work-item that runs past the end repeats the last element, and EXTEND drops it. With no branch between them,
// all its loads are under way at once. A function that is slow or has effects gets one round of one lane,
// and no repeat.
#define REPEATS (ROUNDS * LANES > 1)
#define EXTEND(sum, x, counts) \
	do { \
		acc extended = COMBINE(sum, x); \
		sum = (counts) ? extended : sum; \
	} while (0)

// BUNDLE starts a kernel whose work-group has one part of some lines: so many rows from first_line. The totals of a
// line's parts are neighbours.
#define BUNDLE(group) \
	natural band = walk.parts == 1 ? (group) : (natural)(group) / (natural)walk.parts; \
	position part = (group) - band * (natural)walk.parts, first_line = band * (natural)walk.bundle; \
	uint rows = min((position)walk.lines - first_line, (position)walk.bundle); \
	position begin = part * (position)walk.stretch, end = min(begin + (position)walk.stretch, (position)walk.length)
#define TOTAL_OF(row) ((first_line + (position)(row)) * (position)walk.parts + part)
