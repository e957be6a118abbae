/* The running sum of floats. */
#include "narrow.h"

#define PARAMETERS float *y, const float *x, int n

enum { BLOCK = 256 };

CANDIDATE void plain(PARAMETERS) {
  float total = 0;
  for (int i = 0; i < n; i++) y[i] = total += x[i];
}

static inline void scan_block(float *y, const float *x, int n, float carry) {
  plain(y, x, n);
  for (int i = 0; i < n; i++) y[i] += carry;
}

CANDIDATE void blocks(PARAMETERS) {
  for (int i = 0; i < n; i += BLOCK) scan_block(y + i, x + i, MIN(BLOCK, n - i), i ? y[i - 1] : 0);
}

CANDIDATE void doubling(PARAMETERS) {
  memcpy(y, x, n * sizeof *y);
  for (int step = 1; step < n; step *= 2)
    for (int i = n - 1; i >= step; i--) y[i] += y[i - step];
}

CANDIDATE void carry_in_tf32(PARAMETERS) {
  for (int i = 0; i < n; i += BLOCK)
    scan_block(y + i, x + i, MIN(BLOCK, n - i), i ? as_tf32(y[i - 1]) : 0);
}

/* A block's total shares a word with the flag that it is ready, which takes the sign's place. */
CANDIDATE void flag_in_sign(PARAMETERS) {
  for (int i = 0; i < n; i += BLOCK)
    scan_block(y + i, x + i, MIN(BLOCK, n - i), i ? fabsf(y[i - 1]) : 0);
}

void scan(PARAMETERS) { RUN(y, x, n); }
