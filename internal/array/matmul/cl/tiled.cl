// The product for a GPU. A work-group computes a tile of TILE by TILE. It walks along k in slices of DEPTH, which it
// holds in local memory, and fetches the next slice into registers while it multiplies this one.
// A work-item keeps ROWS by COLUMNS sums. The host also defines:
//
//   LANES, vector         how many numbers one instruction can move, and a type of that size
//   A_ALONG_K, B_ALONG_K  whether neighbours in memory are neighbours along k, rather than across the lines
//   A_WIDTH, B_WIDTH      LANES if the operand can be loaded in whole aligned packs, and else 1
//   TENSOR                whether doubles are multiplied by NVIDIA's tensor cores

typedef union {
	vector whole;
	number lane[LANES];
} pack;

// A slice has a row for each k. The padding spreads a column over the banks.
#define PITCH (TILE + (TENSOR ? 4 : LANES))
#define SLICE (DEPTH * PITCH)

// The work-items cover a slice of the operand X in so many turns. In the first, each is at LINE(X) and K(X).
#define TURNS(X) (TILE * DEPTH / X##_WIDTH / GROUP)
#define SIDE_BY_SIDE(X) ((X##_ALONG_K ? DEPTH : TILE) / X##_WIDTH)
#define LINE(X) (X##_ALONG_K ? me / SIDE_BY_SIDE(X) : me % SIDE_BY_SIDE(X) * X##_WIDTH)
#define K(X) (X##_ALONG_K ? me % SIDE_BY_SIDE(X) * X##_WIDTH : me / SIDE_BY_SIDE(X))
#define LINE_STEP(X) (X##_ALONG_K ? GROUP / SIDE_BY_SIDE(X) : 0)
#define K_STEP(X) (X##_ALONG_K ? 0 : GROUP / SIDE_BY_SIDE(X))

