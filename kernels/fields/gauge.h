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
  struct place place;
};

struct latune_gauge {
  struct device *device;
  struct gauge_shape shape;
  struct storage parities[2]; /* a block for each direction */
  struct geometry geometry;
  /* A link is what is stored, times its direction's scale, times `boundary` if it crosses the time
   * boundary, and for compressed long links times the staggered phase. */
  double scales[4], boundary;
  bool is_filled;  /* or its memory has been given out, */
  bool is_exposed; /* so that its links may change at any time */
  /* For each split direction, the links that lead here from the rank behind: records of the even
   * sites of its last planes, and then of the odd ones. */
  struct link_halo {
    char *memory;
    size_t parity_bytes;
  } halos[4];
  double boundary_behind; /* that of the rank behind in time */
};

/* The bytes of one parity. */
size_t gauge_parity_bytes(struct lattice lattice, int precision, int recon);

/* The sites of one parity in a direction's halo. */
static inline uint32_t gauge_halo_sites(const struct gauge_shape *shape, int mu) {
  return (shape->kind == LATUNE_LONG_LINKS ? 3 : 1) * lattice_plane_sites(shape->lattice, mu);
}

/* The lattice as a stencil walks it, when each source has that much of the L2 cache. */
struct geometry gauge_geometry(const struct gauge_shape *shape, size_t l2_bytes);

/* Creates a field, whose links are undefined until they are uploaded or randomised. */
latune_status gauge_create(struct device *device, const struct gauge_shape *shape,
                           struct latune_gauge **gauge);
void gauge_destroy(struct latune_gauge *gauge);

/* Queues a fill with random SU(3) matrices, times the factors if the links are compressed. */
latune_status gauge_randomize(struct latune_gauge *gauge, uint64_t seed);

/* Queues filling the halos with this rank's own last planes. Those are the halos of a lone rank,
 * and what any other sends on. Randomising, uploading and copying end with this. */
latune_status gauge_gather_faces(const struct latune_gauge *gauge);

/* The programs behind these two. */
struct program gauge_random_program(int precision, int recon);
struct program gauge_face_program(int precision, int recon);

const char *link_kind_name(latune_link_kind kind);
