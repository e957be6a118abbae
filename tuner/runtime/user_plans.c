#include "tuner/runtime/user_plans.h"

#include "core/data/call.h"
#include "core/problem/identity.h"
#include "tuner/runtime/user_miss.h"

/* The wait after a reference that proved nothing doubles each time. Inputs that are still zeros
 * after two waits are taken to be meant. */
enum { FIRST_WAIT_CALLS = 2, MOST_DOUBLINGS = 20, ATTEMPTS_THAT_DISTRUST_ZEROS = 2 };

/* A winner is checked again at so many changes of the real or varying values. */
enum { CHECKED_CHANGES = 4 };

/* Looking at a call's data makes it wait for the device, so only the first calls do. They are the
 * ones that follow a warm-up. */
enum { WATCHED_CALLS = 32 };

static void plan_free(struct user_plan *plan) {
  free(plan->envelope);
  free(plan->plan.params);
  free(plan);
}

latune_status user_plans_open(struct device *device, struct problem *problem,
                              struct progress progress, struct user_plans *plans) {
  for (size_t i = 0; i < problem->arguments.count; i++)
    plans->varies[i] = problem->arguments.items[i].varies;
  return user_kernel_open(device, problem, progress, &plans->kernel);
}

void user_plans_close(struct user_plans *plans) {
  for (size_t i = 0; i < plans->count; i++) plan_free(plans->plans[i]);
  free(plans->plans);
  user_kernel_close(&plans->kernel);
}

bool user_plans_own(const struct user_plans *plans, const struct plan *plan) {
  for (size_t i = 0; i < plans->count; i++)
    if (plan == &plans->plans[i]->plan) return true;
  return false;
}

void user_plans_reconsider(struct user_plans *plans, bool all) {
  for (size_t i = 0; i < plans->count; i++) {
    plan_reconsider(&plans->plans[i]->plan);
    plans->plans[i]->plan.settled &= !all;
    plans->plans[i]->calls_to_wait = 0;
  }
}

latune_status user_plans_check_arguments(const struct user_plans *plans,
                                         const latune_argument *arguments, size_t count) {
  const char *name = plans->kernel.problem.name;
  if (count > MAX_ARGUMENTS || (count && !arguments))
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s: the arguments are NULL, or more than the limit of %d",
                name, MAX_ARGUMENTS);
  for (size_t i = 0; i < count; i++)
    if (!call_argument_is_valid(&arguments[i]))
      return FAIL(LATUNE_ERROR_ARGUMENT, "%s: argument %zu is NULL, is empty, or has no such kind",
                  name, i + 1);
  return LATUNE_OK;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
  const unsigned __int128 product = (unsigned __int128)(hash ^ word) * 0x9e3779b97f4a7c15U;
  return ((uint64_t)product ^ (uint64_t)(product >> 64)) + hash + 1;
}

static uint64_t mix_value(uint64_t hash, const unsigned char *value, size_t bytes) {
  uint32_t word;
  for (; bytes >= sizeof word; bytes -= sizeof word, value += sizeof word) {
    memcpy(&word, value, sizeof word);
    hash = mix(hash, word);
  }
  while (bytes--) hash = mix(hash, *value++);
  return hash;
}

static uint64_t mix_overlaps(uint64_t hash, const latune_argument *arguments, size_t index) {
  for (size_t other = 0; other < index; other++)
    if (call_buffers_overlap(&arguments[index], &arguments[other]))
      hash = mix(mix(hash, ~other),
                 (uintptr_t)arguments[index].data - (uintptr_t)arguments[other].data);
  return hash;
}

/* All that problem_describe would say of these arguments. A buffer outside the span of the earlier
 * ones overlaps none of them. */
static uint64_t signature_of(const struct user_plans *plans, const latune_argument *arguments,
                             size_t count) {
  uint64_t hash = HASH_START;
  uintptr_t lowest = UINTPTR_MAX, highest = 0;
  for (size_t i = 0; i < count; i++) {
    const latune_argument *argument = &arguments[i];
    const uintptr_t start = (uintptr_t)argument->data, end = start + argument->bytes;
    const uint64_t place = !kind_role(argument->kind) ? 0
                           : start                    ? start % WIDEST_ACCESS_BYTES
                                                      : 31;
    hash = mix(hash, argument->bytes << 13 | argument->kind << 5 | place);
    if (argument->kind == LATUNE_VALUE && !plans->varies[i])
      hash = mix_value(hash, argument->data, argument->bytes);
    if (!kind_role(argument->kind) || !start) continue;
    if (start < highest && lowest < end) hash = mix_overlaps(hash, arguments, i);
    lowest = MIN(lowest, start), highest = MAX(highest, end);
  }
  return hash;
}

