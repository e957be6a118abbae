#include "core/device/device.h"

#include "core/base/forks.h"
#include "core/base/parsing.h"
#include "core/device/cache.h"
#include "core/portable/checksum.h"

#include <strings.h>

latune_status device_parse(const char *text, int *index) {
  long long number = LATUNE_DEVICE_CPU;
  if (strcasecmp(text, "cpu") != 0 &&
      parse_integer(text, "device", 0, 1 << 20, &number) != LATUNE_OK)
    return FAIL(
        LATUNE_ERROR_ARGUMENT,
        "unknown device '%.100s'; give a GPU's number or cpu, as `latune list devices` shows them",
        text);
  *index = (int)number;
  return LATUNE_OK;
}

latune_status device_open(int index, const struct logger *logger, struct device **device) {
  forks_watch();
  if (index == LATUNE_DEVICE_AUTOMATIC) index = cuda_preferred_device();
  TRY(NEW(*device, 1));
  (*device)->index = index;
  if (logger) (*device)->logger = *logger;
  const latune_status status = index == LATUNE_DEVICE_CPU ? cpu_open(*device) : cuda_open(*device);
  if (status != LATUNE_OK) {
    if ((*device)->backend) (*device)->backend->close(*device);
    free(*device);
    *device = NULL;
  }
  return status;
}

static void unload_functions(struct device *device, bool all, const struct function *kept) {
  for (struct function **link = &device->functions; *link;) {
    struct function *function = *link;
    if (!all && (!function->is_for_trials || function == kept)) {
      link = &function->next;
      continue;
    }
    *link = function->next;
    device->backend->unload(device, function);
    free(function->symbols);
    free(function);
  }
}

void device_unload_trials(struct device *device, const struct function *kept) {
  unload_functions(device, false, kept);
}

void device_close(struct device *device) {
  if (!device) return;
  bool switched = false;
  if (device->functions || device->tally || device->words || device->staging_room)
    device->backend->enter(device, &switched);
  device->backend->release(device, device->tally);
  device->backend->release(device, device->staging_room);
  device->backend->release_mapped(device, device->staging_pinned);
  device->backend->release_mapped(device, device->words);
  unload_functions(device, true, NULL);
  if (switched) device->backend->leave(device);
  if (device->compile_count) cache_trim();
  device->backend->close(device);
  free(device);
}

/* One of `program` and `binary` is NULL. */
static latune_status find_or_load(struct device *device, uint64_t hash,
                                  const struct program *program, const struct binary *binary,
                                  bool for_trials, const struct function **function) {
  latune_status status;
  struct function *loaded;
  for (*function = device->functions; *function; *function = (*function)->next)
    if ((*function)->hash == hash && (*function)->is_for_trials == for_trials) return LATUNE_OK;
  TRY(NEW(loaded, 1));
  *loaded = (struct function){
      .hash = hash, .is_users = binary, .is_for_trials = for_trials, .next = device->functions};
  if (binary) CHECK(NEW(loaded->symbols, binary->symbols.count));
  CHECK(binary ? device->backend->load_binary(device, binary, loaded)
               : device->backend->load(device, program, loaded));
  *function = device->functions = loaded;
  return LATUNE_OK;
done:
  free(loaded->symbols);
  free(loaded);
  return status;
}

latune_status device_function(struct device *device, const struct program *program,
                              const struct function **function) {
  return find_or_load(device, program_hash(HASH_START, program), program, NULL, false, function);
}

latune_status device_binary_function(struct device *device, const struct binary *binary,
                                     bool for_trials, const struct function **function) {
  return find_or_load(device, binary_hash(binary), NULL, binary, for_trials, function);
}

latune_status device_run(struct device *device, const struct program *program, uint32_t items,
                         const void *arguments) {
  const struct function *function;
  TRY(device_function(device, program, &function));
  return device_run_function(device, function, items, arguments);
}

