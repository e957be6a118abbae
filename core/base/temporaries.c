#include "core/base/temporaries.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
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

latune_status random_name(char text[33]) {
  uint64_t bits[2];
  if (getentropy(bits, sizeof bits) != 0) return file_error("read", "the system's random source");
  snprintf(text, 33, "%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
  return LATUNE_OK;
}

latune_status temporary_beside(const char *path, char **temporary) {
  char name[33];
  *temporary = NULL;
  TRY(random_name(name));
  TRY(text_format(temporary, "%s.%.12s.tmp", path, name));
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

latune_status temporary_path(const char *suffix, char **path) {
  const char *directory = getenv("TMPDIR");
  char name[33];
  TRY(random_name(name));
  return text_format(path, "%s/latune-%s%s", directory && *directory == '/' ? directory : "/tmp",
                     name, suffix);
}

latune_status temporary_directory(char **path) {
  TRY(temporary_path("", path));
  if (mkdir(*path, 0700) == 0) return LATUNE_OK;
  error_format("cannot create %s: %s; set TMPDIR to a place that you can write", *path,
               strerror(errno));
  free(*path);
  *path = NULL;
  return LATUNE_ERROR_FILE;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  (void)facts, (void)kind, (void)place;
  remove(path);
  return 0;
}

/* A process that is still running may add a file during a pass. */
void remove_tree(const char *path) {
  for (int pass = 0; pass < 8 && !file_is_absent(path); pass++)
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
