#include "tuner/measure/runner.h"

static latune_status refer(struct runner *runner, step_taker *take, struct trial *trial) {
  const struct tunable *tunable = runner->tunable;
  struct trial truth = trial_at(trial->reference                ? trial->reference - 1
                                : tunable->has_reference_kernel ? REFERENCE_POINT
                                                                : tunable->default_point);
  double unused;
  runner->reference = NO_INDEX;
  latune_status status = take(runner, STEP_REFER, &truth, &unused);
  if (status == LATUNE_OK && truth.status == TRIAL_OK) {
    runner->reference = trial->reference;
  } else if (status == LATUNE_OK) {
    error_format("the reference for its work failed: %s", truth.detail);
    status = trial_fail(trial, TRIAL_WRONG);
  }
  free(truth.detail);
  return status;
}

latune_status runner_take_step(struct runner *runner, step_taker *take, enum trial_step step,
                               struct trial *trial, double *time_us) {
  const bool checks = step == STEP_SCREEN || step == STEP_VERIFY || step == STEP_PREPARE;
  if (checks && trial->reference != runner->reference) TRY(refer(runner, take, trial));
  return checks && trial->reference != runner->reference ? LATUNE_OK
                                                         : take(runner, step, trial, time_us);
}
