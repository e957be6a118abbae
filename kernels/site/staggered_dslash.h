/* The improved staggered stencil: fat links to the neighbours, and long links three sites away. */
#pragma once

#include "kernels/site/stencil.h"

/* Compressed long links are stored without the staggered phase. It does not vary along mu, so the
 * site's own serves in both directions. */
SITE_FUNCTION bool phase_is_negative(struct position position, int mu) {
  return mu < 3 &&
         ((position.at[3] + (mu > 0 ? position.at[0] : 0) + (mu > 1 ? position.at[1] : 0)) & 1);
}

SITE_FUNCTION void staggered_hop(const int *fixed, const struct stencil_arguments *arguments,
                                 struct position position, int index, cplx *sums) {
  const bool is_long = index & 1, forwards = (index & 2) == 0;
  const int precision = FIXED(STENCIL_PRECISION), recon = is_long ? FIXED(RECON) : 18,
            mu = index / 4, length = is_long ? 3 : 1;
  const struct neighbour neighbour =
      neighbour_of(fixed, arguments, position, mu, forwards ? length : -length);
  /* The operator is anti-Hermitian, so its dagger is its negative. */
  real scale = factor(arguments, FACTOR_SIGN) * factor(arguments, FACTOR_SCALES + 4 * is_long + mu);
  if (recon != 18 && mu == 3 && neighbour.across)
    scale *= boundary_factor(fixed, arguments, forwards);
  if (forwards == (recon != 18 && phase_is_negative(position, mu))) scale = -scale;
  struct link u;
  UNROLL
  for (int own = 0; own < FIXED(THREAD_SOURCES); own++, sums += 3) {
    uint32_t words[MAX_RECORD_WORDS / 4] = {0};
    cplx spinor[3], moved[3];
    load_hop_spinor(fixed, arguments, position, own, neighbour, 3, words);
    if (own == 0) load_hop_link(fixed, arguments, is_long, recon, position, neighbour, &u);
    UNROLL
    for (int c = 0; c < 3; c++) spinor[c] = decode_value(words, precision, c);
    link_times(&u, recon, !forwards, spinor, moved);
    UNROLL
    for (int c = 0; c < 3; c++)
      sums[c] = plus_scaled(sums[c], scale * spinor_norm(words, precision, 3), moved[c]);
  }
}

SITE_FUNCTION void staggered_site(const int *fixed, const struct stencil_arguments *arguments,
                                  uint32_t item) {
  stencil_item(fixed, arguments, item, 3, 16, staggered_hop, travel_whole);
}

COUNTED_KERNEL(staggered_dslash, struct stencil_arguments, stencil_items(fixed, arguments),
               staggered_site)
