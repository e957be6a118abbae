/* The library's own threads, which last as long as the process. */
#pragma once

#include "core/base/basics.h"

#include <pthread.h>
#include <signal.h>

/* The thread takes none of the program's signals. */
static inline latune_status thread_start(void *(*run)(void *), void *context) {
  pthread_t thread;
  sigset_t all, earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  const int error = pthread_create(&thread, NULL, run, context);
  pthread_sigmask(SIG_SETMASK, &earlier, NULL);
  return error ? FAIL_MEMORY() : LATUNE_OK;
}
