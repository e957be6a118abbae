#include "tuner/tune/tune.h"

#include "core/base/statistics.h"
#include "core/types/rejection.h"
#include "core/types/space_json.h"
#include "tuner/tune/carry.h"
#include "tuner/tune/challenge.h"
#include "tuner/tune/counting.h"
#include "tuner/tune/energy_race.h"
#include "tuner/tune/race.h"
#include "tuner/tune/runners_up.h"

/* How far the default's time may move during a run before the run counts as disturbed. */
static const double TOLERATED_DRIFT = 0.05;

/* How much of a time limit may have gone when the search ends, and when the race does. Where
 * compiling counts, it takes most of the time, and the race little. */
static const double SEARCH_SHARE[] = {0.55, 0.85}, RACE_SHARE[] = {0.85, 0.97};

/* How many times its limit a search may take to reach its least number of candidates. */
static const double MOST_OVERRUN = 50;

/* In a limit, a launch counts as this long at least, since a trial has costs of its own. */
static const double LEAST_LAUNCH_US = 20;

/* Beside the finalists, one candidate is metered for every 2 s of a time limit, within these
 * bounds. */
static const double LEAST_METERED = 4, MOST_METERED = 48;

/* The samples of a winner, and the doubt about a cost that a race leaves: in a sweep, in a
 * program's search, and in a brief race. */
static const struct care {
  int samples;
  double precision;
} THOROUGH_CARE = {9, 0.002}, USUAL_CARE = {3, 0.005}, BRIEF_CARE = {1, 0.02};

struct tuning_job {
  const struct tune_settings *settings;
  struct runner *runner;
  struct trials trials;
  struct costs costs;
  size_t asked, wanted;
  double start, seconds;
};

/* The time of clock_seconds at which `share` of the limit has gone. */
static double time_at(const struct tuning_job *job, double share) {
  return job->start + share * job->seconds +
         (job->settings->counts_compiling ? 0 : job->runner->setup_seconds);
}

static latune_status score(struct tuning_job *job, const struct trial *trial, double *value) {
  const struct scoring scoring = job->settings->scoring;
  if (scoring.scorer) return score_trial(scoring, &job->runner->tunable->space, trial, value);
  TRY(cost_of(&job->costs, trial, value));
  if (isinf(*value)) *value = NAN;
  return LATUNE_OK;
}

static latune_status evaluate(void *context, size_t point, double *value, bool *stop) {
  struct tuning_job *job = context;
  const struct tune_settings *settings = job->settings;
  const double share = SEARCH_SHARE[settings->counts_compiling];
  const struct progress_state state = {
      fmax(fmin(1, (double)job->asked++ / (double)job->wanted),
           fmin(1, (clock_seconds() - time_at(job, 0)) / (share * job->seconds))),
      job->trials.run.trial_count, job->trials.best_us};
  struct trial *trial;
  TRY(progress_report(settings->progress, &state));
  TRY(trials_get(&job->trials, point, &trial));
  TRY(score(job, trial, value));
  *stop = clock_seconds() >
          time_at(job, job->asked < settings->least_candidates ? MOST_OVERRUN : share);
  return trials_save_if_due(&job->trials);
}

/* A checkpoint that fails here is tried again after the trial, when its error can be returned. */
static bool while_waiting(void *context, const struct progress_state *state) {
  struct tuning_job *job = context;
  trials_save_if_due(&job->trials);
  return progress_report(job->settings->progress, state) == LATUNE_OK;
}

static latune_status anticipate(void *context, size_t point) {
  return trials_anticipate(&((struct tuning_job *)context)->trials, point);
}

static latune_status search(struct tuning_job *job) {
  latune_status status;
  const struct tune_settings *settings = job->settings;
  const struct evaluator evaluator = {evaluate, anticipate, job};
  struct search_space space;
  job->wanted = CARRIED_POINTS;
  if (settings->is_carried)
    return carry_search(&job->runner->tunable->space, settings->donors, evaluator);
  CHECK(search_space_make(&job->runner->tunable->space, settings->trials.share, &space));
  CHECK(donors_teach(settings->donors, &space));
  job->wanted =
      MIN(settings->limits.budget ? settings->limits.budget : SIZE_MAX, space.view.point_count);
  CHECK(search_run(&space, &settings->strategy, settings->limits, evaluator));
done:
  search_space_free(&space);
  return status;
}

