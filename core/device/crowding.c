#include "core/device/crowding.h"

#include "core/base/basics.h"
#include "core/base/resources.h"

#include <sys/resource.h>

static const double WINDOW_SECONDS = 0.03, LEAST_WAIT_SECONDS = 0.06, MOST_WAIT_SECONDS = 1;

/* A thread that shares a core is preempted at the end of each time slice, a few milliseconds. One
 * that has a core to itself is preempted a few times a second. */
static const double CROWDED_PER_SECOND = 100, USUAL_PER_THREAD_SECOND = 5;

static long count_preemptions(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nivcsw;
}

void crowding_begin(int most_threads, struct crowding *crowding) {
  const int most = (int)MIN((size_t)most_threads, granted_cores());
  *crowding =
      (struct crowding){most, most, count_preemptions(), clock_seconds(), LEAST_WAIT_SECONDS, 0};
}

static void reconsider(struct crowding *crowding, double now) {
  const long preemptions = count_preemptions();
  const double rate = (double)(preemptions - crowding->preemptions) / (now - crowding->counted_at);
  crowding->preemptions = preemptions, crowding->counted_at = now;
  if (rate > CROWDED_PER_SECOND + USUAL_PER_THREAD_SECOND * crowding->threads) {
    crowding->threads = (crowding->threads + 1) / 2;
    crowding->grow_at = now + crowding->wait_seconds;
    crowding->wait_seconds = fmin(2 * crowding->wait_seconds, MOST_WAIT_SECONDS);
  } else if (now > crowding->grow_at) {
    if (crowding->threads == crowding->most) crowding->wait_seconds = LEAST_WAIT_SECONDS;
    crowding->threads = MIN(2 * crowding->threads, crowding->most);
  }
}

int crowding_allow(struct crowding *crowding, int wanted) {
  const double now = wanted > 1 ? clock_seconds() : 0;
  if (now > crowding->counted_at + WINDOW_SECONDS) reconsider(crowding, now);
  return MIN(wanted, crowding->threads);
}
