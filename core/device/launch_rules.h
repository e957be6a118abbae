/* Launch settings as rules, which mean the same on any card and at any volume. */
#pragma once

#include "core/device/device.h"

/* The settings, indexed by the first five knob roles. */
enum { RULE_COUNT = 5, MAX_RULE_VALUES = 64, GRID_COVER = 0, SHARED_NONE = 0 };

struct launch_rule {
  int block;
  int grid;     /* blocks for each SM, or GRID_COVER: enough for all the work. CPU: threads. */
  int shared;   /* the most blocks resident on an SM, or SHARED_NONE */
  int carveout; /* shared memory's percentage of the L1 array, or CARVEOUT_AUTOMATIC */
  int code;     /* which code variant */
};

/* What a rule is applied to: a function, and the threads that cover its work. Work that comes in
 * several like parts has a row of the grid for each, and the rows share out the rule's blocks. */
struct launch_target {
  const struct function *function;
  uint64_t threads; /* in one row */
  unsigned rows;
};

/* What the occupancy API suggests: the block that fills an SM, and one full wave of them. */
struct launch_rule rule_default(struct device *device, struct launch_target target);

/* The simplest rule that gives the same launch. */
struct launch_rule rule_simplify(struct device *device, struct launch_target target,
                                 struct launch_rule rule);

/* Fails with LATUNE_ERROR_LAUNCH if the rule is outside the limits of the device or the function.
 */
latune_status rule_resolve(const struct device *device, struct launch_target target,
                           struct launch_rule rule, struct launch *launch);

/* The dynamic shared memory with which `cap` blocks fit on an SM, and no more. */
unsigned capping_bytes(const struct device *device, unsigned static_bytes, int cap);
