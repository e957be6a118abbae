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

static latune_status make(struct tunable *tunable, size_t point, struct candidate *candidate) {
  struct user_kernel *kernel = kernel_of(tunable);
  const struct space *space = &tunable->space;
  struct callback *callback = &candidate->callback;
  callback->launcher = kernel->problem.code.launcher;
  callback->user_data = kernel->problem.user_data;
  for (size_t k = 0, count = 0; k < space->knob_count; k++) {
    const struct knob *knob = &space->knobs[k];
    if (knob->role == KNOB_GRID ||
        (knob->role == KNOB_BLOCK && text_starts_with(knob->name, "BLOCK_")))
      continue;
    callback->knobs[count] = number_of(space_value(space, point, k), space_point(space, point)[k]);
    callback->labels[count++] = space_value(space, point, k)->label;
  }
  return kernel_launch_at(kernel, point, &candidate->launch);
}

const struct code_methods callback_methods = {.find_default = find_default,
                                              .list_points = kernel_list_points,
                                              .make = make,
                                              .traits = {.may_wait = true, .any_stream = true}};
