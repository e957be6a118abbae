/* The CPU device: OpenMP threads, and work that is done by the time a call returns. */
#include "core/base/replacement.h"
#include "core/base/temporaries.h"
#include "core/device/cpu_memory.h"
#include "core/device/crowding.h"

#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

struct cpu_state {
  double marks[2];
  double untimed_seconds; /* what functions have spent outside the work that they timed */
  struct crowding crowding;
};

static void cpu_close(struct device *device) { free(device->state); }

static latune_status cpu_enter(struct device *device, bool *switched) {
  (void)device;
  *switched = false;
  return LATUNE_OK;
}

static bool cpu_is_pageable(struct device *device, const void *memory, size_t bytes) {
  (void)device, (void)memory, (void)bytes;
  return true;
}

static void cpu_texture_create(struct device *device, void *memory, size_t bytes, uint64_t *texture,
                               uint32_t *first_texel) {
  (void)device, (void)memory, (void)bytes;
  *texture = *first_texel = 0;
}

static latune_status cpu_encode_map(struct device *device, const latune_tensor_map *map,
                                    enum element_type element, union encoded_map *encoded) {
  (void)device, (void)element;
  encoded->plain = *map;
  return LATUNE_OK;
}

static bool cpu_is_compiled(struct device *device, const struct program *program) {
  (void)device, (void)program;
  return true;
}

static void cpu_precompile(struct device *device, const struct program *programs, size_t count) {
  (void)device, (void)programs, (void)count;
}

static latune_status cpu_load(struct device *device, const struct program *program,
                              struct function *function) {
  (void)device;
  function->max_block = 1024;
  function->cpu_entry = program->cpu_entry;
  memcpy(function->constants, program->constants, sizeof function->constants);
  return LATUNE_OK;
}

/* The loader knows a library by its path, so each gets a file with a new name. */
static latune_status open_library(const struct binary *binary, void **library) {
  latune_status status;
  char *path;
  TRY(temporary_path(".so", &path));
  temporary_list(path);
  CHECK(file_replace(path, binary->code, binary->bytes));
  *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  remove(path);
  if (!*library) CHECK(FAIL(LATUNE_ERROR_COMPILE, "cannot load the function: %s", dlerror()));
done:
  temporary_release(path);
  return status;
}

/* tuner/compile/compilers/c_wrapper.c writes the entry, the two tables and the result. The entry is
 * told the grid and the block, which only a captured binary has a use for. */
static latune_status cpu_load_binary(struct device *device, const struct binary *binary,
                                     struct function *function) {
  (void)device;
  TRY(open_library(binary, &function->module));
  const size_t *sizes = dlsym(function->module, "latune_parameter_bytes");
  const struct symbol *symbols = dlsym(function->module, "latune_symbols");
  function->handle = dlsym(function->module, binary->entry);
  if (!sizes || !symbols || !function->handle) {
    dlclose(function->module);
    return FAIL(LATUNE_ERROR_COMPILE, "the compiler's options hide the function from latune");
  }
  for (; sizes[function->parameter_count]; function->parameter_count++)
    if (function->parameter_count < MAX_PARAMETERS)
      function->parameter_bytes[function->parameter_count] = sizes[function->parameter_count];
  memcpy(function->symbols, symbols, binary->symbols.count * sizeof *symbols);
  if (binary->result.is_known)
    function->result =
        (struct symbol){dlsym(function->module, "latune_result"),
                        binary->result.lanes * element_bytes(binary->result.element)};
  function->result_element = binary->result.element;
  function->returns_time = function->result.memory && element_is_real(function->result_element) &&
                           dlsym(function->module, "latune_returns_time");
  return LATUNE_OK;
}

static void cpu_unload(struct device *device, struct function *function) {
  (void)device;
  if (function->module) dlclose(function->module);
}

static int cpu_resident_blocks(struct device *device, const struct function *function, int block) {
  (void)device, (void)function, (void)block;
  return 1;
}

static int cpu_suggested_block(struct device *device, const struct function *function) {
  (void)device, (void)function;
  return 256;
}

static void call_users(const struct launch *launch, const void *arguments) {
  ((void (*)(const void *, const unsigned *, const unsigned *))launch->function->handle)(
      arguments, launch->grid, launch->block);
}

/* A function may time itself, to leave out what it sets up. A time of 0 leaves that to the clock,
 * and a negative one says that a GPU refused its launch. */
