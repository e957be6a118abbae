/* Timing a few challengers against a winner, where a tie is not enough to replace it. */
#pragma once

#include "tuner/tune/job.h"

/* The least factor that is worth a change to the user's build. */
#define CLEAR_GAIN 1.05

/* The first trial is the winner, and the others have been screened or have no time. If any of those
 * seems faster, the winner and the promising ones get about `samples` afresh, in turns. The rest
 * lose their times. */
latune_status duel(struct tuning_job *job, struct trial *trials, size_t count, int samples);

/* Whether a trial of a duel gains CLEAR_GAIN over another, beyond the spread of their samples. */
bool is_clearly_faster(const struct trial *trial, const struct trial *other);
