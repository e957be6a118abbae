#include "tuner/runtime/vetting.h"

#include "core/base/words.h"
#include "core/problem/call.h"
#include "db/ranking.h"
#include "tuner/measure/evidence.h"
#include "tuner/problem/testbed.h"
#include "tuner/runtime/choose.h"

/* How many stored winners one call may compile and check, and how many candidates make a tuning. */
enum { MOST_STORED = 8, LEAST_CANDIDATES = 12 };

/* A smaller input may well be a flag or a count, for which zero is usual. */
enum { LEAST_SUSPECT_BYTES = 17 };

struct vetting {
  struct runtime *runtime;
  struct user_kernel *kernel;
  struct tunable *tunable;
  struct vetting_request request;
  bool movable;
  struct testbed testbed;
  bool knows_volume;            /* some winner for this device and volume is stored */
  bool owes_check;              /* which a capture put off */
  latune_origin default_origin; /* if the default is itself another problem's winner */
};

static latune_status require_filled_inputs(const struct vetting *vetting) {
  const struct problem *problem = &vetting->kernel->problem;
  for (size_t i = 0; vetting->request.distrusts_zeros && i < problem->argument_count; i++) {
    const struct argument *argument = &problem->arguments[i];
    bool zero;
    if (argument->role != LATUNE_IN || argument->bytes < LEAST_SUSPECT_BYTES) continue;
    TRY(memory_is_zero(vetting->tunable->device, vetting->request.arguments[i].data,
                       argument->bytes, &zero));
    if (zero)
      return FAIL(LATUNE_ERROR_CHECK,
                  "the reference proves nothing while argument %zu is all zeros", i + 1);
  }
  return LATUNE_OK;
}

static latune_status open_testbed(struct vetting *vetting) {
  const struct testbed_request request = {&vetting->runtime->worker, vetting->request.arguments,
                                          .movable = vetting->movable};
  if (vetting->testbed.runner) return LATUNE_OK;
  TRY(user_kernel_require_constants(vetting->kernel));
  TRY(require_filled_inputs(vetting));
  return testbed_open(vetting->kernel, &request, &vetting->testbed);
}

static latune_status record_trial(struct vetting *vetting, const char *origin,
                                  const struct trial *trial) {
  struct run run;
  latune_status status = run_of_one_trial(vetting->tunable, origin, trial, &run);
  if (status == LATUNE_OK) status = runtime_record(vetting->runtime, &run);
  run_free(&run);
  return status;
}

/* In this process a fault costs the device, so all that can be done is to spare the next one. */
static latune_status check(struct vetting *vetting, struct trial *trial) {
  double unused;
  TRY(open_testbed(vetting));
  struct runner *runner = vetting->testbed.runner;
  runner->pacing.deadline_seconds =
      deadline_for(runner->pacing.default_us, vetting->runtime->deadline_seconds);
  const latune_status status = runner->methods->measure(runner, STEP_VERIFY, trial, &unused);
  if (status == LATUNE_ERROR_DEVICE) {
    TRY(trial_fail(trial, runner->overdue ? TRIAL_TIMEOUT : TRIAL_FAILED));
    TRY(record_trial(vetting, ORIGIN_FAULT, trial));
    return FAIL(status, "a stored tuning of %s faulted, and later runs will pass over it: %s",
                vetting->tunable->key.kernel, trial->detail);
  }
  TRY(status);
  return record_trial(vetting, ORIGIN_CHECK, trial);
}

/* Sets `*usable` if the trial's point is known to be right here, or is found to be. */
static latune_status judge(struct vetting *vetting, const char *params, bool is_near,
                           struct trial *trial, bool *usable) {
  const struct winner like = {
      vetting->tunable->key,
      (char *)params,
      {.source_hash = vetting->tunable->source_hash, .own_source_hash = trial->code.source_hash}};
  const struct winner *known = winners_find(&vetting->runtime->winners, &like);
  *usable =
      known && (known->facts.verdict == VERDICT_WON || known->facts.verdict == VERDICT_PASSED);
  vetting->owes_check |= !known && vetting->request.capturing;
  if (known || vetting->request.capturing) return LATUNE_OK;
  TRY(check(vetting, trial));
  *usable = trial->status == TRIAL_OK;
  if (*usable || !is_near) return LATUNE_OK;
  error_format("with these arguments it is %s: %s",
               trial->status == TRIAL_WRONG ? "wrong" : "faulty", trial->detail);
  warn_of_passing_over(vetting->tunable);
  return LATUNE_OK;
}

