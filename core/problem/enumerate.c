/* Listing a problem's allowed points. Knobs are set one after another, and each constraint is
 * tested as soon as its knobs are, so the work follows the allowed points and not the whole
 * product. */
#include "core/problem/shape.h"

/* Constraints that rule out little until their last knob are refused after this many tests. */
static const double MOST_TESTS = 4e8;

struct walk {
  struct shape *shape;
  struct space *space; /* NULL to count */
  size_t knob_count, order[MAX_KNOBS];
  size_t *depths;     /* for each constraint, how many knobs of the order it waits for */
  size_t block_depth; /* the same for the block; SIZE_MAX if no constraint needs it */
  size_t last_depth;  /* from here on every combination is allowed */
  uint16_t indices[MAX_KNOBS];
  double count, tests;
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

static latune_status test_at(struct walk *walk, size_t depth, bool *allowed) {
  struct shape *shape = walk->shape;
  const latune_status status = depth == walk->block_depth ? shape_set_block(shape) : LATUNE_OK;
  *allowed = status == LATUNE_OK;
  if (status != LATUNE_ERROR_LAUNCH) TRY(status);
  for (size_t c = 0; *allowed && depth <= walk->last_depth && c < shape->constraint_count; c++)
    if (walk->depths[c] == depth) TRY(shape_test(shape, shape->constraints[c], allowed));
  if (*allowed && depth == walk->knob_count) TRY(shape_filter(shape, allowed));
  if (++walk->tests <= MOST_TESTS) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "the constraints need more than the limit of %.0f tests; split those that have many "
              "knobs, or list fewer values",
              MOST_TESTS);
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

static latune_status descend(struct walk *walk, size_t depth) {
  bool allowed = true;
  if (depth <= walk->last_depth) TRY(test_at(walk, depth, &allowed));
  if (!allowed) return LATUNE_OK;
  if (depth == walk->last_depth) {
    TRY(count_rest(walk, depth));
    if (!walk->space) return LATUNE_OK;
  }
  if (depth == walk->knob_count) return space_add_point(walk->space, walk->indices);
  const size_t knob = walk->order[depth];
  for (size_t index = 0; index < value_count(walk, knob); index++) {
    walk->indices[knob] = (uint16_t)index;
    scope_set(&walk->shape->scope, knob, index);
    TRY(descend(walk, depth + 1));
  }
  return LATUNE_OK;
}

latune_status shape_enumerate(struct shape *shape, struct space *space, size_t *count) {
  struct walk walk = {.shape = shape, .space = space, .knob_count = shape->scope.knob_count};
  TRY(NEW(walk.depths, shape->constraint_count));
  plan(&walk);
  const latune_status status = descend(&walk, 0);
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
  if (status == LATUNE_OK) status = shape_enumerate(&shape, NULL, count);
  shape_close(&shape);
  return status;
}
