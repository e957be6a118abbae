/* The CPU's loop for element-wise kernels and reductions; compiled once for each REAL_BYTES. It
 * sums in the GPU's order, so both devices give the same bits. */
#include "kernels/cpu/entries.h"

#include "kernels/formulas.h"
#include "kernels/site/batch.h"
#include "kernels/site/blas.h"
#include "kernels/site/exact_sum.h"

static void add_tile(double sums[LANES][MAX_SUMS], int s, int64_t *limbs) {
  for (int distance = LANES / 2; distance; distance /= 2)
    for (int lane = 0; lane < distance; lane++) sums[lane][s] += sums[lane + distance][s];
  for (int lane = 0; lane < LANES; lane++) {
    bool upper;
    const int64_t part = limb_part(sums[0][s], lane, &upper);
    limbs[lane + (upper ? LANES : 0)] += part;
  }
}

static void send_limbs(const int64_t *limbs, struct sent_sum *to) {
  int first = 0, end = LIMBS;
  while (end && !limbs[end - 1]) end--;
  while (first < end && !limbs[first]) first++;
  memcpy(to->limbs, limbs + first, (size_t)(end - first) * sizeof *limbs);
  to->span = span_of(first, end);
}

static void run_source(formula *apply, const int *fixed, const struct blas_arguments *arguments,
                       uint32_t chunk, int threads) {
  const uint32_t tiles = tile_count(fixed, arguments);
  int64_t limbs[MAX_SUMS][LIMBS] = {{0}};
#pragma omp parallel for schedule(static, chunk / LANES) num_threads(threads) reduction(+ : limbs)
  for (uint32_t tile = 0; tile < tiles; tile++) {
    double sums[LANES][MAX_SUMS];
    for (uint32_t lane = 0; lane < LANES; lane++)
      blas_lane(fixed, apply, arguments, tile, lane, sums[lane]);
    for (int s = 0; s < FIXED(SUMS); s++) add_tile(sums, s, limbs[s]);
  }
  for (int s = 0; s < FIXED(SUMS); s++) {
    if (arguments->rounded)
      arguments->rounded[s] =
          limbs_round(limbs[s]) / (FIXED(SITE_RATIO) && s == 2 ? arguments->items : 1);
    else
      send_limbs(limbs[s], &arguments->sent[s]);
  }
}

static void run(formula *apply, const int *fixed, const struct batch_arguments *batch,
                uint32_t chunk, int threads) {
  if (!FIXED(FACTOR_ROWS)) {
    run_source(apply, fixed, &batch->first, chunk, threads);
    return;
  }
  for (uint32_t source = 0; source < batch->sources; source++) {
    cplx scalars[MAX_SCALARS] = {{0, 0}};
    for (int i = 0; i < FIXED(SCALARS); i++) scalars[i] = source_scalar(batch, source, i);
    const struct blas_arguments own = source_arguments(fixed, batch, source, scalars);
    run_source(apply, fixed, &own, chunk, threads);
  }
}

#define OPERATION(name, ...)                                                                       \
  void WITH_REAL(cpu_##name)(const int *fixed, const void *arguments, uint32_t chunk,              \
                             int threads) {                                                        \
    run(formula_##name, fixed, arguments, chunk, threads);                                         \
  }
#include "kernels/operations.def"
