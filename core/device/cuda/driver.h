/* The CUDA driver API, resolved at run time. */
#pragma once

#include "core/base/basics.h"

#include <cudaTypedefs.h>

/* Each function, with the version of its signature that CUDA 12.0 gives. */
#define DRIVER_FUNCTIONS(X)                                                                        \
  X(Init, 2000)                                                                                    \
  X(DriverGetVersion, 2020)                                                                        \
  X(GetErrorString, 6000)                                                                          \
  X(DeviceGet, 2000)                                                                               \
  X(DeviceGetCount, 2000)                                                                          \
  X(DeviceGetName, 2000)                                                                           \
  X(DeviceGetUuid, 11040)                                                                          \
  X(DeviceGetAttribute, 2000)                                                                      \
  X(DeviceTotalMem, 3020)                                                                          \
  X(DevicePrimaryCtxRetain, 7000)                                                                  \
  X(DevicePrimaryCtxRelease, 11000)                                                                \
  X(CtxGetCurrent, 4000)                                                                           \
  X(CtxGetDevice, 2000)                                                                            \
  X(CtxSynchronize, 2000)                                                                          \
  X(PointerGetAttribute, 4000)                                                                     \
  X(PointerGetAttributes, 7000)                                                                    \
  X(ThreadExchangeStreamCaptureMode, 10010)                                                        \
  X(CtxPushCurrent, 4000)                                                                          \
  X(CtxPopCurrent, 4000)                                                                           \
  X(MemAlloc, 3020)                                                                                \
  X(MemFree, 3020)                                                                                 \
  X(MemAddressReserve, 10020)                                                                      \
  X(MemAddressFree, 10020)                                                                         \
  X(MemCreate, 10020)                                                                              \
  X(MemExportToShareableHandle, 10020)                                                             \
  X(MemImportFromShareableHandle, 10020)                                                           \
  X(MemRelease, 10020)                                                                             \
  X(MemMap, 10020)                                                                                 \
  X(MemUnmap, 10020)                                                                               \
  X(MemSetAccess, 10020)                                                                           \
  X(MemGetAllocationGranularity, 10020)                                                            \
  X(ModuleGetGlobal, 3020)                                                                         \
  X(StreamGetCaptureInfo, 11030)                                                                   \
  X(MemGetInfo, 3020)                                                                              \
  X(MemHostAlloc, 2020)                                                                            \
  X(MemFreeHost, 2000)                                                                             \
  X(MemcpyAsync, 4000)                                                                             \
  X(MemsetD8Async, 3020)                                                                           \
  X(StreamCreate, 2000)                                                                            \
  X(StreamDestroy, 4000)                                                                           \
  X(StreamWaitEvent, 3020)                                                                         \
  X(StreamSynchronize, 2000)                                                                       \
  X(StreamQuery, 2000)                                                                             \
  X(StreamWaitValue32, 11070)                                                                      \
  X(EventCreate, 2000)                                                                             \
  X(EventDestroy, 4000)                                                                            \
  X(EventRecord, 2000)                                                                             \
  X(EventSynchronize, 2000)                                                                        \
  X(EventElapsedTime, 2000)                                                                        \
  X(ModuleLoadData, 2000)                                                                          \
  X(ModuleUnload, 2000)                                                                            \
  X(ModuleGetFunction, 2000)                                                                       \
  X(FuncGetAttribute, 2020)                                                                        \
  X(FuncSetAttribute, 9000)                                                                        \
  X(LaunchKernelEx, 11060)                                                                         \
  X(OccupancyMaxPotentialBlockSize, 6050)                                                          \
  X(OccupancyMaxActiveBlocksPerMultiprocessor, 6050)                                               \
  X(TensorMapEncodeTiled, 12000)                                                                   \
  X(TensorMapReplaceAddress, 12000)                                                                \
  X(TexObjectCreate, 5000)                                                                         \
  X(TexObjectDestroy, 5000)

struct driver {
#define X(name, version) PFN_cu##name##_v##version name;
  DRIVER_FUNCTIONS(X)
#undef X
  CUresult (*FuncGetParamInfo)(CUfunction, size_t index, size_t *offset,
                               size_t *bytes); /* or NULL */
};

/* Loads and initialises the driver. */
latune_status driver_load(struct driver *driver);

/* Turns a failed call's result into a status and a message that says what was being done. */
latune_status driver_failure(const struct driver *driver, CUresult result, const char *action);

static inline latune_status driver_status(const struct driver *driver, CUresult result,
                                          const char *action) {
  return result == CUDA_SUCCESS ? LATUNE_OK : driver_failure(driver, result, action);
}
