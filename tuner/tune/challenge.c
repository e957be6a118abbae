#include "tuner/tune/challenge.h"

/* The default may well not end on data that it was never meant for. */
static const double DEADLINE_DEFAULTS = 100, LEAST_DEADLINE_SECONDS = 1;

static latune_status is_usable(struct runner *runner, bool *usable) {
  const double usual_seconds = runner->pacing.deadline_seconds;
  struct trial present = trial_at(runner->tunable->default_point);
  double unused;
  if (runner->survives_faults)
    runner->pacing.deadline_seconds = fmin(usual_seconds, fmax(LEAST_DEADLINE_SECONDS, 1e-6 * DEADLINE_DEFAULTS * runner->pacing.default_us));
  const latune_status status = runner->methods->measure(runner, STEP_PREPARE, &present, &unused);
  runner->pacing.deadline_seconds = usual_seconds;
  *usable = present.status == TRIAL_OK;
  free(present.detail);
  return status;
}

static latune_status try_input(struct runner *runner, enum input input, struct trial *trial) {
  double unused;
  bool usable = !(runner->skipped_inputs >> input & 1);
  runner->pacing.input = input;
  if (usable) TRY(is_usable(runner, &usable));
  runner->skipped_inputs |= (unsigned)!usable << input;
  if (usable) TRY(runner->methods->measure(runner, STEP_VERIFY, trial, &unused));
  if (trial->status == TRIAL_OK) return LATUNE_OK;
  runner->telling_input = input;
  error_format("%s, %s", input_phrase(input), trial->detail);
  return trial_fail(trial, trial->status);
}

/* Candidates often share a fault, so the input that told last goes first. */
latune_status challenge(struct runner *runner, struct trial *trial) {
  const enum input first = runner->telling_input;
  const double time_us = trial->time_us;
  latune_status status = LATUNE_OK;
  if (!runner->tunable->untrusted || trial->status != TRIAL_OK || trial->met_hard_inputs || trial->point == runner->tunable->default_point) return LATUNE_OK;
  if (first) status = try_input(runner, first, trial);
  for (enum input input = INPUT_OWN + 1; input < INPUT_THIN && status == LATUNE_OK && trial->status == TRIAL_OK; input++)
    if (input != first) status = try_input(runner, input, trial);
  runner->pacing.input = INPUT_OWN;
  trial->met_hard_inputs = status == LATUNE_OK;
  if (trial->status != TRIAL_OK) trial->rejected_us = time_us, trial->finalist = trial->tied = false;
  return status;
}

latune_status verify_point(struct runner *runner, double deadline_seconds, bool is_thorough, struct trial *trial) {
  double unused;
  TRY(runner_open(runner));
  runner->pacing.deadline_seconds = deadline_for(runner->pacing.default_us, deadline_seconds);
  TRY(runner->methods->measure(runner, STEP_VERIFY, trial, &unused));
  return is_thorough ? challenge(runner, trial) : LATUNE_OK;
}
