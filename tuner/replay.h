/* Running a strategy on recorded trials, with no device. */
#pragma once

#include "db/curves.h"
#include "tuner/search/search.h"
#include "tuner/transfer.h"

enum { MAX_REPLAY_STEPS = 20000000 };

struct replay_request {
  const struct strategy *strategy;
  size_t budget, repeats;
  uint64_t seed;
  const struct donors *donors; /* may be NULL */
  size_t batch;                /* as in search_limits */
};

struct replay {
  size_t points; /* in the space, which is the recorded trials */
  size_t steps;  /* the budget, or all the points if they are fewer */
  size_t
      *trials; /* [repeat * steps + step]: what was tried; NO_INDEX once the strategy has stopped */
  struct curve_point *curve; /* after each step */
  double strategy_us;        /* the strategy's own processor time for a step */
};

/* The strategy sees the space and the times that it asks for, and `donors` if there are any. The
 * caller frees the replay, whatever the result. */
latune_status replay_run(const struct run *run, const struct replay_request *request,
                         struct replay *replay);
void replay_free(struct replay *replay);

/* One repeat so far. Start one at zero. */
struct replay_progress {
  double best_us;
  double fraction; /* the best recorded time over `best_us`; 0 until a point has worked */
  double seconds;  /* of compiling and timing, as recorded; NaN if it was not */
};

/* Adds a trial's recorded seconds to the progress, and takes its time if that is the best so far.
 */
void replay_advance(struct replay_progress *progress, const struct trial *trial, double optimum_us);
