/* Fills a gauge field with SU(3) matrices that depend only on the seed and the link. */
#pragma once

#include "core/portable/random.h"
#include "kernels/site/link.h"
#include "kernels/site/place.h"

#define RANDOM_LINK_CONSTANTS(X)                                                                   \
  X(PRECISION)                                                                                     \
  X(RECON)
#ifndef __CUDACC__
enum { RANDOM_LINK_CONSTANTS(CONSTANT_INDEX) };
#endif

/* For one parity. */
struct random_link_arguments {
  struct records links;
  uint64_t seed;
  uint32_t items, sites, parity;
  struct placed_part part;
};

SITE_FUNCTION void normalize_row(cplx *row) {
  const real length = sqrt(plus_square(plus_square(plus_square(0, row[0]), row[1]), row[2]));
  UNROLL
  for (int i = 0; i < 3; i++) row[i] = scaled(1 / length, row[i]);
}

SITE_FUNCTION void random_link_item(const int *fixed, const struct random_link_arguments *arguments,
                                    uint32_t item) {
  uint64_t state =
      random_stream(arguments->seed, 2 * whole_site(&arguments->part, item) + arguments->parity);
  link_matrix u;
  cplx overlap = make_cplx(0, 0);
  UNROLL
  for (int i = 0; i < 6; i++) {
    u.at[i / 3][i % 3].re = random_signed(&state);
    u.at[i / 3][i % 3].im = random_signed(&state);
  }
  normalize_row(u.at[0]);
  UNROLL
  for (int i = 0; i < 3; i++) overlap = plus_product(overlap, conjugate(u.at[0][i]), u.at[1][i]);
  UNROLL
  for (int i = 0; i < 3; i++) u.at[1][i] = plus_product(u.at[1][i], negated(overlap), u.at[0][i]);
  normalize_row(u.at[1]);
  complete_third_row(&u);
  store_link(&arguments->links, FIXED(RECON), FIXED(PRECISION), (int)(item / arguments->sites),
             item % arguments->sites, &u);
}

ITEM_KERNEL(random_link, struct random_link_arguments, random_link_item)
