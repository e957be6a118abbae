/* The hard inputs, which a user's candidate has to pass before it may win. */
#pragma once

#include "tuner/measure/runner.h"

/* Tries a trial that is OK on each input that can be used and at any awkward size, unless that has
 * been done. One that fails gets its status. One that is vouched for meets only the input that
 * shows most faults. */
latune_status challenge(struct runner *runner, struct trial *trial);

/* Checks a point on the given data, and then on the hard inputs if `is_thorough`. */
latune_status verify_point(struct runner *runner, double deadline_seconds, bool is_thorough,
                           struct trial *trial);

/* Challenges the chosen trials thoroughly, and goes to the awkward size only once for them all. */
latune_status challenge_together(struct runner *runner, struct trial *trials, const size_t *chosen,
                                 size_t count);
