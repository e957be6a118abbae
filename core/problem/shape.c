#include "core/problem/shape.h"

#include "core/base/words.h"
#include "core/problem/knobs.h"
#include "core/types/objective.h"

#include <limits.h>

static latune_status parse(const struct shape *shape, const char *text,
                           struct expression **expression) {
  return text ? expression_parse(text, shape->scope.variables, shape->scope.count, expression)
              : LATUNE_OK;
}

/* A knob that is called BLOCK_X, and is not the block's first extent, hides that from expressions.
 * The limit then applies only at the launch. */
static bool can_limit_threads(const struct problem *problem) {
  const char *extent = problem->block ? expression_body(problem->block) : "";
  for (size_t d = 0; d < 3; d++) {
    const struct problem_knob *knob = problem_find_knob(problem, block_names[d]);
    extent += strspn(extent, " ");
    if (knob && (knob->role != KNOB_BLOCK || identifier_find(extent, knob->name) != extent))
      return false;
    extent += length_outside_brackets(extent, ',');
    extent += *extent == ',';
  }
  return problem_has_grid(problem);
}

latune_status shape_open(const struct problem *problem, struct shape *shape) {
  const struct words *constraints = &problem->constraints;
  *shape = (struct shape){.problem = problem};
  TRY(scope_open(problem, &shape->scope));
  TRY(NEW(shape->constraints, constraints->count + 1));
  for (size_t i = 0; i < constraints->count; i++)
    TRY(parse(shape, constraints->items[i], &shape->constraints[shape->constraint_count++]));
  TRY(parse(shape, problem->block, &shape->block));
  TRY(parse(shape, problem->covers, &shape->covers));
  TRY(parse(shape, problem->grid, &shape->grid));
  TRY(parse(shape, problem->cluster, &shape->cluster));
  TRY(parse(shape, problem->shared_bytes, &shape->shared_bytes));
  TRY(tiles_open(problem, &shape->scope, &shape->tiles));
  return !can_limit_threads(problem) ? LATUNE_OK
                                     : parse(shape, "BLOCK_X * BLOCK_Y * BLOCK_Z <= 1024",
                                             &shape->constraints[shape->constraint_count++]);
}

void shape_close(struct shape *shape) {
  struct expression *const all[] = {shape->block, shape->covers, shape->grid, shape->cluster,
                                    shape->shared_bytes};
  for (size_t i = 0; i < COUNT_OF(all); i++) expression_free(all[i]);
  while (shape->constraint_count) expression_free(shape->constraints[--shape->constraint_count]);
  free(shape->constraints);
  tiles_close(&shape->tiles);
  scope_close(&shape->scope);
  *shape = (struct shape){0};
}

latune_status shape_knobs(const struct shape *shape, struct space *space, uint16_t *present) {
  for (size_t k = 0; k < shape->problem->knob_count; k++) {
    const struct problem_knob *given = &shape->problem->knobs[k];
    TRY(space_add_knob(space, given->name, given->role));
    struct knob *knob = &space->knobs[k];
    for (size_t v = 0; v < given->values.count; v++)
      TRY(knob_intern(knob, given->values.items[v], &present[k]));
    knob->searched = knob->count;
    TRY(knob_intern(knob, given->present ? given->present : given->values.items[0], &present[k]));
  }
  return LATUNE_OK;
}

bool shape_uses_knob(const struct shape *shape, size_t knob) {
  return expression_uses(shape->block, knob) || expression_uses(shape->covers, knob) ||
         expression_uses(shape->grid, knob) || expression_uses(shape->cluster, knob) ||
         expression_uses(shape->shared_bytes, knob) || tiles_use_knob(&shape->tiles, knob);
}

latune_status shape_set_block(struct shape *shape) {
  int64_t block[] = {1, 1, 1};
  TRY(scope_integers(&shape->scope, shape->block, "the block", 1, block, 3));
  for (size_t d = 0; d < 3; d++)
    shape->scope.variables[shape->scope.knob_count + d].value =
        INTEGER_VALUE(MIN(block[d], 1 << 20)); /* so that their product cannot wrap */
  return LATUNE_OK;
}

latune_status shape_test(struct shape *shape, struct expression *constraint, bool *holds) {
  struct value result;
  const latune_status status = expression_evaluate(constraint, shape->scope.variables, &result);
  *holds = status == LATUNE_OK && value_is_true(result);
  if (status == LATUNE_OK && !value_is_number(result))
    return FAIL(LATUNE_ERROR_ARGUMENT, "a constraint gives a list or a text; join its parts by &&");
  return status == LATUNE_ERROR_LAUNCH ? LATUNE_OK : status;
}

latune_status shape_filter(const struct shape *shape, bool *allowed) {
  const struct problem *problem = shape->problem;
  char *params;
  *allowed = true;
  if (!problem->filter) return LATUNE_OK;
  TRY(scope_params(&shape->scope, &params));
  const int answer = problem->filter(params, problem->user_data);
  free(params);
  *allowed = answer != 0;
  return answer == LATUNE_STOP ? FAIL_STOPPED() : LATUNE_OK;
}

static latune_status check_allowed(struct shape *shape) {
  const struct words *texts = &shape->problem->constraints;
  bool holds;
  for (size_t i = 0; i < shape->constraint_count; i++) {
    TRY(shape_test(shape, shape->constraints[i], &holds));
    if (!holds && i < texts->count)
      return FAIL(LATUNE_ERROR_LAUNCH, "it breaks the constraint '%.100s'",
                  expression_body(texts->items[i]));
    if (!holds) return FAIL(LATUNE_ERROR_LAUNCH, "it has more than %d threads", MOST_THREADS);
  }
  TRY(shape_filter(shape, &holds));
  return holds ? LATUNE_OK : FAIL(LATUNE_ERROR_LAUNCH, "the filter leaves it out");
}

