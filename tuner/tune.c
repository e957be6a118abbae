#include "tuner/tune.h"

#include "core/space_json.h"
#include "core/statistics.h"

#include <math.h>

/* How far the default's time may move during a run before the run counts as disturbed. */
static const double TOLERATED_DRIFT = 0.05;

/* How much of a time limit may have gone when the search ends, and when the race does. */
static const double SEARCH_SHARE = 0.55, RACE_SHARE = 0.85;

/* A trial is overdue after this long, or this many times the default's time if that is longer. */
static const double DEADLINE_SECONDS = 10, DEADLINE_DEFAULTS = 1000;

/* In a limit, a launch counts as this long at least, since a trial has costs of its own. */
static const double LEAST_LAUNCH_US = 20;

struct effort {
  const struct tune_settings *settings;
  struct rig rig;
  struct run *run;
  size_t *trial_after; /* for each point, one more than its trial's index; 0 if it has none */
  size_t asked, *faults, fault_count;
  double start, search_deadline, deadline;
};

static latune_status sample(struct rig *rig, struct trial *trial, int count,
                            struct summary *summary) {
  double samples[MAX_FIXED_SAMPLES];
  for (int i = 0; i < count && trial->status == TRIAL_OK; i++)
    TRY(rig_sample(rig, trial, &samples[i]));
  *summary =
      trial->status == TRIAL_OK ? summarize(samples, (size_t)count) : (struct summary){NAN, NAN};
  return LATUNE_OK;
}

static latune_status measure_fully(struct rig *rig, struct trial *trial, int samples) {
  const double start = clock_seconds();
  struct summary summary;
  if (!rig->tunable->check_all) TRY(rig_verify(rig, trial));
  if (trial->status != TRIAL_OK) return LATUNE_OK;
  TRY(sample(rig, trial, samples, &summary));
  trial->time_us = summary.median;
  trial->spread_us = summary.spread;
  trial->samples = samples;
  trial->benchmark_us += 1e6 * (clock_seconds() - start);
  return LATUNE_OK;
}

static latune_status try_point(struct effort *effort, size_t point, struct trial **trial) {
  struct run *run = effort->run;
  if (effort->trial_after[point]) {
    *trial = &run->trials[effort->trial_after[point] - 1];
    return LATUNE_OK;
  }
  TRY(run_add_trial(run, point, trial));
  effort->trial_after[point] = run->trial_count;
  run->evaluated += point < effort->rig.tunable->space.searched;
  for (size_t i = 0; i < effort->fault_count; i++)
    if (effort->faults[i] == point) {
      (*trial)->status = TRIAL_FAILED;
      return ALLOCATED((*trial)->detail = strdup("skipped, since it has faulted before"));
    }
  TRY(rig_screen(&effort->rig, *trial));
  return run->samples && (*trial)->status == TRIAL_OK
             ? measure_fully(&effort->rig, *trial, run->samples)
             : LATUNE_OK;
}

static latune_status evaluate(void *context, size_t point, double *time_us, bool *stop) {
  struct effort *effort = context;
  const size_t points = effort->rig.tunable->space.searched, budget = effort->settings->budget;
  struct trial *trial;

  TRY(progress_report(effort->settings->progress,
                      (double)effort->asked++ / (double)(budget ? MIN(budget, points) : points)));
  TRY(try_point(effort, point, &trial));
  *time_us = trial->status == TRIAL_OK ? trial->time_us : NAN;
  effort->search_deadline +=
      1e-6 * trial->compile_us; /* the limit is on tuning, not on compiling */
  effort->deadline += 1e-6 * trial->compile_us;
  *stop = clock_seconds() > effort->search_deadline;
  return LATUNE_OK;
}

static latune_status time_default(struct effort *effort, double *time_us) {
  struct trial *trial;
  struct summary summary;
  TRY(try_point(effort, effort->rig.tunable->default_point, &trial));
  effort->run->default_trial = (size_t)(trial - effort->run->trials);
  TRY(sample(&effort->rig, trial, 3, &summary));
  if (trial->status != TRIAL_OK)
    return FAIL(LATUNE_ERROR_LAUNCH, "the default launch failed: %s", trial->detail);
  *time_us = summary.median;
  return LATUNE_OK;
}

static latune_status search(struct effort *effort) {
  latune_status status;
  const struct tune_settings *settings = effort->settings;
  struct search_space space;
  CHECK(search_space_make(&effort->rig.tunable->space, NULL, &space));
  CHECK(sources_teach(settings->sources, &space));
  CHECK(
      search_run(&space, &settings->strategy, settings->budget, settings->seed, evaluate, effort));
done:
  search_space_free(&space);
  return status;
}

