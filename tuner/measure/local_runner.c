#include "tuner/measure/local_runner.h"

#include "tuner/measure/evidence.h"
#include "tuner/measure/meter.h"

#include <math.h>

/* The events around a batch add a microsecond or two, so it lasts `batch_us` at least. A long
 * launch moves far more than a cache holds, so warming up would only double its cost. */
static const struct batch_length {
  double batch_us, warm_up_below_us;
} SCREENING = {100, 200}, RACING = {400, 2000};

/* The driver's queue holds about a thousand launches, and a closed gate must not fill it. */
enum { MAX_BATCH_LAUNCHES = 128 };

/* Within this file, LATUNE_ERROR_CHECK means that a launch was wrong, and the message how. */

/* Turns a failure that costs only the candidate into its status. */
static latune_status absorb(struct local_runner *local, struct trial *trial, latune_status status) {
  if (status == LATUNE_ERROR_DEVICE) {
    local->runner.faulted_point = trial->point;
    local->runner.overdue = local->timer->overdue;
  }
  if (status == LATUNE_ERROR_COMPILE) return trial_fail(trial, TRIAL_COMPILE_FAILED);
  if (status == LATUNE_ERROR_LAUNCH) return trial_fail(trial, TRIAL_LAUNCH_FAILED);
  return status == LATUNE_ERROR_CHECK ? trial_fail(trial, TRIAL_WRONG) : status;
}

/* Ends some launches of one point, whose result so far is `status`. A refusal may be the first sign
 * of a fault, or come after work was queued, so all of that is settled before the next candidate.
 */
static latune_status settle(struct local_runner *local, size_t point, latune_status status) {
  const struct tunable *tunable = local->runner.tunable;
  char refusal[ERROR_MESSAGE_BYTES];
  if (status != LATUNE_OK && status != LATUNE_ERROR_LAUNCH) return status;
  snprintf(refusal, sizeof refusal, "%s", status == LATUNE_OK ? "" : error_message());
  TRY(timer_wait(local->timer));
  if (tunable->any_stream) TRY(tunable->device->backend->drain(tunable->device));
  TRY(guards_check(&local->guards, point == tunable->default_point && !local->doubts_default));
  return status == LATUNE_OK ? status : FAIL(status, "%s", refusal);
}

static latune_status begin_launches(struct local_runner *local) {
  TRY(snapshot_restore_inputs(&local->snapshot));
  local->timer->deadline_seconds = local->runner.pacing.deadline_seconds;
  return guards_watch(&local->guards);
}

static latune_status plan_batch(const struct local_runner *local, size_t point,
                                struct batch_length length, struct batch *batch) {
  const struct pacing *pacing = &local->runner.pacing;
  const double batch_us = pacing->brief ? length.batch_us / 4 : length.batch_us;
  *batch = (struct batch){
      .tunable = local->runner.tunable,
      .point = point,
      .warm_up = pacing->default_us < length.warm_up_below_us,
      .launches = (int)fmax(1, fmin(MAX_BATCH_LAUNCHES, ceil(batch_us / pacing->default_us)))};
  return batch->tunable->resolve(batch->tunable, point, &batch->launch);
}

/* Returns whether the function had had a launch before. */
static bool note_launch(struct local_runner *local, const struct function *function) {
  for (size_t i = 0; i < MIN(local->launched_count, COUNT_OF(local->launched)); i++)
    if (local->launched[i] == function) return true;
  local->launched[local->launched_count++ % COUNT_OF(local->launched)] = function;
  return false;
}

/* `time_us` may lie in a margin on the CPU, so it is written only once those have been read. */
static latune_status launch_and_settle(struct local_runner *local, const struct batch *batch,
                                       bool once, double *time_us) {
  double measured_us = NAN;
  TRY(settle(local, batch->point,
             once ? timer_launch_once(local->timer, batch, &measured_us)
                  : timer_measure(local->timer, batch, &measured_us)));
  *time_us = measured_us;
  return LATUNE_OK;
}

