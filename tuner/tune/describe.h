/* What a run says of the tunable that it is of. */
#pragma once

#include "tuner/tune/job.h"

/* Begins a run, which the caller frees whatever the result. */
latune_status describe_run(const struct tunable *tunable, struct run *run);

/* Adds how to use its winner without latune, if that can be done. */
latune_status describe_winner(struct tunable *tunable, struct run *run);

/* Makes a run of one trial of the tunable, with that origin. The caller frees it, whatever the
 * result. */
latune_status run_of_one_trial(const struct tunable *tunable, const char *origin,
                               const struct trial *trial, struct run *run);

/* Tells the job's handler of the candidate that faulted, and fails with LATUNE_ERROR_DEVICE. */
latune_status report_fault(const struct tuning_job *job);
