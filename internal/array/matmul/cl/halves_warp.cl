// The product of halves in which each of four warps multiplies a square of the tile, out of registers.

#define SQUARE (A_LINES / 2)

// read_squares gives a warp four squares of 8 by 8. Each run of 8 lanes names the corner of one by line and k.
INLINE void read_squares(uint out[4], uint slice, bool along_k, uint line, uint k, uint lane)
{
	if (along_k)
		asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
			: "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])
			: "r"(slice + place(true, line + lane % 8, k / CHUNK)));
	else
		asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
			: "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])
			: "r"(slice + place(false, k + lane % 8, line / CHUNK)));
}

// multiply_step adds the products of 16 terms from k, out of one stage.
INLINE void multiply_step(float sums[SQUARE / 16][SQUARE / 8][4], uint stage, uint k, uint top, uint left, uint lane)
{
	uint x[SQUARE / 16][4], y[SQUARE / 16][4];
	UNROLLED for (int i = 0; i < SQUARE / 16; i++) {
		read_squares(x[i], stage, A_ALONG_K, top + i * 16 + (lane & 8), k + lane / 16 * 8, lane);
		read_squares(y[i], stage + SLICE_BYTES(A), B_ALONG_K, left + i * 16 + lane / 16 * 8, k + (lane & 8), lane);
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

KERNEL matmul_halves(PARAMETERS(restrict))
{
	ENTER_TILE;
	uint warp_top = me / 64 * SQUARE, warp_left = me / 32 % 2 * SQUARE;
	float sums[SQUARE / 16][SQUARE / 8][4];
	UNROLLED for (int i = 0; i < SQUARE / 16; i++)
		UNROLLED for (int j = 0; j < SQUARE / 8; j++)
			sums[i][j][0] = sums[i][j][1] = sums[i][j][2] = sums[i][j][3] = 0;
	UNROLLED for (int stage = 0; stage < STAGES - 1; stage++) {
		COPY_STAGE(stage, true);
	}
	uint stage = 0, spare = STAGES - 1;
	while (NEXT_IS_WHOLE) {
		MULTIPLY_SLICE(false);
	}
	while (left > 0) {
		MULTIPLY_SLICE(true);
	}
	asm volatile("cp.async.wait_all;" ::: "memory");

	UNROLLED for (int i = 0; i < SQUARE / 16; i++)
		UNROLLED for (int j = 0; j < SQUARE / 8; j++)
			STORE_BLOCK(sums[i][j], warp_top + i * 16, warp_left + j * 8);
}
