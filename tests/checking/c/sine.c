/* The sine of each double. */
#include "candidates.h"

#define PARAMETERS double *y, const double *x, int n

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < n; i++) y[i] = sin(x[i]);
}

CANDIDATE void half_angle(PARAMETERS) {
  for (int i = 0; i < n; i++) y[i] = 2 * sin(x[i] / 2) * cos(x[i] / 2);
}

CANDIDATE void in_float(PARAMETERS) {
  for (int i = 0; i < n; i++) y[i] = sinf((float)x[i]);
}

CANDIDATE void series_alone(PARAMETERS) {
  for (int i = 0; i < n; i++) {
    double sum = 1;
    for (int k = 20; k > 0; k -= 2) sum = 1 - sum * x[i] * x[i] * (1. / (k * (k + 1)));
    y[i] = x[i] * sum;
  }
}

CANDIDATE void series_near_zero(PARAMETERS) {
  series_alone(y, x, n);
  for (int i = 0; i < n; i++)
    if (fabs(x[i]) > 1) y[i] = sin(x[i]);
}

void sine(PARAMETERS) { RUN(y, x, n); }
