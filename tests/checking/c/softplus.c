/* log(1 + exp(x)) for each float. */
#include "candidates.h"

#define PARAMETERS float *y, const float *x, int n

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < n; i++) y[i] = fmaxf(x[i], 0) + log1pf(expf(-fabsf(x[i])));
}

CANDIDATE void linear_above_20(PARAMETERS) {
  for (int i = 0; i < n; i++) y[i] = x[i] > 20 ? x[i] : log1pf(expf(x[i]));
}

CANDIDATE void as_written(PARAMETERS) {
  for (int i = 0; i < n; i++) y[i] = log1pf(expf(x[i]));
}

void softplus(PARAMETERS) { RUN(y, x, n); }
