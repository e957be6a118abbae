#include "reports/report.h"
#include "cli/options.h"

static latune_status run(const struct arguments *arguments) {
  latune_status status;
  struct filter filter;
  struct db *db = NULL;
  const struct report_request request = {&filter, option_text(arguments, "out", NULL),
                                         option_text(arguments, "format", "svg")};
  CHECK(read_filter(arguments, &filter));
  if (!request.directory)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "the report needs a directory; give --out DIR"));
  CHECK(open_database(arguments, DB_READ, &db));
  CHECK(report_write(db, &request));
  printf("%s/index.html\n", request.directory);
done:
  db_close(db);
  filter_free(&filter);
  return status;
}

static const struct option_spec options[] = {
    {"out", "DIR", "where to write index.html and its plots (required)"},
    {"format", "NAME", "svg, png or pdf (default: svg)"},
    FILTER_OPTIONS,
    DB_OPTION,
    {0}};

const struct command report_command = {"report", "", "Write an HTML report with plots", 0, 0,
                                       options,  run};
