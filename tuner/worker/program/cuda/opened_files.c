#include "tuner/worker/program/cuda/opened_files.h"

#include <dlfcn.h>
#include <stdio.h>

static _Thread_local open_observer *current;
static _Thread_local void *current_context;

void observe_opening(open_observer *observer, void *context) {
  current = observer;
  current_context = context;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
 */
__attribute__((visibility("default"))) FILE *fopen(const char *path, const char *mode) {
  FILE *(*const real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
  open_observer *const observer = current;
  current = NULL; /* the observer opens the file too */
  if (observer && *mode == 'r') observer(current_context, path);
  current = observer;
  return real(path, mode);
}
