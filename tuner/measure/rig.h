/* Where trials are made: a tunable with its snapshot, its timer and the default's output. Every
 * trial starts from restored inputs. A candidate that fails gets a status in its trial; these
 * functions fail only when tuning cannot go on. */
#pragma once

#include "core/run.h"
#include "tuner/measure/reference.h"
#include "tuner/measure/snapshot.h"
#include "tuner/measure/timer.h"

struct rig {
  const struct tunable *tunable;
  struct timer *timer;
  struct snapshot snapshot;
  struct reference reference;
  double default_us;                   /* a first estimate, which sizes the batches */
  const struct function *launched[16]; /* the latest functions to have had a first launch */
  size_t launched_count;
  bool hurried;         /* batches are a quarter of their usual length */
  size_t faulted_point; /* whose trial the device failed in; the default's if there is none */
};

/* Takes the snapshot and runs the default. Whatever the result, rig_close must follow. */
latune_status rig_open(const struct tunable *tunable, struct timer *timer, bool host_snapshot,
                       struct rig *rig);

/* Restores every buffer and frees the snapshot. Returns `status`, or else that of restoring. An
 * overdue launch gets its deadline once more, after which the device is abandoned. */
latune_status rig_close(struct rig *rig, latune_status status);

/* Gives a new trial its launch and one quick sample. */
latune_status rig_screen(struct rig *rig, struct trial *trial);

/* Takes a longer sample. */
latune_status rig_sample(struct rig *rig, struct trial *trial, double *time_us);

/* Marks the trial wrong unless its output agrees with the default's. */
latune_status rig_verify(struct rig *rig, struct trial *trial);
