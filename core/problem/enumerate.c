/* Listing a problem's allowed points. Knobs are set one after another, and each constraint is
 * tested as soon as its knobs are. Before that, its bounds may show that it can no longer hold. So
 * the work follows the allowed points and not the whole product. */
#include "core/problem/shape.h"
#include "core/problem/sieve.h"

/* Constraints that rule out little until their last knob are refused after this many tests. */
static const double MOST_TESTS = 4e8;

/* Bounds cost several tests, so they are worked out only where they could save this many. */
static const double LEAST_SAVING = 32;

static const double POLL_SECONDS = 0.1;
enum { TESTS_BETWEEN_CLOCKS = 64 };

struct walk {
  struct shape *shape;
  struct space *space; /* NULL to count */
  size_t knob_count, order[MAX_KNOBS];
  size_t *depths;     /* for each constraint, how many knobs of the order it waits for */
  size_t block_depth; /* the same for the block; SIZE_MAX if no constraint needs it */
  size_t last_depth;  /* from here on every combination is allowed */
  uint16_t indices[MAX_KNOBS];
  struct bounds domains[MAX_KNOBS], anything;
  const struct bounds **open; /* for each variable, as expression_may_hold takes them */
  bool *foresees; /* for each depth, and in it each constraint: whether to look at its bounds */
  struct sieve sieve;
  struct progress progress;
  double count, poll_at;
  uint64_t tests;
};

static size_t value_count(const struct walk *walk, size_t knob) {
  return walk->shape->scope.variables[knob].domain.count;
}

static bool uses_block(const struct walk *walk, const struct expression *constraint) {
  for (size_t d = 0; d < 3; d++)
    if (expression_uses(constraint, walk->knob_count + d)) return true;
  return false;
}

static bool waits_for(const struct walk *walk, const struct expression *constraint, size_t knob) {
  return expression_uses(constraint, knob) ||
         (expression_uses(walk->shape->block, knob) && uses_block(walk, constraint));
}

static void place_knobs(struct walk *walk, const struct expression *constraint, bool *placed,
                        size_t *depth) {
  for (size_t k = walk->knob_count; k-- > 0;)
    if (!placed[k] && (!constraint || waits_for(walk, constraint, k)))
      placed[k] = true, walk->order[(*depth)++] = k;
}

static size_t depth_of(const struct walk *walk, const struct expression *constraint) {
  size_t depth = walk->knob_count;
  while (depth && !waits_for(walk, constraint, walk->order[depth - 1])) depth--;
  return depth;
}

/* The constraint whose unset knobs have the fewest combinations always comes next. */
static void plan(struct walk *walk) {
  const struct shape *shape = walk->shape;
  bool placed[MAX_KNOBS] = {0};
  size_t depth = 0;
  for (const struct expression *next = shape->block; next;) {
    double least = 0;
    next = NULL;
    for (size_t c = 0; c < shape->constraint_count; c++) {
      double combinations = 0;
      for (size_t k = 0; k < walk->knob_count; k++)
        if (!placed[k] && waits_for(walk, shape->constraints[c], k))
          combinations = MAX(combinations, 1) * (double)value_count(walk, k);
      if (combinations > 0 && (!next || combinations < least))
        next = shape->constraints[c], least = combinations;
    }
    walk->last_depth = depth;
    place_knobs(walk, next, placed, &depth);
  }
  if (shape->problem->filter) walk->last_depth = walk->knob_count;
  walk->block_depth = SIZE_MAX;
  for (size_t c = 0; c < shape->constraint_count; c++) {
    walk->depths[c] = depth_of(walk, shape->constraints[c]);
    if (uses_block(walk, shape->constraints[c])) walk->block_depth = depth_of(walk, shape->block);
  }
}

/* A constraint's bounds change with each of its knobs. */
static void plan_foresight(struct walk *walk) {
  const struct shape *shape = walk->shape;
  for (size_t c = 0; c < shape->constraint_count; c++) {
    double saving = 1;
    for (size_t depth = walk->depths[c]; depth > 0; depth--) {
      const size_t knob = walk->order[depth - 1];
      walk->foresees[depth * shape->constraint_count + c] =
          saving >= LEAST_SAVING && expression_uses(shape->constraints[c], knob);
      saving *= (double)value_count(walk, knob);
    }
  }
  walk->anything = UNBOUNDED;
  for (size_t d = 0; d < 3; d++) walk->open[walk->knob_count + d] = &walk->anything;
  for (size_t k = 0; k < walk->knob_count; k++) {
    walk->domains[k] = bounds_of_list(shape->scope.variables[k].domain);
    walk->open[k] = &walk->domains[k];
  }
}