static latune_status load(struct vetting *vetting, const char *params, struct trial *trial) {
  const struct preparer preparer = user_kernel_preparer(vetting->kernel);
  struct bound_launch bound;
  uint64_t unused;
  TRY(space_adopt(&vetting->tunable->space, params, &trial->point));
  if (preparer.prepare) TRY(preparer.prepare(preparer.context, trial, &unused));
  return binding_resolve(&vetting->kernel->binding, trial->point, &bound);
}

/* Another problem's winner may be the default only since the rest were wrong there, so it waits
 * until the other winners have been considered. */
static latune_status consider(struct vetting *vetting, const struct winner *winner,
                              struct choice *choice) {
  const struct key *key = &vetting->tunable->key;
  const bool is_near = keys_share_place(&winner->key, key);
  const latune_origin origin = is_near ? LATUNE_ORIGIN_EXACT : LATUNE_ORIGIN_BORROWED;
  struct trial trial = trial_at(0);
  bool usable = false;
  latune_status status = load(vetting, winner->params, &trial);
  vetting->knows_volume |= is_near && status != LATUNE_ERROR_ARGUMENT;
  if (status == LATUNE_ERROR_ARGUMENT || status == LATUNE_ERROR_COMPILE ||
      status == LATUNE_ERROR_LAUNCH) {
    if (is_near) warn_of_passing_over(vetting->tunable);
    return LATUNE_OK;
  }
  TRY(status);
  if (trial.point != vetting->tunable->default_point)
    status = judge(vetting, winner->params, is_near, &trial, &usable);
  else if (key_equal(&winner->key, key))
    usable = true;
  else if (!vetting->default_origin)
    vetting->default_origin = origin;
  if (usable) choice->origin = origin, choice->point = trial.point;
  free(trial.detail);
  return status;
}

/* They are copied, since a check adds to the list that they are in. */
static latune_status list_stored(struct vetting *vetting, struct winner_list *stored) {
  latune_status status = LATUNE_OK;
  const struct winner **ranked;
  size_t count;
  TRY(rank_usable(vetting->runtime, vetting->tunable, vetting->request.capturing, &ranked, &count));
  for (size_t i = 0; i < count && stored->count < MOST_STORED && status == LATUNE_OK; i++) {
    bool repeats = false;
    for (size_t j = 0; j < stored->count; j++)
      repeats |= strcmp(stored->items[j].params, ranked[i]->params) == 0;
    if (!repeats) status = winner_list_add(stored, ranked[i]);
  }
  free(ranked);
  return status;
}

static latune_status take_stored(struct vetting *vetting, struct choice *choice) {
  latune_status status;
  struct winner_list stored = {0};
  CHECK(list_stored(vetting, &stored));
  for (size_t i = 0; i < stored.count && !choice->origin; i++) {
    if (vetting->default_origin == LATUNE_ORIGIN_EXACT &&
        !keys_share_place(&stored.items[i].key, &vetting->tunable->key))
      break;
    CHECK(consider(vetting, &stored.items[i], choice));
  }
done:
  winner_list_free(&stored);
  return status;
}

/* A search that was cut very short serves this process, but must not pass for a tuning. */
static latune_status keep(struct vetting *vetting, const struct run *run) {
  vetting->runtime->trials += run->trial_count;
  if (run->evaluated >= LEAST_CANDIDATES || run_is_complete(run))
    return runtime_record(vetting->runtime, run);
  log_line(&vetting->tunable->device->logger, LATUNE_LOG_WARNING,
           "%s needs a sweep, or more tuning_seconds: there was time for only %zu of its %zu "
           "candidates, so the result is not stored",
           run->key.kernel, run->evaluated, run->space_size);
  return runtime_remember(vetting->runtime, run);
}

