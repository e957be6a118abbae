/* The knobs of a captured launch. Other blocks get the least grid that has as many threads along
 * each axis as the present one. */
#pragma once

#include "advise/capture/capture.h"

#define GRID_KNOB "blocks"

/* CUDA's limit on a grid's later axes. */
enum { MOST_GRID_Y = 65535 };

/* What a launch may do. */
struct latitude {
  bool change_block[3];
  bool add_threads[3]; /* if not, a block has to divide the present threads along that axis */
  bool have_any_grid;
};

/* Gives a problem that has a capture's launch all that is worth trying: the blocks and grids that
 * it may have, and on a GPU carve-outs and caps on resident blocks. */
latune_status add_advice_space(const struct capture *capture, const struct device *device,
                               const struct latitude *may, struct problem *problem);

/* The parts of that. The first adds a knob, whose present value comes first. */
latune_status add_numbers(struct problem *problem, const char *name, const unsigned *values,
                          size_t count);

/* Adds GRID_KNOB, which is "cover" or one of those numbers of blocks, all along x. The grid is then
 * `grid_extents`. */
extern const char *const grid_extents[3];
latune_status add_grids(struct problem *problem, const unsigned *blocks, size_t count);

/* Sets the launch's shared memory, cluster and carve-out as they are. */
latune_status add_present_settings(const struct launch *launch, struct problem *problem);
