#include "advise/capture/library/launch.h"

#include "advise/capture/library/choice.h"
#include "advise/capture/library/cubin_symbols.h"
#include "advise/capture/library/keeping.h"
#include "advise/capture/library/modules.h"
#include "advise/capture/library/regions.h"
#include "advise/capture/library/timing.h"
#include "core/device/device.h"

/* A kernel may wait for something that the program does only later, so no wait is endless, and
 * after one has failed the rest are short. */
static double patience_seconds = 10;
static const double LATER_PATIENCE_SECONDS = 0.25;

/* A kernel that reaches the host's memory may well be waiting for the host. */
static const double HOST_PATIENCE_SECONDS = 1;

static double watched_since;

/* The driver numbers them from 1 up. */
static uint64_t last_texture;

static struct capturing {
  struct launch_shape *shape;
  enum motive motive;
  const char *symbol;
  CUcontext context;
  double started_at; /* moved on by the time that went on the program's own kernels */
  struct kept kept;
  struct regions regions;
  char *description; /* the members of its event, but for the regions */
} current;

void launch_start_clock(void) { watched_since = clock_seconds(); }

void launch_note_texture(uint64_t handle) { last_texture = MAX(last_texture, handle); }

/* Other streams may write to the same allocations, so all of them are waited for. */
static latune_status await_context(double patience) {
  const double start = clock_seconds();
  CUevent event;
  TRY(driver_said(calls.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING)));
  CUresult result = calls.cuCtxRecordEvent(current.context, event);
  if (result == CUDA_SUCCESS)
    while ((result = calls.cuEventQuery(event)) == CUDA_ERROR_NOT_READY &&
           clock_seconds() - start < patience)
      nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
  calls.cuEventDestroy(event);
  if (result == CUDA_SUCCESS) current.started_at += clock_seconds() - start;
  if (result != CUDA_ERROR_NOT_READY) return driver_said(result);
  patience_seconds = LATER_PATIENCE_SECONDS;
  return FAIL(LATUNE_ERROR_DEVICE,
              "the GPU was still busy after %g s, with it or with another kernel", patience);
}

static int attribute_of(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  calls.cuFuncGetAttribute(&value, which, function);
  return value;
}

