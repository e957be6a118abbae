/* The candidates that are nearly as good as the winner, and so may serve a range of sizes. */
#pragma once

#include "tuner/tune/trials.h"

/* Takes the finalists and the known points that are within RANGE_MARGIN of the best, checks
 * them as it was checked, and marks those that pass. */
latune_status runners_up_mark(struct trials *trials, const struct hinted_point *known,
                              size_t known_count);
