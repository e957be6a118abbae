#include "tuner/tune/support.h"

#include "tuner/tune/challenge.h"

/* Twins have one voice. */
static bool has_voice(const struct tuning_job *job, size_t index, enum trial_status status) {
  const struct run *run = &job->trials.run;
  return !job->trials.twins[index] && index != run->default_trial &&
         !run->trials[index].reference && run->trials[index].status == status;
}

static size_t count_voices(const struct tuning_job *job, enum trial_status status) {
  size_t count = 0;
  for (size_t i = 0; i < job->trials.run.trial_count; i++) count += has_voice(job, i, status);
  return count;
}

/* Neighbours in a list often share a fault, so they are taken from far apart. */
static void name_dissenters(const struct tuning_job *job, size_t wrong, struct ballot *ballot) {
  ballot->dissenter_count = 0;
  for (size_t i = 0, place = 0; i < job->trials.run.trial_count; i++) {
    if (!has_voice(job, i, TRIAL_WRONG)) continue;
    if (!place)
      snprintf(ballot->difference, sizeof ballot->difference, "%s",
               job->trials.run.trials[i].detail);
    if (place == 0 || place == wrong / 2 || place == wrong - 1)
      ballot->dissenters[ballot->dissenter_count++] = job->trials.run.trials[i].point;
    place++;
  }
}

latune_status require_support(struct tuning_job *job) {
  const struct tunable *tunable = job->runner->tunable;
  struct ballot *ballot = tunable->ballot;
  const size_t right = count_voices(job, TRIAL_OK), wrong = count_voices(job, TRIAL_WRONG);
  if (ballot) ballot->support = right + 1;
  if (ballot ? ballot->support >= (ballot->quorum ? ballot->quorum : wrong)
             : !tunable->default_is_unvouched || wrong <= right)
    return LATUNE_OK;
  if (ballot) name_dissenters(job, wrong, ballot);
  job->runner->refusal = REFUSAL_OF_DEFAULT;
  return FAIL(LATUNE_ERROR_CHECK,
              "there is no reference: the point that stands in for the default disagrees with %zu "
              "of %zu others; "
              "list first values that are allowed and right, or give a reference",
              wrong, right + wrong);
}

/* Only winners meet the hard inputs as a rule, so a default that wins needs a witness. */
static latune_status find_witness(struct tuning_job *job, bool *is_found) {
  struct run *run = &job->trials.run;
  size_t passed = 0, failed = 0;
  for (size_t i = 0; i < run->trial_count; i++) {
    passed += run->trials[i].met_hard_inputs && has_voice(job, i, TRIAL_OK);
    failed += run->trials[i].met_hard_inputs && has_voice(job, i, TRIAL_WRONG);
  }
  for (size_t i = run->trial_count; i-- > 0 && !passed && failed < 2;) {
    if (!has_voice(job, i, TRIAL_OK)) continue;
    TRY(challenge(job->runner, &run->trials[i]));
    ++*(run->trials[i].status == TRIAL_OK ? &passed : &failed);
  }
  *is_found = failed <= (job->runner->tunable->ballot->quorum ? 0 : passed + 1);
  return LATUNE_OK;
}

latune_status require_support_on_hard_inputs(struct tuning_job *job) {
  struct run *run = &job->trials.run;
  bool is_supported = true;
  if (job->runner->tunable->ballot) TRY(find_witness(job, &is_supported));
  if (is_supported) return LATUNE_OK;
  for (size_t i = 0; i < run->trial_count; i++)
    if (has_voice(job, i, TRIAL_OK)) TRY(challenge(job->runner, &run->trials[i]));
  return is_brief(job->settings) ? LATUNE_OK : require_support(job);
}
