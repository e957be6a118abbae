/* The one body of all element-wise kernels and reductions: load, convert, apply, store. */
#pragma once

#include "kernels/site/convert.h"
#include "kernels/site/formula.h"

enum { MAX_IN_FLIGHT = 4 };
typedef uint32_t item_words[MAX_FIELDS][FIXED_BOUND(WORDS, MAX_RECORD_WORDS)];

SITE_FUNCTION bool is_read(const int *fixed, int field) { return FIXED(READS) >> field & 1; }
SITE_FUNCTION bool is_written(const int *fixed, int field) { return FIXED(WRITES) >> field & 1; }
SITE_FUNCTION int precision_of(const int *fixed, int field) {
  return field == FIXED(ACCUMULATOR) ? FIXED(Y_PRECISION) : FIXED(PRECISION);
}

/* The read-only and texture caches do not see writes, so a written field does not use them. */
SITE_FUNCTION int path_of(const int *fixed, int field) {
  return is_written(fixed, field) && FIXED(PATH) != PATH_STREAMING ? PATH_PLAIN : FIXED(PATH);
}

/* Items leave padding out, so that sums do not depend on it. This is how many words of each site of
 * padding come before an item that is a vector. */
SITE_FUNCTION uint32_t words_skipped(const struct blas_arguments *arguments, uint32_t item) {
  if (!arguments->site_words) return 0;
  const uint32_t block_items = arguments->sites / 4 * arguments->site_words;
  const uint32_t block = item >= block_items;
  const uint32_t row = quotient((item - block * block_items) / 8, arguments->site_eights);
  return block * arguments->site_words + 4 * row;
}

SITE_FUNCTION uint32_t vector_of(const struct blas_arguments *arguments, int field, uint32_t item,
                                 uint32_t skipped) {
  return item + skipped * ((arguments->fields[field].stride - arguments->sites) / 4);
}

SITE_FUNCTION void load_item(const int *fixed, const struct blas_arguments *arguments,
                             uint32_t item, uint32_t skipped, item_words words) {
  const uint32_t block = item >= arguments->sites, site = item - block * arguments->sites;
  UNROLL
  for (int f = 0; f < MAX_FIELDS; f++) {
    if (!is_read(fixed, f)) continue;
    if (FIXED(BY_SITE))
      load_record(&arguments->fields[f], spinor_words(FIXED(VALUES), precision_of(fixed, f)), block,
                  site, path_of(fixed, f), words[f]);
    else
      load_vector(&arguments->fields[f], vector_of(arguments, f, item, skipped), path_of(fixed, f),
                  words[f]);
  }
}

SITE_FUNCTION void store_item(const int *fixed, const struct blas_arguments *arguments,
                              uint32_t item, uint32_t skipped, int f, const cplx *values) {
  const uint32_t block = item >= arguments->sites, site = item - block * arguments->sites;
  uint32_t words[FIXED_BOUND(WORDS, MAX_RECORD_WORDS)];
  encode_spinor(values, precision_of(fixed, f), FIXED(VALUES), words);
  if (FIXED(BY_SITE))
    store_record(&arguments->fields[f], spinor_words(FIXED(VALUES), precision_of(fixed, f)), block,
                 site, path_of(fixed, f), words);
  else
    store_vector(&arguments->fields[f], vector_of(arguments, f, item, skipped), path_of(fixed, f),
                 words);
}

SITE_FUNCTION void finish_item(const int *fixed, formula *apply,
                               const struct blas_arguments *arguments, uint32_t item,
                               uint32_t skipped, item_words words, struct element *e) {
  cplx results[MAX_FIELDS][FIXED_BOUND(VALUES, MAX_SITE_VALUES)];
  const double earlier[2] = {e->sum[0], e->sum[1]};
  if (FIXED(SITE_RATIO)) e->sum[0] = e->sum[1] = 0;
  UNROLL
  for (int i = 0; i < FIXED(VALUES); i++) {
    UNROLL
    for (int f = 0; f < MAX_FIELDS; f++)
      if (is_read(fixed, f))
        *field_of(e, f) = decode_spinor(words[f], precision_of(fixed, f), FIXED(VALUES), i);
    apply(e);
    UNROLL
    for (int f = 0; f < MAX_FIELDS; f++) results[f][i] = *field_of(e, f);
  }
  if (FIXED(SITE_RATIO)) {
    e->sum[2] += e->sum[0] == 0 ? 1 : e->sum[1] / e->sum[0];
    e->sum[0] += earlier[0];
    e->sum[1] += earlier[1];
  }
  UNROLL
  for (int f = 0; f < MAX_FIELDS; f++)
    if (is_written(fixed, f)) store_item(fixed, arguments, item, skipped, f, results[f]);
}

SITE_FUNCTION cplx scalar(const struct blas_arguments *arguments, int index) {
  const real *parts = arguments->scalars.WITH_REAL(as);
  return make_cplx(parts[index + index], parts[index + index + 1]);
}

SITE_FUNCTION uint32_t tile_count(const int *fixed, const struct blas_arguments *arguments) {
  return (arguments->items - 1) / (LANES * (uint32_t)FIXED(TILE)) + 1;
}

/* One lane's share of a tile. It sums its items in order, whatever the unrolling. */
SITE_FUNCTION void blas_lane(const int *fixed, formula *apply,
                             const struct blas_arguments *arguments, uint32_t tile, uint32_t lane,
                             double *sums) {
  const uint32_t tile_items = LANES * (uint32_t)FIXED(TILE), first = tile * tile_items + lane;
  struct element e;
  UNROLL
  for (int f = 0; f < MAX_FIELDS; f++) *field_of(&e, f) = make_cplx(0, 0);
  e.a = scalar(arguments, 0), e.b = scalar(arguments, 1), e.c = scalar(arguments, 2);
  e.sum[0] = e.sum[1] = e.sum[2] = 0;
  item_words words[FIXED_BOUND(IN_FLIGHT, MAX_IN_FLIGHT)];
  /* A whole tile with no padding inside it has no test between its loads, so they are in flight
   * together. The shortest row has a vector for every two sites. */
  const bool unbroken =
      FIXED(BY_SITE) || !arguments->site_words || arguments->sites % (2 * tile_items) == 0;
  if (FIXED(TILE) > 1 && unbroken && (tile + 1) * tile_items <= arguments->items) {
    const uint32_t skipped = words_skipped(arguments, first);
    UNROLL
    for (int step = 0; step < FIXED(TILE); step += FIXED(IN_FLIGHT)) {
      UNROLL
      for (int i = 0; i < FIXED(IN_FLIGHT); i++)
        load_item(fixed, arguments, first + LANES * (uint32_t)(step + i), skipped, words[i]);
      UNROLL
      for (int i = 0; i < FIXED(IN_FLIGHT); i++)
        finish_item(fixed, apply, arguments, first + LANES * (uint32_t)(step + i), skipped,
                    words[i], &e);
    }
  } else {
    uint32_t item = first;
    DO_NOT_UNROLL
    for (int step = 0; step < FIXED(TILE) && item < arguments->items; step++, item += LANES) {
      const uint32_t skipped = words_skipped(arguments, item);
      load_item(fixed, arguments, item, skipped, words[0]);
      finish_item(fixed, apply, arguments, item, skipped, words[0], &e);
    }
  }
  UNROLL
  for (int s = 0; s < MAX_SUMS; s++) sums[s] = e.sum[s];
}
