/* Fills a spinor field with numbers in [-1, 1) that depend only on the seed and the site. */
#pragma once

#include "core/portable/random.h"
#include "kernels/site/convert.h"
#include "kernels/site/place.h"

#define RANDOM_SPINOR_CONSTANTS(X)                                                                 \
  X(PRECISION)                                                                                     \
  X(VALUES)
#ifndef __CUDACC__
enum { RANDOM_SPINOR_CONSTANTS(CONSTANT_INDEX) };
#endif

struct random_spinor_arguments {
  struct records field;
  uint64_t seed;
  uint32_t items, sites, first_parity;
  struct placed_part part;
};

SITE_FUNCTION void random_spinor_site(const int *fixed,
                                      const struct random_spinor_arguments *arguments,
                                      uint32_t item) {
  const uint32_t block = item >= arguments->sites, site = item - block * arguments->sites;
  uint64_t state = random_stream(arguments->seed, 2 * whole_site(&arguments->part, site) + block +
                                                      arguments->first_parity);
  cplx values[MAX_SITE_VALUES];
  uint32_t words[MAX_RECORD_WORDS];
  UNROLL
  for (int i = 0; i < FIXED(VALUES); i++) {
    values[i].re = random_signed(&state);
    values[i].im = random_signed(&state);
  }
  encode_spinor(values, FIXED(PRECISION), FIXED(VALUES), words);
  store_record(&arguments->field, spinor_words(FIXED(VALUES), FIXED(PRECISION)), block, site,
               PATH_PLAIN, words);
}

ITEM_KERNEL(random_spinor, struct random_spinor_arguments, random_spinor_site)
