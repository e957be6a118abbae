#include "tuner/measure/counters.h"

#include "core/device/metrics.h"

static void give_up(struct counters *counters) {
  log_line(&counters->device->logger, LATUNE_LOG_WARNING,
           "no counters are recorded: %s (--metrics none silences this)", error_message());
  counters_close(counters);
}

latune_status counters_open(struct device *device, const struct words *names,
                            struct counters *counters) {
  *counters = (struct counters){0};
  if (!names->count) return LATUNE_OK;
  if (!device_is_gpu(device)) {
    for (size_t i = 0; i < names->count; i++) TRY(metric_check_known(names->items[i]));
    return LATUNE_OK;
  }
  *counters = (struct counters){.device = device, .names = names};
  const latune_status status = profiler_open(device, names, &counters->profiler);
  if (status != LATUNE_ERROR_UNAVAILABLE) return status;
  give_up(counters);
  return LATUNE_OK;
}

void counters_close(struct counters *counters) {
  profiler_close(counters->profiler);
  *counters = (struct counters){0};
}

latune_status counters_measure(struct counters *counters, const struct profiled_ranges *ranges,
                               double *values) {
  const latune_status status = profiler_measure(counters->profiler, ranges, values);
  if (status == LATUNE_ERROR_UNAVAILABLE) give_up(counters);
  return status;
}
