/* Starting and stopping a worker. Its executable is carried inside the library, so it is always at
 * hand and of the same build. $LATUNE_WORKER names a file to run in its place, for systems that
 * forbid running a program from memory. A wheel that brings its own libraries runs the file beside
 * them instead, since a program in memory could not find them. */
#pragma once

#include "tuner/process/channel.h"

#include <sys/types.h>

/* Zero is a worker that is not running. To a forked child, its parent's workers are not running. */
struct worker {
  pid_t process, parent;
  int channel;
  double idle_since; /* a time of clock_seconds; 0 while it has work or a session */
  const void *user;  /* who began its latest session */
};

/* Starts the worker unless it is running and sure to stay. `*fresh` says whether it did. It spawns
 * and never forks, so it is safe beside threads and MPI. */
latune_status worker_ensure(struct worker *worker, bool *fresh);

/* Ends the worker and whatever it started, and waits. Gives its status as waitpid does, or 0. */
int worker_stop(struct worker *worker);

/* Signals the worker and whatever it has started. */
void worker_signal(struct worker *worker, int signal);

/* Stops a worker whose channel has closed, and sets the error message to how `what` ended. Returns
 * whether it was ended by its own alarm. */
bool worker_explain_end(struct worker *worker, const char *what);
