#include "tuner/problem/user_kernel.h"

#include "core/base/words.h"
#include "core/problem/call.h"
#include "core/problem/identity.h"
#include "core/types/objective.h"
#include "core/types/space_json.h"

static void pack_arguments(struct packet *packet, struct problem *problem) {
  PACKET_ARRAY(packet, problem->arguments, problem->argument_count);
  for (size_t i = 0; i < problem->argument_count; i++)
    argument_pack(packet, &problem->arguments[i]);
}

/* A program that only launches never needs the points, so they are counted only if there may be too
 * many, or none. */
static latune_status check_space(struct user_kernel *kernel) {
  struct binding *binding = &kernel->binding;
  const struct space *space = &binding->tunable.space;
  struct launch launch;
  char cause[ERROR_MESSAGE_BYTES];
  double combinations = 1;
  size_t count;
  for (size_t k = 0; k < space->knob_count; k++) combinations *= (double)space->knobs[k].searched;
  const latune_status status = shape_launch(&binding->shape, space_point(space, 0), 1, &launch);
  if (status != LATUNE_ERROR_LAUNCH) TRY(status);
  snprintf(cause, sizeof cause, "%s", error_message());
  if (status != LATUNE_OK || combinations > MAX_POINTS)
    TRY(shape_enumerate(&binding->shape, NULL, &count));
  if (status == LATUNE_OK || kernel->problem.default_may_move) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "the present launch is the reference, but %s; give its block, and list each knob's "
              "present value first",
              cause);
}

static latune_status drop_carveouts(struct user_kernel *kernel) {
  for (size_t k = 0; k < kernel->problem.knob_count; k++) {
    struct problem_knob *knob = &kernel->problem.knobs[k];
    if (knob->role != KNOB_CARVEOUT) continue;
    log_line(&kernel->pool.device->logger, LATUNE_LOG_WARNING,
             "the carve-out is not tuned, since that needs a driver for CUDA 12.5 or later");
    words_free(&knob->values);
    TRY(words_add(&knob->values, knob->present));
  }
  return LATUNE_OK;
}

latune_status user_kernel_open(struct device *device, struct problem *problem,
                               struct user_kernel *kernel) {
  *kernel = (struct user_kernel){.problem = *problem, .pool = {.device = device}};
  *problem = (struct problem){0};
  if (device->fixed_carveout) TRY(drop_carveouts(kernel));
  pack_arguments(&kernel->described, &kernel->problem);
  TRY(packet_status(&kernel->described));
  TRY(binding_open(device, &kernel->problem, user_kernel_supply(kernel), &kernel->binding));
  TRY(objective_check(kernel->problem.objective, &kernel->binding.tunable.space, NULL));
  return check_space(kernel);
}

void user_kernel_close(struct user_kernel *kernel) {
  pool_free(&kernel->pool);
  binding_close(&kernel->binding);
  packet_free(&kernel->described);
  problem_free(&kernel->problem);
}

latune_status user_kernel_enumerate(struct user_kernel *kernel) {
  struct tunable *tunable = &kernel->binding.tunable;
  struct space *space = &tunable->space, listed = *space;
  size_t count, default_point = 0;
  if (kernel->enumerated) return LATUNE_OK;
  listed.points = NULL, listed.point_count = 0;
  latune_status status = shape_enumerate(&kernel->binding.shape, &listed, &count);
  if (status == LATUNE_OK)
    status =
        space_intern_point(&listed, space_point(space, tunable->default_point), 0, &default_point);
  free(status == LATUNE_OK ? space->points : listed.points);
  TRY(status);
  *space = listed;
  tunable->default_point = default_point;
  kernel->enumerated = true;
  return LATUNE_OK;
}

latune_status user_kernel_take_described(struct user_kernel *kernel) {
  struct problem *problem = &kernel->problem, fresh = {0};
  struct packet packet = kernel->described;
  packet_rewind(&packet);
  pack_arguments(&packet, &fresh);
  const latune_status status = packet_status(&packet);
  struct problem *unwanted = status == LATUNE_OK ? problem : &fresh;
  arguments_free(&unwanted->arguments, &unwanted->argument_count);
  TRY(status);
  problem->arguments = fresh.arguments, problem->argument_count = fresh.argument_count;
  image_lay_out(problem);
  return LATUNE_OK;
}

latune_status user_kernel_take_call(struct user_kernel *kernel, const latune_argument *arguments,
                                    size_t count, bool *movable) {
  TRY(user_kernel_take_described(kernel));
  for (size_t i = 0; i < kernel->problem.argument_count; i++)
    kernel->problem.arguments[i].offset = kernel->problem.arguments[i].expected_offset = 0;
  return problem_take_call(&kernel->problem, kernel->binding.tunable.device, arguments, count,
                           movable);
}

latune_status user_kernel_identify(struct user_kernel *kernel, bool cold) {
  latune_status status;
  struct tunable *tunable = &kernel->binding.tunable;
  const struct problem *problem = &kernel->problem;
  char *params, *description = NULL, *variant, id[PROBLEM_ID_BYTES], label[OBJECTIVE_LABEL_BYTES];
  CHECK(space_params(&tunable->space, tunable->default_point, &params));
  CHECK(problem_describe(problem, params, &description));
  CHECK(variant_make(
      (struct variant_pair[]){{"cache", cold ? "cold" : "hot"},
                              {OBJECTIVE_PAIR, objective_label(tunable->objective, label)},
                              {PROBLEM_PAIR, problem_id(description, id)}},
      3, COMMON_DEFAULTS, &variant));
  free(tunable->key.variant);
  tunable->key.variant = variant;
  CHECK(text_set(&tunable->description, description));
  tunable->footprint_bytes = 0;
  for (size_t i = 0; i < problem->argument_count; i++)
    if (argument_is_buffer(&problem->arguments[i]))
      tunable->footprint_bytes += (double)problem->arguments[i].bytes;
done:
  free(description);
  free(params);
  return status;
}
