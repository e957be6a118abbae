#include "tuner/measure/cupti/host.h"

#include <cupti_profiler_host.h>

/* Declares `parameters` for a function, and calls that function with them. */
#define PARAMETERS(name)                                                                           \
  CUpti_Profiler_Host_##name##_Params parameters = {};                                             \
  parameters.structSize = CUpti_Profiler_Host_##name##_Params_STRUCT_SIZE;                         \
  parameters.pHostObject = static_cast<CUpti_Profiler_Host_Object *>(host->object)
#define CALL(name) reinterpret_cast<decltype(&cuptiProfilerHost##name)>(host->name)(&parameters)

CUptiResult cupti_host_open(cupti_host *host) {
  PARAMETERS(Initialize);
  parameters.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  parameters.pChipName = host->chip;
  parameters.pCounterAvailabilityImage = host->availability;
  const CUptiResult result = CALL(Initialize);
  host->object = parameters.pHostObject;
  return result;
}

void cupti_host_close(cupti_host *host) {
  PARAMETERS(Deinitialize);
  if (host->object) CALL(Deinitialize);
  host->object = nullptr;
}

CUptiResult cupti_host_add(cupti_host *host, const char *name) {
  PARAMETERS(ConfigAddMetrics);
  parameters.ppMetricNames = &name;
  parameters.numMetrics = 1;
  return CALL(ConfigAddMetrics);
}

CUptiResult cupti_host_config(cupti_host *host, uint8_t *image, size_t *bytes) {
  if (!image) {
    PARAMETERS(GetConfigImageSize);
    const CUptiResult result = CALL(GetConfigImageSize);
    *bytes = parameters.configImageSize;
    return result;
  }
  PARAMETERS(GetConfigImage);
  parameters.configImageSize = *bytes;
  parameters.pConfigImage = image;
  return CALL(GetConfigImage);
}

CUptiResult cupti_host_evaluate(cupti_host *host, const uint8_t *data, size_t bytes, size_t range,
                                const char **names, size_t count, double *values) {
  PARAMETERS(EvaluateToGpuValues);
  parameters.pCounterDataImage = data;
  parameters.counterDataImageSize = bytes;
  parameters.rangeIndex = range;
  parameters.ppMetricNames = names;
  parameters.numMetrics = count;
  parameters.pMetricValues = values;
  return CALL(EvaluateToGpuValues);
}