/* All that the signature leaves out of the values; 0 if that is nothing. */
static uint64_t hash_varying(const struct user_plans *plans, const struct call *call) {
  uint64_t hash = 0;
  for (size_t i = 0; i < call->count; i++) {
    const latune_argument *argument = &call->arguments[i];
    if (!kind_role(argument->kind) && (argument->kind || plans->varies[i]))
      hash = mix_value(hash, argument->data, argument->bytes);
  }
  return hash;
}

static void note_settling(const struct user_plans *plans, const struct call *call, bool capturing,
                          struct user_plan *plan) {
  const uint64_t values = hash_varying(plans, call);
  plan->changes += plan->values && values != plan->values;
  plan->values = values;
  plan->plan.watches_values =
      values && !plan->candidate.is_default && plan->changes < CHECKED_CHANGES;
  if (plan->plan.settled || capturing) return;
  plan->calls_to_wait = (unsigned)FIRST_WAIT_CALLS << MIN(plan->attempts, MOST_DOUBLINGS);
  plan->attempts++;
}

static latune_status adopt(struct user_plans *plans, const struct choice *choice,
                           struct user_plan *plan) {
  TRY(plan_adopt(&plan->plan, choice, &plans->kernel.tunable.space));
  plan->candidate = choice->candidate;
  return LATUNE_OK;
}

static latune_status adopt_default(struct user_plans *plans, const struct call *call, bool settled,
                                   struct user_plan *plan) {
  struct choice choice = {.settled = settled};
  TRY(miss_take_default(&(struct miss){.tunable = &plans->kernel.tunable, .call = call}, &choice));
  return adopt(plans, &choice, plan);
}

static latune_status run_untuned(struct user_plans *plans, const struct call *call,
                                 enum refusal refusal, struct user_plan *plan) {
  const struct tunable *tunable = &plans->kernel.tunable;
  if (refusal == REFUSAL_OF_DEFAULT)
    return FAIL(LATUNE_ERROR_CHECK, "%s is not launched, since %s", tunable->key.kernel,
                error_message());
  if (!plans->has_warned[refusal] && refusal == REFUSAL_FOR_GOOD) warn_of_running_untuned(tunable);
  if (!plans->has_warned[refusal] && refusal == REFUSAL_FOR_NOW)
    log_line(&tunable->device->logger, LATUNE_LOG_WARNING,
             "%s runs untuned until a later call gives more to check against, since %s",
             tunable->key.kernel, error_message());
  plans->has_warned[refusal] = true;
  return adopt_default(plans, call, refusal == REFUSAL_FOR_GOOD, plan);
}

static latune_status start_watching(const struct call *call, const struct envelope *unmet,
                                    struct user_plan *plan) {
  bool unused;
  plan->plan.watches_data = (unmet->count || plan->envelope) && !plan->candidate.is_default &&
                            plan->watched_calls < WATCHED_CALLS;
  if (!plan->plan.watches_data) return LATUNE_OK;
  if (!plan->envelope) TRY(NEW(plan->envelope, 1));
  if (!plan->envelope->count) *plan->envelope = *unmet;
  return envelope_widen(call->device, call->arguments, plan->envelope, &unused);
}

__attribute__((cold, noinline)) static latune_status watch_data(const struct call *call,
                                                                struct user_plan *plan) {
  bool has_grown;
  if (device_is_capturing(call->device)) return LATUNE_OK;
  TRY(envelope_widen(call->device, call->arguments, plan->envelope, &has_grown));
  if (has_grown) plan->plan.settled = false, plan->calls_to_wait = 0;
  if (++plan->watched_calls < WATCHED_CALLS) return LATUNE_OK;
  free(plan->envelope);
  plan->envelope = NULL, plan->plan.watches_data = false;
  return LATUNE_OK;
}

__attribute__((cold, noinline)) static latune_status
settle(struct runtime *runtime, struct user_plans *plans, const struct call *call,
       enum plan_use use, struct user_plan *plan) {
  const struct user_miss request = {*call, device_is_capturing(runtime->device),
                                    plan->attempts < ATTEMPTS_THAT_DISTRUST_ZEROS, plans->progress,
                                    use == USE_LOOK_UP};
  const double start = clock_seconds();
  struct choice choice;
  enum refusal refusal = REFUSAL_FOR_NOW;
  struct envelope unmet = {0};
  if (request.capturing && plan->plan.origin) return LATUNE_OK;
  latune_status status =
      choose_for_call(runtime, &plans->kernel, request, &choice, &refusal, &unmet);
  if (status == LATUNE_OK)
    status = adopt(plans, &choice, plan);
  else if (status == LATUNE_ERROR_CHECK)
    status = run_untuned(plans, call, refusal, plan);
  if (status == LATUNE_OK) status = start_watching(call, &unmet, plan);
  if (status == LATUNE_OK) note_settling(plans, call, request.capturing, plan);
  runtime->preparing_seconds += clock_seconds() - start;
  return status;
}