/* A function's first launch may wait for the device, so it has to happen outside the gate. */
static latune_status time_batch(struct local_runner *local, const struct batch *batch,
                                double *time_us) {
  if (!note_launch(local, batch->launch.function) && !batch->tunable->one_at_a_time) {
    TRY(begin_launches(local));
    TRY(launch_and_settle(local, batch, true, time_us));
  }
  TRY(begin_launches(local));
  local->timer->device->went_backwards = false; /* so that every batch meets the same cache */
  return launch_and_settle(local, batch, false, time_us);
}

/* Pure outputs are poisoned first, so that what a candidate leaves unwritten cannot pass. */
static latune_status produce_output(struct local_runner *local, size_t point, bool is_second,
                                    double *time_us) {
  const struct tunable *tunable = local->runner.tunable;
  struct device *device = tunable->device;
  struct batch batch = {.tunable = tunable, .point = point};
  TRY(tunable->resolve(tunable, point, &batch.launch));
  note_launch(local, batch.launch.function);
  TRY(begin_launches(local));
  for (size_t i = 0; i < tunable->written_count; i++)
    if (!tunable->written[i].also_read || (is_second && local->second_starts[i] == SECOND_PATTERN))
      TRY(device->backend->fill(device, tunable->written[i].memory, POISON,
                                tunable->written[i].bytes));
  if (is_second && local->second_starts[0] == SECOND_OWN_OUTPUT) {
    TRY(launch_and_settle(local, &batch, true, time_us));
    TRY(guards_watch(&local->guards));
  }
  return launch_and_settle(local, &batch, true, time_us);
}

static latune_status check_output(struct local_runner *local, size_t point, double *time_us) {
  TRY(produce_output(local, point, false, time_us));
  TRY(reference_compare(&local->reference));
  if (!local->second_reference.tunable) return LATUNE_OK;
  TRY(produce_output(local, point, true, time_us));
  const latune_status status = reference_compare(&local->second_reference);
  return status == LATUNE_ERROR_CHECK
             ? FAIL(status, "if the buffers that it updates do not start as zeros, %s",
                    error_message())
             : status;
}

static latune_status blame(latune_status status, const char *what) {
  if (status == LATUNE_ERROR_CHECK) return FAIL(status, "%s is wrong: %s", what, error_message());
  if (status != LATUNE_ERROR_LAUNCH && status != LATUNE_ERROR_DEVICE) return status;
  return FAIL(status, "%s failed: %s", what, error_message());
}

static bool default_is_reference(const struct tunable *tunable) {
  bool is_reference = !tunable->has_reference_kernel && !tunable->always_compares;
  for (size_t i = 0; i < tunable->written_count; i++) is_reference &= !tunable->written[i].expected;
  return is_reference;
}

/* The default runs again: against itself, which shows whether its output can be reproduced at all,
 * or against the reference that the problem gives. */
static latune_status check_default(struct local_runner *local) {
  const struct tunable *tunable = local->runner.tunable;
  TRY(blame(produce_output(local, tunable->default_point, false, &local->runner.pacing.default_us),
            "the default launch"));
  const latune_status status = reference_compare(&local->reference);
  if (status != LATUNE_ERROR_CHECK || !default_is_reference(tunable))
    return blame(status, "the default launch");
  log_line(&tunable->device->logger, LATUNE_LOG_WARNING,
           "%s gives another output each time it runs (%s), so other launches will count as wrong; "
           "raise the tolerance, or compare in any order",
           tunable->key.kernel, error_message());
  return LATUNE_OK;
}

static latune_status find_zeroed(struct local_runner *local, bool *any) {
  const struct tunable *tunable = local->runner.tunable;
  *any = false;
  for (size_t i = 0; i < tunable->written_count; i++) {
    const struct written_buffer *buffer = &tunable->written[i];
    bool zero = false;
    if (buffer->second_start)
      TRY(memory_is_zero(tunable->device, buffer->memory, buffer->bytes, &zero));
    local->second_starts[i] = zero ? buffer->second_start : SECOND_NONE;
    *any |= zero;
  }
  return LATUNE_OK;
}

