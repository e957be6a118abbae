/* Adding hardware counters to a run that has its winner. */
#pragma once

#include "tuner/measure/runner.h"

/* Reads them for the finalists and the winner's line along the block size, or for all that worked.
 * If they are refused, the run gets none and the runner reads no more. The run changes only
 * at the end, since a checkpoint of it may be written meanwhile. */
latune_status count_trials(struct runner *runner, bool for_all, struct progress progress,
                           struct run *run);
