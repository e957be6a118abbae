#include "tuner/search/score.h"

#include "core/types/space_json.h"

#include <math.h>

latune_status score_trial(struct scoring scoring, const struct space *space,
                          const struct trial *trial, double *score) {
  char *params;
  *score = trial->status == TRIAL_OK ? trial->time_us : NAN;
  if (!scoring.scorer || isnan(*score)) return LATUNE_OK;
  TRY(space_params(space, trial->point, &params));
  const double given = scoring.scorer(params, trial->time_us, scoring.user_data);
  free(params);
  /* Strategies compare ratios of times. This keeps the order of all numbers, and the ratios of
   * those of one sign that are not near zero. */
  *score = isfinite(given) ? exp(asinh(given)) : NAN;
  return LATUNE_OK;
}

/* After a race, only the times of those who reached its end can be compared closely. */
static double rank_of(const struct run *run, size_t index) {
  const struct trial *trial = &run->trials[index];
  if (run->raced && !trial->tied && index != run->winner) return NAN;
  return run->objective ? trial->objective : trial->time_us;
}

latune_status score_find_best(struct scoring scoring, const struct run *run, size_t *index) {
  double least = NAN;
  *index = LATUNE_NO_TRIAL;
  for (size_t i = 0; i < run->trial_count; i++) {
    double rank = rank_of(run, i);
    if (run->trials[i].status != TRIAL_OK) continue;
    if (scoring.scorer) TRY(score_trial(scoring, &run->space, &run->trials[i], &rank));
    if (!isnan(rank) && !(rank >= least)) least = rank, *index = i;
  }
  return LATUNE_OK;
}
