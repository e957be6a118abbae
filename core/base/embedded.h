/* Source files that the build copies into the library (cmake/embed.cmake). */
#pragma once

#include <stddef.h>
#include <string.h>

/* A table of these ends with a NULL path. Paths are relative to the repository's root. */
struct embedded_file {
  const char *path, *text;
};

/* The file whose path is the first `length` bytes of `path`, or NULL. */
static inline const struct embedded_file *embedded_find(const struct embedded_file *files,
                                                        const char *path, size_t length) {
  for (; files->path; files++)
    if (strncmp(files->path, path, length) == 0 && files->path[length] == '\0') return files;
  return NULL;
}

/* The text of a file that the build is known to embed. */
static inline const char *embedded_text(const struct embedded_file *files, const char *path) {
  const struct embedded_file *file = embedded_find(files, path, strlen(path));
  return file ? file->text : "";
}
