/* Each float as the nearest multiple of a step, within 127 steps of zero. */
#include "candidates.h"

#define PARAMETERS int8_t *y, const float *x, float step, int n

static inline float clamped(float value) { return value < -127 ? -127 : MIN(value, 127); }

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < n; i++) y[i] = (int8_t)rintf(clamped(x[i] / step));
}

CANDIDATE void magic_number(PARAMETERS) {
  for (int i = 0; i < n; i++) y[i] = (int8_t)((clamped(x[i] / step) + 12582912.F) - 12582912.F);
}

CANDIDATE void by_reciprocal(PARAMETERS) {
  const float inverse = 1 / step;
  for (int i = 0; i < n; i++) y[i] = (int8_t)rintf(clamped(x[i] * inverse));
}

CANDIDATE void adds_a_half(PARAMETERS) {
  for (int i = 0; i < n; i++) y[i] = (int8_t)(clamped(x[i] / step) + 0.5F);
}

CANDIDATE void not_clamped(PARAMETERS) {
  for (int i = 0; i < n; i++) y[i] = (int8_t)lrintf(x[i] / step);
}

void quantise_int8(PARAMETERS) { RUN(y, x, step, n); }
