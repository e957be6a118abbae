/* The few readings of NVML that a meter needs. NVML comes with the driver and is loaded at run
 * time; $LATUNE_NVML names another library. Nothing here changes a setting. */
#pragma once

#include "core/device/device.h"

/* Zero is a valid one to close. */
struct nvml {
  int (*init)(void);
  int (*shutdown)(void);
  const char *(*error_string)(int result);
  int (*find)(const char *uuid, void **card);
  int (*energy)(void *card, unsigned long long *millijoules);
  int (*clock)(void *card, int domain, unsigned *mhz);
  int (*temperature)(void *card, int sensor, unsigned *celsius);
  int (*throttle_reasons)(void *card, unsigned long long *reasons);
  void *card; /* NULL unless it is open */
};

/* Finds the device by its UUID. Where its energy cannot be read, this is LATUNE_ERROR_UNAVAILABLE.
 */
latune_status nvml_open(const struct device *device, struct nvml *nvml);
void nvml_close(struct nvml *nvml);

/* The energy that the whole card has used so far; NaN if the reading fails. */
double nvml_joules(const struct nvml *nvml);

/* The memory's clock; NaN likewise. */
double nvml_memory_mhz(const struct nvml *nvml);

/* What cannot be read is NaN. */
struct card_state {
  double clock_mhz, celsius;
  bool throttled;
};
struct card_state nvml_state(const struct nvml *nvml);
