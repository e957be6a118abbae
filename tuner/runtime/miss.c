#include "tuner/runtime/miss.h"

#include "core/base/forks.h"
#include "core/types/rejection.h"
#include "db/ranking.h"
#include "tuner/runtime/neighbours.h"
#include "tuner/runtime/rivals.h"
#include "tuner/tune/challenge.h"

/* How many stored winners one call may compile and check, and how many candidates race. */
enum { MOST_STORED = 8, LEADERS = 8 };

struct choosing {
  const struct miss *miss;
  struct runtime *runtime;
  struct tunable *tunable;
  struct runner *runner; /* NULL until something has to run */
  bool runner_is_for_known;
  bool knows_volume;            /* some winner for this device and volume is stored */
  bool owes_check;              /* which a capture, or data that prove nothing, put off */
  latune_origin default_origin; /* if the default is itself another problem's winner */
};

void warn_of_passing_over(const struct tunable *tunable) {
  log_line(&tunable->device->logger, LATUNE_LOG_WARNING, "passing over a stored tuning of %s: %s",
           tunable->key.kernel, error_message());
}

void warn_of_running_untuned(const struct tunable *tunable) {
  log_line(&tunable->device->logger, LATUNE_LOG_WARNING, "%s runs untuned, since %s",
           tunable->key.kernel, error_message());
}

/* Makes and loads the candidate of the choice's point. `code` may be NULL. */
static latune_status load(const struct miss *miss, struct choice *choice, struct code_facts *code) {
  TRY(tunable_candidate(miss->tunable, choice->point, &choice->candidate));
  if (code && choice->candidate.binary) *code = choice->candidate.binary->facts;
  return miss->call ? candidate_load(&choice->candidate, miss->call) : LATUNE_OK;
}

latune_status miss_take_default(const struct miss *miss, struct choice *choice) {
  TRY(miss->tunable->methods->find_default(miss->tunable));
  choice->origin = LATUNE_ORIGIN_DEFAULT, choice->point = miss->tunable->default_point;
  return load(miss, choice, NULL);
}

static latune_status make_runner(struct choosing *choosing, bool is_known) {
  if (choosing->runner && (is_known || !choosing->runner_is_for_known)) return LATUNE_OK;
  choosing->runner = NULL, choosing->runner_is_for_known = is_known;
  return choosing->miss->make_runner(choosing->miss->context, is_known, &choosing->runner);
}

/* In this process a fault costs the device, so all that can be done is to spare the next one. */
static latune_status check(struct choosing *choosing, bool is_known, struct trial *trial) {
  latune_status status = make_runner(choosing, is_known);
  struct runner *runner = choosing->runner;
  if (is_known && status == LATUNE_ERROR_CHECK &&
      choosing->miss->refusal(choosing->miss->context) == REFUSAL_FOR_NOW)
    return choosing->owes_check = true, LATUNE_OK;
  TRY(status);
  status = verify_point(runner, choosing->runtime->deadline_seconds, !is_known, trial);
  if (status == LATUNE_ERROR_DEVICE) {
    TRY(trial_fail(trial, runner->overdue ? TRIAL_TIMEOUT : TRIAL_FAILED));
    TRY(runtime_record_trial(choosing->runtime, choosing->tunable, ORIGIN_FAULT, trial));
    return FAIL(status, "a stored tuning of %s faulted, and later runs will pass over it: %s",
                choosing->tunable->key.kernel, trial->detail);
  }
  TRY(status);
  return is_known && trial->status == TRIAL_OK
             ? LATUNE_OK
             : runtime_record_trial(choosing->runtime, choosing->tunable, ORIGIN_CHECK, trial);
}

/* Sets `*usable` if the trial's point is right here. One that has met the hard inputs of this
 * problem meets only the call's data. */
static latune_status judge(struct choosing *choosing, bool is_near, struct trial *trial,
                           bool *usable) {
  char *params;
  TRY(space_params(&choosing->tunable->space, trial->point, &params));
  const struct winner like = {choosing->tunable->key, params,
                              .facts = {.source_hash = choosing->tunable->source_hash,
                                        .own_source_hash = trial->code.source_hash}};
  const struct winner *known = winners_find(&choosing->runtime->winners, &like);
  free(params);
  *usable =
      known && (known->facts.verdict == VERDICT_WON || known->facts.verdict == VERDICT_PASSED);
  if (known && !*usable) return LATUNE_OK;
  choosing->owes_check |= choosing->miss->capturing;
  if (choosing->miss->capturing) return LATUNE_OK;
  TRY(check(choosing, known && known->facts.met_hard_inputs, trial));
  *usable = trial->status == TRIAL_OK;
  if (*usable || !is_near) return LATUNE_OK;
  error_format("with these arguments it is %s: %s",
               trial->status == TRIAL_WRONG ? "wrong" : "faulty", trial->detail);
  warn_of_passing_over(choosing->tunable);
  return LATUNE_OK;
}

