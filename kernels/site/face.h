/* The planes at the two ends of a direction, which a split lattice's ranks send each other. Side 0
 * is the low end and side 1 the high end, and planes are counted inwards from their end. */
#pragma once

#include "kernels/site/geometry.h"

SITE_FUNCTION uint32_t true_extent(const struct geometry *geometry, int mu) {
  return geometry->extent[mu].value << (mu == 0);
}

SITE_FUNCTION uint32_t plane_coordinate(const struct geometry *geometry, int mu, uint32_t side,
                                        uint32_t plane) {
  return side ? true_extent(geometry, mu) - 1 - plane : plane;
}

/* The number of a site among those of its parity in its plane across mu. Of two rows in a row, just
 * one has a site of a given parity at a given x. */
SITE_FUNCTION uint32_t index_in_plane(const struct geometry *geometry, int mu, const uint32_t *at) {
  uint32_t index = 0;
  UNROLL
  for (int nu = 3; nu >= 0; nu--)
    if (nu != mu) index = index * geometry->extent[nu].value + (nu ? at[nu] : at[0] / 2);
  return mu ? index : index / 2;
}

/* The inverse: the site that has that number in the plane at `coordinate`. */
SITE_FUNCTION uint32_t site_in_plane(const struct geometry *geometry, int mu, uint32_t coordinate,
                                     uint32_t index, uint32_t parity) {
  if (mu == 0) {
    const uint32_t zt = quotient(2 * index, geometry->extent[1]),
                   t = quotient(zt, geometry->extent[2]);
    const uint32_t row = 2 * index + ((coordinate + zt + t + parity) & 1);
    return row * geometry->extent[0].value + coordinate / 2;
  }
  uint32_t step = 1, above = index;
  UNROLL
  for (int nu = 0; nu < mu; nu++)
    step *= geometry->extent[nu].value, above = quotient(above, geometry->extent[nu]);
  return index + step * (coordinate + above * (geometry->extent[mu].value - 1));
}