static struct user_plan **bucket_of(struct user_plans *plans, uint64_t signature) {
  return &plans->buckets[signature % SIGNATURE_BUCKETS];
}

static void forget(struct user_plans *plans, struct user_plan *plan) {
  struct user_plan **link = bucket_of(plans, plan->signature);
  while (*link != plan) link = &(*link)->next;
  *link = plan->next;
  plan_free(plan);
}

/* A check costs more than one launch gains. So where signatures keep coming, as with a step number,
 * a new one is settled only when it comes again. */
static latune_status put_off(struct user_plans *plans, const struct call *call,
                             struct user_plan *plan) {
  const struct tunable *tunable = &plans->kernel.tunable;
  if (plans->added_count == MOST_SIGNATURES)
    log_line(&tunable->device->logger, LATUNE_LOG_WARNING,
             "%s has had %d different sets of values and sizes, and runs untuned at the first call "
             "with any new one; "
             "mark a value that keeps changing as varying (in C, LATUNE_VARYING; or for a real "
             "one, LATUNE_FLOATS or LATUNE_DOUBLES)",
             tunable->key.kernel, MOST_SIGNATURES);
  return adopt_default(plans, call, false, plan);
}

/* A signature whose call fails takes no place in the table. */
__attribute__((cold, noinline)) static latune_status
add_plan(struct runtime *runtime, struct user_plans *plans, const struct call *call,
         enum plan_use use, struct user_plan **plan) {
  const bool is_full = plans->count == MOST_SIGNATURES;
  if (!is_full) TRY(GROW(plans->plans, plans->count));
  TRY(NEW(*plan, 1));
  const latune_status status = is_full && use != USE_PREPARE
                                   ? put_off(plans, call, *plan)
                                   : settle(runtime, plans, call, use, *plan);
  if (status != LATUNE_OK) return plan_free(*plan), status;
  struct user_plan **place = &plans->plans[plans->added_count++ % MOST_SIGNATURES];
  if (is_full) forget(plans, *place);
  plans->count += !is_full;
  (*plan)->signature = signature_of(plans, call->arguments, call->count);
  struct user_plan **bucket = bucket_of(plans, (*plan)->signature);
  (*plan)->next = *bucket;
  *bucket = *place = *plan;
  return LATUNE_OK;
}

static struct user_plan *find_plan(struct user_plans *plans, uint64_t signature) {
  struct user_plan *plan = *bucket_of(plans, signature);
  while (plan && plan->signature != signature) plan = plan->next;
  return plan;
}

static latune_status launch(const struct user_plan *plan, const struct call *call) {
  if (call->described->count) TRY(candidate_fill_symbols(&plan->candidate, call));
  return candidate_launch(&plan->candidate, call);
}

/* It may have been tuned under another driver. */
__attribute__((cold, noinline)) static latune_status
launch_default_instead(struct user_plans *plans, const struct call *call, struct user_plan *plan) {
  warn_of_passing_over(&plans->kernel.tunable);
  TRY(adopt_default(plans, call, true, plan));
  return launch(plan, call);
}

latune_status user_plans_run(struct runtime *runtime, struct user_plans *plans,
                             const latune_argument *arguments, size_t count, enum plan_use use,
                             const struct plan **used) {
  const struct call call = user_kernel_call(&plans->kernel, arguments, count);
  struct user_plan *plan = find_plan(plans, signature_of(plans, arguments, count));
  if (plan && plan->plan.watches_values && hash_varying(plans, &call) != plan->values)
    plan->plan.settled = false;
  if (plan && plan->plan.watches_data) TRY(watch_data(&call, plan));
  if (!plan)
    TRY(add_plan(runtime, plans, &call, use, &plan));
  else if (!plan->plan.settled && use != USE_PREPARE && plan->calls_to_wait)
    plan->calls_to_wait--;
  else if (!plan->plan.settled)
    TRY(settle(runtime, plans, &call, use, plan));
  *used = &plan->plan;
  if (use != USE_LAUNCH) return LATUNE_OK;
  const latune_status status = launch(plan, &call);
  return status == LATUNE_ERROR_LAUNCH && !plan->candidate.is_default
             ? launch_default_instead(plans, &call, plan)
             : status;
}
