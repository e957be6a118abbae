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

/* In half precision the sums of a half spinor have 17 bits. Their upper 16 fill its first six
 * words. Their lowest are in a seventh, in the halves that the spins' partners would come from. */
enum { LOW_BITS_WORD = 6, NORM_WORD = 7 };

struct offsets {
  int32_t re, im; /* from FIXED_ORIGIN */
};

/* Half precision is bound by its instructions, so it adds the stored integers and converts only
 * their sums. */
SITE_FUNCTION struct offsets project_integers(const uint32_t *words, bool is_projected, int mu,
                                              int upper, int c, real sign) {
  const int own = 3 * upper + c, turned = gamma_power(mu, upper) & 1;
  const int weight = (sign < 0) == (gamma_power(mu, upper) >> 1) ? 1 : -1;
  const uint32_t other =
      is_projected ? words[LOW_BITS_WORD] >> own & 0x10001 : words[3 * gamma_column(mu, upper) + c];
  const int32_t re = plus_half(FIXED_ORIGIN, is_projected ? 2 : 1, words[own], 0),
                im = plus_half(FIXED_ORIGIN, is_projected ? 2 : 1, words[own], 1);
  const struct offsets sums = {plus_half(re,
                                         is_projected ? 1
                                         : turned     ? -weight
                                                      : weight,
                                         other, turned),
                               plus_half(im, is_projected ? 1 : weight, other, !turned)};
  return sums;
}

/* Colour c of spin `upper` of (1 + sign gamma) psi, from psi or from its half spinor. */
SITE_FUNCTION cplx project(const uint32_t *words, bool is_projected, int precision, int mu,
                           int upper, int c, real sign) {
  if (precision == HALF_BYTES) {
    const struct offsets sums = project_integers(words, is_projected, mu, upper, c, sign);
    return make_cplx(from_offset(sums.re), from_offset(sums.im));
  }
  const cplx own = decode_value(words, precision, 3 * upper + c),
             other = decode_value(words, precision, 3 * gamma_column(mu, upper) + c);
  return is_projected ? own : plus_scaled(own, sign, gamma_times(mu, upper, other));
}

SITE_FUNCTION real hop_sign(const struct stencil_arguments *arguments, bool forwards) {
  return forwards ? -factor(arguments, FACTOR_SIGN) : factor(arguments, FACTOR_SIGN);
}

SITE_FUNCTION void wilson_pack(const int *fixed, const struct stencil_arguments *arguments, int mu,
                               bool forwards, uint32_t *words) {
  const int precision = FIXED(STENCIL_PRECISION);
  const real sign = hop_sign(arguments, forwards);
  uint32_t low_bits = 0;
  UNROLL
  for (int i = 0; i < 6; i++) {
    if (precision != HALF_BYTES) {
      encode_value(project(words, false, precision, mu, i / 3, i % 3, sign), precision, i, words);
      continue;
    }
    const struct offsets sums = project_integers(words, false, mu, i / 3, i % 3, sign);
    const uint32_t re = (uint32_t)sums.re, im = (uint32_t)sums.im;
    words[i] = lower_halves(re >> 1, im >> 1);
    low_bits |=
        ((gamma_power(mu, i / 3) & 1 ? lower_halves(im, re) : lower_halves(re, im)) & 0x10001) << i;
  }
  if (precision == HALF_BYTES) words[LOW_BITS_WORD] = low_bits, words[NORM_WORD] = words[12];
}

/* 1 + sign gamma has rank 2: only the upper two spins are multiplied by the link, and the lower
 * two are multiples of those. The norm and the link's factors ride on the final additions. */
SITE_FUNCTION void add_hop(const int *fixed, const struct link *u, const uint32_t *words,
                           struct neighbour neighbour, real sign, real scale, cplx *sum) {
  const int precision = FIXED(STENCIL_PRECISION), mu = neighbour.mu;
  UNROLL
  for (int upper = 0; upper < 2; upper++) {
    const int lower = gamma_column(mu, upper);
    cplx projected[3], moved[3];
    UNROLL
    for (int c = 0; c < 3; c++)
      projected[c] = project(words, neighbour.in_halo, precision, mu, upper, c, sign);
    link_times(u, FIXED(RECON), !neighbour.forwards, projected, moved);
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
  const real sign = hop_sign(arguments, forwards);
  real scale = factor(arguments, FACTOR_SCALES + mu);
  if (mu == 3 && neighbour.across) scale *= boundary_factor(fixed, arguments, forwards);
  struct link u;
  UNROLL
  for (int own = 0; own < FIXED(THREAD_SOURCES); own++, sums += 12) {
    uint32_t words[MAX_RECORD_WORDS] = {0};
    load_hop_spinor(fixed, arguments, position, own, neighbour, 12, words);
    if (own == 0) load_hop_link(fixed, arguments, 0, FIXED(RECON), position, neighbour, &u);
    const real norm = neighbour.in_halo ? spinor_norm(words, FIXED(STENCIL_PRECISION), NORM_WORD)
                                        : spinor_norm(words, FIXED(STENCIL_PRECISION), 12);
    add_hop(fixed, &u, words, neighbour, sign, scale * norm, sums);
  }
}

SITE_FUNCTION void wilson_site(const int *fixed, const struct stencil_arguments *arguments,
                               uint32_t item) {
  stencil_item(fixed, arguments, item, 12, 8, wilson_hop, wilson_pack);
}

COUNTED_KERNEL(wilson_dslash, struct stencil_arguments, stencil_items(fixed, arguments),
               wilson_site)
