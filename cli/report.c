#include "reports/report.h"
#include "cli/common/messages.h"
#include "cli/common/options.h"
#include "cli/common/signals.h"
#include "db/filter.h"
#include "kernels/profile.h"

static latune_status read_workload(const char *path, struct workload_entry **entries,
                                   size_t *count) {
  latune_status status;
  struct profile profile = {0};
  CHECK(profile_read(path, &profile));
  CHECK(NEW(*entries, profile.count));
  for (; *count < profile.count; ++*count) {
    (*entries)[*count].calls = profile.entries[*count].calls;
    CHECK(case_key(&profile.entries[*count].c, "", false, NULL, &(*entries)[*count].key));
  }
done:
  free(profile.entries);
  return status;
}

/* A signal waits until the unfinished report has been deleted. */
static latune_status write_report(struct db *db, struct report_request request) {
  request.progress = (struct progress){signals_allow_going_on, NULL};
  signals_defer();
  const latune_status status = report_write(db, &request);
  signals_resume();
  return status;
}

static latune_status run(const struct arguments *arguments) {
  latune_status status;
  struct filter filter;
  struct db *db = NULL;
  struct workload_entry *workload = NULL;
  struct report_request request = {.filter = &filter,
                                   .logger = warning_printer,
                                   .directory = option_text(arguments, "out", NULL),
                                   .format = option_text(arguments, "format", "svg")};
  CHECK(read_filter(arguments, &filter));
  if (!request.directory)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "the report needs a directory; give --out DIR"));
  if (option_given(arguments, "keys"))
    CHECK(read_workload(option_text(arguments, "keys", ""), &workload, &request.workload_count));
  request.workload = workload;
  CHECK(open_database(arguments, DB_READ, &db));
  CHECK(write_report(db, request));
  printf("%s/index.html\n", request.directory);
done:
  for (size_t i = 0; workload && i < request.workload_count; i++) key_free(&workload[i].key);
  free(workload);
  db_close(db);
  filter_free(&filter);
  return status;
}

static const struct option_spec options[] = {
    {"out", "DIR", "where to write index.html and its plots (required)"},
    {"format", "NAME", "svg, png or pdf (default: svg)"},
    {"keys", "FILE", "also sum each device's time for this profile of an application"},
    FILTER_OPTIONS,
    DB_OPTION,
    {0}};

const struct command report_command = {"latune report", "", "Write an HTML report with plots", 0, 0,
                                       options,         run};