static latune_status time_default(struct tuning_job *job, double *time_us) {
  struct trial *trial;
  TRY(trials_get(&job->trials, job->runner->tunable->default_point, &trial));
  struct summary summary = {.median = trial->time_us};
  job->trials.run.default_trial = (size_t)(trial - job->trials.run.trials);
  if (!job->settings->is_brief) TRY(trials_sample(&job->trials, trial, 3, &summary));
  *time_us = summary.median;
  return require_default(trial);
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

static bool has_drifted(const struct tuning_job *job, double before_us, double after_us) {
  return !job->settings->is_brief && fabs(after_us - before_us) > TOLERATED_DRIFT * before_us;
}

static latune_status apply_objective(struct tuning_job *job) {
  struct run *run = &job->trials.run;
  if (job->costs.objective.uses_energy)
    return energy_race(&job->trials, &job->costs,
                       (size_t)fmin(fmax(job->seconds / 2, LEAST_METERED), MOST_METERED),
                       job->settings->progress);
  for (size_t i = 0; run->objective && i < run->trial_count; i++) {
    double cost;
    TRY(cost_of(&job->costs, &run->trials[i], &cost));
    run->trials[i].objective = isfinite(cost) ? cost : NAN;
  }
  return LATUNE_OK;
}

/* Goes down the list until some have passed, so that the next race is likely to be the last. */
static latune_status challenge_leaders(struct tuning_job *job) {
  enum { WANTED = 4 };
  struct run *run = &job->trials.run;
  double least, cost;
  for (size_t passed = 0; passed < WANTED;) {
    struct trial *next = NULL;
    TRY(cost_of(&job->costs, &run->trials[run->default_trial], &least));
    for (size_t i = 0; i < run->trial_count; i++) {
      if (run->trials[i].met_hard_inputs || job->trials.twins[i]) continue;
      TRY(cost_of(&job->costs, &run->trials[i], &cost));
      if (cost < least) least = cost, next = &run->trials[i];
    }
    if (!next) break;
    TRY(progress_poll(job->settings->progress));
    TRY(challenge(job->runner, next));
    passed += next->status == TRIAL_OK;
  }
  return LATUNE_OK;
}

static latune_status race_until_right(struct tuning_job *job, struct race_rules rules,
                                      bool finalists_only) {
  struct run *run = &job->trials.run;
  TRY((finalists_only ? race_again : race)(job->runner, rules, run));
  for (;;) {
    TRY(challenge(job->runner, &run->trials[run->winner]));
    if (run->trials[run->winner].status == TRIAL_OK) return LATUNE_OK;
    TRY(challenge_leaders(job));
    TRY(race(job->runner, rules, run));
  }
}

/* Nobody has vouched for a stand-in, so it counts only while most of the others bear it out. */
static latune_status require_support(const struct tuning_job *job) {
  const struct run *run = &job->trials.run;
  size_t right = 0, wrong = 0;
  for (size_t i = 0; job->runner->tunable->default_is_unvouched && i < run->trial_count; i++) {
    if (job->trials.twins[i] || i == run->default_trial) continue;
    right += run->trials[i].status == TRIAL_OK, wrong += run->trials[i].status == TRIAL_WRONG;
  }
  if (wrong <= right) return LATUNE_OK;
  job->runner->refusal = REFUSAL_OF_DEFAULT;
  return FAIL(LATUNE_ERROR_CHECK,
              "there is no reference: the point that stands in for the default disagrees with %zu "
              "of %zu others; "
              "list first values that are allowed and right, or give a reference",
              wrong, right + wrong);
}

static latune_status challenge_best(struct tuning_job *job) {
  struct run *run = &job->trials.run;
  size_t best;
  while (job->settings->scoring.scorer || job->runner->tunable->offers_best) {
    TRY(score_find_best(job->settings->scoring, run, &best));
    if (best == LATUNE_NO_TRIAL) break;
    struct trial *trial =
        &run->trials[job->trials.twins[best] ? job->trials.twins[best] - 1 : best];
    TRY(challenge(job->runner, trial));
    TRY(trials_update_twins(&job->trials));
    if (trial->status == TRIAL_OK) break;
  }
  return LATUNE_OK;
}

static latune_status adopt_known(struct tuning_job *job) {
  struct run *run = &job->trials.run;
  TRY(challenge(job->runner, &run->trials[run->trial_count - 1]));
  run->winner = run->trials[run->trial_count - 1].status == TRIAL_OK ? run->trial_count - 1
                                                                     : run->default_trial;
  run->trials[run->winner].finalist = run->trials[run->winner].tied = true;
  return apply_objective(job);
}

static latune_status note_vouched(struct tuning_job *job) {
  const struct words *vouched = job->settings->vouched;
  struct run *run = &job->trials.run;
  char *params;
  for (size_t i = 0; vouched && i < run->trial_count; i++) {
    TRY(space_params(&run->space, run->trials[i].point, &params));
    run->trials[i].is_vouched = words_find(vouched, params) < vouched->count;
    free(params);
  }
  return LATUNE_OK;
}

/* A card at its power limit lowers its clock within a fifth of a second, which shifts the balance
 * between arithmetic and memory. Launches too short to keep it busy, and clear winners, are spared
 * the trial. */
static latune_status race_under_load(struct tuning_job *job, struct race_rules rules) {
  static const double WARMING_US = 200000, KEEPING_US = 2000, LEAST_LAUNCH = 100, CLOSE = 1.1,
                      SLOWER = 1.04;
  struct run *run = &job->trials.run;
  struct runner *runner = job->runner;
  struct trial *winner = &run->trials[run->winner];
  struct summary loaded;
  bool is_contested = false;
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++)
    is_contested |=
        trial != winner && trial->status == TRIAL_OK && trial->time_us < CLOSE * winner->time_us;
  if (!is_contested || !run->raced || run->objective || !runner->tunable->untrusted ||
      !device_is_gpu(runner->tunable->device) || job->settings->is_brief ||
      winner->time_us < LEAST_LAUNCH || clock_seconds() + 2e-6 * WARMING_US > rules.deadline)
    return LATUNE_OK;
  runner->pacing.load_launches = (int)ceil(WARMING_US / 5 / winner->time_us);
  TRY(trials_sample(&job->trials, winner, 5, &loaded));
  runner->pacing.load_launches = (int)ceil(KEEPING_US / winner->time_us);
  run->is_sustained = loaded.median > SLOWER * winner->time_us;
  for (struct trial *trial = run->trials;
       run->is_sustained && trial < run->trials + run->trial_count; trial++)
    trial->finalist |= trial->samples >= 3 && trial->time_us < CLOSE * winner->time_us;
  rules.least_samples = THOROUGH_CARE.samples;
  if (run->is_sustained || winner->status != TRIAL_OK) TRY(race_until_right(job, rules, true));
  runner->pacing.load_launches = 0;
  return LATUNE_OK;
}

