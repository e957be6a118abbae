#include "advise/freedom.h"

#include "core/problem/knobs.h"
#include "core/types/space_json.h"

/* A change in time by this factor shows that work has moved between blocks. */
static const double TELLING_RATIO = 1.3;

/* From here on, the launch that is checked gives the time of a far slower probe well enough. */
static const double LONG_US = 2000;

/* Fewer blocks than this would make a probe of a large launch take too long. */
enum { FEW_BLOCKS = 32 };

static double blocks_of(const struct launch *launch) {
  return (double)launch->grid[0] * launch->grid[1] * launch->grid[2];
}

/* The probe of the grid has fewer blocks, or if there is only one, more. */
static unsigned probing_blocks(const struct launch *launch, int processors) {
  return blocks_of(launch) > 1 ? (unsigned)fmax(fmin(blocks_of(launch) / 4, FEW_BLOCKS), 1)
                               : (unsigned)MAX(processors, 2);
}

#define SURPLUS_KNOB "surplus"

/* Blocks along an axis with which there are more threads than any region has bytes. */
static unsigned surplus_blocks(const struct capture *capture, size_t d) {
  const struct launch *launch = &capture->launch;
  const double threads = blocks_of(launch) * launch->block[0] * launch->block[1] * launch->block[2];
  double factor = 4;
  for (size_t i = 0; i < capture->region_count; i++)
    factor = fmax(factor, ceil((double)capture->regions[i].bytes / threads) + 1);
  return (unsigned)fmin(factor * launch->grid[d], d ? MOST_GRID_Y : INT32_MAX);
}

/* The knob's values from 1 to 3 stand for the axis that gets those blocks. */
static latune_status add_surplus(const struct capture *capture, struct problem *problem) {
  char grid[512];
  size_t length = 0;
  TRY(add_numbers(problem, SURPLUS_KNOB, (const unsigned[]){0, 1, 2, 3}, 4));
  for (size_t d = 0; d < 3; d++)
    length += (size_t)snprintf(grid + length, sizeof grid - length,
                               "%s" SURPLUS_KNOB " == %zu ? %u : (%s)", d ? "," : "", d + 1,
                               surplus_blocks(capture, d), grid_extents[d]);
  return text_set(&problem->grid, grid);
}

latune_status freedom_add_probes(const struct capture *capture, int processors,
                                 struct problem *problem) {
  const struct launch *launch = &capture->launch;
  for (size_t d = 0; d < problem_dimensions(problem); d++) {
    const unsigned present = launch->block[d];
    TRY(add_numbers(problem, block_names[d],
                    (const unsigned[]){present, MAX(present / 2, 1), 2 * present}, 3));
  }
  TRY(add_grids(problem, (const unsigned[]){probing_blocks(launch, processors)}, 1));
  TRY(add_surplus(capture, problem));
  return add_present_settings(launch, problem);
}

/* Tries the present launch with one knob changed. */
static latune_status probe(struct replay *replay, const char *name, unsigned value,
                           struct trial *trial) {
  struct tunable *tunable = &replay->kernel.tunable;
  char params[64];
  size_t point;
  snprintf(params, sizeof params, "{\"%s\":%u}", name, value);
  TRY(space_adopt_loosely(&tunable->space, params, tunable->default_point, &point));
  return replay_try(replay, point, trial);
}

/* If a few blocks give the whole output, either they did the others' work and took longer, or the
 * others did nothing that shows. */
static latune_status probe_grid(struct replay *replay, struct freedom *freedom, bool *is_telling) {
  const struct launch *launch = &replay->capture->launch;
  const struct tunable *tunable = &replay->kernel.tunable;
  struct trial present, other;
  TRY(replay_try(replay, tunable->default_point, &present));
  replay->testbed.runner->pacing.hopeless_us = fmax(2 * present.time_us, LONG_US);
  TRY(probe(replay, GRID_KNOB, probing_blocks(launch, tunable->device->model.processors), &other));
  const double slowdown = other.time_us / present.time_us;
  const bool is_right = other.status == TRIAL_OK, has_fewer = blocks_of(launch) > 1;
  freedom->may.have_any_grid = is_right && (has_fewer ? slowdown : 1 / slowdown) > TELLING_RATIO;
  *is_telling = !is_right || freedom->may.have_any_grid || !has_fewer;
  return LATUNE_OK;
}

/* A block that cannot launch tells nothing, and half a warp may fail where whole ones are right. */
static latune_status probe_axis(struct replay *replay, size_t d, bool *is_free) {
  const unsigned present = replay->capture->launch.block[d];
  const unsigned others[] = {d == 0 && present == WARP_LANES ? 0 : present / 2, 2 * present};
  struct trial trial;
  for (size_t i = 0; i < COUNT_OF(others) && replay->kernel.problem.extents[d] > 1; i++) {
    if (!others[i]) continue;
    TRY(probe(replay, block_names[d], others[i], &trial));
    if (trial.status == TRIAL_LAUNCH_FAILED) continue;
    *is_free = trial.status == TRIAL_OK;
    if (!*is_free) break;
  }
  return LATUNE_OK;
}

/* A kernel with no test of its bounds can overrun them a little with no trace, but not by far.
 * Where every large block divides the threads, there is no need to know. */
static latune_status probe_bounds(struct replay *replay, size_t d, bool *has_bounds) {
  struct trial trial;
  if (replay->kernel.problem.extents[d] % MOST_THREADS == 0) return LATUNE_OK;
  TRY(probe(replay, SURPLUS_KNOB, (unsigned)d + 1, &trial));
  *has_bounds = trial.status == TRIAL_OK &&
                surplus_blocks(replay->capture, d) > replay->capture->launch.grid[d];
  return LATUNE_OK;
}

/* A block that overruns a tile in shared memory, or leaves part of it unset, can give the right
 * output by luck. */
latune_status freedom_find(struct replay *replay, struct freedom *freedom) {
  const struct capture *capture = replay->capture;
  const bool has_shared = capture->binary.facts.static_shared_bytes ||
                          capture->launch.shared_bytes || capture->launch.cluster[0];
  bool is_telling = false;
  *freedom = (struct freedom){.finding = has_shared ? BLOCK_HAS_SHARED : BLOCK_IS_UNPROVEN};
  if (capture_has_output(capture) && !capture->launch.cluster[0])
    TRY(probe_grid(replay, freedom, &is_telling));
  if (has_shared || !is_telling) return LATUNE_OK;
  freedom->finding = BLOCK_MATTERS;
  for (size_t d = 0; d < 3; d++) {
    TRY(probe_axis(replay, d, &freedom->may.change_block[d]));
    if (!freedom->may.change_block[d]) continue;
    freedom->finding = BLOCK_IS_FREE;
    TRY(probe_bounds(replay, d, &freedom->may.add_threads[d]));
  }
  return LATUNE_OK;
}
