// Kernels whose bounds are well known, for judging the verdicts of profile.

kernel void copy(global const float *from, global float *to) { to[get_global_id(0)] = from[get_global_id(0)]; }

kernel void transpose(int n, global const float *from, global float *to) {
  int x = get_global_id(0), y = get_global_id(1);
  to[x * n + y] = from[y * n + x];
}

kernel void naive_product(int n, global const float *a, global const float *b, global float *c) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}

// A group of 16 by 16 work-items makes a tile of the product, and each of them EACH by EACH of its elements.
#define SIDE (16 * EACH)
kernel void tiled_product(int n, global const float *a, global const float *b, global float *c) {
  local float left[16][SIDE + 4], right[16][SIDE];
  int x = get_local_id(0), y = get_local_id(1), column = get_group_id(0) * SIDE, row = get_group_id(1) * SIDE;
  float sums[EACH][EACH] = {{0}};
  for (int start = 0; start < n; start += 16) {
#pragma unroll
    for (int i = 0; i < EACH; i++) {
      left[x][y + 16 * i] = a[(row + y + 16 * i) * n + start + x];
      right[y][x + 16 * i] = b[(start + y) * n + column + x + 16 * i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < 16; k++) {
#pragma unroll
      for (int i = 0; i < EACH; i++) {
#pragma unroll
        for (int j = 0; j < EACH; j++) sums[i][j] += left[k][y * EACH + i] * right[k][x + 16 * j];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (int i = 0; i < EACH; i++) {
#pragma unroll
    for (int j = 0; j < EACH; j++) c[(row + y * EACH + i) * n + column + x + 16 * j] = sums[i][j];
  }
}

// It keeps more values alive than a work-item of any GPU has registers.
#define ALIVE 400
kernel void spilling(int turns, global float *x) {
  float values[ALIVE], first = x[get_global_id(0)], sum = 0;
#pragma unroll
  for (int i = 0; i < ALIVE; i++) values[i] = first + i;
  for (int turn = 0; turn < turns; turn++) {
#pragma unroll
    for (int i = 0; i < ALIVE; i++) values[i] = values[i] * first + values[(i + 151) % ALIVE];
  }
#pragma unroll
  for (int i = 0; i < ALIVE; i++) sum += values[i];
  x[get_global_id(0)] = sum;
}
