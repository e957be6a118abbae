/* Arithmetic rate against intensity, under the measured copy bandwidth and the nominal peak. */
#include "reports/analysis/mean.h"
#include "reports/analysis/names.h"
#include "reports/sections.h"

/* As many as can be read beside one plot. */
enum { MOST_NAMES = 18 };

/* Tunings that differ only in volume, problem and device, and so share a name. */
struct entry {
  struct span kin;
  double gflops; /* the mean of those that are shown */
  double height; /* of the name, as the logarithm of a rate */
};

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

static double intensity_of(const struct tuning *tuning) {
  return tuning->gflops / tuning->gbytes_per_s;
}

static int slowest_first(const void *first, const void *second) {
  const struct entry *a = first, *b = second;
  return a->gflops != b->gflops ? COMPARE(a->gflops, b->gflops)
                                : COMPARE(a->kin.tunings, b->kin.tunings);
}

/* Each name stands level with its points, unless its neighbours push it away. */
static void place_names(struct entry *entries, size_t count, double bottom, double top) {
  const double gap = log(top / bottom) / MOST_NAMES;
  double edge = log(bottom) - gap / 2;
  qsort(entries, count, sizeof *entries, slowest_first);
  for (size_t i = 0; i < count; i++)
    edge = entries[i].height = fmax(log(entries[i].gflops), edge + gap);
  edge = log(top) + gap / 2;
  for (size_t i = count; i-- > 0;) edge = entries[i].height = fmin(entries[i].height, edge - gap);
}

static void add_names(struct plot *plot, const struct report *report, const struct entry *entries,
                      size_t count) {
  size_t letters = 0;
  plot_series(plot, "", STYLE_NAMES, 0, 0);
  for (const struct entry *entry = entries; entry < entries + count; entry++) {
    char text[256];
    const char *name = kin_subject(&entry->kin.tunings->key, text);
    letters = MAX(letters, strlen(name));
    EACH_TUNING (tuning, entry->kin) {
      if (!is_shown(report, entry->kin, tuning)) continue;
      plot_row(plot, intensity_of(tuning), tuning->gflops, exp(entry->height), name, NULL);
      name = NULL;
    }
  }
  plot_set(plot, "name_letters", (double)letters);
}

static void add_device(struct plot *plot, const struct report *report, struct span span,
                       size_t device, double left, double right) {
  bool started = false;
  EACH_TUNING (tuning, span) {
    if (report_device(report, tuning) != device || !is_shown(report, span, tuning)) continue;
    if (!started) plot_series(plot, tuning->key.device, STYLE_POINTS, device, device);
    started = true;
    plot_row(plot, intensity_of(tuning), tuning->gflops, 0, tuning->key.kernel,
             tuning->key.precision);
  }
  for (int in_double = 0; started && in_double < 2; in_double++)
    add_roof(plot, report->devices[device], device, in_double, left, right);
}

/* `span` holds the entries' tunings. */
static latune_status draw(struct page page, struct span span, const char *subject,
                          struct entry *entries, size_t count) {
  const struct report *report = page.report;
  struct mean intensities = {0}, rates = {0};
  struct plot plot;
  EACH_TUNING (tuning, span)
    if (is_shown(report, span, tuning)) mean_add(&intensities, intensity_of(tuning), tuning);
  const double left = intensities.least / 2, right = fmax(64, 2 * intensities.most);
  EACH_TUNING (tuning, span) {
    const struct tuning *device = report->devices[report_device(report, tuning)];
    if (!is_shown(report, span, tuning)) continue;
    mean_add(&rates, tuning->gflops, tuning);
    mean_add(&rates, fmin(peak_gflops(device, false), device->copy_gbytes_per_s * right), tuning);
  }
  const double bottom = rates.least / 2.5, top = rates.most * 1.5;
  TRY(plot_begin(&page.report->plots,
                 (struct plot_texts){"roofline", NULL, subject,
                                     "intensity (flops for each byte of least traffic)",
                                     "rate (Gflop/s)"},
                 &plot));
  plot_set(&plot, "log_x", 2);
  plot_set(&plot, "log_y", 1);
  plot_set(&plot, "x_least", left);
  plot_set(&plot, "x_most", right);
  plot_set(&plot, "y_least", bottom);
  plot_set(&plot, "y_most", top);
  place_names(entries, count, bottom, top);
  add_names(&plot, report, entries, count);
  for (size_t device = 0; device < report->device_count; device++)
    add_device(&plot, report, span, device, left, right);
  return plot_end(
      &plot, "lines", page.file,
      "Each kernel and precision at its largest volume. The slope is the measured copy bandwidth; "
      "the levels, where the card is known, are its nominal peaks in single (dashed) and double "
      "(dotted) precision.");
}

latune_status plot_roofline(struct page page, struct span span, const char *subject) {
  struct entry entries[MOST_NAMES];
  const struct tuning *first = span.tunings, *end = first + span.count;
  size_t count = 0;
  for (const struct tuning *next = first; next < end;) {
    struct span kin = {next, 0};
    struct mean rate = {0};
    while (next < end && key_is_kin(&next->key, &kin.tunings->key)) next++, kin.count++;
    EACH_TUNING (tuning, kin)
      if (is_shown(page.report, kin, tuning)) mean_add(&rate, tuning->gflops, tuning);
    if (rate.count) entries[count++] = (struct entry){kin, .gflops = mean_of(&rate)};
    if (!count || (count < MOST_NAMES && next < end)) continue;
    TRY(draw(page, (struct span){first, (size_t)(next - first)}, subject, entries, count));
    first = next, count = 0;
  }
  return LATUNE_OK;
}
