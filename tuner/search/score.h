/* What a strategy is told of a candidate. */
#pragma once

#include "core/types/run.h"
#include "latune/tune.h"

/* Zero scores by time. */
struct scoring {
  latune_scorer scorer;
  void *user_data;
  const char *knobs; /* that it reads, as in the options; may be NULL */
  bool offers_all;   /* the caller chooses afterwards, so any working trial may be used */
};

/* Gives a positive number to minimise, or NaN for a trial that failed. */
latune_status score_trial(struct scoring scoring, const struct space *space,
                          const struct trial *trial, double *score);

/* As latune_result_best. */
latune_status score_find_best(struct scoring scoring, const struct run *run, size_t *index);
