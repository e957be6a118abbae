#include "tuner/compile/compilers/cuda/opened_files.h"

#include <dlfcn.h>
#include <stdio.h>

static _Thread_local open_observer *current;
static _Thread_local void *current_context;

void observe_opening(open_observer *observer, void *context) {
  current = observer;
  current_context = context;
}

/* The parameters have the names that <stdio.h> gives them. */
__attribute__((visibility("default"))) FILE *fopen(const char *__filename, const char *__modes) {
  FILE *(*const real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
  open_observer *const observer = current;
  current = NULL; /* the observer opens the file too */
  if (observer && *__modes == 'r') observer(current_context, __filename);
  current = observer;
  return real(__filename, __modes);
}
