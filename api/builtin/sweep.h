/* Tuning a list of built-in cases into a database. */
#pragma once

#include "core/types/launch_space.h"
#include "kernels/selection.h"
#include "tuner/measure/counters.h"
#include "tuner/measure/timer.h"
#include "tuner/sweep/shard.h"
#include "tuner/sweep/sweep.h"

struct builtin_request {
  struct case_list cases;
  struct launch_choices choices;
  struct sweep_settings settings;
  char *objective; /* normalised */
};

struct case_job {
  struct operation_case c;
  struct key key;
  bool finished;               /* the database has a run that searched at least as much */
  size_t points, memory_bytes; /* the points before those that cannot launch are left out */
  double seconds;              /* a rough estimate */
};

struct builtin_sweep {
  struct device *device;
  const struct builtin_request *request;
  struct case_job *jobs;
  size_t job_count;
  struct timer timer;
  struct counters counters;
  double copy_gbytes_per_s;
};

/* Keeps only this shard's cases, in their order. */
latune_status builtin_request_shard(struct builtin_request *request, const struct shard *shard);
void builtin_request_free(struct builtin_request *request);

/* Lists the jobs and measures the device. Whatever the result, builtin_sweep_close must follow. */
latune_status builtin_sweep_open(struct device *device, const struct builtin_request *request,
                                 struct builtin_sweep *sweep);
void builtin_sweep_close(struct builtin_sweep *sweep);

/* Fails if some job cannot fit in the device's memory. */
latune_status builtin_sweep_check_memory(const struct builtin_sweep *sweep);

/* Marks the jobs that need not be done again. */
latune_status builtin_sweep_find_finished(struct builtin_sweep *sweep, struct db *db);

/* Compiles, in parallel, all that the unfinished jobs need. */
latune_status builtin_sweep_compile(struct builtin_sweep *sweep);

/* Tunes one job and commits it. The caller frees the result, whatever the status. */
latune_status builtin_sweep_tune(struct builtin_sweep *sweep, const struct case_job *job,
                                 struct db *db, struct progress progress,
                                 struct sweep_result *result);
