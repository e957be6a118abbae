/* What the host passes to an element-wise kernel or a reduction. */
#pragma once

#include "kernels/site/geometry.h"
#include "kernels/site/record.h"

enum { MAX_FIELDS = 5, MAX_SCALARS = 3, MAX_SUMS = 3, LANES = 32, LIMBS = 64 };

/* READS and WRITES are masks of fields, and ACCUMULATOR is the one in Y_PRECISION. An item is a
 * whole site if BY_SITE, and else one 16-byte vector; it has VALUES complex numbers in at most
 * WORDS words. A warp works on a tile of TILE items a lane, and loads IN_FLIGHT of them before it
 * computes. FACTOR_ROWS is 0 unless the kernel takes the arguments of kernels/site/batch.h. */
#define BLAS_CONSTANTS(X)                                                                          \
  X(READS)                                                                                         \
  X(WRITES)                                                                                        \
  X(SUMS)                                                                                          \
  X(SITE_RATIO)                                                                                    \
  X(PRECISION)                                                                                     \
  X(Y_PRECISION)                                                                                   \
  X(ACCUMULATOR)                                                                                   \
  X(BY_SITE)                                                                                       \
  X(VALUES)                                                                                        \
  X(WORDS)                                                                                         \
  X(TILE)                                                                                          \
  X(IN_FLIGHT)                                                                                     \
  X(PATH)                                                                                          \
  X(SCALARS)                                                                                       \
  X(FACTOR_ROWS)

/* Hopper deals memory to the two halves of L2 in pieces this long, one of each aligned pair to
 * each.
 */
enum { L2_PIECE_BYTES = 4096 };

/* On the device, and zero between launches. A reduction ends with atomics on these, which take
 * 0.2 us longer in the half of L2 that is far from the last block. Aligned to a pair of pieces, the
 * limbs and the count are in different halves, so the time does not depend on the address. */
struct sum_scratch {
  uint64_t limbs[MAX_SUMS][LIMBS];
  char gap[L2_PIECE_BYTES - sizeof(uint64_t) * MAX_SUMS * LIMBS];
  uint32_t finished_blocks;
};

/* The same for each source of a batch. */
struct batch_scratch {
  uint64_t limbs[MAX_SOURCES][MAX_SUMS][LIMBS];
  uint32_t finished_blocks[MAX_SOURCES];
};

/* An exact sum on its way to the host, which waits for each cache line of it. So it
 * has only the limbs from the first to the last that is not zero, and is whole lines long. */
struct sent_sum {
  int64_t span; /* which limbs those are */
  int64_t limbs[LIMBS + 7];
};

SITE_FUNCTION int64_t span_of(int first, int end) { return first | (end - first) << 8; }
SITE_FUNCTION int span_first(int64_t span) { return (int)(span & 0xff); }
SITE_FUNCTION int span_count(int64_t span) { return (int)(span >> 8); }

/* At 232 bytes, a launch on Hopper took 0.2 to 0.4 us longer than at these 224. */
struct blas_arguments {
  uint32_t backwards; /* from the last tile to the first, which changes no result */
  uint32_t
      count_offset; /* from `limbs` to that scratch's count of finished blocks, in such counts */
  struct records fields[MAX_FIELDS];
  union {
    double as_double[2 * MAX_SCALARS];
    float as_float[2 * MAX_SCALARS];
  } scalars;
  uint32_t items;
  uint32_t sites;             /* of one parity */
  uint32_t site_words;        /* 0 unless some field is padded */
  struct divisor site_eights; /* sites / 8, if one is; counting in eights keeps within its range */
  uint64_t *limbs;            /* of a scratch */
  struct sent_sum *sent;      /* where the exact sums go, */
  double *rounded;            /* unless this asks for them rounded */
};
