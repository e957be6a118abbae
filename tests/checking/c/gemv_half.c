/* A matrix of halves with long rows times a vector, summed in float. */
#include "narrow.h"

#define PARAMETERS half *y, const half *a, const half *x, int k, int rows

static inline float product(const half *row, const half *x, int from, int to, int step) {
  float total = 0;
  for (int p = from; p < to; p += step) total += from_half(row[p]) * from_half(x[p]);
  return total;
}

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < rows; i++) y[i] = to_half(product(a + i * k, x, 0, k, 1));
}

CANDIDATE void split_k(PARAMETERS) {
  for (int i = 0; i < rows; i++) {
    float total = 0;
    for (int p = 0; p < k; p += 256) total += product(a + i * k, x, p, MIN(p + 256, k), 1);
    y[i] = to_half(total);
  }
}

CANDIDATE void warp_tree(PARAMETERS) {
  for (int i = 0; i < rows; i++) {
    float lane[32];
    for (int j = 0; j < 32; j++) lane[j] = product(a + i * k, x, j, k, 32);
    for (int width = 16; width; width /= 2)
      for (int j = 0; j < width; j++) lane[j] += lane[j + width];
    y[i] = to_half(lane[0]);
  }
}

CANDIDATE void half_accumulators(PARAMETERS) {
  for (int i = 0; i < rows; i++) {
    float lane[8] = {0}, total = 0;
    for (int p = 0; p < k; p++)
      lane[p % 8] = as_half(lane[p % 8] + from_half(a[i * k + p]) * from_half(x[p]));
    for (int j = 0; j < 8; j++) total += lane[j];
    y[i] = to_half(total);
  }
}

CANDIDATE void last_term_dropped(PARAMETERS) {
  for (int i = 0; i < rows; i++) y[i] = to_half(product(a + i * k, x, 0, k - 1, 1));
}

void gemv_half(PARAMETERS) { RUN(y, a, x, k, rows); }
