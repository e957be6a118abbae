/* Gauge links: 3 x 3 complex matrices, stored as 18, 12 or 8 reals. The short forms hold SU(3)
 * matrices, and the half-precision forms numbers in [-1, 1]; an upload takes the factors out. */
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
 * a cyclic shift keeps the determinant, and moves that trouble far from smooth fields.
 *
 * Forming the other four elements costs more than using them once or twice. So the link stays a
 * product of two rotations, which takes 40 multiplications a vector where a matrix takes 36. */
struct rotations {
  cplx a1, a2, a3, b1, c1;
  cplx g, b, c; /* -conj(a1), conj(b1) and conj(c1), each over |a2|^2 + |a3|^2 */
};

/* A link as it is applied: `rotations` for 8 reals, and else `matrix`. */
struct link {
  link_matrix matrix;
  struct rotations rotations;
};

SITE_FUNCTION void decode_rotations(const uint32_t *words, int precision, struct rotations *r) {
  const cplx phases = decode_value(words, precision, 3);
  r->a2 = decode_value(words, precision, 0), r->a3 = decode_value(words, precision, 1);
  r->b1 = decode_value(words, precision, 2);
  const real rest = plus_square(plus_square(0, r->a2), r->a3),
             inverse = WITH_REAL(reciprocal)(rest);
  r->a1 = from_polar(1 - rest, phases.re);
  r->c1 = from_polar(rest - plus_square(0, r->b1), phases.im);
  r->g = scaled(-inverse, conjugate(r->a1));
  r->b = scaled(inverse, conjugate(r->b1)), r->c = scaled(inverse, conjugate(r->c1));
}

/* a x + b y */
SITE_FUNCTION cplx combination(cplx a, cplx x, cplx b, cplx y) {
  return plus_product(product(a, x), b, y);
}

SITE_FUNCTION void rotate(const struct rotations *r, const cplx *v, cplx *out) {
  const cplx along = combination(r->a2, v[1], r->a3, v[2]);
  const cplx across = combination(conjugate(r->a2), v[2], negated(conjugate(r->a3)), v[1]);
  const cplx first = plus_product(v[0], r->g, along);
  out[0] = combination(r->c1, first, negated(r->b), across);
  out[1] = plus_product(along, r->a1, v[0]);
  out[2] = combination(r->b1, first, r->c, across);
}

SITE_FUNCTION void rotate_back(const struct rotations *r, const cplx *v, cplx *out) {
  const cplx first = combination(conjugate(r->b1), v[2], conjugate(r->c1), v[0]);
  const cplx across = combination(conjugate(r->c), v[2], negated(conjugate(r->b)), v[0]);
  const cplx along = plus_product(v[1], conjugate(r->g), first);
  out[0] = plus_product(first, conjugate(r->a1), v[1]);
  out[1] = combination(conjugate(r->a2), along, negated(r->a3), across);
  out[2] = combination(conjugate(r->a3), along, r->a2, across);
}

SITE_FUNCTION void decode_link(const uint32_t *words, int recon, int precision, struct link *link) {
  if (recon == 8) {
    decode_rotations(words, precision, &link->rotations);
    return;
  }
  UNROLL
  for (int i = 0; i < (recon == 18 ? 9 : 6); i++)
    link->matrix.at[i / 3][i % 3] = decode_value(words, precision, i);
  if (recon != 18) complete_third_row(&link->matrix);
}

SITE_FUNCTION void load_link(const struct records *from, int recon, int precision, int mu,
                             uint32_t site, int path, struct link *link) {
  uint32_t words[MAX_LINK_WORDS] = {0};
  load_record(from, link_words(recon, precision), (uint32_t)mu, site, path, words);
  decode_link(words, recon, precision, link);
}

/* Sets `out` to the link times `v`, or to its adjoint times `v`. */
SITE_FUNCTION void link_times(const struct link *link, int recon, bool adjoint, const cplx *v,
                              cplx *out) {
  if (recon == 8 && adjoint) rotate_back(&link->rotations, v, out);
  if (recon == 8 && !adjoint) rotate(&link->rotations, v, out);
  UNROLL
  for (int i = 0; i < 9 && recon != 8; i++) {
    const int row = i / 3, column = i % 3;
    const cplx element =
        adjoint ? conjugate(link->matrix.at[column][row]) : link->matrix.at[row][column];
    out[row] = column ? plus_product(out[row], element, v[column]) : product(element, v[0]);
  }
}

SITE_FUNCTION link_matrix matrix_of(const struct link *link, int recon) {
  if (recon != 8) return link->matrix;
  link_matrix u;
  UNROLL
  for (int column = 0; column < 3; column++) {
    const cplx unit[3] = {make_cplx((real)(column == 0), 0), make_cplx((real)(column == 1), 0),
                          make_cplx((real)(column == 2), 0)};
    cplx image[3];
    rotate(&link->rotations, unit, image);
    UNROLL
    for (int row = 0; row < 3; row++) u.at[row][column] = image[row];
  }
  return u;
}

SITE_FUNCTION real phase_over_pi(cplx x) {
  return (real)(atan2((double)x.im, (double)x.re) / 3.141592653589793);
}

SITE_FUNCTION real within_one(real x) { return x > 1 ? 1 : x < -1 ? -1 : x; }

SITE_FUNCTION void encode_link(const link_matrix *u, int recon, int precision, uint32_t *words) {
  UNROLL
  for (int i = 0; i < recon / 2; i++) {
    cplx value = recon != 8 ? u->at[i / 3][i % 3]
                 : i < 2    ? u->at[1][i + 1]
                 : i == 2   ? u->at[2][0]
                            : make_cplx(phase_over_pi(u->at[1][0]), phase_over_pi(u->at[0][0]));
    if (precision == HALF_BYTES) value = make_cplx(within_one(value.re), within_one(value.im));
    encode_value(value, precision, i, words);
  }
}

SITE_FUNCTION void store_link(const struct records *to, int recon, int precision, int mu,
                              uint32_t site, const link_matrix *u) {
  uint32_t words[MAX_LINK_WORDS] = {0};
  encode_link(u, recon, precision, words);
  store_record(to, link_words(recon, precision), (uint32_t)mu, site, PATH_PLAIN, words);
}
