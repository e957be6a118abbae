/* All communication between ranks. Each function is collective, and a rank that has failed still
 * takes part: it passes its `status`, gets it back, and the others get LATUNE_ERROR_RANK. */
#pragma once

#include "db/winners.h"
#include "kernels/case.h"
#include "latune/ranks.h"

/* Succeeds if `status` is LATUNE_OK on every rank. */
latune_status ranks_agree(const latune_ranks *ranks, latune_status status);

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
