/* A matrix of signed bytes times a vector of unsigned ones. */
#include "candidates.h"

#define PARAMETERS int32_t *y, const int8_t *a, const uint8_t *x, int k, int rows

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < rows; i++) {
    y[i] = 0;
    for (int p = 0; p < k; p++) y[i] += a[i * k + p] * x[p];
  }
}

/* For an instruction that takes only signed bytes. */
CANDIDATE void zero_point(PARAMETERS) {
  for (int i = 0; i < rows; i++) {
    int32_t total = 0, weights = 0;
    for (int p = 0; p < k; p++)
      total += a[i * k + p] * (int8_t)(x[p] - 128), weights += a[i * k + p];
    y[i] = total + 128 * weights;
  }
}

/* As x86's pmaddubsw does. */
CANDIDATE void saturating_pairs(PARAMETERS) {
  for (int i = 0; i < rows; i++) {
    y[i] = 0;
    for (int p = 0; p < k; p += 2) {
      const int pair = a[i * k + p] * x[p] + (p + 1 < k ? a[i * k + p + 1] * x[p + 1] : 0);
      y[i] += pair < INT16_MIN ? INT16_MIN : MIN(pair, INT16_MAX);
    }
  }
}

void gemv_int8(PARAMETERS) { RUN(y, a, x, k, rows); }
