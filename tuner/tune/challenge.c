#include "tuner/tune/challenge.h"

#include "core/problem/identity.h"
#include "tuner/tune/awkward.h"
#include "tuner/tune/work_classes.h"

static latune_status is_usable(struct runner *runner, size_t reference, bool *usable) {
  const double usual_seconds = runner->pacing.deadline_seconds;
  struct trial present = trial_at(runner->tunable->default_point);
  double unused;
  present.reference = reference;
  if (runner->survives_faults)
    runner->pacing.deadline_seconds =
        fmin(usual_seconds, deadline_on_other_data(runner->pacing.default_us));
  const latune_status status = runner->methods->measure(runner, STEP_PREPARE, &present, &unused);
  runner->pacing.deadline_seconds = usual_seconds;
  *usable = present.status == TRIAL_OK;
  free(present.detail);
  return status;
}

static latune_status try_input(struct runner *runner, enum input input, struct trial *trial) {
  double unused;
  if (runner->skips_for != trial->reference) runner->skipped_inputs = 0;
  runner->skips_for = trial->reference;
  bool usable = !(runner->skipped_inputs >> input & 1);
  runner->pacing.input = input;
  if (usable) TRY(is_usable(runner, trial->reference, &usable));
  runner->skipped_inputs |= (unsigned)!usable << input;
  if (usable) TRY(runner->methods->measure(runner, STEP_VERIFY, trial, &unused));
  if (trial->status == TRIAL_OK) return LATUNE_OK;
  runner->telling_input = input;
  error_format("%s, %s", input_phrase(input), trial->detail);
  return trial_fail(trial, trial->status);
}

/* Candidates often share a fault, so the input that told last goes first. */
static latune_status try_inputs(struct runner *runner, bool is_brief, struct trial *trial) {
  const enum input first = is_brief ? INPUT_SPIKES : runner->telling_input;
  latune_status status = first ? try_input(runner, first, trial) : LATUNE_OK;
  for (enum input input = INPUT_OWN + 1;
       !is_brief && input < INPUT_THIN && status == LATUNE_OK && trial->status == TRIAL_OK; input++)
    if (input != first) status = try_input(runner, input, trial);
  runner->pacing.input = INPUT_OWN;
  return status;
}

/* The data are small there, so the hard inputs cost little. A launch that is refused is not wrong.
 */
static latune_status try_awkward_size(struct awkward *awkward, struct trial *trial) {
  latune_status status;
  struct trial there = trial_at(trial->point);
  struct runner *runner = NULL;
  char volume[64];
  double unused;
  bool is_sound;
  if (awkward && trial->status == TRIAL_OK) TRY(awkward_runner_for(awkward, trial->point, &runner));
  if (!runner) return LATUNE_OK;
  there.reference = trial->reference;
  CHECK(runner->methods->measure(runner, STEP_VERIFY, &there, &unused));
  if (there.status == TRIAL_OK) CHECK(try_inputs(runner, false, &there));
  if (there.status == TRIAL_OK && awkward->resized.stands_for_all)
    trial->awkward_size = SIZE_PASSED;
  if (there.status == TRIAL_OK || there.status == TRIAL_LAUNCH_FAILED) goto done;
  CHECK(awkward_confirm(awkward, &is_sound));
  if (!is_sound) goto done;
  trial->awkward_size = SIZE_FAILED;
  error_format("at the size %s, %s", problem_volume(&awkward->resized.problem, volume),
               there.detail);
  CHECK(trial_fail(trial, TRIAL_WRONG));
done:
  free(there.detail);
  return status;
}

static bool awaits_challenge(const struct runner *runner, const struct trial *trial) {
  return runner->tunable->untrusted && trial->status == TRIAL_OK && !trial->met_hard_inputs &&
         trial->point != runner->tunable->default_point;
}

/* Going from one size to the other makes the worker set up its data again, so candidates that fail
 * at the awkward one are dealt with there, one after another. */
latune_status challenge(struct runner *runner, struct trial *trial) {
  const bool size_goes_first = runner->size_told_last;
  const double time_us = trial->time_us;
  if (!awaits_challenge(runner, trial)) return LATUNE_OK;
  if (size_goes_first) TRY(try_awkward_size(runner->awkward, trial));
  if (trial->status == TRIAL_OK) TRY(try_inputs(runner, trial->is_vouched, trial));
  if (!size_goes_first) TRY(try_awkward_size(runner->awkward, trial));
  trial->met_hard_inputs = true;
  if (trial->status == TRIAL_OK) return LATUNE_OK;
  runner->size_told_last = trial->awkward_size == SIZE_FAILED;
  trial->rejected_us = time_us, trial->finalist = trial->tied = false;
  return LATUNE_OK;
}

latune_status challenge_together(struct runner *runner, struct trial *trials, const size_t *chosen,
                                 size_t count) {
  for (size_t i = 0; i < count; i++)
    if (awaits_challenge(runner, &trials[chosen[i]]))
      TRY(try_inputs(runner, false, &trials[chosen[i]]));
  for (size_t i = 0; i < count; i++) {
    struct trial *trial = &trials[chosen[i]];
    if (awaits_challenge(runner, trial)) TRY(try_awkward_size(runner->awkward, trial));
    trial->met_hard_inputs = true;
    if (trial->status != TRIAL_OK) trial->finalist = trial->tied = false;
  }
  return LATUNE_OK;
}

latune_status verify_point(struct runner *runner, double deadline_seconds, bool is_thorough,
                           struct trial *trial) {
  struct work_classes classes = {0};
  double unused;
  TRY(runner_open(runner));
  runner->pacing.deadline_seconds = deadline_for(runner->pacing.default_us, deadline_seconds);
  TRY(work_test_guess(runner));
  const latune_status status = work_assign(&classes, runner, trial);
  free(classes.founders);
  TRY(status);
  TRY(runner->methods->measure(runner, STEP_VERIFY, trial, &unused));
  return is_thorough ? challenge(runner, trial) : LATUNE_OK;
}
