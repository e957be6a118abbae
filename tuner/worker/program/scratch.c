#include "tuner/worker/program/scratch.h"

#include "core/base/files.h"

#include <errno.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *directories[2];

static latune_status create(char **directory) {
  TRY(temporary_path("", directory));
  if (mkdir(*directory, 0700) == 0) return LATUNE_OK;
  error_format("cannot create %s: %s; set TMPDIR to a place that you can write", *directory,
               strerror(errno));
  free(*directory);
  *directory = NULL;
  return LATUNE_ERROR_FILE;
}

latune_status scratch_create(enum scratch which, const char **path) {
  pthread_mutex_lock(&lock);
  const latune_status status = directories[which] ? LATUNE_OK : create(&directories[which]);
  *path = directories[which];
  pthread_mutex_unlock(&lock);
  return status;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  (void)facts, (void)kind, (void)place;
  remove(path);
  return 0;
}

void scratch_remove(enum scratch which) {
  pthread_mutex_lock(&lock);
  /* A compiler that is still running may add a file during a pass. */
  for (int pass = 0; pass < 8 && directories[which] && !file_is_absent(directories[which]); pass++)
    nftw(directories[which], remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  free(directories[which]);
  directories[which] = NULL;
  pthread_mutex_unlock(&lock);
}
