#include "tuner/tune/testbed.h"

#include "core/problem/contents.h"
#include "tuner/measure/bandwidth.h"
#include <poll.h>

static struct trial_terms terms_of(const struct user_kernel *kernel) {
  const struct problem *problem = &kernel->problem;
  struct launch_traits traits = kernel->tunable.methods->traits;
  traits.untrusted = true;
  traits.one_at_a_time = !(problem->flags & LATUNE_REPEATABLE);
  traits.may_wait &= traits.one_at_a_time;
  traits.always_compares = problem->flags & LATUNE_ALWAYS_COMPARE;
  return (struct trial_terms){traits, problem->tolerance, problem->comparer, problem->user_data,
                              !(problem->flags & LATUNE_NO_MARGINS)};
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
  const struct worker_job job = {
      request->worker,   request->list,   &testbed->image, terms_of(kernel),
      request->settings, wait_for_worker, kernel};
  TRY(worker_warm_up(request->worker, device));
  TRY(request->arguments
          ? image_capture(request->list, device, request->arguments, &testbed->image)
          : image_generate(&kernel->problem, request->list, request->seed, &testbed->image));
  worker_runner_make(&kernel->tunable, job, request->counters, &testbed->remote);
  testbed->runner = &testbed->remote.runner;
  TRY(runner_open(testbed->runner));
  testbed->copy_gbytes_per_s = testbed->remote.copy_gbytes_per_s;
  return LATUNE_OK;
}

/* With no program's arguments, the described ones are made as private copies. */
static latune_status bind_here(struct user_kernel *kernel, const struct testbed_request *request,
                               struct testbed *testbed) {
  struct call call = user_kernel_call(kernel, request->arguments, request->list->count);
  call.described = request->list;
  if (request->arguments)
    return binding_open(call, terms_of(kernel), NULL, NULL, &testbed->binding);
  TRY(image_generate(&kernel->problem, request->list, request->seed, &testbed->image));
  TRY(private_buffers_make(call.device, request->list, &testbed->image, &testbed->buffers));
  call.arguments = testbed->buffers.arguments;
  return binding_open(call, terms_of(kernel), testbed->image.memory, &testbed->buffers.bands,
                      &testbed->binding);
}

static latune_status open_here(struct user_kernel *kernel, const struct testbed_request *request,
                               struct testbed *testbed) {
  struct device *device = kernel->tunable.device;
  if (request->settings.wants_bandwidth) TRY(copy_bandwidth(device, &testbed->copy_gbytes_per_s));
  TRY(bind_here(kernel, request, testbed));
  if (request->counters) TRY(counters_open(device, request->counters, &testbed->counters));
  TRY(timer_open(device, request->settings.cold, &testbed->timer));
  local_runner_make(&kernel->tunable, &testbed->binding.rig, &testbed->timer, &testbed->counters,
                    request->settings.host_snapshot, &testbed->local);
  testbed->runner = &testbed->local.runner;
  return runner_open(testbed->runner);
}

static latune_status require_constants(struct tunable *tunable) {
  struct candidate present;
  TRY(tunable_candidate(tunable, tunable->default_point, &present));
  if (!present.binary || !present.binary->unfilled) return LATUNE_OK;
  return FAIL(
      LATUNE_ERROR_CHECK,
      "the reference proves nothing: the kernel reads the __constant__ variable %s, which "
      "nothing fills; add the argument symbol:NAME:TYPE:COUNT for it, with :fill=0 if zeros "
      "are meant",
      present.binary->unfilled);
}

/* A worker may find the device full or taken, and a default that follows pointers inside its
 * buffers, or calls the program's own functions, fails there although it works in the program. */
static bool may_work_in_place(latune_status status) {
  return status == LATUNE_ERROR_MEMORY || status == LATUNE_ERROR_UNAVAILABLE ||
         status == LATUNE_ERROR_LAUNCH || status == LATUNE_ERROR_COMPILE;
}

latune_status testbed_open(struct user_kernel *kernel, const struct testbed_request *request,
                           struct testbed *testbed) {
  *testbed = (struct testbed){.copy_gbytes_per_s = NAN};
  TRY(require_constants(&kernel->tunable));
  if (!kernel->tunable.methods->is_portable || (request->arguments && !request->movable))
    return open_here(kernel, request, testbed);
  const latune_status status = open_in_worker(kernel, request, testbed);
  if (!request->arguments || !may_work_in_place(status)) return status;
  log_line(&kernel->pool.device->logger, LATUNE_LOG_INFO,
           "trying %s in place, since in a worker: %s", kernel->problem.name, error_message());
  testbed_close(testbed, status);
  worker_stop(request->worker); /* which frees its share of the device */
  *testbed = (struct testbed){.copy_gbytes_per_s = NAN};
  return open_here(kernel, request, testbed);
}

latune_status testbed_close(struct testbed *testbed, latune_status status) {
  if (testbed->runner) status = testbed->runner->methods->close(testbed->runner, status);
  testbed->runner = NULL;
  timer_close(&testbed->timer);
  counters_close(&testbed->counters);
  binding_close(&testbed->binding);
  private_buffers_free(&testbed->buffers);
  image_free(&testbed->image);
  return status;
}
