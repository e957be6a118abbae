#include "tuner/problem/trial_site.h"

#include "tuner/measure/bandwidth.h"

static latune_status open_in_worker(struct user_kernel *kernel, const struct site_request *request,
                                    struct trial_site *site) {
  struct device *device = kernel->pool.device;
  TRY(worker_warm_up(request->worker, device));
  TRY(request->arguments ? image_capture(&kernel->problem, device, request->arguments, &site->image)
                         : image_generate(&kernel->problem, request->seed, &site->image));
  worker_runner_make(kernel, request->worker, &site->image, request->settings, request->counters,
                     &site->remote);
  site->runner = &site->remote.runner;
  TRY(site->runner->methods->open(site->runner));
  site->copy_gbytes_per_s = site->remote.copy_gbytes_per_s;
  return LATUNE_OK;
}

/* A callback with no program's arguments gets the described ones, as private copies. */
static latune_status attach_here(struct user_kernel *kernel, const struct site_request *request,
                                 struct trial_site *site) {
  if (request->arguments) return binding_attach(&kernel->binding, request->arguments, NULL, NULL);
  TRY(image_generate(&kernel->problem, request->seed, &site->image));
  TRY(private_buffers_make(kernel->pool.device, &kernel->problem, &site->image, &site->buffers));
  return binding_attach(&kernel->binding, site->buffers.arguments, site->image.memory,
                        &site->buffers.bands);
}

static latune_status open_here(struct user_kernel *kernel, const struct site_request *request,
                               struct trial_site *site) {
  struct device *device = kernel->pool.device;
  if (request->settings.wants_bandwidth) TRY(copy_bandwidth(device, &site->copy_gbytes_per_s));
  TRY(attach_here(kernel, request, site));
  if (request->counters) TRY(counters_open(device, request->counters, &site->counters));
  TRY(timer_open(device, request->settings.cold, &site->timer));
  local_runner_make(&kernel->binding.tunable, &site->timer, &site->counters,
                    request->settings.host_snapshot, &site->local);
  site->runner = &site->local.runner;
  return site->runner->methods->open(site->runner);
}

/* A worker may find the device full or taken, and a default that follows pointers inside its
 * buffers, or calls the program's own functions, fails there although it works in the program. */
static bool may_work_in_place(latune_status status) {
  return status == LATUNE_ERROR_MEMORY || status == LATUNE_ERROR_UNAVAILABLE ||
         status == LATUNE_ERROR_LAUNCH || status == LATUNE_ERROR_COMPILE;
}

latune_status trial_site_open(struct user_kernel *kernel, const struct site_request *request,
                              struct trial_site *site) {
  *site = (struct trial_site){.copy_gbytes_per_s = NAN};
  if (kernel->problem.launcher || (request->arguments && !request->movable))
    return open_here(kernel, request, site);
  const latune_status status = open_in_worker(kernel, request, site);
  if (!request->arguments || !may_work_in_place(status)) return status;
  log_line(&kernel->pool.device->logger, LATUNE_LOG_INFO,
           "trying %s in place, since in a worker: %s", kernel->problem.source.name,
           error_message());
  trial_site_close(site, status);
  worker_stop(request->worker); /* which frees its share of the device */
  *site = (struct trial_site){.copy_gbytes_per_s = NAN};
  return open_here(kernel, request, site);
}

latune_status trial_site_close(struct trial_site *site, latune_status status) {
  if (site->runner) status = site->runner->methods->close(site->runner, status);
  site->runner = NULL;
  timer_close(&site->timer);
  counters_close(&site->counters);
  private_buffers_free(&site->buffers);
  image_free(&site->image);
  return status;
}
