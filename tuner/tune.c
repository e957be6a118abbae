#include "tuner/tune.h"

#include "core/space_json.h"
#include "tuner/measure/statistics.h"

#include <math.h>

/* How far the default's time may move during a run before the run counts as disturbed. */
static const double TOLERATED_DRIFT = 0.05;

/* How much of a time limit may have gone when the search ends, and when the race does. */
static const double SEARCH_SHARE = 0.55, RACE_SHARE = 0.85;

struct tuning {
  const struct tune_settings *settings;
  struct rig rig;
  struct run *run;
  size_t *trial_after; /* for each point, one more than its trial's index; 0 if it has none */
  size_t asked;
  double search_deadline, deadline;
};

static latune_status try_point(struct tuning *tuning, size_t point, struct trial **trial) {
  struct run *run = tuning->run;
  if (tuning->trial_after[point]) {
    *trial = &run->trials[tuning->trial_after[point] - 1];
    return LATUNE_OK;
  }
  TRY(run_add_trial(run, point, trial));
  tuning->trial_after[point] = run->trial_count;
  run->evaluated += point < tuning->rig.tunable->space.searched;
  return rig_screen(&tuning->rig, *trial);
}

static latune_status evaluate(void *context, size_t point, double *time_us, bool *stop) {
  struct tuning *tuning = context;
  const size_t points = tuning->rig.tunable->space.searched, budget = tuning->settings->budget;
  struct trial *trial;

  TRY(progress_report(tuning->settings->progress,
                      (double)tuning->asked++ / (double)(budget ? MIN(budget, points) : points)));
  TRY(try_point(tuning, point, &trial));
  *time_us = trial->status == TRIAL_OK ? trial->time_us : NAN;
  *stop = clock_seconds() > tuning->search_deadline;
  return LATUNE_OK;
}

static latune_status time_default(struct tuning *tuning, double *time_us) {
  struct trial *trial;
  double samples[3];
  TRY(try_point(tuning, tuning->rig.tunable->default_point, &trial));
  tuning->run->default_trial = (size_t)(trial - tuning->run->trials);
  for (size_t i = 0; i < COUNT_OF(samples) && trial->status == TRIAL_OK; i++)
    TRY(rig_sample(&tuning->rig, trial, &samples[i]));
  if (trial->status != TRIAL_OK)
    return FAIL(LATUNE_ERROR_LAUNCH, "the default launch failed: %s", trial->detail);
  *time_us = summarize(samples, COUNT_OF(samples)).median;
  return LATUNE_OK;
}

static latune_status measure(struct tuning *tuning, const size_t *known, size_t known_count) {
  const struct tune_settings *settings = tuning->settings;
  const struct search_problem problem = {&tuning->rig.tunable->space, settings->budget,
                                         settings->seed};
  struct run *run = tuning->run;
  struct trial *trial;
  double first_us;
  TRY(time_default(tuning, &first_us));
  for (size_t i = 0; i < known_count; i++) TRY(try_point(tuning, known[i], &trial));
  TRY(search_run(settings->strategy, &problem, evaluate, tuning));
  TRY(race(&tuning->rig, settings->leaders, tuning->deadline, settings->progress, run));
  trial = &run->trials[run->default_trial];
  run->disturbed = fabs(trial->time_us - first_us) > TOLERATED_DRIFT * first_us;
  return settings->counters
             ? counters_read(settings->counters, &tuning->rig, settings->progress, run)
             : LATUNE_OK;
}

/* Parameters for other knobs, such as a GPU's on the CPU, are passed over. */
static latune_status adopt_known(struct space *space, const struct words *known, size_t **points,
                                 size_t *count) {
  TRY(NEW(*points, known ? known->count : 0));
  for (size_t i = 0; known && i < known->count; i++) {
    const latune_status status = space_adopt(space, known->items[i], &(*points)[*count]);
    if (status != LATUNE_ERROR_ARGUMENT) TRY(status);
    *count += status == LATUNE_OK;
  }
  return LATUNE_OK;
}

static latune_status describe(const struct tunable *tunable, const struct tune_settings *settings,
                              struct run *run) {
  run->model = tunable->device->model;
  run->source_hash = tunable->source_hash;
  run->flops = tunable->flops;
  run->bytes = tunable->bytes;
  run->footprint_bytes = tunable->footprint_bytes;
  run->narrowed = tunable->narrowed;
  run->budget = settings->budget;
  run->seed = settings->seed;
  snprintf(run->strategy, sizeof run->strategy, "%s", settings->strategy->name);
  TRY(key_copy(&tunable->key, &run->key));
  return space_copy(&tunable->space, &run->space);
}

latune_status tune(struct tunable *tunable, struct timer *timer,
                   const struct tune_settings *settings, struct run *run) {
  latune_status status;
  const double start = clock_seconds();
  const double seconds = settings->seconds > 0 ? settings->seconds : INFINITY;
  struct tuning tuning = {.settings = settings,
                          .run = run,
                          .search_deadline = start + SEARCH_SHARE * seconds,
                          .deadline = start + RACE_SHARE * seconds};
  size_t *known = NULL, known_count = 0;
  CHECK(run_begin(run));
  CHECK(adopt_known(&tunable->space, settings->known, &known, &known_count));
  CHECK(describe(tunable, settings, run));
  CHECK(NEW(tuning.trial_after, tunable->space.point_count));
  status = rig_open(tunable, timer, settings->host_snapshot, &tuning.rig);
  if (status == LATUNE_OK) status = measure(&tuning, known, known_count);
  CHECK(rig_close(&tuning.rig, status));
  run->tuning_seconds = clock_seconds() - start;
done:
  free(tuning.trial_after);
  free(known);
  return status;
}