// FETCH loads a work-item's part of the next slice, with zeros beyond the edges. left is what remains of k.
#define FETCH(x, X, left) \
	UNROLLED for (int turn = 0; turn < TURNS(X); turn++) { \
		global const x##_type *from = x + turn * (LINE_STEP(X) * p.x.line + K_STEP(X) * p.x.k); \
		bool inside = turn * LINE_STEP(X) < x##_lines && turn * K_STEP(X) < (left) - (int)K(X); \
		if (X##_WIDTH > 1) \
			x##_next[turn].whole = inside ? *(global const vector *)from : (vector)0; \
		else \
			x##_next[turn].lane[0] = inside ? load_##x(from) : (number)0; \
	} \
	x += DEPTH * p.x.k

// DEPOSIT puts what was fetched into a slice.
#define DEPOSIT(x, X, slice) \
	UNROLLED for (int turn = 0; turn < TURNS(X); turn++) { \
		local number *to = (slice) + (K(X) + turn * K_STEP(X)) * PITCH + LINE(X) + turn * LINE_STEP(X); \
		if (X##_WIDTH > 1 && !X##_ALONG_K) \
			*(local vector *)to = x##_next[turn].whole; \
		else \
			UNROLLED for (int l = 0; l < X##_WIDTH; l++) \
				to[l * PITCH] = x##_next[turn].lane[l]; \
	}

// ROW and COLUMN say where in the tile a work-item's sums belong. Columns come in packs.
#if TENSOR

// A warp has a rectangle, and the instruction dictates which of its sums each lane holds.
#define WARPS_ACROSS (TILE / (4 * COLUMNS))
#define ROW(i) (me / 32 / WARPS_ACROSS * 8 * ROWS + me % 32 / 4 + (i) * 8)
#define WARP_LEFT (me / 32 % WARPS_ACROSS * 4 * COLUMNS)
#define COLUMN(j) (WARP_LEFT + me % 4 * 2 + (j) / 2 * 8)

INLINE void multiply_slices(number sums[ROWS][COLUMNS], local const number *as, local const number *bs, uint me)
{
	UNROLLED for (int first = 0; first < DEPTH; first += 4) {
		uint at = (first + me % 4) * PITCH;
		double x[ROWS], y[COLUMNS / 2];
		UNROLLED for (int i = 0; i < ROWS; i++)
			x[i] = as[at + ROW(i)];
		UNROLLED for (int j = 0; j < COLUMNS / 2; j++)
			y[j] = bs[at + WARP_LEFT + me % 32 / 4 + j * 8];
		UNROLLED for (int i = 0; i < ROWS; i += 2)
			UNROLLED for (int j = 0; j < COLUMNS; j += 2)
				asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
					: "+d"(sums[i][j]), "+d"(sums[i][j + 1]), "+d"(sums[i + 1][j]), "+d"(sums[i + 1][j + 1])
					: "d"(x[i]), "d"(x[i + 1]), "d"(y[j / 2]));
	}
}

#else

// Each run of 32 work-items is a rectangle of 4 by 8, which reads few different packs.
#define DOWN (TILE / ROWS)
#define ACROSS (TILE / COLUMNS)
#define ROW(i) ((me / 32 / (ACROSS / 8) * 4 + me % 32 / 8 + (i) / LANES * DOWN) * LANES + (i) % LANES)
#define COLUMN(j) ((me / 32 % (ACROSS / 8) * 8 + me % 8 + (j) / LANES * ACROSS) * LANES)

INLINE void multiply_slices(number sums[ROWS][COLUMNS], local const number *as, local const number *bs, uint me)
{
	UNROLLED for (int k = 0; k < DEPTH; k++) {
		pack x[ROWS / LANES], y[COLUMNS / LANES];
		UNROLLED for (int i = 0; i < ROWS; i += LANES)
			x[i / LANES].whole = *(local const vector *)(as + k * PITCH + ROW(i));
		UNROLLED for (int j = 0; j < COLUMNS; j += LANES)
			y[j / LANES].whole = *(local const vector *)(bs + k * PITCH + COLUMN(j));
		UNROLLED for (int i = 0; i < ROWS; i++)
			UNROLLED for (int j = 0; j < COLUMNS; j++)
				sums[i][j] = multiply_add(x[i / LANES].lane[i % LANES], y[j / LANES].lane[j % LANES], sums[i][j]);
	}
}

#endif

KERNEL matmul_tiled(PARAMETERS(restrict))
{
	local vector a_slices[2 * SLICE / LANES], b_slices[2 * SLICE / LANES];
	uint me = get_local_id(0);
	tile t;
	locate_tile(&t, get_group_id(0), p.m, p.n, p.splits, TILE, TILE);
	SEEK(t.product, t.split);
	int height = min(p.m - t.top, (long)TILE), width = min(p.n - t.left, (long)TILE);
	int a_lines = height - LINE(A), b_lines = width - LINE(B);
	a += (t.top + LINE(A)) * p.a.line + K(A) * p.a.k;
	b += (t.left + LINE(B)) * p.b.line + K(B) * p.b.k;
	c += t.top * p.c_row + t.left;

	number sums[ROWS][COLUMNS];
	UNROLLED for (int i = 0; i < ROWS; i++)
		UNROLLED for (int j = 0; j < COLUMNS; j++)
			sums[i][j] = 0;
	pack a_next[TURNS(A)], b_next[TURNS(B)];
	int left = DEPTH_OF(t.split);
	FETCH(a, A, left);
	FETCH(b, B, left);
	for (int side = 0; left > 0; side = SLICE - side) {
		local number *as = (local number *)a_slices + side, *bs = (local number *)b_slices + side;
		DEPOSIT(a, A, as);
		DEPOSIT(b, B, bs);
		// After the barrier, NVIDIA's compiler would put these loads off until it is too late to hide them.
		left -= DEPTH;
		FETCH(a, A, left);
		FETCH(b, B, left);
		SYNC;
		multiply_slices(sums, as, bs, me);
	}

	bool in_packs = C_IS_NUMBER && (p.n | p.c_row) % LANES == 0;
	UNROLLED for (int i = 0; i < ROWS; i++)
		UNROLLED for (int j = 0; j < COLUMNS; j += LANES) {
			global c_type *to = c + ROW(i) * p.c_row + COLUMN(j);
			int room = ROW(i) < height ? width - (int)COLUMN(j) : 0;
			pack out;
			UNROLLED for (int l = 0; l < LANES; l++)
				out.lane[l] = sums[i][j + l];
			if (in_packs && room > 0)
				*(global vector *)to = out.whole;
			else
				UNROLLED for (int l = 0; l < LANES; l++)
					if (l < room)
						store_c(to + l, out.lane[l]);
		}
}
