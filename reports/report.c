#include "core/base/words.h"
#include "reports/sections.h"
#include "reports/writing/staging.h"

latune_status report_write(struct db *db, const struct report_request *request) {
  latune_status status;
  struct report report = {.db = db, .request = request};
  struct staging staging = {0};
  CHECK(plots_choose_format(&report.plots, request->format));
  CHECK(db_require_tunings(db, request->filter, &report.tunings));
  CHECK(report_group(&report));
  CHECK(staging_begin(request->directory, &staging));
  report.plots.directory = staging.assets;
  report.plots.folder = "";
  CHECK(write_kernel_pages(&report, staging.assets));
  report.plots.folder = ASSETS_FOLDER "/";
  CHECK(write_index(&report, staging.index));
  CHECK(plots_draw(&report.plots, request->progress));
  CHECK(staging_publish(&staging, &request->logger));
done:
  staging_end(&staging);
  for (size_t i = 0; i < report.key_count; i++) {
    free(report.keys[i].slowdowns);
    free(report.keys[i].compromise);
  }
  words_free(&report.plots.names);
  words_free(&report.pages);
  tuning_list_free(&report.tunings);
  free(report.keys);
  free(report.devices);
  return status;
}
