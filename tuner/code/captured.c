/* A launch that was captured from a program: its binary or a variant of that, launched in other
 * shapes. */
#include "tuner/code/kernel.h"

static latune_status find_default(struct tunable *tunable) {
  struct user_kernel *kernel = kernel_of(tunable);
  const struct binary *binary = kernel->problem.code.binary;
  memcpy(tunable->compiler, binary->compiler, sizeof tunable->compiler);
  return kernel_set_source_hash(kernel, hash_source(hash_text(HASH_START, ""), NULL, binary));
}

static const struct binary *binary_at(const struct user_kernel *kernel, size_t point) {
  const struct problem_code *code = &kernel->problem.code;
  const struct space *space = &kernel->tunable.space;
  const size_t knob = space_find_knob(space, CODE_KNOB);
  for (size_t i = 0; knob != NO_INDEX && i < code->other_count; i++)
    if (strcmp(space_value(space, point, knob)->label, code->others[i].name) == 0)
      return &code->others[i].binary;
  return code->binary;
}

static latune_status make(struct tunable *tunable, size_t point, struct candidate *candidate) {
  struct user_kernel *kernel = kernel_of(tunable);
  TRY(kernel_launch_at(kernel, point, &candidate->launch));
  candidate->binary = binary_at(kernel, point);
  return kernel_complete(kernel, candidate);
}

const struct code_methods captured_methods = {
    .find_default = find_default,
    .list_points = kernel_list_points,
    .make = make,
    .usage = kernel_plain_usage,
    .is_portable = true,
    .traits = {.is_proven = true, .shares_variables = true}};
