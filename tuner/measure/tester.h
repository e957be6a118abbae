/* Checks and times candidates on a rig, in this process. Every launch starts from the same data. */
#pragma once

#include "core/types/energy.h"
#include "core/types/run.h"
#include "tuner/check/checker.h"
#include "tuner/measure/counters.h"
#include "tuner/measure/nvml.h"
#include "tuner/measure/timer.h"

enum trial_step {
  STEP_CALIBRATE,   /* gives a first estimate of the time, for the pacing */
  STEP_SCREEN,      /* gives a new trial one quick sample; checks it, if untrusted */
  STEP_SAMPLE,      /* takes a longer sample */
  STEP_SAMPLE_COLD, /* the same on an emptied cache; NaN if there is no room to empty it */
  STEP_VERIFY,      /* marks the trial wrong unless its output agrees with the reference */
  STEP_PREPARE,     /* marks the default's trial invalid unless the pacing's input can be used */
  STEP_REFER,       /* makes its output the reference */
  STEP_METER,       /* sets the tester's `energy` */
  STEP_OVERHEAD     /* gives the time of a batch with no launch in it */
};

struct pacing {
  double default_us;       /* an estimate, which sizes the batches */
  double deadline_seconds; /* of each wait; 0 for none */
  double hopeless_us;      /* if a check's own launch takes longer, that is its only sample; or 0 */
  bool brief;              /* batches are a quarter of their usual length */
  int load_launches; /* go before each sample, to keep the card at the clock that it sustains */
  enum input input;  /* on which it verifies */
  int meter_steps;   /* how many steps of the energy counter a metering lasts */
};

enum { COUNTED_AT_ONCE = 64 };

/* What a program is to do once a tester has failed with LATUNE_ERROR_CHECK. */
enum refusal {
  REFUSAL_FOR_NOW,    /* launch the default, and try again with later data */
  REFUSAL_FOR_GOOD,   /* launch the default */
  REFUSAL_OF_DEFAULT, /* launch nothing, since the default itself cannot be trusted */
  REFUSAL_TO_REPEAT   /* tune unchecked, since there can be no reference */
};

/* Set the first five members, and leave the rest zero. */
struct tester {
  const struct rig *rig;
  struct timer *timer;
  struct counters *counters; /* may be NULL */
  bool host_snapshot;        /* the buffers are saved as on a full device */
  struct pacing pacing;      /* which may be changed between steps */
  struct energy energy;      /* of the latest metering */
  double loading_seconds;    /* of the latest step's candidate */
  struct nvml nvml;          /* opened at the first metering */
  struct checker checker;
  const struct function *launched[256]; /* the latest functions to have had a first launch */
  size_t launched_count;
};

/* Takes the reference, from the `present` launch unless there is a `reference` kernel, and sets
 * `pacing.default_us` roughly. If the reference proves nothing, or the default breaks a guard, this
 * is LATUNE_ERROR_CHECK. Whatever the result, tester_close must follow. */
latune_status tester_open(struct tester *tester, struct candidate *present,
                          struct candidate *reference);

static inline enum refusal tester_refusal(const struct tester *tester) {
  if (tester->checker.default_is_fickle) return REFUSAL_TO_REPEAT;
  return tester->checker.breach >= BREACH_OUTSIDE || tester->checker.default_is_refuted
             ? REFUSAL_OF_DEFAULT
         : tester->checker.stage.rig ? REFUSAL_FOR_NOW
                                     : REFUSAL_FOR_GOOD;
}

/* A candidate that fails gets a status in its trial; this fails only when tuning cannot go on. */
latune_status tester_measure(struct tester *tester, enum trial_step step,
                             struct candidate *candidate, struct trial *trial, double *time_us);

/* Fills `values[i * the number of counters + counter]` for up to COUNTED_AT_ONCE candidates. If
 * counters are refused this is LATUNE_ERROR_UNAVAILABLE. */
latune_status tester_count(struct tester *tester, struct candidate *candidates, size_t count,
                           double *values);

/* Gives every buffer its bits back, and returns `status`, or else that of restoring. An overdue
 * launch gets its deadline once more, after which the device is abandoned. Zero may be closed. */
latune_status tester_close(struct tester *tester, latune_status status);

/* How much of a time may have gone to other processes on the CPU. */
static inline double longest_pause_us(const struct device *device, double time_us) {
  return device_is_gpu(device) ? 0 : MIN(0.8 * time_us, 25000);
}
