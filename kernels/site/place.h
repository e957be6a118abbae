/* Where a rank's part lies in a lattice that is split. */
#pragma once

#include "core/portable/platform.h"

/* Zero is a lattice that is whole. */
struct place {
  uint32_t before[4], after[4]; /* how many ranks there are in each direction */
  uint32_t split; /* a bit for each direction that has halos. A lone rank is its own neighbour. */
};

/* The same, with the extents of one parity of the part. */
struct placed_part {
  struct place place;
  uint32_t extent[4];
};

/* The number in the whole lattice of one of the part's sites. Blocks of a parity's sites may follow
 * one another, as do the directions of links. */
SITE_FUNCTION uint64_t whole_site(const struct placed_part *part, uint32_t site) {
  uint64_t whole = 0, step = 1;
  UNROLL
  for (int mu = 0; mu < 4; mu++) {
    const uint32_t extent = part->extent[mu], before = part->place.before[mu];
    whole += step * (site % extent + (uint64_t)before * extent);
    step *= (uint64_t)(before + 1 + part->place.after[mu]) * extent;
    site /= extent;
  }
  return whole + step * site;
}
