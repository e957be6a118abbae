#include "tuner/tune/tune.h"

#include "core/types/space_json.h"
#include "tuner/tune/counting.h"
#include "tuner/tune/describe.h"
#include "tuner/tune/pick.h"
#include "tuner/tune/runners_up.h"
#include "tuner/tune/searching.h"

/* Setting up counts for this much of a time limit at most, so that something is searched. */
static const double MOST_SETUP_SHARE = 0.7;

/* In a limit, a launch counts as this long at least, since a trial has costs of its own. */
static const double LEAST_LAUNCH_US = 20;

/* A checkpoint that fails here is tried again after the trial, when its error can be returned. */
static bool while_waiting(void *context, const struct progress_state *state) {
  struct tuning_job *job = context;
  trials_save_if_due(&job->trials);
  return progress_report(job->settings->progress, state) == LATUNE_OK;
}

static latune_status require_default_cost(struct tuning_job *job) {
  const struct run *run = &job->trials.run;
  double cost;
  TRY(cost_of(&job->costs, &run->trials[run->default_trial], &cost));
  if (isfinite(cost)) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "the objective '%.100s' is not a positive number for the default launch; to maximise "
              "X, give 1/X",
              run->objective);
}

static latune_status set_pace(struct tuning_job *job) {
  const struct tune_settings *settings = job->settings;
  struct runner *runner = job->runner;
  struct trial trial = trial_at(runner->tunable->default_point);
  double default_us = NAN;
  latune_status status = runner->methods->measure(runner, STEP_CALIBRATE, &trial, &default_us);
  if (status == LATUNE_OK) status = require_default(&trial);
  free(trial.detail);
  TRY(status);
  runner->pacing = (struct pacing){.default_us = default_us, .brief = settings->launches};
  job->seconds = settings->seconds > 0 ? settings->seconds : INFINITY;
  if (settings->launches)
    job->seconds =
        fmin(job->seconds, 1e-6 * settings->launches * fmax(LEAST_LAUNCH_US, default_us));
  job->seconds = fmin(job->seconds, 1e12);
  return LATUNE_OK;
}

static latune_status measure(struct tuning_job *job) {
  const struct tune_settings *settings = job->settings;
  const struct hinted_point *known = job->known;
  const size_t known_count = job->known_count;
  struct run *run = &job->trials.run;
  struct trial *trial;
  double first_us;
  for (size_t i = 0; i < known_count; i++) TRY(trials_anticipate(&job->trials, known[i].point));
  TRY(costs_open(job->runner, &job->costs));
  job->trials.objective = &job->costs.objective;
  TRY(set_pace(job));
  TRY(time_default(job, &first_us));
  TRY(require_default_cost(job));
  job->runner->pacing.deadline_seconds = deadline_for(first_us, settings->deadline_seconds);
  TRY(work_test_guess(job->runner));
  for (size_t i = 0; i < known_count; i++) TRY(trials_get(&job->trials, known[i].point, &trial));
  if (settings->approach <= APPROACH_CARRY) TRY(tuning_search(job));
  TRY(work_settle(&job->trials.classes, job->runner, job->trials.twins, run));
  if (settings->skips_race) return LATUNE_OK;
  TRY(trials_save_if_due(&job->trials));
  TRY(pick_winner(job, first_us));
  if (settings->marks_runners_up) TRY(runners_up_mark(&job->trials, known, known_count));
  run->is_ungated = job->runner->is_ungated;
  TRY(describe_winner(job->runner->tunable, run));
  return count_trials(job->runner, settings->counted, settings->progress, run);
}

/* Parameters for other knobs, such as a GPU's on the CPU, are passed over. A user's kernel is run
 * only at the points that its problem allows. */
static latune_status find_known(struct tunable *tunable, struct tuning_job *job) {
  const struct words *known = job->settings->known;
  TRY(NEW(job->known, known ? known->count : 0));
  for (size_t i = 0; known && i < known->count; i++) {
    struct hinted_point *next = &job->known[job->known_count];
    char *plain = NULL;
    latune_status status = params_split(&tunable->space, known->items[i], &plain, &next->hints);
    if (status == LATUNE_OK)
      status = tunable->untrusted && !is_brief(job->settings)
                   ? space_find(&tunable->space, plain, &next->point)
                   : space_adopt(&tunable->space, plain, &next->point);
    free(plain);
    if (status != LATUNE_ERROR_ARGUMENT) TRY(status);
    job->known_count += status == LATUNE_OK && next->point != NO_INDEX;
  }
  return LATUNE_OK;
}

static latune_status begin(struct tunable *tunable, struct tuning_job *job) {
  const struct tune_settings *settings = job->settings;
  struct run run = {0};
  latune_status status = find_known(tunable, job);
  if (status == LATUNE_OK) status = describe_run(tunable, &run);
  run.budget = settings->limits.budget;
  run.seed = settings->limits.seed;
  run.samples = settings->trials.samples;
  run.raced = !run.samples;
  run.narrowed |= is_brief(settings);
  if (is_brief(settings))
    memcpy(run.strategy, STRATEGY_NEIGHBOURS, sizeof STRATEGY_NEIGHBOURS);
  else if (settings->approach == APPROACH_CARRY)
    memcpy(run.strategy, STRATEGY_CARRIED, sizeof STRATEGY_CARRIED);
  else
    strategy_describe(&settings->strategy, run.strategy, sizeof run.strategy);
  if (status == LATUNE_OK)
    status = trials_begin(job->runner, &settings->trials, &run, &job->trials);
  run_free(&run);
  return status;
}

latune_status tune(struct runner *runner, const struct tune_settings *settings, struct run *run) {
  latune_status status;
  struct tuning_job job = {.settings = settings, .runner = runner, .start = clock_seconds()};
  struct tunable *tunable = runner->tunable;
  *run = (struct run){0};
  runner->setup_seconds = 0;
  CHECK(begin(tunable, &job));
  if (settings->began_at > 0) {
    const double setup_seconds =
        fmin(job.start - settings->began_at, MOST_SETUP_SHARE * settings->seconds);
    job.start -= setup_seconds, job.trials.started_at -= setup_seconds;
  }
  runner->faulted_point = tunable->default_point;
  if (runner->reference) runner->reference = NO_INDEX; /* listing may have moved the points */
  CHECK(runner_open(runner));
  if (settings->waiting) *settings->waiting = (struct progress){while_waiting, &job};
  status = measure(&job);
  if (settings->waiting) *settings->waiting = settings->progress;
  if (status == LATUNE_ERROR_DEVICE && runner->faulted_point != tunable->default_point)
    status = report_fault(&job);
  if (status == LATUNE_ERROR_INTERRUPTED || (status == LATUNE_OK && settings->skips_race)) {
    const latune_status saving = trials_save_all(&job.trials, status ? NULL : settings->skips_race);
    status = saving != LATUNE_OK ? saving : status;
  }
done:
  status = runner->methods->close(runner, status);
  trials_note_seconds(&job.trials);
  if (status == LATUNE_OK) status = trials_finish(&job.trials, run);
  if (status == LATUNE_OK) status = run_stamp(run, ORIGIN_MEASURED);
  if (is_brief(settings)) run->evaluated = run->trial_count - run->space.hinted_count;
  costs_close(&job.costs);
  trials_free(&job.trials);
  free(job.known);
  return status;
}
