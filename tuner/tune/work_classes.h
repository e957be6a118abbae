/* Candidates that do the same work form a class. The default is the reference of its own class, and
 * in any other that is its founder, the point nearest to the default. */
#pragma once

#include "tuner/measure/runner.h"

/* Zero is none yet. The caller frees `founders`. */
struct work_classes {
  size_t *founders, count;
};

/* Drops each guessed work knob of which some other value leaves the output as it is. The runner
 * must be open. */
latune_status work_test_guess(struct runner *runner);

/* Sets a trial's reference. The first of a class costs a few launches. */
latune_status work_assign(struct work_classes *classes, struct runner *runner, struct trial *trial);

/* Assigns every trial that is OK, and then marks as wrong each class in which the founder has no
 * majority against credible dissenters. `twins` is as in race_rules. */
latune_status work_settle(struct work_classes *classes, struct runner *runner, const size_t *twins,
                          struct run *run);
