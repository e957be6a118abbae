#include "core/base/forks.h"

#include <omp.h>
#include <pthread.h>

unsigned fork_depth;

/* Unlike a count of threads, this also holds for a region that asks for its own count. */
static void enter_child(void) {
  fork_depth++;
  omp_set_max_active_levels(0);
}

/* LLVM's OpenMP holds its locks in a child until its own handler has run. Handlers run in the order
 * of registering, so the runtime is started first. */
static void register_handler(void) {
  (void)omp_get_max_threads();
  pthread_atfork(NULL, NULL, enter_child);
}

void forks_watch(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_handler);
}