/* Where every launch is right, a winner has the default's value for each knob that it lacks. */
static latune_status adopt(struct tunable *tunable, const char *params, size_t *point) {
  const latune_status status = space_adopt(&tunable->space, params, point);
  if (status != LATUNE_ERROR_ARGUMENT || tunable->untrusted) return status;
  TRY(tunable->methods->find_default(tunable));
  return space_adopt_loosely(&tunable->space, params, tunable->default_point, point);
}

/* A winner whose hints do not suit these arguments goes without them. It has passed that way too.
 */
static latune_status suit_hints(struct tunable *tunable, size_t *point) {
  struct space *space = &tunable->space;
  const struct hints hints = space_hints(space, *point);
  return hints_are_allowed(hints, tunable->allowed_hints)
             ? LATUNE_OK
             : space_intern_point(space, space_point(space, *point), 0, point);
}

/* Another problem's winner may be the default only since the rest were wrong there, so it waits
 * until the other winners have been considered. */
static latune_status consider(struct choosing *choosing, const struct winner *winner,
                              struct choice *choice) {
  struct tunable *tunable = choosing->tunable;
  const bool is_near = keys_share_place(&winner->key, &tunable->key);
  const struct sized_problem own = {tunable->key.volume,
                                    tunable->description ? tunable->description : ""};
  const bool is_exact =
      is_near && likeness_of((struct sized_problem){winner->key.volume, winner->description}, own)
                     .has_same_sizes;
  const latune_origin origin = is_exact ? LATUNE_ORIGIN_EXACT : LATUNE_ORIGIN_BORROWED;
  struct trial trial = trial_at(0);
  bool usable = false;
  latune_status status = adopt(tunable, winner->params, &choice->point);
  if (status == LATUNE_OK) status = suit_hints(tunable, &choice->point);
  if (status == LATUNE_OK) status = load(choosing->miss, choice, &trial.code);
  choosing->knows_volume |= is_near && status != LATUNE_ERROR_ARGUMENT;
  if (status == LATUNE_ERROR_ARGUMENT || status == LATUNE_ERROR_COMPILE ||
      status == LATUNE_ERROR_LAUNCH) {
    if (is_near) warn_of_passing_over(tunable);
    return LATUNE_OK;
  }
  TRY(status);
  trial.point = choice->point;
  if (tunable->untrusted && !choice->candidate.is_default)
    status = judge(choosing, is_near, &trial, &usable);
  else if (!tunable->untrusted || key_equal(&winner->key, &tunable->key))
    usable = true;
  else if (!choosing->default_origin)
    choosing->default_origin = origin;
  if (usable) choice->origin = origin;
  free(trial.detail);
  return status;
}

/* They are copied, since a check adds to the list that they are in. */
static latune_status list_stored(struct choosing *choosing, struct winner_list *stored) {
  latune_status status = LATUNE_OK;
  struct ranked_winner *ranked;
  size_t count;
  const struct runtime *runtime = choosing->runtime;
  const struct winner_query query = {
      &choosing->tunable->key, &runtime->device->model, choosing->tunable->source_hash,
      choosing->tunable->description,
      .anywhere = runtime->policy == LATUNE_POLICY_NEAREST ||
                  (runtime->policy == LATUNE_POLICY_TUNE && choosing->miss->capturing)};
  const bool may_borrow = runtime->policy != LATUNE_POLICY_TUNE || choosing->miss->capturing;
  TRY(winners_rank(&runtime->winners, query, &ranked, &count));
  for (size_t i = 0; i < count && stored->count < MOST_STORED && status == LATUNE_OK; i++) {
    bool repeats = !may_borrow && !ranked_is_exact(&ranked[i]);
    for (size_t j = 0; j < stored->count; j++)
      repeats |= strcmp(stored->items[j].params, ranked[i].winner->params) == 0;
    if (!repeats) status = winner_list_add(stored, ranked[i].winner);
  }
  free(ranked);
  return status;
}

static latune_status take_stored(struct choosing *choosing, struct choice *choice) {
  latune_status status;
  struct winner_list stored = {0};
  CHECK(list_stored(choosing, &stored));
  for (size_t i = 0; i < stored.count && !choice->origin; i++) {
    if (choosing->default_origin == LATUNE_ORIGIN_EXACT &&
        !keys_share_place(&stored.items[i].key, &choosing->tunable->key))
      break;
    CHECK(consider(choosing, &stored.items[i], choice));
  }
done:
  winner_list_free(&stored);
  return status;
}

