/* One over the root of each double's square plus a softening, as in a sum of gravity. */
#include "candidates.cuh"

#define PARAMETERS double *y, const double *x, double softening, int n

CANDIDATE void plain(PARAMETERS) { FOR_EACH(i, n) y[i] = 1 / sqrt(x[i] * x[i] + softening); }

CANDIDATE void by_rsqrt(PARAMETERS) { FOR_EACH(i, n) y[i] = rsqrt(x[i] * x[i] + softening); }

CANDIDATE void by_rsqrtf(PARAMETERS) {
  FOR_EACH(i, n) y[i] = rsqrtf((float)(x[i] * x[i] + softening));
}

extern "C" __global__ void inverse_root(PARAMETERS) { RUN(y, x, softening, n); }
