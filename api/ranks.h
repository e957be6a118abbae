/* All communication between ranks. Each function is collective, and a rank that has failed still
 * takes part: it passes its `status`, gets it back, and the others get LATUNE_ERROR_RANK. */
#pragma once

#include "db/winners.h"
#include "kernels/case.h"
#include "kernels/site/exact_sum.h"
#include "latune/ranks.h"

/* Succeeds if `status` is LATUNE_OK on every rank. */
latune_status ranks_agree(const latune_ranks *ranks, latune_status status);

/* The same, and sums `values` but for the first, which it overwrites. */
latune_status ranks_add(const latune_ranks *ranks, latune_status status, int64_t *values,
                        size_t count);

enum { MOST_FACTS = 9, MOST_MEETING_SUMS = 1 + MAX_SUMS * LIMBS };

/* Every public collective call starts with a meeting. All meetings have one size, so ranks that are
 * in different calls get an error. */
struct meeting {
  const char *call;
  struct fact {
    const char *name; /* which ends "the ranks differ in ..."; NULL after the last */
    uint32_t value;
  } facts[MOST_FACTS];
  int64_t *sums; /* are added up on the way */
  size_t sum_count;
};

static inline uint32_t fact_of(const void *data, size_t bytes) {
  return (uint32_t)(hash_bytes(HASH_START, data, bytes) >> 32);
}

static inline uint32_t lattice_fact(struct lattice lattice) {
  return fact_of(&lattice, sizeof lattice);
}

/* Fails on every rank if the call or a fact differs. */
latune_status ranks_meet(const latune_ranks *ranks, latune_status status,
                         const struct meeting *meeting);

/* Takes part in a meeting for a rank whose call was refused with `status`. */
static inline latune_status ranks_refuse(const latune_ranks *ranks, latune_status status) {
  return ranks_meet(ranks, status, &(struct meeting){.call = ""});
}

/* Replaces a number below 2^63 by the largest of all ranks'. */
latune_status ranks_largest(const latune_ranks *ranks, latune_status status, uint64_t *value);

/* Only for ranks that have just agreed, so it takes no status. */
latune_status ranks_exchange(const latune_ranks *ranks, const latune_message *messages,
                             size_t count);

/* Appends rank `root`'s `sent` to every rank's `received`. */
latune_status ranks_broadcast_winners(const latune_ranks *ranks, int root,
                                      const struct winner_list *sent, struct winner_list *received);

/* Adds up and rounds one source of a reduction of case `c`, into its place in `sums`. Each rank
 * gives its `own` limbs for MAX_SUMS sums. It is a meeting. */
latune_status ranks_sum(const latune_ranks *ranks, latune_status status,
                        const struct operation_case *c, const int64_t *own, uint32_t source,
                        double *sums);
