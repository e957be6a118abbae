/* The softmax of each row of floats. */
#include "candidates.cuh"

#define PARAMETERS float *y, const float *x, int n, int rows

template <class Exponential> static __device__ void with(PARAMETERS, Exponential exponential) {
  FOR_EACH(i, rows) {
    float most = x[i * n], sum = 0;
    for (int j = 0; j < n; j++) most = fmaxf(most, x[i * n + j]);
    for (int j = 0; j < n; j++) sum += exponential(x[i * n + j] - most);
    for (int j = 0; j < n; j++) y[i * n + j] = exponential(x[i * n + j] - most) / sum;
  }
}

CANDIDATE void plain(PARAMETERS) {
  with(y, x, n, rows, [](float shifted) { return expf(shifted); });
}

CANDIDATE void intrinsic(PARAMETERS) {
  with(y, x, n, rows, [](float shifted) { return __expf(shifted); });
}

CANDIDATE void in_half(PARAMETERS) {
  with(y, x, n, rows, [](float shifted) { return __half2float(__float2half(expf(shifted))); });
}

extern "C" __global__ void softmax(PARAMETERS) { RUN(y, x, n, rows); }
