#include "tuner/tune/testbed.h"

#include "core/problem/contents.h"
#include "tuner/check/own_pointers.h"
#include "tuner/measure/bandwidth.h"
#include <poll.h>

static struct trial_terms terms_of(const struct user_kernel *kernel,
                                   const struct testbed *testbed) {
  const struct problem *problem = &kernel->problem;
  struct launch_traits traits = kernel->tunable.methods->traits;
  traits.untrusted = true;
  traits.one_at_a_time = !(problem->flags & LATUNE_REPEATABLE);

  traits.always_compares = problem->flags & LATUNE_ALWAYS_COMPARE;
  traits.needs_same_bits = problem->flags & LATUNE_SAME_BITS;
  traits.compares_nothing = kernel->tunable.is_unchecked || kernel->tunable.only_times;
  traits.is_proven |= traits.compares_nothing;
  traits.varies_its_work = kernel->tunable.work.kind;
  traits.finds_sums = problem->flags & LATUNE_FINDS_SUMS;
  traits.default_is_peer = problem->flags & LATUNE_PEERS;
  traits.keeps_to_own_data = problem->keeps_to_own_data || traits.compares_nothing;
  return (struct trial_terms){traits,
                              problem->tolerance,
                              problem->domain,
                              problem->comparer,
                              problem->user_data,
                              testbed->result,
                              problem->code.resetter,
                              .collector = problem->code.collector,
                              .voucher = problem->code.voucher};
}

/* The compilers go on meanwhile, unless they would take the cores that are being timed. */
static latune_status wait_for_worker(void *context, int file, bool *readable) {
  struct user_kernel *kernel = context;
  if (device_is_gpu(kernel->tunable.device))
    TRY(pool_advance(&kernel->pool, READING_MILLISECONDS, file, readable));
  else
    *readable = poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, READING_MILLISECONDS) > 0;
  return *readable ? LATUNE_OK : progress_poll(kernel->progress);
}

static latune_status open_in_worker(struct user_kernel *kernel,
                                    const struct testbed_request *request,
                                    struct testbed *testbed) {
  struct device *device = kernel->tunable.device;
  const struct argument_list *list = &testbed->reach.list;
  const struct image *image = kernel->problem.image ? kernel->problem.image : &testbed->image;
  const struct worker_job job = {
      request->worker, list,  image, terms_of(kernel, testbed), request->settings,
      wait_for_worker, kernel};
  TRY(worker_warm_up(request->worker, device));
  if (image == &testbed->image)
    TRY(request->arguments
            ? image_capture(list, device, testbed->reach.arguments, &testbed->image)
            : image_generate(&kernel->problem, list, request->seed, &testbed->image));
  worker_runner_make(&kernel->tunable, job, request->counters, &testbed->remote);
  testbed->runner = &testbed->remote.runner;
  testbed->awkward = (struct awkward){.kernel = kernel, .usual = &testbed->remote};
  if (!request->arguments) testbed->runner->awkward = &testbed->awkward;
  TRY(runner_open(testbed->runner));
  testbed->copy_gbytes_per_s = testbed->remote.copy_gbytes_per_s;
  return LATUNE_OK;
}

static struct call call_on(const struct user_kernel *kernel, const struct testbed *testbed,
                           const latune_argument *arguments) {
  struct call call = user_kernel_call(kernel, arguments, testbed->reach.list.count);
  call.described = &testbed->reach.list;
  return call;
}

/* With no program's arguments, the described ones are made. */
static latune_status bind_copies(struct user_kernel *kernel, const struct testbed_request *request,
                                 struct testbed *testbed) {
  const struct image *image = request->arguments ? NULL : &testbed->image;
  const struct argument_list *list = &testbed->reach.list;
  if (image) TRY(image_generate(&kernel->problem, list, request->seed, &testbed->image));
  TRY(copies_make(kernel->tunable.device, list, image, image ? NULL : testbed->reach.arguments,
                  &testbed->copies));
  binding_make(call_on(kernel, testbed, testbed->copies.arguments), terms_of(kernel, testbed),
               &testbed->copies, image, &testbed->binding);
  return LATUNE_OK;
}

