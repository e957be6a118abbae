/* The sum of an array of floats, so long that the plain loop is the least accurate of the right
 * ones. */
#include "candidates.h"

#define PARAMETERS float *sum, const float *x, int n

CANDIDATE void plain(PARAMETERS) {
  float total = 0;
  for (int i = 0; i < n; i++) total += x[i];
  *sum = total;
}

CANDIDATE void no_remainder(PARAMETERS) {
  float lane[16] = {0};
  for (int i = 0; i + 16 <= n; i += 16)
    for (int j = 0; j < 16; j++) lane[j] += x[i + j];
  plain(sum, lane, 16);
}

CANDIDATE void lanes(PARAMETERS) {
  no_remainder(sum, x, n);
  for (int i = n - n % 16; i < n; i++) *sum += x[i];
}

CANDIDATE void in_double(PARAMETERS) {
  double total = 0;
  for (int i = 0; i < n; i++) total += x[i];
  *sum = (float)total;
}

CANDIDATE void never_cleared(PARAMETERS) {
  for (int first = 0; first < n; first += 1024) {
    float part;
    plain(&part, x + first, MIN(1024, n - first));
    *sum += part;
  }
}

void sum_float(PARAMETERS) { RUN(sum, x, n); }
