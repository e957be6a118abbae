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

latune_status cuda_describe_compiler(int arch, char *text, size_t bytes) {
  (void)text, (void)bytes;
  return cuda_compile_offline(arch, NULL, 0);
}

latune_status cuda_compile_offline(int arch, const struct program *programs, size_t count) {
  (void)programs, (void)count;
  return FAIL(LATUNE_ERROR_UNAVAILABLE,
              "cannot compile for sm_%d: this latune was built without the CUDA toolkit", arch);
}
