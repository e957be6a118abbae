#include "tuner/measure/alarm.h"

#include "core/base/stopwatch.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 25 };

/* Setting these wakes nothing, which would disturb the launch that follows. */
static _Atomic double allowed_seconds;
static atomic_ulong settings;

static void *keep_watch(void *unused) {
  struct stopwatch watch = stopwatch_start(2e-3 * TICK_MILLISECONDS);
  for (unsigned long seen = 0;; poll(NULL, 0, TICK_MILLISECONDS)) {
    const double allowed = allowed_seconds, spent = stopwatch_read(&watch);
    const unsigned long setting = settings;
    if (setting != seen)
      seen = setting, watch.seconds = 0;
    else if (allowed > 0 && spent > allowed)
      kill(getpid(), SIGALRM);
  }
  return unused;
}

latune_status alarm_set(double seconds) {
  static bool is_watched;
  pthread_t watcher;
  if (!is_watched && seconds > 0) {
    if (pthread_create(&watcher, NULL, keep_watch, NULL) != 0)
      return FAIL(LATUNE_ERROR_MEMORY,
                  "cannot start the deadline's thread; raise the limit on processes");
    pthread_detach(watcher);
    is_watched = true;
  }
  settings++;
  allowed_seconds = seconds;
  return LATUNE_OK;
}
