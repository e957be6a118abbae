/* How a key's time depends on each of its knobs. */
#include "reports/analysis/mean.h"
#include "reports/analysis/names.h"
#include "reports/plots/axis.h"
#include "reports/sections.h"

enum { MOST_KNOB_PLOTS = 12 };

/* Only amounts have values between them. A knob that is 0 or 1 is a switch. */
static bool is_amount(const struct axis *axis, size_t place) {
  const bool is_switch =
      axis->count == 2 && axis_value(axis, 0)->number == 0 && axis_value(axis, 1)->number == 1;
  return !is_switch && !isnan(axis_value(axis, place)->number);
}

static latune_status add_line(struct plot *plot, struct axis *axis, const struct run *run,
                              size_t colour, struct mean *range) {
  double best[MAX_KNOB_VALUES] = {0};
  size_t place, winner, previous = NO_INDEX;
  TRY(axis_place(axis, run, &run->trials[run->winner], &winner));
  if (winner == NO_INDEX) return LATUNE_OK;
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    TRY(axis_place(axis, run, trial, &place));
    if (place != NO_INDEX && (best[place] == 0 || trial->time_us < best[place]))
      best[place] = trial->time_us;
  }
  for (place = 0; place < axis->count; place++) {
    if (best[place] == 0) continue;
    if (previous == NO_INDEX || is_amount(axis, previous) != is_amount(axis, place))
      plot_series(plot, previous == NO_INDEX ? run->key.device : "",
                  is_amount(axis, place) ? STYLE_LINE : STYLE_POINTS, colour, colour);
    plot_row(plot, (double)place, best[place], 0, axis_tick(axis, place), NULL);
    mean_add(range, best[place], NULL);
    previous = place;
  }
  plot_series(plot, "", STYLE_MARKER, colour, 0);
  plot_row(plot, (double)winner, best[winner], 0, axis_tick(axis, winner), NULL);
  return LATUNE_OK;
}

static latune_status plot_knob(struct page page, const struct key_group *key,
                               const struct run *runs, const char *label, struct axis *axis) {
  latune_status status = LATUNE_OK;
  struct plot plot;
  struct mean range = {0};
  size_t letters = 0;
  char what[128], subject[256];
  snprintf(what, sizeof what, "time against %s", axis->values.knobs->name);
  const struct plot_texts texts = {what, NULL, plot_subject(&runs->key, true, subject), label,
                                   "best time (µs)"};
  TRY(plot_begin(&page.report->plots, texts, &plot));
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
  const latune_status ended = plot_end(&plot, "lines", page.file,
                                       "The best time with each value, whatever the other knobs "
                                       "are. A ring marks the winner's value.");
  return status != LATUNE_OK ? status : ended;
}

latune_status plot_knobs(struct page page, const struct key_group *key, const struct run *runs) {
  for (size_t k = 0, drawn = 0; k < key->knob_count && drawn < MOST_KNOB_PLOTS; k++) {
    const struct ranked_knob *ranked = &key->knobs[k];
    struct axis axis;
    latune_status status = axis_make(ranked->knob->name, runs, key->span.count, &axis);
    if (status == LATUNE_OK && axis.count > 1)
      drawn++, status = plot_knob(page, key, runs, axis_label(ranked->run, ranked->knob), &axis);
    space_free(&axis.values);
    TRY(status);
  }
  return LATUNE_OK;
}
