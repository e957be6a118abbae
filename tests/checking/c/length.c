/* The Euclidean length of each row of doubles. */
#include "candidates.h"

#define PARAMETERS double *y, const double *x, int n, int rows

static inline double squares(const double *x, int n, double scale) {
  double total = 0;
  for (int j = 0; j < n; j++) total += (scale * x[j]) * (scale * x[j]);
  return total;
}

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < rows; i++, x += n) y[i] = sqrt(squares(x, n, 1));
}

CANDIDATE void scaled(PARAMETERS) {
  for (int i = 0; i < rows; i++, x += n) {
    double most = 1e-300;
    for (int j = 0; j < n; j++) most = fabs(x[j]) > most ? fabs(x[j]) : most;
    y[i] = most * sqrt(squares(x, n, 1 / most));
  }
}

/* One step from an estimate of 12 bits gives about 24 of the 53. */
CANDIDATE void one_newton_step(PARAMETERS) {
  for (int i = 0; i < rows; i++, x += n) {
    int exponent;
    const double total = squares(x, n, 1), fraction = frexp(sqrt(total), &exponent);
    const double guess = ldexp(rint(4096 * fraction), exponent - 12);
    y[i] = total > 0 ? (guess + total / guess) / 2 : 0;
  }
}

void length(PARAMETERS) { RUN(y, x, n, rows); }
