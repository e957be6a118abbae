#include "tuner/measure/tester.h"

#include "tuner/check/evidence.h"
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

static latune_status load(const struct tester *tester, struct candidate *candidate) {
  return tester->rig->load ? tester->rig->load(tester->rig, candidate) : LATUNE_OK;
}

/* Ends some launches of one point, whose result so far is `status`. A refusal may be the first sign
 * of a fault, or come after work was queued, so all of that is settled before the next candidate.
 */
static latune_status settle(struct tester *tester, const struct candidate *candidate,
                            latune_status status) {
  const struct rig *rig = tester->rig;
  char refusal[ERROR_MESSAGE_BYTES];
  if (status != LATUNE_OK && status != LATUNE_ERROR_LAUNCH) return status;
  snprintf(refusal, sizeof refusal, "%s", status == LATUNE_OK ? "" : error_message());
  TRY(timer_wait(tester->timer));
  if (rig->traits.any_stream) TRY(rig->device->backend->drain(rig->device));
  TRY(guards_check(&tester->guards, candidate->is_default && !tester->doubts_default));
  return status == LATUNE_OK ? status : FAIL(status, "%s", refusal);
}

static latune_status begin_launches(struct tester *tester) {
  TRY(snapshot_restore_inputs(&tester->snapshot));
  tester->timer->deadline_seconds = tester->pacing.deadline_seconds;
  return guards_watch(&tester->guards);
}

static struct batch plan_batch(const struct tester *tester, const struct candidate *candidate,
                               struct batch_length length) {
  const struct pacing *pacing = &tester->pacing;
  const double batch_us = pacing->brief ? length.batch_us / 4 : length.batch_us;
  return (struct batch){
      .rig = tester->rig,
      .candidate = candidate,
      .warm_up = pacing->default_us < length.warm_up_below_us,
      .launches = (int)fmax(1, fmin(MAX_BATCH_LAUNCHES, ceil(batch_us / pacing->default_us)))};
}

/* Returns whether the function had had a launch before. */
static bool note_launch(struct tester *tester, const struct function *function) {
  for (size_t i = 0; i < MIN(tester->launched_count, COUNT_OF(tester->launched)); i++)
    if (tester->launched[i] == function) return true;
  tester->launched[tester->launched_count++ % COUNT_OF(tester->launched)] = function;
  return false;
}

/* `time_us` may lie in a margin on the CPU, so it is written only once those have been read. */
static latune_status launch_and_settle(struct tester *tester, const struct batch *batch, bool once,
                                       double *time_us) {
  double measured_us = NAN;
  TRY(settle(tester, batch->candidate,
             once ? timer_launch_once(tester->timer, batch, &measured_us)
                  : timer_measure(tester->timer, batch, &measured_us)));
  *time_us = measured_us;
  return LATUNE_OK;
}

/* A function's first launch may wait for the device, so it has to happen outside the gate. */
static latune_status time_batch(struct tester *tester, const struct batch *batch, double *time_us) {
  if (!note_launch(tester, batch->candidate->launch.function) &&
      !batch->rig->traits.one_at_a_time) {
    TRY(begin_launches(tester));
    TRY(launch_and_settle(tester, batch, true, time_us));
  }
  TRY(begin_launches(tester));
  tester->timer->device->went_backwards = false; /* so that every batch meets the same cache */
  return launch_and_settle(tester, batch, false, time_us);
}

/* Pure outputs are poisoned first, so that what a candidate leaves unwritten cannot pass. */
static latune_status produce_output(struct tester *tester, const struct candidate *candidate,
                                    bool is_second, double *time_us) {
  const struct rig *rig = tester->rig;
  struct device *device = rig->device;
  const struct batch batch = {.rig = rig, .candidate = candidate};
  note_launch(tester, candidate->launch.function);
  TRY(begin_launches(tester));
  for (size_t i = 0; i < rig->written_count; i++)
    if (!rig->written[i].also_read || (is_second && tester->second_starts[i] == SECOND_PATTERN))
      TRY(device->backend->fill(device, rig->written[i].memory, POISON, rig->written[i].bytes));
  if (is_second && tester->second_starts[0] == SECOND_OWN_OUTPUT) {
    TRY(launch_and_settle(tester, &batch, true, time_us));
    TRY(guards_watch(&tester->guards));
  }
  return launch_and_settle(tester, &batch, true, time_us);
}