static latune_status call_self_timed(struct cpu_state *state, const struct launch *launch,
                                     const void *arguments) {
  const double start = clock_seconds();
  call_users(launch, arguments);
  const double own_ms =
      element_read(launch->function->result.memory, (int)launch->function->result_element, 0);
  if (own_ms < 0) return FAIL(LATUNE_ERROR_LAUNCH, "it says that its launch failed");
  if (own_ms > 0 && isfinite(own_ms))
    state->untimed_seconds += clock_seconds() - start - own_ms / 1e3;
  return LATUNE_OK;
}

static latune_status cpu_launch(struct device *device, const struct launch *launch,
                                const void *arguments) {
  struct cpu_state *state = device->state;
  const struct function *function = launch->function;
  if (function->returns_time) return call_self_timed(state, launch, arguments);
  if (function->is_users)
    call_users(launch, arguments);
  else
    function->cpu_entry(function->constants, arguments, launch->block[0],
                        crowding_allow(&state->crowding, (int)launch->grid[0]));
  return LATUNE_OK;
}

static latune_status cpu_synchronize(struct device *device) {
  (void)device;
  return LATUNE_OK;
}

static latune_status cpu_query(struct device *device, bool *idle) {
  (void)device;
  *idle = true;
  return LATUNE_OK;
}

static latune_status cpu_branch(struct device *device, void **stream) {
  *stream = device->stream;
  return LATUNE_OK;
}

static latune_status cpu_mark(struct device *device, int which) {
  struct cpu_state *state = device->state;
  state->marks[which] = clock_seconds() - state->untimed_seconds;
  return LATUNE_OK;
}

static latune_status cpu_elapsed(struct device *device, double *time_us) {
  const struct cpu_state *state = device->state;
  *time_us = 1e6 * (state->marks[1] - state->marks[0]);
  return LATUNE_OK;
}

static const struct device_backend cpu_backend = {
    .close = cpu_close,
    .enter = cpu_enter,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .allocate_mapped = cpu_allocate,
    .release_mapped = cpu_release,
    .allocate_fenced = cpu_allocate_fenced,
    .release_fenced = cpu_release_fenced,
    .find_allocation = cpu_find_allocation,
    .reach = cpu_reach,
    .peek = cpu_peek,
    .free_bytes = cpu_free_bytes,
    .check_memory = cpu_check_memory,
    .is_pageable = cpu_is_pageable,
    .copy = cpu_copy,
    .fill = cpu_fill,
    .texture_create = cpu_texture_create,
    .encode_map = cpu_encode_map,
    .is_compiled = cpu_is_compiled,
    .precompile = cpu_precompile,
    .load = cpu_load,
    .load_binary = cpu_load_binary,
    .unload = cpu_unload,
    .resident_blocks = cpu_resident_blocks,
    .suggested_block = cpu_suggested_block,
    .launch = cpu_launch,
    .synchronize = cpu_synchronize,
    .drain = cpu_synchronize,
    .query = cpu_query,
    .branch = cpu_branch,
    .mark = cpu_mark,
    .elapsed = cpu_elapsed,
};

/* The thread count is part of the name, since a tuning for 4 threads says little about 64. */
static void name_processor(struct device_model *model) {
  char line[256], name[96] = "unknown model";
  FILE *file = fopen("/proc/cpuinfo", "re");
  while (file && fgets(line, sizeof line, file))
    if (sscanf(line, "model name : %95[^\n]", name) == 1) break;
  if (file) fclose(file);
  snprintf(model->name, sizeof model->name, "CPU %s (%d thread%s)", name, model->processors,
           model->processors == 1 ? "" : "s");
}

latune_status cpu_open(struct device *device) {
  struct device_model *model = &device->model;
  struct utsname system = {0};
  uname(&system);
  device->backend = &cpu_backend;
  device->compiler_major = __GNUC__;
  model->processors = omp_get_max_threads();
  model->memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  name_processor(model);
  snprintf(model->arch, sizeof model->arch, "cpu_%.24s", system.machine);
  snprintf(model->driver, sizeof model->driver, "OpenMP %d", _OPENMP);
  snprintf(model->compiler, sizeof model->compiler, "%.47s", LATUNE_HOST_COMPILER);
  struct cpu_state *state;
  TRY(NEW(state, 1));
  crowding_begin(model->processors, &state->crowding);
  device->state = state;
  return LATUNE_OK;
}
