/* What makes a tunable's trials, in this process or in a worker. Every trial starts from the same
 * inputs. A candidate that fails gets a status in its trial; the methods fail only when tuning
 * cannot go on. */
#pragma once

#include "core/base/progress.h"
#include "core/base/words.h"
#include "core/types/tunable.h"
#include "tuner/measure/tester.h"

struct runner;

struct runner_methods {
  /* These are as the tester's, on the tunable's points. A runner may be closed again. */
  latune_status (*open)(struct runner *);
  latune_status (*measure)(struct runner *, enum trial_step, struct trial *, double *time_us);
  latune_status (*count)(struct runner *, const size_t *points, size_t count, double *values);
  latune_status (*close)(struct runner *, latune_status status);
};

struct runner {
  const struct runner_methods *methods;
  struct tunable *tunable;
  bool is_open;
  struct pacing pacing;
  const struct words *counter_names; /* NULL if it reads none */
  double setup_seconds; /* spent on compiling, loading and workers, which no time limit counts */
  struct energy energy; /* of the latest metering */
  /* After LATUNE_ERROR_DEVICE: whose trial it was, and whether that passed its deadline. */
  size_t faulted_point;
  bool overdue;
  bool survives_faults;
  bool is_ungated; /* as its timer is */
  enum refusal refusal;
  unsigned skipped_inputs;  /* a bit for each hard input that cannot be used */
  enum input telling_input; /* the latest on which a candidate failed */
  struct awkward *awkward;  /* the problem at an awkward size; NULL if its data are a program's */
  bool size_told_last;      /* the latest candidate to fail did so there */
  size_t reference;         /* that its tester has, as in a trial; NO_INDEX after a failure */
  size_t skips_for;         /* the reference to which `skipped_inputs` apply */
};

typedef latune_status step_taker(struct runner *, enum trial_step, struct trial *, double *time_us);

/* For a runner's `measure`: takes a step, after giving the tester the trial's reference if the step
 * needs it. */
latune_status runner_take_step(struct runner *runner, step_taker *take, enum trial_step step,
                               struct trial *trial, double *time_us);

/* Opens it, unless that has been done. */
static inline latune_status runner_open(struct runner *runner) {
  if (!runner->is_open) TRY(runner->methods->open(runner));
  runner->is_open = true;
  return LATUNE_OK;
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

/* The deadline for the default on data that it was never meant for, where it may well not end. */
static inline double deadline_on_other_data(double default_us) {
  return MAX(1, 1e-6 * 100 * default_us);
}
