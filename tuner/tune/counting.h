/* Adding hardware counters to a run that has its winner. */
#pragma once

#include "tuner/measure/runner.h"

/* Which of the trials that worked get them. Each takes several launches, and some milliseconds. */
enum counted_trials {
  COUNTED_LEADERS, /* the finalists, and the winner's line along the block size */
  COUNTED_WINNER,  /* and the default */
  COUNTED_ALL
};

/* If counters are refused, the run gets none and the runner reads no more. The run changes only
 * at the end, since a checkpoint of it may be written meanwhile. */
latune_status count_trials(struct runner *runner, enum counted_trials counted,
                           struct progress progress, struct run *run);
