/* CUPTI's host side: from counter names to a configuration, and from raw data to values. Its
 * header is C++, so this is a C face for it. */
#pragma once

#include <cupti_result.h>
#include <stddef.h>
#include <stdint.h>

#define CUPTI_HOST_FUNCTIONS(X)                                                                    \
  X(Initialize)                                                                                    \
  X(Deinitialize)                                                                                  \
  X(ConfigAddMetrics)                                                                              \
  X(GetConfigImageSize)                                                                            \
  X(GetConfigImage)                                                                                \
  X(EvaluateToGpuValues)

#ifdef __cplusplus
extern "C" {
#endif

/* The caller fills in the addresses of cuptiProfilerHostInitialize and the rest, and the chip. */
struct cupti_host {
#define X(name) void *name;
  CUPTI_HOST_FUNCTIONS(X)
#undef X
  const char *chip;
  const uint8_t *availability; /* NULL for all that the chip has */
  void *object;
};

CUptiResult cupti_host_open(struct cupti_host *host);
void cupti_host_close(struct cupti_host *host);
CUptiResult cupti_host_add(struct cupti_host *host, const char *name);

/* Gives the configuration's size if `image` is NULL, and else the configuration. */
CUptiResult cupti_host_config(struct cupti_host *host, uint8_t *image, size_t *bytes);

CUptiResult cupti_host_evaluate(struct cupti_host *host, const uint8_t *data, size_t bytes,
                                size_t range, const char **names, size_t count, double *values);

#ifdef __cplusplus
}
#endif
