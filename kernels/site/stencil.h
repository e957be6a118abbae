/* What the stencils share: finding sites, multiplying by links, and writing the result. */
#pragma once

#include "kernels/site/link.h"
#include "kernels/site/stencil_arguments.h"

struct position {
  uint32_t site;
  uint32_t at[4];  /* x is the true coordinate, not halved */
  uint32_t source; /* the first of a batch that this thread takes */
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

SITE_FUNCTION uint32_t run_of(const int *fixed) { return (uint32_t)(FIXED(RUN) | !FIXED(RUN)); }

/* Those of a batch are whole runs. */
SITE_FUNCTION uint32_t stencil_items(const int *fixed, const struct stencil_arguments *arguments) {
  if (!FIXED(RUN)) return arguments->sites;
  return ((arguments->sites - 1) / run_of(fixed) + 1) * run_of(fixed) *
         arguments->groups[FIXED(THREAD_SOURCES) - 1].value;
}

/* Which site, counted in the order of the walk, and which sources an item is. A run of sites is
 * followed by the same run for the next sources, so that the warps of a block find each other's
 * links in L1. Returns false for the items that fill up the last run. */
SITE_FUNCTION bool deal_item(const int *fixed, const struct stencil_arguments *arguments,
                             uint32_t *item, uint32_t *source) {
  if (arguments->backwards) *item = stencil_items(fixed, arguments) - 1 - *item;
  *source = 0;
  if (!FIXED(RUN)) return true;
  const struct divisor groups = arguments->groups[FIXED(THREAD_SOURCES) - 1];
  const uint32_t run = run_of(fixed), runs_before = quotient(*item / run, groups);
  *source = (*item / run - runs_before * groups.value) * (uint32_t)FIXED(THREAD_SOURCES);
  *item = runs_before * run + *item % run;
  return *item < arguments->sites;
}

/* The tiled order goes through all times of one slab before the next slab, so that a spinor is
 * still in L2 when the next time slice wants it. */
SITE_FUNCTION struct position position_of(const int *fixed,
                                          const struct stencil_arguments *arguments, uint32_t item,
                                          uint32_t source) {
  struct position position = {item, {0, 0, 0, 0}, source};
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

/* The neighbour's spinor in a thread's source number `own`. A thread that has more sources than are
 * left works on the last one again, which keeps branches from between its loads. */
SITE_FUNCTION void load_hop_spinor(const int *fixed, const struct stencil_arguments *arguments,
                                   struct position position, int own, uint32_t site, int count,
                                   uint32_t *words) {
  uint32_t source = position.source + (uint32_t)own;
  if (own && source >= arguments->sources) source = arguments->sources - 1;
  const struct records in = source_records(arguments->in, arguments->in_pitch, source);
  load_record(&in, spinor_words(count, FIXED(STENCIL_PRECISION)), 0, site, spinor_path(fixed),
              words);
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
                                struct position position, int own, int count, cplx *values) {
  const uint32_t site = position.site, source = position.source + (uint32_t)own;
  if (own && source >= arguments->sources) return;
  const int precision = FIXED(STENCIL_PRECISION), length = spinor_words(count, precision);
  const int path =
      FIXED(STENCIL_PATH) == PATH_STREAMING ? PATH_STREAMING : PATH_PLAIN; /* x may be out */
  uint32_t words[MAX_RECORD_WORDS] = {0};
  if (arguments->x.data) {
    const struct records x = source_records(arguments->x, arguments->x_pitch, source);
    load_record(&x, length, 0, site, path, words);
    UNROLL
    for (int i = 0; i < count; i++)
      values[i] = plus_scaled(decode_spinor(words, precision, count, i),
                              factor(arguments, FACTOR_K), values[i]);
  }
  encode_spinor(values, precision, count, words);
  const struct records out = source_records(arguments->out, arguments->out_pitch, source);
  store_record(&out, length, 0, site, path, words);
}

/* Adds hop number `index` to the sums of a thread's sources, which follow one another. */
typedef void stencil_hop(const int *fixed, const struct stencil_arguments *arguments,
                         struct position position, int index, cplx *sums);

/* The one body of the stencils, for a site of `count` numbers that has `hops` hops. */
SITE_FUNCTION void stencil_item(const int *fixed, const struct stencil_arguments *arguments,
                                uint32_t item, int count, int hops, stencil_hop *hop) {
  uint32_t source;
  if (!deal_item(fixed, arguments, &item, &source)) return;
  const struct position position = position_of(fixed, arguments, item, source);
  cplx sums[FIXED_BOUND(THREAD_SOURCES, MAX_THREAD_SOURCES) * MAX_SITE_VALUES] = {{0, 0}},
                                                              *sum = sums;
  UNROLL
  for (int index = 0; index < hops; index++) hop(fixed, arguments, position, index, sums);
  UNROLL
  for (int own = 0; own < FIXED(THREAD_SOURCES); own++, sum += count)
    store_result(fixed, arguments, position, own, count, sum);
}