static latune_status take_tuned(struct vetting *vetting, struct choice *choice) {
  latune_status status;
  struct user_kernel *kernel = vetting->kernel;
  struct words faults = {0};
  struct tune_settings settings;
  struct run run = {0};
  CHECK(open_testbed(vetting));
  CHECK(user_kernel_enumerate(kernel));
  CHECK(runtime_miss_settings(vetting->runtime, vetting->tunable, &faults, &settings));
  settings.progress = vetting->request.progress, settings.waiting = &kernel->progress;
  settings.least_candidates = LEAST_CANDIDATES;
  settings.limits.batch = user_kernel_batch(kernel, &settings.strategy);
  settings.trials.preparer = user_kernel_preparer(kernel);
  CHECK(tune(vetting->tunable, testbed_take_runner(&vetting->testbed), true, &settings, &run));
  CHECK(keep(vetting, &run));
  CHECK(run_find_trial(&run, run.winner, &vetting->tunable->space, &choice->point));
  choice->origin = LATUNE_ORIGIN_TUNED;
done:
  run_free(&run);
  words_free(&faults);
  return status;
}

/* A check that fails may revoke the only winner, and the next run must not be refused for that. */
static bool was_tuned_once(const struct vetting *vetting) {
  const struct winner_list *known = &vetting->runtime->winners;
  const struct key *key = &vetting->tunable->key;
  for (size_t i = 0; i < known->count; i++) {
    const struct winner *entry = &known->items[i];
    if (entry->facts.verdict >= VERDICT_WRONG &&
        entry->facts.source_hash == vetting->tunable->source_hash && key_is_kin(&entry->key, key) &&
        keys_share_place(&entry->key, key))
      return true;
  }
  return vetting->knows_volume;
}

static bool has_to_tune(const struct vetting *vetting, const struct choice *choice) {
  return !choice->origin && vetting->runtime->policy == LATUNE_POLICY_TUNE &&
         !vetting->request.capturing && !vetting->default_origin;
}

static latune_status choose(struct vetting *vetting, struct choice *choice) {
  const latune_policy policy = vetting->runtime->policy;
  bool for_time = false;
  TRY(take_stored(vetting, choice));
  if (has_to_tune(vetting, choice))
    TRY(settles_for_time(vetting->runtime, vetting->tunable, &for_time));
  if (for_time) {
    vetting->tunable->objective = NULL;
    TRY(user_kernel_identify(vetting->kernel, false));
    TRY(take_stored(vetting, choice));
  }
  if (has_to_tune(vetting, choice)) TRY(take_tuned(vetting, choice));
  if (!choice->origin && policy == LATUNE_POLICY_ERROR && !was_tuned_once(vetting))
    return refuse_miss(vetting->tunable);
  if (!choice->origin) {
    choice->origin = vetting->default_origin ? vetting->default_origin : LATUNE_ORIGIN_DEFAULT;
    choice->point = vetting->tunable->default_point;
  }
  choice->settled = !vetting->owes_check &&
                    (policy != LATUNE_POLICY_TUNE || choice->origin == LATUNE_ORIGIN_EXACT ||
                     choice->origin == LATUNE_ORIGIN_TUNED);
  return LATUNE_OK;
}

latune_status choose_for_call(struct runtime *runtime, struct user_kernel *kernel,
                              struct vetting_request request, struct choice *choice) {
  latune_status status;
  struct vetting vetting = {runtime, kernel, &kernel->binding.tunable, request, .movable = false};
  struct bound_launch bound; /* only to match the arguments against the parameters */
  *choice = (struct choice){.origin = LATUNE_ORIGIN_NONE};
  TRY(progress_report(request.progress, &(struct progress_state){0, 0, NAN}));
  TRY(user_kernel_take_call(kernel, request.arguments, request.count, &vetting.movable));
  kernel->progress = request.progress;
  CHECK(user_kernel_find_default(kernel, NULL, NULL));
  CHECK(binding_resolve(&kernel->binding, vetting.tunable->default_point, &bound));
  CHECK(user_kernel_identify(kernel, false));
  status = choose(&vetting, choice);
done:
  pool_rest(&kernel->pool);
  status = testbed_close(&vetting.testbed, status);
  kernel->progress = (struct progress){0};
  vetting.tunable->objective = kernel->problem.objective;
  if (status == LATUNE_OK || status == LATUNE_ERROR_CHECK) /* a launch would follow */
    TRY(progress_poll(request.progress));
  return status;
}
