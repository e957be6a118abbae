/* The Wilson stencil, in the DeGrand-Rossi basis. */
#pragma once

#include "kernels/site/stencil.h"

/* Each row of a gamma matrix has one entry: its column, and its value as a power of i. */
SITE_FUNCTION int gamma_column(int mu, int row) { return mu < 2 ? 3 - row : row ^ 2; }

SITE_FUNCTION int gamma_power(int mu, int row) {
  const int rows = mu == 0 ? 0x1133 : mu == 1 ? 0x2002 : mu == 2 ? 0x1331 : 0x0000;
  return rows >> 4 * (3 - row) & 3;
}

SITE_FUNCTION cplx gamma_times(int mu, int row, cplx x) {
  const cplx turned = gamma_power(mu, row) & 1 ? times_i(x) : x;
  return gamma_power(mu, row) & 2 ? negated(turned) : turned;
}

/* Colour c of spin `upper` of (1 + sign gamma) psi. Half precision is bound by its instructions, so
 * it adds the stored integers and converts only their sums. */
SITE_FUNCTION cplx project(const uint32_t *words, int precision, int mu, int upper, int c,
                           real sign) {
  const int own = 3 * upper + c, other = 3 * gamma_column(mu, upper) + c;
  if (precision != HALF_BYTES)
    return plus_scaled(decode_value(words, precision, own), sign,
                       gamma_times(mu, upper, decode_value(words, precision, other)));
  const int turned = gamma_power(mu, upper) & 1;
  const int weight = (sign < 0) == (gamma_power(mu, upper) >> 1) ? 1 : -1;
  const int32_t re = plus_half(FIXED_ORIGIN, 1, words[own], 0),
                im = plus_half(FIXED_ORIGIN, 1, words[own], 1);
  return make_cplx(from_offset(plus_half(re, turned ? -weight : weight, words[other], turned)),
                   from_offset(plus_half(im, weight, words[other], !turned)));
}

/* 1 + sign gamma has rank 2: only the upper two spins are multiplied by the link, and the lower
 * two are multiples of those. The norm and the link's factors ride on the final additions. */
SITE_FUNCTION void add_hop(const int *fixed, const struct link *u, const uint32_t *words, int mu,
                           bool forwards, real sign, real scale, cplx *sum) {
  const int precision = FIXED(STENCIL_PRECISION);
  UNROLL
  for (int upper = 0; upper < 2; upper++) {
    const int lower = gamma_column(mu, upper);
    cplx projected[3], moved[3];
    UNROLL
    for (int c = 0; c < 3; c++) projected[c] = project(words, precision, mu, upper, c, sign);
    link_times(u, FIXED(RECON), !forwards, projected, moved);
    UNROLL
    for (int c = 0; c < 3; c++) {
      sum[3 * upper + c] = plus_scaled(sum[3 * upper + c], scale, moved[c]);
      sum[3 * lower + c] =
          plus_scaled(sum[3 * lower + c], sign * scale, gamma_times(mu, lower, moved[c]));
    }
  }
}

SITE_FUNCTION void wilson_hop(const int *fixed, const struct stencil_arguments *arguments,
                              struct position position, int index, cplx *sums) {
  const int mu = index / 2;
  const bool forwards = index % 2 == 0;
  const struct neighbour neighbour =
      neighbour_of(fixed, arguments, position, mu, forwards ? 1 : -1);
  const real sign = forwards ? -factor(arguments, FACTOR_SIGN) : factor(arguments, FACTOR_SIGN);
  real scale = factor(arguments, FACTOR_SCALES + mu);
  if (mu == 3 && neighbour.across) scale *= factor(arguments, FACTOR_BOUNDARY);
  struct link u;
  UNROLL
  for (int own = 0; own < FIXED(THREAD_SOURCES); own++, sums += 12) {
    uint32_t words[MAX_RECORD_WORDS] = {0};
    load_hop_spinor(fixed, arguments, position, own, neighbour.site, 12, words);
    if (own == 0)
      load_hop_link(fixed, arguments, 0, FIXED(RECON), mu, forwards,
                    forwards ? position.site : neighbour.site, &u);
    add_hop(fixed, &u, words, mu, forwards, sign,
            scale * spinor_norm(words, FIXED(STENCIL_PRECISION), 12), sums);
  }
}

SITE_FUNCTION void wilson_site(const int *fixed, const struct stencil_arguments *arguments,
                               uint32_t item) {
  stencil_item(fixed, arguments, item, 12, 8, wilson_hop);
}

COUNTED_KERNEL(wilson_dslash, struct stencil_arguments, stencil_items(fixed, arguments),
               wilson_site)