/* If the default's time has moved, the finalists may have met different conditions. */
static latune_status pick_winner(struct tuning_job *job, double first_us) {
  const struct tune_settings *settings = job->settings;
  struct run *run = &job->trials.run;
  const struct care care = settings->is_brief                     ? BRIEF_CARE
                           : settings->leaders < THOROUGH_LEADERS ? USUAL_CARE
                                                                  : THOROUGH_CARE;
  const struct race_rules rules = {settings->leaders,
                                   care.samples,
                                   care.precision,
                                   time_at(job, RACE_SHARE[settings->counts_compiling]),
                                   settings->progress,
                                   job->trials.twins,
                                   cost_of,
                                   &job->costs};
  double last_us;
  TRY(progress_report(settings->progress,
                      &(struct progress_state){1, run->trial_count, job->trials.best_us}));
  TRY(note_vouched(job));
  if (settings->adopts_known) return adopt_known(job);
  if (!settings->is_brief) TRY(require_support(job));
  TRY(race_until_right(job, rules, false));
  last_us = run->trials[run->default_trial].time_us;
  if (!run->raced) TRY(time_default(job, &last_us));
  run->disturbed = has_drifted(job, first_us, last_us);
  if (run->disturbed) TRY(race_until_right(job, rules, true));
  TRY(race_under_load(job, rules));
  TRY(apply_objective(job));
  TRY(trials_update_twins(&job->trials));
  TRY(challenge_best(job));
  return rejection_note(run);
}

static latune_status describe_winner(struct tunable *tunable, struct run *run) {
  const struct trial *winner = &run->trials[run->winner];
  struct usage usage = {.suits_other_sizes = winner->awkward_size == SIZE_PASSED};
  if (!tunable->methods->usage) return LATUNE_OK;
  latune_status status = tunable->methods->usage(tunable, winner->point, &usage);
  if (status == LATUNE_OK && tunable->methods->trace)
    status = tunable->methods->trace(tunable, winner->point, &usage.provenance);
  if (status == LATUNE_OK) status = usage_json(&usage, &run->usage);
  usage_free(&usage);
  return status;
}

static latune_status measure(struct tuning_job *job, const size_t *known, size_t known_count) {
  const struct tune_settings *settings = job->settings;

  struct run *run = &job->trials.run;
  struct trial *trial;
  double first_us;
  for (size_t i = 0; i < known_count; i++) TRY(trials_anticipate(&job->trials, known[i]));
  TRY(costs_open(job->runner, &job->costs));
  job->trials.objective = &job->costs.objective;
  TRY(set_pace(job));
  TRY(time_default(job, &first_us));
  TRY(require_default_cost(job));
  job->runner->pacing.deadline_seconds = deadline_for(first_us, settings->deadline_seconds);
  for (size_t i = 0; i < known_count; i++) TRY(trials_get(&job->trials, known[i], &trial));
  if (!settings->skips_search && !settings->is_brief) TRY(search(job));
  if (settings->skips_race) return LATUNE_OK;
  TRY(trials_save_if_due(&job->trials));
  TRY(pick_winner(job, first_us));
  if (settings->marks_runners_up) TRY(runners_up_mark(&job->trials, known, known_count));
  run->is_ungated = job->runner->is_ungated;
  TRY(describe_winner(job->runner->tunable, run));
  return count_trials(job->runner, settings->counters_for_all, settings->progress, run);
}

