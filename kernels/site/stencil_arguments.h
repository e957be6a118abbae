/* What the host passes to a stencil. */
#pragma once

#include "kernels/site/geometry.h"
#include "kernels/site/record.h"

/* X to T are the extents of one parity if they are constants, and else 0. For a batch, RUN is
 * how many threads in a row have different sites, and each takes THREAD_SOURCES; else they are 0
 * and 1. SPLIT has a bit for each direction that has halos, and PART is a stencil_part. */
#define STENCIL_CONSTANTS(X)                                                                       \
  X(STENCIL_PRECISION)                                                                             \
  X(RECON)                                                                                         \
  X(STENCIL_PATH)                                                                                  \
  X(RUN)                                                                                           \
  X(THREAD_SOURCES)                                                                                \
  X(TILED)                                                                                         \
  X(EXTENT_X)                                                                                      \
  X(EXTENT_Y)                                                                                      \
  X(EXTENT_Z)                                                                                      \
  X(EXTENT_T)                                                                                      \
  X(SPLIT)                                                                                         \
  X(PART)

enum { MAX_THREAD_SOURCES = 4 };

/* On a split lattice a stencil packs its faces for the neighbours. Then it takes the whole lattice
 * once their halos have come, or the interior while they travel and the boundary afterwards. */
enum stencil_part { PART_WHOLE, PART_PACK, PART_INTERIOR, PART_BOUNDARY, STENCIL_PARTS };

SITE_FUNCTION bool part_walks_faces(int part) { return part == PART_PACK || part == PART_BOUNDARY; }

/* The planes and the words of a site that travel, if it has `values` complex numbers. */
enum { HALF_SPINOR_WORDS = 8 /* in half precision */ };
SITE_FUNCTION int halo_depth(int values) { return values == 3 ? 3 : 1; }
SITE_FUNCTION int halo_words(int values, int precision) {
  return values == 3               ? spinor_words(3, precision)
         : precision == HALF_BYTES ? HALF_SPINOR_WORDS
                                   : spinor_words(6, precision);
}

/* Of one direction. Each array is records, whose stride is the sites of its planes. */
struct halo {
  uint32_t *spinors[2]; /* from each side of the sender; a batch's sources follow one another */
  uint32_t *links[2];   /* from the high side of the rank behind, on the parity of in */
  struct divisor plane_sites;
  float boundary; /* that rank's FACTOR_BOUNDARY */
};

/* Indices of the real factors. The dagger and fused forms are among them, and not compiled in,
 * since a sign costs nothing inside a fused multiply-add. */
enum {
  FACTOR_K,        /* of out = x + k D in */
  FACTOR_SIGN,     /* -1 for the dagger */
  FACTOR_BOUNDARY, /* for the links that may be compressed */
  FACTOR_SCALES,   /* four directions of each gauge field */
  FACTOR_COUNT = FACTOR_SCALES + 8
};

struct stencil_arguments {
  uint32_t backwards;        /* from the last site to the first */
  struct records out, in, x; /* x.data is NULL unless fused */
  struct {
    struct records here, there; /* on the parity of out, and of in */
  } links[2];
  union {
    double as_double[FACTOR_COUNT];
    float as_float[FACTOR_COUNT];
  } factors;
  struct geometry geometry;
  uint32_t sites, parity; /* of out; for a part that walks the faces, the sites are theirs */
  /* For a batch. If a thread takes n sources, there are `groups[n - 1]` threads to a site. */
  uint32_t sources, out_pitch, in_pitch, x_pitch;
  struct divisor groups[MAX_THREAD_SOURCES];
  /* A launch takes longer the more it is passed, so a GPU's kernel leaves off what it never reads.
   */
#if !defined(__CUDACC__) || FIXED_SPLIT
  struct halo halos[4];
#endif
};

SITE_FUNCTION const struct halo *halo_of(const struct stencil_arguments *arguments, int mu) {
#if !defined(__CUDACC__) || FIXED_SPLIT
  return &arguments->halos[mu];
#else
  return nullptr;
#endif
}
