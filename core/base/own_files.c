#include "core/base/own_files.h"

#include "core/base/files.h"

#include <fnmatch.h>
#include <sys/stat.h>

latune_status own_file_require(const char *path, struct file_kind kind) {
  char start[8192];
  struct stat facts;
  if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || !facts.st_size) return LATUNE_OK;
  FILE *file = fopen(path, "rbe");
  if (!file) return file_error("check what would be replaced in", path);
  start[fread(start, 1, sizeof start - 1, file)] = '\0';
  fclose(file);
  if (fnmatch(kind.opening, start, FNM_EXTMATCH) == 0) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_FILE,
              "%s is not %s, so it is not replaced; move it, or choose another path", path,
              kind.name);
}