/* An interpreter's own copies may be changed at will, and on the CPU it catches its own faults. */
static latune_status bind_given(struct user_kernel *kernel, const struct testbed_request *request,
                                struct testbed *testbed) {
  const bool are_copies = kernel->problem.flags & LATUNE_OWN_COPIES;
  struct trial_terms terms = terms_of(kernel, testbed);
  if (testbed->reach.list.count > request->list->count)
    return FAIL(LATUNE_ERROR_CHECK, "it would have to be tried in place, and its pointers lead to "
                                    "memory that is no argument; list that, with LATUNE_REACHED");
  terms.traits.watches_edges = !(kernel->problem.flags & LATUNE_NO_MARGINS);
  terms.traits.survives_faults = are_copies && !device_is_gpu(kernel->tunable.device);
  terms.owns_arguments = are_copies;
  binding_make(call_on(kernel, testbed, request->arguments), terms, NULL, NULL, &testbed->binding);
  return LATUNE_OK;
}

static latune_status open_here(struct user_kernel *kernel, const struct testbed_request *request,
                               struct testbed *testbed) {
  struct device *device = kernel->tunable.device;
  testbed->device = device;
  passes_precompile(device);
  if (request->settings.wants_bandwidth) TRY(copy_bandwidth(device, &testbed->copy_gbytes_per_s));
  if (request->counters) TRY(counters_open(device, request->counters, &testbed->counters));
  TRY(timer_open(device, request->settings.cold, &testbed->timer));
  local_runner_make(&kernel->tunable, &testbed->binding.rig, &testbed->timer, &testbed->counters,
                    request->settings.host_snapshot, &testbed->local);
  testbed->runner = &testbed->local.runner;
  return runner_open(testbed->runner);
}

/* Closes all but what the call reaches, so that another way can be tried. */
static latune_status clear(struct testbed *testbed, latune_status status) {
  if (testbed->runner) status = testbed->runner->methods->close(testbed->runner, status);
  status = awkward_close(&testbed->awkward, status);
  if (testbed->device && !testbed->device->abandoned) device_unload_trials(testbed->device, NULL);
  testbed->runner = NULL, testbed->device = NULL;
  timer_close(&testbed->timer);
  counters_close(&testbed->counters);
  copies_free(&testbed->copies);
  image_free(&testbed->image);
  return status;
}

static latune_status open_on_copies(struct user_kernel *kernel,
                                    const struct testbed_request *request, struct testbed *testbed,
                                    bool *needs_place) {
  const bool is_callback = request->arguments && !kernel->tunable.methods->is_portable;
  latune_status status = LATUNE_OK;
  *needs_place = request->arguments && (kernel->problem.flags & LATUNE_OWN_COPIES ||
                                        (is_callback && testbed->reach.host_reaches));
  if (!*needs_place) status = bind_copies(kernel, request, testbed);
  if (!*needs_place && status == LATUNE_OK && is_callback)
    status = callback_ignores_copies(&kernel->tunable, &testbed->binding.rig, request->arguments,
                                     needs_place);
  if (!*needs_place && status == LATUNE_OK) status = open_here(kernel, request, testbed);
  *needs_place |= request->arguments && status == LATUNE_ERROR_MEMORY;
  return *needs_place ? clear(testbed, LATUNE_OK) : status;
}

/* A worker may find the device full or taken, and cannot load code that calls the program's own
 * functions. A default that faults there may be following a pointer that nothing has found. */
