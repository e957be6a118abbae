/* Search strategies, and the loop that runs one against any source of times. */
#pragma once

#include "core/space.h"

struct search_problem {
  const struct space *space;
  size_t budget; /* distinct points, failed ones too; 0 for all of them */
  uint64_t seed;
};

/* `start` allocates the state with malloc or leaves it NULL. `tell` may be NULL. */
struct strategy {
  const char *name, *description;
  latune_status (*start)(const struct search_problem *, void **state);
  /* The next point to try, or NO_INDEX to stop. */
  size_t (*ask)(void *state);
  /* `time_us` is NaN for a point that failed. */
  void (*tell)(void *state, size_t point, double time_us);
};

/* Ends with NULL. */
extern const struct strategy *const strategies[];

latune_status strategy_find(const char *name, const struct strategy **strategy);

/* Gives a point's time, or NaN. Sets `*stop` to end the search after this point. */
typedef latune_status evaluator(void *context, size_t point, double *time_us, bool *stop);

/* Runs a strategy until it stops or the budget is spent. No point is evaluated twice. */
latune_status search_run(const struct strategy *strategy, const struct search_problem *problem,
                         evaluator *evaluate, void *context);
