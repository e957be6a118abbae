/* Scaled products of floats, stored as 8-bit reals that saturate. */
#include "candidates.cuh"

#include <cuda_fp8.h>

#define PARAMETERS __nv_fp8_e4m3 *y, const float *x, const float *w, float scale, int n

CANDIDATE void plain(PARAMETERS) { FOR_EACH(i, n) y[i] = __nv_fp8_e4m3(x[i] * w[i] * scale); }

CANDIDATE void scaled_first(PARAMETERS) {
  FOR_EACH(i, n) y[i] = __nv_fp8_e4m3(x[i] * (w[i] * scale));
}

CANDIDATE void not_saturated(PARAMETERS) {
  FOR_EACH(i, n) y[i].__x = __nv_cvt_float_to_fp8(x[i] * w[i] * scale, __NV_NOSAT, __NV_E4M3);
}

extern "C" __global__ void cast_fp8(PARAMETERS) { RUN(y, x, w, scale, n); }
