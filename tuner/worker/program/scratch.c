#include "tuner/worker/program/scratch.h"

#include "core/files.h"

#include <errno.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *directory;

latune_status scratch_create(const char **path) {
  pthread_mutex_lock(&lock);
  latune_status status = temporary_path("", &directory);
  if (status == LATUNE_OK && mkdir(directory, 0700) != 0)
    status =
        FAIL(LATUNE_ERROR_FILE, "cannot create %s: %s; set TMPDIR to a place that you can write",
             directory, strerror(errno));
  *path = directory;
  pthread_mutex_unlock(&lock);
  return status;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  (void)facts, (void)kind, (void)place;
  remove(path);
  return 0;
}

void scratch_remove(void) {
  pthread_mutex_lock(&lock);
  if (directory) nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  free(directory);
  directory = NULL;
  pthread_mutex_unlock(&lock);
}
