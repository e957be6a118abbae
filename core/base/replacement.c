#include "core/base/replacement.h"

#include "core/base/files.h"
#include "core/base/temporaries.h"
#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *target_of(const struct replacement *replacement) {
  return replacement->resolved ? replacement->resolved : replacement->path;
}

/* The file is never open to more users than the `earlier` one, which may be NULL. */
static FILE *create_like(const char *path, const struct stat *earlier) {
  const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, earlier ? 0600 : 0666);
  if (file < 0) return NULL;
  if (earlier) file_inherit_access(path, earlier);
  FILE *stream = fdopen(file, "wb");
  if (!stream) close(file), remove(path);
  return stream;
}

/* A link such as /dev/stdout stands for an open file, whatever name that has. */
latune_status replacement_open(const char *path, struct replacement *replacement) {
  struct stat facts;
  *replacement = (struct replacement){.path = path};
  if (lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode) && !text_starts_with(path, "/dev/") &&
      !text_starts_with(path, "/proc/"))
    replacement->resolved = realpath(path, NULL);
  const bool exists = lstat(target_of(replacement), &facts) == 0;
  if (!exists || S_ISREG(facts.st_mode))
    TRY(temporary_beside(target_of(replacement), &replacement->temporary));
  replacement->file = replacement->temporary
                          ? create_like(replacement->temporary, exists ? &facts : NULL)
                          : fopen(path, "wbe");
  return replacement->file ? LATUNE_OK : file_error("write", path);
}

latune_status replacement_close(struct replacement *replacement, latune_status status) {
  const char *temporary = replacement->temporary;
  if (replacement->file) {
    const bool failed = ferror(replacement->file);
    if ((fclose(replacement->file) != 0 || failed) && status == LATUNE_OK)
      status = file_error("write", replacement->path);
    if (temporary && status == LATUNE_OK && rename(temporary, target_of(replacement)) != 0)
      status = file_error("write", replacement->path);
    if (temporary && status != LATUNE_OK) remove(temporary);
  }
  temporary_release(replacement->temporary);
  free(replacement->resolved);
  return status;
}

latune_status file_replace(const char *path, const void *data, size_t bytes) {
  struct replacement replacement;
  latune_status status = replacement_open(path, &replacement);
  if (status == LATUNE_OK && fwrite(data, 1, bytes, replacement.file) != bytes)
    status = file_error("write", path);
  return replacement_close(&replacement, status);
}

/* EINVAL comes from file systems on which a directory has nothing to flush. */
latune_status replacement_publish(struct replacement *replacement, latune_status writing) {
  const char *path = replacement->path;
  if (writing == LATUNE_OK &&
      (fflush(replacement->file) != 0 || fsync(fileno(replacement->file)) != 0))
    writing = file_error("write", path);
  TRY(replacement_close(replacement, writing));
  char *copy = strdup(path);
  TRY(ALLOCATED(copy));
  const int directory = open(dirname(copy), O_RDONLY | O_CLOEXEC);
  const bool flushed = directory >= 0 && (fsync(directory) == 0 || errno == EINVAL);
  const latune_status status = flushed ? LATUNE_OK : file_error("write", path);
  if (directory >= 0) close(directory);
  free(copy);
  return status;
}
