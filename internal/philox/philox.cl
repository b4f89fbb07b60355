#ifndef CLREPL_PHILOX
#define CLREPL_PHILOX
// Philox4x32-10: 128 random bits for a key and a counter.
uint4 clrepl_philox(ulong key, ulong low, ulong high) {
  uint key0 = (uint)key, key1 = (uint)(key >> 32);
  uint b0 = (uint)low, b1 = (uint)(low >> 32), b2 = (uint)high, b3 = (uint)(high >> 32);
#pragma unroll
  for (int i = 0; i < 10; i++) {
    ulong product0 = (ulong)b0 * 0xD2511F53u, product1 = (ulong)b2 * 0xCD9E8D57u;
    b0 = (uint)(product1 >> 32) ^ b1 ^ key0;
    b1 = (uint)product1;
    b2 = (uint)(product0 >> 32) ^ b3 ^ key1;
    b3 = (uint)product0;
    key0 += 0x9E3779B9u;
    key1 += 0xBB67AE85u;
  }
  return (uint4)(b0, b1, b2, b3);
}

ulong clrepl_philox_key(uint4 block) { return (ulong)block.y << 32 | block.x; }

uint clrepl_random_bits(uint4 block) { return block.x; }

float clrepl_random_uniform(uint4 block) { return (float)(block.x >> 8) * 0x1p-24f; }

// The Box-Muller transform, from operations that every device rounds alike.
float clrepl_random_normal(uint4 block) {
  int bits = as_int((float)(block.x | 1) * 0x1p-32f);
  int exponent = (bits - 0x3f3504f3) >> 23;
  float x = as_float(bits - exponent * (1 << 23)) - 1.0f;
  float p = fma(fma(fma(fma(-0.17066626f, x, 0.28538516f), x, -0.29954803f), x, 0.33155987f), x, -0.39911866f);
  p = fma(fma(fma(fma(p, x, 0.50002706f), x, -0.66668385f), x, 0.99999994f), x, -2.0f);
  float squared = fabs(fma((float)exponent, -1.3862944f, x * p));

  float inverse = as_float(0x5f3759dfu - (as_uint(squared) >> 1));
  for (int i = 0; i < 3; i++) inverse *= fma(-0.5f * squared * inverse, inverse, 1.5f);

  float t = (float)(as_int(block.y) >> 7 | 1) * 0x1p-24f, t2 = t * t;
  p = fma(fma(fma(fma(0.0001516717f, t2, -0.0046741436f), t2, 0.07968992f), t2, -0.6459638f), t2, 1.5707964f);
  return squared * inverse * (t * p);
}
#endif
