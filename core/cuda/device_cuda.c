/* A GPU, through the driver API on its primary context, which the CUDA runtime uses too. */
#include "core/cuda/cubin_cache.h"
#include "core/cuda/cubin_names.h"
#include "core/cuda/driver.h"
#include "core/device.h"

#include <omp.h>
#include <stdio.h>

struct cuda_state {
  struct driver driver;
  struct compiler compiler;
  struct cubin_cache cache;
  CUdevice handle;
  CUcontext context;
  CUevent marks[2];
  int driver_version;
  size_t texture_alignment;
  bool overlaps; /* built-in kernels start early; see await_previous_kernel */
};

static struct cuda_state *state_of(const struct device *device) { return device->state; }

/* Calls the driver of `device`, plainly or for a status. */
#define DRIVER(call) (device->abandoned ? CUDA_ERROR_LAUNCH_TIMEOUT : state_of(device)->driver.call)
#define CUDA(action, call) driver_status(&state_of(device)->driver, DRIVER(call), action)

static latune_status cuda_enter(struct device *device, bool *switched) {
  CUcontext current = NULL;
  DRIVER(CtxGetCurrent(&current));
  *switched = false;
  if (current == state_of(device)->context) return LATUNE_OK;
  TRY(CUDA("selecting the GPU", CtxPushCurrent(state_of(device)->context)));
  *switched = true;
  return LATUNE_OK;
}

static void cuda_leave(struct device *device) {
  CUcontext popped;
  state_of(device)->driver.CtxPopCurrent(&popped); /* even if the device was abandoned meanwhile */
}

static void cuda_close(struct device *device) {
  struct cuda_state *state = device->state;
  for (size_t i = 0; i < COUNT_OF(state->marks); i++)
    if (state->marks[i]) DRIVER(EventDestroy(state->marks[i]));
  if (state->context) DRIVER(DevicePrimaryCtxRelease(state->handle));
  free(state);
}

static size_t cuda_free_bytes(struct device *device) {
  size_t available = 0, total;
  DRIVER(MemGetInfo(&available, &total));
  return available;
}

static latune_status cuda_allocate(struct device *device, size_t bytes, void **memory) {
  CUdeviceptr address = 0;
  const latune_status status = CUDA("allocating", MemAlloc(&address, bytes));
  memcpy(memory, &address, sizeof *memory);
  if (status != LATUNE_ERROR_MEMORY) return status;
  return FAIL(
      status,
      "%s has %zu MiB free and %zu MiB more are needed; use a smaller volume or free its memory",
      device->model.name, cuda_free_bytes(device) >> 20, (bytes >> 20) + 1);
}

static latune_status cuda_check_memory(struct device *device, const void *memory, size_t bytes) {
  CUdeviceptr start = 0;
  size_t size = 0;
  if (DRIVER(PointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                 (CUdeviceptr)memory)) != CUDA_SUCCESS ||
      DRIVER(PointerGetAttribute(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, (CUdeviceptr)memory)) !=
          CUDA_SUCCESS)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%p is not device memory; allocate it with cudaMalloc",
                memory);
  if ((CUdeviceptr)memory + bytes <= start + size) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "%zu bytes are needed at %p, which is past the end of its allocation", bytes, memory);
}

static void cuda_release(struct device *device, void *memory) {
  if (memory) DRIVER(MemFree((CUdeviceptr)memory));
}

static latune_status cuda_allocate_mapped(struct device *device, size_t bytes, void **memory) {
  return CUDA("allocating mapped memory", MemHostAlloc(memory, bytes, CU_MEMHOSTALLOC_DEVICEMAP));
}

static void cuda_release_mapped(struct device *device, void *memory) {
  if (memory) DRIVER(MemFreeHost(memory));
}

static latune_status cuda_copy(struct device *device, void *to, const void *from, size_t bytes) {
  return CUDA("copying", MemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, device->stream));
}

