/* index.html: the devices, the winners, the findings, and the devices side by side. */
#include "reports/analysis/names.h"
#include "reports/sections.h"
#include "reports/writing/staging.h"

static void write_devices(const struct report *report, FILE *file) {
  fputs("<h2 id=devices>Devices</h2>\n<div "
        "class=scroll><table><thead><tr><th>device<th>architecture<th class=number>SMs or threads"
        "<th class=number>L2 (MiB)<th class=number>copy "
        "(GB/s)<th>driver<th>compiler<th>measured<th>origin<tbody>\n",
        file);
  for (size_t i = 0; i < report->device_count; i++) {
    const struct tuning *device = report->devices[i];
    char date[sizeof "2000-01-01"];
    snprintf(date, sizeof date, "%.10s", device->measured_at);
    html_print(file,
               "<tr><td class=device>%s<td>%s<td class=number>%.0f<td class=number>%.0f<td "
               "class=number>%.0f<td>%s<td>%s<td>%s<td>%s\n",
               device->key.device, device->arch, device->processors, device->l2_bytes / (1 << 20),
               device->copy_gbytes_per_s, device->driver, device->compiler, date, device->origin);
  }
  fputs("</table></div>\n", file);
}

static void write_winners(const struct report *report, FILE *file) {
  fputs("<h2 id=winners>What to launch</h2>\n<p><input type=search data-filters=winner-table "
        "placeholder=\"Filter, such as: axpy half\" aria-label=Filter>"
        " <span class=note>Click a heading to sort, and a kernel for its details.</span>\n"
        "<div class=\"scroll tall\"><table id=winner-table class=sortable><thead><tr>" KEY_HEADINGS
            FIGURE_HEADINGS "<tbody>\n",
        file);
  for (const struct key_group *key = report->keys; key < report->keys + report->key_count; key++)
    EACH_TUNING (tuning, key->span) {
      fputs("<tr>", file);
      write_key_cells(key, file);
      write_figure_cells(report, tuning, file);
      fputc('\n', file);
    }
  fputs("</table></div>\n", file);
  html_include(file, "reports/assets/legend.html");
}

static void write_kernel_list(const struct report *report, FILE *file) {
  fputs("<h2 id=kernels>Kernels</h2>\n<p>Each page shows why a kernel's winners win, and how time "
        "depends on each knob.\n<ul class=columns>\n",
        file);
  for (const struct key_group *key = report->keys; key < report->keys + report->key_count; key++) {
    char name[128];
    if (key == report->keys || key[-1].page != key->page)
      html_print(file, "<li><a href=\"" ASSETS_FOLDER "/%s.html\">%s</a>\n", key->page,
                 short_name(key->span.tunings->key.kernel, name));
  }
  fputs("</ul>\n", file);
}

latune_status write_index(struct report *report, const char *path) {
  latune_status status;
  struct page page = {.report = report};
  TRY(html_open(path, "latune report", &page.file));
  html_print(page.file,
             "<h1>latune report</h1>\n<nav><a href=#winners>What to launch</a> · <a "
             "href=#findings>Findings</a>%s",
             report->device_count > 1 ? " · " : "");
  fprintf(page.file, "%s · <a href=#kernels>Kernels</a></nav>\n",
          report->device_count > 1 ? "<a href=#across>Across devices</a>" : "");
  CHECK(write_opening(page, all_tunings(report)));
  write_devices(report, page.file);
  write_winners(report, page.file);
  fputs("<h2 id=findings>Findings</h2>\n<div class=beside><div>", page.file);
  write_findings(report, page.file);
  fputs("</div>\n", page.file);
  CHECK(plot_roofline(page, all_tunings(report), "all kernels"));
  fputs("</div>\n", page.file);
  CHECK(write_across_devices(page));
  write_workload(report, page.file);
  write_kernel_list(report, page.file);
done:
  return html_close(page.file, status);
}
