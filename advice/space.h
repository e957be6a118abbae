/* The knobs of a captured launch. Other blocks get a grid that has at least as many threads along
 * each axis as the present one. */
#pragma once

#include "capture/capture.h"

#define GRID_KNOB "blocks"

/* Gives a problem that has a capture's launch all that is worth trying: other blocks along the
 * `free_axes`, with `any_grid` other grids, and on a GPU carve-outs and caps on resident blocks. */
latune_status add_advice_space(const struct capture *capture, const struct device *device,
                               const bool free_axes[3], bool any_grid, struct problem *problem);

/* The parts of that. The first adds a knob, whose present value comes first. */
latune_status add_numbers(struct problem *problem, const char *name, const unsigned *values,
                          size_t count);

/* Adds GRID_KNOB, which is "cover" or one of those numbers of blocks, all along x. */
latune_status add_grids(struct problem *problem, const unsigned *blocks, size_t count);

/* Sets the launch's shared memory, cluster and carve-out as they are. */
latune_status add_present_settings(const struct launch *launch, struct problem *problem);
