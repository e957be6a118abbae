/* Gathers points for a problem's sieve, which judges many in one call. */
#pragma once

#include "core/problem/problem.h"

typedef latune_status point_keeper(void *context, const uint16_t *indices);

/* Zero is valid to flush and to close. */
struct sieve {
  const struct problem *problem;
  point_keeper *keep;
  void *context;
  char *knobs; /* as the sieve is given them */
  uint16_t *waiting;
  size_t count;
};

/* The points that pass go to `keep`, in their order. Whatever the result, sieve_close must follow.
 */
latune_status sieve_open(const struct problem *problem, point_keeper *keep, void *context,
                         struct sieve *sieve);
void sieve_close(struct sieve *sieve);

/* Adds a point, which may wait until sieve_flush. */
latune_status sieve_add(struct sieve *sieve, const uint16_t *indices);
latune_status sieve_flush(struct sieve *sieve);
