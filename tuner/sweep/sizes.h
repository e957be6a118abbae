/* What a sweep at one size takes over from those at the others. The largest size goes first, since
 * its long launches hide behind the compilers. The smallest follows, and then the rest, downwards.
 */
#pragma once

#include "tuner/sweep/problem_sweep.h"

/* The sizes that are done, in that order. Set `count`, and leave the rest zero. */
struct size_sweep {
  size_t count, done;
  struct user_kernel *first; /* whose pool compiles for all */
  const struct run *largest, *smallest, *last;
  struct words winners;
  bool may_carry;       /* the user has named no strategy and no limit */
  bool announces;       /* each size to its progress callback, before anything of it runs */
  bool spares_counters; /* at the sizes that the search is carried to */
};

/* Among `count` sizes in ascending order, the place of the one to be swept after `done` others. */
static inline size_t size_sweep_next(size_t count, size_t done) {
  return done == 0 ? count - 1 : done == 1 ? 0 : count - done;
}

/* A size in between tries what did well at the others, and goes on from the best for as long as
 * changing one knob helps. Its run counts as finished for the same sweep, but not for a sweep of
 * that size alone. A strategy that the user names starts from the other sizes' times, if it learns.
 *
 * As problem_sweep_run, for the next size. The result and the first kernel must last until all
 * sizes are done. */
latune_status size_sweep_run(struct size_sweep *sizes, struct problem_sweep sweep,
                             struct sweep_result *result);

static inline void size_sweep_free(struct size_sweep *sizes) { words_free(&sizes->winners); }
