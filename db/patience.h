/* Waiting for a database that another process has locked. */
#pragma once

#include "core/base/log.h"
#include "core/base/progress.h"

/* What a command or a sweep allows for any one lock. */
enum { USUAL_PATIENCE_MS = 120000 };

/* A wait of more than a moment is announced by a warning. It ends early if `progress` wants to
 * stop, or at a SIGINT or SIGTERM that the process handles. */
struct patience {
  int milliseconds;
  struct logger logger;
  struct progress progress;
};

/* One connection's waiting. Once it has given up, it waits no more. */
struct lock_wait {
  struct patience patience;
  const char *path;
  enum { WAIT_GOES_ON, WAIT_TIMED_OUT, WAIT_INTERRUPTED } state;
  bool only_a_moment; /* it gives up where it would have announced itself */
  bool resumes;       /* the next wait counts from the start of the last */
  bool is_announced;
  double since;
};

/* SQLite's busy handler, for a struct lock_wait. */
int wait_for_lock(void *context, int tries);
