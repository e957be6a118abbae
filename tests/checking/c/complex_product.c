/* The products of complex doubles, each a real part and then an imaginary one. */
#include "candidates.h"

#define PARAMETERS double *z, const double *x, const double *y, int n

CANDIDATE void plain(PARAMETERS) {
  for (; n--; x += 2, y += 2, z += 2)
    z[0] = x[0] * y[0] - x[1] * y[1], z[1] = x[0] * y[1] + x[1] * y[0];
}

CANDIDATE void fused(PARAMETERS) {
  for (; n--; x += 2, y += 2, z += 2)
    z[0] = fma(x[0], y[0], -x[1] * y[1]), z[1] = fma(x[0], y[1], x[1] * y[0]);
}

CANDIDATE void three_products(PARAMETERS) {
  for (; n--; x += 2, y += 2, z += 2) {
    const double shared = y[0] * (x[0] + x[1]);
    z[0] = shared - x[1] * (y[0] + y[1]), z[1] = shared + x[0] * (y[1] - y[0]);
  }
}

CANDIDATE void float_temporary(PARAMETERS) {
  for (; n--; x += 2, y += 2, z += 2) {
    const float cross = (float)(x[1] * y[1]);
    z[0] = x[0] * y[0] - cross, z[1] = x[0] * y[1] + x[1] * y[0];
  }
}

CANDIDATE void pairs_only(PARAMETERS) { plain(z, x, y, n - n % 2); }

void complex_product(PARAMETERS) { RUN(z, x, y, n); }
