#include "reports/pages.h"
#include "reports/staging.h"

#include <math.h>

static void add_device(struct plot *plot, const struct report *report, struct span kernel,
                       size_t device, const double sizes[2]) {
  const struct tuning *previous = NULL;
  char title[256];
  size_t shape = 0;
  for (const struct tuning *tuning = kernel.tunings; tuning < kernel.tunings + kernel.count;
       tuning++) {
    if (report_device(report, tuning) != device || !isfinite(tuning->gbytes_per_s)) continue;
    if (!previous || strcmp(previous->key.precision, tuning->key.precision) != 0) {
      snprintf(title, sizeof title, "%s, %s", tuning->key.device, tuning->key.precision);
      plot_series(plot, title, STYLE_LINE, device, shape++);
    }
    plot_point(plot, volume_size(tuning->key.volume), tuning->gbytes_per_s);
    previous = tuning;
  }
  if (!previous || !isfinite(previous->copy_gbytes_per_s)) return;
  snprintf(title, sizeof title, "%s, copy", previous->key.device);
  plot_series(plot, title, STYLE_LIMIT, device, 0);
  plot_point(plot, sizes[0] / 1.2, previous->copy_gbytes_per_s);
  plot_point(plot, sizes[1] * 1.2, previous->copy_gbytes_per_s);
}

latune_status plot_bandwidth(struct report *report, struct span kernel, FILE *page) {
  struct plot plot;
  double sizes[2] = {INFINITY, 0};
  for (const struct tuning *tuning = kernel.tunings; tuning < kernel.tunings + kernel.count;
       tuning++) {
    if (!isfinite(tuning->gbytes_per_s)) continue;
    sizes[0] = fmin(sizes[0], volume_size(tuning->key.volume));
    sizes[1] = fmax(sizes[1], volume_size(tuning->key.volume));
  }
  if (sizes[1] <= 0) return LATUNE_OK;
  TRY(plot_begin(&report->plots, kernel.tunings->key.kernel, "volume (sites)", "bandwidth (GB/s)",
                 &plot));
  plot_set(&plot, "log_x", 1);
  plot_set(&plot, "y_least", 0);
  for (size_t device = 0; device < report->device_count; device++)
    add_device(&plot, report, kernel, device, sizes);
  return plot_end(&plot, "lines", page, ASSETS_FOLDER "/",
                  "Bandwidth against volume, by least traffic.");
}
