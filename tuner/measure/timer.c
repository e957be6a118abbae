#include "tuner/measure/timer.h"

#include "core/base/statistics.h"
#include "core/base/stopwatch.h"
#include "tuner/measure/alarm.h"
#include "tuner/measure/gate.h"

/* Asking whether a stream is idle takes microseconds, unless this thread loses its core. */
static const double LONGEST_QUERY_SECONDS = 0.02;

/* Queueing a batch of kernels takes under a millisecond. A callback that waits is common, so it is
 * found out sooner, at the second of two tries. */
static const double PATIENCE_SECONDS = 0.25, CALLBACK_PATIENCE_SECONDS[] = {0.005, 0.05};

/* For a CPU, whose caches are not known. */
enum { LEAST_FLUSH_BYTES = 64 << 20 };

/* Reading leaves clean lines; writing would leave the timed kernel to write them back. */
static latune_status empty_cache(struct timer *timer) {
  return device_read_words(timer->device, timer->flush, timer->flush_bytes / 4);
}

static latune_status make_flush(struct timer *timer) {
  struct device *device = timer->device;
  if (timer->flush) return LATUNE_OK;
  TRY(device->backend->allocate(device, timer->flush_bytes, &timer->flush));
  return device->backend->fill(device, timer->flush, 1, timer->flush_bytes);
}

latune_status timer_open(struct device *device, bool cold, struct timer *timer) {
  *timer = (struct timer){.device = device,
                          .is_cold = cold,
                          .host_seconds = INFINITY,
                          .flush_bytes = MAX(2 * device->model.l2_bytes, LEAST_FLUSH_BYTES)};
  if (cold) TRY(make_flush(timer));
  return gate_create(device, &timer->gate);
}

void timer_close(struct timer *timer) {
  gate_destroy(timer->gate);
  if (timer->flush) timer->device->backend->release(timer->device, timer->flush);
  *timer = (struct timer){0};
}

bool timer_is_ungated(const struct timer *timer) {
  return timer->gate &&
         (timer->device->ungated || timer->blocked_count == COUNT_OF(CALLBACK_PATIENCE_SECONDS));
}

latune_status timer_wait(struct timer *timer) {
  struct stopwatch watch = stopwatch_start(LONGEST_QUERY_SECONDS);
  for (;;) {
    bool idle = false;
    TRY(timer->device->backend->query(timer->device, &idle));
    if (idle) return LATUNE_OK;
    timer->overdue =
        timer->deadline_seconds > 0 && stopwatch_read(&watch) > timer->deadline_seconds;
    if (timer->overdue)
      return FAIL(LATUNE_ERROR_DEVICE, "it was still running at its deadline of %g s",
                  timer->deadline_seconds);
  }
}

static latune_status enqueue(const struct batch *batch) {
  return batch->rig->enqueue(batch->rig, batch->candidate);
}

latune_status timer_prepare_cache(struct timer *timer, const struct batch *batch) {
  if (timer->is_cold)
    TRY(empty_cache(timer));
  else if (!batch->rig->traits.one_at_a_time)
    TRY(enqueue(batch));
  return timer->device->backend->synchronize(timer->device);
}

static latune_status set_alarm(const struct timer *timer, double seconds) {
  return timer->sets_alarm && !device_is_gpu(timer->device) ? alarm_set(seconds) : LATUNE_OK;
}

static latune_status enqueue_batch(struct timer *timer, const struct batch *batch) {
  struct device *device = timer->device;
  if (batch->is_cold) TRY(empty_cache(timer));
  TRY(set_alarm(timer, timer->deadline_seconds));
  if (batch->warm_up) TRY(enqueue(batch));
  TRY(device->backend->mark(device, 0));
  for (int i = 0; i < batch->launches; i++) TRY(enqueue(batch));
  return device->backend->mark(device, 1);
}

static latune_status finish_batch(struct timer *timer, const struct batch *batch, double *time_us) {
  TRY(timer_wait(timer));
  TRY(timer->device->backend->elapsed(timer->device, time_us));
  *time_us /= MAX(batch->launches, 1);
  return LATUNE_OK;
}

latune_status timer_launch_freely(struct timer *timer, const struct batch *batch, double *time_us) {
  const double start = clock_seconds();
  const latune_status status = enqueue_batch(timer, batch);
  set_alarm(timer, 0);
  TRY(status);
  timer->host_seconds =
      fmin(timer->host_seconds, (clock_seconds() - start) / MAX(batch->launches, 1));
  return finish_batch(timer, batch, time_us);
}

static latune_status launch_idle_kernel(struct timer *timer) {
  timer->has_idled = true;
  return device_read_words(timer->device, NULL, 0);
}

/* The first kernel after a copy starts late, on Hopper by anything up to 8 us, and an event does
 * not wait for that. So the first one behind the gate is never timed. */
static latune_status enqueue_led_batch(struct timer *timer, const struct batch *batch) {
  if (!batch->warm_up && !batch->is_cold) TRY(launch_idle_kernel(timer));
  return enqueue_batch(timer, batch);
}

/* The time is NaN if the batch could not be queued. */
static latune_status launch_behind_gate(struct timer *timer, const struct batch *batch,
                                        double *time_us) {
  const bool may_wait = batch->rig && batch->rig->traits.may_wait;
  if (!timer->gate || timer_is_ungated(timer)) return timer_launch_freely(timer, batch, time_us);
  if (!timer->has_idled)
    TRY(launch_idle_kernel(timer)); /* a first launch may wait for the device */
  gate_close(timer->gate, may_wait ? CALLBACK_PATIENCE_SECONDS[timer->blocked_count] +
                                         2 * (batch->launches + 1) * timer->host_seconds
                                   : PATIENCE_SECONDS);
  const latune_status status = enqueue_led_batch(timer, batch);
  const bool is_valid = gate_open(timer->gate);
  timer->blocked_count = may_wait && !is_valid ? timer->blocked_count + 1 : 0;
  if (!is_valid && !may_wait)
    gate_abandon(timer->gate,
                 "launches wait for the GPU (CUDA_LAUNCH_BLOCKING, or another thread)");
  TRY(status);
  TRY(finish_batch(timer, batch, time_us));
  if (!is_valid) *time_us = NAN;
  return LATUNE_OK;
}

latune_status timer_launch_once(struct timer *timer, const struct batch *batch, double *time_us) {
  struct batch single = *batch;
  single.launches = 1, single.warm_up = false;
  return timer_launch_freely(timer, &single, time_us);
}

latune_status timer_measure(struct timer *timer, const struct batch *batch, double *time_us) {
  struct batch timed = *batch;
  const bool is_alone = batch->rig->traits.one_at_a_time;
  timed.is_cold |= timer->is_cold;
  if (timed.is_cold) TRY(make_flush(timer));
  if (timed.is_cold || is_alone) timed.launches = 1, timed.warm_up = false;
  do TRY(launch_behind_gate(timer, &timed, time_us));
  while (isnan(*time_us) && !is_alone);
  return LATUNE_OK;
}

latune_status timer_overhead(struct timer *timer, double *time_us) {
  double times_us[33];
  for (size_t i = 0; i < COUNT_OF(times_us); i++)
    TRY(launch_behind_gate(timer, &(struct batch){0}, &times_us[i]));
  *time_us = summarize(times_us, COUNT_OF(times_us)).median;
  return LATUNE_OK;
}
