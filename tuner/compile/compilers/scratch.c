#include "tuner/compile/compilers/scratch.h"

#include "core/base/temporaries.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *directories[2];

latune_status scratch_create(enum scratch which, const char **path) {
  pthread_mutex_lock(&lock);
  const latune_status status =
      directories[which] ? LATUNE_OK : temporary_directory(&directories[which]);
  *path = directories[which];
  pthread_mutex_unlock(&lock);
  return status;
}

void scratch_remove(enum scratch which) {
  pthread_mutex_lock(&lock);
  if (directories[which]) remove_tree(directories[which]);
  free(directories[which]);
  directories[which] = NULL;
  pthread_mutex_unlock(&lock);
}
