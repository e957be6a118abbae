/* Trials of a user's source in a worker process, on private copies of its data. A candidate that
 * crashes or hangs costs that worker, and the next trial gets another. */
#pragma once

#include "core/base/words.h"
#include "tuner/problem/user_kernel.h"
#include "tuner/worker/protocol.h"

struct worker_runner {
  struct runner runner;
  struct user_kernel *kernel;
  struct worker *worker;
  const struct image *image;
  struct session_settings settings;
  const size_t *asked; /* the points of the request under way */
  size_t asked_count;
  bool in_session, is_restarting;
  size_t trials_in_session;
  double copy_gbytes_per_s; /* NaN unless the settings asked for it */
};

/* The worker may be running or not, and is left idle. `counters` may be NULL. */
void worker_runner_make(struct user_kernel *kernel, struct worker *worker,
                        const struct image *image, struct session_settings settings,
                        const struct words *counters, struct worker_runner *remote);

/* Lets the worker start and open its device while other things are done. */
latune_status worker_warm_up(struct worker *worker, const struct device *device);
