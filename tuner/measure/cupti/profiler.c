#include "tuner/measure/profiler.h"

#include "core/base/words.h"
#include "core/device/cuda/library.h"
#include "tuner/measure/cupti/selection.h"

#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <math.h>

#define CUPTI_FUNCTIONS(X)                                                                         \
  X(cuptiGetResultString)                                                                          \
  X(cuptiProfilerInitialize)                                                                       \
  X(cuptiDeviceGetChipName)                                                                        \
  X(cuptiProfilerGetCounterAvailability)                                                           \
  X(cuptiRangeProfilerEnable)                                                                      \
  X(cuptiRangeProfilerDisable)                                                                     \
  X(cuptiRangeProfilerGetCounterDataSize)                                                          \
  X(cuptiRangeProfilerCounterDataImageInitialize)                                                  \
  X(cuptiRangeProfilerSetConfig)                                                                   \
  X(cuptiRangeProfilerStart)                                                                       \
  X(cuptiRangeProfilerStop)                                                                        \
  X(cuptiRangeProfilerPushRange)                                                                   \
  X(cuptiRangeProfilerPopRange)                                                                    \
  X(cuptiRangeProfilerDecodeData)

struct profiler {
#define X(name) __typeof__(name) *(name);
  CUPTI_FUNCTIONS(X)
#undef X
  struct cupti_host host;
  struct device *device;
  const struct words *names;
  struct counter_selection selection;
  uint8_t *availability, *config;
  size_t config_bytes;
  CUpti_RangeProfiler_Object *session; /* only while measuring, so that timing is not affected */
};

static const struct library_symbol symbols[] = {
#define X(name) {#name, offsetof(struct profiler, name)},
    CUPTI_FUNCTIONS(X)
#undef X
#define X(name) {"cuptiProfilerHost" #name, offsetof(struct profiler, host.name)},
        CUPTI_HOST_FUNCTIONS(X)
#undef X
};

static latune_status cupti_status(const struct profiler *profiler, CUptiResult result,
                                  const char *call) {
  const char *text = "unknown error";
  if (result == CUPTI_SUCCESS) return LATUNE_OK;
  profiler->cuptiGetResultString(result, &text);
  return FAIL(LATUNE_ERROR_UNAVAILABLE, "%s gave %s; %s", call, text,
              result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES
                  ? "run as root, or have the nvidia module loaded with "
                    "NVreg_RestrictProfilingToAdminUsers=0"
                  : "stop other profilers, or use a machine that exposes its counters");
}

