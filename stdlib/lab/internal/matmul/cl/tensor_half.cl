// The product of halves on NVIDIA's tensor cores, with sums in float. A work-group computes a tile of TILE by TILE, and
// each of its four warps a square. Slices of DEPTH are copied to local memory in the background, STAGES - 1 ahead.
//
// Copies move chunks of 8 halves, so each operand has a step of 1 one way, as A_ALONG_K and B_ALONG_K say, and its
// chunks are aligned. A slice keeps that order, and the instruction that reads it transposes where needed.

#define CHUNK 8
#define SQUARE (TILE / 2)
#define SLICE_BYTES (TILE * DEPTH * 2)
#define STAGE_BYTES (2 * SLICE_BYTES)

// A slice of the operand X is runs of CHUNKS(X) chunks. The work-items copy RUNS_AT_ONCE(X) of them in a turn,
// which is a multiple of 8.
#define CHUNKS(X) ((X##_ALONG_K ? DEPTH : TILE) / CHUNK)
#define RUNS_AT_ONCE(X) (GROUP / CHUNKS(X))
#define TURNS (TILE * DEPTH / CHUNK / GROUP)

// place is the byte in a slice at which a chunk lies. The chunks of a run are permuted, so that the same chunk of
// eight runs in a row lies in eight different banks.
INLINE uint place(uint run, uint chunk, uint chunks)
{
	uint turn = chunks >= 8 ? run % 8 : run / (8 / chunks) % chunks;
	return (run * chunks + (chunk ^ turn)) * 16;
}

// COPY starts to copy the next slice. At an edge it reads only the bytes inside the operand, and adds zeros.
#define COPY(x, X, slice, at_edge) { \
	uint run = me / CHUNKS(X), chunk = me % CHUNKS(X); \
	int runs = (X##_ALONG_K ? x##_lines : uncopied) - run; \
	int bytes = 2 * clamp((X##_ALONG_K ? uncopied : x##_lines) - (int)chunk * CHUNK, 0, CHUNK); \
	global const x##_type *from = x; \
	UNROLLED for (int turn = 0; turn < TURNS; turn++) { \
		uint to = (slice) + place(run, chunk, CHUNKS(X)) + turn * GROUP * 16; \
		if (at_edge) \
			asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" :: \
				"r"(to), "l"(from), "r"(turn * RUNS_AT_ONCE(X) < runs ? bytes : 0)); \
		else \
			asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" :: "r"(to), "l"(from)); \
		from += RUNS_AT_ONCE(X) * (X##_ALONG_K ? p.x.line : p.x.k); \
	} \
	x += DEPTH * p.x.k; \
}

#define COPY_STAGE(stage, at_edge) \
	COPY(a, A, slices + (stage) * STAGE_BYTES, at_edge); \
	COPY(b, B, slices + (stage) * STAGE_BYTES + SLICE_BYTES, at_edge); \
	uncopied -= DEPTH; \
	asm volatile("cp.async.commit_group;" ::: "memory")

// read_squares gives a warp four squares of 8 by 8. Each run of 8 lanes names the corner of one by line and k.
INLINE void read_squares(uint out[4], uint slice, bool along_k, uint line, uint k, uint lane)
{
	if (along_k)
		asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
			: "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])
			: "r"(slice + place(line + lane % 8, k / CHUNK, DEPTH / CHUNK)));
	else
		asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
			: "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])
			: "r"(slice + place(k + lane % 8, line / CHUNK, TILE / CHUNK)));
}

INLINE void store_pair(global c_type *to, float x, float y, int room, bool aligned)
{
	if (aligned && room > 0) {
#if C_IS_NUMBER
		*(global float2 *)to = (float2)(x, y);
#else
		uint both;
		asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(y), "f"(x));
		*(global uint *)to = both;
#endif
		return;
	}
	if (room > 0)
		store_c(to, x);
	if (room > 1)
		store_c(to + 1, y);
}

