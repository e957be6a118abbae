#include "tuner/measure/rig.h"

#include <math.h>

/* The events around a batch add a microsecond or two, so it lasts `batch_us` at least. A long
 * launch moves far more than a cache holds, so warming up would only double its cost. */
static const struct pace {
  double batch_us, warm_up_below_us;
} SCREENING = {100, 200}, RACING = {400, 2000};

/* The driver's queue holds about a thousand launches, and a closed gate must not fill it. */
enum { MAX_BATCH_LAUNCHES = 128 };

/* An ordinary number in every format. A NaN would hide the errors of a kernel that adds to it. */
enum { POISON = 0x3f };

/* Turns a failure that costs only the candidate into its status. */
static latune_status absorb(struct rig *rig, struct trial *trial, latune_status status) {
  if (status == LATUNE_ERROR_DEVICE) rig->faulted_point = trial->point;
  if (status != LATUNE_ERROR_COMPILE && status != LATUNE_ERROR_LAUNCH) return status;
  trial->status = status == LATUNE_ERROR_COMPILE ? TRIAL_COMPILE_FAILED : TRIAL_LAUNCH_FAILED;
  trial->time_us = trial->spread_us = NAN;
  return ALLOCATED(trial->detail = strdup(error_message()));
}

static latune_status plan_batch(const struct rig *rig, size_t point, struct pace pace,
                                struct batch *batch) {
  const double batch_us = rig->hurried ? pace.batch_us / 4 : pace.batch_us;
  *batch = (struct batch){
      .tunable = rig->tunable,
      .point = point,
      .warm_up = rig->default_us < pace.warm_up_below_us,
      .launches = (int)fmax(1, fmin(MAX_BATCH_LAUNCHES, ceil(batch_us / rig->default_us)))};
  return rig->tunable->resolve(rig->tunable, point, &batch->launch);
}

/* A function's first launch may wait for the device, so it has to happen outside the gate. */
static latune_status launch_first(struct rig *rig, const struct batch *batch) {
  for (size_t i = 0; i < MIN(rig->launched_count, COUNT_OF(rig->launched)); i++)
    if (rig->launched[i] == batch->launch.function) return LATUNE_OK;
  TRY(snapshot_restore_inputs(&rig->snapshot));
  TRY(rig->tunable->enqueue(rig->tunable, batch->point, &batch->launch));
  rig->launched[rig->launched_count++ % COUNT_OF(rig->launched)] = batch->launch.function;
  return timer_wait(rig->timer);
}

static latune_status time_batch(struct rig *rig, const struct batch *batch, double *time_us) {
  TRY(launch_first(rig, batch));
  TRY(snapshot_restore_inputs(&rig->snapshot));
  rig->timer->device->went_backwards = false; /* so that every batch meets the same cache */
  return timer_measure(rig->timer, batch, time_us);
}

/* Pure outputs are poisoned first, so that what a candidate leaves unwritten cannot pass. */
static latune_status produce_output(struct rig *rig, size_t point) {
  const struct tunable *tunable = rig->tunable;
  struct device *device = tunable->device;
  struct launch launch;
  TRY(tunable->resolve(tunable, point, &launch));
  TRY(snapshot_restore_inputs(&rig->snapshot));
  for (size_t i = 0; i < tunable->written_count; i++)
    if (!tunable->written[i].also_read)
      TRY(device->backend->fill(device, tunable->written[i].memory, POISON,
                                tunable->written[i].bytes));
  TRY(tunable->enqueue(tunable, point, &launch));
  return timer_wait(rig->timer);
}

static latune_status check_output(struct rig *rig, size_t point, bool *agrees) {
  TRY(produce_output(rig, point));
  return reference_compare(rig->tunable, &rig->reference, agrees);
}

static latune_status take_reference(struct rig *rig) {
  const struct tunable *tunable = rig->tunable;
  bool agrees = true;
  TRY(produce_output(rig, tunable->default_point));
  TRY(reference_take(tunable, &rig->reference));
  if (tunable->check_all) TRY(check_output(rig, tunable->default_point, &agrees));
  if (!agrees)
    log_line(&tunable->device->logger, LATUNE_LOG_WARNING,
             "%s gives another output each time it runs, so other launches will count as wrong; "
             "raise the tolerance, or compare in any order",
             tunable->key.kernel);
  return LATUNE_OK;
}

latune_status rig_open(const struct tunable *tunable, struct timer *timer, bool host_snapshot,
                       struct rig *rig) {
  struct batch batch;
  *rig = (struct rig){.tunable = tunable,
                      .timer = timer,
                      .default_us = INFINITY,
                      .faulted_point = tunable->default_point};
  timer->deadline_seconds = 0; /* the default sets the pace, so it has none */
  timer->overdue = false;
  TRY(snapshot_take(tunable, host_snapshot, &rig->snapshot));
  TRY(take_reference(rig));
  for (int pass = 0; pass < 2; pass++) { /* one launch alone is mostly the events' overhead */
    TRY(plan_batch(rig, tunable->default_point, SCREENING, &batch));
    TRY(time_batch(rig, &batch, &rig->default_us));
  }
  return LATUNE_OK;
}

latune_status rig_close(struct rig *rig, latune_status status) {
  char cause[ERROR_MESSAGE_BYTES];
  snprintf(cause, sizeof cause, "%s", error_message());
  if (rig->timer->overdue && timer_wait(rig->timer) != LATUNE_OK) {
    rig->timer->device->abandoned = true;
    snprintf(cause + strlen(cause), sizeof cause - strlen(cause),
             "; the device is lost and the fields are not restored, so start the program again");
  }
  const latune_status restored = snapshot_restore(&rig->snapshot);
  snapshot_free(&rig->snapshot);
  reference_free(&rig->reference);
  return status == LATUNE_OK ? restored : FAIL(status, "%s", cause);
}

static latune_status screen(struct rig *rig, struct trial *trial) {
  struct batch batch;
  const double start = clock_seconds();
  const latune_status status = plan_batch(rig, trial->point, SCREENING, &batch);
  const double resolved = clock_seconds();
  trial->compile_us = 1e6 * (resolved - start);
  TRY(status);
  const struct launch *launch = &batch.launch;
  trial->block = launch->block[0] * launch->block[1] * launch->block[2];
  trial->grid = launch->grid[0] * launch->grid[1] * launch->grid[2];
  trial->shared_bytes = launch->shared_bytes;
  if (rig->tunable->check_all) TRY(rig_verify(rig, trial));
  if (trial->status != TRIAL_OK) return LATUNE_OK;
  TRY(time_batch(rig, &batch, &trial->time_us));
  trial->samples = 1;
  trial->benchmark_us = 1e6 * (clock_seconds() - resolved);
  return LATUNE_OK;
}

latune_status rig_screen(struct rig *rig, struct trial *trial) {
  return absorb(rig, trial, screen(rig, trial));
}

latune_status rig_sample(struct rig *rig, struct trial *trial, double *time_us) {
  struct batch batch;
  const latune_status status = plan_batch(rig, trial->point, RACING, &batch);
  return absorb(rig, trial, status == LATUNE_OK ? time_batch(rig, &batch, time_us) : status);
}

latune_status rig_verify(struct rig *rig, struct trial *trial) {
  bool agrees = true;
  if (trial->point != rig->tunable->default_point)
    TRY(absorb(rig, trial, check_output(rig, trial->point, &agrees)));
  if (agrees) return LATUNE_OK;
  trial->status = TRIAL_WRONG;
  return ALLOCATED(trial->detail = strdup("its output differs from the default's"));
}