static latune_status try_worker(struct user_kernel *kernel, const struct testbed_request *request,
                                struct testbed *testbed, bool *is_over) {
  const latune_status status = open_in_worker(kernel, request, testbed);
  *is_over =
      !request->arguments || (status != LATUNE_ERROR_MEMORY && status != LATUNE_ERROR_UNAVAILABLE &&
                              status != LATUNE_ERROR_COMPILE);
  if (request->arguments && status == LATUNE_ERROR_LAUNCH) {
    clear(testbed, status);
    return FAIL(LATUNE_ERROR_CHECK,
                "on copies of its arguments %s; if it reaches memory that is not among them, list "
                "that with LATUNE_REACHED",
                error_message());
  }
  if (*is_over) return status;
  log_line(&kernel->tunable.device->logger, LATUNE_LOG_INFO,
           "trying %s in this process, since in a worker: %s", kernel->problem.name,
           error_message());
  clear(testbed, status);
  worker_stop(request->worker); /* which frees its share of the device */
  return LATUNE_OK;
}

static latune_status open_somewhere(struct user_kernel *kernel,
                                    const struct testbed_request *request,
                                    struct testbed *testbed) {
  const bool is_remote = kernel->tunable.methods->is_portable && !request->stays_here;
  const struct call call = {kernel->tunable.device, kernel->problem.name, &testbed->typed,
                            request->arguments, .count = request->list->count};
  const bool follows = request->arguments && !(kernel->problem.flags & LATUNE_OWN_COPIES);
  bool is_over = false, needs_place;
  TRY(follows ? call_find_reach(&call, is_remote, &testbed->reach)
              : arguments_copy(&testbed->typed, &testbed->reach.list));
  if (is_remote) TRY(try_worker(kernel, request, testbed, &is_over));
  if (is_over) return LATUNE_OK;
  if (is_remote) arguments_free(&testbed->reach.list);
  if (is_remote) TRY(call_find_reach(&call, false, &testbed->reach));
  TRY(open_on_copies(kernel, request, testbed, &needs_place));
  if (!needs_place) return LATUNE_OK;
  TRY(bind_given(kernel, request, testbed));
  return open_here(kernel, request, testbed);
}

/* In Kernel Tuner's own problems, a C function returns its time. */
static latune_status consult_compiler(struct user_kernel *kernel,
                                      const struct testbed_request *request,
                                      struct testbed *testbed) {
  struct candidate present;
  TRY(arguments_copy(request->list, &testbed->typed));
  TRY(tunable_candidate(&kernel->tunable, kernel->tunable.default_point, &present));
  if (!present.binary) return LATUNE_OK;
  arguments_take_types(&testbed->typed, present.binary);
  if (request->arguments || !kernel->problem.kernel_tuner) testbed->result = present.binary->result;
  if (!present.binary->unfilled) return LATUNE_OK;
  return FAIL(
      LATUNE_ERROR_CHECK,
      "the reference proves nothing: the kernel reads the __constant__ variable %s, which "
      "nothing fills; add the argument symbol:NAME:TYPE:COUNT for it, with :fill=0 if zeros "
      "are meant",
      present.binary->unfilled);
}

static latune_status consult_expecter(const struct problem *problem, struct argument_list *list) {
  for (size_t i = 0; problem->expecter && i < list->count; i++) {
    struct argument *argument = &list->items[i];
    if (!argument->is_programs || !(argument->role & LATUNE_OUT) ||
        argument->comparison == COMPARE_NOTHING)
      continue;
    argument->expected.memory = problem->expecter(i, problem->user_data);
    if (!argument->expected.memory) return FAIL_STOPPED();
    argument->expected.kind = CONTENT_MEMORY;
  }
  return LATUNE_OK;
}

latune_status testbed_open(struct user_kernel *kernel, const struct testbed_request *request,
                           struct testbed *testbed) {
  memset(testbed, 0, sizeof *testbed);
  testbed->copy_gbytes_per_s = NAN;
  TRY(consult_compiler(kernel, request, testbed));
  TRY(consult_expecter(&kernel->problem, &testbed->typed));
  const latune_status status = open_somewhere(kernel, request, testbed);
  testbed->refusal = testbed->runner ? testbed->runner->refusal : REFUSAL_FOR_GOOD;
  return status;
}

latune_status testbed_close(struct testbed *testbed, latune_status status) {
  status = clear(testbed, status);
  arguments_free(&testbed->reach.list);
  arguments_free(&testbed->typed);
  return status;
}