static latune_status count_test(struct walk *walk) {
  if (++walk->tests % TESTS_BETWEEN_CLOCKS) return LATUNE_OK;
  if ((double)walk->tests > MOST_TESTS)
    return FAIL(
        LATUNE_ERROR_ARGUMENT,
        "the constraints need more than the limit of %.0f tests; split those that have many "
        "knobs, or list fewer values",
        MOST_TESTS);
  if (clock_seconds() < walk->poll_at) return LATUNE_OK;
  walk->poll_at = clock_seconds() + POLL_SECONDS;
  return progress_poll(walk->progress);
}

static latune_status test_at(struct walk *walk, size_t depth, bool *allowed) {
  struct shape *shape = walk->shape;
  const latune_status status = depth == walk->block_depth ? shape_set_block(shape) : LATUNE_OK;
  *allowed = status == LATUNE_OK;
  if (status != LATUNE_ERROR_LAUNCH) TRY(status);
  for (size_t c = 0; *allowed && c < shape->constraint_count; c++)
    if (walk->depths[c] == depth)
      TRY(shape_test(shape, shape->constraints[c], allowed));
    else if (walk->foresees[depth * shape->constraint_count + c])
      *allowed = expression_may_hold(shape->constraints[c], shape->scope.variables, walk->open);
  if (*allowed && depth == walk->knob_count && !shape->problem->sieve)
    TRY(shape_filter(shape, allowed));
  return count_test(walk);
}

static latune_status count_rest(struct walk *walk, size_t depth) {
  double combinations = 1;
  for (; depth < walk->knob_count; depth++)
    combinations *= (double)value_count(walk, walk->order[depth]);
  if ((walk->count += combinations) <= MAX_POINTS) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "the knobs have more than %d allowed combinations, which is the limit; list fewer "
              "values, or add a constraint",
              MAX_POINTS);
}

static latune_status keep_sifted(void *context, const uint16_t *indices) {
  struct walk *walk = context;
  TRY(count_rest(walk, walk->knob_count));
  return walk->space ? space_add_point(walk->space, indices) : LATUNE_OK;
}

static latune_status descend(struct walk *walk, size_t depth) {
  bool allowed = true;
  if (depth <= walk->last_depth) TRY(test_at(walk, depth, &allowed));
  if (!allowed) return LATUNE_OK;
  if (depth == walk->knob_count && walk->shape->problem->sieve)
    return sieve_add(&walk->sieve, walk->indices);
  if (depth == walk->last_depth) {
    TRY(count_rest(walk, depth));
    if (!walk->space) return LATUNE_OK;
  }
  if (depth == walk->knob_count) return space_add_point(walk->space, walk->indices);
  const size_t knob = walk->order[depth];
  walk->open[knob] = NULL;
  for (size_t index = 0; index < value_count(walk, knob); index++) {
    walk->indices[knob] = (uint16_t)index;
    scope_set(&walk->shape->scope, knob, index);
    TRY(descend(walk, depth + 1));
  }
  walk->open[knob] = &walk->domains[knob];
  return LATUNE_OK;
}

static latune_status walk_all(struct walk *walk) {
  const struct shape *shape = walk->shape;
  TRY(NEW(walk->depths, shape->constraint_count));
  TRY(NEW(walk->foresees, (walk->knob_count + 1) * shape->constraint_count));
  TRY(ALLOCATED(walk->open = calloc(shape->scope.count, sizeof(struct bounds *))));
  if (shape->problem->sieve) TRY(sieve_open(shape->problem, keep_sifted, walk, &walk->sieve));
  plan(walk);
  plan_foresight(walk);
  TRY(descend(walk, 0));
  return sieve_flush(&walk->sieve);
}

latune_status shape_enumerate(struct shape *shape, struct progress progress, struct space *space,
                              size_t *count) {
  struct walk walk = {.shape = shape,
                      .space = space,
                      .knob_count = shape->scope.knob_count,
                      .progress = progress,
                      .poll_at = clock_seconds() + POLL_SECONDS};
  const latune_status status = walk_all(&walk);
  sieve_close(&walk.sieve);
  free(walk.open);
  free(walk.foresees);
  free(walk.depths);
  *count = (size_t)MIN(walk.count, MAX_POINTS);
  if (space) space->searched = space->point_count;
  TRY(status);
  return *count ? LATUNE_OK
                : FAIL(LATUNE_ERROR_ARGUMENT,
                       "the space is empty: every point breaks a constraint, or has too large a "
                       "block");
}

latune_status problem_count_points(const struct problem *problem, size_t *count) {
  struct shape shape;
  latune_status status = shape_open(problem, &shape);
  if (status == LATUNE_OK) status = shape_enumerate(&shape, (struct progress){0}, NULL, count);
  shape_close(&shape);
  return status;
}
