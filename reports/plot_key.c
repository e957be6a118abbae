#include "reports/pages.h"
#include "reports/staging.h"

#include <math.h>

/* A knob's values by number; words, such as "cover", come last. */
static size_t place_of(const struct knob *knob, size_t index) {
  const double own = isnan(knob->values[index].number) ? INFINITY : knob->values[index].number;
  size_t place = 0;
  for (size_t i = 0; i < knob->count; i++) {
    const double other = isnan(knob->values[i].number) ? INFINITY : knob->values[i].number;
    place += other < own || (other == own && i < index);
  }
  return place;
}

static size_t value_at(const struct knob *knob, size_t place) {
  size_t index = 0;
  while (place_of(knob, index) != place) index++;
  return index;
}

/* The best time with these values of two knobs, whatever the others are; `second` may be NO_INDEX.
 */
static double best_time(const struct run *run, size_t first, size_t first_value, size_t second,
                        size_t second_value) {
  double best = NAN;
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    const uint16_t *point = space_point(&run->space, trial->point);
    if (trial->status == TRIAL_OK && point[first] == first_value &&
        (second == NO_INDEX || point[second] == second_value))
      best = fmin(best, trial->time_us);
  }
  return best;
}

static latune_status plot_blocks(struct report *report, struct span key, const struct run *runs,
                                 FILE *page) {
  struct plot plot;
  char title[256];
  TRY(plot_begin(&report->plots, key_format(&runs->key, title, sizeof title),
                 "block size (threads)", "time (µs)", &plot));
  plot_set(&plot, "x_step", 128);
  for (size_t i = 0; i < key.count; i++) {
    const struct run *run = &runs[i];
    const size_t block = space_find_role(&run->space, KNOB_BLOCK),
                 colour = report_device(report, &key.tunings[i]);
    const struct knob *knob = &run->space.knobs[block];
    plot_series(&plot, run->key.device, STYLE_LINE, colour, 0);
    for (size_t place = 0; place < knob->count; place++) {
      const size_t value = value_at(knob, place);
      const double time_us = best_time(run, block, value, NO_INDEX, 0);
      if (!isnan(time_us)) plot_point(&plot, knob->values[value].number, time_us);
    }
    plot_series(&plot, "", STYLE_MARKER, colour, 0);
    plot_point(&plot, space_value(&run->space, run->trials[run->winner].point, block)->number,
               run->trials[run->winner].time_us);
  }
  return plot_end(&plot, "lines", page, ASSETS_FOLDER "/",
                  "The best time at each block size; a ring marks the winner.");
}

static latune_status plot_map(struct report *report, const struct run *run, FILE *page) {
  const size_t block = space_find_role(&run->space, KNOB_BLOCK),
               grid = space_find_role(&run->space, KNOB_GRID);
  const struct knob *blocks = &run->space.knobs[block], *grids = &run->space.knobs[grid];
  const struct trial *winner = &run->trials[run->winner];
  struct plot plot;
  TRY(plot_begin(&report->plots, run->key.device, "block size (threads)",
                 strncmp(run->model.arch, "cpu", 3) == 0 ? "grid (CPU threads)"
                                                         : "grid (blocks for each SM)",
                 &plot));
  plot_set(&plot, "z_least", 1);
  plot_set(&plot, "z_most", 1.5);
  plot_series(&plot, "", STYLE_LINE, 0, 0);
  for (size_t b = 0; b < blocks->count; b++)
    for (size_t g = 0; g < grids->count; g++) {
      const double time_us = best_time(run, block, b, grid, g);
      const size_t x = place_of(blocks, b), every = divide_up(blocks->count, 8);
      if (!isnan(time_us))
        plot_row(&plot, (double)x, (double)place_of(grids, g), time_us / winner->time_us,
                 (x + 1) % every ? NULL : blocks->values[b].label, grids->values[g].label);
    }
  plot_series(&plot, "", STYLE_MARKER, 0, 0);
  const uint16_t *point = space_point(&run->space, winner->point);
  plot_point(&plot, (double)place_of(blocks, point[block]), (double)place_of(grids, point[grid]));
  return plot_end(&plot, "heatmap", page, ASSETS_FOLDER "/",
                  "Block by grid. A blank was pruned or not tried; a ring marks the winner.");
}

latune_status plot_key(struct report *report, struct span key, FILE *page) {
  latune_status status = LATUNE_OK;
  struct run *runs;
  TRY(NEW(runs, key.count));
  for (size_t i = 0; i < key.count; i++) {
    CHECK(db_load_run(report->db, key.tunings[i].run_id, &runs[i]));
    if (space_find_role(&runs[i].space, KNOB_BLOCK) == NO_INDEX ||
        space_find_role(&runs[i].space, KNOB_GRID) == NO_INDEX)
      goto done;
  }
  CHECK(plot_blocks(report, key, runs, page));
  for (size_t i = 0; i < key.count; i++) CHECK(plot_map(report, &runs[i], page));
done:
  for (size_t i = 0; i < key.count; i++) run_free(&runs[i]);
  free(runs);
  return status;
}
