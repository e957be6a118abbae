/* Gauge fields. */
#pragma once

#include "kernels/fields/field.h"
#include "kernels/site/geometry.h"

struct gauge_shape {
  struct lattice lattice;
  latune_precision precision;
  latune_link_kind kind;
  int recon;
  /* The factors that uploaded links include. Only 12 and 8 reals need them, to get back to SU(3).
   */
  double anisotropy; /* spatial links include its inverse */
  bool antiperiodic; /* links across the time boundary include -1 */
  double naik;       /* long links include it, and the staggered phase */
};

struct latune_gauge {
  struct device *device;
  struct gauge_shape shape;
  struct storage parities[2]; /* a block for each direction */
  struct geometry geometry;
  /* A link is what is stored, times its direction's scale, times `boundary` if it crosses the time
   * boundary, and for compressed long links times the staggered phase. */
  double scales[4], boundary;
  bool is_filled; /* or its memory has been given out */
};

/* The bytes of one parity. */
size_t gauge_parity_bytes(struct lattice lattice, int precision, int recon);

/* The lattice as a stencil walks it, when each source has that much of the L2 cache. */
struct geometry gauge_geometry(const struct gauge_shape *shape, size_t l2_bytes);

/* Creates a field, whose links are undefined until they are uploaded or randomised. */
latune_status gauge_create(struct device *device, const struct gauge_shape *shape,
                           struct latune_gauge **gauge);
void gauge_destroy(struct latune_gauge *gauge);

/* Queues a fill with random SU(3) matrices, times the factors if the links are compressed. */
latune_status gauge_randomize(struct latune_gauge *gauge, uint64_t seed);

/* The program behind gauge_randomize. */
struct program gauge_random_program(int precision, int recon);

const char *link_kind_name(latune_link_kind kind);
