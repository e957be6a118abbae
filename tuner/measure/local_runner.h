/* Trials of a tunable in this process. */
#pragma once

#include "tuner/measure/runner.h"

struct local_runner {
  struct runner runner;
  struct tester tester;
};

/* `counters` may be NULL. With `host_snapshot` the buffers are saved as on a full device. */
void local_runner_make(struct tunable *tunable, const struct rig *rig, struct timer *timer,
                       struct counters *counters, bool host_snapshot, struct local_runner *local);
