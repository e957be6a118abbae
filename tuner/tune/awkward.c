#include "tuner/tune/awkward.h"

#include "core/problem/contents.h"

static latune_status launch_at(struct awkward *awkward, size_t point, struct launch *launch) {
  const struct tunable *usual = &awkward->kernel->tunable;
  return point == REFERENCE_POINT ? shape_reference_launch(&awkward->shape, launch)
                                  : shape_launch(&awkward->shape, space_point(&usual->space, point),
                                                 usual->device->model.processors, launch);
}

static latune_status make(struct tunable *tunable, size_t point, struct candidate *candidate) {
  struct awkward *awkward = (struct awkward *)tunable;
  TRY(tunable_candidate(&awkward->kernel->tunable, point, candidate));
  candidate->is_default &= !awkward->checks_default;
  TRY(launch_at(awkward, point, &candidate->launch));
  return kernel_complete(awkward->kernel, candidate);
}

/* The kernel's space may have grown, and so moved, since the last call. */
static void follow_kernel(struct awkward *awkward) {
  static const struct code_methods methods = {.make = make};
  awkward->tunable = awkward->kernel->tunable;
  awkward->tunable.methods = &methods;
}

static latune_status open_runner(struct awkward *awkward) {
  const struct problem *problem = &awkward->resized.problem;
  struct worker_job job = awkward->usual->job;
  job.arguments = &problem->arguments, job.image = &awkward->image;
  job.settings = (struct session_settings){
      .deadline_seconds = deadline_on_other_data(awkward->usual->runner.pacing.default_us)};
  TRY(shape_open(problem, &awkward->shape));
  TRY(image_generate(problem, &problem->arguments, 0, &awkward->image));
  worker_runner_make(&awkward->tunable, job, NULL, &awkward->remote);
  awkward->remote.is_restarting = true;
  return runner_open(&awkward->remote.runner);
}

/* Whether a failure says only that the problem or the point does not work at this size. */
static bool is_the_sizes_fault(latune_status status) {
  return status == LATUNE_ERROR_ARGUMENT || status == LATUNE_ERROR_LAUNCH ||
         status == LATUNE_ERROR_CHECK;
}

/* Code that has its grid as a macro is for one size. */
static latune_status open_if_usable(struct awkward *awkward) {
  const struct user_kernel *kernel = awkward->kernel;
  awkward->state = AWKWARD_UNUSABLE;
  if (kernel->problem.keeps_to_own_data || kernel->compiling.choices.optional_macros & MACROS_GRID)
    return LATUNE_OK;
  latune_status status = problem_resize(&kernel->problem, &awkward->resized);
  if (status == LATUNE_OK && awkward->resized.exists) status = open_runner(awkward);
  if (awkward->remote.runner.is_open) awkward->state = AWKWARD_OPEN;
  return is_the_sizes_fault(status) ? LATUNE_OK : status;
}

latune_status awkward_runner_for(struct awkward *awkward, size_t point, struct runner **runner) {
  struct launch launch;
  *runner = NULL;
  follow_kernel(awkward);
  if (awkward->state == AWKWARD_UNTRIED) TRY(open_if_usable(awkward));
  if (awkward->state != AWKWARD_OPEN) return LATUNE_OK;
  const latune_status status = launch_at(awkward, point, &launch);
  if (status != LATUNE_OK) return is_the_sizes_fault(status) ? LATUNE_OK : status;
  *runner = &awkward->remote.runner;
  (*runner)->pacing.deadline_seconds = awkward->usual->runner.pacing.deadline_seconds;
  if ((*runner)->skips_for == awkward->usual->runner.skips_for)
    (*runner)->skipped_inputs |= awkward->usual->runner.skipped_inputs;
  return LATUNE_OK;
}

latune_status awkward_confirm(struct awkward *awkward, bool *is_sound) {
  struct runner *runner = &awkward->remote.runner;
  struct trial trial = trial_at(awkward->tunable.default_point);
  double unused;
  awkward->checks_default = true;
  const latune_status status = runner->methods->measure(runner, STEP_VERIFY, &trial, &unused);
  awkward->checks_default = false;
  *is_sound = status == LATUNE_OK && trial.status == TRIAL_OK;
  if (!*is_sound) awkward->state = AWKWARD_UNUSABLE;
  free(trial.detail);
  return is_the_sizes_fault(status) ? LATUNE_OK : status;
}

latune_status awkward_close(struct awkward *awkward, latune_status status) {
  struct runner *runner = &awkward->remote.runner;
  if (runner->methods) status = runner->methods->close(runner, status);
  image_free(&awkward->image);
  shape_close(&awkward->shape);
  resized_problem_free(&awkward->resized);
  *awkward = (struct awkward){0};
  return status;
}
