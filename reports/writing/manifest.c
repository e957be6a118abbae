#include "reports/writing/manifest.h"

#include "core/base/files.h"
#include "core/base/replacement.h"
#include "core/base/text.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>

enum { LARGEST_MANIFEST_BYTES = 256 << 20, LINE_BYTES = NAME_MAX + 24 };

/* The line has a line end on each side, so that it can be searched for. */
static latune_status line_of(const char *path, char line[LINE_BYTES]) {
  uint64_t hash = HASH_START;
  TRY(file_hash(path, &hash));
  snprintf(line, LINE_BYTES, "\n%016" PRIx64 " %s\n", hash, strrchr(path, '/') + 1);
  return LATUNE_OK;
}

static latune_status list(FILE *manifest, const char *path) {
  char line[LINE_BYTES];
  TRY(line_of(path, line));
  fputs(line + 1, manifest);
  return LATUNE_OK;
}

latune_status manifest_write(const char *folder, const char *index) {
  latune_status status;
  char path[PATH_MAX], own_path[PATH_MAX];
  struct replacement manifest = {0};
  struct dirent **entries;
  const int count = scandir(folder, &entries, NULL, alphasort);
  if (count < 0) return file_error("list", folder);
  snprintf(own_path, sizeof own_path, "%s/" MANIFEST_NAME, folder);
  CHECK(replacement_open(own_path, &manifest));
  fputs("The next report replaces the files that are still as listed here.\n", manifest.file);
  CHECK(list(manifest.file, index));
  for (int i = 0; i < count; i++) {
    snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
    if (*entries[i]->d_name != '.') CHECK(list(manifest.file, path));
  }
done:
  for (int i = 0; i < count; i++) free(entries[i]);
  free(entries);
  return replacement_close(&manifest, status);
}

char *manifest_read(const char *folder) {
  char path[PATH_MAX], *text;
  snprintf(path, sizeof path, "%s/" MANIFEST_NAME, folder);
  text_file_read(path, LARGEST_MANIFEST_BYTES, &text);
  return text;
}

bool manifest_has(const char *manifest, const char *path) {
  char line[LINE_BYTES];
  struct stat facts;
  return manifest && lstat(path, &facts) == 0 && S_ISREG(facts.st_mode) &&
         line_of(path, line) == LATUNE_OK && strstr(manifest, line);
}
