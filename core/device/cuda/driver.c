#include "core/device/cuda/driver.h"

#include "core/device/cuda/library.h"

#include <dlfcn.h>

/* Asking for CUDA 12.0's entry points lets a binary built with a newer toolkit use older drivers.
 */
enum { DRIVER_API_VERSION = 12000 };

static const struct library_symbol symbols[] = {
#define X(name, version) {"cu" #name, offsetof(struct driver, name)},
    DRIVER_FUNCTIONS(X)
#undef X
};

latune_status driver_load(struct driver *driver) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "no NVIDIA driver (libcuda.so.1) is installed");
  PFN_cuGetProcAddress_v12000 find =
      (PFN_cuGetProcAddress_v12000)dlsym(library, "cuGetProcAddress_v2");
  for (size_t i = 0; i < COUNT_OF(symbols); i++) {
    void **slot = (void **)((char *)driver + symbols[i].offset);
    if (!find ||
        find(symbols[i].name, slot, DRIVER_API_VERSION, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL) !=
            CUDA_SUCCESS ||
        !*slot)
      return FAIL(LATUNE_ERROR_UNAVAILABLE, "the NVIDIA driver is older than CUDA 12.0");
  }
  if (!find || find("cuFuncGetParamInfo", (void **)&driver->FuncGetParamInfo, 12040,
                    CU_GET_PROC_ADDRESS_DEFAULT, NULL) != CUDA_SUCCESS)
    driver->FuncGetParamInfo = NULL;
  return driver_status(driver, driver->Init(0), "starting the driver") == LATUNE_OK
             ? LATUNE_OK
             : LATUNE_ERROR_UNAVAILABLE;
}

latune_status driver_failure(const struct driver *driver, CUresult result, const char *action) {
  const char *text = NULL;
  driver->GetErrorString(result, &text);
  return FAIL(result == CUDA_ERROR_OUT_OF_MEMORY ? LATUNE_ERROR_MEMORY : LATUNE_ERROR_DEVICE,
              "CUDA error %d while %s: %s", (int)result, action, text ? text : "unknown error");
}
