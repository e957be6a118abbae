/* Stands for the CUDA backend in a build without the toolkit. */
#include "core/device/device.h"

int cuda_device_count(void) {
  error_format("this latune was built without the CUDA toolkit");
  return 0;
}

int cuda_preferred_device(void) { return LATUNE_DEVICE_CPU; }

latune_status cuda_open(struct device *device) {
  return FAIL(LATUNE_ERROR_UNAVAILABLE,
              "there is no GPU %d: this latune was built without the CUDA toolkit; install it and "
              "build again, or use device cpu",
              device->index);
}
