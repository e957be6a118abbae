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
                                 struct position position, int mu, bool is_long, bool forwards,
                                 cplx *sum) {
  const int precision = FIXED(STENCIL_PRECISION), recon = is_long ? FIXED(RECON) : 18,
            length = is_long ? 3 : 1;
  const struct neighbour neighbour =
      neighbour_of(fixed, arguments, position, mu, forwards ? length : -length);
  uint32_t words[MAX_RECORD_WORDS / 4] = {0};
  struct link u;
  cplx spinor[3], moved[3];
  load_record(&arguments->in, spinor_words(3, precision), 0, neighbour.site, spinor_path(fixed),
              words);
  load_hop_link(fixed, arguments, is_long, recon, mu, forwards,
                forwards ? position.site : neighbour.site, &u);
  /* The operator is anti-Hermitian, so its dagger is its negative. */
  real scale = factor(arguments, FACTOR_SIGN) *
               factor(arguments, FACTOR_SCALES + 4 * is_long + mu) *
               spinor_norm(words, precision, 3);
  if (recon != 18 && mu == 3 && neighbour.across) scale *= factor(arguments, FACTOR_BOUNDARY);
  if (forwards == (recon != 18 && phase_is_negative(position, mu))) scale = -scale;
  UNROLL
  for (int c = 0; c < 3; c++) spinor[c] = decode_value(words, precision, c);
  link_times(&u, recon, !forwards, spinor, moved);
  UNROLL
  for (int c = 0; c < 3; c++) sum[c] = plus_scaled(sum[c], scale, moved[c]);
}

SITE_FUNCTION void staggered_site(const int *fixed, const struct stencil_arguments *arguments,
                                  uint32_t item) {
  const struct position position = position_of(fixed, arguments, item);
  cplx sum[3] = {{0, 0}, {0, 0}, {0, 0}};
  UNROLL
  for (int hop = 0; hop < 16; hop++)
    staggered_hop(fixed, arguments, position, hop / 4, hop & 1, (hop & 2) == 0, sum);
  store_result(fixed, arguments, position.site, 3, sum);
}

ITEM_KERNEL(staggered_dslash, struct stencil_arguments, staggered_site)
