/* Tuning one key. This runs no SQL, and knows nothing of what the kernel does. */
#pragma once

#include "tuner/measure/counters.h"
#include "tuner/search/search.h"
#include "tuner/transfer.h"

enum { THOROUGH_LEADERS = 96, MAX_FIXED_SAMPLES = 1000 };

/* Told at once, before anything waits for the device, of a candidate that cost the context or
 * passed its deadline. The run has that one trial, and the origin "fault". */
struct fault_handler {
  latune_status (*call)(void *context, const struct run *fault);
  void *context;
};

struct tune_settings {
  struct strategy strategy;
  size_t budget; /* 0 for none */
  uint64_t seed;
  double seconds; /* the search stops in time to end about then; 0 for no limit */
  int launches; /* if not 0, a second limit: the time of so many default launches, in short batches
                 */
  size_t leaders; /* how many candidates race */
  int samples;    /* if not 0 there is no race: each candidate is checked, and timed this often */
  const struct sources *sources; /* to transfer from; may be NULL */
  const struct words *known;     /* parameters to time whatever the search does; may be NULL */
  struct counters *counters;     /* may be NULL */
  const struct words *faults;    /* parameters never to launch; may be NULL */
  struct fault_handler on_fault;
  double deadline_seconds; /* for one trial's launches; 0 for the usual */
  bool host_snapshot;
  struct progress progress;
};

/* Searches, races and counts. Known parameters may add points to the tunable's space. The written
 * buffers get their bits back, after a failure too unless the device was lost. The caller frees
 * `run` in either case. */
latune_status tune(struct tunable *tunable, struct timer *timer,
                   const struct tune_settings *settings, struct run *run);
