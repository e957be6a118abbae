#include "tuner/measure/counters.h"

#include "core/metrics.h"

#include <math.h>

enum { RANGES_PER_SESSION = 64 };

static latune_status give_up(struct device *device, struct counters *counters) {
  log_line(&device->logger, LATUNE_LOG_WARNING,
           "no counters are recorded: %s (--metrics none silences this)", error_message());
  counters_close(counters);
  return LATUNE_OK;
}

latune_status counters_open(struct device *device, const struct words *names, bool for_all,
                            struct counters *counters) {
  *counters = (struct counters){0};
  if (!names->count) return LATUNE_OK;
  if (!device_is_gpu(device)) {
    for (size_t i = 0; i < names->count; i++) TRY(metric_check_known(names->items[i]));
    return LATUNE_OK;
  }
  *counters = (struct counters){.names = names, .for_all = for_all};
  const latune_status status = profiler_open(device, names, &counters->profiler);
  return status == LATUNE_ERROR_UNAVAILABLE ? give_up(device, counters) : status;
}

void counters_close(struct counters *counters) {
  profiler_close(counters->profiler);
  *counters = (struct counters){0};
}

struct session {
  struct rig *rig;
  struct progress progress;
  const struct run *run;
  size_t trials[RANGES_PER_SESSION];
  struct batch batch;
};

static latune_status prepare(void *context, size_t range) {
  struct session *session = context;
  const struct tunable *tunable = session->rig->tunable;
  session->batch = (struct batch){.tunable = tunable,
                                  .point = session->run->trials[session->trials[range]].point};
  TRY(progress_report(session->progress, 1));
  TRY(tunable->resolve(tunable, session->batch.point, &session->batch.launch));
  TRY(snapshot_restore_inputs(&session->rig->snapshot));
  return timer_prepare_cache(session->rig->timer, &session->batch);
}

static latune_status launch(void *context) {
  const struct batch *batch = &((struct session *)context)->batch;
  return batch->tunable->enqueue(batch->tunable, batch->point, &batch->launch);
}

static latune_status read_session(struct counters *counters, struct session *session, size_t count,
                                  struct run *run) {
  latune_status status;
  const size_t names = counters->names->count;
  const struct profiled_ranges ranges = {count, prepare, launch, session};
  double *values;
  CHECK(NEW(values, count * names));
  CHECK(profiler_measure(counters->profiler, &ranges, values));
  for (size_t i = 0; i < count * names; i++)
    CHECK(run_add_metric(run, session->trials[i / names], i % names,
                         isfinite(values[i]) ? values[i] : NAN));
done:
  free(values);
  return status;
}

static bool is_wanted(const struct counters *counters, const struct run *run, size_t trial) {
  return run->trials[trial].status == TRIAL_OK &&
         (counters->for_all || run->trials[trial].finalist || run_on_winners_line(run, trial));
}

latune_status counters_read(struct counters *counters, struct rig *rig, struct progress progress,
                            struct run *run) {
  struct session session = {.rig = rig, .progress = progress, .run = run};
  if (!counters->profiler) return LATUNE_OK;
  for (size_t i = 0, count = 0; i < run->trial_count; i++) {
    if (is_wanted(counters, run, i)) session.trials[count++] = i;
    if (count < RANGES_PER_SESSION && (i + 1 < run->trial_count || !count)) continue;
    const latune_status status = read_session(counters, &session, count, run);
    if (status == LATUNE_ERROR_UNAVAILABLE) {
      run->metric_count = 0;
      return give_up(rig->tunable->device, counters);
    }
    TRY(status);
    count = 0;
  }
  for (size_t i = 0; i < counters->names->count; i++)
    TRY(words_add(&run->metric_names, counters->names->items[i]));
  run->metrics_for_all = counters->for_all;
  return LATUNE_OK;
}