/* Some searches serve this process, but must not pass for a tuning: one that was cut very short,
 * and one by a forked child's only thread, which says nothing of the device that the key names.
 * If another process has stored a winner meanwhile, and that passes here, it becomes the choice. */
static latune_status keep(struct choosing *choosing, const struct run *run, bool has_searched,
                          struct choice *choice) {
  const struct device *device = choosing->runtime->device;
  const bool is_short = has_searched && run->evaluated < choosing->miss->tuning.least_candidates &&
                        !run_is_complete(run);
  const bool lacks_threads = fork_depth && !device_is_gpu(device) && device->model.processors > 1 &&
                             !choosing->tunable->methods->is_portable;

  if (is_short)
    log_line(&device->logger, LATUNE_LOG_WARNING,
             "%s needs a sweep, or more tuning_seconds: there was time for only %zu of its %zu "
             "candidates, so the result is not stored",
             run->key.kernel, run->evaluated, run->space_size);
  if (is_short || lacks_threads) return runtime_remember(choosing->runtime, run);
  bool is_rivalled = true;
  if (choosing->tunable->untrusted) {
    TRY(record_unless_rivalled(choosing->runtime, choosing->tunable, run, &is_rivalled));
    if (!is_rivalled) return LATUNE_OK;
    TRY(take_stored(choosing, choice));
  }
  return choice->origin ? LATUNE_OK : runtime_record(choosing->runtime, run);
}

static latune_status record_fault(void *runtime, const struct run *fault) {
  return runtime_record(runtime, fault);
}

static latune_status try_points(struct choosing *choosing, struct tune_settings settings,
                                struct run *run) {
  latune_status status;
  struct runtime *runtime = choosing->runtime;
  struct tunable *tunable = choosing->tunable;
  struct words faults = {0};
  const bool tries_all = choosing->miss->tries_all;
  settings.limits.budget = tries_all ? 0 : MOST_CANDIDATES_IN_A_MISS, settings.limits.seed = 1;
  settings.leaders = LEADERS;
  settings.seconds = runtime->tuning_seconds, settings.deadline_seconds = runtime->deadline_seconds;
  settings.trials.faults = &faults, settings.on_fault = (struct run_handler){record_fault, runtime};
  CHECK(strategy_find(tries_all ? "exhaustive" : "auto", NULL, &settings.strategy));
  CHECK(winners_faults(&runtime->winners, &tunable->key, tunable->source_hash, &faults));
  CHECK(make_runner(choosing, false));
  if (!is_brief(&settings)) CHECK(tunable->methods->list_points(tunable));
  status = tune(choosing->runner, &settings, run);
  choosing->runner = NULL; /* which has been closed */
  runtime->trials += run->trial_count;
done:
  words_free(&faults);
  return status;
}

static latune_status take_winner(struct choosing *choosing, const struct run *run,
                                 struct choice *choice) {
  struct tunable *tunable = choosing->tunable;
  char *text;
  TRY(rejection_explain(run, &text));
  if (text)
    log_line(&tunable->device->logger,
             rejection_is_by_hard_input(run) ? LATUNE_LOG_WARNING : LATUNE_LOG_INFO, "%s: %s",
             tunable->key.kernel, text);
  free(choosing->runtime->rejection);
  choosing->runtime->rejection = text;
  TRY(space_params(&run->space, run->trials[run->winner].point, &text));
  const latune_status status = space_adopt(&tunable->space, text, &choice->point);
  free(text);
  TRY(status);
  choice->origin = LATUNE_ORIGIN_TUNED;
  return load(choosing->miss, choice, NULL);
}

static latune_status race_neighbours(struct choosing *choosing, const struct neighbours *neighbours,
                                     bool nearest_only, struct choice *choice) {
  latune_status status;
  struct tune_settings settings = choosing->miss->tuning;
  bool did_badly;
  const struct words nearest = {neighbours->params.items, 1};
  struct run run = {0};
  settings.known = nearest_only ? &nearest : &neighbours->params,
  settings.vouched = &neighbours->vouched;
  settings.approach = nearest_only ? APPROACH_ADOPT : APPROACH_BRIEF_RACE;
  CHECK(try_points(choosing, settings, &run));
  CHECK(neighbours_judge(neighbours, &run, &did_badly));
  if (did_badly) goto done;
  if (!neighbours->are_many) CHECK(keep(choosing, &run, false, choice));
  if (!choice->origin) CHECK(take_winner(choosing, &run, choice));
done:
  run_free(&run);
  return status;
}

