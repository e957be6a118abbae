#include "cli/output.h"

#include "cli/options.h"

#include <sys/stat.h>

latune_status output_open(const struct arguments *arguments, const char *option,
                          struct replacement *output) {
  const char *path = option_text(arguments, option, NULL);
  struct stat target, database;
  char *database_name;
  *output = (struct replacement){0};
  if (!path) return LATUNE_OK;
  TRY(database_path(arguments, &database_name));
  const bool is_database = stat(path, &target) == 0 && stat(database_name, &database) == 0 &&
                           target.st_dev == database.st_dev && target.st_ino == database.st_ino;
  free(database_name);
  if (is_database)
    return FAIL(LATUNE_ERROR_ARGUMENT, "--%s names the database itself; choose another file",
                option);
  return replacement_open(path, output);
}
