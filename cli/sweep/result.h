/* What a sweep prints of its results. */
#pragma once

#include "tuner/sweep/sweep.h"

/* Writes to standard error a line on a run that has just been made: its time, its ties, and how
 * many candidates failed in each way. The first failure of each kind follows, and any warning. */
latune_status print_run_summary(const char *label, const struct sweep_result *result);

/* Says so if the winner that programs get is another. */
latune_status print_stored_winner(const struct sweep_result *result);
