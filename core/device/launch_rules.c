#include "core/device/launch_rules.h"

/* An SM hands out shared memory in units that divide this. */
enum { SHARED_UNIT_BYTES = 1024 };

static uint64_t covering_blocks(struct launch_target target, int block) {
  return divide_up(target.threads, (uint64_t)block);
}

struct launch_rule rule_default(struct device *device, struct launch_target target) {
  struct launch_rule rule = {.block = device->backend->suggested_block(device, target.function),
                             .carveout = CARVEOUT_AUTOMATIC};
  rule.grid = device_is_gpu(device)
                  ? device->backend->resident_blocks(device, target.function, rule.block)
                  : device->model.processors;
  return rule_simplify(device, target, rule);
}

struct launch_rule rule_simplify(struct device *device, struct launch_target target,
                                 struct launch_rule rule) {
  const int processors = device->model.processors;
  if (!device_is_gpu(device)) {
    if (rule.grid == GRID_COVER || rule.grid > processors) rule.grid = processors;
    rule.shared = SHARED_NONE;
    rule.carveout = CARVEOUT_AUTOMATIC;
    return rule;
  }
  const int covering =
      (int)divide_up(covering_blocks(target, rule.block) * target.rows, (uint64_t)processors);
  if (rule.grid >= covering) rule.grid = GRID_COVER;
  if (rule.shared >= (rule.grid == GRID_COVER ? covering : rule.grid) ||
      (rule.shared != SHARED_NONE &&
       rule.shared >= device->backend->resident_blocks(device, target.function, rule.block)))
    rule.shared = SHARED_NONE;
  /* A cap is worked out for all of an SM's shared memory, so it leaves no choice of carve-out. */
  if (rule.shared != SHARED_NONE || device->fixed_carveout) rule.carveout = CARVEOUT_AUTOMATIC;
  return rule;
}

unsigned capping_bytes(const struct device *device, unsigned static_bytes, int cap) {
  const unsigned share =
      device->shared_bytes_per_processor / (unsigned)cap / SHARED_UNIT_BYTES * SHARED_UNIT_BYTES;
  const unsigned usable =
      MIN(share - MIN(share, device->reserved_shared_bytes), device->shared_bytes_per_block);
  return usable - MIN(usable, static_bytes);
}

latune_status rule_resolve(const struct device *device, struct launch_target target,
                           struct launch_rule rule, struct launch *launch) {
  if (rule.block < WARP_LANES || rule.block % WARP_LANES || rule.block > target.function->max_block)
    return FAIL(LATUNE_ERROR_LAUNCH,
                "a block of %d is not a multiple of %d up to this kernel's limit of %d", rule.block,
                WARP_LANES, target.function->max_block);
  if (rule.grid < 0 || rule.shared < 0 || rule.carveout < CARVEOUT_AUTOMATIC || rule.carveout > 100)
    return FAIL(LATUNE_ERROR_LAUNCH, "the grid, shared-memory or carve-out rule is out of range");
  const uint64_t processors = (uint64_t)device->model.processors;
  uint64_t grid = covering_blocks(target, rule.block);
  if (!device_is_gpu(device))
    grid = rule.grid == GRID_COVER ? processors : MIN((uint64_t)rule.grid, processors);
  else if (rule.grid != GRID_COVER)
    grid = MIN(grid, MAX((uint64_t)rule.grid * processors / target.rows, 1));
  *launch = (struct launch){
      .function = target.function,
      .block = {(unsigned)rule.block, 1, 1},
      .grid = {(unsigned)grid, target.rows, 1},
      .shared_bytes =
          rule.shared == SHARED_NONE
              ? 0
              : capping_bytes(device, target.function->static_shared_bytes, rule.shared),
      .carveout_percent = rule.carveout};
  return LATUNE_OK;
}
