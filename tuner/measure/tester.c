#include "tuner/measure/tester.h"

#include "tuner/measure/meter.h"

#include <math.h>

/* The events around a batch add a microsecond or two, so it lasts `batch_us` at least. A long
 * launch moves far more than a cache holds, so warming up would only double its cost. */
static const struct batch_length {
  double batch_us, warm_up_below_us;
} SCREENING = {100, 200}, RACING = {400, 2000};

/* The driver's queue holds about a thousand launches, and a closed gate must not fill it. */
enum { MAX_BATCH_LAUNCHES = 128 };

static latune_status load(const struct tester *tester, struct candidate *candidate) {
  return tester->rig->load ? tester->rig->load(tester->rig, candidate) : LATUNE_OK;
}

/* Ends some launches, whose result so far is `status`. A refusal may be the first sign of a fault,
 * or come after work was queued, so all of that is settled before the next candidate. */
static latune_status settle(struct tester *tester, latune_status status) {
  const struct rig *rig = tester->rig;
  char refusal[ERROR_MESSAGE_BYTES];
  if (status != LATUNE_OK && status != LATUNE_ERROR_LAUNCH) return status;
  snprintf(refusal, sizeof refusal, "%s", status == LATUNE_OK ? "" : error_message());
  TRY(timer_wait(tester->timer));
  if (rig->traits.any_stream) TRY(rig->device->backend->drain(rig->device));
  return status == LATUNE_OK ? status : FAIL(status, "%s", refusal);
}

/* Times are always of the given data. */
static latune_status ready(struct tester *tester, struct candidate *candidate) {
  TRY(stage_set(&tester->checker.stage, INPUT_OWN, 0, false));
  return load(tester, candidate);
}

