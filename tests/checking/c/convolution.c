/* A signal of halves, padded with zeros, under a filter of 9 taps, and then rectified. */
#include "narrow.h"

#define PARAMETERS half *y, const half *x, const half *w, int n

enum { TAPS = 9, REACH = TAPS / 2 };

static inline float term(const half *x, const half *w, int n, int i, int tap) {
  const int at = i + tap - REACH;
  return at < 0 || at >= n ? 0 : from_half(x[at]) * from_half(w[tap]);
}

static inline float filtered(const half *x, const half *w, int n, int i) {
  float total = 0;
  for (int tap = 0; tap < TAPS; tap++) total += term(x, w, n, i, tap);
  return total;
}

static inline half rectified(float total) { return to_half(total < 0 ? 0 : total); }

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < n; i++) y[i] = rectified(filtered(x, w, n, i));
}

CANDIDATE void outside_in(PARAMETERS) {
  for (int i = 0; i < n; i++) {
    float total = 0;
    for (int tap = 0; tap < REACH; tap++)
      total += term(x, w, n, i, tap) + term(x, w, n, i, TAPS - 1 - tap);
    y[i] = rectified(total + term(x, w, n, i, REACH));
  }
}

CANDIDATE void transposed_form(PARAMETERS) {
  float pending[TAPS] = {0};
  for (int at = 0; at < n + REACH; at++) {
    const float value = at < n ? from_half(x[at]) : 0;
    for (int tap = TAPS - 1; tap >= 0; tap--)
      pending[tap] = (tap ? pending[tap - 1] : 0) + value * from_half(w[tap]);
    if (at >= REACH) y[at - REACH] = rectified(pending[TAPS - 1]);
  }
}

CANDIDATE void not_rectified(PARAMETERS) {
  for (int i = 0; i < n; i++) y[i] = to_half(filtered(x, w, n, i));
}

CANDIDATE void reads_past_the_end(PARAMETERS) {
  for (int i = 0; i < n; i++) y[i] = rectified(filtered(x, w, n + 1, i));
}

void convolution(PARAMETERS) { RUN(y, x, w, n); }
