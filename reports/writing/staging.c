#include "reports/writing/staging.h"

#include "core/base/files.h"
#include "core/base/own_files.h"
#include "core/base/temporaries.h"
#include "core/base/text.h"
#include "reports/writing/manifest.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

static const struct file_kind index_kind = {"a latune report",
                                            "<!DOCTYPE html>*<title>latune report</title>*"};

static const char *join(const char *directory, const char *name, char path[PATH_MAX]) {
  if (snprintf(path, PATH_MAX, "%s/%s", directory, name) >= PATH_MAX) *path = '\0';
  return path;
}

static latune_status cannot_write(const struct staging *staging) {
  return FAIL(LATUNE_ERROR_FILE, "cannot write the report to %s: %s; choose another directory",
              staging->directory, strerror(errno));
}

latune_status staging_begin(const char *directory, struct staging *staging) {
  char suffix[33], index[PATH_MAX];
  *staging = (struct staging){.directory = directory, .created = access(directory, F_OK) != 0};
  if (!*directory)
    return FAIL(LATUNE_ERROR_ARGUMENT, "the report's directory has no name; give one");
  TRY(own_file_require(join(directory, "index.html", index), index_kind));
  TRY(random_name(suffix));
  TRY(text_format(&staging->root, "%s/.latune-%.12s", directory, suffix));
  TRY(text_format(&staging->index, "%s/index.html", staging->root));
  TRY(text_format(&staging->assets, "%s/" ASSETS_FOLDER, staging->root));
  return make_parents(staging->assets) == LATUNE_OK && mkdir(staging->assets, 0777) == 0
             ? LATUNE_OK
             : cannot_write(staging);
}

static void inherit_access(const char *path, const char *earlier) {
  struct stat facts;
  if (stat(earlier, &facts) == 0) file_inherit_access(path, &facts);
}

/* Of the earlier report's files, those that latune wrote go, and the user's return to their place
 * unless the new report has taken it. */
static void sort_out(const char *earlier, const char *assets) {
  char from[PATH_MAX], to[PATH_MAX], *manifest = manifest_read(earlier);
  struct dirent **entries = NULL;
  const int count = scandir(earlier, &entries, NULL, NULL);
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    join(earlier, name, from), join(assets, name, to);
    const bool is_taken = !file_is_absent(to);
    if (is_taken && *name != '.') inherit_access(to, from);
    if (strcmp(name, MANIFEST_NAME) == 0 || manifest_has(manifest, from))
      unlink(from);
    else if (!is_taken && strcmp(name, "index.html") != 0)
      rename(from, to);
    free(entries[i]);
  }
  free(entries);
  free(manifest);
}

static latune_status make_kept_folder(const struct staging *staging, char kept[PATH_MAX]) {
  for (unsigned number = 1;; number++) {
    snprintf(kept, PATH_MAX, "%s/" KEPT_FOLDER "%u", staging->directory, number);
    if (mkdir(kept, 0700) == 0) return LATUNE_OK;
    if (errno != EEXIST) return cannot_write(staging);
  }
}

/* The earlier report moves to `kept` first, so a kill at any moment deletes nothing of it. */
static latune_status swap(const struct staging *staging, const char *assets, const char *kept) {
  char index[PATH_MAX], kept_index[PATH_MAX];
  struct stat facts;
  join(staging->directory, "index.html", index), join(kept, "index.html", kept_index);
  inherit_access(staging->index, index);
  if (rename(assets, kept) != 0 && errno != ENOENT) return cannot_write(staging);
  const bool is_page = lstat(index, &facts) == 0 && !S_ISDIR(facts.st_mode) && facts.st_size;
  const bool moved = is_page && file_is_absent(kept_index) && rename(index, kept_index) == 0;
  if (rename(staging->assets, assets) == 0 && rename(staging->index, index) == 0) return LATUNE_OK;
  const latune_status status = cannot_write(staging);
  if (moved) rename(kept_index, index);
  rename(assets, staging->assets);
  if (rmdir(kept) != 0) rename(kept, assets);
  return status;
}

latune_status staging_publish(const struct staging *staging, const struct logger *logger) {
  char assets[PATH_MAX], kept[PATH_MAX];
  TRY(manifest_write(staging->assets, staging->index));
  inherit_access(staging->assets, join(staging->directory, ASSETS_FOLDER, assets));
  TRY(make_kept_folder(staging, kept));
  const latune_status status = swap(staging, assets, kept);
  if (status == LATUNE_OK) sort_out(kept, assets);
  if (rmdir(kept) != 0 && status == LATUNE_OK)
    log_line(logger, LATUNE_LOG_WARNING,
             "files of the earlier report that may have been edited are now in %s", kept);
  return status;
}

void staging_end(struct staging *staging) {
  if (staging->root) remove_tree(staging->root);
  if (staging->created)
    rmdir(staging->directory); /* which fails, rightly, if it now has a report */
  free(staging->root);
  free(staging->index);
  free(staging->assets);
}
