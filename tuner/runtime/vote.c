#include "tuner/runtime/vote.h"

/* An outvoted default is stored as a check that it failed, and its successor as one that passed. */
static latune_status record(const struct miss *miss, size_t point, const char *difference) {
  struct trial trial = trial_at(point);
  if (difference) {
    error_format("most others contradict it; in one, %s", difference);
    TRY(trial_fail(&trial, TRIAL_WRONG));
  }
  const latune_status status =
      runtime_record_trial(miss->runtime, miss->tunable, ORIGIN_CHECK, &trial);
  free(trial.detail);
  return status;
}

static latune_status recall(const struct miss *miss, bool *is_outvoted, const char **successor) {
  struct tunable *tunable = miss->tunable;
  struct winner_walk walk = {.list = &miss->runtime->winners};
  char *params;
  TRY(space_params(&tunable->space, tunable->default_point, &params));
  for (const struct winner *entry; (entry = winner_next(&walk));) {
    if (entry->facts.source_hash != tunable->source_hash || !key_equal(&entry->key, &tunable->key))
      continue;
    *is_outvoted |= entry->facts.verdict == VERDICT_WRONG && strcmp(entry->params, params) == 0;
    if (entry->facts.verdict == VERDICT_PASSED) *successor = entry->params;
  }
  free(params);
  return LATUNE_OK;
}

static latune_status choose_unchecked(const struct miss *miss, const char *reason,
                                      struct choice *choice) {
  struct tunable *tunable = miss->tunable;
  tunable->ballot = NULL, tunable->is_unchecked = true;
  TRY(miss_choose(miss, choice));
  if (choice->origin == LATUNE_ORIGIN_TUNED)
    log_line(&tunable->device->logger, LATUNE_LOG_WARNING, "%s is tuned without a check, since %s",
             tunable->key.kernel, reason);
  return LATUNE_OK;
}

/* A dissenter takes over if more agree with it than with the default. */
static latune_status hear_dissenters(const struct miss *miss, struct ballot first,
                                     struct choice *choice) {
  struct tunable *tunable = miss->tunable;
  const size_t outvoted = tunable->default_point;
  for (size_t i = 0; i < first.dissenter_count; i++) {
    *tunable->ballot = (struct ballot){.quorum = first.support + 1};
    tunable->default_point = first.dissenters[i];
    const latune_status status = miss_choose(miss, choice);
    if (status == LATUNE_ERROR_CHECK || status == LATUNE_ERROR_LAUNCH) continue;
    TRY(status);
    log_line(
        &tunable->device->logger, LATUNE_LOG_WARNING,
        "the first configuration of %s disagrees with most others, and is taken to be wrong: %s",
        tunable->key.kernel, first.difference);
    TRY(record(miss, outvoted, first.difference));
    return record(miss, tunable->default_point, NULL);
  }
  tunable->ballot = NULL, tunable->default_point = outvoted;
  log_line(&tunable->device->logger, LATUNE_LOG_WARNING,
           "the configurations of %s disagree with each other, so only those that agree with the "
           "first may win: %s",
           tunable->key.kernel, first.difference);
  return miss_choose(miss, choice);
}

static latune_status hold_vote(const struct miss *miss, bool may_differ, struct choice *choice) {
  static const char differing[] = "its output is random or in no fixed order";
  struct tunable *tunable = miss->tunable;
  const char *successor = NULL;
  bool is_outvoted = false;
  TRY(recall(miss, &is_outvoted, &successor));
  if (is_outvoted && may_differ) return choose_unchecked(miss, differing, choice);
  if (is_outvoted && successor)
    TRY(space_adopt(&tunable->space, successor, &tunable->default_point));
  const latune_status status = miss_choose(miss, choice);
  if (status != LATUNE_ERROR_CHECK) return status;
  if (miss->refusal(miss->context) == REFUSAL_TO_REPEAT)
    return choose_unchecked(miss, "it gives another output each time it runs", choice);
  if (!tunable->ballot->dissenter_count) return status;
  if (!may_differ) return hear_dissenters(miss, *tunable->ballot, choice);
  TRY(record(miss, tunable->default_point, tunable->ballot->difference));
  return choose_unchecked(miss, differing, choice);
}

latune_status choose_among_peers(const struct miss *miss, bool may_differ, struct choice *choice) {
  struct ballot ballot = {0};
  miss->tunable->ballot = &ballot, miss->tunable->is_unchecked = false;
  const latune_status status = hold_vote(miss, may_differ, choice);
  miss->tunable->ballot = NULL;
  return status;
}
