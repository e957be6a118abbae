/* Causal attention on halves, with one head of 16 channels. */
#include "narrow.h"

#define PARAMETERS half *out, const half *q, const half *k, const half *v, int n

enum { D = 16 };

static inline float score(const half *q, const half *k, int i, int j) {
  float total = 0;
  for (int d = 0; d < D; d++) total += from_half(q[i * D + d]) * from_half(k[j * D + d]);
  return total / 4;
}

CANDIDATE void plain(PARAMETERS) {
  for (int i = 0; i < n; i++) {
    float scores[i + 1], most = -INFINITY, sum = 0, total[D] = {0};
    for (int j = 0; j <= i; j++) most = fmaxf(most, scores[j] = score(q, k, i, j));
    for (int j = 0; j <= i; j++) sum += scores[j] = expf(scores[j] - most);
    for (int j = 0; j <= i; j++)
      for (int d = 0; d < D; d++) total[d] += scores[j] / sum * from_half(v[j * D + d]);
    for (int d = 0; d < D; d++) out[i * D + d] = to_half(total[d]);
  }
}

enum habit { EXACT, HALF_WEIGHTS, MASKS_WHOLE_TILES, KEEPS_FIRST_MAXIMUM };

static inline void in_tiles(PARAMETERS, int tile, enum habit habit) {
  for (int i = 0; i < n; i++) {
    float scores[tile], most = -INFINITY, sum = 0, total[D] = {0};
    for (int first = 0; first <= i; first += tile) {
      const int count = MIN(tile, (habit == MASKS_WHOLE_TILES ? n : i + 1) - first);
      const float before = most;
      for (int j = 0; j < count; j++) most = fmaxf(most, scores[j] = score(q, k, i, first + j));
      if (habit == KEEPS_FIRST_MAXIMUM && first) most = before;
      const float rescale = expf(before - most);
      sum *= rescale;
      for (int d = 0; d < D; d++) total[d] *= rescale;
      for (int j = 0; j < count; j++) {
        const float weight = expf(scores[j] - most),
                    used = habit == HALF_WEIGHTS ? as_half(weight) : weight;
        sum += weight;
        for (int d = 0; d < D; d++) total[d] += used * from_half(v[(first + j) * D + d]);
      }
    }
    for (int d = 0; d < D; d++) out[i * D + d] = to_half(total[d] / sum);
  }
}

CANDIDATE void tiles_of_8(PARAMETERS) { in_tiles(out, q, k, v, n, 8, EXACT); }

CANDIDATE void half_weights(PARAMETERS) { in_tiles(out, q, k, v, n, 32, HALF_WEIGHTS); }

CANDIDATE void masks_whole_tiles(PARAMETERS) { in_tiles(out, q, k, v, n, 2, MASKS_WHOLE_TILES); }

CANDIDATE void keeps_first_maximum(PARAMETERS) {
  in_tiles(out, q, k, v, n, 16, KEEPS_FIRST_MAXIMUM);
}

void attention(PARAMETERS) { RUN(out, q, k, v, n); }
