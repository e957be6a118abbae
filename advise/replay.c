#include "advise/replay.h"

latune_status replay_take(struct replay *replay, struct problem *problem) {
  TRY(problem_finish(problem));
  TRY(worker_warm_up(replay->worker, replay->device));
  TRY(replay_image_lend(replay->image, replay->capture, replay->device, problem));
  return user_kernel_open(replay->device, problem, (struct progress){0}, &replay->kernel);
}

void replay_close(struct replay *replay) {
  testbed_close(&replay->testbed, LATUNE_OK);
  user_kernel_close(&replay->kernel);
  replay->kernel = (struct user_kernel){0};
}

static latune_status step_at_present(struct runner *runner, enum trial_step step, double *time_us) {
  struct trial trial = trial_at(runner->tunable->default_point);
  latune_status status = runner->methods->measure(runner, step, &trial, time_us);
  if (status == LATUNE_OK && trial.status != TRIAL_OK)
    status = FAIL(trial.status == TRIAL_WRONG ? LATUNE_ERROR_CHECK : LATUNE_ERROR_LAUNCH, "%s",
                  trial.detail);
  free(trial.detail);
  return status;
}

latune_status replay_open(struct replay *replay) {
  const struct testbed_request request = {replay->worker, .list = &replay->kernel.problem.arguments,
                                          .settings.deadline_seconds = replay->deadline_seconds};
  TRY(testbed_open(&replay->kernel, &request, &replay->testbed));
  struct runner *runner = replay->testbed.runner;
  runner->pacing.deadline_seconds = replay->deadline_seconds;
  double unused;
  for (int i = 1; i < REPLAYS && !replay->is_steady; i++)
    TRY(step_at_present(runner, STEP_VERIFY, &unused));
  return LATUNE_OK;
}

latune_status replay_overhead(struct replay *replay, double *time_us) {
  return step_at_present(replay->testbed.runner, STEP_OVERHEAD, time_us);
}

latune_status replay_try(struct replay *replay, size_t point, struct trial *trial) {
  struct runner *runner = replay->testbed.runner;
  double unused;
  *trial = trial_at(point);
  const latune_status status = runner->methods->measure(runner, STEP_SCREEN, trial, &unused);
  free(trial->detail);
  trial->detail = NULL;
  return status;
}
