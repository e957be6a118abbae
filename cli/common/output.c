#include "cli/common/output.h"

#include "cli/common/options.h"

#include <sys/stat.h>

latune_status output_spare_database(const struct arguments *arguments, const char *option) {
  struct stat target, database;
  char *database_name;
  TRY(database_path(arguments, &database_name));
  const char *path = option_text(arguments, option, "");
  const bool is_database = strcmp(path, database_name) == 0 ||
                           (stat(path, &target) == 0 && stat(database_name, &database) == 0 &&
                            target.st_dev == database.st_dev && target.st_ino == database.st_ino);
  free(database_name);
  return !is_database ? LATUNE_OK
                      : FAIL(LATUNE_ERROR_ARGUMENT,
                             "--%s names the database itself; choose another file", option);
}

latune_status output_open(const struct arguments *arguments, const char *option,
                          struct file_kind kind, struct replacement *output) {
  const char *path = option_text(arguments, option, NULL);
  *output = (struct replacement){0};
  if (!path) return LATUNE_OK;
  TRY(output_spare_database(arguments, option));
  TRY(own_file_require(path, kind));
  return replacement_open(path, output);
}
