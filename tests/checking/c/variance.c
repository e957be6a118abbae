/* The variance of each row of floats. */
#include "candidates.h"

#define PARAMETERS float *y, const float *x, int n, int rows

static inline float mean(const float *x, int n) {
  float total = 0;
  for (int j = 0; j < n; j++) total += x[j];
  return total / n;
}

static inline float squares_about(const float *x, int n, float centre) {
  float total = 0;
  for (int j = 0; j < n; j++) total += (x[j] - centre) * (x[j] - centre);
  return total;
}

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < rows; i++, x += n) y[i] = squares_about(x, n, mean(x, n)) / n;
}

CANDIDATE void welford(PARAMETERS) {
  for (int i = 0; i < rows; i++, x += n) {
    float centre = 0, squares = 0;
    for (int j = 0; j < n; j++) {
      const float step = x[j] - centre;
      centre += step / (j + 1);
      squares += step * (x[j] - centre);
    }
    y[i] = squares / n;
  }
}

CANDIDATE void moments_in_double(PARAMETERS) {
  for (int i = 0; i < rows; i++, x += n) {
    double sum = 0, squares = 0;
    for (int j = 0; j < n; j++) sum += x[j], squares += (double)x[j] * x[j];
    y[i] = (float)((squares - sum * sum / n) / n);
  }
}

CANDIDATE void moments_in_float(PARAMETERS) {
  for (int i = 0; i < rows; i++, x += n) {
    const float centre = mean(x, n);
    y[i] = squares_about(x, n, 0) / n - centre * centre;
  }
}

CANDIDATE void one_degree_less(PARAMETERS) {
  for (int i = 0; i < rows; i++, x += n) y[i] = squares_about(x, n, mean(x, n)) / (n - 1);
}

void variance(PARAMETERS) { RUN(y, x, n, rows); }