latune_status device_run_constant(struct device *device, const struct program *program,
                                  uint32_t items, const void *arguments) {
  struct constant_program *known = device->constant_programs;
  while (known->program && known->program != program &&
         known + 1 < device->constant_programs + COUNT_OF(device->constant_programs))
    known++;
  if (known->program != program) {
    known->program = NULL;
    TRY(device_function(device, program, &known->function));
    known->program = program;
  }
  return device_run_function(device, known->function, items, arguments);
}

latune_status device_run_function(struct device *device, const struct function *function,
                                  uint32_t items, const void *arguments) {
  enum { BLOCK = 128 };
  struct launch launch = {.function = function,
                          .block = {BLOCK, 1, 1},
                          .grid = {1, 1, 1},
                          .carveout_percent = CARVEOUT_AUTOMATIC};
  launch.grid[0] = (unsigned)divide_up(items, BLOCK);
  if (!device_is_gpu(device))
    launch.grid[0] = MIN(launch.grid[0], (unsigned)device->model.processors);
  return device->backend->launch(device, &launch, arguments);
}

latune_status device_allocate_zeroed(struct device *device, size_t bytes, void **memory) {
  latune_status status;
  *memory = NULL;
  TRY(device->backend->allocate(device, bytes, memory));
  CHECK(device->backend->fill(device, *memory, 0, bytes));
  CHECK(device->backend->synchronize(device));
done:
  if (status != LATUNE_OK) device->backend->release(device, *memory), *memory = NULL;
  return status;
}

latune_status device_copy_now(struct device *device, void *to, const void *from, size_t bytes) {
  TRY(device->backend->copy(device, to, from, bytes));
  return device->backend->synchronize(device);
}

/* Short runs coalesce on a GPU, and long ones prefetch on a CPU. */
struct runs device_runs(const struct device *device, uint64_t count) {
  const uint32_t length = device_is_gpu(device) ? 2 : 1024;
  return (struct runs){
      (uint32_t)MIN(1024 * (uint64_t)device->model.processors, count / 16 / length + 1), length};
}

latune_status device_prepare_words(struct device *device) {
  if (device->words) return LATUNE_OK;
  TRY(device->backend->allocate_mapped(device, sizeof *device->words, (void **)&device->words));
  device->words->gate = 0;
  return LATUNE_OK;
}

latune_status device_prepare_tally(struct device *device) {
  enum { TALLY_BYTES = 64 };
  return device->tally ? LATUNE_OK : device->backend->allocate(device, TALLY_BYTES, &device->tally);
}

const struct program checksum_program = {
    .entry = "checksum", .files = {"core/portable/checksum.h"}, .cpu_entry = checksum};

latune_status device_read_words(struct device *device, const void *words, size_t count) {
  const struct runs runs = device_runs(device, count);
  TRY(device_prepare_tally(device));
  const struct checksum_arguments arguments = {words, count, device->tally, runs.items,
                                               runs.length};
  return device_run_constant(device, &checksum_program, arguments.items, &arguments);
}

/* The kernel reads whole words, so the host takes the odd bytes at either end. */
latune_status device_checksum(struct device *device, const void *memory, size_t bytes,
                              uint64_t *sum) {
  const size_t head = MIN(-(uintptr_t)memory % 4, bytes), tail = (bytes - head) % 4;
  uint32_t ends[2] = {0};
  TRY(device_prepare_tally(device));
  TRY(device->backend->fill(device, device->tally, 0, sizeof *sum));
  TRY(device_read_words(device, (const char *)memory + head, (bytes - head) / 4));
  TRY(device_copy_now(device, sum, device->tally, sizeof *sum));
  if (head) TRY(device_copy_now(device, &ends[0], memory, head));
  if (tail) TRY(device_copy_now(device, &ends[1], (const char *)memory + bytes - tail, tail));
  *sum += scramble((uint64_t)ends[0] << 32 | ends[1]);
  return LATUNE_OK;
}
