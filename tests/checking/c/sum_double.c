/* The sum of a long array of doubles. */
#include "candidates.h"

#define PARAMETERS double *sum, const double *x, int n

CANDIDATE void plain(PARAMETERS) {
  double total = 0;
  for (int i = 0; i < n; i++) total += x[i];
  *sum = total;
}

CANDIDATE void no_remainder(PARAMETERS) {
  double lane[8] = {0};
  for (int i = 0; i + 8 <= n; i += 8)
    for (int j = 0; j < 8; j++) lane[j] += x[i + j];
  plain(sum, lane, 8);
}

CANDIDATE void lanes(PARAMETERS) {
  no_remainder(sum, x, n);
  for (int i = n - n % 8; i < n; i++) *sum += x[i];
}

CANDIDATE void pairwise(PARAMETERS) {
  double left, right;
  if (n <= 128) {
    plain(sum, x, n);
    return;
  }
  pairwise(&left, x, n / 2);
  pairwise(&right, x + n / 2, n - n / 2);
  *sum = left + right;
}

CANDIDATE void float_partials(PARAMETERS) {
  *sum = 0;
  for (int first = 0; first < n; first += 256) {
    double part;
    plain(&part, x + first, MIN(256, n - first));
    *sum += (float)part;
  }
}

void sum_double(PARAMETERS) { RUN(sum, x, n); }
