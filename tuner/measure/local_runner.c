#include "tuner/measure/local_runner.h"

static struct tester *tester_of(struct runner *runner) {
  struct tester *tester = &((struct local_runner *)runner)->tester;
  tester->pacing = runner->pacing;
  return tester;
}

/* It is loaded at once, since its binary lasts only until the next is made. */
static latune_status make(struct runner *runner, size_t point, struct candidate *candidate) {
  const struct rig *rig = tester_of(runner)->rig;
  TRY(tunable_candidate(runner->tunable, point, candidate));
  return rig->load ? rig->load(rig, candidate) : LATUNE_OK;
}

static latune_status open_runner(struct runner *runner) {
  const bool by_kernel = runner->tunable->has_reference_kernel;
  struct tester *tester = tester_of(runner);
  struct candidate present, reference;
  TRY(make(runner, runner->tunable->default_point, &present));
  if (by_kernel) TRY(make(runner, REFERENCE_POINT, &reference));
  const latune_status status = tester_open(tester, &present, by_kernel ? &reference : NULL);
  runner->pacing.default_us = tester->pacing.default_us;
  runner->refusal = tester_refusal(tester);
  return status;
}

static latune_status take(struct runner *runner, enum trial_step step, struct trial *trial,
                          double *time_us) {
  struct tester *tester = tester_of(runner);
  struct candidate candidate;
  latune_status status = tunable_candidate(runner->tunable, trial->point, &candidate);
  if (status != LATUNE_OK) return trial_absorb(trial, status);
  status = tester_measure(tester, step, &candidate, trial, time_us);
  runner->energy = tester->energy, runner->is_ungated = timer_is_ungated(tester->timer);
  runner->setup_seconds += tester->loading_seconds;
  if (status == LATUNE_ERROR_DEVICE)
    runner->faulted_point = trial->point, runner->overdue = tester->timer->overdue;
  return status;
}

static latune_status measure(struct runner *runner, enum trial_step step, struct trial *trial,
                             double *time_us) {
  return runner_take_step(runner, take, step, trial, time_us);
}

static latune_status count(struct runner *runner, const size_t *points, size_t point_count,
                           double *values) {
  latune_status status;
  struct candidate *candidates;
  TRY(NEW(candidates, point_count));
  for (size_t i = 0; i < point_count; i++) CHECK(make(runner, points[i], &candidates[i]));
  CHECK(tester_count(tester_of(runner), candidates, point_count, values));
done:
  free(candidates);
  return status;
}

static latune_status close_runner(struct runner *runner, latune_status status) {
  return tester_close(tester_of(runner), status);
}

void local_runner_make(struct tunable *tunable, const struct rig *rig, struct timer *timer,
                       struct counters *counters, bool host_snapshot, struct local_runner *local) {
  static const struct runner_methods methods = {open_runner, measure, count, close_runner};
  *local = (struct local_runner){
      {&methods, tunable, .counter_names = counters && counters->profiler ? counters->names : NULL},
      {.rig = rig, .timer = timer, .counters = counters, .host_snapshot = host_snapshot}};
}
