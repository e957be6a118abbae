#include "core/base/temporaries.h"

#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* A thread writes one or two files at a time. A file that finds no slot goes unlisted. */
enum { SLOTS = 512, ABANDONED_SECONDS = 3600 };

static _Atomic(char *) listed[SLOTS];
static atomic_bool ending;

static void swap_slot(char *from, char *to) {
  for (size_t i = 0; i < SLOTS; i++) {
    char *expected = from;
    if (atomic_compare_exchange_strong(&listed[i], &expected, to)) return;
  }
}

void temporary_list(char *path) { swap_slot(NULL, path); }

latune_status temporary_beside(const char *path, char **temporary) {
  uint64_t bits;
  *temporary = NULL;
  if (getentropy(&bits, sizeof bits) != 0)
    return FAIL(LATUNE_ERROR_FILE, "cannot read the system's random source: %s", strerror(errno));
  TRY(text_format(temporary, "%s.%012" PRIx64 ".tmp", path, bits >> 16));
  temporary_list(*temporary);
  return LATUNE_OK;
}

/* Once the process is ending, another thread may be reading the path. */
void temporary_release(char *path) {
  if (path) swap_slot(path, NULL);
  if (!atomic_load(&ending)) free(path);
}

void temporaries_delete(void) {
  atomic_store(&ending, true);
  for (size_t i = 0; i < SLOTS; i++) {
    const char *path = atomic_load(&listed[i]);
    if (path) unlink(path);
  }
}

void temporaries_delete_abandoned(const char *directory, const char *pattern) {
  char whole[64];
  struct stat facts;
  DIR *listing = opendir(directory);
  if (!listing) return;
  snprintf(whole, sizeof whole, "%s.????????????.tmp", pattern);
  for (const struct dirent *entry; (entry = readdir(listing));)
    if (fnmatch(whole, entry->d_name, FNM_PERIOD) == 0 &&
        fstatat(dirfd(listing), entry->d_name, &facts, 0) == 0 &&
        time(NULL) - facts.st_mtime > ABANDONED_SECONDS)
      unlinkat(dirfd(listing), entry->d_name, 0);
  closedir(listing);
}
