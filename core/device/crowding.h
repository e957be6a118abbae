/* How many threads the CPU device can use without their waiting for a core.
 *
 * OpenMP's threads spin at a barrier. If one of them has lost its core to another process, the rest
 * burn their time slices waiting for it, and a launch of microseconds takes milliseconds. How long
 * they spin is fixed before a library is loaded, so the remedy is fewer threads. */
#pragma once

struct crowding {
  int threads, most;
  long preemptions;             /* of the whole process, */
  double counted_at;            /* at this time */
  double wait_seconds, grow_at; /* more threads are tried after ever longer waits */
};

void crowding_begin(int most_threads, struct crowding *crowding);

/* The threads that a launch which wants `wanted` may have now. */
int crowding_allow(struct crowding *crowding, int wanted);
