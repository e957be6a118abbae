/* Candidates that do the same work form a class. The default is the reference of its own class, and
 * in any other that is the point nearest to the default. */
#pragma once

#include "tuner/measure/runner.h"

/* Zero is none yet. The caller frees `items`. */
struct work_classes {
  struct work_class {
    size_t founder;
    bool is_usual; /* its knobs were only guessed to set the work, and it gives the default's output
                    */
  } * items;
  size_t count;
};

/* Sets a trial's reference. The first of a class costs a few launches. */
latune_status work_assign(struct work_classes *classes, struct runner *runner, struct trial *trial);

/* The same for a trial that is checked by itself. A guess is first tried on a few other classes. */
latune_status work_assign_alone(struct runner *runner, struct trial *trial);

/* Assigns every trial that is OK. Then it marks as wrong the classes that cannot be believed:
 * those whose members mostly contradict their reference, and those that differ from the default
 * only in a guessed knob of which another value leaves the output as it is. `twins` is as in
 * race_rules. */
latune_status work_settle(struct work_classes *classes, struct runner *runner, const size_t *twins,
                          struct run *run);
