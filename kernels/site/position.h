/* Which site of a stencil a thread works on. */
#pragma once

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
  if (FIXED(TILED) && !part_walks_faces(FIXED(PART))) {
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
