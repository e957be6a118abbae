/* A kernel that the program launches itself, when it is called back with a point's knobs. */
#include "tuner/code/kernel.h"

#include <limits.h>

static latune_status find_default(struct tunable *tunable) {
  struct user_kernel *kernel = kernel_of(tunable);
  return kernel_set_source_hash(kernel, hash_text(HASH_START, kernel->problem.code.version));
}

/* As latune_launch gives it. `place` is the value's in its knob's list. */
static int number_of(const struct knob_value *value, int place) {
  if (fabs(value->number) <= -(double)INT_MIN && !strpbrk(value->json, ".e"))
    return (int)MIN(value->number, INT_MAX);
  return *value->json == 't' || *value->json == 'f' ? *value->json == 't' : place;
}

static void set_callback(struct tunable *tunable, size_t point, struct callback *callback) {
  const struct problem *problem = &kernel_of(tunable)->problem;
  const struct space *space = &tunable->space;
  callback->launcher = problem->code.launcher;
  callback->user_data = problem->user_data;
  for (size_t k = 0, count = 0; k < space->knob_count; k++) {
    const struct knob *knob = &space->knobs[k];
    if (knob->role == KNOB_GRID ||
        (knob->role == KNOB_BLOCK && text_starts_with(knob->name, "BLOCK_")))
      continue;
    callback->knobs[count] = number_of(space_value(space, point, k), space_point(space, point)[k]);
    callback->labels[count++] = space_value(space, point, k)->label;
  }
}

static latune_status make(struct tunable *tunable, size_t point, struct candidate *candidate) {
  set_callback(tunable, point, &candidate->callback);
  return kernel_launch_at(kernel_of(tunable), point, &candidate->launch);
}

/* A known point may be one that the problem does not allow, and its builder is not told of those.
 */
static latune_status anticipate(struct tunable *tunable, size_t point) {
  const struct problem *problem = &kernel_of(tunable)->problem;
  struct candidate candidate = {0};
  const latune_status status = make(tunable, point, &candidate);
  if (status != LATUNE_OK) return status == LATUNE_ERROR_LAUNCH ? LATUNE_OK : status;
  return problem->code.builder(candidate.callback.labels, NULL, problem->user_data) == LATUNE_STOP
             ? FAIL_STOPPED()
             : LATUNE_OK;
}

static latune_status build(struct tunable *tunable, size_t point, struct candidate *candidate) {
  const struct problem *problem = &kernel_of(tunable)->problem;
  struct callback *callback = &candidate->callback;
  latune_build built = {.size = sizeof built};
  TRY(make(tunable, point, candidate));
  const int code = problem->code.builder(callback->labels, &built, problem->user_data);
  if (code == LATUNE_STOP) return FAIL_STOPPED();
  callback->facts =
      (struct code_facts){.code_hash = built.identity, built.registers, built.spill_bytes};
  callback->compile_seconds = built.seconds;
  if (code)
    return FAIL(LATUNE_ERROR_COMPILE, "%.*s", LATUNE_REASON_BYTES,
                *built.reason ? built.reason : "its builder failed");
  if (built.identity)
    candidate->identity =
        hash_bytes(built.identity, candidate->launch.block, sizeof candidate->launch.block);
  return LATUNE_OK;
}

const struct code_methods callback_methods = {.find_default = find_default,
                                              .list_points = kernel_list_points,
                                              .make = make,
                                              .traits = {.may_wait = true, .any_stream = true}};

const struct code_methods built_callback_methods = {
    .find_default = find_default,
    .list_points = kernel_list_points,
    .anticipate = anticipate,
    .make = build,
    .traits = {.may_wait = true, .any_stream = true}};
