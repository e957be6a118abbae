/* A GPU, through the driver API on its primary context, which the CUDA runtime uses too. */
#include "core/device/cuda/backend.h"

#include <stdio.h>

/* The context is made at the first use, so a process that leaves all its work to a worker has none.
 */
static latune_status cuda_enter(struct device *device, bool *switched) {
  struct cuda_state *state = state_of(device);
  CUcontext current = NULL;
  *switched = false;
  if (!state->context) {
    TRY(CUDA("opening the GPU", DevicePrimaryCtxRetain(&state->context, state->handle)));
    device->context = state->context;
  }
  DRIVER(CtxGetCurrent(&current));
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
  if (state->fork) DRIVER(EventDestroy(state->fork));
  if (state->side) DRIVER(StreamDestroy(state->side));
  if (state->context) DRIVER(DevicePrimaryCtxRelease(state->handle));
  free(state);
}

static latune_status cuda_synchronize(struct device *device) {
  return CUDA("waiting for the GPU", StreamSynchronize(device->stream));
}

static latune_status cuda_drain(struct device *device) {
  return CUDA("waiting for the GPU", CtxSynchronize());
}

static uint64_t cuda_capture(struct device *device) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t id = 0;
  DRIVER(StreamGetCaptureInfo(device->stream, &capture, &id, NULL, NULL, NULL));
  return capture == CU_STREAM_CAPTURE_STATUS_NONE ? 0 : id + 1;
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

static latune_status cuda_branch(struct device *device, void **stream) {
  struct cuda_state *state = state_of(device);
  if (!state->side)
    TRY(CUDA("creating a stream", StreamCreate(&state->side, CU_STREAM_NON_BLOCKING)));
  if (!state->fork)
    TRY(CUDA("creating an event", EventCreate(&state->fork, CU_EVENT_DISABLE_TIMING)));
  TRY(CUDA("recording an event", EventRecord(state->fork, device->stream)));
  *stream = state->side;
  return CUDA("ordering streams", StreamWaitEvent(state->side, state->fork, 0));
}

static latune_status cuda_mark(struct device *device, int which) {
  CUevent *event = &state_of(device)->marks[which];
  if (!*event) TRY(CUDA("creating an event", EventCreate(event, CU_EVENT_DEFAULT)));
  return CUDA("recording an event", EventRecord(*event, device->stream));
}

static latune_status cuda_elapsed(struct device *device, double *time_us) {
  const CUevent *marks = state_of(device)->marks;
  float time_ms = 0;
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
    .allocate_fenced = cuda_allocate_fenced,
    .release_fenced = cuda_release_fenced,
    .find_allocation = cuda_find_allocation,
    .share_fenced = cuda_share_fenced,
    .reach = cuda_reach,
    .peek = cuda_peek,
    .free_bytes = cuda_free_bytes,
    .check_memory = cuda_check_memory,
    .is_pageable = cuda_is_pageable,
    .copy = cuda_copy,
    .fill = cuda_fill,
    .texture_create = cuda_texture_create,
    .texture_destroy = cuda_texture_destroy,
    .encode_map = cuda_encode_map,
    .maps_hide_addresses = cuda_maps_hide_addresses,
    .is_compiled = cuda_is_compiled,
    .precompile = cuda_precompile,
    .load = cuda_load,
    .load_binary = cuda_load_binary,
    .unload = cuda_unload,
    .resident_blocks = cuda_resident_blocks,
    .suggested_block = cuda_suggested_block,
    .launch = cuda_launch,
    .synchronize = cuda_synchronize,
    .drain = cuda_drain,
    .capture = cuda_capture,
    .query = cuda_query,
    .wait_for = cuda_wait_for,
    .branch = cuda_branch,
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

static void read_uuid(struct device *device) {
  CUuuid uuid = {{0}};
  char *at = stpcpy(device->uuid, "GPU");
  DRIVER(DeviceGetUuid(&uuid, state_of(device)->handle));
  for (size_t i = 0; i < sizeof uuid.bytes; i++) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) *at++ = '-';
    at += snprintf(at, 3, "%02x", (unsigned char)uuid.bytes[i]);
  }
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
  state->is_hopper_or_later = ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR) >= 9;
  /* Graphs can capture such launches from CUDA 12.3 on. */
  state->overlaps = state->is_hopper_or_later && state->driver_version >= 12030;
  device->compiler_major = state->compiler.major;
  device->compiler_path = state->compiler.path;
  device->compiler_target = state->compiler.target;
  device->fixed_carveout = state->driver_version < 12050; /* when launches got that attribute */
  device->shared_bytes_per_processor = (unsigned)ATTRIBUTE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  device->shared_bytes_per_block = (unsigned)ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  device->is_exclusive = ATTRIBUTE(COMPUTE_MODE) != CU_COMPUTEMODE_DEFAULT;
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
  TRY(compiler_choose(state->driver_version / 1000,
                      10 * ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR) +
                          ATTRIBUTE(COMPUTE_CAPABILITY_MINOR),
                      &state->compiler));
  describe(device);
  read_uuid(device);
  state->cache.compiler = &state->compiler;
  state->cache.logger = &device->logger;
  return LATUNE_OK;
}
