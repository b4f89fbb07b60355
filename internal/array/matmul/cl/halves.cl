// What the products of halves on NVIDIA's tensor cores share. Sums are kept in float. A work-group computes a tile of
// A_LINES by B_LINES, and copies slices of DEPTH to one of STAGES places in local memory, in the background.
//
// Copies move chunks of 8 halves, so each operand has a step of 1 one way, as A_ALONG_K and B_ALONG_K say, and its
// chunks are aligned. A slice keeps that order, and the instruction that reads it transposes where needed.

#define CHUNK 8
#define SLICE_BYTES(X) (X##_LINES * DEPTH * 2)
#define STAGE_BYTES (SLICE_BYTES(A) + SLICE_BYTES(B))

// A slice of the operand X is runs of CHUNKS(X) chunks. The work-items copy RUNS_AT_ONCE(X) of them in a turn,
// which is a multiple of 8.
#define CHUNKS(X) ((X##_ALONG_K ? DEPTH : X##_LINES) / CHUNK)
#define RUNS_AT_ONCE(X) (GROUP / CHUNKS(X))
#define TURNS(X) (X##_LINES * DEPTH / CHUNK / GROUP)

// place is the byte in a slice at which a chunk lies. Runs across the lines are cut into panels of 8 chunks. The chunks
// of a run are permuted, so that the same chunk of eight runs in a row lies in eight different banks.
#define PANEL_BYTES (DEPTH * 128)
INLINE uint place(bool along_k, uint run, uint chunk)
{
	uint width = along_k ? DEPTH / CHUNK : 8;
	return chunk / width * PANEL_BYTES + (run * width + (chunk ^ run / (8 / width)) % width) * 16;
}

// COPY starts to copy the next slice. At an edge it reads only the bytes inside the operand, and adds zeros.
#define COPY(x, X, slice, at_edge) { \
	uint run = me / CHUNKS(X), chunk = me % CHUNKS(X); \
	int runs = (X##_ALONG_K ? x##_lines : uncopied) - run; \
	int bytes = 2 * clamp((X##_ALONG_K ? uncopied : x##_lines) - (int)chunk * CHUNK, 0, CHUNK); \
	global const x##_type *from = x; \
	UNROLLED for (int turn = 0; turn < TURNS(X); turn++) { \
		uint to = (slice) + place(X##_ALONG_K, run, chunk) + place(X##_ALONG_K, turn * RUNS_AT_ONCE(X), 0); \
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
	COPY(b, B, slices + (stage) * STAGE_BYTES + SLICE_BYTES(A), at_edge); \
	uncopied -= DEPTH; \
	asm volatile("cp.async.commit_group;" ::: "memory")

#define NEXT_IS_WHOLE (a_lines == A_LINES && b_lines == B_LINES && uncopied >= DEPTH)

// ENTER_TILE finds the work-group's tile and makes room for its slices. left and uncopied count what remains of k.
// The driver aligns a local array to only 16 bytes, and a copy to such a place would run at half its speed.
#define ENTER_TILE \
	local uint4 memory[(STAGES * STAGE_BYTES + ALIGNMENT) / 16]; \
	uint slices = (uint)(ulong)memory, me = get_local_id(0), lane = me % 32; \
	asm("{ add.u32 %0, %0, %1; and.b32 %0, %0, %2; }" : "+r"(slices) : "n"(ALIGNMENT - 1), "n"(-ALIGNMENT)); \
	tile t; \
	locate_tile(&t, get_group_id(0), p.m, p.n, p.splits, A_LINES, B_LINES); \
	SEEK(t.product, t.split); \
	int a_lines = min(p.m - t.top, (long)A_LINES), b_lines = min(p.n - t.left, (long)B_LINES); \
	int left = DEPTH_OF(t.split), uncopied = left; \
	a += t.top * p.a.line + me / CHUNKS(A) * (A_ALONG_K ? p.a.line : p.a.k) + me % CHUNKS(A) * CHUNK; \
	b += t.left * p.b.line + me / CHUNKS(B) * (B_ALONG_K ? p.b.line : p.b.k) + me % CHUNKS(B) * CHUNK; \
	c += t.top * p.c_row + t.left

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

// STORE_BLOCK stores a warp's block of 16 by 8 sums, of which each lane has two pairs.
#define STORE_BLOCK(sums, top, left) \
	UNROLLED for (int pair = 0; pair < 2; pair++) { \
		int row = (top) + pair * 8 + lane / 4, column = (left) + lane % 4 * 2; \
		store_pair(c + row * p.c_row + column, (sums)[2 * pair], (sums)[2 * pair + 1], \
			row < a_lines ? b_lines - column : 0, (p.n | p.c_row) % 2 == 0); \
	}

