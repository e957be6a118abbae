/* The dot product of two arrays of floats. */
#include "narrow.h"

#define PARAMETERS float *dot, const float *x, const float *y, int n

CANDIDATE void plain(PARAMETERS) {
  float total = 0;
  for (int i = 0; i < n; i++) total += x[i] * y[i];
  *dot = total;
}

CANDIDATE void fused_backwards(PARAMETERS) {
  float total = 0;
  for (int i = n; i-- > 0;) total = fmaf(x[i], y[i], total);
  *dot = total;
}

CANDIDATE void whole_vectors(PARAMETERS) {
  float lane[4] = {0};
  for (int i = 0; i < n / 4; i++)
    for (int j = 0; j < 4; j++) lane[j] += x[4 * i + j] * y[4 * i + j];
  *dot = (lane[0] + lane[1]) + (lane[2] + lane[3]);
}

CANDIDATE void vectors_and_tail(PARAMETERS) {
  whole_vectors(dot, x, y, n);
  for (int i = n - n % 4; i < n; i++) *dot += x[i] * y[i];
}

CANDIDATE void bfloat16_inputs(PARAMETERS) {
  float total = 0;
  for (int i = 0; i < n; i++) total += as_bfloat16(x[i]) * as_bfloat16(y[i]);
  *dot = total;
}

void dot(PARAMETERS) { RUN(dot, x, y, n); }
