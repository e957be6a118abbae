/* What the stencils share: finding sites, multiplying by links, and writing the result. */
#pragma once

#include "kernels/site/link.h"
#include "kernels/site/stencil_arguments.h"

struct position {
  uint32_t site;
  uint32_t at[4]; /* x is the true coordinate, not halved */
};

SITE_FUNCTION uint32_t constant_extent(const int *fixed, int mu) {
  return (uint32_t)(mu == 0   ? FIXED(EXTENT_X)
                    : mu == 1 ? FIXED(EXTENT_Y)
                    : mu == 2 ? FIXED(EXTENT_Z)
                              : FIXED(EXTENT_T));
}

SITE_FUNCTION uint32_t extent_of(const int *fixed, const struct stencil_arguments *arguments,
                                 int mu) {
  return constant_extent(fixed, mu) ? constant_extent(fixed, mu)
                                    : arguments->geometry.extent[mu].value;
}

SITE_FUNCTION uint32_t over_extent(const int *fixed, const struct stencil_arguments *arguments,
                                   int mu, uint32_t number) {
  const uint32_t constant = constant_extent(fixed, mu);
  return constant ? number / (constant | !constant)
                  : quotient(number, arguments->geometry.extent[mu]);
}

/* The distance in sites between neighbours in direction mu. */
SITE_FUNCTION uint32_t step_of(const int *fixed, const struct stencil_arguments *arguments,
                               int mu) {
  uint32_t step = 1;
  UNROLL
  for (int nu = 0; nu < mu; nu++) step *= extent_of(fixed, arguments, nu);
  return step;
}

/* The tiled order goes through all times of one slab before the next slab, so that a spinor is
 * still in L2 when the next time slice wants it. */
SITE_FUNCTION struct position
position_of(const int *fixed, const struct stencil_arguments *arguments, uint32_t item) {
  if (arguments->backwards) item = arguments->items - 1 - item;
  struct position position = {item, {0, 0, 0, 0}};
  if (FIXED(TILED)) {
    const struct divisor slab = arguments->geometry.slab;
    const uint32_t piece = quotient(item, slab), slabs = over_extent(fixed, arguments, 3, piece);
    const uint32_t t = piece - slabs * extent_of(fixed, arguments, 3);
    position.site = item - (piece - slabs) * slab.value + t * step_of(fixed, arguments, 3);
  }
  uint32_t rest = position.site;
  UNROLL
  for (int mu = 0; mu < 3; mu++) {
    const uint32_t next = over_extent(fixed, arguments, mu, rest);
    position.at[mu] = rest - next * extent_of(fixed, arguments, mu);
    rest = next;
  }
  position.at[3] = rest;
  position.at[0] =
      2 * position.at[0] + ((position.at[1] + position.at[2] + rest + arguments->parity) & 1);
  return position;
}

struct neighbour {
  uint32_t site;
  bool across; /* an odd number of boundaries away */
};

/* The site `hop` steps along mu, where `hop` is 1 or 3, forwards or backwards. */
SITE_FUNCTION struct neighbour neighbour_of(const int *fixed,
                                            const struct stencil_arguments *arguments,
                                            struct position from, int mu, int hop) {
  const int extent = (int)extent_of(fixed, arguments, mu) * (mu == 0 ? 2 : 1),
            start = (int)from.at[mu];
  const bool laps = (hop == 3 || hop == -3) && extent == 2;
  int end = start + (laps ? hop / 3 : hop);
  const bool wraps = hop > 0 ? end >= extent : end < 0;
  if (wraps) end += hop > 0 ? -extent : extent;
  const struct neighbour neighbour = {
      from.site + (mu == 0 ? (uint32_t)((end >> 1) - (start >> 1))
                           : (uint32_t)(end - start) * step_of(fixed, arguments, mu)),
      wraps != laps};
  return neighbour;
}

SITE_FUNCTION real factor(const struct stencil_arguments *arguments, int index) {
  return arguments->factors.WITH_REAL(as)[index];
}

/* A link is read once and a spinor many times, so only links and the output stream past the caches.
 */
SITE_FUNCTION int spinor_path(const int *fixed) {
  return FIXED(STENCIL_PATH) == PATH_STREAMING ? PATH_READONLY : FIXED(STENCIL_PATH);
}

/* The link for a hop: the site's own going forwards, and going backwards the neighbour's, whose
 * adjoint is then applied. */
SITE_FUNCTION void load_hop_link(const int *fixed, const struct stencil_arguments *arguments,
                                 int which, int recon, int mu, bool forwards, uint32_t site,
                                 struct link *u) {
  load_link(forwards ? &arguments->links[which].here : &arguments->links[which].there, recon,
            FIXED(STENCIL_PRECISION), mu, site, FIXED(STENCIL_PATH), u);
}

SITE_FUNCTION void store_result(const int *fixed, const struct stencil_arguments *arguments,
                                uint32_t site, int count, cplx *values) {
  const int precision = FIXED(STENCIL_PRECISION), length = spinor_words(count, precision);
  const int path =
      FIXED(STENCIL_PATH) == PATH_STREAMING ? PATH_STREAMING : PATH_PLAIN; /* x may be out */
  uint32_t words[MAX_RECORD_WORDS] = {0};
  if (arguments->x.data) {
    load_record(&arguments->x, length, 0, site, path, words);
    UNROLL
    for (int i = 0; i < count; i++)
      values[i] = plus_scaled(decode_spinor(words, precision, count, i),
                              factor(arguments, FACTOR_K), values[i]);
  }
  encode_spinor(values, precision, count, words);
  store_record(&arguments->out, length, 0, site, path, words);
}
