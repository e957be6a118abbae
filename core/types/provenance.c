#include "core/types/provenance.h"

#include "core/base/files.h"

#include <limits.h>

enum { LARGEST_SOURCE_BYTES = 64 << 20 };

/* The rest of a path after a folder, which is empty or starts with a slash; NULL if it is not in
 * it. */
static const char *rest_after(const char *folder, const char *path) {
  if (!folder || !text_starts_with(path, folder)) return NULL;
  const char *rest = path + strlen(folder);
  return rest > path && (!*rest || *rest == '/') ? rest : NULL;
}

static latune_status hide_home(const char *path, char **hidden) {
  const char *home = getenv("HOME"), *rest = rest_after(home, path);
  char real[PATH_MAX];
  if (!rest && home) rest = rest_after(realpath(home, real), path);
  return text_format(hidden, "%s%s", rest ? "~" : "", rest ? rest : path);
}

static latune_status show_home(const char *path, char **whole) {
  const char *home = getenv("HOME"), *rest = home ? rest_after("~", path) : NULL;
  return text_format(whole, "%s%s", rest ? home : "", rest ? rest : path);
}

latune_status provenance_begin(const char *folder, struct provenance *provenance) {
  *provenance = (struct provenance){0};
  return hide_home(folder, &provenance->folder);
}

latune_status provenance_add(struct provenance *provenance, const char *path, uint64_t hash) {
  char *hidden;
  TRY(hide_home(path, &hidden));
  const char *inside = rest_after(provenance->folder, hidden);
  const latune_status status =
      source_files_add(&provenance->files, inside && *inside ? inside + 1 : hidden, hash);
  free(hidden);
  return status;
}

/* The name comes from a database, which may be a stranger's, so nothing but a plain file is read.
 */
static latune_status read_if_there(const char *name, char **path, uint64_t *hash) {
  latune_status status = LATUNE_OK;
  struct stat facts;
  char *text = NULL;
  size_t bytes;
  TRY(show_home(name, path));
  if (stat(*path, &facts) == 0 && S_ISREG(facts.st_mode))
    status = file_read(*path, LARGEST_SOURCE_BYTES, &text, &bytes);
  if (status == LATUNE_OK && text)
    *hash = source_text_hash(text);
  else
    free(*path), *path = NULL;
  free(text);
  return status;
}

latune_status provenance_find(const struct provenance *provenance, const struct source_file *file,
                              char **path, uint64_t *hash) {
  char *name;
  TRY(read_if_there(file->path, path, hash));
  if (*path || *file->path == '/' || rest_after("~", file->path)) return LATUNE_OK;
  TRY(text_format(&name, "%s/%s", provenance->folder, file->path));
  const latune_status status = read_if_there(name, path, hash);
  free(name);
  return status;
}

void provenance_free(struct provenance *provenance) {
  free(provenance->folder);
  source_files_free(&provenance->files);
  provenance->folder = NULL;
}
