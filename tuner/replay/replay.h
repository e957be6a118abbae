/* Running a strategy on recorded trials, with no device. */
#pragma once

#include "db/curves.h"
#include "tuner/tune/tune.h"

enum { MAX_REPLAY_STEPS = 20000000 };

struct replay {
  struct run *run;
  const struct tune_settings *settings;
  struct search_space search; /* of the recorded points */
  size_t *trial_of;           /* each point's */
  size_t steps;               /* the budget, or all the points if they are fewer */

  /* What replay_repeat finds. */
  size_t repeats;
  size_t *trials; /* [repeat * steps + step]: what was tried; NO_INDEX once the search has ended */
  struct curve_point *curve; /* after each step */
  double strategy_us;        /* the strategy's own processor time for a step */
};

/* Prepares searches of a run's trials, and borrows the run and the settings. Of those it heeds the
 * strategy, limits, scoring, donors, seconds and progress. `fraction` is as for budget_within.
 * `within` may be NULL; if not, only its searched points may be asked for. The caller frees the
 * replay, whatever the result. */
latune_status replay_begin(struct run *run, const struct tune_settings *settings, double fraction,
                           const struct space *within, struct replay *replay);
void replay_free(struct replay *replay);

/* Averages searches, each with a seed of its own. They may run in several threads, so the settings
 * must have no callbacks and no limit on time. */
latune_status replay_repeat(struct replay *replay, size_t repeats);

/* Searches as a live tuning with the same seed would. The run then has only the trials that were
 * asked for, in that order, with the fastest as its winner, and the replay can only be freed. */
latune_status replay_once(struct replay *replay);

/* One search so far. Start one at zero. */
struct replay_progress {
  double best_us;
  double fraction; /* the best recorded time over `best_us`; 0 until a point has worked */
  double seconds;  /* of compiling and timing, as recorded; NaN if it was not */
};

/* Adds a trial's recorded seconds to the progress, and takes its time if that is the best so far.
 */
void replay_advance(struct replay_progress *progress, const struct trial *trial, double optimum_us);
