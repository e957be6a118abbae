#include "tuner/measure/nvml.h"

#include "core/base/library.h"

#include <math.h>

/* From nvml.h, which the toolkit may lack. The reasons are the power cap, and the slowdowns by the
 * hardware, for heat and by the power brake. */
enum {
  CLOCK_SM = 1,
  CLOCK_MEMORY = 2,
  SENSOR_GPU = 0,
  THROTTLE_REASONS = 0x4 | 0x8 | 0x20 | 0x40 | 0x80
};

static const struct library_symbol symbols[] = {
    {"nvmlInit_v2", offsetof(struct nvml, init)},
    {"nvmlShutdown", offsetof(struct nvml, shutdown)},
    {"nvmlErrorString", offsetof(struct nvml, error_string)},
    {"nvmlDeviceGetHandleByUUID", offsetof(struct nvml, find)},
    {"nvmlDeviceGetTotalEnergyConsumption", offsetof(struct nvml, energy)},
    {"nvmlDeviceGetClockInfo", offsetof(struct nvml, clock)},
    {"nvmlDeviceGetTemperature", offsetof(struct nvml, temperature)},
    {"nvmlDeviceGetCurrentClocksThrottleReasons", offsetof(struct nvml, throttle_reasons)}};

/* A MIG instance has a UUID of its own, which no card has, so it is never charged the whole card's
 * energy. */
static latune_status find_card(const struct device *device, struct nvml *nvml) {
  const char *path = getenv("LATUNE_NVML");
  unsigned long long unused;
  void *card;
  if (!(path && *path) && !device_is_gpu(device))
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "the CPU device has no meter");
  TRY(library_load_path(path && *path ? path : "libnvidia-ml.so.1", symbols, COUNT_OF(symbols),
                        nvml));
  int result = nvml->init();
  if (result) return FAIL(LATUNE_ERROR_UNAVAILABLE, "NVML says '%s'", nvml->error_string(result));
  result = nvml->find(device_is_gpu(device) ? device->uuid : "cpu", &card);
  if (!result) result = nvml->energy(card, &unused);
  if (!result) return nvml->card = card, LATUNE_OK;
  error_format("NVML says '%s', as it does under MIG and for cards with no meter",
               nvml->error_string(result));
  nvml->shutdown();
  return LATUNE_ERROR_UNAVAILABLE;
}

latune_status nvml_open(const struct device *device, struct nvml *nvml) {
  *nvml = (struct nvml){0};
  const latune_status status = find_card(device, nvml);
  return status == LATUNE_OK ? status
                             : FAIL(status, "energy cannot be measured here: %s", error_message());
}

void nvml_close(struct nvml *nvml) {
  if (nvml->card) nvml->shutdown();
  nvml->card = NULL;
}

double nvml_joules(const struct nvml *nvml) {
  unsigned long long millijoules;
  return nvml->energy(nvml->card, &millijoules) ? NAN : 1e-3 * (double)millijoules;
}

double nvml_memory_mhz(const struct nvml *nvml) {
  unsigned mhz;
  return nvml->clock(nvml->card, CLOCK_MEMORY, &mhz) ? NAN : (double)mhz;
}

struct card_state nvml_state(const struct nvml *nvml) {
  struct card_state state = {NAN, NAN, false};
  unsigned long long reasons;
  unsigned number;
  if (!nvml->clock(nvml->card, CLOCK_SM, &number)) state.clock_mhz = number;
  if (!nvml->temperature(nvml->card, SENSOR_GPU, &number)) state.celsius = number;
  if (!nvml->throttle_reasons(nvml->card, &reasons)) state.throttled = reasons & THROTTLE_REASONS;
  return state;
}
