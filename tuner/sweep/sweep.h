/* Tuning one key thoroughly, into a database: going on from checkpoints, and timing earlier winners
 * again. */
#pragma once

#include "core/base/words.h"
#include "db/mode.h"
#include "tuner/tune/tune.h"

/* Long enough for any other process's commit. */

struct sweep_settings {
  struct tune_settings tuning;
  struct words metrics;
  bool cold, host_snapshot, retune, transfer;
  bool is_fleeting; /* the next sweep will have other data, so there are no checkpoints */
};

/* Zero is a valid one to free. */
struct sweep_result {
  struct run run;
  bool was_finished;   /* so the run is a stored one */
  bool resumed;        /* it went on from the checkpoints of an interrupted sweep */
  char *stored_params; /* the winner that programs get, if that is not this run's; else NULL */
};

void sweep_result_free(struct sweep_result *result);

struct sweep_job {
  struct runner *runner;
  double copy_gbytes_per_s;
  const struct run_list *checkpoints; /* to go on from */
  const char *id;                     /* for the run; NULL for a random one */
};

/* Tunes, and commits the run unless it skips the race. The caller frees the
 * result, whatever the status. */
latune_status sweep_key(const struct sweep_settings *settings, struct sweep_job job, struct db *db,
                        struct sweep_result *result);

/* Fills in a result's `stored_params`. */
latune_status sweep_compare_with_stored(struct db *db, struct sweep_result *result);
