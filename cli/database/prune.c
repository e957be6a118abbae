#include "db/prune.h"
#include "cli/common/options.h"
#include "db/filter.h"

static latune_status run(const struct arguments *arguments) {
  latune_status status;
  struct filter filter;
  struct tuning_list list = {0};
  struct db *db = NULL;
  size_t removed;
  CHECK(read_filter(arguments, &filter));
  CHECK(open_database(arguments, DB_UPDATE, &db));
  CHECK(db_require_tunings(db, &filter, &list));
  CHECK(db_prune(db, &list, &removed));
  printf("removed %zu trials from %zu keys\n", removed, list.count);
done:
  tuning_list_free(&list);
  db_close(db);
  filter_free(&filter);
  return status;
}

static const struct option_spec options[] = {
    FILTER_OPTIONS,
    DB_OPTION,
    HELP_TEXT(
        "It also keeps the trials of configurations that won on other devices. Tunings, the "
        "portability\n"
        "matrix and what a sweep skips do not change. Only a merge brings the other trials back."),
    {0}};

const struct command prune_command = {
    "latune prune", "", "Delete all trials but winners and defaults, with their counters", 0, 0,
    options,        run};
