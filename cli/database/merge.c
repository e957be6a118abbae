#include "db/merge.h"
#include "cli/common/messages.h"
#include "cli/common/options.h"

#include <sys/stat.h>

static latune_status open_for_merging(const char *path, enum db_mode mode, struct db **db) {
  TRY(db_open(path, mode, command_patience(), db));
  db_warn_of_damage(*db, &warning_printer);
  return LATUNE_OK;
}

static bool is_same_directory(const char *first, const char *second) {
  struct stat a, b;
  return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISDIR(a.st_mode) &&
         a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* The target is opened after the first input, so that a mistyped input creates nothing. A directory
 * that is both is read once. */
static latune_status merge_input(const char *path, const char *target_path, struct db **target,
                                 size_t *total) {
  latune_status status = LATUNE_OK;
  struct db *input = NULL;
  size_t added = 0;
  if (!is_same_directory(path, target_path)) CHECK(open_for_merging(path, DB_READ, &input));
  if (!*target) CHECK(open_for_merging(target_path, DB_WRITE, target));
  if (input) CHECK(db_merge(*target, input, &added));
  *total += added;
done:
  db_close(input);
  return status;
}

static latune_status run(const struct arguments *arguments) {
  latune_status status;
  struct db *target = NULL;
  size_t added = 0;
  char *target_path;
  TRY(database_path(arguments, &target_path));
  for (size_t i = 0; i < arguments->operands.count; i++)
    CHECK(merge_input(arguments->operands.items[i], target_path, &target, &added));
  CHECK(db_compact(target));
  printf("added %zu run%s\n", added, added == 1 ? "" : "s");
done:
  db_close(target);
  free(target_path);
  return status;
}

static const struct option_spec options[] = {DB_OPTION, {0}};

const struct command merge_command = {
    "latune merge", "INPUT...", "Add the runs of other databases; compact a directory", 1, SIZE_MAX,
    options,        run};
