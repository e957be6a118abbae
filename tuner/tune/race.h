/* Picks the winner among screened trials. The fastest of a thousand single samples is mostly luck,
 * so the leaders are checked and timed again, in turns, while the slower ones drop out. */
#pragma once

#include "tuner/measure/runner.h"

struct race_rules {
  size_t leaders;
  double deadline; /* a time of clock_seconds, after which it takes as few samples as it can */
  struct progress progress;
  const size_t *twins; /* for each trial, one more than the index of the same launch's; or 0 */
  /* What is minimised, for a trial with its present time. "Fastest" below means least by this. */
  latune_status (*cost_of)(void *context, const struct trial *, double *cost);
  void *context;
};

/* Races the default and about `leaders` others that are nobody's twins, and sets the run's winner
 * and those trials' times. Of the candidates that tie with the fastest, the winner is the first by
 * preference_of, and then the first in the space. So a tie never replaces the default. A run that
 * is not `raced` has its samples already, and takes none. */
latune_status race(struct runner *runner, struct race_rules rules, struct run *run);

/* Times the finalists of a race afresh, and picks the winner again. */
latune_status race_again(struct runner *runner, struct race_rules rules, struct run *run);
