/* How a key's time depends on two knobs: those that interact most, if any do. */
#include "core/base/statistics.h"
#include "reports/analysis/names.h"
#include "reports/plots/axis.h"
#include "reports/sections.h"

enum { MOST_CELLS = 1 << 14 };

/* The most telling knobs first; where that is not known, the block, the grid, and those with many
 * values. */
static size_t next_map_knob(const struct space *space, const struct effects *effects,
                            size_t taken) {
  size_t best = NO_INDEX;
  double highest = 0;
  for (size_t k = 0; k < space->knob_count; k++) {
    const struct knob *knob = &space->knobs[k];
    const double rank = 1e9 * effects->shares[k] + (double)knob->count +
                        MAX_KNOB_VALUES * (knob->role == KNOB_BLOCK ? 2 : knob->role == KNOB_GRID);
    if (k != taken && (knob->count > 1 || knob->role == KNOB_GRID) && rank > highest)
      highest = rank, best = k;
  }
  return best;
}

static latune_status plot_cells(struct page page, const struct run *run, const size_t knobs[2],
                                struct axis axes[2], double *cells) {
  const struct trial *winner = &run->trials[run->winner];
  const size_t width = axes[0].count, cell_count = width * axes[1].count;
  size_t x, y, filled = 0, ring[2] = {0};
  const struct knob *across = &run->space.knobs[knobs[0]], *up = &run->space.knobs[knobs[1]];
  struct plot plot;
  char what[96], subject[256];
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    TRY(axis_place(&axes[0], run, trial, &x));
    TRY(axis_place(&axes[1], run, trial, &y));
    if (x == NO_INDEX || y == NO_INDEX) continue;
    if (cells[y * width + x] == 0 || trial->time_us / winner->time_us < cells[y * width + x])
      cells[y * width + x] = trial->time_us / winner->time_us;
    if (trial == winner) ring[0] = x, ring[1] = y;
  }
  snprintf(what, sizeof what, "%.40s × %.40s", across->name, up->name);
  const struct plot_texts texts = {what, run->key.device, plot_subject(&run->key, true, subject),
                                   axis_label(run, across), axis_label(run, up)};
  TRY(plot_begin(&page.report->plots, texts, &plot));
  plot_series(&plot, "", STYLE_LINE, 0, 0);
  for (size_t i = 0; i < cell_count; i++) {
    x = i % width, y = i / width;
    if (cells[i] == 0) continue;
    plot_row(&plot, (double)x, (double)y, cells[i], axis_tick(&axes[0], x), axis_tick(&axes[1], y));
    cells[filled++] = cells[i];
  }
  /* The winner by another objective need not be the fastest. */
  plot_set(&plot, "z_least", run->objective ? run_best_time(run) / winner->time_us : 1);
  plot_set(&plot, "z_most", fmax(1.25, 2.5 * summarize(cells, filled).median - 1.5));
  plot_series(&plot, "", STYLE_MARKER, 0, 0);
  plot_point(&plot, (double)ring[0], (double)ring[1]);
  return plot_end(&plot, "heatmap", page.file,
                  "The best time for each pair. A blank was pruned, failed or was not tried; a "
                  "ring marks the winner.");
}

static latune_status plot_heat_map(struct page page, const struct run *run,
                                   const struct effects *effects) {
  latune_status status = LATUNE_OK;
  const size_t first = next_map_knob(&run->space, effects, NO_INDEX),
               leading[2] = {first, next_map_knob(&run->space, effects, first)};
  const size_t *knobs = effects->pairs->share > 0 ? effects->pairs->knobs : leading;
  struct axis axes[2] = {0};
  double *cells = NULL;
  if (knobs[1] == NO_INDEX || !has_landscape(run) || !trial_is_timed(&run->trials[run->winner]))
    return LATUNE_OK;
  for (size_t i = 0; i < 2; i++)
    CHECK(axis_make(run->space.knobs[knobs[i]].name, run, 1, &axes[i]));
  if (!axes[0].count || axes[0].count * axes[1].count > MOST_CELLS) goto done;
  CHECK(NEW(cells, axes[0].count * axes[1].count));
  CHECK(plot_cells(page, run, knobs, axes, cells));
done:
  free(cells);
  space_free(&axes[0].values);
  space_free(&axes[1].values);
  return status;
}

latune_status plot_heat_maps(struct page page, const struct key_group *key,
                             const struct run *runs) {
  for (size_t i = 0; i < key->span.count; i++) TRY(plot_heat_map(page, &runs[i], &key->effects[i]));
  return LATUNE_OK;
}
