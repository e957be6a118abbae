/* Arithmetic rate against intensity, under the measured copy bandwidth and the nominal peak. */
#include "reports/analysis/mean.h"
#include "reports/sections.h"

/* Fused multiply-adds for each clock and SM, from the CUDA programming guide. */
static const struct {
  const char *arch;
  int single_lanes, double_lanes;
} lanes[] = {{"sm_60", 64, 32},   {"sm_61", 128, 4}, {"sm_70", 64, 32}, {"sm_75", 64, 2},
             {"sm_80", 64, 32},   {"sm_86", 128, 2}, {"sm_89", 128, 2}, {"sm_90", 128, 64},
             {"sm_100", 128, 64}, {"sm_120", 128, 2}};

static double peak_gflops(const struct tuning *device, bool in_double) {
  for (size_t i = 0; i < COUNT_OF(lanes); i++)
    if (strcmp(lanes[i].arch, device->arch) == 0)
      return 2e-6 * device->clock_khz * device->processors *
             (in_double ? lanes[i].double_lanes : lanes[i].single_lanes);
  return NAN;
}

static void add_roof(struct plot *plot, const struct tuning *device, size_t colour, bool in_double,
                     double left, double right) {
  const double peak = peak_gflops(device, in_double), slope = device->copy_gbytes_per_s;
  const double corners[] = {left, fmax(left, fmin(peak / slope, right)), right};
  plot_series(plot, "", STYLE_LIMIT, colour, in_double);
  for (size_t i = 0; i < COUNT_OF(corners); i++)
    plot_point(plot, corners[i], fmin(peak, slope * corners[i]));
}

/* Each kernel and precision stands once, at its largest volume, where DRAM is the limit. */
static bool is_shown(const struct report *report, struct span span, const struct tuning *tuning) {
  if (!(tuning->gflops > 0 && tuning->gbytes_per_s > 0 &&
        report->devices[report_device(report, tuning)]->copy_gbytes_per_s > 0))
    return false;
  for (const struct tuning *next = tuning + 1;
       next < span.tunings + span.count && key_is_kin(&next->key, &tuning->key); next++)
    if (strcmp(next->key.device, tuning->key.device) == 0) return false;
  return true;
}

latune_status plot_roofline(struct page page, struct span span, const char *subject) {
  const struct report *report = page.report;
  struct mean intensity = {0};
  struct plot plot;
  EACH_TUNING (tuning, span)
    if (is_shown(report, span, tuning))
      mean_add(&intensity, tuning->gflops / tuning->gbytes_per_s, tuning);
  if (!intensity.count) return LATUNE_OK;
  const double left = intensity.least / 2, right = fmax(64, 2 * intensity.most);
  TRY(plot_begin(&page.report->plots,
                 (struct plot_texts){"roofline", NULL, subject,
                                     "intensity (flops for each byte of least traffic)",
                                     "rate (Gflop/s)"},
                 &plot));
  plot_set(&plot, "log_x", 2);
  plot_set(&plot, "log_y", 1);
  plot_set(&plot, "x_least", left);
  plot_set(&plot, "x_most", right);
  for (size_t device = 0; device < report->device_count; device++) {
    bool started = false;
    EACH_TUNING (tuning, span) {
      if (report_device(report, tuning) != device || !is_shown(report, span, tuning)) continue;
      if (!started) plot_series(&plot, tuning->key.device, STYLE_POINTS, device, device);
      started = true;
      plot_row(&plot, tuning->gflops / tuning->gbytes_per_s, tuning->gflops, 0, tuning->key.kernel,
               tuning->key.precision);
    }
    for (int in_double = 0; started && in_double < 2; in_double++)
      add_roof(&plot, report->devices[device], device, in_double, left, right);
  }
  return plot_end(
      &plot, "lines", page.file,
      "Each kernel and precision at its largest volume. The slope is the measured copy bandwidth; "
      "the levels, where the card is known, are its nominal peaks in single (dashed) and double "
      "(dotted) precision.");
}
