/* The fewest configurations that keep a kernel close to its best at every size that was tuned. */
#pragma once

#include "core/types/run.h"

/* How much more than a size's best a configuration may cost, and still serve that size. */
#define RANGE_MARGIN 0.03

/* The `extra` of a runner-up that has passed the checks of a winner: the hard inputs, and in the
 * second case an awkward size too. Only these and the winner may serve a size. */
#define RUNNER_UP "{\"runner_up\":\"this size\"}"
#define RUNNER_UP_FOR_ANY_SIZE "{\"runner_up\":\"any size\"}"

/* A size, and what serves it. The sizes of a range follow each other. */
struct served_size {
  const struct run *run;
  size_t range; /* from 0, for the smallest sizes */
  size_t trial; /* of the range's configuration in this run */
  bool suits_other_sizes;
};

/* Takes the runs in `sizes`, which have winners, sorts them by volume, and fills in the rest. */
latune_status ranges_find(struct served_size *sizes, size_t count);

/* The place of the last size in the range of `sizes[at]`. */
size_t range_end(const struct served_size *sizes, size_t count, size_t at);

/* What a run's race went by: the objective, the time, or the geometric mean of a hot and a cold
 * time. It is NaN if the trial failed, or lacks a measurement that the winner has. */
double run_cost(const struct run *run, size_t trial);

/* A trial's cost over the winner's, less 1. */
static inline double run_loss(const struct run *run, size_t trial) {
  return run_cost(run, trial) / run_cost(run, run->winner) - 1;
}

/* Whether a trial is the winner or a checked runner-up. */
bool run_vouches_for(const struct run *run, size_t trial);

/* The trial of `to` with the settings of one of `from`, or NO_INDEX. */
latune_status run_match_trial(const struct run *from, size_t trial, const struct run *to,
                              size_t *match);
