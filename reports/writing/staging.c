#include "reports/writing/staging.h"

#include "core/base/files.h"
#include "core/base/temporaries.h"
#include "core/base/text.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_entry(const char *directory, const char *name) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", directory, name);
  return access(path, F_OK) == 0;
}

static latune_status cannot_write(const struct staging *staging) {
  return FAIL(LATUNE_ERROR_FILE, "cannot write the report to %s: %s; choose another directory",
              staging->directory, strerror(errno));
}

latune_status staging_begin(const char *directory, struct staging *staging) {
  char suffix[33];
  *staging = (struct staging){.directory = directory, .created = !has_entry(directory, ".")};
  if (!*directory)
    return FAIL(LATUNE_ERROR_ARGUMENT, "the report's directory has no name; give one");
  if (has_entry(directory, "index.html") && !has_entry(directory, ASSETS_FOLDER))
    return FAIL(LATUNE_ERROR_FILE,
                "%s/index.html is not a latune report; move it, or choose another directory",
                directory);
  TRY(random_name(suffix));
  TRY(text_format(&staging->root, "%s/.latune-%.12s", directory, suffix));
  TRY(text_format(&staging->index, "%s/index.html", staging->root));
  TRY(text_format(&staging->assets, "%s/" ASSETS_FOLDER, staging->root));
  return make_parents(staging->assets) == LATUNE_OK && mkdir(staging->assets, 0777) == 0
             ? LATUNE_OK
             : cannot_write(staging);
}

latune_status staging_publish(const struct staging *staging) {
  char assets[PATH_MAX], index[PATH_MAX], old[PATH_MAX];
  snprintf(assets, sizeof assets, "%s/" ASSETS_FOLDER, staging->directory);
  snprintf(index, sizeof index, "%s/index.html", staging->directory);
  snprintf(old, sizeof old, "%s/old", staging->root);
  if (rename(assets, old) != 0 && errno != ENOENT) return cannot_write(staging);
  if (rename(staging->assets, assets) == 0 && rename(staging->index, index) == 0) return LATUNE_OK;
  const latune_status status = cannot_write(staging);
  rename(assets, staging->assets);
  rename(old, assets);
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
