#include "db/merge.h"
#include "cli/options.h"
#include "cli/table.h"

/* The target is opened after the first input, so that a mistyped input creates nothing. */
static latune_status merge_input(const struct arguments *arguments, const char *path,
                                 struct db **target, size_t *total) {
  latune_status status;
  struct db *input = NULL;
  size_t added = 0;
  CHECK(db_open(path, DB_READ, DB_PATIENCE_MS, &input));
  if (!*target) CHECK(open_database(arguments, DB_WRITE, target));
  CHECK(db_merge(*target, input, &added));
  *total += added;
done:
  db_close(input);
  return status;
}

static latune_status run(const struct arguments *arguments) {
  latune_status status;
  struct db *target = NULL;
  size_t added = 0;
  for (size_t i = 0; i < arguments->operands.count; i++)
    CHECK(merge_input(arguments, arguments->operands.items[i], &target, &added));
  CHECK(db_compact(target));
  printf("added %zu run%s\n", added, added == 1 ? "" : "s");
done:
  db_close(target);
  return status;
}

static const struct option_spec options[] = {DB_OPTION, {0}};

const struct command merge_command = {
    "latune merge", "INPUT...", "Add the runs of other databases; compact a directory", 1, SIZE_MAX,
    options,        run};
