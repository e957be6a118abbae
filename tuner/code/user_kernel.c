#include "tuner/code/user_kernel.h"

#include "core/problem/identity.h"
#include "core/problem/resize.h"
#include "core/types/objective.h"
#include "core/types/space_json.h"
#include "tuner/code/hint_options.h"

/* A program that only launches never needs the points, so they are counted only if there may be too
 * many, or none. */
static latune_status check_space(struct user_kernel *kernel, struct progress progress) {
  const struct space *space = &kernel->tunable.space;
  struct launch launch;
  char cause[ERROR_MESSAGE_BYTES];
  double combinations = 1;
  size_t count;
  for (size_t k = 0; k < space->knob_count; k++) combinations *= (double)space->knobs[k].searched;
  const latune_status status = shape_launch(&kernel->shape, space_point(space, 0), 1, &launch);
  if (status != LATUNE_ERROR_LAUNCH) TRY(status);
  snprintf(cause, sizeof cause, "%s", error_message());
  if (status != LATUNE_OK || combinations > MAX_POINTS)
    TRY(shape_enumerate(&kernel->shape, progress, NULL, &count));
  if (status == LATUNE_OK || kernel->problem.default_may_move) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "the present launch is the reference, but %s; give its block, and list each knob's "
              "present value first",
              cause);
}

latune_status user_kernel_open(struct device *device, struct problem *problem,
                               struct progress progress, struct user_kernel *kernel) {
  static const struct code_methods *const kinds[] = {[KERNEL_SOURCE] = &source_methods,
                                                     [KERNEL_CALLBACK] = &callback_methods,
                                                     [KERNEL_CAPTURED] = &captured_methods};
  struct tunable *tunable = &kernel->tunable;
  uint16_t present[MAX_KNOBS];
  char volume[64];
  *kernel = (struct user_kernel){
      .tunable = {problem->code.builder ? &built_callback_methods : kinds[problem->code.kind],
                  device, .flops = problem->flops > 0 ? problem->flops : NAN,
                  .bytes = problem->bytes > 0 ? problem->bytes : NAN, .untrusted = true,
                  .only_times = problem->flags & LATUNE_ONLY_TIMES,
                  .offers_best = problem->kernel_tuner && problem->code.kind == KERNEL_SOURCE,
                  .has_reference_kernel = problem->reference.name},
      .problem = *problem,
      .pool = {.device = device}};
  *problem = (struct problem){0};
  TRY(key_make(device->model.name, kernel->problem.name, problem_volume(&kernel->problem, volume),
               "unknown", "", &tunable->key));
  tunable->constrains_sizes = problem_constrains_sizes(&kernel->problem);
  TRY(shape_open(&kernel->problem, &kernel->shape));
  TRY(shape_knobs(&kernel->shape, &tunable->space, present));
  TRY(space_add_point(&tunable->space, present));
  TRY(objective_check(kernel->problem.objective, &tunable->space, NULL));
  if (kernel->problem.work_knobs && strcmp(kernel->problem.work_knobs, "none") != 0) {
    TRY(work_knobs_add(&tunable->work, &tunable->space, kernel->problem.work_knobs));
    tunable->work.kind = WORK_IS_NAMED;
  }
  return check_space(kernel, progress);
}

void user_kernel_close(struct user_kernel *kernel) {
  pool_free(&kernel->pool);
  shape_close(&kernel->shape);
  key_free(&kernel->tunable.key);
  space_free(&kernel->tunable.space);
  free(kernel->tunable.description);
  problem_free(&kernel->problem);
}

static latune_status allow_hints(struct user_kernel *kernel, const struct argument_list *list) {
  struct tunable *tunable = &kernel->tunable;
  struct candidate present;
  tunable->allowed_hints = (struct hint_kinds){0};
  if (kernel->problem.code.kind != KERNEL_SOURCE) return LATUNE_OK;
  TRY(tunable_candidate(tunable, tunable->default_point, &present));
  tunable->allowed_hints = hints_allowed(&kernel->problem, present.binary, list);
  return LATUNE_OK;
}

latune_status user_kernel_identify(struct user_kernel *kernel, const struct argument_list *list,
                                   bool cold) {
  latune_status status;
  struct tunable *tunable = &kernel->tunable;
  const struct problem *problem = &kernel->problem;
  char *params, *description = NULL, *variant, id[PROBLEM_ID_BYTES], label[OBJECTIVE_LABEL_BYTES];
  tunable->objective = problem->objective;
  CHECK(space_params(&tunable->space, tunable->default_point, &params));
  CHECK(problem_describe(problem, list, params, &description));
  CHECK(variant_make(
      (struct variant_pair[]){{"cache", cold ? "cold" : "hot"},
                              {OBJECTIVE_PAIR, objective_label(tunable->objective, label)},
                              {PROBLEM_PAIR, problem_id(description, id)}},
      3, COMMON_DEFAULTS, &variant));
  free(tunable->key.variant);
  tunable->key.variant = variant;
  CHECK(text_set(&tunable->description, description));
  tunable->footprint_bytes = (double)arguments_bytes(list);
  const bool fits = device_is_gpu(tunable->device) && problem->code.kind != KERNEL_CAPTURED &&
                    tunable->footprint_bytes <= (double)tunable->device->model.l2_bytes;
  tunable->weighs_cold =
      !cold && !tunable->objective && (problem->cache == CACHE_BOTH || (!problem->cache && fits));
  CHECK(allow_hints(kernel, list));
done:
  free(description);
  free(params);
  return status;
}

latune_status user_kernel_parameter(struct user_kernel *kernel, size_t index,
                                    struct parameter_type *type) {
  struct tunable *tunable = &kernel->tunable;
  struct candidate candidate = {0};
  latune_status status = tunable->methods->find_default(tunable);
  if (status == LATUNE_OK) status = tunable_candidate(tunable, tunable->default_point, &candidate);
  pool_rest(&kernel->pool);
  const struct binary *binary = status == LATUNE_OK ? candidate.binary : NULL;
  *type = binary && index < binary->parameter_count ? binary->parameters[index]
                                                    : (struct parameter_type){0};
  return status == LATUNE_ERROR_COMPILE || status == LATUNE_ERROR_LAUNCH ? LATUNE_OK : status;
}

latune_status user_kernel_usage(struct user_kernel *kernel, size_t point, struct usage *usage) {
  const struct code_methods *methods = kernel->tunable.methods;
  return (methods->usage ? methods->usage : kernel_plain_usage)(&kernel->tunable, point, usage);
}

/* A strategy that learns pays for each point that it has to choose blindly, and so gets the
 * shortest queue that keeps the pool full. */
size_t user_kernel_batch(struct user_kernel *kernel, bool is_blind) {
  enum { BLIND_QUEUES = 16 };
  const size_t jobs = pool_jobs(&kernel->pool);
  if (!kernel->tunable.methods->anticipate) return 1;
  return is_blind ? BLIND_QUEUES * jobs : jobs + 1 + jobs / 8;
}
