/* C += alpha A B in floats, where A is m by k and B is k by n. */
#include "candidates.cuh"

#define PARAMETERS float *c, const float *a, const float *b, float alpha, int m, int n, int k

/* As a tensor core's operands are rounded. */
static __device__ inline float as_tf32(float value) {
  return __uint_as_float((__float_as_uint(value) + 0x1000) & ~0x1fffU);
}

static __device__ inline void in_parts(PARAMETERS, int parts, bool scales_all) {
  FOR_EACH(item, m * n * parts) {
    const int i = item % (m * n), part = item / (m * n);
    float total = 0;
    for (int p = k * part / parts; p < k * (part + 1) / parts; p++)
      total += a[i / n * k + p] * b[p * n + i % n];
    atomicAdd(c + i, scales_all || !part ? alpha * total : total);
  }
}

CANDIDATE void plain(PARAMETERS) { in_parts(c, a, b, alpha, m, n, k, 1, true); }

CANDIDATE void split_k(PARAMETERS) { in_parts(c, a, b, alpha, m, n, k, 16, true); }

CANDIDATE void alpha_in_first_part(PARAMETERS) { in_parts(c, a, b, alpha, m, n, k, 16, false); }

CANDIDATE void tf32(PARAMETERS) {
  FOR_EACH(i, m * n) {
    float total = 0;
    for (int p = 0; p < k; p++) total += as_tf32(a[i / n * k + p]) * as_tf32(b[p * n + i % n]);
    c[i] += alpha * total;
  }
}

CANDIDATE void three_tf32(PARAMETERS) {
  FOR_EACH(i, m * n) {
    float total = 0, correction = 0;
    for (int p = 0; p < k; p++) {
      const float x = a[i / n * k + p], y = b[p * n + i % n], x_high = as_tf32(x),
                  y_high = as_tf32(y);
      total += x_high * y_high;
      correction += x_high * as_tf32(y - y_high) + as_tf32(x - x_high) * y_high;
    }
    c[i] += alpha * (total + correction);
  }
}

extern "C" __global__ void gemm(PARAMETERS) { RUN(c, a, b, alpha, m, n, k); }
