/* Bandwidth against volume, with the copy ceiling and the size at which fields outgrow L2. */
#include "reports/analysis/mean.h"
#include "reports/analysis/names.h"
#include "reports/sections.h"

struct extent {
  struct mean sizes, rates;
};

static void add_limits(struct plot *plot, const struct report *report, const struct tuning *tuning,
                       const struct extent *extent) {
  const size_t device = report_device(report, tuning);
  const double copy = report->devices[device]->copy_gbytes_per_s, left = extent->sizes.least / 1.5,
               right = extent->sizes.most * 1.5;
  const double filling =
      volume_size(tuning->key.volume) * tuning->l2_bytes / tuning->footprint_bytes;
  if (copy > 0) {
    plot_series(plot, "", STYLE_LIMIT, device, 0);
    plot_point(plot, left, copy);
    plot_point(plot, right, copy);
  }
  if (filling > left && filling < right) {
    plot_series(plot, "", STYLE_LIMIT, device, 1);
    plot_point(plot, filling, 0);
    plot_point(plot, filling, fmax(copy, extent->rates.most));
  }
}

/* Two problems of one size, such as with other compiler options, lie on no line. */
static bool has_one_key_for_each_volume(struct span span) {
  for (const struct tuning *at = span.tunings + 1; at < span.tunings + span.count; at++)
    if (strcmp(at->key.volume, at[-1].key.volume) == 0 &&
        strcmp(at->key.variant, at[-1].key.variant) != 0)
      return false;
  return true;
}

/* `alike` tunings differ only in volume, problem and device. */
static latune_status plot_bandwidth(struct page page, struct span span, bool alike) {
  const struct key *key = &span.tunings->key;
  const bool joined = alike && has_one_key_for_each_volume(span);
  struct extent extent = {0};
  struct plot plot;
  char subject[256], volume[32];
  EACH_TUNING (tuning, span)
    if (tuning->gbytes_per_s > 0) {
      mean_add(&extent.sizes, volume_size(tuning->key.volume), tuning);
      mean_add(&extent.rates, tuning->gbytes_per_s, tuning);
    }
  if (!extent.sizes.count) return LATUNE_OK;
  const struct plot_texts texts = {
      "bandwidth against volume", NULL,
      alike ? kin_subject(key, subject) : short_name(key->kernel, subject),
      alike ? "volume (extents)" : "volume (sites, or bytes)", "bandwidth (GB/s)"};
  TRY(plot_begin(&page.report->plots, texts, &plot));
  plot_set(&plot, "log_x", 1);
  plot_set(&plot, "labelled", alike);
  plot_set(&plot, "x_least", extent.sizes.least / 1.5);
  plot_set(&plot, "x_most", extent.sizes.most * 1.5);
  plot_set(&plot, "y_least", 0);
  for (size_t device = 0; device < page.report->device_count; device++) {
    const struct tuning *last = NULL;
    EACH_TUNING (tuning, span) {
      if (report_device(page.report, tuning) != device || !(tuning->gbytes_per_s > 0)) continue;
      if (!last)
        plot_series(&plot, tuning->key.device, joined ? STYLE_LINE : STYLE_POINTS, device, device);
      plot_row(&plot, volume_size(tuning->key.volume), tuning->gbytes_per_s, 0,
               short_volume(tuning->key.volume, volume), NULL);
      last = tuning;
    }
    if (last) add_limits(&plot, page.report, last, &extent);
  }
  return plot_end(&plot, "lines", page.file,
                  alike ? "Bandwidth by least traffic. The dashed level is the copy bandwidth; "
                          "right of a dotted line, if there is one, the fields outgrow L2."
                        : "The bandwidth that the imported entries state, for all their variants.");
}

latune_status plot_bandwidths(struct page page, struct span kernel) {
  if (strcmp(kernel.tunings->origin, ORIGIN_QUDA) == 0) return plot_bandwidth(page, kernel, false);
  for (size_t first = 0, end = 0; first < kernel.count; first = end) {
    const struct key *key = &kernel.tunings[first].key;
    while (end < kernel.count && key_is_kin(&kernel.tunings[end].key, key)) end++;
    TRY(plot_bandwidth(page, (struct span){kernel.tunings + first, end - first}, true));
  }
  return LATUNE_OK;
}
