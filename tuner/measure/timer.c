#include "tuner/measure/timer.h"

#include "core/base/statistics.h"
#include "core/base/stopwatch.h"
#include "tuner/measure/alarm.h"
#include "tuner/measure/gate.h"

/* Asking whether a stream is idle takes microseconds, unless this thread loses its core. */
static const double LONGEST_QUERY_SECONDS = 0.02;

/* For a CPU, whose caches are not known. */
enum { LEAST_FLUSH_BYTES = 64 << 20 };

latune_status timer_open(struct device *device, bool cold, struct timer *timer) {
  *timer = (struct timer){.device = device,
                          .flush_bytes = MAX(2 * device->model.l2_bytes, LEAST_FLUSH_BYTES)};
  if (cold) {
    TRY(device->backend->allocate(device, timer->flush_bytes, &timer->flush));
    TRY(device->backend->fill(device, timer->flush, 1, timer->flush_bytes));
  }
  return gate_create(device, &timer->gate);
}

void timer_close(struct timer *timer) {
  gate_destroy(timer->gate);
  if (timer->flush) timer->device->backend->release(timer->device, timer->flush);
  *timer = (struct timer){0};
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
  /* Reading leaves clean lines; writing would leave the timed kernel to write them back. */
  uint64_t unused;
  if (timer->flush)
    return device_checksum(timer->device, timer->flush, timer->flush_bytes, &unused);
  if (!batch->rig->traits.one_at_a_time) TRY(enqueue(batch));
  return timer->device->backend->synchronize(timer->device);
}

static latune_status set_alarm(const struct timer *timer, double seconds) {
  return timer->sets_alarm && !device_is_gpu(timer->device) ? alarm_set(seconds) : LATUNE_OK;
}

static latune_status enqueue_batch(struct device *device, const struct batch *batch) {
  if (batch->warm_up) TRY(enqueue(batch));
  TRY(device->backend->mark(device, 0));
  for (int i = 0; i < batch->launches; i++) TRY(enqueue(batch));
  return device->backend->mark(device, 1);
}

static latune_status time_behind(struct timer *timer, struct gate *gate, bool flushes,
                                 const struct batch *batch, double *time_us) {
  for (bool valid = false; !valid;) {
    if (flushes) TRY(timer_prepare_cache(timer, batch));
    TRY(set_alarm(timer, timer->deadline_seconds));
    gate_close(gate);
    const latune_status status = enqueue_batch(timer->device, batch);
    valid = gate_open(gate);
    set_alarm(timer, 0);
    TRY(status);
  }
  TRY(timer_wait(timer));
  TRY(timer->device->backend->elapsed(timer->device, time_us));
  *time_us /= MAX(batch->launches, 1);
  return LATUNE_OK;
}

latune_status timer_launch_freely(struct timer *timer, const struct batch *batch, double *time_us) {
  return time_behind(timer, NULL, false, batch, time_us);
}

latune_status timer_launch_once(struct timer *timer, const struct batch *batch, double *time_us) {
  struct batch single = *batch;
  single.launches = 1, single.warm_up = false;
  return timer_launch_freely(timer, &single, time_us);
}

latune_status timer_measure(struct timer *timer, const struct batch *batch, double *time_us) {
  struct batch timed = *batch;
  const struct launch_traits *traits = &batch->rig->traits;
  if (timer->flush || traits->one_at_a_time) timed.launches = 1, timed.warm_up = false;
  return time_behind(timer, traits->may_wait ? NULL : timer->gate, timer->flush, &timed, time_us);
}

latune_status timer_overhead(struct timer *timer, double *time_us) {
  double times_us[33];
  for (size_t i = 0; i < COUNT_OF(times_us); i++)
    TRY(time_behind(timer, timer->gate, false, &(struct batch){0}, &times_us[i]));
  *time_us = summarize(times_us, COUNT_OF(times_us)).median;
  return LATUNE_OK;
}
