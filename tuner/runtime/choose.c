#include "tuner/runtime/choose.h"

#include "core/space_json.h"
#include "tuner/tune.h"

/* Past this many candidates a search seldom gains, so short kernels leave time unspent. */
enum { MOST_CANDIDATES = 64, LEADERS = 4 };

/* Takes the first winner that this device can launch; leaves the choice as it is if none can. */
static latune_status take_stored(latune_context *context, struct tunable *tunable, bool borrow,
                                 struct choice *choice) {
  const struct winner **ranked;
  size_t count;
  latune_status status = LATUNE_OK;
  TRY(winners_rank(&context->winners, &tunable->key, tunable->source_hash, borrow,
                   &context->device->model, &ranked, &count));
  for (size_t i = 0; i < count; i++) {
    const bool exact = key_equal(&ranked[i]->key, &tunable->key);

    status = space_adopt(&tunable->space, ranked[i]->params, &choice->point);
    if (status == LATUNE_OK) status = tunable->resolve(tunable, choice->point, &choice->launch);
    if (status == LATUNE_OK) choice->origin = exact ? LATUNE_ORIGIN_EXACT : LATUNE_ORIGIN_BORROWED;
    if (status != LATUNE_ERROR_ARGUMENT && status != LATUNE_ERROR_LAUNCH) break;
    if (exact)
      log_line(&context->device->logger, LATUNE_LOG_WARNING,
               "passing over a stored tuning of %s: %s", tunable->key.kernel, error_message());
    status = LATUNE_OK;
  }
  free(ranked);
  return status;
}

latune_status choose_known(latune_context *context, struct tunable *tunable, bool capturing,
                           struct choice *choice) {
  const bool tuning = context->policy == LATUNE_POLICY_TUNE;
  char name[256];
  *choice = (struct choice){.origin = LATUNE_ORIGIN_NONE};
  TRY(take_stored(context, tunable,
                  context->policy == LATUNE_POLICY_NEAREST || (tuning && capturing), choice));
  choice->settled = !tuning || choice->origin == LATUNE_ORIGIN_EXACT;
  if (choice->origin != LATUNE_ORIGIN_NONE || (tuning && !capturing)) return LATUNE_OK;
  if (context->policy == LATUNE_POLICY_ERROR)
    return FAIL(
        LATUNE_ERROR_NOT_TUNED,
        "%s has no current tuning on %s and the policy is error; tune it with `latune sweep`",
        key_format(&tunable->key, name, sizeof name), tunable->key.device);
  choice->origin = LATUNE_ORIGIN_DEFAULT;
  return LATUNE_OK;
}

static latune_status note_fault(void *context, const struct run *fault) {
  latune_context *owner = context;
  context_store(owner, fault);
  return winner_list_add_trial(&owner->winners, fault, 0);
}

latune_status choose_by_tuning(latune_context *context, struct tunable *tunable, int launches,
                               struct choice *choice) {
  latune_status status;
  struct words faults = {0};
  struct tune_settings settings = {.budget = MOST_CANDIDATES,
                                   .seed = 1,
                                   .leaders = LEADERS,
                                   .seconds = context->tuning_seconds,
                                   .launches = launches,
                                   .deadline_seconds = context->deadline_seconds,
                                   .faults = &faults,
                                   .on_fault = {note_fault, context}};
  struct timer timer;
  struct run run = {0};
  CHECK(timer_open(context->device, false, &timer));
  CHECK(strategy_find("auto", NULL, &settings.strategy));
  CHECK(winners_faults(&context->winners, &tunable->key, tunable->source_hash, &faults));
  CHECK(tune(tunable, &timer, &settings, &run));
  CHECK(winner_list_add_trial(&context->found, &run, run.winner));
  context->trials += run.trial_count;
  context_store(context, &run);
  *choice = (struct choice){
      .origin = LATUNE_ORIGIN_TUNED, .point = run.trials[run.winner].point, .settled = true};
  CHECK(tunable->resolve(tunable, choice->point, &choice->launch));
done:
  words_free(&faults);
  run_free(&run);
  timer_close(&timer);
  return status;
}

latune_status choose_default(const struct tunable *tunable, struct choice *choice) {
  choice->point = tunable->default_point;
  return tunable->resolve(tunable, choice->point, &choice->launch);
}

latune_status choice_adopt(const struct choice *choice, const struct space *space,
                           struct plan *plan) {
  char *params;
  TRY(space_params(space, choice->point, &params));
  free(plan->params);
  plan->params = params;
  plan->launch = choice->launch;
  plan->origin = choice->origin;
  plan->settled = choice->settled;
  return LATUNE_OK;
}
