/* How fast each replayed strategy nears a key's optimum. */
#include "db/curves.h"
#include "reports/analysis/names.h"
#include "reports/sections.h"

struct drawing {
  struct page page;
  const struct key *key;
  struct plot plot;
};

static latune_status add_curve(void *context, const struct curve *curve) {
  struct drawing *drawing = context;
  char subject[256];
  const struct plot_texts texts = {"replayed searches", drawing->key->device,
                                   plot_subject(drawing->key, true, subject), "evaluations",
                                   "fraction of the optimum"};
  if (curve->count < 2) return LATUNE_OK;
  if (!drawing->plot.plots) TRY(plot_begin(&drawing->page.report->plots, texts, &drawing->plot));
  plot_series(&drawing->plot, curve->strategy, STYLE_CURVE, NOT_A_DEVICE + drawing->plot.series,
              drawing->plot.series);
  for (const struct curve_point *point = curve->points; point < curve->points + curve->count;
       point++)
    plot_row(&drawing->plot, (double)point->evaluations, point->fraction, point->standard_error,
             NULL, NULL);
  return LATUNE_OK;
}

latune_status plot_convergence(struct page page, const struct key_group *key,
                               const struct run *runs) {
  (void)runs;
  EACH_TUNING (tuning, key->span) {
    struct drawing drawing = {.page = page, .key = &tuning->key};
    const latune_status status =
        db_each_curve(page.report->db, tuning->run_id, add_curve, &drawing);
    if (drawing.plot.plots) {
      plot_set(&drawing.plot, "y_most", 1);
      TRY(plot_end(&drawing.plot, "lines", page.file,
                   "Replayed searches: the best recorded time over the best found so far, as a "
                   "mean over repeats."));
    }
    TRY(status);
  }
  return LATUNE_OK;
}
