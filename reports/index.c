/* index.html: the devices, the winners, and each kernel's plots. */
#include "core/space_json.h"
#include "reports/html.h"
#include "reports/pages.h"

static void write_devices(const struct report *report, FILE *page) {
  fputs("<h2>Devices</h2>\n<table><tr><th>device<th>architecture<th class=number>copy "
        "GB/s<th>driver<th>compiler</tr>\n",
        page);
  for (size_t i = 0; i < report->device_count; i++) {
    const struct tuning *sample = report->devices[i].sample;
    html_print(page, "<tr><td>%s<td>%s", sample->key.device, sample->arch);
    html_number_cell(page, 0, sample->copy_gbytes_per_s, "");
    html_print(page, "<td>%s<td>%s</tr>\n", sample->driver, sample->compiler);
  }
  fputs("</table>\n", page);
}

static latune_status write_winners(const struct report *report, FILE *page) {
  fputs("<h2>Winners</h2>\n<div "
        "class=scroll><table><tr><th>kernel<th>volume<th>precision<th>device<th>launch"
        "<th class=number>µs<th class=number>±<th class=number>GB/s<th class=number>of copy<th "
        "class=number>gain<th></tr>\n",
        page);
  for (size_t i = 0; i < report->tunings.count; i++) {
    const struct tuning *tuning = &report->tunings.items[i];
    const struct key *key = &tuning->key;
    char *launch;
    TRY(params_describe(tuning->params, &launch));
    html_print(page, "<tr><td>%s %s<td>%s<td>%s<td>%s<td>%s", key->kernel, key->variant,
               key->volume, key->precision, key->device, launch);
    free(launch);
    html_number_cell(page, 2, tuning->time_us, "");
    html_number_cell(page, 2, tuning->spread_us, "");
    html_number_cell(page, 1, tuning->gbytes_per_s, "");
    html_number_cell(page, 0, tuning_copy_percent(tuning), " %");
    html_number_cell(page, 2, tuning_gain(tuning), "×");
    html_print(page, "<td class=note>%s%s</tr>\n", tuning->fits_in_l2 ? "in L2 " : "",
               tuning->disturbed ? "disturbed" : "");
  }
  fputs("</table></div>\n<p class=note>Gain is over the launch that the occupancy API suggests. "
        "Fields that fit in L2 can move faster than a copy in DRAM.</p>\n",
        page);
  return LATUNE_OK;
}

static bool same_kernel(const struct key *a, const struct key *b) {
  return strcmp(a->kernel, b->kernel) == 0 && strcmp(a->variant, b->variant) == 0;
}

static bool same_key(const struct key *a, const struct key *b) {
  return strcmp(a->volume, b->volume) == 0 && strcmp(a->precision, b->precision) == 0;
}

/* Takes from the front of `rest` the tunings that are alike. */
static struct span take(struct span *rest, bool (*alike)(const struct key *, const struct key *)) {
  struct span span = {rest->tunings, 1};
  while (span.count < rest->count && alike(&span.tunings[0].key, &span.tunings[span.count].key))
    span.count++;
  *rest = (struct span){rest->tunings + span.count, rest->count - span.count};
  return span;
}

static latune_status write_kernels(struct report *report, FILE *page) {
  for (struct span rest = {report->tunings.items, report->tunings.count}; rest.count;) {
    struct span kernel = take(&rest, same_kernel);
    html_print(page, "<h2>%s %s</h2>\n", kernel.tunings->key.kernel, kernel.tunings->key.variant);
    TRY(plot_bandwidth(report, kernel, page));
    while (kernel.count) {
      const struct span key = take(&kernel, same_key);
      html_print(page, "<h3>%s, %s</h3>\n", key.tunings->key.volume, key.tunings->key.precision);
      TRY(plot_key(report, key, page));
    }
  }
  return LATUNE_OK;
}

latune_status write_index(struct report *report, const char *path) {
  latune_status status;
  FILE *page;
  TRY(html_open(path, "latune report", &page));
  fputs("<h1>latune report</h1>\n", page);
  write_devices(report, page);
  CHECK(write_winners(report, page));
  CHECK(write_kernels(report, page));
done:
  return html_close(page, status);
}
