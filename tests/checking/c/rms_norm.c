/* Each row of bfloat16 over its root mean square, times weights. */
#include "narrow.h"

#define PARAMETERS bfloat16 *y, const bfloat16 *x, const bfloat16 *w, float epsilon, int n, int rows

static inline float squares(const bfloat16 *x, int from, int to, int step) {
  float total = 0;
  for (int j = from; j < to; j += step) total += from_bfloat16(x[j]) * from_bfloat16(x[j]);
  return total;
}

static inline void scale_row(bfloat16 *y, const bfloat16 *x, const bfloat16 *w, int n,
                             float scale) {
  for (int j = 0; j < n; j++) y[j] = to_bfloat16(from_bfloat16(x[j]) * scale * from_bfloat16(w[j]));
}

CANDIDATE void plain(PARAMETERS) {
  for (; rows--; x += n, y += n)
    scale_row(y, x, w, n, 1 / sqrtf(squares(x, 0, n, 1) / n + epsilon));
}

CANDIDATE void lanes(PARAMETERS) {
  for (; rows--; x += n, y += n) {
    float total = 0;
    for (int lane = 0; lane < 32; lane++) total += squares(x, lane, n, 32);
    scale_row(y, x, w, n, sqrtf(n / (total + n * epsilon)));
  }
}

CANDIDATE void rounded_before_weights(PARAMETERS) {
  for (; rows--; x += n, y += n) {
    const float scale = 1 / sqrtf(squares(x, 0, n, 1) / n + epsilon);
    for (int j = 0; j < n; j++)
      y[j] = to_bfloat16(as_bfloat16(from_bfloat16(x[j]) * scale) * from_bfloat16(w[j]));
  }
}

CANDIDATE void last_64_dropped(PARAMETERS) {
  for (; rows--; x += n, y += n)
    scale_row(y, x, w, n, 1 / sqrtf(squares(x, 0, n - 64, 1) / n + epsilon));
}

CANDIDATE void epsilon_outside_root(PARAMETERS) {
  for (; rows--; x += n, y += n)
    scale_row(y, x, w, n, 1 / (sqrtf(squares(x, 0, n, 1) / n) + epsilon));
}

void rms_norm(PARAMETERS) { RUN(y, x, w, epsilon, n, rows); }
