#include "advise/capture/library/overlaps.h"

static int by_device_and_start(const void *a, const void *b) {
  const struct timed_launch *first = a, *second = b;
  return first->device != second->device ? COMPARE(first->device, second->device)
                                         : COMPARE(first->start, second->start);
}

/* At any moment, the launch that ends last of those begun is the only one that can run alone. */
void find_overlaps(struct timed_launch *launches, size_t count) {
  struct timed_launch *longest = NULL;
  unsigned long long overlapped_until = 0;
  qsort(launches, count, sizeof *launches, by_device_and_start);
  for (struct timed_launch *launch = launches; launch < launches + count; launch++) {
    if (!longest || longest->device != launch->device || longest->end <= launch->start) {
      longest = launch, overlapped_until = launch->start;
      continue;
    }
    const unsigned long long end = MIN(launch->end, longest->end);
    launch->overlapped_nanoseconds = end - launch->start;
    longest->overlapped_nanoseconds += end - MIN(end, MAX(launch->start, overlapped_until));
    overlapped_until = MAX(overlapped_until, end);
    if (launch->end > longest->end) longest = launch;
  }
}
