/* Times batches of launches between device events. */
#pragma once

#include "tuner/check/rig.h"

/* One serves any number of tunings on its device. */
struct timer {
  struct device *device;
  struct gate *gate;
  bool is_cold; /* for every batch */
  void *flush;  /* memory whose reading empties the cache; NULL until that is needed */
  size_t flush_bytes;
  double deadline_seconds; /* of each wait; 0 for none */
  /* On the CPU a launch cannot be left running, so its deadline ends the process. For workers. */
  bool sets_alarm;
  bool has_idled;      /* it has launched its own kernel, which leads a batch */
  bool overdue;        /* a wait passed it */
  double host_seconds; /* the least that queueing one launch has taken */
  int blocked_count;   /* how many batches in a row could not be queued behind the gate */
};

/* A timer that is zeroed, or that failed to open, may be closed. */
latune_status timer_open(struct device *device, bool cold, struct timer *timer);
void timer_close(struct timer *timer);

/* Whether its times include the host's part in a launch, since the gate cannot be used. */
bool timer_is_ungated(const struct timer *timer);

/* Waits for the device's stream. Past the deadline this is LATUNE_ERROR_DEVICE, and the work goes
 * on. */
latune_status timer_wait(struct timer *timer);

struct batch {
  const struct rig *rig;
  const struct candidate *candidate;
  int launches;
  bool warm_up; /* one more launch goes first, untimed */
  bool is_cold;
};

/* The time of one launch, as the batch's mean. A cold batch is a single launch on an emptied cache.
 * A rig that goes one at a time gets a single launch too, and NaN if that has to be repeated. */
latune_status timer_measure(struct timer *timer, const struct batch *batch, double *time_us);

/* Launches once, with no gate and whatever the cache holds, and waits. */
latune_status timer_launch_once(struct timer *timer, const struct batch *batch, double *time_us);

/* Times all of the batch's launches with no gate, whatever the rig and the cache. */
latune_status timer_launch_freely(struct timer *timer, const struct batch *batch, double *time_us);

/* What the events themselves add to a batch. */
latune_status timer_overhead(struct timer *timer, double *time_us);

/* Empties the cache if the timer is cold, else warms it, and waits. */
latune_status timer_prepare_cache(struct timer *timer, const struct batch *batch);
