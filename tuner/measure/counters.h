/* Reads counters for a finished race, with launches of their own that are never timed. */
#pragma once

#include "tuner/measure/profiler.h"
#include "tuner/measure/race.h"

/* Zero reads nothing. */
struct counters {
  struct profiler *profiler;
  const struct words *names;
  bool for_all; /* else the finalists, and the line through the winner along the block size */
};

/* Opens the profiler. Where counters are not to be had this warns, and leaves `counters` zero. */
latune_status counters_open(struct device *device, const struct words *names, bool for_all,
                            struct counters *counters);
void counters_close(struct counters *counters);

/* Adds counters to the run. If they are refused this warns and closes `counters`, and succeeds. */
latune_status counters_read(struct counters *counters, struct rig *rig, struct progress progress,
                            struct run *run);
