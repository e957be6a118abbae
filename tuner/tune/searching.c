#include "tuner/tune/searching.h"

#include "tuner/tune/carry.h"
#include "tuner/tune/hinting.h"

/* How much of a time limit may have gone when the search ends: in a program, and at least and at
 * most where compiling counts. */
static const double PROGRAMS_SHARE = 0.55, LEAST_SHARE = 0.5, MOST_SHARE = 0.94;

/* About how many launches of the default, and of the best, the race and the hard inputs take. */
static const double CLOSING_DEFAULTS = 30, CLOSING_BESTS = 60;

/* How many times its limit a search may take to reach its least number of candidates. */
static const double MOST_OVERRUN = 50;

/* Where many points share a binary, those that compile first could use up a budget before the
 * strategy has heard of the others. So a search with a budget begins in the order of asking. */
static const double ORDERLY_SECONDS = 2;

static double share_of_limit(const struct tuning_job *job) {
  const double closing_us =
      CLOSING_DEFAULTS * job->runner->pacing.default_us + CLOSING_BESTS * job->trials.best_us;
  return job->settings->counts_compiling
             ? fmax(LEAST_SHARE, MOST_SHARE - hinting_share(job) - 1e-6 * closing_us / job->seconds)
             : PROGRAMS_SHARE;
}

static bool is_out_of_time(const struct tuning_job *job) {
  return clock_seconds() > time_at(job, job->asked < job->settings->least_candidates
                                            ? MOST_OVERRUN
                                            : share_of_limit(job));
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
  const struct progress_state state = {
      fmax(fmin(1, (double)job->asked++ / (double)job->wanted),
           fmin(1, (clock_seconds() - time_at(job, 0)) / (share_of_limit(job) * job->seconds))),
      job->trials.run.trial_count, job->trials.best_us};
  struct trial *trial;
  TRY(progress_report(job->settings->progress, &state));
  TRY(trials_get(&job->trials, point, &trial));
  TRY(score(job, trial, value));
  *stop = is_out_of_time(job);
  return trials_save_if_due(&job->trials);
}

static latune_status anticipate(void *context, size_t point) {
  return trials_anticipate(&((struct tuning_job *)context)->trials, point);
}

static latune_status pick(void *context, const size_t *points, size_t count, size_t *place) {
  struct tuning_job *job = context;
  struct tunable *tunable = job->runner->tunable;
  for (;;) {
    const size_t eligible = clock_seconds() < job->orderly_until ? 1 : count;
    for (*place = 0; *place < eligible; ++*place)
      if (trials_is_ready(&job->trials, points[*place])) return LATUNE_OK;
    *place = NO_INDEX;
    if (is_out_of_time(job)) return LATUNE_OK;
    const double start = clock_seconds();
    TRY(tunable->methods->compile_on(tunable));
    job->runner->setup_seconds += clock_seconds() - start;
  }
}

static double compile_seconds(void *context, size_t point) {
  const struct trials *trials = &((struct tuning_job *)context)->trials;
  return 1e-6 * trials->run.trials[trials->after[point] - 1].compile_us;
}

static latune_status run_strategy(struct tuning_job *job, struct evaluator evaluator) {
  latune_status status;
  const struct tune_settings *settings = job->settings;
  struct search_space space;
  CHECK(search_space_make(&job->runner->tunable->space, settings->trials.share, &space));
  CHECK(donors_teach(settings->donors, &space));
  job->wanted =
      MIN(settings->limits.budget ? settings->limits.budget : SIZE_MAX, space.view.point_count);
  if (job->wanted < space.view.point_count)
    job->orderly_until = clock_seconds() + fmin(ORDERLY_SECONDS, job->seconds / 5);
  CHECK(search_run(&space, &settings->strategy, settings->limits, evaluator));
done:
  search_space_free(&space);
  return status;
}

latune_status tuning_search(struct tuning_job *job) {
  const struct tune_settings *settings = job->settings;
  struct tunable *tunable = job->runner->tunable;
  const bool picks = tunable->methods->is_ready,
             is_thrifty = picks && settings->limits.in_any_order && settings->counts_compiling &&
                          settings->seconds > 0;
  const struct evaluator evaluator = {evaluate, anticipate, job, picks ? pick : NULL,
                                      is_thrifty ? compile_seconds : NULL};
  job->wanted = CARRIED_POINTS;
  TRY(settings->approach == APPROACH_CARRY
          ? carry_search(&tunable->space, settings->donors, evaluator)
          : run_strategy(job, evaluator));
  if (picks) tunable->methods->abandon(tunable);
  return LATUNE_OK;
}
