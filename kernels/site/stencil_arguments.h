/* What the host passes to a stencil. */
#pragma once

#include "kernels/site/geometry.h"
#include "kernels/site/record.h"

/* X to T are the extents of one parity if they are constants, and else 0. For a batch, RUN is
 * how many threads in a row have different sites, and each takes THREAD_SOURCES; else they are 0
 * and 1. */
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
  X(EXTENT_T)

enum { MAX_THREAD_SOURCES = 4 };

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
  uint32_t sites, parity; /* of out */
  /* For a batch. If a thread takes n sources, there are `groups[n - 1]` threads to a site. */
  uint32_t sources, out_pitch, in_pitch, x_pitch;
  struct divisor groups[MAX_THREAD_SOURCES];
};
