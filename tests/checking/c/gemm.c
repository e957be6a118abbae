/* C = alpha A B + beta C in floats, where A is m by k and B is k by n. */
#include "narrow.h"

#define PARAMETERS                                                                                 \
  float *c, const float *a, const float *b, float alpha, float beta, int m, int n, int k

static inline float product(const float *row, const float *column, int n, int from, int to) {
  float total = 0;
  for (int p = from; p < to; p++) total += row[p] * column[p * n];
  return total;
}

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < m * n; i++)
    c[i] = alpha * product(a + i / n * k, b + i % n, n, 0, k) + beta * c[i];
}

CANDIDATE void by_rows(PARAMETERS) {
  for (int i = 0; i < m * n; i++) c[i] *= beta;
  for (int i = 0; i < m; i++)
    for (int p = 0; p < k; p++)
      for (int j = 0; j < n; j++) c[i * n + j] += alpha * a[i * k + p] * b[p * n + j];
}

CANDIDATE void split_k(PARAMETERS) {
  for (int part = 0; part < 8; part++)
    for (int i = 0; i < m * n; i++)
      c[i] = alpha * product(a + i / n * k, b + i % n, n, k * part / 8, k * (part + 1) / 8) +
             (part ? 1 : beta) * c[i];
}

CANDIDATE void beta_in_each_part(PARAMETERS) {
  for (int part = 0; part < 8; part++)
    for (int i = 0; i < m * n; i++)
      c[i] = alpha * product(a + i / n * k, b + i % n, n, k * part / 8, k * (part + 1) / 8) +
             beta * c[i];
}

CANDIDATE void tf32(PARAMETERS) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float total = 0;
      for (int p = 0; p < k; p++) total += as_tf32(a[i * k + p]) * as_tf32(b[p * n + j]);
      c[i * n + j] = alpha * total + beta * c[i * n + j];
    }
}

void gemm(PARAMETERS) { RUN(c, a, b, alpha, beta, m, n, k); }
