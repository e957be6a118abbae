#include "cli/output.h"

#include "cli/options.h"
#include "core/base/files.h"

#include <errno.h>
#include <sys/stat.h>

static latune_status cannot_write(const struct output *output) {
  return FAIL(LATUNE_ERROR_FILE, "cannot write %s: %s", output->path, strerror(errno));
}

latune_status output_open(const struct arguments *arguments, const char *option,
                          struct output *output) {
  struct stat target, database;
  char suffix[33], *database_name;
  *output = (struct output){.path = option_text(arguments, option, NULL)};
  if (!output->path) return LATUNE_OK;
  TRY(database_path(arguments, &database_name));
  const bool is_database = stat(output->path, &target) == 0 &&
                           stat(database_name, &database) == 0 &&
                           target.st_dev == database.st_dev && target.st_ino == database.st_ino;
  free(database_name);
  if (is_database)
    return FAIL(LATUNE_ERROR_ARGUMENT, "--%s names the database itself; choose another file",
                option);
  TRY(random_name(suffix));
  if (lstat(output->path, &target) != 0 || S_ISREG(target.st_mode))
    TRY(text_format(&output->temporary, "%s.%.12s.tmp", output->path, suffix));
  output->file = fopen(output->temporary ? output->temporary : output->path, "we");
  return output->file ? LATUNE_OK : cannot_write(output);
}

latune_status output_close(struct output *output, latune_status status) {
  if (output->file) {
    const bool failed = ferror(output->file);
    if ((fclose(output->file) != 0 || failed) && status == LATUNE_OK) status = cannot_write(output);
    if (output->temporary && status == LATUNE_OK && rename(output->temporary, output->path) != 0)
      status = cannot_write(output);
    if (output->temporary && status != LATUNE_OK) remove(output->temporary);
  }
  free(output->temporary);
  return status;
}
