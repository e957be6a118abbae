#include "core/device.h"

#include "core/site/checksum.h"
#include "core/text.h"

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

void device_close(struct device *device) {
  if (!device) return;
  bool switched = false;
  device->backend->enter(device, &switched);
  device->backend->release(device, device->checksum_total);
  while (device->functions) {
    struct function *function = device->functions;
    device->functions = function->next;
    device->backend->unload(device, function);
    free(function);
  }
  if (switched) device->backend->leave(device);
  device->backend->close(device);
  free(device);
}

latune_status device_function(struct device *device, const struct program *program,
                              const struct function **function) {
  const uint64_t hash = program_hash(HASH_START, program);
  for (*function = device->functions; *function; *function = (*function)->next)
    if ((*function)->hash == hash) return LATUNE_OK;
  struct function *loaded;
  TRY(NEW(loaded, 1));
  const latune_status status = device->backend->load(device, program, loaded);
  if (status != LATUNE_OK) {
    free(loaded);
    return status;
  }
  loaded->hash = hash;
  loaded->next = device->functions;
  *function = device->functions = loaded;
  return LATUNE_OK;
}

latune_status device_run(struct device *device, const struct program *program, uint32_t items,
                         const void *arguments) {
  enum { BLOCK = 128 };
  struct launch launch = {
      .block = {BLOCK, 1, 1}, .grid = {1, 1, 1}, .carveout_percent = CARVEOUT_AUTOMATIC};
  launch.grid[0] = (unsigned)divide_up(items, BLOCK);
  if (!device_is_gpu(device))
    launch.grid[0] = MIN(launch.grid[0], (unsigned)device->model.processors);
  TRY(device_function(device, program, &launch.function));
  return device->backend->launch(device, &launch, arguments);
}

latune_status device_copy_now(struct device *device, void *to, const void *from, size_t bytes) {
  TRY(device->backend->copy(device, to, from, bytes));
  return device->backend->synchronize(device);
}

latune_status device_checksum(struct device *device, const void *memory, size_t bytes,
                              uint64_t *sum) {
  static const struct program program = {
      .entry = "checksum", .files = {"core/site/checksum.h"}, .cpu_entry = checksum};
  if (!device->checksum_total)
    TRY(device->backend->allocate(device, sizeof *sum, (void **)&device->checksum_total));
  /* Short runs coalesce on a GPU, and long ones prefetch on a CPU. */
  struct checksum_arguments arguments = {.words = memory,
                                         .count = bytes / 4,
                                         .total = device->checksum_total,
                                         .run = device_is_gpu(device) ? 2 : 1024};
  const uint64_t most_items = 1024 * (uint64_t)device->model.processors;
  arguments.items = (uint32_t)MIN(most_items, arguments.count / 16 / arguments.run + 1);
  TRY(device->backend->fill(device, device->checksum_total, 0, sizeof *sum));
  TRY(device_run(device, &program, arguments.items, &arguments));
  return device_copy_now(device, sum, device->checksum_total, sizeof *sum);
}