/* If the default fails or breaks a guard from the second start, the program has to zero its
 * buffers. */
static latune_status take_second_reference(struct local_runner *local) {
  const struct tunable *tunable = local->runner.tunable;
  double unused;
  local->doubts_default = true;
  const latune_status status = produce_output(local, tunable->default_point, true, &unused);
  local->doubts_default = false;
  if (status == LATUNE_ERROR_CHECK || status == LATUNE_ERROR_LAUNCH) return LATUNE_OK;
  TRY(blame(status, "the default launch"));
  return reference_take(tunable, &local->second_reference);
}

static latune_status open_runner(struct runner *runner) {
  struct local_runner *local = (struct local_runner *)runner;
  const struct tunable *tunable = runner->tunable;
  const bool by_kernel = tunable->has_reference_kernel;
  local->timer->overdue = false;
  TRY(snapshot_take(tunable, local->host_snapshot, &local->snapshot));
  TRY(guards_open(tunable, &local->guards));
  bool any_zeroed;
  TRY(find_zeroed(local, &any_zeroed));
  TRY(blame(produce_output(local, by_kernel ? REFERENCE_POINT : tunable->default_point, false,
                           &runner->pacing.default_us),
            by_kernel ? "the reference kernel" : "the default launch"));
  TRY(reference_take(tunable, &local->reference));
  if (!tunable->untrusted) return LATUNE_OK;
  if (!tunable->is_captured) TRY(evidence_require(&local->snapshot));
  if (by_kernel) /* against any values that are expected as well */
    TRY(blame(reference_compare(&local->reference), "the reference kernel"));
  TRY(check_default(local));
  return any_zeroed ? take_second_reference(local) : LATUNE_OK;
}

latune_status local_runner_close(struct local_runner *local, latune_status status) {
  char cause[ERROR_MESSAGE_BYTES];
  if (!local->snapshot.tunable) return status;
  snprintf(cause, sizeof cause, "%s", error_message());
  if (local->timer->overdue && timer_wait(local->timer) != LATUNE_OK) {
    local->timer->device->abandoned = true;
    snprintf(cause + strlen(cause), sizeof cause - strlen(cause),
             "; the device is lost and the fields are not restored, so start the program again");
  }
  if (status == LATUNE_ERROR_DEVICE && device_is_gpu(local->timer->device))
    guards_check(&local->guards, false); /* which undoes what a late launch has done */
  const latune_status restored = snapshot_restore(&local->snapshot);
  snapshot_free(&local->snapshot);
  guards_close(&local->guards);
  nvml_close(&local->nvml);
  reference_free(&local->reference);
  reference_free(&local->second_reference);
  return status == LATUNE_OK ? restored : FAIL(status, "%s", cause);
}

static latune_status close_runner(struct runner *runner, latune_status status) {
  return local_runner_close((struct local_runner *)runner, status);
}

static latune_status screen(struct local_runner *local, struct trial *trial) {
  const struct tunable *tunable = local->runner.tunable;
  const double start = clock_seconds(), hopeless_us = local->runner.pacing.hopeless_us;
  struct batch batch;
  const latune_status status = plan_batch(local, trial->point, SCREENING, &batch);
  const double resolved = clock_seconds();
  trial->compile_us = 1e6 * (resolved - start);
  TRY(status);
  trial_set_launch(trial, &batch.launch);
  trial->time_us = 0;
  if (tunable->untrusted && trial->point != tunable->default_point)
    TRY(check_output(local, trial->point, &trial->time_us));
  /* On a CPU one pause by the scheduler would put the best candidate out of the race, so the lesser
   * of two times counts there. */
  double other_us = trial->time_us;
  const bool may_pause = may_hold_pause(tunable, other_us);
  const bool may_have_compiled = tunable->any_stream; /* as a callback's first launch does */
  if (may_pause || may_have_compiled || !(hopeless_us > 0 && other_us > hopeless_us))
    TRY(time_batch(local, &batch, &trial->time_us));
  if (other_us == 0 && may_hold_pause(tunable, trial->time_us))
    TRY(time_batch(local, &batch, &other_us));
  if (may_pause && other_us > 0) trial->time_us = fmin(trial->time_us, other_us);
  trial->samples = 1;
  trial->benchmark_us = 1e6 * (clock_seconds() - resolved);
  return LATUNE_OK;
}

