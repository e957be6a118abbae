/* All communication between ranks. Each function is collective, and a rank that has failed still
 * takes part: it passes its `status`, gets it back, and the others get LATUNE_ERROR_RANK. */
#pragma once

#include "db/winners.h"
#include "kernels/case.h"
#include "latune/ranks.h"

/* Succeeds if `status` is LATUNE_OK on every rank. */
latune_status ranks_agree(const latune_ranks *ranks, latune_status status);

/* The same, and sums `values` but for the first, which it overwrites. */
latune_status ranks_add(const latune_ranks *ranks, latune_status status, int64_t *values,
                        size_t count);

/* What must be the same on all ranks. The name ends "the ranks differ in ...". */
struct fact {
  const char *name;
  uint32_t value;
};

enum { MOST_FACTS = 12 };

/* Fails on every rank if a fact differs; `facts` ends at the first with no name. It makes `*any`
 * true if that is so on some rank. */
latune_status ranks_compare(const latune_ranks *ranks, latune_status status, const char *action,
                            const struct fact facts[MOST_FACTS], bool *any);

/* Replaces a number below 2^63 by the largest of all ranks'. */
latune_status ranks_largest(const latune_ranks *ranks, latune_status status, uint64_t *value);

/* Only for ranks that have just agreed, so it takes no status. */
latune_status ranks_exchange(const latune_ranks *ranks, const latune_message *messages,
                             size_t count);

/* Appends rank `root`'s `sent` to every rank's `received`. */
latune_status ranks_broadcast_winners(const latune_ranks *ranks, int root,
                                      const struct winner_list *sent, struct winner_list *received);

/* Adds up and rounds one source of a reduction of case `c`, into its place in `sums`. Each rank
 * gives its `own` limbs for MAX_SUMS sums. All fail if they differ in their number of sources. */
latune_status ranks_sum(const latune_ranks *ranks, latune_status status,
                        const struct operation_case *c, const int64_t *own, uint32_t source,
                        double *sums);

/* Takes part in such a sum for a rank whose call was refused with `status`. */
latune_status ranks_skip_sum(const latune_ranks *ranks, latune_status status);
