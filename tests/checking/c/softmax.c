/* The softmax of each row of floats. */
#include "candidates.h"

#define PARAMETERS float *y, const float *x, int n, int rows

static inline float largest(const float *x, int n) {
  float most = -INFINITY;
  for (int j = 0; j < n; j++) most = x[j] > most ? x[j] : most;
  return most;
}

static inline void one_row(float *y, const float *x, int n, float shift, float least) {
  float sum = 0;
  for (int j = 0; j < n; j++) sum += y[j] = x[j] - shift < least ? 0 : expf(x[j] - shift);
  for (int j = 0; j < n; j++) y[j] /= sum;
}

CANDIDATE void plain(PARAMETERS) {
  for (; rows--; x += n, y += n) one_row(y, x, n, largest(x, n), -INFINITY);
}

CANDIDATE void online(PARAMETERS) {
  for (; rows--; x += n, y += n) {
    float most = -INFINITY, sum = 0;
    for (int j = 0; j < n; j++) {
      if (x[j] > most) sum *= expf(most - x[j]), most = x[j];
      sum += expf(x[j] - most);
    }
    for (int j = 0; j < n; j++) y[j] = expf(x[j] - most) / sum;
  }
}

CANDIDATE void base_two(PARAMETERS) {
  for (; rows--; x += n, y += n) {
    const float most = largest(x, n);
    float sum = 0;
    for (int j = 0; j < n; j++) sum += y[j] = exp2f((x[j] - most) * 1.44269504F);
    const float inverse = 1 / sum;
    for (int j = 0; j < n; j++) y[j] *= inverse;
  }
}

CANDIDATE void no_shift(PARAMETERS) {
  for (; rows--; x += n, y += n) one_row(y, x, n, 0, -INFINITY);
}

CANDIDATE void small_terms_skipped(PARAMETERS) {
  for (; rows--; x += n, y += n) one_row(y, x, n, largest(x, n), -10);
}

void softmax(PARAMETERS) { RUN(y, x, n, rows); }
