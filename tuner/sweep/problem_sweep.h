/* A sweep of a user's problem. */
#pragma once

#include "tuner/sweep/shard.h"
#include "tuner/sweep/sweep.h"
#include "tuner/tune/testbed.h"

struct problem_sweep {
  struct user_kernel *kernel;
  struct sweep_settings settings;
  struct testbed_request testbed; /* the sweep fills in its settings and counters */
  const char *database;           /* NULL to store nothing */
  struct shard shard;
  double copy_gbytes_per_s; /* of the device, if it is known already; else 0 */
};

/* Gives a stored run if that searched as much, and else tunes and stores a new one. A problem that
 * is refused creates no database. The caller frees the result, whatever the status. */
latune_status problem_sweep_run(const struct problem_sweep *sweep, struct sweep_result *result);
