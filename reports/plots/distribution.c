/* How the times of all of a key's candidates are spread. */
#include "core/base/statistics.h"
#include "reports/analysis/mean.h"
#include "reports/analysis/names.h"
#include "reports/sections.h"

enum { QUANTILES = 200 };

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
  /* Steps, since a slope would claim candidates between two times. */
  for (size_t i = 0; i < count; i++) {
    if (i < QUANTILES) plot_point(plot, ratios[i], 100.0 * (double)i / (double)run->trial_count);
    if (i < QUANTILES || i % divide_up(count, QUANTILES) == 0 || i + 1 == count || i + 1 == faster)
      plot_point(plot, ratios[i], 100.0 * (double)(i + 1) / (double)run->trial_count);
  }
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
  char subject[256];
  const struct plot_texts texts = {"all candidates", NULL, plot_subject(&runs->key, true, subject),
                                   "time over the best time", "candidates this fast (%)"};
  for (size_t i = 0; i < key->span.count; i++) {
    if (!has_landscape(&runs[i]) || !(run_best_time(&runs[i]) > 0)) continue;
    if (!plot.plots) TRY(plot_begin(&page.report->plots, texts, &plot));
    CHECK(add_distribution(&plot, &runs[i], report_device(page.report, &key->span.tunings[i]),
                           &range));
  }
done:
  if (!plot.plots) return status;
  plot_set(&plot, "log_x", range.most > 4 ? 2 : 0);
  plot_set(&plot, "x_least", 1);
  plot_set(&plot, "x_most", fmax(1.03 * range.most, 1.1));
  plot_set(&plot, "y_least", 0);
  plot_set(&plot, "y_most", 100);
  const latune_status ended = plot_end(&plot, "lines", page.file,
                                       "The distribution of times. A ring marks the default; "
                                       "failed candidates keep a curve below 100 %.");
  return status != LATUNE_OK ? status : ended;
}
