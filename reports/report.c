#include "reports/report.h"

#include "reports/pages.h"
#include "reports/staging.h"

static latune_status list_devices(struct report *report) {
  for (size_t i = 0; i < report->tunings.count; i++) {
    const struct tuning *tuning = &report->tunings.items[i];
    if (report_device(report, tuning) < report->device_count) continue;
    TRY(GROW(report->devices, report->device_count));
    size_t at = report->device_count++;
    for (; at; at--) {
      const struct tuning *before = report->devices[at - 1].sample;
      const int order = strverscmp(before->arch, tuning->arch);
      if ((order ? order : strcmp(before->key.device, tuning->key.device)) < 0) break;
      report->devices[at] = report->devices[at - 1];
    }
    report->devices[at].sample = tuning;
  }
  return LATUNE_OK;
}

size_t report_device(const struct report *report, const struct tuning *tuning) {
  size_t device = 0;
  while (device < report->device_count &&
         strcmp(report->devices[device].sample->key.device, tuning->key.device) != 0)
    device++;
  return device;
}

latune_status report_write(struct db *db, const struct report_request *request) {
  latune_status status;
  struct report report = {.db = db};
  struct staging staging = {0};
  CHECK(plots_choose_format(&report.plots, request->format));
  CHECK(db_require_tunings(db, request->filter, &report.tunings));
  CHECK(list_devices(&report));
  CHECK(staging_begin(request->directory, &staging));
  report.plots.directory = staging.assets;
  CHECK(write_index(&report, staging.index));
  CHECK(plots_draw(&report.plots));
  CHECK(staging_publish(&staging));
done:
  staging_end(&staging);
  tuning_list_free(&report.tunings);
  free(report.devices);
  return status;
}