static latune_status cuda_fill(struct device *device, void *memory, unsigned char byte,
                               size_t bytes) {
  return CUDA("filling memory", MemsetD8Async((CUdeviceptr)memory, byte, bytes, device->stream));
}

/* A texture starts on a coarser boundary than a field must, so it may begin a few texels early. */
static void cuda_texture_create(struct device *device, void *memory, size_t bytes,
                                uint64_t *texture, uint32_t *first_texel) {
  const size_t lead = (uintptr_t)memory % state_of(device)->texture_alignment;
  const CUDA_RESOURCE_DESC resource = {
      .resType = CU_RESOURCE_TYPE_LINEAR,
      .res.linear = {(CUdeviceptr)memory - lead, CU_AD_FORMAT_UNSIGNED_INT32, 4, lead + bytes}};
  const CUDA_TEXTURE_DESC reading = {.flags = CU_TRSF_READ_AS_INTEGER};
  CUtexObject object;
  const bool made = bytes <= device->texture_bytes &&
                    DRIVER(TexObjectCreate(&object, &resource, &reading, NULL)) == CUDA_SUCCESS;
  *texture = made ? object : 0;
  *first_texel = (uint32_t)(lead / 16);
}

static void cuda_texture_destroy(struct device *device, uint64_t texture) {
  DRIVER(TexObjectDestroy(texture));
}

static void cuda_precompile(struct device *device, const struct program *programs, size_t count) {
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(MIN((int)count, omp_get_max_threads())) if (count > 1)
  for (size_t i = 0; i < count; i++) {
    struct cubin cubin = {0};
    cubin_cache_get(&state_of(device)->cache, &programs[i], &cubin);
    free(cubin.data);
  }
  device->compile_count = state_of(device)->cache.compiles;
}

static void cuda_unload(struct device *device, struct function *function) {
  if (function->module) DRIVER(ModuleUnload(function->module));
}

static latune_status read_parameters(struct device *device, struct function *function) {
  size_t offset, bytes;
  if (!state_of(device)->driver.FuncGetParamInfo)
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "checking a kernel's arguments needs a driver for CUDA "
                                          "12.4 or later; upgrade it, or use a launch callback");
  function->is_users = true;
  for (; DRIVER(FuncGetParamInfo(function->handle, function->parameter_count, &offset, &bytes)) ==
         CUDA_SUCCESS;
       function->parameter_count++)
    if (function->parameter_count < MAX_PARAMETERS)
      function->parameter_bytes[function->parameter_count] = bytes;
  return LATUNE_OK;
}

static latune_status cuda_load(struct device *device, const struct program *program,
                               struct function *function) {
  latune_status status;
  struct cubin cubin = {0};
  CUmodule module = NULL;
  CUfunction handle;
  int shared_bytes;
  /* A kernel's first use may be inside a graph capture, which loading has no part in. */
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  DRIVER(ThreadExchangeStreamCaptureMode(&mode));
  CHECK(cubin_cache_get(&state_of(device)->cache, program, &cubin));
  const char *symbol = program->entry;
  if (program->user.text) CHECK(cubin_find_kernel(&cubin, program->entry, &symbol));
  CHECK(CUDA("loading a kernel", ModuleLoadData(&module, cubin.data)));
  function->module = module;
  CHECK(CUDA("finding a kernel", ModuleGetFunction(&handle, module, symbol)));
  function->handle = handle;
  if (program->user.text) CHECK(read_parameters(device, function));
  CHECK(CUDA(
      "inspecting a kernel",
      FuncGetAttribute(&function->max_block, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle)));
  CHECK(CUDA("inspecting a kernel",
             FuncGetAttribute(&shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, handle)));
  function->static_shared_bytes = (unsigned)shared_bytes;
  CHECK(CUDA("raising a kernel's shared memory",
             FuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                              (int)device->shared_bytes_per_block - shared_bytes)));
done:
  if (status != LATUNE_OK) cuda_unload(device, function);
  DRIVER(ThreadExchangeStreamCaptureMode(&mode));
  device->compile_count = state_of(device)->cache.compiles;
  free(cubin.data);
  return status;
}

