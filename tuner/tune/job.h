/* One tuning in progress. */
#pragma once

#include "core/base/statistics.h"
#include "tuner/tune/costs.h"
#include "tuner/tune/settings.h"

struct tuning_job {
  const struct tune_settings *settings;
  struct runner *runner;
  struct trials trials;
  struct costs costs;
  struct hinted_point *known; /* plain points, each with the hints that it has won with */
  size_t known_count;
  size_t asked, wanted;
  double start, seconds;
  double orderly_until; /* by the clock; until then, points are tried in the order of asking */
};

/* The time of clock_seconds at which `share` of the limit has gone. */
static inline double time_at(const struct tuning_job *job, double share) {
  return job->start + share * job->seconds +
         (job->settings->counts_compiling ? 0 : job->runner->setup_seconds);
}

/* Gives the default its trial, and its time now. It fails unless the default works. */
static inline latune_status time_default(struct tuning_job *job, double *time_us) {
  struct trial *trial;
  TRY(trials_get(&job->trials, job->runner->tunable->default_point, &trial));
  struct summary summary = {.median = trial->time_us};
  job->trials.run.default_trial = (size_t)(trial - job->trials.run.trials);
  if (!is_brief(job->settings)) TRY(trials_sample(&job->trials, trial, 3, &summary));
  *time_us = summary.median;
  return require_default(trial);
}
