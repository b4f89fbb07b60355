// The product of halves on an H100, where four warps multiply together and in the background, straight from local
// memory. Each such team has 64 rows of the tile. The driver refuses these instructions in source, so they stand in
// comments that start with HOPPER_ONLY, which the host removes from the compiled program.
//
// The instruction names each of its 128 sums. The host writes that list as SUM_NAMES, and as SUM_OPERANDS.

// describe gives the instruction's account of 16 terms from k in a slice: where they start, the distances between
// panels and between sets of eight runs, and the permutation that place makes.
INLINE ulong describe(uint slice, bool along_k, uint k)
{
	uint start = slice + (along_k ? k * 2 : k * 128);
	return start / 16 % (1 << 14) | PANEL_BYTES / 16 << 16 | 8 * 128ul / 16 << 32 | 1ul << 62;
}

KERNEL matmul_halves(PARAMETERS(restrict))
{
	ENTER_TILE;
	float sums[B_LINES / 2];
	UNROLLED for (int i = 0; i < B_LINES / 2; i++)
		sums[i] = 0;
	// One stage is being multiplied, and the one before it may still be.
	UNROLLED for (int stage = 0; stage < STAGES - 2; stage++) {
		COPY_STAGE(stage, true);
	}
	for (uint stage = 0; left > 0; left -= DEPTH, stage = (stage + 1) % STAGES) {
		asm volatile("cp.async.wait_group %0; fence.proxy.async.shared::cta;" :: "n"(STAGES - 3) : "memory");
		SYNC;
		uint as = slices + stage * STAGE_BYTES + me / 128 * PANEL_BYTES;
		uint bs = slices + stage * STAGE_BYTES + SLICE_BYTES(A);
		asm volatile(HOPPER_ONLY "wgmma.fence.sync.aligned;" : SUM_OPERANDS :: "memory");
		UNROLLED for (int k = 0; k < DEPTH; k += 16)
			asm volatile(HOPPER_ONLY "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 "
				"{" SUM_NAMES "}, %128, %129, 1, 1, 1, %130, %131;" : SUM_OPERANDS :
				"l"(describe(as, A_ALONG_K, k)), "l"(describe(bs, B_ALONG_K, k)), "n"(!A_ALONG_K), "n"(!B_ALONG_K));
		asm volatile(HOPPER_ONLY "wgmma.commit_group.sync.aligned;" ::: "memory");
		if (NEXT_IS_WHOLE) {
			COPY_STAGE((stage + STAGES - 2) % STAGES, false);
		} else {
			COPY_STAGE((stage + STAGES - 2) % STAGES, true);
		}
		asm volatile(HOPPER_ONLY "wgmma.wait_group.sync.aligned 1;" ::: "memory");
	}
	asm volatile(HOPPER_ONLY "wgmma.wait_group.sync.aligned 0;" : SUM_OPERANDS :: "memory");
	asm volatile("cp.async.wait_all;" ::: "memory");

	UNROLLED for (int j = 0; j < B_LINES / 8; j++)
		STORE_BLOCK(sums + 4 * j, me / 32 * 16, j * 8);
}