static int cuda_resident_blocks(struct device *device, const struct function *function, int block) {
  int blocks = 0;
  DRIVER(OccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function->handle, block, 0));
  return blocks;
}

static int cuda_suggested_block(struct device *device, const struct function *function) {
  int grid, block = WARP_LANES;
  DRIVER(OccupancyMaxPotentialBlockSize(&grid, &block, function->handle, NULL, 0, 0));
  return block;
}

static latune_status cuda_launch(struct device *device, const struct launch *launch,
                                 const void *arguments) {
  CUlaunchAttribute attributes[2];
  unsigned count = 0;
  /* The carve-out belongs to the launch, since several keys share a function. The attribute is
   * given by number because older toolkits lack its name; older drivers refuse such a launch. */
  if (launch->carveout_percent != CARVEOUT_AUTOMATIC) {
    attributes[count].id = (CUlaunchAttributeID)14;
    memcpy(&attributes[count++].value, &launch->carveout_percent, sizeof launch->carveout_percent);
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
  const bool refused = result == CUDA_ERROR_INVALID_VALUE ||
                       result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ||
                       result == CUDA_ERROR_NOT_SUPPORTED;
  return refused ? LATUNE_ERROR_LAUNCH : status;
}

static latune_status cuda_synchronize(struct device *device) {
  return CUDA("waiting for the GPU", StreamSynchronize(device->stream));
}

static latune_status cuda_drain(struct device *device) {
  return CUDA("waiting for the GPU", CtxSynchronize());
}

static bool cuda_capturing(struct device *device) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  DRIVER(StreamIsCapturing(device->stream, &capture));
  return capture != CU_STREAM_CAPTURE_STATUS_NONE;
}

static latune_status cuda_query(struct device *device, bool *idle) {
  const CUresult result = DRIVER(StreamQuery(device->stream));
  *idle = result != CUDA_ERROR_NOT_READY;
  return *idle ? driver_status(&state_of(device)->driver, result, "waiting for the GPU")
               : LATUNE_OK;
}

static latune_status cuda_wait_for(struct device *device, void *word, uint32_t value) {
  return CUDA("closing the timing gate", StreamWaitValue32(device->stream, (CUdeviceptr)word, value,
                                                           CU_STREAM_WAIT_VALUE_GEQ));
}

static latune_status cuda_mark(struct device *device, int which) {
  CUevent *event = &state_of(device)->marks[which];
  if (!*event) TRY(CUDA("creating an event", EventCreate(event, CU_EVENT_DEFAULT)));
  return CUDA("recording an event", EventRecord(*event, device->stream));
}

static latune_status cuda_elapsed(struct device *device, double *time_us) {
  const CUevent *marks = state_of(device)->marks;
  float time_ms;
  TRY(CUDA("waiting for the GPU", EventSynchronize(marks[1])));
  TRY(CUDA("reading an event", EventElapsedTime(&time_ms, marks[0], marks[1])));
  *time_us = 1e3 * time_ms;
  return LATUNE_OK;
}

static const struct device_backend cuda_backend = {
    .close = cuda_close,
    .enter = cuda_enter,
    .leave = cuda_leave,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .allocate_mapped = cuda_allocate_mapped,
    .release_mapped = cuda_release_mapped,
    .free_bytes = cuda_free_bytes,
    .check_memory = cuda_check_memory,
    .copy = cuda_copy,
    .fill = cuda_fill,
    .texture_create = cuda_texture_create,
    .texture_destroy = cuda_texture_destroy,
    .precompile = cuda_precompile,
    .load = cuda_load,
    .unload = cuda_unload,
    .resident_blocks = cuda_resident_blocks,
    .suggested_block = cuda_suggested_block,
    .launch = cuda_launch,
    .synchronize = cuda_synchronize,
    .drain = cuda_drain,
    .capturing = cuda_capturing,
    .query = cuda_query,
    .wait_for = cuda_wait_for,
    .mark = cuda_mark,
    .elapsed = cuda_elapsed,
};

