/* Finding the default, or where one that may move will not do, a point to stand in. */
#include "core/types/space_json.h"
#include "tuner/code/argument_types.h"
#include "tuner/code/user_kernel.h"

/* A source that fails to compile, or to give the stated answer, at several points is at fault
 * itself. */
enum { MOST_STAND_INS = 32, MOST_FAILURES = 4 };

static size_t list_nearest(const struct space *space, size_t origin,
                           size_t nearest[MOST_STAND_INS]) {
  double distances[MOST_STAND_INS];
  size_t count = 0;
  for (size_t point = 0; point < space->searched; point++) {
    if (point == origin || (count == MOST_STAND_INS &&
                            (double)space_distance(space, origin, point) > distances[count - 1]))
      continue;
    const double away = space_remoteness(space, origin, point);
    if (count == MOST_STAND_INS && away >= distances[count - 1]) continue;
    size_t at = count < MOST_STAND_INS ? count++ : count - 1;
    for (; at && distances[at - 1] > away; at--)
      distances[at] = distances[at - 1], nearest[at] = nearest[at - 1];
    distances[at] = away, nearest[at] = point;
  }
  return count;
}

struct finding {
  struct user_kernel *kernel;
  const struct argument_list *list;
  default_test *test;
  void *context;
};

static latune_status match_types(const struct finding *finding, const struct binary *binary) {
  const struct user_kernel *kernel = finding->kernel;
  const latune_status status = argument_types_match(kernel->problem.name, binary, finding->list);
  if (status == LATUNE_OK || !(kernel->problem.flags & LATUNE_ANY_TYPES)) return status;
  if (!kernel->has_default)
    log_line(&kernel->tunable.device->logger, LATUNE_LOG_WARNING, "%s", error_message());
  return LATUNE_OK;
}

static latune_status try_default(const struct finding *finding) {
  struct tunable *tunable = &finding->kernel->tunable;
  struct candidate candidate;
  TRY(tunable->methods->find_default(tunable));
  const latune_status status = tunable_candidate(tunable, tunable->default_point, &candidate);
  if (status == LATUNE_ERROR_LAUNCH) error_format("the default launch failed: %s", error_message());
  TRY(status);
  if (candidate.binary) TRY(match_types(finding, candidate.binary));
  return finding->test ? finding->test(finding->context) : LATUNE_OK;
}

static bool has_own_reference(const struct finding *finding) {
  return problem_states_reference(&finding->kernel->problem, finding->list);
}

/* A stated default that is wrong is the user's to mend, but mere first values may well be. */
static bool is_the_points_fault(const struct finding *finding, latune_status status) {
  return status == LATUNE_ERROR_COMPILE || status == LATUNE_ERROR_LAUNCH ||
         (status == LATUNE_ERROR_CHECK && finding->kernel->problem.flags & LATUNE_KERNEL_TUNER &&
          has_own_reference(finding));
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

static latune_status try_stand_ins(const struct finding *finding) {
  struct user_kernel *kernel = finding->kernel;
  struct tunable *tunable = &kernel->tunable;
  size_t nearest[MOST_STAND_INS], failures = 0;
  latune_status status = LATUNE_ERROR_LAUNCH;
  TRY(kernel_list_points(tunable));
  const size_t stated = tunable->default_point,
               count = list_nearest(&tunable->space, stated, nearest);
  for (size_t i = 0; i < count && is_the_points_fault(finding, status) && failures < MOST_FAILURES;
       i++) {
    tunable->default_point = nearest[i];
    kernel->compiling.has_default = false;
    status = try_default(finding);
    failures += status != LATUNE_ERROR_LAUNCH;
  }
  if (status != LATUNE_OK) tunable->default_point = stated, kernel->compiling.has_default = false;
  /* A stated point that the constraints exclude was listed only as the default. */
  if (status == LATUNE_OK && stated >= tunable->space.searched) tunable->space.point_count = stated;
  return status;
}

latune_status user_kernel_find_default(struct user_kernel *kernel, const struct argument_list *list,
                                       default_test *test, void *context) {
  char cause[ERROR_MESSAGE_BYTES];
  const struct finding finding = {kernel, list, test, context};
  latune_status status = try_default(&finding);
  if (kernel->problem.default_may_move && !kernel->has_default &&
      is_the_points_fault(&finding, status)) {
    snprintf(cause, sizeof cause, "%s", error_message());
    const bool is_expected =
        kernel->problem.flags & LATUNE_KERNEL_TUNER && status != LATUNE_ERROR_CHECK;
    status = try_stand_ins(&finding);
    kernel->tunable.default_is_unvouched = status == LATUNE_OK && !has_own_reference(&finding);
    if (status == LATUNE_OK)
      status =
          announce(&kernel->tunable, is_expected ? LATUNE_LOG_INFO : LATUNE_LOG_WARNING, cause);
  } else if (status == LATUNE_OK && kernel->problem.default_is_assumed && !kernel->has_default)
    status = announce(&kernel->tunable, LATUNE_LOG_WARNING, "its file gives none");
  kernel->has_default |= status == LATUNE_OK;
  return status;
}