/* The number that the knob with this role has now, or `fallback` for a word or no such knob. */
static int64_t setting_of(const struct shape *shape, enum knob_role role, int64_t fallback) {
  for (size_t k = 0; k < shape->problem->knob_count; k++)
    if (shape->problem->knobs[k].role == role && value_is_whole(shape->scope.variables[k].value))
      return (int64_t)shape->scope.variables[k].value.integer;
  return fallback;
}

static void cover(const struct problem *problem, const int64_t *covered, int64_t *grid) {
  for (size_t d = 0; d < 3; d++)
    grid[d] = (int64_t)divide_up(MAX(problem->extents[d], 1), (uint64_t)covered[d]);
}

static latune_status set_grid(struct shape *shape, int processors, struct launch *launch) {
  int64_t covered[3], grid[3], cluster[] = {1, 1, 1};
  for (size_t d = 0; d < 3; d++) covered[d] = launch->block[d];
  TRY(scope_integers(&shape->scope, shape->covers, "what a block covers", 1, covered, 3));
  cover(shape->problem, covered, grid);
  if (shape->grid) grid[1] = grid[2] = 1;
  TRY(scope_integers(&shape->scope, shape->grid, "the grid", 1, grid, 3));
  TRY(scope_integers(&shape->scope, shape->cluster, "the cluster", 1, cluster, 3));
  const int64_t for_each_processor = setting_of(shape, KNOB_GRID, 0);
  uint64_t blocks_left =
      for_each_processor ? (uint64_t)(for_each_processor * processors) : UINT64_MAX / 2;
  for (size_t d = 0; d < 3; d++) {
    const uint64_t wanted = MIN((uint64_t)grid[d], blocks_left), unit = (uint64_t)cluster[d];
    const uint64_t blocks = divide_up(wanted, unit) * unit; /* a grid is whole clusters */
    if (blocks > INT_MAX && problem_has_grid(shape->problem))
      return FAIL(LATUNE_ERROR_LAUNCH, "its grid is too large");
    /* Kernel Tuner tells a C function its grid too, for the kernels that it launches itself. */
    const bool is_told = problem_has_grid(shape->problem) || shape->problem->kernel_tuner;
    launch->grid[d] = is_told ? (unsigned)MIN(blocks, INT_MAX) : 1;
    launch->cluster[d] = shape->cluster ? (unsigned)unit : 0;
    blocks_left = divide_up(blocks_left, MAX(blocks, 1));
  }
  return LATUNE_OK;
}

/* A stored point may have any values at all, and only the declared ones may reach the kernel. */
latune_status shape_launch(struct shape *shape, const uint16_t *indices, int processors,
                           struct launch *launch) {
  struct scope *scope = &shape->scope;
  int64_t shared_bytes = 0;
  for (size_t k = 0; k < scope->knob_count; k++) {
    const struct problem_knob *knob = &shape->problem->knobs[k];
    const bool has_extra =
        knob->present && words_find(&knob->values, knob->present) == knob->values.count;
    if (indices[k] >= knob->values.count + has_extra)
      return FAIL(LATUNE_ERROR_LAUNCH, "its %s is not among the knob's values", knob->name);
    scope_set(scope, k, indices[k]);
  }
  TRY(shape_set_block(shape));
  TRY(check_allowed(shape));
  TRY(scope_integers(&shape->scope, shape->shared_bytes, "the shared memory", 0, &shared_bytes, 1));
  *launch = (struct launch){.shared_bytes = (unsigned)MIN(shared_bytes, INT_MAX),
                            .carveout_percent =
                                (int)setting_of(shape, KNOB_CARVEOUT, CARVEOUT_AUTOMATIC)};
  for (size_t d = 0; d < 3; d++)
    launch->block[d] = (unsigned)scope->variables[scope->knob_count + d].value.integer;
  return set_grid(shape, processors, launch);
}

latune_status shape_reference_launch(struct shape *shape, struct launch *launch) {
  const struct problem *problem = shape->problem;
  struct expression *expression = NULL;
  int64_t block[3], grid[3];
  for (size_t d = 0; d < 3; d++) block[d] = problem->reference.block ? 1 : usual_block(problem)[d];
  TRY(parse(shape, problem->reference.block, &expression));
  const latune_status status =
      scope_integers(&shape->scope, expression, "the reference's block", 1, block, 3);
  expression_free(expression);
  TRY(status);
  cover(problem, block, grid);
  *launch = (struct launch){.carveout_percent = CARVEOUT_AUTOMATIC};
  for (size_t d = 0; d < 3; d++) {
    launch->block[d] = (unsigned)MIN(block[d], INT_MAX);
    launch->grid[d] = (unsigned)MIN(grid[d], INT_MAX);
  }
  return LATUNE_OK;
}

latune_status problem_check_objective(const struct problem *problem) {
  latune_status status;
  struct shape shape;
  struct space space = {0};
  uint16_t present[MAX_KNOBS];
  if (!problem->objective) return LATUNE_OK;
  CHECK(shape_open(problem, &shape));
  CHECK(shape_knobs(&shape, &space, present));
  CHECK(objective_check(problem->objective, &space, NULL));
done:
  space_free(&space);
  shape_close(&shape);
  return status;
}
