/* The functions of the driver and of CUPTI that the capture library calls. */
#pragma once

#include "core/base/basics.h"

#include <cupti.h>

#define DRIVER_CALLS(X)                                                                            \
  X(cuGetErrorString)                                                                              \
  X(cuCtxGetDevice)                                                                                \
  X(cuCtxRecordEvent)                                                                              \
  X(cuDeviceGetName)                                                                               \
  X(cuEventCreate)                                                                                 \
  X(cuEventDestroy)                                                                                \
  X(cuEventQuery)                                                                                  \
  X(cuFuncGetAttribute)                                                                            \
  X(cuFuncGetModule)                                                                               \
  X(cuFuncGetParamInfo)                                                                            \
  X(cuKernelGetFunction)                                                                           \
  X(cuLaunchKernel)                                                                                \
  X(cuLibraryGetKernel)                                                                            \
  X(cuLibraryLoadData)                                                                             \
  X(cuMemcpy)                                                                                      \
  X(cuMemcpyDtoH)                                                                                  \
  X(cuMemGetAddressRange)                                                                          \
  X(cuMemHostRegister)                                                                             \
  X(cuModuleGetGlobal)                                                                             \
  X(cuPointerGetAttribute)                                                                         \
  X(cuStreamIsCapturing)                                                                           \
  X(cuStreamSynchronize)

#define CUPTI_CALLS(X)                                                                             \
  X(cuptiGetResultString)                                                                          \
  X(cuptiSubscribe)                                                                                \
  X(cuptiEnableCallback)                                                                           \
  X(cuptiActivityEnable)                                                                           \
  X(cuptiActivityFlushAll)                                                                         \
  X(cuptiActivityGetNextRecord)                                                                    \
  X(cuptiActivityRegisterCallbacks)

extern struct calls {
#define X(name) __typeof__(name) *(name);
  DRIVER_CALLS(X)
  CUPTI_CALLS(X)
#undef X
} calls;

latune_status calls_load(void);

/* Each turns a result into a status. */
latune_status driver_said(CUresult result);
latune_status cupti_said(CUptiResult result);
