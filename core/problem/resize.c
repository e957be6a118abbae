#include "core/problem/resize.h"

/* The extents get the first of these bounds with which the data are small. The primes just below
 * them leave a large remainder by every power of two. */
static const size_t bounds[] = {8192, 2048, 512, 256, 128};
enum { SMALL_BYTES = 2 << 20 };

static bool is_prime(size_t number) {
  for (size_t factor = 2; factor * factor <= number; factor++)
    if (number % factor == 0) return false;
  return true;
}

/* It is smaller wherever it can be, since a kernel may have room for no more than it was given. */
static size_t awkward_extent(size_t extent, size_t bound) {
  if (extent <= 3) return extent <= 1 ? extent : 5;
  size_t prime = MIN(extent, bound) - 1;
  while (!is_prime(prime)) prime--;
  return prime;
}

/* Files and expected values are for one size, and so may a comparer or a pointer be. A tensor map's
 * rows cannot have a prime length. */
static bool can_be_made_anew(const struct problem *problem) {
  for (size_t i = 0; i < problem->arguments.count; i++) {
    const struct argument *argument = &problem->arguments.items[i];
    if (!argument->expression || argument->expected.kind || argument_is_map(argument) ||
        argument->initial.kind == CONTENT_FILE || argument->initial.kind == CONTENT_MEMORY)
      return false;
  }
  return !problem->comparer && !problem->arguments.address_count;
}

static latune_status resize(const struct problem *original, const bool which[3], size_t bound,
                            struct problem *problem) {
  for (size_t d = 0; d < 3; d++)
    problem->extents[d] =
        which[d] ? awkward_extent(original->extents[d], bound) : original->extents[d];
  return problem_evaluate_arguments(problem);
}

/* Finds whether an extent is in an integer that the kernel is passed, and whether in a count. */
static latune_status find_uses(const struct problem *original, size_t d, struct problem *problem,
                               bool *is_passed, bool *is_counted) {
  TRY(resize(original, (const bool[]){d == 0, d == 1, d == 2}, *bounds, problem));
  for (size_t i = 0; i < problem->arguments.count; i++) {
    const struct argument *was = &original->arguments.items[i], *now = &problem->arguments.items[i];
    if (argument_is_buffer(now))
      *is_counted |= now->bytes != was->bytes;
    else
      *is_passed |= !now->varies && memcmp(now->value, was->value, now->bytes) != 0;
  }
  return LATUNE_OK;
}

bool problem_constrains_sizes(const struct problem *problem) {
  static const char *const names[] = {"SIZE_X", "SIZE_Y", "SIZE_Z",     "size_x",
                                      "size_y", "size_z", "ProblemSize"};
  for (size_t i = 0; i < problem->constraints.count; i++)
    for (size_t n = 0; n < COUNT_OF(names); n++)
      if (identifier_find(problem->constraints.items[i], names[n])) return true;
  return false;
}

/* A kernel that is not passed an extent has its size from elsewhere, such as a macro, and would run
 * over smaller buffers. But an extent that equals a passed one may be the other side of a square.
 */
static latune_status choose_extents(const struct problem *original, struct resized_problem *resized,
                                    bool which[3]) {
  const size_t *extents = original->extents;
  bool is_passed[3] = {0}, is_counted[3] = {0};
  for (size_t d = 0; d < 3; d++)
    TRY(find_uses(original, d, &resized->problem, &is_passed[d], &is_counted[d]));
  resized->stands_for_all = !problem_constrains_sizes(original);
  for (size_t d = 0; d < 3; d++) {
    bool equals_passed = false;
    for (size_t other = 0; other < 3; other++)
      equals_passed |= is_passed[other] && extents[other] == extents[d];
    which[d] = is_passed[d] || (is_counted[d] && equals_passed);
    resized->stands_for_all &= equals_passed || extents[d] <= 1;
  }
  return LATUNE_OK;
}

latune_status problem_resize(const struct problem *original, struct resized_problem *resized) {
  struct problem *problem = &resized->problem;
  bool which[3];
  *resized = (struct resized_problem){0};
  if (!can_be_made_anew(original)) return LATUNE_OK;
  *problem = *original;
  TRY(arguments_copy(&original->arguments, &problem->arguments));
  TRY(choose_extents(original, resized, which));
  if (!which[0] && !which[1] && !which[2]) return LATUNE_OK;
  for (size_t i = 0; i < COUNT_OF(bounds); i++) {
    TRY(resize(original, which, bounds[i], problem));
    if (arguments_bytes(&problem->arguments) <= SMALL_BYTES) break;
  }
  resized->exists = true;
  return LATUNE_OK;
}

void resized_problem_free(struct resized_problem *resized) {
  arguments_free(&resized->problem.arguments);
  *resized = (struct resized_problem){0};
}
