#include "tuner/problem/testbed.h"

#include "tuner/measure/bandwidth.h"

static latune_status open_in_worker(struct user_kernel *kernel,
                                    const struct testbed_request *request,
                                    struct testbed *testbed) {
  struct device *device = kernel->pool.device;
  TRY(worker_warm_up(request->worker, device));
  TRY(request->arguments
          ? image_capture(&kernel->problem, device, request->arguments, &testbed->image)
          : image_generate(&kernel->problem, request->seed, &testbed->image));
  worker_runner_make(kernel, request->worker, &testbed->image, request->settings, request->counters,
                     &testbed->remote);
  testbed->runner = &testbed->remote.runner;
  TRY(testbed->runner->methods->open(testbed->runner));
  testbed->copy_gbytes_per_s = testbed->remote.copy_gbytes_per_s;
  return LATUNE_OK;
}

/* A callback with no program's arguments gets the described ones, as private copies. */
static latune_status attach_here(struct user_kernel *kernel, const struct testbed_request *request,
                                 struct testbed *testbed) {
  if (request->arguments) return binding_attach(&kernel->binding, request->arguments, NULL, NULL);
  TRY(image_generate(&kernel->problem, request->seed, &testbed->image));
  TRY(private_buffers_make(kernel->pool.device, &kernel->problem, &testbed->image,
                           &testbed->buffers));
  return binding_attach(&kernel->binding, testbed->buffers.arguments, testbed->image.memory,
                        &testbed->buffers.bands);
}

static latune_status open_here(struct user_kernel *kernel, const struct testbed_request *request,
                               struct testbed *testbed) {
  struct device *device = kernel->pool.device;
  if (request->settings.wants_bandwidth) TRY(copy_bandwidth(device, &testbed->copy_gbytes_per_s));
  TRY(attach_here(kernel, request, testbed));
  if (request->counters) TRY(counters_open(device, request->counters, &testbed->counters));
  TRY(timer_open(device, request->settings.cold, &testbed->timer));
  local_runner_make(&kernel->binding.tunable, &testbed->timer, &testbed->counters,
                    request->settings.host_snapshot, &testbed->local);
  testbed->runner = &testbed->local.runner;
  return testbed->runner->methods->open(testbed->runner);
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
  if (kernel->problem.launcher || (request->arguments && !request->movable))
    return open_here(kernel, request, testbed);
  const latune_status status = open_in_worker(kernel, request, testbed);
  if (!request->arguments || !may_work_in_place(status)) return status;
  log_line(&kernel->pool.device->logger, LATUNE_LOG_INFO,
           "trying %s in place, since in a worker: %s", kernel->problem.source.name,
           error_message());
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
  private_buffers_free(&testbed->buffers);
  image_free(&testbed->image);
  return status;
}