static latune_status sample(struct local_runner *local, size_t point, struct batch_length length,
                            double *time_us) {
  struct batch batch;
  TRY(plan_batch(local, point, length, &batch));
  return time_batch(local, &batch, time_us);
}

static latune_status meter(struct local_runner *local, size_t point) {
  struct runner *runner = &local->runner;
  struct batch batch = {.tunable = runner->tunable, .point = point};
  if (!local->nvml.card) TRY(nvml_open(runner->tunable->device, &local->nvml));
  TRY(meter_check(local->timer, runner->tunable));
  TRY(runner->tunable->resolve(runner->tunable, point, &batch.launch));
  TRY(begin_launches(local));
  return settle(local, point,
                meter_measure(&local->nvml, local->timer, batch, runner->pacing.meter_steps,
                              &runner->energy));
}

static latune_status take_step(struct local_runner *local, enum trial_step step,
                               struct trial *trial, double *time_us) {
  double *estimate_us = &local->runner.pacing.default_us;
  if (step == STEP_SCREEN) return screen(local, trial);
  if (step == STEP_METER) return meter(local, trial->point);
  if (step == STEP_OVERHEAD) return timer_overhead(local->timer, time_us);
  if (step == STEP_SAMPLE) return sample(local, trial->point, RACING, time_us);
  if (step == STEP_VERIFY)
    return trial->point == local->runner.tunable->default_point &&
                   default_is_reference(local->runner.tunable)
               ? LATUNE_OK
               : check_output(local, trial->point, time_us);
  *estimate_us = INFINITY;
  for (int pass = 0; pass < 2; pass++) /* one launch alone is mostly the events' overhead */
    TRY(sample(local, trial->point, SCREENING, estimate_us));
  *time_us = *estimate_us;
  return LATUNE_OK;
}

static latune_status measure(struct runner *runner, enum trial_step step, struct trial *trial,
                             double *time_us) {
  struct local_runner *local = (struct local_runner *)runner;
  return absorb(local, trial, take_step(local, step, trial, time_us));
}

struct counting {
  struct local_runner *local;
  const size_t *points;
  struct batch batch;
};

static latune_status prepare_range(void *context, size_t range) {
  struct counting *counting = context;
  const struct tunable *tunable = counting->local->runner.tunable;
  counting->batch = (struct batch){.tunable = tunable, .point = counting->points[range]};
  TRY(tunable->resolve(tunable, counting->batch.point, &counting->batch.launch));
  TRY(snapshot_restore_inputs(&counting->local->snapshot));
  return timer_prepare_cache(counting->local->timer, &counting->batch);
}

static latune_status launch_range(void *context) {
  const struct batch *batch = &((struct counting *)context)->batch;
  return batch->tunable->enqueue(batch->tunable, batch->point, &batch->launch);
}

/* Counters have launches of their own, which are never timed. */
static latune_status count(struct runner *runner, const size_t *points, size_t point_count,
                           double *values) {
  struct counting counting = {.local = (struct local_runner *)runner, .points = points};
  const struct profiled_ranges ranges = {point_count, prepare_range, launch_range, &counting};
  return counters_measure(counting.local->counters, &ranges, values);
}

void local_runner_make(const struct tunable *tunable, struct timer *timer,
                       struct counters *counters, bool host_snapshot, struct local_runner *local) {
  static const struct runner_methods methods = {open_runner, measure, count, close_runner};
  *local = (struct local_runner){
      .runner = {.methods = &methods,
                 .tunable = tunable,
                 .counter_names = counters && counters->profiler ? counters->names : NULL,
                 .faulted_point = tunable->default_point},
      .timer = timer,
      .counters = counters,
      .host_snapshot = host_snapshot};
}
