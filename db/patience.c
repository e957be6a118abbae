#include "db/patience.h"

#include <poll.h>
#include <signal.h>

/* Writers that take turns keep each other waiting for less than this. */
static const double MOMENT_SECONDS = 2;

enum { LONGEST_SLEEP_MS = 50 };

/* A library has no handlers of its own, but it can tell that one of the program's has run: other
 * signals are held back for the moment, so only these two cut the sleep short. */
static bool sleeps_undisturbed(int milliseconds) {
  sigset_t usual, blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &usual);
  sigfillset(&blocked);
  if (!sigismember(&usual, SIGINT)) sigdelset(&blocked, SIGINT);
  if (!sigismember(&usual, SIGTERM)) sigdelset(&blocked, SIGTERM);
  return ppoll(NULL, 0, &(struct timespec){0, 1000000L * milliseconds}, &blocked) == 0;
}

static void announce(struct lock_wait *wait) {
  if (!wait->is_announced)
    log_line(&wait->patience.logger, LATUNE_LOG_WARNING,
             "%s is locked by another process, perhaps by a query that is still open; waiting up "
             "to %d s, and keeping any results beside it meanwhile",
             wait->path, wait->patience.milliseconds / 1000);
  wait->is_announced = true;
}

int wait_for_lock(void *context, int tries) {
  struct lock_wait *wait = context;
  if (!tries && !wait->resumes) wait->since = clock_seconds(), wait->is_announced = false;
  const double waited = clock_seconds() - wait->since;
  const bool is_long = waited > MOMENT_SECONDS;
  if (wait->state != WAIT_GOES_ON) return 0;
  if (1000 * waited >= wait->patience.milliseconds || (is_long && wait->only_a_moment)) {
    wait->state = WAIT_TIMED_OUT;
    return 0;
  }
  const bool is_stopped = is_long && progress_poll(wait->patience.progress) != LATUNE_OK;
  if (is_long && !is_stopped) announce(wait);
  if (is_stopped || !sleeps_undisturbed(MIN(1 + 4 * tries, LONGEST_SLEEP_MS)))
    wait->state = WAIT_INTERRUPTED;
  return wait->state == WAIT_GOES_ON;
}
