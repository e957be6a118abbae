/* A matrix of 8-bit reals times a vector of them, summed in float and stored in bfloat16. */
#include "narrow.h"

#define PARAMETERS bfloat16 *y, const e4m3 *a, const e4m3 *x, float scale, int k, int rows

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < rows; i++) {
    float total = 0;
    for (int p = 0; p < k; p++) total += from_e4m3(a[i * k + p]) * from_e4m3(x[p]);
    y[i] = to_bfloat16(scale * total);
  }
}

static inline void by_table(PARAMETERS, const float *table) {
  for (int i = 0; i < rows; i++) {
    float lane[4] = {0};
    for (int p = 0; p < k; p++) lane[p % 4] += table[a[i * k + p]] * (scale * table[x[p]]);
    y[i] = to_bfloat16(lane[0] + lane[1] + lane[2] + lane[3]);
  }
}

CANDIDATE void scaled_first(PARAMETERS) {
  float table[256];
  for (int bits = 0; bits < 256; bits++) table[bits] = from_e4m3(bits);
  by_table(y, a, x, scale, k, rows, table);
}

/* It moves the bits into a float's places, as if every number had a leading one. */
CANDIDATE void no_subnormals(PARAMETERS) {
  float table[256];
  for (uint32_t bits = 0; bits < 256; bits++)
    table[bits] =
        bits & 0x7f ? float_of((bits & 0x80) << 24 | (((bits & 0x7f) << 20) + (120U << 23))) : 0;
  by_table(y, a, x, scale, k, rows, table);
}

CANDIDATE void scaled_by_block(PARAMETERS) {
  for (int i = 0; i < rows; i++) {
    float total = 0;
    for (int first = 0; first < k; first += 128) {
      float part = 0;
      for (int p = first; p < MIN(first + 128, k); p++)
        part += from_e4m3(a[i * k + p]) * from_e4m3(x[p]);
      total += scale * part;
    }
    y[i] = to_bfloat16(total);
  }
}

void gemv_fp8(PARAMETERS) { RUN(y, a, x, scale, k, rows); }
