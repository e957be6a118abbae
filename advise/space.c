#include "advise/space.h"

#include "core/base/words.h"
#include "core/device/launch_rules.h"
#include "core/problem/knobs.h"

#define THREADS "BLOCK_X*BLOCK_Y*BLOCK_Z"
#define SHARED_KNOB "shared_bytes"

enum { MOST_BLOCK_Z = 64 };

/* A cap is tried where it leaves an SM between these many threads. */
enum { LEAST_RESIDENT = 128, MOST_RESIDENT = 1024 };

const char *const grid_extents[3] = {GRID_KNOB
                                     " == \"cover\" ? ceil_div(SIZE_X, BLOCK_X) : " GRID_KNOB,
                                     GRID_KNOB " == \"cover\" ? ceil_div(SIZE_Y, BLOCK_Y) : 1",
                                     GRID_KNOB " == \"cover\" ? ceil_div(SIZE_Z, BLOCK_Z) : 1"};

latune_status add_numbers(struct problem *problem, const char *name, const unsigned *values,
                          size_t count) {
  struct problem_knob *knob;
  TRY(problem_add_knob(problem, name, &knob));
  for (size_t i = 0; i < count; i++) TRY(problem_knob_add(knob, INTEGER_VALUE(values[i])));
  return LATUNE_OK;
}

latune_status add_grids(struct problem *problem, const unsigned *blocks, size_t count) {
  struct problem_knob *knob;
  TRY(problem_add_knob(problem, GRID_KNOB, &knob));
  TRY(problem_knob_add(knob, TEXT_VALUE("cover")));
  for (size_t i = 0; i < count; i++) TRY(problem_knob_add(knob, INTEGER_VALUE(blocks[i])));
  return text_format(&problem->grid, "%s,%s,%s", grid_extents[0], grid_extents[1], grid_extents[2]);
}

static latune_status add_carveouts(const struct launch *launch, const char *others,
                                   struct problem *problem) {
  char present[16] = "auto", list[64];
  if (launch->carveout_percent != CARVEOUT_AUTOMATIC)
    snprintf(present, sizeof present, "%d", launch->carveout_percent);
  snprintf(list, sizeof list, "%s,%s", present, others);
  TRY(problem_set_carveouts(problem, list));
  return text_set(&problem_find_knob(problem, "carveout")->present, NULL);
}

latune_status add_present_settings(const struct launch *launch, struct problem *problem) {
  const unsigned *cluster = launch->cluster;
  if (cluster[0])
    TRY(text_format(&problem->cluster, "%u,%u,%u", cluster[0], cluster[1], cluster[2]));
  if (launch->shared_bytes) TRY(text_format(&problem->shared_bytes, "%u", launch->shared_bytes));
  return launch->carveout_percent == CARVEOUT_AUTOMATIC ? LATUNE_OK
                                                        : add_carveouts(launch, "", problem);
}

/* Powers of two, and for a launch of one dimension the steps between them. */
static latune_status add_axis(struct problem *problem, size_t d, const struct latitude *may) {
  const size_t extent = problem->extents[d];
  const bool is_alone = problem_dimensions(problem) == 1;
  unsigned values[32] = {problem->present_block[d]};
  size_t count = 1;
  for (unsigned size = is_alone ? WARP_LANES : 1;
       may->change_block[d] && size <= (d == 2 ? MOST_BLOCK_Z : MOST_THREADS) && size < 2 * extent;
       size *= 2) {
    if (d == 0 || divide_up(extent, size) <= MOST_GRID_Y) values[count++] = size;
    if (is_alone && size > WARP_LANES && size < MOST_THREADS) values[count++] = size / 2 * 3;
  }
  size_t kept = 0;
  for (size_t i = 0; i < count; i++)
    if (may->add_threads[d] || extent % values[i] == 0) values[kept++] = values[i];
  return add_numbers(problem, block_names[d], values, kept);
}

/* A cap is worked out for all of an SM's shared memory, so it leaves no choice of carve-out. */
static latune_status add_caps(const struct capture *capture, const struct device *device,
                              struct problem *problem) {
  const unsigned present = capture->launch.shared_bytes;
  unsigned values[8] = {present};
  size_t count = 1;
  for (int cap = 1; cap <= 8; cap *= 2) {
    const unsigned bytes =
        capping_bytes(device, (unsigned)capture->binary.facts.static_shared_bytes, cap);
    if (bytes <= present) continue;
    values[count++] = bytes;
    TRY(words_format(&problem->constraints,
                     SHARED_KNOB " != %u || (" THREADS " >= %d && " THREADS
                                 " <= %d && carveout == %s)",
                     bytes, LEAST_RESIDENT / cap, MOST_RESIDENT / cap,
                     problem_find_knob(problem, "carveout")->values.items[0]));
  }
  TRY(add_numbers(problem, SHARED_KNOB, values, count));
  return text_set(&problem->shared_bytes, SHARED_KNOB);
}

latune_status add_advice_space(const struct capture *capture, const struct device *device,
                               const struct latitude *may, struct problem *problem) {
  const struct launch *launch = &capture->launch;
  const bool has_shared = launch->shared_bytes || capture->binary.facts.static_shared_bytes;
  unsigned grids[6];
  for (size_t d = 0; d < problem_dimensions(problem); d++) TRY(add_axis(problem, d, may));
  TRY(words_format(&problem->constraints,
                   "(BLOCK_X == %u && BLOCK_Y == %u && BLOCK_Z == %u) || (" THREADS
                   " %% %d == 0 && " THREADS " <= %d)",
                   launch->block[0], launch->block[1], launch->block[2], WARP_LANES,
                   capture->binary.max_block));
  for (size_t i = 0; i < COUNT_OF(grids); i++) grids[i] = (unsigned)device->model.processors << i;
  if (may->have_any_grid) TRY(add_grids(problem, grids, COUNT_OF(grids)));
  TRY(add_present_settings(launch, problem));
  if (!device_is_gpu(device)) return LATUNE_OK;
  TRY(add_carveouts(launch, has_shared ? "25,50,100" : "50", problem));
  return add_caps(capture, device, problem);
}
