/* How a key's time depends on its knobs: one at a time, two at a time, and all together. */
#include "core/statistics.h"
#include "reports/sections.h"

enum { MOST_KNOB_PLOTS = 12, MOST_LABELS = 9, MOST_CELLS = 1 << 14, QUANTILES = 200 };

static const char *axis_label(const struct run *run, const struct knob *knob) {
  static const char *const on_gpu[] = {"block size (threads)", "grid (blocks for each SM)",
                                       "shared memory (cap on resident blocks)",
                                       "carve-out (% of L1)", "code variant"};
  static const char *const on_cpu[] = {"block size (items in a chunk)", "grid (threads)"};
  static const char *const names[] = {"block", "grid", "shared", "carveout", "code"};
  if (knob->role == KNOB_USER || strcmp(knob->name, names[knob->role]) != 0) return knob->name;
  return knob->role <= KNOB_GRID && strncmp(run->model.arch, "cpu", 3) == 0 ? on_cpu[knob->role]
                                                                            : on_gpu[knob->role];
}

/* The values of a knob that some runs have timed, in order. */
struct axis {
  struct space values; /* with that one knob */
  uint16_t order[MAX_KNOB_VALUES], place[MAX_KNOB_VALUES];
  size_t count;
};

static const struct knob_value *axis_value(const struct axis *axis, size_t place) {
  return &axis->values.knobs->values[axis->order[place]];
}

/* Gives the place on the axis of a trial's value; NO_INDEX if the trial has no time. */
static latune_status place_of(struct axis *axis, const struct run *run, const struct trial *trial,
                              size_t *place) {
  const size_t knob = space_find_knob(&run->space, axis->values.knobs->name);
  uint16_t index;
  *place = NO_INDEX;
  if (knob == NO_INDEX || !trial_is_timed(trial) || !has_landscape(run)) return LATUNE_OK;
  TRY(knob_intern(axis->values.knobs, space_value(&run->space, trial->point, knob)->json, &index));
  *place = axis->place[index];
  return LATUNE_OK;
}

static latune_status axis_make(const char *name, const struct run *runs, size_t count,
                               struct axis *axis) {
  size_t unused;
  *axis = (struct axis){0};
  TRY(space_add_knob(&axis->values, name, KNOB_USER));
  for (const struct run *run = runs; run < runs + count; run++)
    for (size_t i = 0; i < run->trial_count; i++)
      TRY(place_of(axis, run, &run->trials[i], &unused));
  knob_order(axis->values.knobs, axis->order);
  for (; axis->count < axis->values.knobs->count; axis->count++)
    axis->place[axis->order[axis->count]] = (uint16_t)axis->count;
  return LATUNE_OK;
}

/* Long axes label only some places. */
static const char *label_at(const struct axis *axis, size_t place) {
  const size_t every = divide_up(axis->count, MOST_LABELS);
  return every > 1 && (place + 1) % every ? NULL : axis_value(axis, place)->label;
}

static latune_status add_line(struct plot *plot, struct axis *axis, const struct run *run,
                              size_t colour, struct mean *range) {
  double best[MAX_KNOB_VALUES] = {0};
  size_t place, winner;
  TRY(place_of(axis, run, &run->trials[run->winner], &winner));
  if (winner == NO_INDEX) return LATUNE_OK;
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    TRY(place_of(axis, run, trial, &place));
    if (place != NO_INDEX && (best[place] == 0 || trial->time_us < best[place]))
      best[place] = trial->time_us;
  }
  plot_series(plot, run->key.device, STYLE_LINE, colour, colour);
  for (place = 0; place < axis->count; place++) {
    if (best[place] > 0) plot_row(plot, (double)place, best[place], 0, label_at(axis, place), NULL);
    mean_add(range, best[place], NULL);
  }
  plot_series(plot, "", STYLE_MARKER, colour, 0);
  plot_row(plot, (double)winner, run->trials[run->winner].time_us, 0, label_at(axis, winner), NULL);
  return LATUNE_OK;
}

static latune_status plot_knob(struct page page, const struct key_group *key,
                               const struct run *runs, const char *label, struct axis *axis) {
  latune_status status = LATUNE_OK;
  struct plot plot;
  struct mean range = {0};
  size_t letters = 0;
  char title[256];
  TRY(plot_begin(&page.report->plots, key_format(&runs->key, title, sizeof title), label,
                 "best time (µs)", &plot));
  for (size_t i = 0; i < key->span.count; i++)
    CHECK(
        add_line(&plot, axis, &runs[i], report_device(page.report, &key->span.tunings[i]), &range));
  for (size_t place = 0; place < axis->count; place++)
    letters += label_at(axis, place) ? strlen(label_at(axis, place)) : 0;
  plot_set(&plot, "labelled", letters > 50 ? 2 : 1);
  plot_set(&plot, "x_least", -0.5);
  plot_set(&plot, "x_most", (double)axis->count - 0.5);
  /* The axis spans 15 % at least, so that noise does not look like an effect. */
  plot_set(&plot, "log_y", range.most > 10 * range.least);
  plot_set(&plot, "y_least", range.least * 0.95);
  plot_set(&plot, "y_most", fmax(range.most * 1.05, range.least * 1.1));
done:;
  const latune_status ended = plot_end(
      &plot, "lines", page.file,
      "The best time with each value, whatever the other knobs are. A ring marks the winner.");
  return status != LATUNE_OK ? status : ended;
}