static latune_status search(struct choosing *choosing, const struct neighbours *neighbours,
                            struct choice *choice) {
  latune_status status;
  struct tune_settings settings = choosing->miss->tuning;

  struct run run = {0};
  settings.known = &neighbours->params, settings.donors = &neighbours->donors;
  CHECK(try_points(choosing, settings, &run));
  CHECK(keep(choosing, &run, true, choice));
  if (!choice->origin) CHECK(take_winner(choosing, &run, choice));
done:
  run_free(&run);

  return status;
}

static latune_status take_tuned(struct choosing *choosing, struct choice *choice) {
  latune_status status = LATUNE_OK;
  struct neighbours neighbours = {0};
  if (choosing->tunable->untrusted)
    CHECK(neighbours_find(&choosing->runtime->winners, choosing->tunable, &neighbours));
  if (neighbours.has_close_search && neighbours.has_close_race)
    CHECK(race_neighbours(choosing, &neighbours, true, choice));
  if (!choice->origin) CHECK(neighbours_look_closer(&neighbours, choosing->runtime));
  if (!choice->origin && neighbours.has_close_search)
    CHECK(race_neighbours(choosing, &neighbours, false, choice));
  if (!choice->origin) CHECK(search(choosing, &neighbours, choice));
done:
  neighbours_free(&neighbours);
  return status;
}

/* An objective that a miss cannot measure gives way to the time. */
static latune_status settle_for_time(struct choosing *choosing, struct choice *choice) {
  struct tunable *tunable = choosing->tunable;
  bool needs_sweep;
  TRY(objective_check(tunable->objective, &tunable->space, &needs_sweep));
  if (!needs_sweep) return LATUNE_OK;
  if (!choosing->runtime->warned_of_objective)
    log_line(&tunable->device->logger, LATUNE_LOG_WARNING,
             "%s has no tuning for '%.100s', which a miss cannot measure; such kernels are tuned "
             "for time",
             tunable->key.kernel, tunable->objective);
  choosing->runtime->warned_of_objective = true;
  tunable->objective = NULL;
  variant_remove(tunable->key.variant, OBJECTIVE_PAIR);
  return take_stored(choosing, choice);
}

/* A check that fails may revoke the only winner, and the next run must not be refused for that. */
static bool was_tuned_once(const struct choosing *choosing) {
  struct winner_walk walk = {.list = &choosing->runtime->winners};
  const struct key *key = &choosing->tunable->key;
  for (const struct winner *entry; (entry = winner_next(&walk));) {
    if (entry->facts.verdict >= VERDICT_WRONG &&
        entry->facts.source_hash == choosing->tunable->source_hash &&
        key_is_kin(&entry->key, key) && keys_share_place(&entry->key, key))
      return true;
  }
  return choosing->knows_volume;
}

static latune_status take_newly_stored(struct choosing *choosing, struct choice *choice) {
  bool has_rival;
  TRY(rivals_take_in(choosing->runtime, choosing->tunable, &has_rival));
  return has_rival ? take_stored(choosing, choice) : LATUNE_OK;
}

static bool has_to_tune(const struct choosing *choosing, const struct choice *choice) {
  return !choice->origin && choosing->runtime->policy == LATUNE_POLICY_TUNE &&
         !choosing->miss->capturing && !choosing->default_origin;
}

latune_status miss_choose(const struct miss *miss, struct choice *choice) {
  struct choosing choosing = {miss, miss->runtime, .tunable = miss->tunable};
  const latune_policy policy = miss->runtime->policy;
  const struct key *key = &miss->tunable->key;
  char name[256];
  choice->origin = LATUNE_ORIGIN_NONE;
  TRY(take_stored(&choosing, choice));
  if (has_to_tune(&choosing, choice)) TRY(settle_for_time(&choosing, choice));
  if (has_to_tune(&choosing, choice) && miss->tunable->untrusted)
    TRY(take_newly_stored(&choosing, choice));
  if (has_to_tune(&choosing, choice)) TRY(take_tuned(&choosing, choice));
  if (!choice->origin && policy == LATUNE_POLICY_ERROR && !was_tuned_once(&choosing))
    return FAIL(
        LATUNE_ERROR_NOT_TUNED,
        "%s has no current tuning on %s and the policy is error; tune it with `latune sweep`",
        key_format(key, name, sizeof name), key->device);
  if (!choice->origin) {
    TRY(miss_take_default(miss, choice));
    if (choosing.default_origin) choice->origin = choosing.default_origin;
  }
  choice->settled = !choosing.owes_check &&
                    (policy != LATUNE_POLICY_TUNE || choice->origin == LATUNE_ORIGIN_EXACT ||
                     choice->origin == LATUNE_ORIGIN_TUNED);
  return LATUNE_OK;
}
