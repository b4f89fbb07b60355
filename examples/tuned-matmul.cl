// c = a * b, for square matrices of n rows.

kernel void naive(int n, global const float *a, global const float *b, global float *c) {
  int col = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

#ifdef TILE
#define GROUP (TILE / WORK)
#define DEPTH 16

// A work-group makes TILE x TILE elements of c from strips of a and b that it shares in local memory.
// Each work-item keeps WORK x WORK of them in registers. n is a multiple of TILE.
kernel __attribute__((reqd_work_group_size(GROUP, GROUP, 1)))
void tiled(int n, global const float *a, global const float *b, global float *c) {
  local float as[DEPTH][TILE + 1], bs[DEPTH][TILE];
  int x = get_local_id(0), y = get_local_id(1);
  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  float sum[WORK][WORK] = {{0}};
  for (int from = 0; from < n; from += DEPTH) {
    for (int i = y * GROUP + x; i < TILE * DEPTH; i += GROUP * GROUP) {
      as[i % DEPTH][i / DEPTH] = a[(top + i / DEPTH) * n + from + i % DEPTH];
      bs[i / TILE][i % TILE] = b[(from + i / TILE) * n + left + i % TILE];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < DEPTH; k++) {
#pragma unroll
      for (int i = 0; i < WORK; i++) {
#pragma unroll
        for (int j = 0; j < WORK; j++) sum[i][j] += as[k][y + i * GROUP] * bs[k][x + j * GROUP];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < WORK; i++)
    for (int j = 0; j < WORK; j++) c[(top + y + i * GROUP) * n + left + x + j * GROUP] = sum[i][j];
}
#endif
