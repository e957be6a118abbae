/* A matrix of halves with long rows times a vector, summed in float. */
#include "candidates.cuh"

#define PARAMETERS half *y, const half *a, const half *x, int k, int rows

static __device__ inline float product(const half *row, const half *x, int from, int to) {
  float total = 0;
  for (int p = from; p < to; p++) total += __half2float(row[p]) * __half2float(x[p]);
  return total;
}

CANDIDATE void plain(PARAMETERS) {
  FOR_EACH(i, rows) y[i] = __float2half(product(a + i * k, x, 0, k));
}

CANDIDATE void split_k(PARAMETERS) {
  FOR_EACH(i, rows) {
    float total = 0;
    for (int part = 0; part < 16; part++)
      total += product(a + i * k, x, k * part / 16, k * (part + 1) / 16);
    y[i] = __float2half(total);
  }
}

CANDIDATE void half_accumulators(PARAMETERS) {
  FOR_EACH(i, rows) {
    float total = 0;
    for (int first = 0; first < k; first += 512) {
      half part = __float2half(0);
      for (int p = first; p < min(first + 512, k); p++) part = __hfma(a[i * k + p], x[p], part);
      total += __half2float(part);
    }
    y[i] = __float2half(total);
  }
}

extern "C" __global__ void gemv_half(PARAMETERS) { RUN(y, a, x, k, rows); }