static latune_status describe_launch(FILE *file, const struct request *request,
                                     CUfunction function) {
  CUdevice device;
  char name[128];
  unsigned cluster[3];
  TRY(driver_said(calls.cuCtxGetDevice(&device)));
  TRY(driver_said(calls.cuDeviceGetName(name, sizeof name, device)));
  for (unsigned d = 0; d < 3; d++)
    cluster[d] =
        request->cluster[0]
            ? request->cluster[d]
            : (unsigned)attribute_of(function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH + d);
  fprintf(file, "\"kernel\":\"%s\",\"device\":\"%s\"", current.symbol, name);
  print_extents(file, "grid", request->grid);
  print_extents(file, "block", request->block);
  print_extents(file, "cluster", cluster);
  fprintf(file, ",\"shared_bytes\":%u,\"carveout\":%d", request->shared_bytes,
          request->carveout != CARVEOUT_AUTOMATIC
              ? request->carveout
              : attribute_of(function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT));
  fprintf(file, ",\"static_shared_bytes\":%d,\"registers\":%d,\"max_block\":%d",
          attribute_of(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
          attribute_of(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
          attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  return LATUNE_OK;
}

/* Gives a parameter's bytes, or NULL after the last. */
static const unsigned char *parameter_at(const struct request *request, CUfunction function,
                                         size_t index, size_t *bytes) {
  size_t offset;
  if (calls.cuFuncGetParamInfo(function, index, &offset, bytes) != CUDA_SUCCESS) return NULL;
  return request->parameters ? request->parameters[index]
         : request->packed   ? (const void *)(request->packed + offset)
                             : NULL;
}

static void describe_parameters(FILE *file, const struct request *request, CUfunction function) {
  const unsigned char *value;
  bool textures = false;
  size_t bytes;
  fputs(",\"parameters\":[", file);
  for (size_t index = 0; (value = parameter_at(request, function, index, &bytes)); index++) {
    fputs(index ? ",\"" : "\"", file);
    for (size_t at = 0; at < bytes; at++) fprintf(file, "%02x", value[at]);
    fputc('"', file);
    for (uint64_t at = 0, word; at + sizeof word <= bytes; at += sizeof word) {
      memcpy(&word, value + at, sizeof word);
      textures |= word && word <= last_texture;
    }
  }
  fprintf(file, "],\"textures\":%s", textures ? "true" : "false");
}

/* Any aligned word may be a pointer, inside a struct too. */
static latune_status describe_addresses(FILE *file, const struct request *request,
                                        CUfunction function) {
  const unsigned char *value;
  size_t bytes, region, count = 0;
  CUdeviceptr word;
  fputs(",\"addresses\":[", file);
  for (size_t index = 0; (value = parameter_at(request, function, index, &bytes)); index++)
    for (size_t at = 0; at + sizeof word <= bytes; at += sizeof word) {
      memcpy(&word, value + at, sizeof word);
      TRY(regions_add_allocation(&current.regions, word, &region));
      if (region < current.regions.count)
        fprintf(file, "%s{\"parameter\":%zu,\"at\":%zu,\"region\":%zu,\"offset\":%llu}",
                count++ ? "," : "", index, at, region,
                word - current.regions.items[region].range.base);
    }
  fputc(']', file);
  return LATUNE_OK;
}

static latune_status add_variables(CUmodule module, const struct cubin_file *cubin) {
  struct cubin_symbol symbol;
  for (size_t i = 0; cubin_symbol_at(cubin->content, cubin->bytes, i, &symbol); i++) {
    struct region variable = {.symbol = symbol.name, .initial = symbol.initial};
    if (symbol.is_variable &&
        calls.cuModuleGetGlobal(&variable.range.base, &variable.range.bytes, module, symbol.name) ==
            CUDA_SUCCESS &&
        variable.range.bytes == symbol.bytes)
      TRY(regions_add_variable(&current.regions, variable));
  }
  return LATUNE_OK;
}

static latune_status describe(FILE *file, const struct request *request) {
  CUfunction function = request->function;
  CUmodule module;
  struct cubin_file cubin;
  if (calls.cuFuncGetModule(&module, function) != CUDA_SUCCESS) {
    TRY(driver_said(calls.cuKernelGetFunction(&function, (CUkernel)request->function)));
    TRY(driver_said(calls.cuFuncGetModule(&module, function)));
  }
  TRY(describe_launch(file, request, function));
  describe_parameters(file, request, function);
  TRY(describe_addresses(file, request, function));
  TRY(modules_find(module, current.symbol, &cubin));
  fprintf(file, ",\"code\":\"%s\"", cubin.name);
  return add_variables(module, &cubin);
}

/* Only a first pass shows how much is new, and so how much room is needed. Who makes way depends on
 * the times, and after the launch its own is among them. */
static latune_status save_memory(latune_status (*save)(struct regions *, struct holding *)) {
  TRY(save(&current.regions, &current.kept.holding));
  if (!pieces_missing_bytes()) return LATUNE_OK;
  timing_catch_up();
  TRY(keeping_make_room(current.shape, pieces_missing_bytes()));
  TRY(save(&current.regions, &current.kept.holding));
  return pieces_missing_bytes() ? keeping_refuse(pieces_missing_bytes()) : LATUNE_OK;
}

static latune_status save_before(const struct request *request) {
  struct text_builder builder;
  if (request->is_cooperative) return FAIL(LATUNE_ERROR_UNAVAILABLE, "it is a cooperative launch");
  TRY(builder_open(&builder));
  const latune_status status = describe(builder.file, request);
  TRY(builder_finish(&builder, &current.description));
  TRY(status);
  TRY(await_context(patience_seconds));
  timing_catch_up();
  return save_memory(regions_save_before);
}

/* Gives a launch that reaches the host's memory a few times as long as its like have taken. */
static double patience_with_launch(void) {
  const struct launch_shape *shape = current.shape;
  const double usual_seconds =
      1e-9 * (double)shape->nanoseconds / fmax((double)shape->timed_launches, 1);
  return regions_reach_host(&current.regions)
             ? fmin(patience_seconds, HOST_PATIENCE_SECONDS + 2 * usual_seconds)
             : patience_seconds;
}

static latune_status save_after(void) {
  struct kept *kept = &current.kept;
  struct text_builder builder;
  char *regions;
  TRY(await_context(patience_with_launch()));
  TRY(save_memory(regions_save_after));
  TRY(regions_count_changes(&current.regions, &kept->holding, &kept->changed_words));
  if (!keeping_wants(current.shape, kept)) return LATUNE_OK;
  TRY(store_add(STORED_DATA, "", 0, &kept->marker));
  TRY(builder_open(&builder));
  regions_print(builder.file, &current.regions, &kept->holding);
  TRY(builder_finish(&builder, &regions));
  store_note("{\"event\":\"capture\",%s,\"marker\":\"%s\",\"regions\":%s}\n", current.description,
             kept->marker.name, regions);
  free(regions);
  keeping_add(current.shape, kept);
  return LATUNE_OK;
}

static void finish(latune_status status) {
  if (status != LATUNE_OK) store_note_error("refusal", current.symbol);
  kept_delete(&current.kept);
  free(current.regions.items);
  free(current.description);
  choice_charge(current.motive, clock_seconds() - current.started_at);
}

static bool is_recorded(CUstream stream) {
  CUstreamCaptureStatus recording;
  return calls.cuStreamIsCapturing(stream, &recording) != CUDA_SUCCESS ||
         recording != CU_STREAM_CAPTURE_STATUS_NONE;
}

static void look_at_times(void) {
  if (await_context(patience_seconds) == LATUNE_OK) timing_catch_up();
  choice_charge(MOTIVE_LOOK, clock_seconds() - current.started_at);
  current.started_at = clock_seconds();
}

bool launch_begin(const struct request *request, const char *symbol, CUcontext context) {
  struct extents extents;
  memcpy(extents.grid, request->grid, sizeof request->grid);
  memcpy(extents.block, request->block, sizeof request->block);
  current = (struct capturing){tally_find(symbol, &extents), .symbol = symbol, .context = context,
                               .started_at = clock_seconds()};
  if (!current.shape) return false;
  if (choice_count_launch(current.shape, current.started_at - watched_since) &&
      !is_recorded(request->stream))
    look_at_times();
  current.motive = choice_make(current.shape, current.started_at - watched_since);
  if (current.motive == MOTIVE_NONE || is_recorded(request->stream)) return false;
  const latune_status status = save_before(request);
  if (status != LATUNE_OK) finish(status);
  return status == LATUNE_OK;
}

void launch_end(CUresult answer) {
  finish(answer == CUDA_SUCCESS ? save_after() : driver_said(answer));
}
