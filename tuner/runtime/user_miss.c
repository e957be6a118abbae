#include "tuner/runtime/user_miss.h"

#include "tuner/check/passes.h"
#include "tuner/runtime/vote.h"
#include "tuner/tune/testbed.h"

/* How many candidates make a tuning. */
enum { LEAST_CANDIDATES = 12 };

/* A smaller input may well be a flag or a count, for which zero is usual. */
enum { LEAST_SUSPECT_BYTES = 17 };

struct trying {
  struct user_kernel *kernel;
  bool distrusts_zeros, only_looks;
  struct testbed_request request;
  struct testbed testbed;
};

static latune_status is_vouched_for(struct user_kernel *kernel, size_t point, bool *is_vouched) {
  const struct problem *problem = &kernel->problem;
  struct candidate candidate;
  if (!problem->code.voucher || problem->keeps_to_own_data) return LATUNE_OK;
  TRY(tunable_candidate(&kernel->tunable, point, &candidate));
  *is_vouched = problem->code.voucher(candidate.callback.labels, problem->user_data) == 1;
  return LATUNE_OK;
}

/* Hard inputs replace the zeros of reals, where they are free to grow. */
static latune_status require_filled_inputs(const struct trying *trying) {
  const struct argument_list *list = trying->request.list;
  bool is_vouched = false;
  TRY(is_vouched_for(trying->kernel, trying->kernel->tunable.default_point, &is_vouched));
  for (size_t i = 0; trying->distrusts_zeros && i < list->count; i++) {
    const struct argument *argument = &list->items[i];
    bool zero;
    if (argument->role != LATUNE_IN || argument->bytes < LEAST_SUSPECT_BYTES ||
        (is_vouched && element_is_real(argument->element)))
      continue;
    TRY(memory_is_zero(trying->kernel->tunable.device, trying->request.arguments[i].data,
                       argument->bytes, &zero));
    if (zero)
      return FAIL(LATUNE_ERROR_CHECK,
                  "the reference proves nothing while argument %zu is all zeros", i + 1);
  }
  return LATUNE_OK;
}

static latune_status make_runner(void *context, bool is_known, struct runner **runner) {
  struct trying *trying = context;
  if (trying->only_looks)
    return FAIL(LATUNE_ERROR_NEEDS_TRIALS, "%s has to be tuned or checked for these arguments",
                trying->kernel->problem.name);
  TRY(testbed_close(&trying->testbed, LATUNE_OK));
  trying->testbed.refusal = REFUSAL_FOR_NOW, trying->request.stays_here = is_known;
  TRY(require_filled_inputs(trying));
  TRY(testbed_open(trying->kernel, &trying->request, &trying->testbed));
  *runner = trying->testbed.runner;
  return LATUNE_OK;
}

static enum refusal refusal_of(void *context) {
  const struct testbed *testbed = &((struct trying *)context)->testbed;
  return testbed->runner ? testbed->runner->refusal : testbed->refusal;
}

/* Peers are one source in several configurations, and their hits have to be cheap from the start.
 */
static latune_status find_unmet(const struct trying *trying, size_t point, struct envelope *unmet) {
  struct user_kernel *kernel = trying->kernel;
  const struct tunable *tunable = &kernel->tunable;
  const struct checker *checker = &trying->testbed.local.tester.checker;
  const struct rig *rig = &trying->testbed.binding.rig;
  bool is_safe = false;
  if (!checker->unbounded.count || point == tunable->default_point ||
      tunable->methods->is_portable || rig->traits.keeps_to_own_data ||
      rig->traits.default_is_peer ||
      !(device_is_gpu(tunable->device) || checker->cannot_fork || rig->is_in_place))
    return LATUNE_OK;
  TRY(is_vouched_for(kernel, tunable->default_point, &is_safe));
  if (is_safe) TRY(is_vouched_for(kernel, point, &is_safe));
  if (!is_safe) *unmet = checker->unbounded;
  return LATUNE_OK;
}

latune_status choose_for_call(struct runtime *runtime, struct user_kernel *kernel,
                              struct user_miss request, struct choice *choice,
                              enum refusal *refusal, struct envelope *unmet) {
  latune_status status;
  struct argument_list list = {0};
  struct trying trying = {kernel, request.distrusts_zeros, request.only_looks,
                          .request = {&runtime->worker, request.call.arguments, .list = &list}};
  const unsigned flags = kernel->problem.flags;
  const struct tune_settings tuning = {
      .limits = {.batch = user_kernel_batch(kernel, flags & LATUNE_PEERS), .in_any_order = true},
      .least_candidates = LEAST_CANDIDATES,
      .progress = request.progress,
      .waiting = &kernel->progress};
  const struct miss miss = {runtime,       &kernel->tunable, request.capturing,
                            tuning,        make_runner,      &trying,
                            &request.call, refusal_of,       flags & LATUNE_PEERS};
  if (kernel->tunable.only_times)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s has LATUNE_ONLY_TIMES, so it cannot be launched",
                kernel->problem.name);
  TRY(progress_report(request.progress, &(struct progress_state){0, 0, NAN}));
  kernel->progress = request.progress;
  CHECK(arguments_of_call(&request.call, &list));
  CHECK(user_kernel_find_default(kernel, &list, NULL, NULL));
  CHECK(miss_take_default(&miss, choice)); /* which matches the arguments with the parameters */
  trying.request.settings.cold = kernel->problem.cache == CACHE_COLD;
  CHECK(user_kernel_identify(kernel, &list, trying.request.settings.cold));
  status = flags & LATUNE_PEERS ? choose_among_peers(&miss, flags & LATUNE_MAY_DIFFER, choice)
                                : miss_choose(&miss, choice);
  if (status == LATUNE_OK) status = find_unmet(&trying, choice->point, unmet);
done:
  *refusal = refusal_of(&trying);
  pool_rest(&kernel->pool);
  status = testbed_close(&trying.testbed, status);
  arguments_free(&list);
  kernel->progress = (struct progress){0};
  if (status == LATUNE_OK || status == LATUNE_ERROR_CHECK) /* a launch would follow */
    TRY(progress_poll(request.progress));
  return status;
}
