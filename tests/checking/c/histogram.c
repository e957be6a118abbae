/* Adds to 256 counts how often each byte occurs. */
#include "candidates.h"

#define PARAMETERS uint32_t *counts, const uint8_t *x, int n

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < n; i++) counts[x[i]]++;
}

CANDIDATE void private_copies(PARAMETERS) {
  uint32_t own[4][256] = {{0}};
  for (int i = 0; i < n; i++) own[i % 4][x[i]]++;
  for (int bin = 0; bin < 256; bin++)
    counts[bin] += own[0][bin] + own[1][bin] + own[2][bin] + own[3][bin];
}

CANDIDATE void by_runs(PARAMETERS) {
  for (int i = 0, end = 0; i < n; i = end) {
    while (end < n && x[end] == x[i]) end++;
    counts[x[i]] += end - i;
  }
}

CANDIDATE void overwrites(PARAMETERS) {
  uint32_t own[256] = {0};
  plain(own, x, n);
  memcpy(counts, own, sizeof own);
}

CANDIDATE void byte_counters(PARAMETERS) {
  uint8_t own[256] = {0};
  for (int i = 0; i < n; i++) own[x[i]]++;
  for (int bin = 0; bin < 256; bin++) counts[bin] += own[bin];
}

void histogram(PARAMETERS) { RUN(counts, x, n); }
