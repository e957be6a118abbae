/* Contexts that work together, one in each process of a parallel job. latune/mpi.h fills this in
 * from a communicator. */
#ifndef LATUNE_RANKS_H
#define LATUNE_RANKS_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A rank sends `bytes` to one neighbour, and receives as many from another, which may be the same.
 * The sender of those has a message with the same tag, from 0 to 7. `bytes` is a multiple of 16. */
typedef struct latune_message {
  const void *sent;
  void *received;
  size_t bytes;
  int to, from, tag;
} latune_message;

/* Start from LATUNE_RANKS_INIT. The callbacks are collective, and return 0 for success. */
typedef struct latune_ranks {
  size_t size;
  int rank, count;
  /* Replaces each value by its sum over all ranks. */
  int (*sum)(int64_t *values, size_t count, void *user_data);
  /* Copies rank `root`'s bytes over the others'. */
  int (*broadcast)(void *bytes, size_t count, int root, void *user_data);
  void *user_data;
  /* Starts up to 8 messages together, and returns when all have been sent and received. */
  int (*exchange)(const latune_message *messages, size_t count, void *user_data);
  /* The ranks along x, y, z and t that one lattice is split over, which stencils need. Ranks are
   * numbered with x running fastest. All 0 for none. */
  int grid[4];
  int takes_device_memory; /* nonzero if `exchange` does */
} latune_ranks;

#define LATUNE_RANKS_INIT                                                                          \
  { sizeof(latune_ranks), 0, 1, NULL, NULL, NULL, NULL, {0, 0, 0, 0}, 0 }

/* Gives this rank's part of a lattice, on which it creates its fields, and unless `origin` is NULL
 * the coordinates of its first site. A lattice that the grid does not fit is an error on all ranks.
 */
LATUNE_API latune_status latune_lattice_part(latune_context *context, latune_lattice whole,
                                             latune_lattice *part, int origin[4]);

/* Collective. Gives every rank the tunings that any has made. Where ranks with the same card tuned
 * the same key, all adopt the lowest rank's launch. */
LATUNE_API latune_status latune_share_tunings(latune_context *context);

#ifdef __cplusplus
}
#endif

#endif
