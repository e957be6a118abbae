/* One search of recorded trials, with the outcome that a live one would have. */
#pragma once

#include "tuner/tune.h"

/* Leaves in a recorded run the trials that the search asks for, in that order, with the fastest as
 * its winner. `fraction` is as for budget_within. `within` may be NULL; if not, only its searched
 * points may be asked for. The caller frees the run, whatever the result. */
latune_status replay_once(const struct tune_settings *settings, double fraction,
                          const struct space *within, struct run *run);
