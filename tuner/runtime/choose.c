#include "tuner/runtime/choose.h"

#include "core/base/forks.h"
#include "core/base/words.h"
#include "core/types/objective.h"
#include "db/ranking.h"
#include "tuner/measure/local_runner.h"

latune_status rank_usable(const struct runtime *runtime, const struct tunable *tunable,
                          bool capturing, const struct winner ***ranked, size_t *count) {
  const struct winner_query query = {&tunable->key, &runtime->device->model, tunable->source_hash,
                                     .anywhere =
                                         runtime->policy == LATUNE_POLICY_NEAREST ||
                                         (runtime->policy == LATUNE_POLICY_TUNE && capturing)};
  return winners_rank(&runtime->winners, query, ranked, count);
}

void warn_of_passing_over(const struct tunable *tunable) {
  log_line(&tunable->device->logger, LATUNE_LOG_WARNING, "passing over a stored tuning of %s: %s",
           tunable->key.kernel, error_message());
}

latune_status settles_for_time(struct runtime *runtime, const struct tunable *tunable,
                               bool *settles) {
  TRY(objective_check(tunable->objective, &tunable->space, settles));
  if (!*settles || runtime->warned_of_objective) return LATUNE_OK;
  runtime->warned_of_objective = true;
  log_line(
      &tunable->device->logger, LATUNE_LOG_WARNING,
      "%s has no tuning for '%.100s', which a miss cannot measure; such kernels are tuned for time",
      tunable->key.kernel, tunable->objective);
  return LATUNE_OK;
}

latune_status refuse_miss(const struct tunable *tunable) {
  char name[256];
  return FAIL(LATUNE_ERROR_NOT_TUNED,
              "%s has no current tuning on %s and the policy is error; tune it with `latune sweep`",
              key_format(&tunable->key, name, sizeof name), tunable->key.device);
}

/* A tuning from a release with other knobs has the default's value for each one that it lacks. */
static latune_status adopt(struct tunable *tunable, const char *params, size_t *point) {
  const latune_status status = space_adopt(&tunable->space, params, point);
  if (status != LATUNE_ERROR_ARGUMENT) return status;
  if (tunable->find_default) TRY(tunable->find_default(tunable));
  return space_adopt_loosely(&tunable->space, params, tunable->default_point, point);
}

/* Takes the first winner that this device can launch; leaves the choice as it is if none can. */
static latune_status take_stored(struct runtime *runtime, struct tunable *tunable, bool capturing,
                                 struct choice *choice) {
  const struct winner **ranked;
  size_t count;
  latune_status status = LATUNE_OK;
  TRY(rank_usable(runtime, tunable, capturing, &ranked, &count));
  for (size_t i = 0; i < count; i++) {
    const bool exact = key_equal(&ranked[i]->key, &tunable->key);
    status = adopt(tunable, ranked[i]->params, &choice->point);
    if (status == LATUNE_OK) status = tunable->resolve(tunable, choice->point, &choice->launch);
    if (status == LATUNE_OK) choice->origin = exact ? LATUNE_ORIGIN_EXACT : LATUNE_ORIGIN_BORROWED;
    if (status != LATUNE_ERROR_ARGUMENT && status != LATUNE_ERROR_LAUNCH &&
        status != LATUNE_ERROR_COMPILE)
      break;
    if (exact) warn_of_passing_over(tunable);
    status = LATUNE_OK;
  }
  free(ranked);
  return status;
}

latune_status choose_known(struct runtime *runtime, struct tunable *tunable, bool capturing,
                           struct choice *choice) {
  const bool tuning = runtime->policy == LATUNE_POLICY_TUNE;
  *choice = (struct choice){.origin = LATUNE_ORIGIN_NONE};
  TRY(take_stored(runtime, tunable, capturing, choice));
  choice->settled = !tuning || choice->origin == LATUNE_ORIGIN_EXACT;
  if (choice->origin != LATUNE_ORIGIN_NONE || (tuning && !capturing)) return LATUNE_OK;
  if (runtime->policy == LATUNE_POLICY_ERROR) return refuse_miss(tunable);
  choice->origin = LATUNE_ORIGIN_DEFAULT;
  return LATUNE_OK;
}

latune_status choose_by_tuning(struct runtime *runtime, struct tunable *tunable, int launches,
                               struct choice *choice) {
  latune_status status;
  struct words faults = {0};
  struct tune_settings settings;
  struct local_runner local;
  struct timer timer;
  struct run run = {0};
  CHECK(timer_open(runtime->device, false, &timer));
  CHECK(runtime_miss_settings(runtime, tunable, &faults, &settings));
  settings.launches = launches;
  local_runner_make(tunable, &timer, NULL, false, &local);
  CHECK(tune(tunable, &local.runner, false, &settings, &run));
  runtime->trials += run.trial_count;
  /* A forked child times with one thread, which says nothing of the device that the key names. */
  const bool lacks_threads =
      fork_depth && !device_is_gpu(runtime->device) && runtime->device->model.processors > 1;
  CHECK(lacks_threads ? runtime_remember(runtime, &run) : runtime_record(runtime, &run));
  *choice = (struct choice){.origin = LATUNE_ORIGIN_TUNED, .settled = true};
  CHECK(run_find_trial(&run, run.winner, &tunable->space, &choice->point));
  CHECK(tunable->resolve(tunable, choice->point, &choice->launch));
done:
  words_free(&faults);
  run_free(&run);
  timer_close(&timer);
  return status;
}

latune_status choose_default(struct tunable *tunable, struct choice *choice) {
  if (tunable->find_default) TRY(tunable->find_default(tunable));
  choice->point = tunable->default_point;
  return tunable->resolve(tunable, choice->point, &choice->launch);
}
