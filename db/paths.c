#include "db/paths.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

static latune_status usual_path(char **path) {
  return user_path("XDG_DATA_HOME", ".local/share", "tunings.db", path);
}

latune_status db_default_path(char **path) {
  const char *chosen = getenv("LATUNE_DB");
  if (chosen && *chosen) return text_format(path, "%s", chosen);
  return usual_path(path);
}

static latune_status cannot_write(const char *path, int cause) {
  return FAIL(LATUNE_ERROR_DATABASE, "cannot write %s: %s; choose a path that you can write", path,
              strerror(cause));
}

/* A folder that the user chose may be meant for colleagues too. */
static latune_status make_folder_of(const char *path) {
  char *usual = NULL;
  const latune_status status = usual_path(&usual);
  if (status == LATUNE_ERROR_MEMORY) return status;
  const bool is_usual = status == LATUNE_OK && strcmp(path, usual) == 0;
  free(usual);
  return is_usual ? make_private_parents(path) : make_parents(path);
}

/* A write also needs a journal beside the file. This finds out before any tuning is done. */
static latune_status check_writable(const char *path) {
  char *copy = strdup(path);
  TRY(ALLOCATED(copy));
  const bool writable = make_folder_of(path) == LATUNE_OK && access(dirname(copy), W_OK) == 0 &&
                        (access(path, W_OK) == 0 || errno == ENOENT);
  const int cause = errno;
  free(copy);
  return writable ? LATUNE_OK : cannot_write(path, cause);
}

bool names_directory(const char *path, enum db_mode mode) {
  struct stat file;
  if (!path || !*path || mode == DB_IMMUTABLE) return false;
  if (stat(path, &file) == 0) return S_ISDIR(file.st_mode);
  return mode_creates(mode) && path[strlen(path) - 1] == '/';
}

latune_status check_directory_writable(const char *path) {
  char *inside;
  TRY(text_format(&inside, "%s/.", path));
  const bool writable = make_parents(inside) == LATUNE_OK && access(inside, W_OK) == 0;
  const int cause = errno;
  free(inside);
  return writable ? LATUNE_OK : cannot_write(path, cause);
}

latune_status check_path(const char *path, enum db_mode mode) {
  struct stat file;
  const bool exists = stat(path, &file) == 0;
  if (!*path || (exists && !S_ISREG(file.st_mode)))
    return FAIL(LATUNE_ERROR_DATABASE, "'%s' is not a file; give the path of a database file",
                path);
  if (mode_creates(mode)) return check_writable(path);
  if (exists) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_DATABASE,
              "cannot read %s: %s; name another database, or make one with `latune sweep`", path,
              strerror(errno));
}
