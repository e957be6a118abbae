/* A problem's space, and the launch at each of its points. */
#pragma once

#include "core/base/progress.h"
#include "core/device/device.h"
#include "core/problem/tiles.h"

enum { MAX_POINTS = 20000000 };

/* The problem's expressions, parsed. Those that it lacks are NULL. */
struct shape {
  const struct problem *problem;
  struct scope scope;
  struct expression *block, *covers, *grid, *cluster, *shared_bytes;
  struct tiles tiles;
  struct expression **constraints; /* the problem's, and then the limit on a block's threads */
  size_t constraint_count;
};

/* The problem must be finished, and outlive the shape. Whatever the result, shape_close must
 * follow. */
latune_status shape_open(const struct problem *problem, struct shape *shape);
void shape_close(struct shape *shape);

/* Gives an empty space the problem's knobs, and no points. `present` gets the default's indices. */
latune_status shape_knobs(const struct shape *shape, struct space *space, uint16_t *present);

/* Lists the allowed points, as the searched ones of a space that has its knobs and no points. More
 * than MAX_POINTS are refused. With no `space` they are only counted. `progress` is polled ten
 * times a second. */
latune_status shape_enumerate(struct shape *shape, struct progress progress, struct space *space,
                              size_t *count);

/* Whether a knob is part of the block, the grid, the cluster, the shared memory or a tile. */
bool shape_uses_knob(const struct shape *shape, size_t knob);

/* Sets the scope's BLOCK_X, BLOCK_Y and BLOCK_Z from its knobs. */
latune_status shape_set_block(struct shape *shape);

/* Whether a constraint holds at the scope's values. */
latune_status shape_test(struct shape *shape, struct expression *constraint, bool *holds);

/* Whether the problem's filter, if it has one, allows the scope's values. */
latune_status shape_filter(const struct shape *shape, bool *allowed);

/* The launch at a point, but for its function, on a device with `processors`. A point that is not
 * allowed is LATUNE_ERROR_LAUNCH. The scope is left at that point. */
latune_status shape_launch(struct shape *shape, const uint16_t *indices, int processors,
                           struct launch *launch);

/* The launch of the problem's reference kernel, whose grid covers the extents. */
latune_status shape_reference_launch(struct shape *shape, struct launch *launch);

/* Counts the allowed points of a finished problem. */
latune_status problem_count_points(const struct problem *problem, size_t *count);

/* Checks a finished problem's objective, which has been normalised, against its knobs. */
latune_status problem_check_objective(const struct problem *problem);