static latune_status begin_launches(struct tester *tester) {
  tester->timer->deadline_seconds = tester->pacing.deadline_seconds;
  return stage_reset(&tester->checker.stage,
                     tester->rig->traits.one_at_a_time ? FOR_TIMING : FOR_REPEATS);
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

static latune_status launch_once(void *context, const struct candidate *candidate,
                                 double *time_us) {
  struct tester *tester = context;
  tester->timer->deadline_seconds = tester->pacing.deadline_seconds;
  note_launch(tester, candidate->launch.function);
  return settle(tester, timer_launch_once(
                            tester->timer,
                            &(struct batch){.rig = tester->rig, .candidate = candidate}, time_us));
}

/* The last of them are still running when the sample is queued. */
static latune_status put_under_load(struct tester *tester, const struct candidate *candidate) {
  for (int left = tester->pacing.load_launches; left > 0; left--) {
    if (left % MAX_BATCH_LAUNCHES == 0) TRY(timer_wait(tester->timer));
    if (tester->rig->traits.one_at_a_time) TRY(begin_launches(tester));
    TRY(tester->rig->enqueue(tester->rig, candidate));
  }
  return LATUNE_OK;
}

/* A function's first launch may wait for the device, so it has to happen outside the gate. */
static latune_status time_batch(struct tester *tester, const struct batch *batch, double *time_us) {
  if (!note_launch(tester, batch->candidate->launch.function)) {
    TRY(begin_launches(tester));
    TRY(launch_once(tester, batch->candidate, time_us));
  }
  const latune_status status = put_under_load(tester, batch->candidate);
  if (status != LATUNE_OK) return settle(tester, status);
  do {
    TRY(begin_launches(tester));
    tester->timer->device->went_backwards = false; /* so that every batch meets the same cache */
    TRY(settle(tester, timer_measure(tester->timer, batch, time_us)));
  } while (isnan(*time_us));
  return LATUNE_OK;
}

latune_status tester_open(struct tester *tester, struct candidate *present,
                          struct candidate *reference) {
  tester->timer->overdue = false;
  tester->checker = (struct checker){launch_once, .context = tester};
  return checker_open(tester->rig, tester->host_snapshot, present, reference,
                      &tester->pacing.default_us, &tester->checker);
}

latune_status tester_close(struct tester *tester, latune_status status) {
  char cause[ERROR_MESSAGE_BYTES];
  if (!tester->checker.stage.rig) return status;
  snprintf(cause, sizeof cause, "%s", error_message());
  if (tester->timer->overdue && timer_wait(tester->timer) != LATUNE_OK) {
    tester->timer->device->abandoned = true;
    snprintf(cause + strlen(cause), sizeof cause - strlen(cause),
             "; the device is lost and the fields are not restored, so start the program again");
  }
  const latune_status restored = checker_close(&tester->checker);
  nvml_close(&tester->nvml);
  return status == LATUNE_OK ? restored : FAIL(status, "%s", cause);
}

/* A user is told what a wrong candidate would have gained. One that strays is not launched again.
 */
static latune_status time_rejected(struct tester *tester, struct candidate *candidate,
                                   struct trial *trial) {
  const struct batch batch = plan_batch(tester, candidate, SCREENING);
  const double checked_us = trial->time_us, hopeless_us = tester->pacing.hopeless_us;
  TRY(trial_fail(trial, TRIAL_WRONG));
  if (tester->checker.breach || tester->rig->is_in_place ||
      (hopeless_us > 0 && checked_us > hopeless_us))
    return LATUNE_OK;
  TRY(ready(tester, candidate));
  const latune_status status = time_batch(tester, &batch, &trial->rejected_us);
  return status == LATUNE_ERROR_LAUNCH ? LATUNE_OK : status;
}

static bool may_be_mostly_pause(const struct rig *rig, double time_us) {
  return !device_is_gpu(rig->device) && time_us <= 2 * longest_pause_us(rig->device, time_us);
}

static latune_status screen(struct tester *tester, struct candidate *candidate,
                            struct trial *trial) {
  const struct rig *rig = tester->rig;
  const double start = clock_seconds(), hopeless_us = tester->pacing.hopeless_us;
  const struct batch batch = plan_batch(tester, candidate, SCREENING);
  trial->time_us = 0;
  if (rig->traits.untrusted && !candidate->is_default) {
    const latune_status status =
        checker_verify(&tester->checker, candidate, INPUT_OWN, &trial->time_us);
    if (status != LATUNE_OK)
      return status == LATUNE_ERROR_CHECK ? time_rejected(tester, candidate, trial) : status;
    TRY(ready(tester, candidate));
  }
  /* On a CPU one pause by the scheduler would put the best candidate out of the race, so the lesser
   * of two times counts there. */
  double other_us = trial->time_us;
  const bool may_pause = may_be_mostly_pause(rig, other_us);
  const bool may_have_compiled = rig->traits.any_stream; /* as a callback's first launch does */
  if (may_pause || may_have_compiled || !(hopeless_us > 0 && other_us > hopeless_us))
    TRY(time_batch(tester, &batch, &trial->time_us));
  if (other_us == 0 && may_be_mostly_pause(rig, trial->time_us))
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

static latune_status sample_cold(struct tester *tester, const struct candidate *candidate,
                                 double *time_us) {
  const latune_status status =
      time_batch(tester, &(struct batch){tester->rig, candidate, .is_cold = true}, time_us);
  if (status == LATUNE_ERROR_MEMORY) *time_us = NAN;
  return status == LATUNE_ERROR_MEMORY ? LATUNE_OK : status;
}

static latune_status meter(struct tester *tester, const struct candidate *candidate) {
  const struct batch batch = {.rig = tester->rig, .candidate = candidate};
  if (!tester->nvml.card) TRY(nvml_open(tester->rig->device, &tester->nvml));
  TRY(meter_check(tester->timer, tester->rig));
  TRY(begin_launches(tester));
  return settle(tester, meter_measure(&tester->nvml, tester->timer, batch,
                                      tester->pacing.meter_steps, &tester->energy));
}

static latune_status prepare_input(struct tester *tester, struct trial *trial) {
  bool is_usable = false;
  if (!tester->rig->traits.keeps_to_own_data)
    TRY(checker_prepare(&tester->checker, &tester->checker.truth, tester->pacing.input,
                        &is_usable));
  if (!is_usable) trial->status = TRIAL_INVALID;
  return LATUNE_OK;
}

static latune_status take_step(struct tester *tester, enum trial_step step,
                               struct candidate *candidate, struct trial *trial, double *time_us) {
  const double start = clock_seconds();
  double *estimate_us = &tester->pacing.default_us;
  const bool checks = step == STEP_VERIFY || step == STEP_PREPARE || step == STEP_REFER;
  TRY(checks ? load(tester, candidate) : ready(tester, candidate));
  tester->loading_seconds = clock_seconds() - start;
  if (step == STEP_REFER) return checker_refer(&tester->checker, candidate);
  if (step == STEP_PREPARE) return prepare_input(tester, trial);
  if (step == STEP_SCREEN) return screen(tester, candidate, trial);
  if (step == STEP_METER) return meter(tester, candidate);
  if (step == STEP_OVERHEAD) return timer_overhead(tester->timer, time_us);
  if (step == STEP_SAMPLE) return sample(tester, candidate, RACING, time_us);
  if (step == STEP_SAMPLE_COLD) return sample_cold(tester, candidate, time_us);
  if (step == STEP_VERIFY)
    return candidate->is_default && tester->checker.default_is_truth
               ? LATUNE_OK
               : checker_verify(&tester->checker, candidate, tester->pacing.input, time_us);
  const int passes = tester->rig->traits.one_at_a_time ? 0 : 2;
  if (passes) *estimate_us = INFINITY;
  for (int pass = 0; pass < passes; pass++) /* one launch alone is mostly the events' overhead */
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
  TRY(ready(tester, &counting->candidates[range]));
  TRY(begin_launches(tester));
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
