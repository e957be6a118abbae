/* Trials in a worker process, on private copies of the data. A candidate that crashes or hangs
 * costs that worker, and the next trial gets another. */
#pragma once

#include "tuner/measure/runner.h"
#include "tuner/process/process.h"
#include "tuner/worker/protocol.h"

enum { MOST_LOADED = 256 };

/* All that it points to is borrowed, and has to outlive the runner. */
struct worker_job {
  struct worker *worker; /* which may be running or not, and is left idle */
  const struct argument_list *arguments;
  const struct image *image;
  struct trial_terms terms;
  struct session_settings settings;
  /* Waits a little for input on `file`, and does other work meanwhile. Its failure ends the wait.
   */
  latune_status (*wait)(void *context, int file, bool *readable);
  void *wait_context;
};

struct worker_runner {
  struct runner runner;
  struct worker_job job;
  bool in_session, is_restarting;
  size_t trials_in_session;
  uint64_t loaded[MOST_LOADED]; /* the hashes of the binaries that the worker has */
  size_t loaded_count;
  double copy_gbytes_per_s; /* NaN unless the settings asked for it */
};

/* `counters` may be NULL. */
void worker_runner_make(struct tunable *tunable, struct worker_job job,
                        const struct words *counters, struct worker_runner *remote);

/* Lets the worker start and open its device while other things are done. */
latune_status worker_warm_up(struct worker *worker, const struct device *device);
