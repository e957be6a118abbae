/* A caller's array of doubles or floats, and the orders that its sites may be in. */
#pragma once

#include "core/portable/platform.h"

SITE_FUNCTION double array_read(const void *array, bool is_double, uint64_t index) {
  return is_double ? ((const double *)array)[index] : ((const float *)array)[index];
}

SITE_FUNCTION void array_write(void *array, bool is_double, uint64_t index, double value) {
  if (is_double)
    ((double *)array)[index] = value;
  else
    ((float *)array)[index] = (float)value;
}

/* Some of an array's elements, which are spinors or links, in device memory. */
struct array_piece {
  void *data;
  uint32_t first, is_double;
  uint32_t is_lexical; /* or else the even sites come before the odd ones */
  uint32_t extent[4], half_volume;
};

struct array_site {
  uint32_t parity, site, at[4];
};

/* The site that is number `index` in the array. Site i of a parity is 2 i or 2 i + 1 in lexical
 * order. */
SITE_FUNCTION struct array_site array_site_at(const struct array_piece *piece, uint32_t index) {
  struct array_site found;
  found.parity = index >= piece->half_volume;
  found.site = piece->is_lexical ? index / 2 : index - found.parity * piece->half_volume;
  uint32_t rest = 2 * found.site;
  UNROLL
  for (int mu = 0; mu < 4; mu++) found.at[mu] = rest % piece->extent[mu], rest /= piece->extent[mu];
  const uint32_t others = found.at[1] + found.at[2] + found.at[3];
  if (piece->is_lexical) found.parity = (index + others) & 1;
  found.at[0] += (found.parity + others) & 1;
  return found;
}
