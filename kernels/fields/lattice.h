/* The four-dimensional lattice, and its checkerboard order of sites. */
#pragma once

#include "core/base/basics.h"
#include "kernels/site/place.h"

/* The limit on sites keeps every offset within 32 bits. */
enum { MAX_EXTENT = 4096, MAX_SITES = 1 << 28, VOLUME_TEXT_BYTES = 24 };

struct lattice {
  uint16_t extent[4]; /* x, y, z, t */
};

/* Checks that the extents are even and within the limits. */
latune_status lattice_make(const int extent[4], struct lattice *lattice);

/* Reads 32x32x32x64, 32^3x64 or 32^4. */
latune_status lattice_parse(const char *text, struct lattice *lattice);

/* Writes the form 32x32x32x64, and returns `text`. */
const char *lattice_format(struct lattice lattice, char text[VOLUME_TEXT_BYTES]);

static inline bool lattice_equal(struct lattice a, struct lattice b) {
  return memcmp(&a, &b, sizeof a) == 0;
}

/* The sites of one parity: always a multiple of 8. */
static inline uint32_t lattice_half_volume(struct lattice lattice) {
  return lattice.extent[0] / 2U * lattice.extent[1] * lattice.extent[2] * lattice.extent[3];
}

/* Those in one plane across mu: always a multiple of 4. */
static inline uint32_t lattice_plane_sites(struct lattice lattice, int mu) {
  return lattice_half_volume(lattice) / lattice.extent[mu];
}

static inline struct placed_part lattice_placed(struct lattice lattice, struct place place) {
  const uint16_t *extent = lattice.extent;
  return (struct placed_part){place, {extent[0] / 2U, extent[1], extent[2], extent[3]}};
}

/* The name of each set of split directions: "none", "x", "y", "xy" and so on. */
extern const char *const split_names[16];
