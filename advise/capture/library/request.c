#include "advise/capture/library/request.h"

#include "core/device/device.h"

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_cu##name

const CUpti_CallbackId launch_calls[6] = {
    CALL(LaunchKernel),        CALL(LaunchKernel_ptsz),       CALL(LaunchKernelEx),
    CALL(LaunchKernelEx_ptsz), CALL(LaunchCooperativeKernel), CALL(LaunchCooperativeKernel_ptsz)};

/* All the structs that describe a launch have these members. */
#define SHAPE_OF(launch)                                                                           \
  .grid = {(launch)->gridDimX, (launch)->gridDimY, (launch)->gridDimZ},                            \
  .block = {(launch)->blockDimX, (launch)->blockDimY, (launch)->blockDimZ},                        \
  .shared_bytes = (launch)->sharedMemBytes, .stream = (launch)->hStream,                           \
  .carveout = CARVEOUT_AUTOMATIC

static const char *packed_in(void **extra) {
  for (; extra && *extra; extra += 2)
    if ((uintptr_t)*extra == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) return extra[1];
  return NULL;
}

static struct request read_extended(const cuLaunchKernelEx_params *arguments) {
  const CUlaunchConfig *config = arguments->config;
  if (!config) return (struct request){0};
  struct request request = {arguments->f, SHAPE_OF(config), .parameters = arguments->kernelParams,
                            .packed = packed_in(arguments->extra)};
  for (unsigned i = 0; config->attrs && i < config->numAttrs; i++) {
    const CUlaunchAttribute *attribute = &config->attrs[i];
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
      request.is_cooperative = attribute->value.cooperative;
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      memcpy(request.cluster, &attribute->value.clusterDim, sizeof request.cluster);
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
      request.carveout = (int)attribute->value.sharedMemCarveout;
  }
  return request;
}

static struct request read_any(CUpti_CallbackId call, const void *arguments) {
  const cuLaunchKernel_params *plain = arguments;
  const cuLaunchCooperativeKernel_params *cooperative = arguments;
  if (call == CALL(LaunchKernel) || call == CALL(LaunchKernel_ptsz))
    return (struct request){plain->f, SHAPE_OF(plain), .parameters = plain->kernelParams,
                            .packed = packed_in(plain->extra)};
  if (call == CALL(LaunchKernelEx) || call == CALL(LaunchKernelEx_ptsz))
    return read_extended(arguments);
  return (struct request){cooperative->f, SHAPE_OF(cooperative), .is_cooperative = true};
}

struct request request_read(CUpti_CallbackId call, const void *arguments) {
  struct request request = read_any(call, arguments);
  if (!request.stream && (call == CALL(LaunchKernel_ptsz) || call == CALL(LaunchKernelEx_ptsz)))
    request.stream = CU_STREAM_PER_THREAD;
  return request;
}