static int count_devices(struct driver *driver) {
  int count = 0;
  if (driver_load(driver) != LATUNE_OK) return 0;
  driver->DeviceGetCount(&count);
  error_format("the driver reports %d GPU%s, numbered from 0", count, count == 1 ? "" : "s");
  return count;
}

int cuda_device_count(void) {
  struct driver driver;
  return count_devices(&driver);
}

int cuda_preferred_device(void) {
  struct driver driver;
  CUdevice current, handle;
  const int count = count_devices(&driver);
  for (int i = 1; i < count && driver.CtxGetDevice(&current) == CUDA_SUCCESS; i++)
    if (driver.DeviceGet(&handle, i) == CUDA_SUCCESS && handle == current) return i;
  return count ? 0 : LATUNE_DEVICE_CPU;
}

#define ATTRIBUTE(name) attribute(device, CU_DEVICE_ATTRIBUTE_##name)

static int attribute(const struct device *device, CUdevice_attribute which) {
  int value = 0;
  DRIVER(DeviceGetAttribute(&value, which, state_of(device)->handle));
  return value;
}

static void describe(struct device *device) {
  struct cuda_state *state = device->state;
  struct device_model *model = &device->model;
  DRIVER(DeviceGetName(model->name, sizeof model->name, state->handle));
  DRIVER(DeviceTotalMem(&model->memory_bytes, state->handle));
  snprintf(model->arch, sizeof model->arch, "sm_%d%d", ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR),
           ATTRIBUTE(COMPUTE_CAPABILITY_MINOR));
  snprintf(model->driver, sizeof model->driver, "CUDA %d.%d", state->driver_version / 1000,
           state->driver_version % 1000 / 10);
  snprintf(model->compiler, sizeof model->compiler, "NVRTC %d.%d", state->compiler.major,
           state->compiler.minor);
  model->processors = ATTRIBUTE(MULTIPROCESSOR_COUNT);
  model->clock_khz = ATTRIBUTE(CLOCK_RATE);
  model->l2_bytes = (size_t)ATTRIBUTE(L2_CACHE_SIZE);
  /* Graphs can capture such launches from CUDA 12.3 on. */
  state->overlaps = ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR) >= 9 && state->driver_version >= 12030;
  device->compiler_major = state->compiler.major;
  device->shared_bytes_per_processor = (unsigned)ATTRIBUTE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  device->shared_bytes_per_block = (unsigned)ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  device->reserved_shared_bytes = (unsigned)ATTRIBUTE(RESERVED_SHARED_MEMORY_PER_BLOCK);
  state->texture_alignment = (size_t)MAX(ATTRIBUTE(TEXTURE_ALIGNMENT), 16);
  device->texture_bytes =
      16 * (size_t)ATTRIBUTE(MAXIMUM_TEXTURE1D_LINEAR_WIDTH) - state->texture_alignment;
}

latune_status cuda_open(struct device *device) {
  struct cuda_state *state;
  TRY(NEW(state, 1));
  device->state = state;
  device->backend = &cuda_backend;
  if (device->index < 0 || device->index >= count_devices(&state->driver))
    return FAIL(LATUNE_ERROR_UNAVAILABLE,
                "there is no GPU %d: %s; `latune list devices` shows the choices", device->index,
                device->index < 0 ? "GPUs are numbered from 0" : error_message());
  TRY(CUDA("opening the GPU", DeviceGet(&state->handle, device->index)));
  TRY(CUDA("opening the GPU", DriverGetVersion(&state->driver_version)));
  TRY(compiler_load(state->driver_version / 1000, &state->compiler));
  TRY(CUDA("opening the GPU", DevicePrimaryCtxRetain(&state->context, state->handle)));
  device->context = state->context;
  describe(device);
  state->cache.compiler = &state->compiler;
  state->cache.arch = device->model.arch;
  state->cache.logger = &device->logger;
  return LATUNE_OK;
}
