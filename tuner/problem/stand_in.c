/* Finding the default, or where one that may move will not do, a point to stand in. */
#include "core/types/space_json.h"
#include "tuner/problem/user_kernel.h"

/* A source that fails to compile at several points is at fault itself. */
enum { MOST_STAND_INS = 32, MOST_COMPILE_FAILURES = 4 };

/* Fewer changed knobs come first, and then smaller steps along their lists. */
static double distance(const struct space *space, size_t a, size_t b) {
  double steps = 0;
  for (size_t k = 0; k < space->knob_count; k++) {
    const double from = space_value(space, a, k)->number, to = space_value(space, b, k)->number;
    if (isfinite(from) && isfinite(to)) steps += fabs(to - from) / (fabs(to) + fabs(from) + 1);
  }
  return (double)space_distance(space, a, b) + steps / (double)space->knob_count;
}

static size_t list_nearest(const struct space *space, size_t origin,
                           size_t nearest[MOST_STAND_INS]) {
  double distances[MOST_STAND_INS];
  size_t count = 0;
  for (size_t point = 0; point < space->searched; point++) {
    if (point == origin || (count == MOST_STAND_INS &&
                            (double)space_distance(space, origin, point) > distances[count - 1]))
      continue;
    const double away = distance(space, origin, point);
    if (count == MOST_STAND_INS && away >= distances[count - 1]) continue;
    size_t at = count < MOST_STAND_INS ? count++ : count - 1;
    for (; at && distances[at - 1] > away; at--)
      distances[at] = distances[at - 1], nearest[at] = nearest[at - 1];
    distances[at] = away, nearest[at] = point;
  }
  return count;
}

static latune_status try_default(struct user_kernel *kernel, default_test *test, void *context) {
  const struct preparer preparer = user_kernel_preparer(kernel);
  struct trial trial = trial_at(kernel->binding.tunable.default_point);
  uint64_t unused;
  TRY(user_kernel_compile_default(kernel));
  const latune_status status =
      preparer.prepare ? preparer.prepare(preparer.context, &trial, &unused) : LATUNE_OK;
  if (status == LATUNE_ERROR_LAUNCH) error_format("the default launch failed: %s", error_message());
  TRY(status);
  return test ? test(context) : LATUNE_OK;
}

static bool has_own_reference(const struct problem *problem) {
  bool found = problem->reference.name || problem->flags & LATUNE_ALWAYS_COMPARE;
  for (size_t i = 0; i < problem->argument_count; i++)
    found |= problem->arguments[i].expected.kind != CONTENT_NONE;
  return found;
}

/* A stated default that is wrong is the user's to mend, but mere first values may well be. */
static bool is_the_points_fault(const struct problem *problem, latune_status status) {
  return status == LATUNE_ERROR_COMPILE || status == LATUNE_ERROR_LAUNCH ||
         (status == LATUNE_ERROR_CHECK && problem->flags & LATUNE_KERNEL_TUNER &&
          has_own_reference(problem));
}

static latune_status announce(const struct tunable *tunable, latune_log_level level,
                              const char *cause) {
  char *params, *text = NULL;
  TRY(space_params(&tunable->space, tunable->default_point, &params));
  const latune_status status = params_describe(params, &text);
  if (status == LATUNE_OK)
    log_line(
        &tunable->device->logger, level,
        "the problem has no usable default (%.*s), so the nearest point that runs stands in: %s",
        (int)strcspn(cause, "\n"), cause, text);
  free(text);
  free(params);
  return status;
}

static latune_status try_stand_ins(struct user_kernel *kernel, default_test *test, void *context) {
  struct tunable *tunable = &kernel->binding.tunable;
  size_t nearest[MOST_STAND_INS], compile_failures = 0;
  latune_status status = LATUNE_ERROR_LAUNCH;
  TRY(user_kernel_enumerate(kernel));
  const size_t stated = tunable->default_point,
               count = list_nearest(&tunable->space, stated, nearest);
  for (size_t i = 0; i < count && is_the_points_fault(&kernel->problem, status) &&
                     compile_failures < MOST_COMPILE_FAILURES;
       i++) {
    tunable->default_point = nearest[i];
    kernel->compiled = false;
    status = try_default(kernel, test, context);
    compile_failures += status == LATUNE_ERROR_COMPILE;
  }
  if (status != LATUNE_OK) tunable->default_point = stated, kernel->compiled = false;
  return status;
}

latune_status user_kernel_find_default(struct user_kernel *kernel, default_test *test,
                                       void *context) {
  char cause[ERROR_MESSAGE_BYTES];
  latune_status status = try_default(kernel, test, context);
  if (kernel->problem.default_may_move && !kernel->has_default &&
      is_the_points_fault(&kernel->problem, status)) {
    snprintf(cause, sizeof cause, "%s", error_message());
    const bool is_expected =
        kernel->problem.flags & LATUNE_KERNEL_TUNER && status != LATUNE_ERROR_CHECK;
    status = try_stand_ins(kernel, test, context);
    if (status == LATUNE_OK)
      status = announce(&kernel->binding.tunable,
                        is_expected ? LATUNE_LOG_INFO : LATUNE_LOG_WARNING, cause);
  } else if (status == LATUNE_OK && kernel->problem.default_is_assumed && !kernel->has_default)
    status = announce(&kernel->binding.tunable, LATUNE_LOG_WARNING, "its file gives none");
  kernel->has_default |= status == LATUNE_OK;
  return status;
}
