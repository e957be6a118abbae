/* How a key's time depends on each of its knobs. */
#include "reports/axis.h"
#include "reports/sections.h"

enum { MOST_KNOB_PLOTS = 12 };

static latune_status add_line(struct plot *plot, struct axis *axis, const struct run *run,
                              size_t colour, struct mean *range) {
  double best[MAX_KNOB_VALUES] = {0};
  size_t place, winner;
  TRY(axis_place(axis, run, &run->trials[run->winner], &winner));
  if (winner == NO_INDEX) return LATUNE_OK;
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    TRY(axis_place(axis, run, trial, &place));
    if (place != NO_INDEX && (best[place] == 0 || trial->time_us < best[place]))
      best[place] = trial->time_us;
  }
  plot_series(plot, run->key.device, STYLE_LINE, colour, colour);
  for (place = 0; place < axis->count; place++) {
    if (best[place] > 0)
      plot_row(plot, (double)place, best[place], 0, axis_tick(axis, place), NULL);
    mean_add(range, best[place], NULL);
  }
  plot_series(plot, "", STYLE_MARKER, colour, 0);
  plot_row(plot, (double)winner, run->trials[run->winner].time_us, 0, axis_tick(axis, winner),
           NULL);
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
    letters += axis_tick(axis, place) ? strlen(axis_tick(axis, place)) : 0;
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
