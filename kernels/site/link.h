/* Gauge links: 3 x 3 complex matrices, stored as 18, 12 or 8 reals. The short forms hold SU(3)
 * matrices, and the half-precision forms numbers in [-1, 1]; kernels/fields/gauge.c takes the
 * factors out. */
#pragma once

#include "kernels/site/convert.h"

enum { MAX_LINK_WORDS = 36 };

typedef struct {
  cplx at[3][3];
} link_matrix;

SITE_FUNCTION int link_words(int recon, int precision) { return recon * precision / 4; }

/* The third row of an SU(3) matrix: the conjugate cross product of the first two. */
SITE_FUNCTION void complete_third_row(link_matrix *u) {
  UNROLL
  for (int i = 0; i < 3; i++) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    u->at[2][i] = conjugate(
        plus_product(product(u->at[0][j], u->at[1][k]), negated(u->at[0][k]), u->at[1][j]));
  }
}

SITE_FUNCTION real plus_square(real sum, cplx x) {
  return real_fma(x.im, x.im, real_fma(x.re, x.re, sum));
}

/* Rounding can make `square` slightly negative. */
SITE_FUNCTION cplx from_polar(real square, real half_turns) {
  real sine, cosine;
  WITH_REAL(sincos_pi)(half_turns, &sine, &cosine);
  return scaled(WITH_REAL(square_root)(square > 0 ? square : 0), make_cplx(cosine, sine));
}

/* Eight reals are a2, a3, b1 and the phases of a1 and c1 over pi, for rows a, b and c. The rest
 * divides by |a2|^2 + |a3|^2, which is 0 for the unit matrix. So a, b and c are rows 1, 2 and 0:
 * a cyclic shift keeps the determinant, and moves that trouble far from smooth fields. */
SITE_FUNCTION void expand_eight(const uint32_t *words, int precision, link_matrix *u) {
  const cplx a2 = decode_value(words, precision, 0), a3 = decode_value(words, precision, 1);
  const cplx b1 = decode_value(words, precision, 2), phases = decode_value(words, precision, 3);
  const real rest = plus_square(plus_square(0, a2), a3), inverse = WITH_REAL(reciprocal)(rest);
  const cplx a1 = from_polar(1 - rest, phases.re),
             c1 = from_polar(rest - plus_square(0, b1), phases.im);
  const cplx b = scaled(inverse, b1), c = scaled(inverse, c1);
  const cplx ab = product(negated(conjugate(a1)), b), ac = product(negated(conjugate(a1)), c);
  u->at[1][0] = a1, u->at[1][1] = a2, u->at[1][2] = a3;
  u->at[2][0] = b1;
  u->at[2][1] = plus_product(negated(conjugate(product(c, a3))), ab, a2);
  u->at[2][2] = plus_product(conjugate(product(c, a2)), ab, a3);
  u->at[0][0] = c1;
  u->at[0][1] = plus_product(conjugate(product(b, a3)), ac, a2);
  u->at[0][2] = plus_product(negated(conjugate(product(b, a2))), ac, a3);
}

SITE_FUNCTION void load_link(const struct records *from, int recon, int precision, int mu,
                             uint32_t site, int path, link_matrix *u) {
  uint32_t words[MAX_LINK_WORDS] = {0};
  load_record(from, link_words(recon, precision), (uint32_t)mu, site, path, words);
  if (recon == 8) {
    expand_eight(words, precision, u);
    return;
  }
  UNROLL
  for (int i = 0; i < (recon == 18 ? 9 : 6); i++)
    u->at[i / 3][i % 3] = decode_value(words, precision, i);
  if (recon != 18) complete_third_row(u);
}

SITE_FUNCTION real phase_over_pi(cplx x) {
  return (real)(atan2((double)x.im, (double)x.re) / 3.141592653589793);
}

SITE_FUNCTION real within_one(real x) { return x > 1 ? 1 : x < -1 ? -1 : x; }

SITE_FUNCTION void store_link(const struct records *to, int recon, int precision, int mu,
                              uint32_t site, const link_matrix *u) {
  uint32_t words[MAX_LINK_WORDS] = {0};
  UNROLL
  for (int i = 0; i < recon / 2; i++) {
    cplx value = recon != 8 ? u->at[i / 3][i % 3]
                 : i < 2    ? u->at[1][i + 1]
                 : i == 2   ? u->at[2][0]
                            : make_cplx(phase_over_pi(u->at[1][0]), phase_over_pi(u->at[0][0]));
    if (precision == HALF_BYTES) value = make_cplx(within_one(value.re), within_one(value.im));
    encode_value(value, precision, i, words);
  }
  store_record(to, link_words(recon, precision), (uint32_t)mu, site, PATH_PLAIN, words);
}
