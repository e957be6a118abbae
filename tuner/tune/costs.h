/* A trial's cost: the value of the tuning's objective for it. */
#pragma once

#include "core/types/objective.h"
#include "tuner/measure/runner.h"

/* Zero is a valid one to close. */
struct costs {
  struct objective objective;
  struct runner *runner;
  /* The default's power. Until a candidate is metered, the search takes it to draw the same. That
   * decides only what is tried, and is never stored. */
  double usual_watts;
  struct counted {
    size_t point;
    double *values;
  } * counted; /* the objective's counters, read once for each point */
  size_t counted_count;
};

/* The runner must be open. If what the objective reads cannot be measured, this fails. Whatever the
 * result, costs_close must follow. */
latune_status costs_open(struct runner *runner, struct costs *costs);
void costs_close(struct costs *costs);

/* The cost of a trial if a launch uses `energy_j`; INFINITY if it cannot win. A hot and a cold time
 * count by their geometric mean. */
latune_status cost_with_energy(struct costs *costs, const struct trial *trial, double energy_j,
                               double *cost);

/* The cost of a trial if it draws `watts`. */
latune_status cost_at_power(struct costs *costs, const struct trial *trial, double watts,
                            double *cost);

/* The same at the default's power. It serves as a callback, whose context is a struct costs. */
latune_status cost_of(void *costs, const struct trial *trial, double *cost);

/* Meters a trial for that many steps of the counter. A trial that fails gets its status. */
latune_status costs_meter(struct costs *costs, struct trial *trial, int steps,
                          struct energy *energy);
