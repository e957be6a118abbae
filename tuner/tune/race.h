/* Picks the winner among screened trials. The fastest of a thousand single samples is mostly luck,
 * so the leaders are timed again, in turns. There is one rule: a leader gets another sample for as
 * long as its true cost, within what is known of it, could change the winner. */
#pragma once

#include "tuner/measure/runner.h"

enum { MOST_RACE_SAMPLES = 49 };

struct race_rules {
  size_t leaders;
  int least_samples; /* of the winner and the default, whose times are reported */
  double precision;  /* the doubt, as a fraction of a cost, that is not worth another sample */
  double deadline;   /* a time of clock_seconds, after which it takes as few samples as it can */
  struct progress progress;
  const size_t *twins; /* for each trial, one more than the index of the same launch's; or 0 */
  /* What is minimised, for a trial with its present times. "Fastest" below means least by this. */
  latune_status (*cost_of)(void *context, const struct trial *, double *cost);
  void *context;
  int most_samples; /* as in the options */
};

/* Races the default and about `leaders` others that are nobody's twins, and sets the run's winner
 * and those trials' times. Of the candidates that tie with the fastest, the winner is the first by
 * preference_of, and then the first in the space. So a tie never replaces the default. A run that
 * is not `raced` has its samples already, and takes none. */
latune_status race(struct runner *runner, struct race_rules rules, struct run *run);

/* Gives each finalist of a race `least_samples` afresh, and picks the winner again. */
latune_status race_again(struct runner *runner, struct race_rules rules, struct run *run);

/* Races the others after a race, but only for their times: the winner and the finalists stay. */
latune_status race_aside(struct runner *runner, struct race_rules rules, struct run *run);
