#include "tuner/tune/pick.h"

#include "core/types/rejection.h"
#include "core/types/space_json.h"
#include "tuner/tune/challenge.h"
#include "tuner/tune/energy_race.h"
#include "tuner/tune/hinting.h"
#include "tuner/tune/race.h"
#include "tuner/tune/support.h"

/* How far the default's time may move during a run before the run counts as disturbed. */
static const double TOLERATED_DRIFT = 0.05;

/* How much of a time limit may have gone when the race ends, by whether compiling counts. */
static const double RACE_SHARE[] = {0.85, 0.97};

/* Beside the finalists, one candidate is metered for every 2 s of a time limit, within these
 * bounds. */
static const double LEAST_METERED = 4, MOST_METERED = 48;

/* The samples of a winner, and the doubt about a cost that a race leaves: in a sweep, in a
 * program's search, and in a brief race. */
static const struct care {
  int samples;
  double precision;
} THOROUGH_CARE = {9, 0.002}, USUAL_CARE = {3, 0.005}, BRIEF_CARE = {1, 0.02};

static bool has_drifted(const struct tuning_job *job, double before_us, double after_us) {
  return !is_brief(job->settings) && fabs(after_us - before_us) > TOLERATED_DRIFT * before_us;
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

static struct trial *original_of(const struct tuning_job *job, size_t index) {
  return &job->trials.run.trials[job->trials.twins[index] ? job->trials.twins[index] - 1 : index];
}

static latune_status cost_by_scorer(void *context, const struct trial *trial, double *cost) {
  const struct tuning_job *job = context;
  TRY(score_trial(job->settings->scoring, &job->trials.run.space, trial, cost));
  if (isnan(*cost)) *cost = INFINITY;
  return LATUNE_OK;
}

/* The best by a scorer may be slow, and then has had only its screening. Those near it get a race
 * of their own, which leaves the winner as it is. */
static latune_status race_by_scorer(struct tuning_job *job, struct race_rules rules) {
  struct run *run = &job->trials.run;
  size_t best;
  if (!job->settings->scoring.scorer || !run->raced) return LATUNE_OK;
  TRY(score_find_best(job->settings->scoring, run, &best));
  if (best == LATUNE_NO_TRIAL || original_of(job, best)->samples >= SOLID_SAMPLES) return LATUNE_OK;
  rules.cost_of = cost_by_scorer, rules.context = job;
  return race_aside(job->runner, rules, run);
}

/* A failed trial's `extra` is for why it was rejected. */
static void forget_failed_samples(struct run *run) {
  for (struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++)
    if (trial->status != TRIAL_OK) free(trial->extra), trial->extra = NULL;
}

static latune_status challenge_best(struct tuning_job *job) {
  struct run *run = &job->trials.run;
  size_t best;
  while (job->settings->scoring.scorer || job->runner->tunable->offers_best) {
    TRY(score_find_best(job->settings->scoring, run, &best));
    if (best == LATUNE_NO_TRIAL) break;
    struct trial *trial = original_of(job, best);
    TRY(challenge(job->runner, trial));
    TRY(trials_update_twins(&job->trials));
    if (trial->status == TRIAL_OK) break;
  }
  return LATUNE_OK;
}

/* A group shares one visit to the awkward size, and can be interrupted soon. */
static latune_status challenge_all(struct tuning_job *job) {
  struct run *run = &job->trials.run;
  size_t group[32];
  for (size_t next = 0; next < run->trial_count;) {
    size_t count = 0;
    for (; next < run->trial_count && count < COUNT_OF(group); next++)
      if (run->trials[next].status == TRIAL_OK && !job->trials.twins[next]) group[count++] = next;
    TRY(progress_poll(job->settings->progress));
    TRY(challenge_together(job->runner, run->trials, group, count));
  }
  return trials_update_twins(&job->trials);
}

static latune_status adopt_known(struct tuning_job *job) {
  struct run *run = &job->trials.run;
  TRY(challenge(job->runner, &run->trials[run->trial_count - 1]));
  run->winner = run->trials[run->trial_count - 1].status == TRIAL_OK ? run->trial_count - 1
                                                                     : run->default_trial;
  run->trials[run->winner].finalist = run->trials[run->winner].tied = true;
  TRY(try_hints(job, BRIEF_CARE.samples));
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
      !device_is_gpu(runner->tunable->device) || is_brief(job->settings) ||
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
latune_status pick_winner(struct tuning_job *job, double first_us) {
  const struct tune_settings *settings = job->settings;
  struct run *run = &job->trials.run;
  const struct care care = is_brief(settings)                     ? BRIEF_CARE
                           : settings->leaders < THOROUGH_LEADERS ? USUAL_CARE
                                                                  : THOROUGH_CARE;
  const struct race_rules rules = {settings->leaders,
                                   care.samples,
                                   care.precision,
                                   time_at(job, RACE_SHARE[settings->counts_compiling]),
                                   settings->progress,
                                   job->trials.twins,
                                   cost_of,
                                   &job->costs,
                                   settings->trials.most_samples};
  double last_us;
  TRY(progress_report(settings->progress,
                      &(struct progress_state){1, run->trial_count, job->trials.best_us}));
  TRY(note_vouched(job));
  if (settings->approach == APPROACH_ADOPT) return adopt_known(job);
  if (!is_brief(settings)) TRY(require_support(job));
  TRY(race_until_right(job, rules, false));
  TRY(require_support_on_hard_inputs(job));

  last_us = run->trials[run->default_trial].time_us;
  if (!run->raced) TRY(time_default(job, &last_us));
  run->disturbed = has_drifted(job, first_us, last_us);
  if (run->disturbed) TRY(race_until_right(job, rules, true));
  TRY(try_hints(job, care.samples));
  TRY(race_under_load(job, rules));
  TRY(race_by_scorer(job, rules));
  TRY(apply_objective(job));
  TRY(trials_update_twins(&job->trials));
  TRY(settings->scoring.offers_all ? challenge_all(job) : challenge_best(job));
  forget_failed_samples(run);
  return rejection_note(run);
}
