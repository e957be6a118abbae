/* Contexts that work together, one in each process of a parallel job. latune/mpi.h fills this in
 * from a communicator. */
#ifndef LATUNE_RANKS_H
#define LATUNE_RANKS_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Start from LATUNE_RANKS_INIT. The callbacks are collective, and return 0 for success. */
typedef struct latune_ranks {
  size_t size;
  int rank, count;
  /* Replaces each value by its sum over all ranks. */
  int (*sum)(int64_t *values, size_t count, void *user_data);
  /* Copies rank `root`'s bytes over the others'. */
  int (*broadcast)(void *bytes, size_t count, int root, void *user_data);
  void *user_data;
} latune_ranks;

#define LATUNE_RANKS_INIT                                                                          \
  { sizeof(latune_ranks), 0, 1, NULL, NULL, NULL }

/* Collective. Gives every rank the tunings that any has made. Where ranks with the same card tuned
 * the same key, all adopt the lowest rank's launch. */
LATUNE_API latune_status latune_share_tunings(latune_context *context);

#ifdef __cplusplus
}
#endif

#endif