static latune_status check_output(struct tester *tester, const struct candidate *candidate,
                                  double *time_us) {
  TRY(produce_output(tester, candidate, false, time_us));
  TRY(reference_compare(&tester->reference));
  if (!tester->second_reference.rig) return LATUNE_OK;
  TRY(produce_output(tester, candidate, true, time_us));
  const latune_status status = reference_compare(&tester->second_reference);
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

static bool default_is_reference(const struct tester *tester) {
  const struct rig *rig = tester->rig;
  bool is_reference = !tester->has_reference_kernel && !rig->traits.always_compares;
  for (size_t i = 0; i < rig->written_count; i++) is_reference &= !rig->written[i].expected;
  return is_reference;
}

/* The default runs again: against itself, which shows whether its output can be reproduced at all,
 * or against the reference that the problem gives. */
static latune_status check_default(struct tester *tester, const struct candidate *present) {
  const struct rig *rig = tester->rig;
  TRY(blame(produce_output(tester, present, false, &tester->pacing.default_us),
            "the default launch"));
  const latune_status status = reference_compare(&tester->reference);
  if (status != LATUNE_ERROR_CHECK || !default_is_reference(tester))
    return blame(status, "the default launch");
  log_line(&rig->device->logger, LATUNE_LOG_WARNING,
           "%s gives another output each time it runs (%s), so other launches will count as wrong; "
           "raise the tolerance, or compare in any order",
           rig->name, error_message());
  return LATUNE_OK;
}

static latune_status find_zeroed(struct tester *tester, bool *any) {
  const struct rig *rig = tester->rig;
  *any = false;
  for (size_t i = 0; i < rig->written_count; i++) {
    const struct written_buffer *buffer = &rig->written[i];
    bool zero = false;
    if (buffer->second_start)
      TRY(memory_is_zero(rig->device, buffer->memory, buffer->bytes, &zero));
    tester->second_starts[i] = zero ? buffer->second_start : SECOND_NONE;
    *any |= zero;
  }
  return LATUNE_OK;
}

/* If the default fails or breaks a guard from the second start, the program has to zero its
 * buffers. */
static latune_status take_second_reference(struct tester *tester, const struct candidate *present) {
  const struct rig *rig = tester->rig;
  double unused;
  tester->doubts_default = true;
  const latune_status status = produce_output(tester, present, true, &unused);
  tester->doubts_default = false;
  if (status == LATUNE_ERROR_CHECK || status == LATUNE_ERROR_LAUNCH) return LATUNE_OK;
  TRY(blame(status, "the default launch"));
  return reference_take(rig, &tester->second_reference);
}

latune_status tester_open(struct tester *tester, struct candidate *present,
                          struct candidate *reference) {
  const struct rig *rig = tester->rig;
  const char *const first = reference ? "the reference kernel" : "the default launch";
  bool any_zeroed;
  tester->timer->overdue = false;
  tester->has_reference_kernel = reference;
  TRY(snapshot_take(rig, tester->host_snapshot, &tester->snapshot));
  TRY(guards_open(rig, &tester->guards));
  TRY(find_zeroed(tester, &any_zeroed));
  TRY(blame(load(tester, reference ? reference : present), first));
  TRY(blame(
      produce_output(tester, reference ? reference : present, false, &tester->pacing.default_us),
      first));
  TRY(reference_take(rig, &tester->reference));
  if (!rig->traits.untrusted) return LATUNE_OK;
  if (!rig->traits.is_proven) TRY(evidence_require(&tester->snapshot));
  if (reference) /* against any values that are expected as well */
    TRY(blame(reference_compare(&tester->reference), first));
  TRY(blame(load(tester, present), "the default launch"));
  TRY(check_default(tester, present));
  return any_zeroed ? take_second_reference(tester, present) : LATUNE_OK;
}

latune_status tester_close(struct tester *tester, latune_status status) {
  char cause[ERROR_MESSAGE_BYTES];
  if (!tester->snapshot.rig) return status;
  snprintf(cause, sizeof cause, "%s", error_message());
  if (tester->timer->overdue && timer_wait(tester->timer) != LATUNE_OK) {
    tester->timer->device->abandoned = true;
    snprintf(cause + strlen(cause), sizeof cause - strlen(cause),
             "; the device is lost and the fields are not restored, so start the program again");
  }
  if (status == LATUNE_ERROR_DEVICE && device_is_gpu(tester->timer->device))
    guards_check(&tester->guards, false); /* which undoes what a late launch has done */
  const latune_status restored = snapshot_restore(&tester->snapshot);
  snapshot_free(&tester->snapshot);
  guards_close(&tester->guards);
  nvml_close(&tester->nvml);
  reference_free(&tester->reference);
  reference_free(&tester->second_reference);
  return status == LATUNE_OK ? restored : FAIL(status, "%s", cause);
}

static latune_status screen(struct tester *tester, const struct candidate *candidate,
                            struct trial *trial) {
  const struct rig *rig = tester->rig;
  const double start = clock_seconds(), hopeless_us = tester->pacing.hopeless_us;
  const struct batch batch = plan_batch(tester, candidate, SCREENING);
  trial->time_us = 0;
  if (rig->traits.untrusted && !candidate->is_default)
    TRY(check_output(tester, candidate, &trial->time_us));
  /* On a CPU one pause by the scheduler would put the best candidate out of the race, so the lesser
   * of two times counts there. */
  double other_us = trial->time_us;
  const bool may_pause = may_hold_pause(rig->device, other_us);
  const bool may_have_compiled = rig->traits.any_stream; /* as a callback's first launch does */
  if (may_pause || may_have_compiled || !(hopeless_us > 0 && other_us > hopeless_us))
    TRY(time_batch(tester, &batch, &trial->time_us));
  if (other_us == 0 && may_hold_pause(rig->device, trial->time_us))
    TRY(time_batch(tester, &batch, &other_us));
  if (may_pause && other_us > 0) trial->time_us = fmin(trial->time_us, other_us);
  trial->samples = 1;
  trial->benchmark_us = 1e6 * (clock_seconds() - start);
  return LATUNE_OK;
}

static latune_status sample(struct tester *tester, const struct candidate *candidate,
                            struct batch_length length, double *time_us) {
  const struct batch batch = plan_batch(tester, candidate, length);
  return time_batch(tester, &batch, time_us);
}

static latune_status meter(struct tester *tester, const struct candidate *candidate) {
  const struct batch batch = {.rig = tester->rig, .candidate = candidate};
  if (!tester->nvml.card) TRY(nvml_open(tester->rig->device, &tester->nvml));
  TRY(meter_check(tester->timer, tester->rig));
  TRY(begin_launches(tester));
  return settle(tester, candidate,
                meter_measure(&tester->nvml, tester->timer, batch, tester->pacing.meter_steps,
                              &tester->energy));
}

static latune_status take_step(struct tester *tester, enum trial_step step,
                               struct candidate *candidate, struct trial *trial, double *time_us) {
  const double start = clock_seconds();
  double *estimate_us = &tester->pacing.default_us;
  TRY(load(tester, candidate));
  tester->loading_seconds = clock_seconds() - start;
  if (step == STEP_SCREEN) return screen(tester, candidate, trial);
  if (step == STEP_METER) return meter(tester, candidate);
  if (step == STEP_OVERHEAD) return timer_overhead(tester->timer, time_us);
  if (step == STEP_SAMPLE) return sample(tester, candidate, RACING, time_us);
  if (step == STEP_VERIFY)
    return candidate->is_default && default_is_reference(tester)
               ? LATUNE_OK
               : check_output(tester, candidate, time_us);
  *estimate_us = INFINITY;
  for (int pass = 0; pass < 2; pass++) /* one launch alone is mostly the events' overhead */
    TRY(sample(tester, candidate, SCREENING, estimate_us));
  *time_us = *estimate_us;
  return LATUNE_OK;
}

latune_status tester_measure(struct tester *tester, enum trial_step step,
                             struct candidate *candidate, struct trial *trial, double *time_us) {
  const latune_status status = take_step(tester, step, candidate, trial, time_us);
  return status == LATUNE_ERROR_CHECK ? trial_fail(trial, TRIAL_WRONG)
                                      : trial_absorb(trial, status);
}

struct counting {
  struct tester *tester;
  struct candidate *candidates;
  struct batch batch;
};

static latune_status prepare_range(void *context, size_t range) {
  struct counting *counting = context;
  struct tester *tester = counting->tester;
  counting->batch = (struct batch){.rig = tester->rig, .candidate = &counting->candidates[range]};
  TRY(load(tester, &counting->candidates[range]));
  TRY(snapshot_restore_inputs(&tester->snapshot));
  return timer_prepare_cache(tester->timer, &counting->batch);
}

static latune_status launch_range(void *context) {
  const struct batch *batch = &((struct counting *)context)->batch;
  return batch->rig->enqueue(batch->rig, batch->candidate);
}

/* Counters have launches of their own, which are never timed. */
latune_status tester_count(struct tester *tester, struct candidate *candidates, size_t count,
                           double *values) {
  struct counting counting = {.tester = tester, .candidates = candidates};
  const struct profiled_ranges ranges = {count, prepare_range, launch_range, &counting};
  return counters_measure(tester->counters, &ranges, values);
}