// multiply_step adds the products of 16 terms from k, out of one stage.
INLINE void multiply_step(float sums[SQUARE / 16][SQUARE / 8][4], uint stage, uint k, uint top, uint left, uint lane)
{
	uint x[SQUARE / 16][4], y[SQUARE / 16][4];
	UNROLLED for (int i = 0; i < SQUARE / 16; i++) {
		read_squares(x[i], stage, A_ALONG_K, top + i * 16 + (lane & 8), k + lane / 16 * 8, lane);
		read_squares(y[i], stage + SLICE_BYTES, B_ALONG_K, left + i * 16 + lane / 16 * 8, k + (lane & 8), lane);
	}
	UNROLLED for (int i = 0; i < SQUARE / 16; i++)
		UNROLLED for (int j = 0; j < SQUARE / 8; j++)
			asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
				"{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
				: "+f"(sums[i][j][0]), "+f"(sums[i][j][1]), "+f"(sums[i][j][2]), "+f"(sums[i][j][3])
				: "r"(x[i][0]), "r"(x[i][1]), "r"(x[i][2]), "r"(x[i][3]),
				  "r"(y[j / 2][j % 2 * 2]), "r"(y[j / 2][j % 2 * 2 + 1]));
}

// MULTIPLY_SLICE multiplies the oldest stage, and meanwhile starts to fill the one that was multiplied before it.
#define MULTIPLY_SLICE(at_edge) \
	asm volatile("cp.async.wait_group %0;" :: "n"(STAGES - 2) : "memory"); \
	SYNC; \
	multiply_step(sums, slices + stage * STAGE_BYTES, 0, warp_top, warp_left, lane); \
	COPY_STAGE(spare, at_edge); \
	UNROLLED for (int k = 16; k < DEPTH; k += 16) \
		multiply_step(sums, slices + stage * STAGE_BYTES, k, warp_top, warp_left, lane); \
	spare = stage; \
	stage = stage == STAGES - 1 ? 0 : stage + 1; \
	left -= DEPTH

KERNEL matmul_tensor(PARAMETERS(restrict))
{
	// The driver aligns a local array to only 16 bytes, and a copy to such a place runs at half its speed.
	local uint4 memory[(STAGES * STAGE_BYTES + 128) / 16];
	uint slices = (uint)(ulong)memory;
	asm("{ add.u32 %0, %0, 127; and.b32 %0, %0, -128; }" : "+r"(slices));
	uint me = get_local_id(0), lane = me % 32;
	uint warp_top = me / 64 * SQUARE, warp_left = me / 32 % 2 * SQUARE;
	tile t;
	locate_tile(&t, get_group_id(0), p.m, p.n, p.splits, TILE, TILE);
	SEEK(t.product, t.split);
	int a_lines = min(p.m - t.top, (long)TILE), b_lines = min(p.n - t.left, (long)TILE);
	a += t.top * p.a.line + me / CHUNKS(A) * (A_ALONG_K ? p.a.line : p.a.k) + me % CHUNKS(A) * CHUNK;
	b += t.left * p.b.line + me / CHUNKS(B) * (B_ALONG_K ? p.b.line : p.b.k) + me % CHUNKS(B) * CHUNK;
	c += t.top * p.c_row + t.left;

	float sums[SQUARE / 16][SQUARE / 8][4];
	UNROLLED for (int i = 0; i < SQUARE / 16; i++)
		UNROLLED for (int j = 0; j < SQUARE / 8; j++)
			sums[i][j][0] = sums[i][j][1] = sums[i][j][2] = sums[i][j][3] = 0;
	int left = DEPTH_OF(t.split), uncopied = left;
	UNROLLED for (int stage = 0; stage < STAGES - 1; stage++) {
		COPY_STAGE(stage, true);
	}
	uint stage = 0, spare = STAGES - 1;
	while (a_lines == TILE && b_lines == TILE && uncopied >= DEPTH) {
		MULTIPLY_SLICE(false);
	}
	while (left > 0) {
		MULTIPLY_SLICE(true);
	}
	asm volatile("cp.async.wait_all;" ::: "memory");

	UNROLLED for (int i = 0; i < SQUARE / 8; i++)
		UNROLLED for (int j = 0; j < SQUARE / 8; j++) {
			int row = warp_top + i * 8 + lane / 4, column = warp_left + j * 8 + lane % 4 * 2;
			store_pair(c + row * p.c_row + column, sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1],
				row < a_lines ? b_lines - column : 0, (p.n | p.c_row) % 2 == 0);
		}
}