/* Parameters for other knobs, such as a GPU's on the CPU, are passed over. A user's kernel is run
 * only at the points that its problem allows. */
static latune_status find_known(struct tunable *tunable, const struct tune_settings *settings,
                                size_t **points, size_t *count) {
  const struct words *known = settings->known;
  TRY(NEW(*points, known ? known->count : 0));
  for (size_t i = 0; known && i < known->count; i++) {
    size_t *point = &(*points)[*count];
    const latune_status status = tunable->untrusted && !settings->is_brief
                                     ? space_find(&tunable->space, known->items[i], point)
                                     : space_adopt(&tunable->space, known->items[i], point);
    if (status != LATUNE_ERROR_ARGUMENT) TRY(status);
    *count += status == LATUNE_OK && *point != NO_INDEX;
  }
  return LATUNE_OK;
}

static latune_status describe(const struct tunable *tunable, struct run *run) {
  TRY(run_begin(run));
  run->model = tunable->device->model;
  if (*tunable->compiler) memcpy(run->model.compiler, tunable->compiler, sizeof tunable->compiler);
  run->source_hash = tunable->source_hash;
  run->flops = tunable->flops;
  run->bytes = tunable->bytes;
  run->footprint_bytes = tunable->footprint_bytes;
  run->narrowed = tunable->narrowed;
  TRY(text_set(&run->problem, tunable->description));
  TRY(text_set(&run->objective, tunable->objective));
  return key_copy(&tunable->key, &run->key);
}

latune_status run_of_one_trial(const struct tunable *tunable, const char *origin,
                               const struct trial *trial, struct run *run) {
  struct run whole;
  latune_status status = describe(tunable, &whole);
  *run = (struct run){0};
  whole.space = tunable->space, whole.trials = (struct trial *)trial, whole.trial_count = 1;
  if (status == LATUNE_OK) status = run_extract(&whole, 0, 1, run);
  whole.space = (struct space){0}, whole.trials = NULL, whole.trial_count = 0;
  run_free(&whole);
  return status == LATUNE_OK ? run_stamp(run, origin) : status;
}

static latune_status report_fault(const struct tuning_job *job) {
  latune_status status;
  const struct runner *runner = job->runner;
  const struct run_handler *handler = &job->settings->on_fault;
  const uint32_t after = job->trials.after[runner->faulted_point];
  struct trial trial = trial_at(runner->faulted_point);
  struct run fault = {0};
  char *params = NULL;
  if (after) trial.code = job->trials.run.trials[after - 1].code;
  CHECK(trial_fail(&trial, runner->overdue ? TRIAL_TIMEOUT : TRIAL_FAILED));
  CHECK(run_of_one_trial(runner->tunable, ORIGIN_FAULT, &trial, &fault));
  CHECK(space_params(&runner->tunable->space, trial.point, &params));
  if (handler->call) CHECK(handler->call(handler->context, &fault));
  status = FAIL(LATUNE_ERROR_DEVICE, "%s faulted with %s: %s; later searches skip that candidate",
                runner->tunable->key.kernel, params, trial.detail);
done:
  run_free(&fault);
  free(params);
  free(trial.detail);
  return status;
}

static latune_status begin(struct tunable *tunable, struct tuning_job *job, size_t **known,
                           size_t *known_count) {
  const struct tune_settings *settings = job->settings;
  struct run run = {0};
  latune_status status = find_known(tunable, settings, known, known_count);
  if (status == LATUNE_OK) status = describe(tunable, &run);
  run.budget = settings->limits.budget;
  run.seed = settings->limits.seed;
  run.samples = settings->trials.samples;
  run.raced = !run.samples;
  run.narrowed |= settings->is_brief;
  if (settings->is_brief)
    memcpy(run.strategy, STRATEGY_NEIGHBOURS, sizeof STRATEGY_NEIGHBOURS);
  else if (settings->is_carried)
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
  size_t *known = NULL, known_count = 0;
  *run = (struct run){0};
  runner->setup_seconds = 0;
  CHECK(begin(tunable, &job, &known, &known_count));
  runner->faulted_point = tunable->default_point;
  CHECK(runner_open(runner));
  if (settings->waiting) *settings->waiting = (struct progress){while_waiting, &job};
  status = measure(&job, known, known_count);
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
  if (settings->is_brief) run->evaluated = run->trial_count;
  costs_close(&job.costs);
  trials_free(&job.trials);
  free(known);
  return status;
}
