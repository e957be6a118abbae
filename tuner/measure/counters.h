/* A device's hardware counters, where they are to be had. */
#pragma once

#include "core/base/words.h"
#include "tuner/measure/profiler.h"

/* Zero reads nothing. */
struct counters {
  struct device *device;
  struct profiler *profiler;
  const struct words *names;
};

/* Opens the profiler. Where counters are not to be had this warns, and leaves `counters` zero. */
latune_status counters_open(struct device *device, const struct words *names,
                            struct counters *counters);
void counters_close(struct counters *counters);

/* As profiler_measure. If the counters are refused, this warns and closes them. */
latune_status counters_measure(struct counters *counters, const struct profiled_ranges *ranges,
                               double *values);
