/* The place of the first largest float in each row. */
#include "candidates.h"

#define PARAMETERS int *place, const float *x, int n, int rows

static inline int search(const float *x, int n, int first, int step, float most) {
  int best = first;
  for (int j = first; j < n; j += step)
    if (x[j] > most) most = x[j], best = j;
  return best;
}

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < rows; i++, x += n) place[i] = search(x, n, 0, 1, -INFINITY);
}

static inline void in_lanes(PARAMETERS, int breaks_ties) {
  for (int i = 0; i < rows; i++, x += n) {
    int best = 0;
    for (int lane = 0; lane < MIN(8, n); lane++) {
      const int own = search(x, n, lane, 8, -INFINITY);
      if (x[own] > x[best] || (breaks_ties && x[own] == x[best] && own < best)) best = own;
    }
    place[i] = best;
  }
}

CANDIDATE void lanes(PARAMETERS) { in_lanes(place, x, n, rows, 1); }

CANDIDATE void ties_by_lane(PARAMETERS) { in_lanes(place, x, n, rows, 0); }

CANDIDATE void backwards(PARAMETERS) {
  for (int i = 0; i < rows; i++, x += n) {
    place[i] = n - 1;
    for (int j = n - 1; j-- > 0;)
      if (x[j] >= x[place[i]]) place[i] = j;
  }
}

CANDIDATE void starts_from_zero(PARAMETERS) {
  for (int i = 0; i < rows; i++, x += n) place[i] = search(x, n, 0, 1, 0);
}

void argmax(PARAMETERS) { RUN(place, x, n, rows); }
