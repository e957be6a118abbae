/* Loading and launching kernels on a GPU. */
#include "core/base/words.h"
#include "core/device/cuda/backend.h"

#include <omp.h>

static void count_compiles(struct device *device) {
  device->compile_count += atomic_exchange(&state_of(device)->cache.compiles, 0);
}

bool cuda_is_compiled(struct device *device, const struct program *program) {
  return cubin_cache_has(&state_of(device)->cache, program);
}

void cuda_precompile(struct device *device, const struct program *programs, size_t count) {
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(MIN((int)count, omp_get_max_threads())) if (count > 1)
  for (size_t i = 0; i < count; i++) {
    struct cubin cubin = {0};
    cubin_cache_get(&state_of(device)->cache, &programs[i], &cubin);
    free(cubin.data);
  }
  count_compiles(device);
}

void cuda_unload(struct device *device, struct function *function) {
  if (function->module) DRIVER(ModuleUnload(function->module));
}

/* The driver tells of the last parameter only by an error for the next, which compute-sanitizer
 * would report as the program's. So the compiler's count is taken, if it gave one. */
static latune_status read_parameters(struct device *device, const struct binary *binary,
                                     struct function *function) {
  const size_t most = binary->parameter_count ? binary->parameter_count : SIZE_MAX;
  size_t offset, bytes;
  if (!state_of(device)->driver.FuncGetParamInfo)
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "checking a kernel's arguments needs a driver for CUDA "
                                          "12.4 or later; upgrade it, or use a launch callback");
  for (; function->parameter_count < most &&
         DRIVER(FuncGetParamInfo(function->handle, function->parameter_count, &offset, &bytes)) ==
             CUDA_SUCCESS;
       function->parameter_count++)
    if (function->parameter_count < MAX_PARAMETERS)
      function->parameter_bytes[function->parameter_count] = bytes;
  return LATUNE_OK;
}

static latune_status find_symbols(struct device *device, const struct words *names,
                                  struct function *function) {
  for (size_t i = 0; i < names->count; i++) {
    CUdeviceptr address;
    if (DRIVER(ModuleGetGlobal(&address, &function->symbols[i].bytes, function->module,
                               names->items[i])) != CUDA_SUCCESS)
      return FAIL(LATUNE_ERROR_COMPILE, "it has no __constant__ or __device__ variable '%.100s'",
                  names->items[i]);
    memcpy(&function->symbols[i].memory, &address, sizeof address);
  }
  return LATUNE_OK;
}

static latune_status load_cubin(struct device *device, const char *cubin, const char *entry,
                                struct function *function) {
  CUmodule module = NULL;
  CUfunction handle = NULL;
  int shared_bytes = 0;
  TRY(CUDA("loading a kernel", ModuleLoadData(&module, cubin)));
  function->module = module;
  TRY(CUDA("finding a kernel", ModuleGetFunction(&handle, module, entry)));
  function->handle = handle;
  TRY(CUDA(
      "inspecting a kernel",
      FuncGetAttribute(&function->max_block, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle)));
  TRY(CUDA("inspecting a kernel",
           FuncGetAttribute(&shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, handle)));
  function->static_shared_bytes = (unsigned)shared_bytes;
  return CUDA("raising a kernel's shared memory",
              FuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                               (int)device->shared_bytes_per_block - shared_bytes));
}

/* A cluster of more than 8 blocks needs leave, whether the launch or the source asks for it. On a
 * card that gives none, only such a launch fails. */
static void allow_large_clusters(struct device *device, const struct function *function) {
  if (state_of(device)->is_hopper_or_later)
    DRIVER(
        FuncSetAttribute(function->handle, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
}

/* A kernel's first use may be inside a graph capture, which loading has no part in. `binary` is
 * NULL for a built-in kernel. */
static latune_status load(struct device *device, const char *cubin, const char *entry,
                          const struct binary *binary, struct function *function) {
  latune_status status;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  DRIVER(ThreadExchangeStreamCaptureMode(&mode));
  CHECK(load_cubin(device, cubin, entry, function));
  if (binary) allow_large_clusters(device, function);
  if (binary) CHECK(read_parameters(device, binary, function));
  if (binary) CHECK(find_symbols(device, &binary->symbols, function));
done:
  if (status != LATUNE_OK) cuda_unload(device, function);
  DRIVER(ThreadExchangeStreamCaptureMode(&mode));
  return status;
}

latune_status cuda_load(struct device *device, const struct program *program,
                        struct function *function) {
  struct cubin cubin = {0};
  latune_status status = cubin_cache_get(&state_of(device)->cache, program, &cubin);
  if (status == LATUNE_OK) status = load(device, cubin.data, program->entry, NULL, function);
  count_compiles(device);
  free(cubin.data);
  return status;
}

/* A cubin that the driver refuses costs only its candidate. */
latune_status cuda_load_binary(struct device *device, const struct binary *binary,
                               struct function *function) {
  const latune_status status = load(device, binary->code, binary->entry, binary, function);
  return status == LATUNE_ERROR_DEVICE ? LATUNE_ERROR_LAUNCH : status;
}

int cuda_resident_blocks(struct device *device, const struct function *function, int block) {
  int blocks = 0;
  DRIVER(OccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function->handle, block, 0));
  return blocks;
}

int cuda_suggested_block(struct device *device, const struct function *function) {
  int grid, block = WARP_LANES;
  DRIVER(OccupancyMaxPotentialBlockSize(&grid, &block, function->handle, NULL, 0, 0));
  return block;
}

latune_status cuda_launch(struct device *device, const struct launch *launch,
                          const void *arguments) {
  CUlaunchAttribute attributes[3];
  unsigned count = 0;
  /* The carve-out belongs to the launch, since several keys share a function. The attribute is
   * given by number because older toolkits lack its name. A stored tuning may have one even where
   * the driver cannot set it. */
  if (launch->carveout_percent != CARVEOUT_AUTOMATIC && !device->fixed_carveout) {
    attributes[count].id = (CUlaunchAttributeID)14;
    memcpy(&attributes[count++].value, &launch->carveout_percent, sizeof launch->carveout_percent);
  }
  if (launch->cluster[0] * launch->cluster[1] * launch->cluster[2] > 1) {
    attributes[count].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    memcpy(&attributes[count++].value.clusterDim, launch->cluster, sizeof launch->cluster);
  }
  if (state_of(device)->overlaps && !launch->function->is_users) {
    attributes[count].id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    attributes[count++].value.programmaticStreamSerializationAllowed = 1;
  }
  const CUlaunchConfig config = {
      launch->grid[0],  launch->grid[1],      launch->grid[2], launch->block[0], launch->block[1],
      launch->block[2], launch->shared_bytes, device->stream,  attributes,       count};
  void *parameters[] = {(void *)arguments};
  const CUresult result =
      DRIVER(LaunchKernelEx(&config, launch->function->handle,
                            launch->function->is_users ? (void **)arguments : parameters, NULL));
  const latune_status status =
      driver_status(&state_of(device)->driver, result, "launching a kernel");
  const bool refused =
      result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ||
      result == CUDA_ERROR_NOT_SUPPORTED || result == CUDA_ERROR_INVALID_CLUSTER_SIZE;
  return refused ? LATUNE_ERROR_LAUNCH : status;
}
