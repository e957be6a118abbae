/* Each row of floats, scaled so that its largest magnitude is that of an 8-bit real. */
#include "narrow.h"

#define PARAMETERS e4m3 *y, const float *x, int n, int rows

static inline float largest(const float *x, int n) {
  float most = 1e-12F;
  for (int j = 0; j < n; j++) most = fabsf(x[j]) > most ? fabsf(x[j]) : most;
  return most;
}

static inline void scale_row(e4m3 *y, const float *x, int n, float factor) {
  for (int j = 0; j < n; j++) y[j] = to_e4m3(fmaxf(-448, fminf(x[j] * factor, 448)));
}

CANDIDATE void plain(PARAMETERS) {
  for (; rows--; x += n, y += n) {
    const float step = largest(x, n) / 448;
    for (int j = 0; j < n; j++) y[j] = to_e4m3(x[j] / step);
  }
}

CANDIDATE void by_reciprocal(PARAMETERS) {
  for (; rows--; x += n, y += n) scale_row(y, x, n, 448 / largest(x, n));
}

CANDIDATE void in_double(PARAMETERS) {
  for (; rows--; x += n, y += n) {
    const double most = largest(x, n);
    for (int j = 0; j < n; j++) y[j] = to_e4m3((float)(x[j] / most * 448));
  }
}

CANDIDATE void signed_maximum(PARAMETERS) {
  for (; rows--; x += n, y += n) {
    float most = 1e-12F;
    for (int j = 0; j < n; j++) most = x[j] > most ? x[j] : most;
    scale_row(y, x, n, 448 / most);
  }
}

CANDIDATE void maximum_of_half_the_row(PARAMETERS) {
  for (; rows--; x += n, y += n) scale_row(y, x, n, 448 / largest(x, n / 2));
}

void quantise_fp8(PARAMETERS) { RUN(y, x, n, rows); }