static void set_time_limit(struct effort *effort) {
  const struct tune_settings *settings = effort->settings;
  double seconds = settings->seconds > 0 ? settings->seconds : INFINITY;
  if (settings->launches)
    seconds =
        fmin(seconds, 1e-6 * settings->launches * fmax(LEAST_LAUNCH_US, effort->rig.default_us));
  effort->rig.hurried = settings->launches;
  effort->search_deadline = effort->start + SEARCH_SHARE * seconds;
  effort->deadline = effort->start + RACE_SHARE * seconds;
}

static latune_status measure(struct effort *effort, const size_t *known, size_t known_count) {
  const struct tune_settings *settings = effort->settings;

  struct run *run = effort->run;
  struct trial *trial;
  double first_us, last_us;
  set_time_limit(effort);
  TRY(time_default(effort, &first_us));
  effort->rig.timer->deadline_seconds =
      settings->deadline_seconds > 0 ? settings->deadline_seconds
                                     : fmax(DEADLINE_SECONDS, 1e-6 * DEADLINE_DEFAULTS * first_us);
  for (size_t i = 0; i < known_count; i++) TRY(try_point(effort, known[i], &trial));
  TRY(search(effort));
  TRY(race(&effort->rig, settings->leaders, effort->deadline, settings->progress, run));
  last_us = run->trials[run->default_trial].time_us;
  if (!run->raced) TRY(time_default(effort, &last_us));
  run->disturbed = fabs(last_us - first_us) > TOLERATED_DRIFT * first_us;
  return settings->counters
             ? counters_read(settings->counters, &effort->rig, settings->progress, run)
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
  run->samples = settings->samples;
  run->raced = !settings->samples;
  strategy_describe(&settings->strategy, run->strategy, sizeof run->strategy);
  TRY(key_copy(&tunable->key, &run->key));
  return space_copy(&tunable->space, &run->space);
}

static latune_status report_fault(const struct tunable *tunable,
                                  const struct tune_settings *settings, const struct rig *rig) {
  latune_status status;
  char message[ERROR_MESSAGE_BYTES], *cause = strdup(error_message()), *params = NULL;
  struct run fault;
  struct trial *trial;
  CHECK(run_begin(&fault));
  CHECK(ALLOCATED(cause));
  CHECK(describe(tunable, settings, &fault));
  CHECK(run_add_trial(&fault, rig->faulted_point, &trial));
  CHECK(space_params(&tunable->space, trial->point, &params));
  snprintf(message, sizeof message, "%s faulted with %s: %s", tunable->key.kernel, params, cause);
  snprintf(fault.origin, sizeof fault.origin, "fault");
  trial->status = rig->timer->overdue ? TRIAL_TIMEOUT : TRIAL_FAILED;
  trial->detail = cause, cause = NULL;
  error_format("%s", message);
  if (settings->on_fault.call) CHECK(settings->on_fault.call(settings->on_fault.context, &fault));
  status = FAIL(LATUNE_ERROR_DEVICE, "%s; later searches skip that candidate", message);
done:
  run_free(&fault);
  free(params);
  free(cause);
  return status;
}

latune_status tune(struct tunable *tunable, struct timer *timer,
                   const struct tune_settings *settings, struct run *run) {
  latune_status status;
  struct effort effort = {.settings = settings, .run = run, .start = clock_seconds()};
  size_t *known = NULL, known_count = 0;
  CHECK(run_begin(run));
  CHECK(adopt_known(&tunable->space, settings->known, &known, &known_count));
  CHECK(adopt_known(&tunable->space, settings->faults, &effort.faults, &effort.fault_count));
  CHECK(describe(tunable, settings, run));
  CHECK(NEW(effort.trial_after, tunable->space.point_count));
  status = rig_open(tunable, timer, settings->host_snapshot, &effort.rig);
  if (status == LATUNE_OK) status = measure(&effort, known, known_count);
  if (status == LATUNE_ERROR_DEVICE && effort.rig.faulted_point != tunable->default_point)
    status = report_fault(tunable, settings, &effort.rig);
  CHECK(rig_close(&effort.rig, status));
  run->tuning_seconds = clock_seconds() - effort.start;
done:
  free(effort.faults);
  free(effort.trial_after);
  free(known);
  return status;
}
