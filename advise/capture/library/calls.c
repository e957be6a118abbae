#include "advise/capture/library/calls.h"

#include "core/device/cuda/library.h"

struct calls calls;

/* The driver's header gives some names a version, which X expands and this does not undo. */
#define SYMBOL(name) {#name, offsetof(struct calls, name)},
#define X(name) SYMBOL(name)
static const struct library_symbol driver_symbols[] = {DRIVER_CALLS(X)};
static const struct library_symbol cupti_symbols[] = {CUPTI_CALLS(X)};

latune_status calls_load(void) {
  if (library_load_path("libcuda.so.1", driver_symbols, COUNT_OF(driver_symbols), &calls) !=
      LATUNE_OK)
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "capturing needs a driver for CUDA 12.5 or later");
  return library_load_cupti(cupti_symbols, COUNT_OF(cupti_symbols), &calls);
}

latune_status driver_said(CUresult result) {
  const char *text = "unknown error";
  if (result == CUDA_SUCCESS) return LATUNE_OK;
  calls.cuGetErrorString(result, &text);
  return FAIL(LATUNE_ERROR_DEVICE, "the driver said: %s", text ? text : "unknown error");
}

latune_status cupti_said(CUptiResult result) {
  const char *text = "unknown error";
  if (result == CUPTI_SUCCESS) return LATUNE_OK;
  calls.cuptiGetResultString(result, &text);
  return FAIL(LATUNE_ERROR_UNAVAILABLE, "CUPTI gave %s; stop other profilers", text);
}
