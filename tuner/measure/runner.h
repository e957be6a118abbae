/* What makes a tunable's trials, in this process or in a worker. Every trial starts from the same
 * inputs. A candidate that fails gets a status in its trial; the methods fail only when tuning
 * cannot go on. */
#pragma once

#include "core/base/progress.h"
#include "core/base/words.h"
#include "core/types/energy.h"
#include "core/types/tunable.h"

enum trial_step {
  STEP_CALIBRATE, /* gives a first estimate of the time, for the pacing */
  STEP_SCREEN,    /* gives a new trial its launch and one quick sample; checks it, if untrusted */
  STEP_SAMPLE,    /* takes a longer sample */
  STEP_VERIFY,    /* marks the trial wrong unless its output agrees with the reference */
  STEP_METER,     /* sets the runner's `energy` */
  STEP_OVERHEAD   /* gives the time of a batch with no launch in it */
};

struct pacing {
  double default_us;       /* an estimate, which sizes the batches */
  double deadline_seconds; /* of each wait; 0 for none */
  double hopeless_us;      /* if a check's own launch takes longer, that is its only sample; or 0 */
  bool brief;              /* batches are a quarter of their usual length */
  int meter_steps;         /* how many steps of the energy counter a metering lasts */
};

enum { COUNTED_AT_ONCE = 64 };

struct runner;

struct runner_methods {
  /* Takes the reference, and sets `pacing.default_us` roughly. If the reference proves nothing, or
   * the default breaks a guard, this is LATUNE_ERROR_CHECK. Whatever the result, `close` must
   * follow. */
  latune_status (*open)(struct runner *);
  latune_status (*measure)(struct runner *, enum trial_step, struct trial *, double *time_us);
  /* Fills `values[i * counter_names->count + name]` for up to COUNTED_AT_ONCE points. If counters
   * are refused this is LATUNE_ERROR_UNAVAILABLE. */
  latune_status (*count)(struct runner *, const size_t *points, size_t count, double *values);
  /* Gives every buffer its bits back. Returns `status`, or else that of restoring. */
  latune_status (*close)(struct runner *, latune_status status);
};

struct runner {
  const struct runner_methods *methods;
  const struct tunable *tunable;
  struct pacing pacing;
  const struct words *counter_names; /* NULL if it reads none */
  double setup_seconds;              /* spent on starting workers, which no time limit counts */
  struct energy energy;              /* of the latest metering */
  /* After LATUNE_ERROR_DEVICE: whose trial it was, and whether that passed its deadline. */
  size_t faulted_point;
  bool overdue;
};

/* Whether much of this time may have gone to other processes on the CPU. */
static inline bool may_hold_pause(const struct tunable *tunable, double time_us) {
  enum { LONGEST_PAUSE_US = 50000 };
  return !device_is_gpu(tunable->device) && time_us < LONGEST_PAUSE_US;
}

/* Fails unless the default's trial, without which tuning cannot go on, has worked. */
static inline latune_status require_default(const struct trial *trial) {
  return trial->status == TRIAL_OK
             ? LATUNE_OK
             : FAIL(LATUNE_ERROR_LAUNCH, "the default launch failed: %s", trial->detail);
}

/* The deadline for a kernel whose default takes `default_us`, unless one was `given`. */
static inline double deadline_for(double default_us, double given_seconds) {
  return given_seconds > 0 ? given_seconds : MAX(10, 1e-6 * 1000 * default_us);
}
