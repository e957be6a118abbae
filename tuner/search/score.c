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
