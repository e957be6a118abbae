/* GELU of each bfloat16, in the form with tanh. */
#include "narrow.h"

#define PARAMETERS bfloat16 *y, const bfloat16 *x, int n

static inline float inner(float value) {
  return 0.7978845608F * (value + 0.044715F * value * value * value);
}

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < n; i++) {
    const float value = from_bfloat16(x[i]);
    y[i] = to_bfloat16(value / 2 * (1 + tanhf(inner(value))));
  }
}

CANDIDATE void by_sigmoid(PARAMETERS) {
  for (int i = 0; i < n; i++) {
    const float value = from_bfloat16(x[i]);
    y[i] = to_bfloat16(value / (1 + expf(-2 * inner(value))));
  }
}

CANDIDATE void no_cubic_term(PARAMETERS) {
  for (int i = 0; i < n; i++) {
    const float value = from_bfloat16(x[i]);
    y[i] = to_bfloat16(value / (1 + expf(-1.5957691216F * value)));
  }
}

void gelu(PARAMETERS) { RUN(y, x, n); }
