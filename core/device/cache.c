#include "core/device/cache.h"

#include "core/base/files.h"
#include "core/base/parsing.h"
#include "core/base/replacement.h"
#include "core/base/temporaries.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_ENTRY_BYTES = 256 << 20, USUAL_LIMIT_MIB = 1024 };

static latune_status path_of(const char *name, char **path) {
  char relative[192];
  snprintf(relative, sizeof relative, "cubins/%s", name);
  TRY(user_path("XDG_CACHE_HOME", ".cache", relative, path));
  if (**path == '/') return LATUNE_OK;
  free(*path);
  *path = NULL;
  return FAIL(LATUNE_ERROR_FILE, "HOME is a relative path, so the cache would move with the "
                                 "working directory");
}

/* A file is the data and then their hash: the driver does not check what it is given to load. */
static bool is_whole(const char *data, size_t *bytes) {
  uint64_t stored;
  if (*bytes <= sizeof stored) return false;
  *bytes -= sizeof stored;
  memcpy(&stored, data + *bytes, sizeof stored);
  return stored == hash_bytes(HASH_START, data, *bytes);
}

latune_status cache_read(const char *name, char **data, size_t *bytes) {
  latune_status status = LATUNE_OK;
  char *path;
  *data = NULL;
  TRY(path_of(name, &path));
  if (access(path, F_OK) != 0) goto done;
  CHECK(file_read(path, LARGEST_ENTRY_BYTES, data, bytes));
  utimensat(AT_FDCWD, path, NULL, 0); /* which marks it as used */
  if (is_whole(*data, bytes)) goto done;
  free(*data);
  *data = NULL;
  status = FAIL(LATUNE_ERROR_FILE, "%s is damaged", path);
done:
  free(path);
  return status;
}

latune_status cache_write(const char *name, const char *data, size_t bytes) {
  latune_status status;
  const uint64_t hash = hash_bytes(HASH_START, data, bytes);
  char *path = NULL, *entry;
  CHECK(NEW(entry, bytes + sizeof hash));
  memcpy(entry, data, bytes);
  memcpy(entry + bytes, &hash, sizeof hash);
  CHECK(path_of(name, &path));
  CHECK(make_private_parents(path));
  CHECK(file_replace(path, entry, bytes + sizeof hash));
done:
  free(entry);
  free(path);
  return status;
}

struct entry {
  char name[256];
  double used_at;
  long long bytes;
};

static int latest_first(const void *a, const void *b) {
  return COMPARE(((const struct entry *)b)->used_at, ((const struct entry *)a)->used_at);
}

static size_t list_entries(DIR *directory, struct entry **entries) {
  size_t count = 0;
  struct stat facts;
  for (const struct dirent *found; (found = readdir(directory));) {
    if (fstatat(dirfd(directory), found->d_name, &facts, 0) != 0 || !S_ISREG(facts.st_mode))
      continue;
    if (GROW(*entries, count) != LATUNE_OK) break;
    struct entry *entry = &(*entries)[count++];
    snprintf(entry->name, sizeof entry->name, "%s", found->d_name);
    entry->used_at = (double)facts.st_mtim.tv_sec + 1e-9 * (double)facts.st_mtim.tv_nsec;
    entry->bytes = facts.st_size;
  }
  return count;
}

void cache_trim(void) {
  const char *setting = getenv("LATUNE_CACHE_MIB");
  long long limit_mib, kept_bytes = 0;
  struct entry *entries = NULL;
  char *path = NULL;
  if (!setting || parse_integer(setting, "LATUNE_CACHE_MIB", 0, 1 << 30, &limit_mib) != LATUNE_OK)
    limit_mib = USUAL_LIMIT_MIB;
  DIR *directory = path_of("", &path) == LATUNE_OK ? opendir(path) : NULL;
  const size_t count = directory ? list_entries(directory, &entries) : 0;
  if (count) qsort(entries, count, sizeof *entries, latest_first);
  for (size_t i = 0; i < count; i++)
    if ((kept_bytes += entries[i].bytes) > limit_mib << 20)
      unlinkat(dirfd(directory), entries[i].name, 0);
  if (directory) closedir(directory);
  if (directory) temporaries_delete_abandoned(path, "*");
  free(entries);
  free(path);
}
