/* Stands for the profiler in a build without CUPTI's headers. */
#include "core/base/words.h"
#include "tuner/measure/profiler.h"

static latune_status absent(void) {
  return FAIL(LATUNE_ERROR_UNAVAILABLE,
              "this latune was built without CUPTI; install CUDA 12.6 or later and build again");
}

latune_status profiler_open(struct device *device, const struct words *names,
                            struct profiler **profiler) {
  (void)device, (void)names;
  *profiler = NULL;
  return absent();
}

void profiler_close(struct profiler *profiler) { (void)profiler; }

latune_status profiler_measure(struct profiler *profiler, const struct profiled_ranges *ranges,
                               double *values) {
  (void)profiler, (void)ranges, (void)values;
  return absent();
}
