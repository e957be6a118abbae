/* Trials in this process, on the buffers that the tunable is bound to. */
#pragma once

#include "tuner/measure/counters.h"
#include "tuner/measure/guards.h"
#include "tuner/measure/nvml.h"
#include "tuner/measure/reference.h"
#include "tuner/measure/runner.h"
#include "tuner/measure/snapshot.h"
#include "tuner/measure/timer.h"

struct local_runner {
  struct runner runner;
  struct timer *timer;
  struct counters *counters;
  struct nvml nvml; /* opened at the first metering */
  bool host_snapshot;
  struct snapshot snapshot;
  struct guards guards;
  struct reference reference;
  enum second_start second_starts[MAX_WRITTEN]; /* of the buffers that do start as zeros */
  struct reference second_reference;
  bool doubts_default; /* it runs from a start that no call gave, so its overruns are undone too */
  const struct function *launched[16]; /* the latest functions to have had a first launch */
  size_t launched_count;
};

/* `counters` may be NULL. With `host_snapshot` the buffers are saved as on a full device. */
void local_runner_make(const struct tunable *tunable, struct timer *timer,
                       struct counters *counters, bool host_snapshot, struct local_runner *local);

/* The runner's `close`, which a zeroed one allows too. An overdue launch gets its deadline once
 * more, after which the device is abandoned. */
latune_status local_runner_close(struct local_runner *local, latune_status status);