#define CUPTI(function, parameters)                                                                \
  cupti_status(profiler, profiler->function(parameters), #function)
#define HOST(call) cupti_status(profiler, call, "CUPTI's host interface")
#define PARAMETERS(type, ...)                                                                      \
  (CUpti_##type##_Params) { .structSize = CUpti_##type##_Params_STRUCT_SIZE, __VA_ARGS__ }
#define SESSION_PARAMETERS(type, ...)                                                              \
  PARAMETERS(RangeProfiler_##type, .pRangeProfilerObject = profiler->session, __VA_ARGS__)

static latune_status open_host(struct profiler *profiler) {
  CUpti_Device_GetChipName_Params chip =
      PARAMETERS(Device_GetChipName, .deviceIndex = (size_t)profiler->device->index);
  CUpti_Profiler_GetCounterAvailability_Params available =
      PARAMETERS(Profiler_GetCounterAvailability, .ctx = profiler->device->context);
  TRY(CUPTI(cuptiProfilerInitialize, &PARAMETERS(Profiler_Initialize, .pPriv = NULL)));
  TRY(CUPTI(cuptiDeviceGetChipName, &chip));
  TRY(CUPTI(cuptiProfilerGetCounterAvailability, &available));
  TRY(NEW(profiler->availability, available.counterAvailabilityImageSize));
  available.pCounterAvailabilityImage = profiler->availability;
  TRY(CUPTI(cuptiProfilerGetCounterAvailability, &available));
  profiler->host.chip = chip.pChipName, profiler->host.availability = profiler->availability;
  return HOST(cupti_host_open(&profiler->host));
}

static latune_status configure(struct profiler *profiler) {
  const struct counter_selection *selection = &profiler->selection;
  TRY(counters_select(&profiler->host, profiler->names, &profiler->selection));
  if (!selection->spellings.count)
    return FAIL(LATUNE_ERROR_UNAVAILABLE,
                "this GPU has none of them; choose others with --metrics");
  for (size_t i = 0; i < selection->missing.count; i++)
    log_line(&profiler->device->logger, LATUNE_LOG_WARNING, "this GPU has no counter %s",
             selection->missing.items[i]);
  TRY(HOST(cupti_host_config(&profiler->host, NULL, &profiler->config_bytes)));
  TRY(NEW(profiler->config, profiler->config_bytes));
  return HOST(cupti_host_config(&profiler->host, profiler->config, &profiler->config_bytes));
}

static latune_status begin_session(struct profiler *profiler) {
  CUpti_RangeProfiler_Enable_Params enable =
      PARAMETERS(RangeProfiler_Enable, .ctx = profiler->device->context);
  TRY(CUPTI(cuptiRangeProfilerEnable, &enable));
  profiler->session = enable.pRangeProfilerObject;
  return LATUNE_OK;
}

static void end_session(struct profiler *profiler) {
  if (profiler->session)
    profiler->cuptiRangeProfilerDisable(&SESSION_PARAMETERS(Disable, .pPriv = NULL));
  profiler->session = NULL;
}

latune_status profiler_open(struct device *device, const struct words *names,
                            struct profiler **profiler) {
  latune_status status;
  TRY(NEW(*profiler, 1));
  (*profiler)->device = device;
  (*profiler)->names = names;
  CHECK(library_load_cupti(symbols, COUNT_OF(symbols), *profiler));
  CHECK(open_host(*profiler));
  CHECK(configure(*profiler));
  CHECK(begin_session(*profiler)); /* a refusal may come only now */
  end_session(*profiler);
done:
  if (status != LATUNE_OK) profiler_close(*profiler), *profiler = NULL;
  return status;
}

void profiler_close(struct profiler *profiler) {
  if (!profiler) return;
  cupti_host_close(&profiler->host);
  counter_selection_free(&profiler->selection);
  free(profiler->availability);
  free(profiler->config);
  free(profiler);
}

static latune_status count_range(struct profiler *profiler, const struct profiled_ranges *ranges,
                                 size_t range) {
  char name[24];
  snprintf(name, sizeof name, "%zu", range);
  TRY(ranges->prepare(ranges->context, range));
  TRY(CUPTI(cuptiRangeProfilerPushRange, &SESSION_PARAMETERS(PushRange, .pRangeName = name)));
  const latune_status status = ranges->launch(ranges->context);
  TRY(CUPTI(cuptiRangeProfilerPopRange, &SESSION_PARAMETERS(PopRange, .pPriv = NULL)));
  return status;
}

static latune_status count_pass(struct profiler *profiler, const struct profiled_ranges *ranges,
                                bool *last) {
  latune_status status = LATUNE_OK;
  CUpti_RangeProfiler_Stop_Params stop = SESSION_PARAMETERS(Stop, .pPriv = NULL);
  TRY(CUPTI(cuptiRangeProfilerStart, &SESSION_PARAMETERS(Start, .pPriv = NULL)));
  for (size_t range = 0; range < ranges->count && status == LATUNE_OK; range++)
    status = count_range(profiler, ranges, range);
  const CUptiResult stopped = profiler->cuptiRangeProfilerStop(&stop);
  *last = stop.isAllPassSubmitted;
  return status != LATUNE_OK ? status : cupti_status(profiler, stopped, "cuptiRangeProfilerStop");
}

/* Moves a range's values from the front of `values` to their places, with NaN for those missing. */
static void spread(const struct profiler *profiler, double *values) {
  size_t left = profiler->selection.spellings.count;
  for (size_t i = profiler->names->count; i-- > 0;)
    values[i] = left && profiler->selection.places[left - 1] == i ? values[--left] : NAN;
}

latune_status profiler_measure(struct profiler *profiler, const struct profiled_ranges *ranges,
                               double *values) {
  latune_status status;
  const char **names = (const char **)profiler->selection.spellings.items;
  const size_t count = profiler->selection.spellings.count;
  uint8_t *data = NULL;
  TRY(begin_session(profiler));
  CUpti_RangeProfiler_DecodeData_Params decode = SESSION_PARAMETERS(DecodeData, .pPriv = NULL);
  CUpti_RangeProfiler_GetCounterDataSize_Params size = SESSION_PARAMETERS(
      GetCounterDataSize, .pMetricNames = names, .numMetrics = count,
      .maxNumOfRanges = ranges->count, .maxNumRangeTreeNodes = (uint32_t)ranges->count);
  CHECK(CUPTI(cuptiRangeProfilerGetCounterDataSize, &size));
  const size_t bytes = size.counterDataSize;
  CHECK(NEW(data, bytes));
  CHECK(CUPTI(cuptiRangeProfilerCounterDataImageInitialize,
              &SESSION_PARAMETERS(CounterDataImage_Initialize, .counterDataSize = bytes,
                                  .pCounterData = data)));
  CHECK(CUPTI(cuptiRangeProfilerSetConfig,
              &SESSION_PARAMETERS(SetConfig, .configSize = profiler->config_bytes,
                                  .pConfig = profiler->config, .counterDataImageSize = bytes,
                                  .pCounterDataImage = data, .range = CUPTI_UserRange,
                                  .replayMode = CUPTI_UserReplay, .maxRangesPerPass = ranges->count,
                                  .numNestingLevels = 1, .minNestingLevel = 1,
                                  .targetNestingLevel = 1)));
  for (bool last = false; !last;) CHECK(count_pass(profiler, ranges, &last));
  CHECK(CUPTI(cuptiRangeProfilerDecodeData, &decode));
  if (decode.numOfRangeDropped)
    CHECK(FAIL(LATUNE_ERROR_UNAVAILABLE, "CUPTI dropped %zu ranges; ask for fewer metrics",
               decode.numOfRangeDropped));
  for (size_t range = 0; range < ranges->count; range++, values += profiler->names->count) {
    CHECK(HOST(cupti_host_evaluate(&profiler->host, data, bytes, range, names, count, values)));
    spread(profiler, values);
  }
done:
  end_session(profiler);
  free(data);
  return status;
}