latune_status plot_knobs(struct page page, const struct key_group *key, const struct run *runs) {
  size_t drawn = 0;
  for (const struct run *run = runs; run < runs + key->span.count; run++)
    for (const struct knob *knob = run->space.knobs;
         knob < run->space.knobs + run->space.knob_count && drawn < MOST_KNOB_PLOTS; knob++) {
      const struct run *first = runs;
      while (space_find_knob(&first->space, knob->name) == NO_INDEX) first++;
      if (first < run) continue;
      struct axis axis;
      latune_status status = axis_make(knob->name, runs, key->span.count, &axis);
      if (status == LATUNE_OK && axis.count > 1)
        drawn++, status = plot_knob(page, key, runs, axis_label(run, knob), &axis);
      space_free(&axis.values);
      TRY(status);
    }
  return LATUNE_OK;
}

/* Block and grid, or else block knobs before others, and those with many values first. */
static size_t next_map_knob(const struct space *space, size_t taken) {
  size_t best = NO_INDEX, highest = 0;
  for (size_t k = 0; k < space->knob_count; k++) {
    const struct knob *knob = &space->knobs[k];
    const size_t rank =
        knob->count +
        MAX_KNOB_VALUES * (size_t)(knob->role == KNOB_BLOCK ? 2 : knob->role == KNOB_GRID);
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
  struct plot plot;
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    TRY(place_of(&axes[0], run, trial, &x));
    TRY(place_of(&axes[1], run, trial, &y));
    if (x == NO_INDEX || y == NO_INDEX) continue;
    if (cells[y * width + x] == 0 || trial->time_us / winner->time_us < cells[y * width + x])
      cells[y * width + x] = trial->time_us / winner->time_us;
    if (trial == winner) ring[0] = x, ring[1] = y;
  }
  TRY(plot_begin(&page.report->plots, run->key.device, axis_label(run, &run->space.knobs[knobs[0]]),
                 axis_label(run, &run->space.knobs[knobs[1]]), &plot));
  plot_series(&plot, "", STYLE_LINE, 0, 0);
  for (size_t i = 0; i < cell_count; i++) {
    x = i % width, y = i / width;
    if (cells[i] == 0) continue;
    plot_row(&plot, (double)x, (double)y, cells[i], label_at(&axes[0], x), label_at(&axes[1], y));
    cells[filled++] = cells[i];
  }
  plot_set(&plot, "z_most", fmax(1.25, 2.5 * summarize(cells, filled).median - 1.5));
  plot_series(&plot, "", STYLE_MARKER, 0, 0);
  plot_point(&plot, (double)ring[0], (double)ring[1]);
  return plot_end(&plot, "heatmap", page.file,
                  "The best time for each pair. A blank was pruned, failed or was not tried; a "
                  "ring marks the winner.");
}

static latune_status plot_heat_map(struct page page, const struct run *run) {
  latune_status status = LATUNE_OK;
  const size_t first = next_map_knob(&run->space, NO_INDEX),
               knobs[2] = {first, next_map_knob(&run->space, first)};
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
  for (size_t i = 0; i < key->span.count; i++) TRY(plot_heat_map(page, &runs[i]));
  return LATUNE_OK;
}

static latune_status add_distribution(struct plot *plot, const struct run *run, size_t colour,
                                      struct mean *range) {
  const double best_us = run_best_time(run);
  double *ratios;
  size_t count = 0, faster = 0;
  TRY(NEW(ratios, run->trial_count));
  const double standard =
      run->default_trial == NO_INDEX ? NAN : run->trials[run->default_trial].time_us / best_us;
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++)
    if (trial_is_timed(trial)) faster += (ratios[count++] = trial->time_us / best_us) <= standard;
  sort_ascending(ratios, count);
  plot_series(plot, run->key.device, STYLE_CURVE, colour, colour);
  for (size_t i = 0; i < count; i++)
    if (i < QUANTILES || i % divide_up(count, QUANTILES) == 0 || i + 1 == count)
      plot_point(plot, ratios[i], 100.0 * (double)(i + 1) / (double)run->trial_count);
  mean_add(range, ratios[count - !!count], NULL);
  if (standard > 0) {
    plot_series(plot, "", STYLE_MARKER, colour, 0);
    plot_point(plot, standard, 100.0 * (double)faster / (double)run->trial_count);
  }
  free(ratios);
  return LATUNE_OK;
}

latune_status plot_distribution(struct page page, const struct key_group *key,
                                const struct run *runs) {
  latune_status status = LATUNE_OK;
  struct plot plot = {0};
  struct mean range = {0};
  for (size_t i = 0; i < key->span.count; i++) {
    if (!has_landscape(&runs[i]) || !(run_best_time(&runs[i]) > 0)) continue;
    if (!plot.plots)
      TRY(plot_begin(&page.report->plots, "all candidates", "time over the best time",
                     "candidates this fast (%)", &plot));
    CHECK(add_distribution(&plot, &runs[i], report_device(page.report, &key->span.tunings[i]),
                           &range));
  }
done:
  if (!plot.plots) return status;
  plot_set(&plot, "log_x", range.most > 4 ? 2 : 0);
  plot_set(&plot, "x_least", 1);
  plot_set(&plot, "x_most", fmax(range.most, 1.1));
  plot_set(&plot, "y_least", 0);
  plot_set(&plot, "y_most", 100);
  const latune_status ended = plot_end(&plot, "lines", page.file,
                                       "The distribution of times. A ring marks the default; "
                                       "failed candidates keep a curve below 100 %.");
  return status != LATUNE_OK ? status : ended;
}
