/* Picks the winner where the objective reads energy. Metering a candidate takes about a second, so
 * this follows the race on time, and meters only what can still win. */
#pragma once

#include "tuner/tune/costs.h"
#include "tuner/tune/trials.h"

/* Meters the default, the finalists and up to `most_others` more, and then the best of them again.
 * Sets the run's winner, and those trials' objectives and metrics. A tie never replaces the
 * default.
 */
latune_status energy_race(struct trials *trials, struct costs *costs, size_t most_others,
                          struct progress progress);
