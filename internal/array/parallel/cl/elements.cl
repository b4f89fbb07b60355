// The parameters of every kernel that computes elements from operands, and the index expressions that find those.
// A track is the result, which is track 0, or an operand that is an array or a counter. Before this, the generator
// defines:
//
//   TRACKS, RANK    how many tracks and dimensions the walk has
//   POSITION        int, or long where an int would not do
//   SETTINGS        the names of more numbers, for the kernel at hand
//   STEP0 to STEP2  a step along one of the innermost dimensions, as a place, with what is known of it as constants
//   MOVED(from, step, times)  the place that is so many steps on
//   OPERANDS        more parameters: the operands, what the functions capture, and for a fold the tiles' totals
//   ELEMENT(where)  the element at a place, an item
//   LOAD_PACKS      for LOAD, after which LANE(l) is the element l steps on along dimension 0
//   COMBINE(a, b)   for values of the type acc
//   ZERO            an acc that only stands where there is none
//   STORED(x)       x as it lies in the output, an OUT

typedef POSITION position;
typedef JOIN(u, POSITION) natural;

// A place is a position on each track.
typedef struct {
	position at[TRACKS];
} place;

// These are one argument, since each adds to the cost of a launch. Dimension 0 is the innermost.
typedef struct {
	long starts[TRACKS];
	struct {
		long length, steps[TRACKS];
	} dims[RANK];
	long SETTINGS;
} layout;

#define PARAMETERS layout walk, global OUT *out OPERANDS
#define LENGTH(d) ((position)walk.dims[d].length)

// START declares the place of the first element.
#define START(name) \
	place name; \
	UNROLLED for (int track = 0; track < TRACKS; track++) \
		name.at[track] = walk.starts[track]

// COPY_OF copies a place track by track. Rusticl miscompiles an unrolled loop that copies a struct whole.
#define COPY_OF(where) MOVED(where, STEP0, 0)

// ADVANCE moves a place on to the n-th turn of the nested loops over the dimensions from first up to end.
#define ADVANCE(where, first, end, n) \
	do { \
		natural rest = (n); \
		UNROLLED for (int d = (first); d < (end); d++) { \
			natural outer = d == (end) - 1 ? 0 : rest / (natural)LENGTH(d); \
			position index = rest - outer * LENGTH(d); \
			UNROLLED for (int track = 0; track < TRACKS; track++) \
				where.at[track] += index * (position)walk.dims[d].steps[track]; \
			rest = outer; \
		} \
	} while (0)

// LOAD loads a pack of each array that has neighbours along dimension 0, from a place where those are aligned.
#define LOAD(where) \
	place loaded = COPY_OF(where); \
	LOAD_PACKS
