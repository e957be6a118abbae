/* Tuning a list of cases into a database. */
#pragma once

#include "db/db.h"
#include "kernels/selection.h"
#include "tuner/builtin.h"
#include "tuner/tune.h"

struct sweep_request {
  struct case_list cases;
  struct launch_choices choices;
  struct tune_settings tuning;
  struct words metrics;
  bool metrics_for_all, cold, retune, transfer;
};

struct sweep_job {
  struct kernel_case c;
  struct key key;
  bool finished; /* the database has a run that searched at least as much */
  size_t memory_bytes;
  double seconds; /* a rough estimate */
};

struct sweep {
  struct device *device;
  const struct sweep_request *request;
  struct sweep_job *jobs;
  size_t job_count;
  struct timer timer;
  struct counters counters;
  double copy_gbytes_per_s;
  /* Called once a fault is stored, with the error message set. It need not return. May be unset. */
  struct fault_handler after_fault;
};

/* Lists the jobs and measures the device. Whatever the result, sweep_close must follow. */
latune_status sweep_open(struct device *device, const struct sweep_request *request,
                         struct sweep *sweep);
void sweep_close(struct sweep *sweep);

/* Fails if some job cannot fit in the device's memory. */
latune_status sweep_check_memory(const struct sweep *sweep);

/* Marks the jobs that need not be done again. */
latune_status sweep_find_finished(struct sweep *sweep, struct db *db);

/* Compiles, in parallel, all that the unfinished jobs need. */
latune_status sweep_compile(struct sweep *sweep);

/* Tunes one job and commits it. The caller frees `run`, whatever the result. */
latune_status sweep_tune(struct sweep *sweep, const struct sweep_job *job, struct db *db,
                         struct progress progress, struct run *run);

/* The same two steps for any tunable that is bound to its buffers. */
latune_status sweep_is_finished(const struct sweep *sweep, const struct tunable *tunable,
                                struct db *db, bool *finished);
latune_status sweep_tune_tunable(struct sweep *sweep, struct tunable *tunable, struct db *db,
                                 struct progress progress, struct run *run);
