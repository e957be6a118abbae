#include "tuner/measure/bandwidth.h"

#include "core/base/statistics.h"

latune_status copy_bandwidth(struct device *device, double *gbytes_per_s) {
  latune_status status;
  const struct device_backend *backend = device->backend;
  const size_t wanted = (size_t)(device_is_gpu(device) ? 2048 : 64) << 20;
  const size_t bytes = MIN(wanted, backend->free_bytes(device) / 4 >> 20 << 20);
  char *memory = NULL;
  double times_us[7];
  CHECK(backend->allocate(device, 2 * bytes, (void **)&memory));
  CHECK(backend->fill(device, memory, 0x5a, 2 * bytes));
  for (size_t i = 0; i < COUNT_OF(times_us); i++) {
    CHECK(backend->copy(device, memory, memory + bytes, bytes)); /* keeps the queue ahead */
    CHECK(backend->mark(device, 0));
    CHECK(backend->copy(device, memory + bytes, memory, bytes));
    CHECK(backend->mark(device, 1));
    CHECK(backend->elapsed(device, &times_us[i]));
  }
  *gbytes_per_s = 2e-3 * (double)bytes / summarize(times_us, COUNT_OF(times_us)).median;
done:
  backend->release(device, memory);
  return status;
}
