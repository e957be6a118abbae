/* Hardware counters, from CUPTI's range profiler. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"
#include "core/device/device.h"

struct profiler;

/* Prepares to read the counters in `names`, which must outlive the profiler. An unknown name is
 * LATUNE_ERROR_ARGUMENT; a machine that has no counters or refuses them, LATUNE_ERROR_UNAVAILABLE.
 */
latune_status profiler_open(struct device *device, const struct words *names,
                            struct profiler **profiler);
void profiler_close(struct profiler *profiler);

/* The counters do not fit in one pass, so each range is prepared and launched several times. */
struct profiled_ranges {
  size_t count;
  latune_status (*prepare)(void *context, size_t range); /* not counted; must wait for its work */
  latune_status (*launch)(void *context);
  void *context;
};

/* Fills `values[range * names->count + name]`, with NaN for a counter that the GPU lacks. */
latune_status profiler_measure(struct profiler *profiler, const struct profiled_ranges *ranges,
                               double *values);
